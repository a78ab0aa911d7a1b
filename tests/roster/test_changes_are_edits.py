"""A changed field gives exactly what editing the roster would, for every field of every game."""

import copy
import tomllib
from random import Random

import pytest
from starters import SYSTEMS

import thwack
from thwack.engine import Choice, Flag, ListOf, SetOf, TableOf, Whole
from thwack.errors import RosterError, ThwackError
from thwack.lab.party import changed_roster
from thwack.systems import find_system

ANY_KIND = ["2d6+1", "4D+1", "3d8 fire", "5D stun", "1/2", 3, "fire", "longsword", "fireball", "4d10", "party"]


def table_of(path):
    return tomllib.loads(path.read_text("utf-8"))


def party(level=5):
    table = table_of(find_system("5e").other_starters[f"party-{level}"])
    table["creatures"]["ogre"] = {"like": "ogre", "side": "foes"}
    return table


def with_a_copy(table):
    first = next(iter(table["creatures"]))
    table["creatures"]["double"] = {"like": first, "notes": "The same again."}
    return table


ROSTERS = {name: with_a_copy(table_of(find_system(name).starter)) for name in SYSTEMS} | {"party": with_a_copy(party())}


def some_value(kind, chance):
    if isinstance(kind, Choice):
        return chance.choice(kind.choices)
    if isinstance(kind, Flag):
        return chance.random() < 0.5
    if isinstance(kind, Whole):
        return chance.randint(max(kind.minimum, -2), min(kind.maximum, max(kind.minimum, 0) + 14))
    if isinstance(kind, SetOf | ListOf):
        return [some_value(kind.item, chance) for _ in range(chance.randint(0, 2))]
    if isinstance(kind, TableOf):
        return {str(some_value(kind.key, chance)): some_value(kind.value, chance)}
    readable = []
    for raw in ANY_KIND:
        try:
            kind.parse(raw)
            readable.append(raw)
        except ThwackError:
            continue
    return chance.choice(readable or [None])


def edited(table, name, usable, field, value):
    """As someone would edit the file, who knows that `hp` alone stands for `max_hp` too."""
    table = copy.deepcopy(table)
    inner = table["creatures"][name]
    for key in usable:
        inner = inner.setdefault(key, {})
    for spelling in field.spelled:
        inner.pop(spelling, None)
    inner[field.name] = value
    return table


def outcome(work):
    try:
        return work()
    except RosterError:
        return "refused"


def whole(roster):
    named = {
        name for one in roster.creatures.values() for usable in one.usable().values() for name in usable.effects_named()
    }
    return roster.creatures, {name: roster.house.defined_effects[name] for name in named}


@pytest.mark.parametrize("game", ROSTERS)
def test_every_field_of_creatures_attacks_and_actions(game):
    chance, full = Random(game), ROSTERS[game]
    everyone = thwack.load(full)
    system, accepted = everyone.system, 0
    parts = {None: system.creature, "attacks": system.attack, "actions": system.creature_action}
    for part, field in [(part, field) for part, record in parts.items() for field in record.fields.values()] * 2:
        usables = {
            name: [[]]
            if part is None
            else [[part, key] for key in (one.attacks if part == "attacks" else one.roster_actions)]
            for name, one in everyone.creatures.items()
        }
        if not (choices := [(name, usable) for name in usables for usable in usables[name]]):
            continue
        name, usable = chance.choice(choices)
        if (value := some_value(field.kind, chance)) is None:
            continue
        # Those that it is not tied to by `like` would only slow the test.
        tied = {name, *everyone.creatures[name].as_written.originals}
        tied |= {other for other, one in everyone.creatures.items() if name in one.as_written.originals}
        table = full | {
            "creatures": {key: its for key, its in full["creatures"].items() if key in tied or " " in key or "-" in key}
        }
        key = ".".join([name, *usable, field.name])
        by_edit = outcome(lambda: whole(thwack.load(edited(table, name, usable, field, value))))  # noqa: B023
        by_set = outcome(lambda: whole(changed_roster(thwack.load(table), {key: value})))  # noqa: B023
        pools = [
            pool for pool in system.creature.fields.values() if pool.out_of and field.name in (pool.name, pool.out_of)
        ]
        if not any(pool.name in its for pool in pools for its in table["creatures"].values()):
            assert by_set == by_edit, f"{key}={value}"
            accepted += by_set != "refused"
    assert accepted > 30


@pytest.mark.parametrize("game", SYSTEMS)
def test_every_house_rule(game):
    chance, table = Random(game), ROSTERS[game]
    roster = thwack.load(table)
    for field in roster.system.house.fields.values():
        value = some_value(field.kind, chance)
        by_edit = thwack.load(table | {"house": table.get("house", {}) | {field.name: value}})
        assert changed_roster(roster, {f"house.{field.name}": value}).house == by_edit.house


