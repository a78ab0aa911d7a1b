"""A rule that works in play works in odds and simulation, or is refused with its cause and its line."""

import numpy as np
import pytest
from generic import assert_likely
from plain_odds import assert_odds_are_right

import thwack
from thwack import LimitError, RuleError, systems
from thwack.engine.odds.search import StateTable

SYSTEM = """
import functools
from fractions import Fraction
from thwack import engine
from thwack.engine import *
D20, SEEN = parse_formula("1d20"), {{}}
class Creature(engine.Creature):
    max_hp: int = stat(Whole(1), "", default=20)
    hp: int = state(Whole(), "", out_of="max_hp")
    turns: int = state(Whole(0), "", default=0)
    hurt: bool = state(Flag(), "", default=False)
    wounds: dict = state(TableOf(Word(), Whole(0)), "", default={{}})
    marks: frozenset = state(SetOf(Word()), "", default=())
    @property
    def out(self): return self.hp <= 0
class Attack(engine.Attack):
    damage: Formula = stat(DiceFormula(), "")
@functools.cache
def half(n): return n // 2
def resolve(table, attacker, attack, target):
    face = table.roll("attack", {dice})
    if face < 10:
        return engine.Outcome(target=target)
    damage = table.roll("damage", attack.damage)
    after = target.but(hp=target.hp - damage)
    {hit}
    return engine.Outcome(hit=True, damage=damage, target=after, attacker=attacker)
def turn(table, c):
    {turn}
    return c
SYSTEM = System(name="odd", title="", creature=Creature, attack=Attack, resolve=resolve, turn=turn, rules=(),
    rolls=(RollName("attack", ""), RollName("damage", ""), RollName("save", "")))
"""
BURN = "return c.but(hp=c.hp - table.roll('damage', '1d2'))"


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr(systems, "_registered", {})
    monkeypatch.setattr(systems, "loaded_files", [])

    def load(hit="pass", turn="pass", dice="D20"):
        (tmp_path / "odd.py").write_text(SYSTEM.format(hit=hit, turn=turn, dice=dice))
        thwack.load_system(tmp_path / "odd.py")
        attacker = {"side": "x", "attacks": {"x": {"damage": "1d4+2"}}}
        return thwack.load(
            {"system": "odd", "creatures": {"a": attacker, "b": {"side": "y"}, "c": {"side": "y", "count": 0}}}
        )

    return load


RULES = {
    "a word with a space": {
        "hit": "after = after.but(marks=after.marks | {'on fire'})",
        "turn": "if 'on fire' in c.marks: return c.but(hp=c.hp - 2)",
    },
    "a roll inside except": {"turn": f"try:\n        if c.hp < 20: {BURN}\n    except Exception: return c"},
    "a roll inside a bare except": {"turn": f"try:\n        if c.hp < 20: {BURN}\n    except: return c"},
    "a rolled number inside a table": {
        "hit": "after = after.but(wounds={'body': target.wounds.get('body', 0) + damage})",
        "turn": "if c.wounds.get('body', 0) > 8: return c.but(hp=c.hp - 3)",
    },
    "a cached helper": {"hit": "after = after.but(hp=after.hp - half(damage))"},
    "advantage that depends on state": {"dice": "Twice(Total(D20), better=target.hp < 12)"},
    "dice multiplied by a rolled flag": {
        "hit": "after = after.but(hp=after.hp - table.roll('save', attack.damage.dice.times(face == 20)))"
    },
    "a count that nothing reads": {"turn": "return c.but(turns=c.turns + 1)"},
    "a count that is read": {
        "turn": "return c.but(turns=lower(c.turns + 1, 9), hp=c.hp * (c.turns < 3 or not c.hurt))",
        "hit": "after = after.but(hurt=True)",
    },
    "a number in a flag": {"hit": "after = after.but(hurt=target.hurt or damage, hp=after.hp - target.hurt)"},
    "a tally read by a lambda": {"dice": "Tally(3, ((1, 2, 3, 4, 5, 6),), lambda total: total + 1)"},
    "dice as text": {"dice": "'1d20'"},
    "divmod and fractions": {
        "hit": "after = after.but(hp=after.hp - divmod(20, damage)[1] - int(Fraction(damage, 2)))"
    },
    "thorns": {"hit": "attacker = attacker.but(hp=attacker.hp - 6)"},
    "a changed stat": {"hit": "after = after.but(max_hp=after.max_hp - 1, hp=after.hp - (after.max_hp < 19))"},
    "its side": {"hit": "after = after.but(hp=after.hp - table.foes(attacker, 'hurt'))"},
}


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_odds_and_simulation_agree_with_play(game, rules):
    roster = game(**rules)
    odds = roster.odds("a", "b")
    assert_odds_are_right(odds, rounds=6)
    result = roster.simulate(trials=4000, seed=1, order="listed", rounds=4, workers=1)
    assert_likely(round(result.creatures[1].down * 4000), 4000, odds.rounds_to_drop.cdf[:4][-1], "wins")


