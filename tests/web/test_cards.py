"""What a page shows on a creature's card."""

import pytest

import thwack
from thwack.web.cards import details


@pytest.mark.parametrize(
    ("system", "fields", "shown"),
    [
        ("sagas", {"defense": 20, "threshold": 15, "condition": 2}, [18, 15]),
        ("hero", {"dcv": 7, "effects": ["prone"]}, [4]),
        ("5e", {"ac": 12, "modifiers": {"dex": 2}, "magic_armor": 13, "cover": 2}, [17]),
        ("rise", {"defenses": {"armor": 9, "mental": 5}, "side": "party", "vital_rolls": [9]}, [9, 3]),
    ],
)
def test_a_card_gives_each_defence_as_an_attack_now_meets_it(system, fields, shown):
    roster = thwack.load({"system": system, "creatures": {"ana": fields}})
    assert list(details(roster.system, roster.creature("ana"))["defenses"].values()) == shown
