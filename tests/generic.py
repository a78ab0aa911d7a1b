"""What must hold for any system."""

import copy
import json
import re
from collections import Counter
from random import Random

import pytest
from plain_odds import Duelling, whole_round

import thwack
from thwack.engine.play.roller import Roller
from thwack.engine.play.scene import Playing
from thwack.engine.rules.reference import TURN_RULES

PLAYS = 600
FIGHTS = 150
ROUNDS = 4


def check_system(roster, step=1, checked=None):
    """Check each attack in the roster, or one in every `step`, against the next creature along.

    An attack whose odds and plays are just as in a roster that is `checked` already is not sampled again.
    """
    before = copy.deepcopy(roster.to_dict())
    names = list(roster.creatures)
    attacks = [(name, using) for name in names for using in roster.creatures[name].attacks]
    assert attacks
    for name, using in attacks[::step]:
        duel = name, names[(names.index(name) + len(names) // 2) % len(names)], using
        if checked is None or glimpse(roster, *duel) != glimpse(checked, *duel):
            check_attack(roster, *duel)
    assert roster.to_dict() == before
    assert thwack.load(json.loads(json.dumps(before))).creatures == roster.creatures


def glimpse(roster, attacker, target, using):
    plays = [roster.attack(attacker, target, using=using, seed=seed).to_dict() for seed in range(20)]
    return plays, roster.odds(attacker, target, using=using).to_dict()


def check_attack(roster, attacker, target, using):
    odds = roster.odds(attacker, target, using=using)
    assert sum(odds.damage.pmf.values()) == pytest.approx(1, abs=1e-12)
    assert odds.truncated < 1e-12
    as_json = json.loads(json.dumps(odds.to_dict(), allow_nan=False))
    assert (as_json["hit"], as_json["damage"]["mean"]) == (odds.hit, odds.damage.mean)
    headline = str(odds).splitlines()[0]
    assert headline.startswith(f"{attacker}'s {using} on {target}: ")
    assert float(re.search(r"([\d.]+)% to hit", headline)[1]) == pytest.approx(100 * odds.hit, abs=0.01)

    chance = Random(1)
    results = [roster.attack(attacker, target, using=using, seed=chance) for _ in range(PLAYS)]
    seen = Counter()
    for result in results:
        seen.update(hit=result.hit, critical=result.critical, out=bool(result.target.out))
        seen.update({name: bool(did) for name, did in result.value.chances(result.before).items()})
        seen.update(above_the_mean=result.damage > odds.damage.mean)
    above = sum(p for damage, p in odds.damage.pmf.items() if damage > odds.damage.mean)
    expected = {"hit": odds.hit, "critical": odds.critical, "out": odds.out, "above_the_mean": above}
    for name, p in (expected | odds.chances).items():
        assert_likely(seen[name], PLAYS, p, f"{attacker}'s {using}: {name}")

    declared = {rule.id for rule in (*roster.system.rules, *TURN_RULES)}
    for result in results[:40]:
        again = roster.attack(attacker, target, using=using, dice=result.rolls)
        assert again.to_dict() == result.to_dict()
        # To call anything, even nothing, is to go by way of the whole turn.
        assert roster.attack(attacker, target, using=using, dice=result.rolls, hit=False).to_dict() == result.to_dict()
        assert {step.rule for step in result.steps} <= declared

    within = odds.rounds_to_drop.cdf[:ROUNDS][-1]
    dropped = sum(drops_within(odds.duel, chance) for _ in range(FIGHTS))
    assert_likely(dropped, FIGHTS, within, f"{attacker}'s {using}: rounds")


def drops_within(duel, chance):
    encounter = Duelling([one.but(battle_place=place) for place, one in enumerate((duel.attacker, duel.target))], duel)
    for encounter.round in range(1, ROUNDS + 1):
        playing = Playing(duel.system, duel.house, encounter, Roller(duel.system, [], seed=chance))
        whole_round(duel, playing.scene(0), playing.scene(1))
        if encounter.is_over():
            return True
    return False


def assert_likely(times, trials, chance, what):
    """Within four and a half standard deviations, and exact where the chance is 0 or 1."""
    room = 0 if chance in (0, 1) else 4.5 * (trials * chance * abs(1 - chance)) ** 0.5 + 1
    assert abs(times - trials * chance) <= room, f"{what}: {times} of {trials}, with a chance of {chance}"
