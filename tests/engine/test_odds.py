import json
import math
from pathlib import Path

import numpy as np
import pytest
from duels import duel
from plain_odds import assert_odds_are_right

import thwack
from thwack import LimitError, RosterError, RuleError
from thwack.engine import (
    Attack,
    Choice,
    Creature,
    Die,
    House,
    Outcome,
    Pool,
    System,
    Whole,
    lower,
    stage,
    stat,
    state,
)
from thwack.engine.odds import AttackOdds, Duel
from thwack.engine.odds.attack_odds import odds_of_similar
from thwack.engine.odds.chain import Chain
from thwack.engine.odds.rounds_to_drop import rounds_to_drop

CASES = (Path(__file__).parents[1] / "cases" / "attacks.jsonl").read_text("utf-8").splitlines()
SOLDIER = {"max_hp": 40, "defense": 12, "threshold": 9}


def odds(*fields, **house):
    return duel(*fields, **house).odds("a", "b")


@pytest.mark.parametrize("line", [5, 21, 37, 53, 69, 85, 117, 133, 165, 181, 197, 245, 261, 277, 293, 309, 324, 357])
def test_fast_odds_equal_plain_play(line):
    assert_odds_are_right(thwack.load(json.loads(CASES[line])["roster"]).odds("a", "b"), rounds=2)


@pytest.mark.parametrize(
    "fields",
    [
        ("sagas", {}, {"damage": "1d4+5", "stun": True}, SOLDIER | {"hp": 12, "shield": 5, "condition": 3}),
        ("sagas", {}, {"damage": "3d4kh1+8"}, SOLDIER | {"max_hp": 200, "stun": 170}),
        ("hero", {}, {"dc": 9}, {"max_stun": 70, "max_body": 60, "pd": 1, "con": 8}),
        ("hero", {}, {"dc": 9, "kind": "killing"}, {"max_stun": 70, "max_body": 14, "pd": 5, "resistant_pd": 1}),
        ("rise", {}, {"damage": "1d6", "repeats": True}, {"max_hp": 14, "defenses": {"armor": 4}, "pending_damage": 3}),
    ],
    ids=["stun", "modified dice", "BODY outlasts STUN", "either pool", "repeats"],
)
def test_longer_fights_equal_plain_play(fields):
    assert_odds_are_right(odds(*fields), rounds=12)


class Troll(Creature):
    max_hp: int = stat(Whole(1), "")
    max_hide: int = stat(Whole(1), "")
    hp: int = state(Whole(), "", out_of="max_hp")
    hide: int = state(Whole(), "", out_of="max_hide")
    mood: str = state(Choice("calm", "angry"), "", default="calm")
    scars: int = state(Whole(0), "", default=0, bookkeeping=True)

    @property
    def out(self):
        return self.hp <= 0 or self.hide <= 0


def homebrew(resolve, turn=lambda table, troll: troll, **troll):
    def outcome(table, attacker, attack, target):
        return Outcome(hit=True, target=resolve(table, target, table.roll("d", Pool((1, Die(4))))))

    system = System(name="toy", title="", creature=Troll, attack=Attack, resolve=outcome, turn=turn, rules=(), rolls=())
    target = Troll.parse({"max_hp": 12, "max_hide": 500} | troll)
    return AttackOdds(Duel(system, House(), target, Attack(), target))


@stage
def doubled_when_low(table, hp):
    return table.roll("e", Pool((1, Die(3)))) * (1 + (hp < 6)), "low" if hp < 6 else None


def picky(table, troll, d4):
    assert troll.hp not in (11, 9), "A state that no dice can reach"
    return troll.but(hp=troll.hp - (4 if d4 > 2 else 5))


@pytest.mark.parametrize(
    "made",
    [
        lambda: homebrew(
            lambda table, troll, d4: troll.but(hp=troll.hp - d4, mood="angry" if d4 == 4 else "calm"),
            lambda table, troll: troll.but(hp=lower(troll.hp + (3 if troll.mood == "angry" else 1), 12)),
            hp=9,
        ),
        lambda: homebrew(lambda table, troll, d4: troll.but(hp=troll.hp - doubled_when_low(table, troll.hp)[0])),
        lambda: homebrew(picky),
        lambda: homebrew(
            lambda table, troll, d4: troll.but(hp=troll.hp - d4, hide=troll.hide - (1 if troll.hp > 20 else 30)),
            max_hp=40,
            max_hide=100,
        ),
        lambda: homebrew(
            lambda table, troll, d4: troll.but(hp=troll.hp - d4 * (1 + (troll.hide < 495)), hide=troll.hide - 1),
            max_hp=40,
        ),
        lambda: homebrew(lambda table, troll, d4: troll.but(hp=troll.hp - d4 - troll.scars, scars=troll.scars + 1)),
        lambda: homebrew(
            lambda table, troll, d4: troll.but(
                max_hp=troll.max_hp - d4, hp=troll.hp - 12 // troll.max_hp if troll.max_hp > 0 else 0
            )
        ),
    ],
    ids=[
        "regenerates by mood",
        "stage reads state",
        "wrong guess",
        "second pool speeds up",
        "second pool is read",
        "bookkeeping is read",
        "a stat changes",
    ],
)
def test_homebrew_rules_equal_plain_play(made):
    assert_odds_are_right(made(), rounds=25)


