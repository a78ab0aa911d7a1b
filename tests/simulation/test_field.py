"""The field: where creatures start, how they move, what they reach, and what their areas catch."""

from collections import Counter
from random import Random

import pytest
from random_battles import both_ways, stage_of
from simulation.auditing import Audit, gap
from starters import SYSTEMS, todays_starter

import thwack
from thwack import ThwackError
from thwack.simulation.battle import BattlePlan
from thwack.simulation.lineup import Lineup
from thwack.simulation.replay import Replay

SWORD = {"bonus": 4, "damage": 1}
BOW = SWORD | {"range": "80/320"}


def one(side, at=None, attack=SWORD, **fields):
    """A sturdy creature. The party goes first, and `at` is in squares."""
    place = {} if at is None else {"at": [5 * squares for squares in at]}
    attacks = {"attacks": {"it": attack}} if attack else {}
    return {"side": side, "ac": 10, "max_hp": 500, "initiative": 1 + (side == "party")} | place | attacks | fields


def roster_of(creatures, field=None, **more):
    return thwack.load({"system": "5e", "field": field or {}, "creatures": creatures, **more})


def replays(roster, how_many, sides=None, **options):
    """With Thwack's first guess at tactics, so that nothing is compiled."""
    plan = BattlePlan(Lineup(roster.system, roster.house, roster.creatures, sides, None, options).battle(None))
    return [Replay(plan, 1, number).to_dict() for number in range(1, how_many + 1)]


def watch(roster, rounds=1, **options):
    (replay,) = replays(roster, 1, rounds=rounds, **options)
    Audit(roster, replay)
    return replay


def story(replay, name=None):
    """Each move's length, use and attack, on one creature's turns or on all."""
    told = []
    for entry in replay["log"]:
        if name in (None, entry["turn"]):
            if "path" in entry:
                told.append(f"{entry['actor']} {'is pushed' if entry['forced'] else 'moves'} {len(entry['path'])}")
            elif "attack" in entry:
                told.append(f"{entry['actor']} > {entry['target']}")
            elif entry.get("using") in ("dash", "disengage", "dodge"):
                told.append(entry["using"])
    return told


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_starter_keeps_the_rules_of_the_field(system):
    roster, seen = todays_starter(system), Counter()
    for field in ("room", "open"):
        for replay in replays(roster, 2, field=field, rounds=4):
            seen += Audit(roster, replay).seen
    assert seen["move"] and seen["melee"] + seen["shot"]


def test_random_crowds_keep_the_rules_of_the_field():
    blast = {"save": "dex", "dc": 12, "damage": 3, "recharge": 5}
    kinds = {
        "brute": one("", attack=SWORD | {"pushes": 10}, targeting=["archer", "mage"]),
        "pike": one("", attack=SWORD | {"reach": 10}, speed=20),
        "archer": one("", attack=BOW, nimble=True),
        "bat": one("", fly=40),
        "mage": one("", attacks={"it": BOW | {"range": 30}, "cone": blast | {"shape": "cone 15"}}, fly=30),
    }
    chance, seen = Random(1), Counter()
    roster = roster_of(
        {name: kind | {"max_hp": 4, "initiative": "1d20"} for name, kind in kinds.items()}, {"ceiling": 20}
    )
    sides = [[f"{name}*{chance.randint(1, 2)}" for name in kinds] for _ in range(2)]
    for replay in replays(roster, 6, sides, rounds=4):
        seen += Audit(roster, replay).seen
    assert all(seen[what] for what in ("move", "push", "melee", "shot", "area", "opportunity_attack", "disengage"))


@pytest.mark.parametrize(
    ("setting", "size", "apart"), [("close", (8, 8), 2), ("room", (16, 12), 6), ("open", (48, 24), 24)]
)
def test_sides_form_up_with_melee_in_front(setting, size, apart):
    side = {"front": one("party", count=2), "back": one("party", attack=BOW), "foe": one("foes")}
    replay = watch(roster_of(side), field=setting)
    start = replay["start"]
    assert (replay["field"]["length"], replay["field"]["width"]) == size
    assert start["foe"][0] - start["front-1"][0] == start["foe"][0] - start["front-2"][0] == apart
    assert start["front-1"][0] - start["back"][0] in (2, 3)
    assert gap(start["front-1"], start["front-2"]) in (2, 3)


