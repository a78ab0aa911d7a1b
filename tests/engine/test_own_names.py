"""A user's system keeps its own meaning for a name that the engine also uses."""

import pytest

import thwack
from thwack.roster.writing import write_roster

OF_CREATURES = "count character notes counters short_rest legendary effects tactics targeting like actions"
OF_CREATURES += " not_played health ignores can_act left_of"
OF_ATTACKS = "cost uses recharge spends targets notes inflicts called unlimited"
NAMES = [("creature", name) for name in OF_CREATURES.split()] + [("attack", name) for name in OF_ATTACKS.split()]
LAST_FIELD = {"creature": "    temp_hp: int", "attack": "    type: str"}
DECLARED = {
    "field": '    {0}: int = stat(Whole(), "Its own.", default=0)\n',
    "property": "    {0} = property(lambda self: 7)\n",
    "method": "    def {0}(self):\n        return 7\n\n",
}
HOOKS = ("health", "ignores", "can_act", "left_of", "called", "unlimited")


@pytest.mark.parametrize(
    ("owner", "name", "how"),
    [(*taken, how) for taken in NAMES for how in DECLARED if how != "method" or taken[1] not in HOOKS],
)
def test_its_own_meaning_stands(d20, tmp_path, owner, name, how):
    own = f"{'attacker' if owner == 'creature' else 'attack'}.{name}{'()' * (how == 'method')}"
    declared = DECLARED[how].format(name) + LAST_FIELD[owner]
    d20(LAST_FIELD[owner], declared, "    soaked =", f"    damage += {own}\n    soaked =")
    given = {owner: {name: 7} if how == "field" else {}}
    attack = {"damage": 3, "bonus": 99, **given.get("attack", {})}
    first = {"side": "party", "ac": 1, "hp": 30, "attacks": {"x": attack}, **given.get("creature", {})}
    second = first | {"side": "foes", "hp": 20}
    roster = thwack.load({"system": "d20", "creatures": {"a": first, "b": second}})

    result = roster.attack("a", "b", dice={"attack": [10]})
    assert (result.damage, result.to_dict()["target"]["hp"]) == (10, 10)
    assert "20 → 10 hp" in str(result)
    assert roster.odds("a", "b").rounds_to_drop.mean == pytest.approx(2 / 0.95)
    assert roster.simulate(trials=200, seed=1).sides[0].win > 0.9
    if how == "field":
        key = f"attacker.{name}" if owner == "creature" else name
        assert roster.attack("a", "b", dice={"attack": [10]}, set={key: 1}).damage == 4
    for ending in (".toml", ".csv"):
        write_roster(roster, tmp_path / f"out{ending}")
        assert thwack.load(tmp_path / f"out{ending}").creatures == roster.creatures
    fight = thwack.Fight.start(roster, tmp_path / "a.fight")
    fight.attack("a", "b", dice={"attack": [10]})
    fight.next()
    assert {name: one["hp"] for name, one in fight.show()["creatures"].items()} == {"a": 30, "b": 10}


def test_its_own_count_is_inherited_like_any_field(d20):
    d20("    temp_hp: int", DECLARED["field"].format("count") + "    temp_hp: int")
    assert thwack.load({"system": "d20", "creatures": {"a": {"count": 7}, "b": {"like": "a"}}}).creature("b").count == 7


def test_a_name_that_the_engine_cannot_give_up_is_refused_with_its_line(d20):
    with pytest.raises(thwack.RuleError, match=r"d20.py, line \d+: .*needs the name 'identity'"):
        d20("    temp_hp: int", DECLARED["field"].format("identity") + "    temp_hp: int")


def test_shorthand_of_its_own_is_expanded(d20):
    expanding = "    def expand_shorthand(self):\n        return engine.Expansion({'ac': 10 + self.rank})\n\n"
    d20("    temp_hp: int", f'    rank: int = stat(Whole(), "Its rank.", default=0)\n\n{expanding}    temp_hp: int')
    roster = thwack.load({"system": "d20", "creatures": {"a": {"hp": 9, "rank": 3}, "b": {"hp": 9, "ac": 5}}})
    assert [creature.ac for creature in roster.creatures.values()] == [13, 5]
