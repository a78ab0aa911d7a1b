"""Rounds to drop a target that can recover, against exact fractions."""

import json
import math
import pickle
from collections import defaultdict
from fractions import Fraction
from random import Random

import flint
import numpy as np
import pytest

import thwack
from thwack import engine
from thwack.engine import DiceFormula, Formula, RollName, System, Whole, lower, parse_formula, stat, state
from thwack.engine.odds import elimination
from thwack.engine.odds.attack_odds import amount
from thwack.engine.odds.chain import Chain
from thwack.engine.odds.large_numbers import Huge, log10_of
from thwack.engine.odds.rounds_to_drop import rounds_from_each, rounds_to_drop
from thwack.roster import Roster

OUT, SAFE = "out", "safe"


def chain_of(moves):
    """`moves[i]` is a table of states, OUT and SAFE to exact chances. SAFE becomes a last state with no way out."""
    size = len(moves)
    rows = [{size if end == SAFE else end: float(p) for end, p in row.items() if end != OUT} for row in moves]
    rows += [{size: 1.0}] * any(SAFE in row for row in moves)
    ways = np.array([len(row) for row in rows])
    ends = np.array([end for row in rows for end in row], dtype=np.intp)
    drops = np.array([float(row.get(OUT, 0)) for row in (*moves, {})][: len(rows)])
    return Chain(ways.cumsum() - ways, ways, ends, np.array([p for row in rows for p in row.values()]), drops)


def exact_matrix(moves):
    size = len(moves)
    matrix = flint.fmpq_mat(size + 2, size + 2)
    for source, row in enumerate([*moves, {OUT: Fraction(1)}, {SAFE: Fraction(1)}]):
        for end, chance in row.items():
            matrix[source, {OUT: size, SAFE: size + 1}.get(end, end)] = flint.fmpq(*chance.as_integer_ratio())
    return matrix


def exact_mean_and_never(moves):
    size, whole = len(moves), exact_matrix(moves)
    system = flint.fmpq_mat([[int(i == j) - whole[i, j] for j in range(size)] for i in range(size)])
    solved = system.solve(flint.fmpq_mat([[1, whole[i, size + 1]] for i in range(size)]))
    return (Fraction(int(solved[0, column].p), int(solved[0, column].q)) for column in (0, 1))


def out_by(moves, *rounds):
    """The chance to be out by each of these rounds, in arithmetic with digits to spare."""
    with flint.ctx.workprec(100 + 2 * max(rounds).bit_length()):
        power = flint.arb_mat(exact_matrix(moves))
        rows = [flint.arb_mat([[1] + [0] * (len(moves) + 1)]) for _ in rounds]
        for bit in range(max(rounds).bit_length()):
            rows = [row * power if number >> bit & 1 else row for row, number in zip(rows, rounds, strict=True)]
            power *= power
        return [float(row[0, len(moves)]) for row in rows]


def assert_exact(moves, answer, *, median=True):
    mean, never = exact_mean_and_never(moves)
    assert answer.never == pytest.approx(float(never), rel=1e-9, abs=0)
    if never:
        assert answer.mean is None
    else:
        power = math.log10(mean.numerator) - math.log10(mean.denominator)
        assert log10_of(answer.mean) == pytest.approx(power, abs=4e-10)
    assert (answer.median is None) == (never >= 0.5)
    if median and answer.median:
        slack = answer.median // 10**9
        before, after, last = out_by(moves, answer.median - slack - 1, answer.median + slack, len(answer.cdf))
        assert before < 0.5 <= after + 1e-12
        assert answer.cdf[-1] == pytest.approx(last, abs=1e-11)


