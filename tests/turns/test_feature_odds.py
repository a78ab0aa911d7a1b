"""Exact odds with random features equal ordinary play, run once for every way that the dice can fall."""

from random import Random

import pytest
from plain_odds import assert_odds_are_right

import thwack
from thwack.engine.odds import AttackOdds
from thwack.lab.duels import DuelQuestion

pytestmark = pytest.mark.usefixtures("moments")

EFFECTS = {
    "exposed": {"add": {"ac": -1}, "lasts": 1},
    "marked": {"against": {"bonus": 1}, "ends_after": "attacked"},
    "braced": {"add": {"ac": 1}, "lasts": 1, "ends": "turn_start"},
    "bold": {"add": {"attack.damage": 1}, "lasts": 2},
    "bleeding": {"damage": 1, "lasts": 2, "ends_with_source": True},
    "charged": {"when": "hits", "add": {"attack.damage": 2}, "ends_after": "used"},
}
ZAP = {"sure": True, "damage": 1}
OF_THE_ATTACKER = {
    None: [{"add": {"attack.damage": 1}}, {"add": {"attack.bonus": 1}}],
    "attacking": [{"add": {"attack.bonus": 1}}, {"grants": "bold"}, {"inflicts": "exposed"}],
    "misses": [{"rerolls": True}, {"adds_to_roll": "1d2"}, {"attack": ZAP}, {"grants": "charged"}],
    "hits": [{"add": {"attack.damage": "1d2"}}, {"inflicts": "marked"}, {"inflicts": "bleeding"}, {"does": ["jab"]}],
    "critical": [{"does": ["jab"]}, {"attack": ZAP}, {"heal": 2}],
    "turn_start": [{"grants": "bold"}, {"heal": 1}, {"attack": ZAP}],
    "turn_end": [{"attack": ZAP}, {"grants": "charged"}],
}
OF_THE_TARGET = {
    None: [{"add": {"ac": 1}}, {"against": {"bonus": -1}}],
    "attacked": [{"add": {"ac": 1}}, {"cancels": True, "attack": {"save": 3}}],
    "hit_by": [{"add": {"ac": 1}}, {"grants": "braced"}, {"adds_to_roll": "-1d2"}, {"rerolls": True}],
    "fails_save": [{"rerolls": True}, {"cancels": True}, {"add": {"save": 1}}],
    "taking_damage": [{"reduces": "half"}, {"reduces": "1d2"}],
    "dropping": [{"cancels": True, "uses": 1}],
    "damaged": [{"attack": ZAP}, {"grants": "braced"}, {"inflicts": "exposed"}, {"heal": 1}],
    "foe_uses": [{"cancels": True, "uses": 1}],
    "turn_start": [{"heal": 1}],
}
LIMITS = [{}, {}, {"once": "turn"}, {"once": "round"}, {"cost": "reaction"}, {"uses": 1}, {"spends": "ki"}]
IFS = [None] * 6 + ["hurt", "target hurt", "not hurt", "save", "round >= 2", "target has exposed", "heavy"]


def some_features(chance, choices, prefix):
    features = {}
    for number in range(chance.randint(1, 2)):
        moment = chance.choice(list(choices))
        fields = chance.choice(choices[moment]) | ({"when": moment} | chance.choice(LIMITS) if moment else {})
        features[f"{prefix}{number}"] = fields | ({"if": condition} if (condition := chance.choice(IFS)) else {})
    return features


def some_duel(seed):
    chance = Random(seed)
    own, its = some_features(chance, OF_THE_ATTACKER, "x"), some_features(chance, OF_THE_TARGET, "y")
    attacks = {"jab": {"damage": "1d2", "tags": ["heavy"]}, "hex": {"save": 3, "damage": 2}}
    shared = {"max_hp": 7, "ac": 3, "counters": {"ki": 2}, "attacks": attacks}
    attacker = {"features": list(own), "actions": {"both": {"does": ["jab", "hex"]}}, "tactics": ["both"]}
    creatures = {"a": shared | attacker | {"hp": chance.choice([3, 7])}, "b": shared | {"features": list(its)}}
    table = {"system": "moments", "effects": EFFECTS, "features": own | its, "creatures": creatures}
    named = [name for name in own | its if chance.random() < 0.7]
    using = chance.choice(["jab", "hex", "both", "tactics"])
    return DuelQuestion(thwack.load(table), "a", "b", using, None, named).case({})


@pytest.fixture(autouse=True)
def small_dice(monkeypatch):
    """With a d4 for a d20, and a critical on its highest face, every way can be played in a moment."""
    import feature_game

    monkeypatch.setattr(feature_game, "DIE", 4)


@pytest.mark.parametrize("seed", range(25, 55))
def test_the_odds_of_random_features_equal_plain_enumeration(seed):
    duel = some_duel(seed)
    assert_odds_are_right(AttackOdds(duel), rounds=3)