def test_a_count_with_no_end_is_refused_by_name(game, monkeypatch):
    monkeypatch.setattr("thwack.engine.odds.search.MOST_STATES", 20_000)
    roster = game("after = after.but(hurt=True)", "return c.but(turns=c.turns + 1, hp=c.hp - c.hurt * (c.turns % 2))")
    with pytest.raises(LimitError, match="`turns` ranges most widely"):
        roster.odds("a", "b").to_dict()


def test_states_past_the_limit_are_not_left_half_placed(monkeypatch):
    monkeypatch.setattr("thwack.engine.odds.search.MOST_STATES", 4)
    table = StateTable(1)
    table.place(np.array([[1, 2]]))
    table.place(np.array([[3]]))
    with pytest.raises(LimitError):
        table.place(np.array([[4, 5]]))
    assert table.states.tolist() == [[1, 2, 3]]


def test_the_attackers_own_turn_rule_does_not_wear_it_down_in_odds(game):
    burning = game(turn=BURN).odds("a", "b", set={"attacker.hp": 1}).rounds_to_drop
    assert burning.cdf == pytest.approx(game(turn=BURN).odds("a", "b").rounds_to_drop.cdf)


@pytest.mark.parametrize(
    ("hit", "message"),
    [
        ("after = after.but(hpp=1)", "line 26.*no field 'hpp'.*Did you mean 'hp'"),
        ("return engine.Outcome(damge=1, target=after)", "line 26.*no field 'damge'.*Did you mean 'damage'"),
        ("after = after.but(hp=after.hp / 2)", "line 26.*whole number"),
    ],
)
def test_a_slip_in_a_rule_is_an_error_with_its_line(game, hit, message):
    roster = game(hit)
    for use in (lambda: roster.attack("a", "b", dice={"attack": [15]}), lambda: roster.odds("a", "b"), roster.simulate):
        with pytest.raises(RuleError, match=message):
            use()


def test_a_rule_that_keeps_a_rolled_number_is_told_so(game):
    roster = game("after = after.but(hp=after.hp - SEEN.setdefault('first', damage) % 2)")
    with pytest.raises(RuleError, match=r"line 26.*kept from an earlier call"):
        roster.odds("a", "b").to_dict()


def test_a_tally_may_be_read_by_a_lambda_that_uses_only_its_sums(game):
    plain = game(dice="Tally(1, ((1, 20),), lambda total: total)").attack("a", "b", dice={"attack": [2], "damage": [1]})
    assert str(plain) == "Hit: 3 damage. b 20 → 17 hp"
    with pytest.raises(RuleError, match="must use only the sums"):
        str(game(dice="Tally(1, ((1, 20),), lambda total: total + target.turns)").attack("a", "b"))


def test_each_target_makes_its_own_save_and_the_attack_is_shared(game):
    roster = game("after = after.but(hp=after.hp - table.roll('save', '1d1000'))")
    first, second = roster.attack_each("a", ["b", "c"], dice={"attack": [15]}, seed=1)
    assert first.rolls["damage"] == second.rolls["damage"]
    assert first.rolls["save"] != second.rolls["save"]