def regenerating(max_hp, regen=10, hit=Fraction(11, 20), damages=range(5, 13), cycle=1):
    """States are the hit points lost, and within that a clock. It regenerates when the clock shows 0."""
    moves = []
    for lost in range(max_hp):
        for clock in range(cycle):
            row = defaultdict(Fraction)
            for damage, chance in [(0, 1 - hit), *((damage, hit / len(damages)) for damage in damages)]:
                after = max(lost + damage - regen * (clock == 0), 0)
                row[OUT if lost + damage >= max_hp else after * cycle + (clock + 1) % cycle] += chance
            moves.append({end: chance for end, chance in row.items() if chance})
    return moves


def starting_at(moves, state_):
    """The same chain, with this state and state 0 swapped."""
    swap = {0: state_, state_: 0}
    return [{swap.get(end, end): p for end, p in moves[swap.get(i, i)].items()} for i in range(len(moves))]


@pytest.mark.parametrize(
    "moves",
    [
        *(regenerating(max_hp) for max_hp in (14, 20, 25, 40, 84)),
        *(regenerating(70, regen) for regen in (2, 4, 5, 6, 7)),
        regenerating(60, regen=1, hit=Fraction(1, 10**4)),
        regenerating(25, regen=24, cycle=3),
        regenerating(12, regen=30, damages=[1, 2], cycle=7),
        starting_at(regenerating(60), 55),
    ],
)
def test_regeneration_is_exact_at_any_length(moves):
    assert_exact(moves, rounds_to_drop([chain_of(moves)]))


@pytest.mark.parametrize("start", [0, 190])
@pytest.mark.parametrize("max_hp", [200, 230])
def test_a_mean_past_the_range_of_a_float_keeps_its_power_of_ten(max_hp, start):
    moves = starting_at(regenerating(max_hp, hit=Fraction(1, 200)), start)
    answer = rounds_to_drop([chain_of(moves)])
    assert isinstance(answer.mean, Huge) == (max_hp == 230)
    assert_exact(moves, answer, median=False)
    error = 1e-3 if start else 1e-9  # One that starts hurt has a small chance to drop at once.
    assert log10_of(answer.median) == pytest.approx(log10_of(answer.mean) + math.log10(math.log(2)), abs=error)
    assert log10_of(pickle.loads(pickle.dumps(answer)).mean) == log10_of(answer.mean)


@pytest.mark.parametrize("far", [SAFE, 60])
def test_a_rare_way_to_an_endless_fight_is_not_overlooked(far):
    rare = Fraction(1, 10**20)
    moves = [{i + 1: Fraction(1, 10), OUT: Fraction(9, 10)} for i in range(59)] + [{OUT: Fraction(1)}]
    moves[0] = {1: 1 - rare, far: rare}
    moves += [{60: 1 - rare**2, OUT: rare**2}] * (far == 60)
    assert_exact(moves, rounds_to_drop([chain_of(moves)]))
    doubtful, quick = rounds_from_each([chain_of(moves)], np.array([0, 1]))
    assert (doubtful, quick.mean) == (None, pytest.approx(10 / 9))


@pytest.mark.parametrize("block", [7, 48])
@pytest.mark.parametrize("seed", range(12))
def test_any_chain_is_exact(seed, block, monkeypatch):
    """Chances of very different sizes, moves both ways, and in some a way to safety."""
    monkeypatch.setattr(elimination, "_FLOATS", elimination._FLOATS._replace(block=block))
    chance = Random(seed)
    size, back = chance.choice([5, 30, 55, 110]), chance.choice([0, 2, 6, 110])
    moves = []
    for source in range(size):
        ends = [source + 1, source, *(max(source + chance.randint(-back, 3), 0) for _ in range(3))]
        weights = defaultdict(int, {SAFE: 1} if seed % 3 == 0 and source % 4 == 3 else {})
        for end in ends:
            weights[OUT if end >= size else end] += 10 ** chance.choice([3, 8, 9, 9])
        moves.append({end: Fraction(weight, sum(weights.values())) for end, weight in weights.items()})
    answer = rounds_to_drop([chain_of(moves)])
    assert_exact(moves, answer, median=size * log10_of(answer.median or 1) < 3000)  # The check itself is slow.


