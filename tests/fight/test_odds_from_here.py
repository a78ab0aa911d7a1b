"""A fight's odds are those of the next attack in play."""

from collections import Counter
from itertools import product
from random import Random

import pytest

import thwack
from thwack.fight import Fight

pytestmark = pytest.mark.usefixtures("moments")

FACES = range(1, 5)
CHANGES = [{"add": {key: amount}} for key in ("attack.damage", "attack.bonus", "ac", "save") for amount in (1, -1)]
AT_MOMENTS = [
    {"when": "attacking", "add": {"attack.bonus": 1}},
    {"when": "hits", "add": {"attack.damage": 7}},
    {"when": "hits", "add": {"attack.damage": 11}},
    {"when": "misses", "cancels": True},
    {"when": "hit_by", "add": {"ac": 1}},
    {"when": "fails_save", "add": {"save": 1}},
    {"when": "taking_damage", "reduces": "half"},
]
LIMITS = [{"once": "turn"}, {"once": "turn"}, {"once": "round"}, {"cost": "reaction"}, {"uses": 1}]
IFS = ["hurt", "round >= 2", "foes >= 2", "ally_hurt", "ally near target", "anyone has my mark", "moved >= 20"]
SIDES = {"a": "party", "b": "party", "c": "foes", "d": "foes"}
ATTACKS = {"jab": {"damage": 5}, "hex": {"save": 3, "damage": 5}}


@pytest.fixture(autouse=True)
def small_dice(monkeypatch):
    monkeypatch.setattr("feature_game.DIE", len(FACES))


def started(features, effects=None, **own):
    shared = {"max_hp": 400, "ac": 3, "attacks": ATTACKS, "actions": {"both": {"does": ["jab", "hex"]}}}
    creatures = {name: shared | {"side": side} | own.get(name, {}) for name, side in SIDES.items()}
    table = {"system": "moments", "effects": effects or {}, "features": features, "creatures": creatures}
    return Fight.start(table, ":memory:", initiative={"a": 4, "b": 3, "c": 2, "d": 1}, seed=1)


def some_feature(chance):
    aura = chance.choice(CHANGES) | {"aura": 10, "on": chance.choice(["allies", "foes"])}
    at_a_moment = chance.choice(AT_MOMENTS) | chance.choice(LIMITS)
    fields = chance.choice([aura, at_a_moment, at_a_moment, chance.choice(CHANGES)])
    return fields | ({"if": chance.choice(IFS)} if chance.random() < 0.5 else {})


def some_fight(chance):
    features = {f"f{number}": some_feature(chance) for number in range(8)}
    effects = {"mark": {}, "dazed": {"loses_action": True}, "banner": {"aura": 10, "on": "allies"} | CHANGES[0]}
    own = {name: {"features": chance.sample(list(features), 4), "hp": chance.choice([190, 400])} for name in SIDES}
    own["d"]["scenery"] = chance.random() < 0.2
    fight = started(features, effects, **own)
    for _ in range(chance.randrange(6)):
        fight.next()
    for effect, bearers in (("mark", "abcd"), ("banner", "abcd"), ("dazed", "bd")):
        if chance.random() < 0.4:
            fight.effect(chance.choice(bearers), effect, source=chance.choice("ac"))
    return fight


@pytest.mark.parametrize("seed", [*range(8), 239, 283])
def test_the_odds_with_random_features_auras_and_spent_uses_are_those_of_play(seed):
    chance = Random(seed)
    fight = some_fight(chance)
    attacker = chance.choice("ac")
    target = chance.choice([name for name in SIDES if name != attacker])
    named = [f"{name}.{one}" for name in (attacker, target) for one in fight.creature(name).held_features]
    asked = {
        "using": chance.choice(["jab", "hex", "both"]),
        "features": [one for one in named if _has_a_moment(fight, one)],
    }
    rolls = {"jab": ["attack"], "hex": ["save"], "both": ["attack", "save"]}[asked["using"]]
    for _ in range(2):
        played = Counter()
        for faces in product(FACES, repeat=len(rolls)):
            entry = fight.attack(attacker, target, dice=dict(zip(rolls, faces, strict=True)), **asked)
            played[entry.events[0]["damage"]] += len(FACES) ** -len(rolls)
            fight.undo()
        assert fight.odds(attacker, target, **asked).damage.pmf == pytest.approx(played)
        fight.attack(attacker, target, seed=seed, **asked)


def _has_a_moment(fight, written):
    name, feature = written.split(".")
    return fight.creature(name).held_features[feature].common.moments


@pytest.mark.parametrize("limit", [{"once": "turn"}, {"once": "round"}, {"cost": "reaction"}])
def test_what_is_spent_comes_back_in_the_rounds_to_drop(limit):
    features = {"sneak": {"when": "hits", "add": {"attack.damage": 95}} | limit}
    fight = started(features, a={"features": ["sneak"]}, c={"ac": 0})
    fight.attack("a", "c", using="jab", features="sneak")
    odds = fight.odds("a", "c", using="jab")
    assert odds.damage.mean == 5
    assert odds.rounds_to_drop.median == (4 if limit == {"once": "turn"} else 3)  # The others return as a turn starts.


def test_an_aura_counts_in_the_lab_too_and_is_not_said_to_be_left_out():
    fight = started({"banner": {"aura": 10, "on": "allies"} | CHANGES[0]}, b={"features": ["banner"]}, c={"ac": 0})
    odds = fight.odds("a", "c", using="jab")
    assert (odds.damage.mean, odds.rounds_to_drop.median, odds.left_out) == (6, 67, [])
    assert thwack.compare(fight, "a", "c", using="jab", by="damage").rows[0].readings["damage"].value == 6


def test_an_aura_counts_against_lasting_damage_in_the_rounds_to_drop():
    ward = {"aura": 10, "on": "allies", "add": {"resistances": ["fire"]}}
    jab = {"save": "dex", "dc": 99, "damage": "1 cold"}
    each = {"ac": 10, "max_hp": 60, "side": "foes"}
    creatures = {"a": each | {"side": "party", "attacks": {"jab": jab}}, "b": each, "c": each | {"features": ["ward"]}}
    table = {"system": "5e", "features": {"ward": ward}, "effects": {"burn": {"damage": "10 fire"}}}
    fight = Fight.start(table | {"creatures": creatures}, ":memory:", seed=1)
    fight.effect("b", "burn")
    assert fight.odds("a", "b").rounds_to_drop.median == 60 / (1 + 5)