@pytest.mark.parametrize(
    ("resolve", "message"),
    [
        (lambda table, troll, d4: troll.but(hp=table.faces("d")[0]), "only inside an explanation"),
    ],
)
def test_a_rule_that_odds_cannot_follow_says_why(resolve, message):
    with pytest.raises(RuleError, match=message):
        homebrew(resolve).to_dict()


def random_chain(size, shape, seed):
    """A matrix of moves, with the last column for dropping."""
    chance = np.random.default_rng(seed)
    matrix = np.zeros((size, size + 1))
    rates = {"quick": 0.95, "slow": 1e-4, "half": 0.5}.get(shape, 0.6) * chance.uniform(0.8, 1, size)
    if shape in ("slow start", "slow end"):
        rates[slice(1) if shape == "slow start" else slice(5, None)] *= 1e-4
    if "uneven" in shape:
        rates[::2] *= 0.005
    for state_ in range(size):
        steps = chance.integers(-3 if shape == "cycles" else -(state_ % 3) if "back" in shape else 1, 9, 4)
        np.add.at(matrix[state_], np.clip(state_ + np.append(steps, 1), 0, size), rates[state_] / 5)
    if shape == "leaps":
        matrix[2, size - 2] = matrix[size - 3, 1] = 0.01
    if "trap" in shape:
        matrix[size // 2] = 0
    matrix[range(size), range(size)] += 1 - matrix.sum(axis=1)
    return matrix


@pytest.mark.parametrize("size", [20, 120, 330])
@pytest.mark.parametrize(
    "shape",
    ["quick", "half", "slow", "slow start", "slow end", "cycles", "leaps", "trap", "uneven", "uneven, back, trap"],
)
def test_each_way_of_solving_agrees_with_linear_algebra(shape, size):
    matrix = random_chain(size, shape, seed=size)
    moves, drops = matrix[:, :-1], matrix[:, -1]
    ways = np.count_nonzero(moves, axis=1)
    answer = rounds_to_drop([Chain.in_order(ways, moves.nonzero()[1], moves[moves > 0], drops)])

    free = moves.diagonal() < 1
    visits = np.linalg.solve((np.eye(size) - moves)[free][:, free].T, np.eye(free.sum())[0])
    assert answer.never == pytest.approx(1 - visits @ drops[free], abs=1e-9)
    assert answer.mean == (None if "trap" in shape else pytest.approx(visits.sum(), rel=1e-9))
    whole = np.vstack([matrix, np.eye(size + 1)[-1]])
    standing, cdf = np.eye(size + 1)[0], []
    for _ in answer.cdf:
        standing = standing @ whole
        cdf.append(standing[-1])
    assert answer.cdf == pytest.approx(cdf, abs=1e-10)
    assert len(cdf) == 1000 or 1 - answer.never - cdf[-1] < 1e-9 <= 1 - answer.never - cdf[-2]
    before = np.linalg.matrix_power(whole, answer.median - 1)[0]
    assert before[-1] < 0.5 <= (before @ whole)[-1]


def test_a_one_in_ten_thousand_chance_of_harm():
    rounds = odds("rise", {}, {"damage": "1"}, {"max_hp": 1, "defenses": {"armor": 41}}).rounds_to_drop
    assert rounds.mean == pytest.approx(10_000, rel=1e-9)
    assert rounds.median == math.ceil(math.log(0.5) / math.log1p(-1e-4))
    assert (len(rounds.cdf), rounds.cdf[-1], rounds.never) == (1000, pytest.approx(1 - 0.9999**1000), 0)
    rare = odds("hero", {}, {"dc": 3}, {"max_stun": 400, "max_body": 9, "pd": 5})
    assert rare.rounds_to_drop.mean == pytest.approx(400 * 216, rel=1e-10)


def test_the_cdf_of_a_slow_steady_fight_is_listed_to_its_end():
    target = {"max_hp": 160, "defense": 17, "threshold": 99}
    cdf = odds("sagas", {}, {"damage": "1"}, target).rounds_to_drop.cdf
    hits = (math.comb(1000, n) * 4 ** (1000 - n) for n in range(160, 1001))
    assert (len(cdf), cdf[-1]) == (1000, pytest.approx(sum(hits) / 5**1000, abs=1e-10))


@pytest.mark.parametrize("armour", [{"max_hp": 4000, "threshold": 99}, {"max_hp": 400, "resistance": {"all": 7}}])
def test_a_shield_that_wears_out_before_any_harm_is_done(armour):
    def rounds(shield):
        return odds("sagas", {}, {"damage": "1d4"}, SOLDIER | armour | {"defense": 2, "shield": shield}).rounds_to_drop

    assert rounds(30).mean - rounds(20).mean == pytest.approx(2 / 0.95, abs=1e-5)


def test_harm_past_the_usual_cut_is_not_called_impossible():
    result = odds("rise", {}, {"damage": "1"}, {"max_hp": 1, "defenses": {"armor": 301}})
    assert (result.rounds_to_drop.never, result.rounds_to_drop.mean) == (0, pytest.approx(1e30, rel=1e-6))
    assert (result.hit, result.damage.pmf[1]) == pytest.approx((1e-30, 9e-31), rel=1e-6, abs=0)
    assert "<0.01% to hit" in str(result)


def test_tails_are_followed_no_further_than_the_harm_needs():
    fields = ("rise", {}, {"damage": "1d6", "repeats": True}, {"max_hp": 5, "defenses": {"armor": 5}, "hardness": 150})
    result = odds(*fields, multiply="dice")
    assert 1e30 < result.rounds_to_drop.mean < 1e45
    assert 0 < result.truncated < 1e-9 / result.rounds_to_drop.mean


def test_many_paths_that_each_fit_are_refused_if_together_they_do_not():
    fields = ("rise", {}, {"damage": "90d12", "repeats": True}, {"max_hp": 5, "defenses": {"armor": 5}})
    with pytest.raises(LimitError, match="limit of 600 MB"):
        odds(*fields, multiply="dice")


def test_damage_past_even_the_deepest_cut_is_not_called_impossible():
    result = odds("rise", {}, {"damage": "1"}, {"max_hp": 1, "defenses": {"armor": 2601}})
    assert "0  >99.99%" in str(result)


def test_a_drop_that_needs_more_rounds_has_no_chance_at_all():
    cdf = odds("rise", {}, {"damage": "1d2"}, {"max_hp": 2000, "defenses": {"armor": 10}}).rounds_to_drop.cdf
    assert cdf[0] == 0
    rarely_hit = odds("sagas", {}, {"damage": "1d100"}, {"max_hp": 210, "defense": 20, "threshold": 999})
    assert rarely_hit.rounds_to_drop.cdf[0] == 0 < rarely_hit.rounds_to_drop.cdf[1]


@pytest.mark.parametrize(
    "fields",
    [
        ("sagas", {}, {"damage": "2d6"}, SOLDIER | {"shield": 20, "resistance": {"all": 24}}),
        ("hero", {}, {"dc": 12, "kind": "mental"}, {"mental_threshold": 5}),
        ("d6", {}, {"damage": "0D+2", "skill": "4D"}, {"strength": "4D"}),
    ],
    ids=["resisted", "goes round in circles", "wild dice that cannot help"],
)
def test_an_attack_that_can_never_drop_its_target(fields):
    result = odds(*fields)
    assert result.to_dict()["rounds_to_drop"] == {"mean": None, "median": None, "cdf": [0.0], "never": 1.0}
    assert "never drops" in str(result)


@pytest.mark.parametrize(("endurance", "never", "median"), [(-2, 0.45, 1), (-1, 0.5, None)])
def test_a_target_that_may_escape_for_good(endurance, never, median):
    target = SOLDIER | {"negates": ["x"], "stunned": True, "stun_failures": 2, "endurance": endurance}
    rounds = odds("sagas", {}, {"damage": "1", "types": ["x"]}, target).rounds_to_drop
    assert rounds == (None, median, [pytest.approx(1 - never)], pytest.approx(never))


def test_a_death_stars_5544d():
    result = odds(
        "d6", {"scale": "death_star"}, {"damage": "7D", "skill": "4D"}, {"strength": "3D"}, scale_to_hit=False
    )
    assert result.damage.mean == pytest.approx(result.hit * (5543 * 3.5 + 4.2), rel=1e-12)
    assert result.rounds_to_drop.mean == pytest.approx(1 / result.hit, rel=1e-12)
    assert 0 < result.truncated < 1e-12


def test_many_ways_to_roll_the_same_damage_do_not_count_against_the_limit():
    result = odds("rise", {}, {"damage": "2d4", "repeats": True}, {"max_hp": 4000, "defenses": {"armor": 1}})
    assert result.rounds_to_drop.mean == pytest.approx(4000 / (2 * result.damage.mean), abs=1)


def test_a_target_that_is_already_out():
    assert odds("sagas", {}, {"damage": "1d4"}, SOLDIER | {"hp": 0}).rounds_to_drop == (1, 1, [1], 0)


def test_only_certain_chances_print_as_none_or_all():
    def shown(*fields):
        return [line.split()[-1] for line in str(odds(*fields)).split("\n\n")[1].splitlines()[:2]]

    assert shown("d6", {}, {"damage": "0D+2", "skill": "10D"}, {"strength": "4D"}) == ["100%", "0%"]
    assert shown("d6", {}, {"damage": "1D", "skill": "60D"}, {"strength": "40D", "dodge": "3D"}) == [
        ">99.99%",
        "<0.01%",
    ]


def test_a_missing_field_is_reported_by_odds():
    with pytest.raises(RosterError, match=r"b has no threshold, which the rule sagas.threshold needs"):
        odds("sagas", {}, {"damage": "1d4"}, {"max_hp": 5, "defense": 5})


@pytest.mark.parametrize(
    ("attack", "target"),
    [({"damage": "2d6"}, {"max_hp": 10**6, "threshold": 20}), ({"damage": "9000d9000"}, {})],
)
def test_odds_past_a_limit_are_refused(attack, target):
    with pytest.raises(LimitError, match="limit"):
        odds("sagas", {}, attack, SOLDIER | target).to_dict()


@pytest.mark.parametrize(
    ("fields", "grid"),
    [
        (("sagas", {}, {"damage": "2d8"}, SOLDIER), {"target.hp": [0, 5, 30], "bonus": [-30, 0, 5]}),
        (("sagas", {}, {"damage": "2d8"}, SOLDIER), {"target.max_hp": [9, 12, 30, 600], "target.shield": [0, 9]}),
        (
            ("sagas", {}, {"damage": "1d8", "stun": True}, SOLDIER | {"hp": 9, "resistance": {"all": 1}}),
            {"target.resistance.all": [0, 3, 15, 16], "attacker.condition": [0, 5]},
        ),
        (
            ("rise", {}, {"damage": "1d6", "repeats": True}, {"max_hp": 20, "defenses": {"armor": 4}}),
            {"target.defenses.armor": [0, 9, 45], "target.hardness": [0, 2], "house.multiply": ["total", "dice"]},
        ),
        (
            ("d6", {}, {"damage": "4D", "skill": "3D"}, {"strength": "3D"}),
            {"difficulty": [5, 10], "target.status": ["healthy", "wounded"], "damage": ["3D", "4D+1"]},
        ),
        (
            ("d6", {}, {"damage": "4D", "skill": "3D"}, {"strength": "3D", "dodge": "2D"}),
            {"target.strength": ["0D+2", "2D", "4D+1"], "target.dodge": ["0D", "3D+1"], "skill": ["0D+1", "5D"]},
        ),
        (
            ("elemental", {"max_hp": 9}, {"offense": "6d6", "damage": "2d6", "type": "slashing"}, {"defense": "3d6"}),
            {"target.max_hp": [5, 20, 31], "attacker.hp": [1, 9]},
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_odds_worked_out_together_equal_those_alone(fields, grid):
    matchups = [duel(*fields).matchup("a", ["b"])]
    for key, values in grid.items():
        matchups = [matchup.changed({key: value}) for matchup in matchups for value in values]
    duels = [Duel(*matchup[:4], *matchup.targets) for matchup in matchups]
    for index, together in odds_of_similar(duels):
        assert together.duel is duels[index]
        alone = AttackOdds(together.duel)
        assert (together.hit, together.out) == pytest.approx((alone.hit, alone.out), abs=1e-12)
        assert together.chances == pytest.approx(alone.chances, abs=1e-12)
        assert together.damage.mean == pytest.approx(alone.damage.mean, abs=1e-10)
        mean, median, cdf, never = alone.rounds_to_drop
        expected = (mean and pytest.approx(mean, rel=1e-9), median, pytest.approx(cdf, abs=1e-10), never)
        assert together.rounds_to_drop == expected