class Troll(engine.Creature):
    max_hp: int = stat(Whole(1), "")
    hp: int = state(Whole(), "", out_of="max_hp")

    @property
    def out(self):
        return self.hp <= 0


class Weapon(engine.Attack):
    damage: Formula = stat(DiceFormula(), "")


def strike(table, attacker, attack, target):
    if table.roll("attack", parse_formula("1d20")) < 10:
        return engine.Outcome(target=target)
    damage = table.roll("damage", attack.damage)
    return engine.Outcome(hit=True, damage=damage, target=target.but(hp=target.hp - damage))


def troll_hunt(max_hp, **weapons):
    system = System(
        name="trolls",
        title="",
        creature=Troll,
        attack=Weapon,
        resolve=strike,
        turn=lambda table, troll: troll.but(hp=lower(troll.hp + 10, troll.max_hp)),
        rules=(),
        rolls=(RollName("attack", ""), RollName("damage", "")),
    )
    attacks = {name: Weapon.parse({"damage": damage}, name=name) for name, damage in weapons.items()}
    fighter = Troll.parse({"max_hp": 40, "side": "party"}, name="fighter", attacks=attacks)
    troll = Troll.parse({"max_hp": max_hp, "side": "foes"}, name="troll")
    return Roster(system, engine.House(), {"fighter": fighter, "troll": troll})


def test_an_astronomic_answer_is_put_in_words():
    odds = troll_hunt(84, sword="1d8+4").odds("fighter", "troll")
    assert_exact(regenerating(84), odds.rounds_to_drop, median=False)
    assert "practically never drops (about 1.5 × 10^37 rounds on average)" in str(odds)
    assert "median about 1.0 × 10^37 rounds" in str(odds)
    words = [amount(number) for number in (1234.5, 1.84e10, 9.99e11, 9.97e20, Huge(414.03))]
    assert words == ["1,234", "18 billion", "1 trillion", "1.0 × 10^21", "1.1 × 10^414"]


def test_json_holds_a_number_too_large_for_it_as_a_power_of_ten():
    printed = json.dumps(troll_hunt(840, sword="1d8+4").odds("fighter", "troll").to_dict(), allow_nan=False)
    rounds = json.loads(printed)["rounds_to_drop"]
    assert (rounds["mean"], rounds["never"], round(rounds["log10_mean"])) == (None, 0, 414)


@pytest.mark.parametrize("max_hp", [84, 1500])
@pytest.mark.parametrize("weapons", [["twig", "sword", "axe"], ["twig", "sword", "axe", "maul"]])
def test_the_quickest_attack_is_preferred_however_slow_the_rest(max_hp, weapons):
    damages = {"twig": "1d4", "sword": "1d8+4", "axe": "1d8+5", "maul": "4d6+8"}
    roster = troll_hunt(max_hp, **{name: damages[name] for name in weapons})
    compared = thwack.compare(roster, "fighter", "troll")
    assert [(row.rank, row.option) for row in compared.rows] == list(enumerate(reversed(weapons), 1))
    assert compared.best == {"troll": weapons[-1:]}
    as_json = json.loads(json.dumps(compared.to_dict(), allow_nan=False))
    assert [row["option"] for row in as_json["rows"]] == weapons[::-1]
    assert roster.simulate(trials=1, rounds=1).creatures[0].attacks == {"troll": weapons[-1]}


def test_a_sweep_shows_astronomic_rounds(tmp_path):
    vary = {"target.max_hp": [10, 30, 84, 620, 840]}
    swept = thwack.sweep(troll_hunt(9, sword="1d8+4"), "fighter", "troll", vary=vary, measures=["rounds", "median"])
    assert all(words in str(swept) for words in ("18 billion", "1.5 × 10^37", "7.4 × 10^413"))
    swept.plot(tmp_path / "rounds.svg", panels=2)