@pytest.mark.parametrize(
    ("who", "using", "field", "values"),
    [
        ("fighter", "greatsword", "modifiers.str", [0, 2, 5]),
        ("fighter", "greatsword", "level", [1, 9, 17]),
        ("fighter", "tactics", "level", [4, 5, 11]),
        ("wizard", "fireball", "spell_dc", [10, 19]),
        ("wizard", "fire bolt", "level", [5, 11]),
    ],
)
def test_a_sweep_a_comparison_and_an_attack_follow_shorthand(who, using, field, values):
    roster, key = thwack.load(party()), f"{who}.{field}"
    swept = thwack.sweep(roster, who, "ogre", using=using, vary={key: values}, measures="damage", workers=1)
    ranked = thwack.compare(roster, who, "ogre", using=using, vary={key: values}, by="damage", workers=1)
    by_edit = []
    for value in values:
        table = party()
        table["creatures"][who][field] = value
        by_edit.append(thwack.compare(table, who, "ogre", using=using, by="damage").rows[0].readings["damage"].value)
        if using != "tactics":
            assert roster.odds(who, "ogre", using=using, set={key: value}).damage.mean == pytest.approx(by_edit[-1])
    assert len(set(by_edit)) == len(values)
    assert [cell.readings["damage"].value for cell in swept.cells] == pytest.approx(by_edit)
    assert sorted(row.readings["damage"].value for row in ranked.rows) == pytest.approx(sorted(by_edit))


def test_nothing_stands_in_for_an_action_that_a_level_takes_away():
    roster, vary = thwack.load(party()), {"fighter.level": [4, 5, 11]}
    for using, has_it in (("greatsword x2", [False, True, False]), ("greatsword x3", [False, False, True])):
        swept = thwack.sweep(roster, "fighter", "ogre", using=using, vary=vary, measures="damage", workers=1)
        cells = swept.to_dict()["cells"]
        assert [cell["measures"]["damage"] is not None for cell in cells] == has_it
        assert [cell.get("problem") for cell in cells] == [None if has else "no such action" for has in has_it]
        assert str(swept).count("no such action") == 2
        ranked = thwack.compare(roster, "fighter", "ogre", using=using, vary=vary, workers=1)
        assert len(ranked.rows) == 1
    with pytest.raises(RosterError, match="no attack or action 'greatsword x2'"):
        roster.odds("fighter", "ogre", using="greatsword x2", set={"attacker.level": 11})
    with pytest.raises(RosterError, match="no attack or action 'greatsword x9'"):
        thwack.sweep(roster, "fighter", "ogre", using="greatsword x9", vary=vary)
    with pytest.raises(RosterError, match="no attack or action 'greatsword'"):
        changed_roster(roster, {"fighter.weapons": "maul", "fighter.greatsword.bonus": 3})


def test_a_change_to_an_attack_builds_on_the_shorthand_that_changes_with_it():
    changes = {"bonus+": 1, "attacker.weapons": "maul", "attacker.modifiers.str": 0}
    assert thwack.load(party()).matchup("fighter", ["ogre"], "maul", changes).attack.bonus == 4


def test_what_is_written_stays_although_the_shorthand_gave_the_same():
    table = party()
    table["creatures"]["fighter"]["max_hp"] = usual = thwack.load(table).creature("fighter").max_hp
    assert changed_roster(thwack.load(table), {"fighter.level": 9}).creature("fighter").max_hp == usual


@pytest.mark.parametrize(
    ("written", "changes", "pool"),
    [
        ({"hp": 30}, {"hp": 12}, (12, 30)),
        ({"hp": 30}, {"hp": 50}, (50, 50)),
        ({"hp": 30}, {"max_hp": 50}, (50, 50)),
        ({"hp": 30, "max_hp": 30}, {"max_hp": 50}, (50, 50)),
        ({"hp": 20, "max_hp": 30}, {"max_hp": 50}, (20, 50)),
        ({"hp": 20, "max_hp": 30}, {"max_hp": 10}, (10, 10)),
        ({"max_hp": 30}, {"hp+": 10, "max_hp+": 20}, (40, 50)),
    ],
)
def test_a_pool_and_its_maximum_stay_apart(written, changes, pool):
    roster = thwack.load({"system": "sagas", "creatures": {"a": written}})
    after = changed_roster(roster, {f"a.{key}": value for key, value in changes.items()})
    assert after.creature("a").gauges()["hp"] == pool


def test_a_battle_follows_like_but_one_target_among_several_does_not():
    trooper = {"side": "foes", "count": 2, "max_hp": 10, "defense": 16, "threshold": 12}
    knight = trooper | {"side": "party", "count": 1, "attacks": {"saber": {"damage": "2d8", "bonus": 5}}}
    creatures = {"knight": knight, "trooper": trooper, "sergeant": {"like": "trooper", "max_hp": 30}}
    table = {"system": "sagas", "creatures": creatures}
    changes = {"trooper.defense+": 3, "trooper.max_hp": 5, "trooper.count": 3}
    by_set = thwack.load(table).simulate(set=changes, trials=200, seed=1)
    targets = thwack.load(table).matchup("knight", ["trooper", "sergeant"], set={"trooper.defense": 1}).targets
    assert [one.defense for one in targets] == [1, 16]
    trooper |= {"defense": 19, "max_hp": 5, "count": 3}
    assert by_set.to_dict() == thwack.load(table).simulate(trials=200, seed=1).to_dict()


def test_a_monster_of_the_bestiary_can_be_named_past_a_creature_of_its_name():
    creatures = {"ogre": {"like": "ogre", "ac": 20}, "copy": {"like": "ogre"}, "other": {"like": "bestiary: Ogre"}}
    roster = thwack.load({"system": "5e", "creatures": creatures})
    assert [one.ac for one in roster.creatures.values()] == [20, 20, 11]
    assert [one.ac for one in changed_roster(roster, {"ogre.ac": 5}).creatures.values()] == [5, 5, 11]
