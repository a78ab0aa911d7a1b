"""A plain attack on one target is played without the rest of the turn, and must come to the same."""

from itertools import permutations
from unittest import mock

import pytest
from starters import SYSTEMS, todays_starter

from thwack.engine.play.at_the_table import is_only_a_strike


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_lone_attack_comes_to_what_the_whole_turn_would(system):
    roster = todays_starter(system)
    lone = [
        (user.name, target.name, name)
        for user, target in permutations(roster.creatures.values(), 2)
        for name, attack in user.attacks.items()
        if is_only_a_strike(roster.house, user, attack, target)
    ]

    def results():
        return [roster.attack(*pair, using=name, seed=seed).to_dict() for *pair, name in lone for seed in range(4)]

    alone = results()
    with mock.patch("thwack.roster.is_only_a_strike", return_value=False):
        assert alone and alone == results()