@pytest.mark.parametrize(
    ("away", "fields", "told"),
    [
        (7, {}, ["a moves 6", "a > b"]),
        (8, {}, ["dash", "a moves 7"]),
        (8, {"attack": SWORD | {"reach": 10}}, ["a moves 6", "a > b"]),
        (8, {"nimble": True}, ["dash", "a moves 7", "a > b"]),
        (8, {"like": "goblin warrior", "tactics": ["it"]}, ["dash", "a moves 7"]),
        (15, {}, ["dash", "a moves 12"]),
        (3, {"speed": 0}, ["dodge"]),
        (12, {"attack": BOW | {"range": "30/120"}}, ["a moves 6", "a > b"]),
    ],
)
def test_it_walks_up_or_dashes(away, fields, told):
    replay = watch(roster_of({"a": one("party", (0, 5), **fields), "b": one("foes", (away, 5), None, speed=0)}))
    assert story(replay, "a") == told


def guarded(width, **fields):
    """A guard stands between `a` and a mage."""
    creatures = {
        "a": one("party", (0, width // 2), **fields),
        "guard": one("foes", (2, width // 2), speed=0),
        "mage": one("foes", (6, width // 2), None, speed=0, hp=100),
    }
    return story(watch(roster_of(creatures, {"width": 5 * width})), "a")


def test_it_goes_round_a_foes_reach_if_there_is_room():
    assert guarded(9, targeting="weakest") == ["a moves 6", "a > mage"]


def test_it_stops_at_a_foe_that_it_cannot_pass_safely():
    assert guarded(3, targeting="weakest")[1:] == ["a > guard"]


def test_it_takes_a_free_attack_to_get_at_a_foe_that_it_is_told_to_go_for():
    assert [line for line in guarded(3, targeting=["mage"]) if ">" in line] == ["guard > a", "a > mage"]


def test_it_never_passes_through_a_foe():
    assert guarded(1, targeting=["mage"]) == ["a moves 1", "a > guard"]


@pytest.mark.parametrize(
    ("fields", "told"),
    [({}, ["a > b"]), *(({flag: True}, ["disengage", "a moves 1", "a > b"]) for flag in ("nimble", "nimble_escape"))],
    ids=str,
)
def test_an_archer_gets_clear_only_if_that_gives_no_free_attack(fields, told):
    replay = watch(roster_of({"a": one("party", (5, 5), BOW, **fields), "b": one("foes", (6, 5))}))
    assert story(replay, "a")[:3] == told


@pytest.mark.parametrize(("tactics", "moves"), [(["it"], True), (["it if round >= 2"], False)])
def test_an_archer_keeps_its_distance_only_if_it_has_attacked(tactics, moves):
    replay = watch(roster_of({"a": one("party", (8, 5), BOW, tactics=tactics), "b": one("foes", (12, 5))}))
    assert any("moves" in line for line in story(replay, "a")) == moves


def test_in_sagas_it_withdraws_at_half_speed():
    sturdy = {"max_hp": 500, "defense": 10, "threshold": 50}
    a = sturdy | {"initiative": 2, "at": [5, 5], "attacks": {"gun": {"damage": 1, "kind": "ranged"}}}
    b = sturdy | {"initiative": 1, "at": [6, 5], "attacks": {"club": {"damage": 1}}}
    roster = thwack.load({"system": "sagas", "creatures": {"a": a | {"side": "party"}, "b": b | {"side": "foes"}}})
    replay = watch(roster)
    moves = [entry for entry in replay["log"] if entry["actor"] == "a" and "path" in entry]
    assert moves[0]["headline"] == "a withdraws 1 square"
    assert sum(len(move["path"]) for move in moves) <= 3
    assert "b > a" not in story(replay, "a")


def test_the_frightened_come_no_nearer():
    glare = {"save": "wis", "dc": 50, "range": 60, "inflicts": "frightened"}
    replay = watch(roster_of({"a": one("party", (0, 5), glare, speed=0), "b": one("foes", (4, 5))}))
    assert story(replay, "b") == ["dodge"]


def test_nobody_attacks_the_swallowed_who_attack_only_their_swallower():
    gulp = {"save": "str", "dc": 50, "reach": 5, "damage": 1, "inflicts": "swallowed"}
    creatures = {
        "toad": one("party", (5, 5), gulp, initiative=9),
        "mate": one("party", (7, 5), hp=9),
        "eaten": one("foes", (6, 5), targeting="weakest"),
        "other": one("foes", (11, 5), None, speed=0),
    }
    replay = watch(roster_of(creatures, effects={"swallowed": {"set": {"out_of_reach": True}}}))
    assert [line for line in story(replay) if ">" in line] == ["toad > eaten", "mate > other", "eaten > toad"]


def test_the_swallowed_are_carried_along():
    gulp = {"save": "str", "dc": 50, "reach": 5, "damage": 1, "inflicts": "swallowed"}
    creatures = {
        "toad": one("party", (5, 5), gulp, targeting="nearest"),
        "eaten": one("foes", (4, 5)),
        "other": one("foes", (11, 7), None, speed=0),
    }
    swallowed = {"set": {"out_of_reach": True}, "conditions": ["restrained"]}
    roster = roster_of(creatures, effects={"swallowed": swallowed})
    replay = watch(roster, rounds=2)
    assert story(replay, "eaten") == ["eaten > toad"] * 2
    assert any(entry["headline"].startswith("eaten is carried") for entry in replay["log"])
    assert both_ways([stage_of(roster, rounds=3)], 2) == ([], {})


def test_with_no_field_too_the_swallowed_attack_only_their_swallower():
    gulp = {"save": "str", "dc": 50, "damage": 1, "inflicts": "swallowed"}
    creatures = {
        "toad": one("party", None, gulp, initiative=9, targeting="focus"),
        "mate": one("party", hp=9, targeting="focus"),
        "eaten": one("foes", targeting="weakest"),
        "other": one("foes", None, None),
    }
    roster = roster_of(creatures, effects={"swallowed": {"set": {"out_of_reach": True}}})
    (replay,) = replays(roster, 1, rounds=1, field="none")
    assert [line for line in story(replay) if ">" in line] == ["toad > eaten", "mate > other", "eaten > toad"]


def test_a_push_ends_where_something_is_in_the_way():
    shove = {"save": "str", "dc": 50, "damage": 1, "reach": 5, "pushes": 20}
    creatures = {"a": one("party", (0, 5), shove, speed=0), "b": one("foes", (1, 5)), "c": one("foes", (4, 5))}
    assert story(watch(roster_of(creatures)), "a") == ["a > b", "b is pushed 2"]


@pytest.mark.parametrize("feet", [12, -12])
def test_a_push_or_a_pull_goes_whole_squares_and_no_further_than_it_says(feet):
    shove = {"save": "str", "dc": 50, "damage": 1, "range": 60, "pushes": feet}
    creatures = {"a": one("party", (0, 5), shove, speed=0), "b": one("foes", (6, 5))}
    assert story(watch(roster_of(creatures)), "a") == ["a > b", "b is pushed 2"]


def test_a_flyer_shoots_from_out_of_reach_and_comes_down_to_bite():
    def heights(attack):
        creatures = {"a": one("party", (5, 5), attack, fly=40), "b": one("foes", (8, 5))}
        replay = watch(roster_of(creatures, {"ceiling": 60}), rounds=3)
        return max((entry["path"][-1][2] for entry in replay["log"] if "path" in entry), default=0), story(replay)

    (high, shooting), (_, biting) = heights(BOW), heights(SWORD | {"reach": 15})
    assert (high > 1, "b > a" in shooting, "b > a" in biting) == (True, False, True)


@pytest.mark.parametrize(
    ("area", "foes", "friends", "caught"),
    [
        ({"shape": "sphere 10", "range": 60}, [(8, 3), (8, 7), (10, 5), (15, 5)], [], 3),
        ({"shape": "sphere 10", "range": 60}, [(8, 3), (8, 7), (10, 5)], [(8, 5)], 2),
        ({"shape": "sphere 10", "range": 60, "spares_allies": True}, [(8, 3), (8, 7), (10, 5)], [(8, 5)], 3),
        ({"shape": "cube 15", "range": 60}, [(8, 3), (10, 5), (11, 6)], [], 2),
        ({"shape": "cone 30"}, [(4, 3), (4, 7), (6, 5), (7, 5)], [], 3),
        ({"shape": "line 60"}, [(2, 5), (9, 5), (5, 7)], [], 2),
        ({"shape": "emanation 10"}, [(2, 7), (1, 5), (3, 5)], [], 2),
    ],
)
def test_an_area_is_aimed_to_catch_the_most_foes_and_no_friend(area, foes, friends, caught):
    creatures = {"a": one("party", (0, 5), {"save": "dex", "dc": 10, "damage": 4} | area, speed=0, initiative=9)}
    for side, squares in (("foes", foes), ("party", friends)):
        creatures |= {f"{side} {x} {y}": one(side, (x, y), None) for x, y in squares}
    hit = [line for line in story(watch(roster_of(creatures)), "a") if ">" in line]
    assert (len(hit), all("foes" in line for line in hit)) == (caught, True)


@pytest.mark.parametrize(("immune", "caught"), [(["fire"], {"friend", "x", "y"}), (["cold"], set())])
def test_an_area_may_catch_a_friend_only_if_it_cannot_harm_it(immune, caught):
    breath = {"save": "dex", "dc": 12, "damage": "2d6 fire", "shape": "line 30"}
    still = {"speed": 0, "saves": {"dex": 0}}
    hound = one("party", (0, 0), immune=["fire"], attacks={"breath": breath, "bite": SWORD}, **still)
    hound["tactics"] = ["breath", "bite"]
    others = {name: one("foes", (at, 0), None, **still) for at, name in ((2, "x"), (3, "y"))}
    roster = roster_of({"hound": hound, "friend": one("party", (1, 0), None, immune=immune, **still), **others})
    assert {entry["target"] for entry in watch(roster)["log"] if "attack" in entry} == caught
    assert both_ways([stage_of(roster, rounds=3)], 3) == ([], {})


def test_a_battle_in_which_nobody_can_reach_anybody_is_a_draw_that_says_so():
    creatures = {"a": one("party", (0, 0), speed=0), "b": one("foes", (9, 9), speed=0)}
    result = roster_of(creatures).simulate(trials=20, seed=1, workers=1)
    assert [side.win for side in result.sides] == [0, 0]
    assert "reach" in str(result)


@pytest.mark.parametrize(
    ("a", "field", "message"),
    [
        (one("party", (16, 0)), {}, "outside the field"),
        (one("party", (3, 3, 2), fly=30), {}, "ceiling"),
        (one("party", (3, 3, 2)), {"ceiling": 30}, "cannot fly"),
        (one("party", (9, 9)), {}, "both in the square"),
        (one("party", (1, 1), count=2), {}, "both in the square"),
        (one("party", attack=SWORD | {"shape": "blob 10"}), {}, "shape"),
        (one("party", attack=SWORD | {"range": "far"}), {}, "range"),
        (one("party"), {"length": 50_000}, "limit is 2,000 feet"),
        (one("party"), {"setting": "forest"}, "forest"),
    ],
)
def test_a_place_or_a_size_that_cannot_be_is_refused(a, field, message):
    with pytest.raises(ThwackError, match=message):
        roster_of({"a": a, "b": one("foes", (9, 9))}, field).simulate(trials=1)


@pytest.mark.parametrize(("attack", "furthest"), [(SWORD, 5), (SWORD | {"reach": 10}, 10), (BOW, 320)])
def test_at_the_table_a_target_past_its_range_is_refused(attack, furthest):
    roster = roster_of({"a": one("party", attack=attack), "b": one("foes")})
    assert roster.odds("a", "b", set={"distance": furthest}).hit > 0
    for ask in (roster.attack, lambda *names, **options: roster.odds(*names, **options).hit):
        with pytest.raises(ThwackError, match=f"carries {furthest} feet"):
            ask("a", "b", set={"distance": furthest + 5})


def test_the_map_names_each_creature_or_in_a_crowd_each_kind():
    def first_map(count):
        roster = roster_of({"knight": one("party"), "rat": one("foes", count=count)})
        plan = BattlePlan(Lineup(roster.system, roster.house, roster.creatures, None, None, {"rounds": 1}).battle(None))
        return str(Replay(plan, 1, 1)).partition("Round 1")[2].partition("each dot is 5 feet")[0]

    assert "K knight, r rat-1, a rat-2, _ fallen" in first_map(2)
    crowd, _, key = first_map(16).partition("K knight, ")
    assert (crowd.count("r"), key) == (16, "r rat, _ fallen, ")


@pytest.mark.parametrize(("away", "told"), [(1, "sword"), (6, "bow")])
def test_an_archer_draws_its_sword_on_a_foe_who_is_next_to_it(away, told):
    archer = one("party", (0, 0), None, speed=0, attacks={"bow": BOW | {"damage": 5}, "sword": SWORD | {"damage": 4}})
    log = watch(roster_of({"a": archer, "b": one("foes", (away, 0), speed=0)}))["log"]
    assert [entry["attack"] for entry in log if entry["actor"] == "a" and "attack" in entry] == [told]


@pytest.mark.parametrize(("away", "healed"), [(1, ["fallen"]), (9, [])])
def test_healing_for_the_fallen_goes_to_nobody_else(away, healed):
    cure = {"actions": {"cure": {"heal": 5, "reach": 5}}, "tactics": ["cure if ally_down"], "hp": 9, "initiative": 9}
    creatures = {"a": one("party", (0, 0), speed=0, **cure), "fallen": one("party", (away, 0), hp=0, stable=True)}
    roster = roster_of(creatures | {"b": one("foes", (15, 11), speed=0)})
    log = (entry for entry in watch(roster)["log"] if entry["turn"] == "a")
    assert [name for entry in log for name, its in entry.get("states", {}).items() if its["left"] != 9] == healed
    assert both_ways([stage_of(roster, rounds=2)], 2) == ([], {})
