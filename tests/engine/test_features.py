from dataclasses import replace

import pytest

import thwack
from thwack.engine import Moment, Table, offer
from thwack.engine.rules.effects import ONLY_AT
from thwack.engine.turn.feature_keys import KEYS

pytestmark = pytest.mark.usefixtures("moments")


def roster(features, a=(), b=(), effects=None, own=None, its=None):
    attacks = {"sword": {"damage": "1d6", "tags": ["heavy"]}, "spell": {"save": 11, "damage": 4}}
    return thwack.load(
        {
            "system": "moments",
            "features": features,
            "effects": effects or {},
            "creatures": {
                "a": {"hp": 30, "side": "x", "features": list(a), "attacks": attacks, **(own or {})},
                "b": {"hp": 30, "ac": 11, "side": "y", "features": list(b), "attacks": attacks, **(its or {})},
            },
        }
    )


PARRY = {"when": "hit_by", "if": "melee", "cost": "reaction", "add": {"ac": 2}}
PLAIN = 0.5 * 3.5


@pytest.mark.parametrize(
    ("feature", "whose", "using", "mean"),
    [
        ({"add": {"attack.damage": 3}}, "a", "sword", 0.5 * 6.5),
        ({"add": {"ac": 2}}, "b", "sword", 0.4 * 3.5),
        ({"if": "heavy", "add": {"attack.damage": 3}}, "a", "sword", 0.5 * 6.5),
        ({"if": "not heavy", "add": {"attack.damage": 3}}, "a", "sword", PLAIN),
        ({"if": ["hurt", "target hurt"], "add": {"attack.damage": 3}}, "a", "sword", PLAIN),
        ({"against": {"advantage": True}}, "b", "sword", 0.75 * 3.5),
        (PARRY, "b", "sword", 0.4 * 3.5),
        ({"when": "attacking", "set": {"attack.advantage": True}}, "a", "sword", 0.75 * 3.5),
        ({"when": "attacking", "optional": True, "set": {"attack.advantage": True}}, "a", "sword", PLAIN),
        ({"when": "attacked", "cancels": True}, "b", "sword", 0),
        ({"when": "attacked", "cancels": True, "attack": {"save": 11}}, "b", "sword", PLAIN / 2),
        ({"when": "misses", "rerolls": True}, "a", "sword", 0.75 * 3.5),
        ({"when": "misses", "adds_to_roll": "1d4"}, "a", "sword", (0.5 + 2.5 / 20) * 3.5),
        ({"when": "hit_by", "adds_to_roll": "-1d4"}, "b", "sword", (0.5 - 2.5 / 20) * 3.5),
        ({"when": "misses", "attack": {"sure": True, "damage": 2}}, "a", "sword", PLAIN + 1),
        ({"when": "hits", "add": {"attack.damage": "1d8"}}, "a", "sword", 0.5 * 8),
        ({"when": "hits", "uses": 1, "add": {"attack.damage": "1d8"}}, "a", "sword", PLAIN),
        ({"when": "taking_damage", "reduces": "half"}, "b", "sword", 0.5 * 9 / 6),
        ({"when": "taking_damage", "reduces": "1d2"}, "b", "spell", 0.5 * 2.5),
        ({"when": "fails_save", "rerolls": True}, "b", "spell", 0.25 * 4),
        ({"when": "fails_save", "add": {"save": 5}}, "b", "spell", 0.25 * 4),
        ({"when": "fails_save", "uses": 1, "unasked": True, "cancels": True}, "b", "spell", 0),
        ({"aura": 10, "on": "foes", "add": {"attack.bonus": -2}}, "b", "sword", 0.4 * 3.5),
        ({"aura": 10, "add": {"attack.bonus": 2}}, "a", "sword", 0.6 * 3.5),
    ],
)
def test_a_feature_gives_its_closed_form(feature, whose, using, mean):
    loaded = roster({"it": feature}, **{whose: ["it"]})
    odds = loaded.odds("a", "b", using=using)
    assert odds.damage.mean == pytest.approx(mean)
    assert (odds.rounds_to_drop.mean is None) == (mean == 0 and not feature.get("uses"))


def test_a_reaction_is_spent_only_where_it_could_change_the_result():
    loaded = roster({"parry": PARRY}, b=["parry"])
    close, clear = (loaded.attack("a", "b", using="sword", dice={"attack": [face]}) for face in (12, 13))
    assert (close.hit, close.target.has_paid("reaction"), close.target.ac) == (False, True, 11)
    assert (clear.hit, clear.target.has_paid("reaction")) == (True, False)
    assert "b uses parry: ac +2." in [step.text for step in close.steps]


def test_what_runs_out_is_offered_and_not_spent():
    shield = {"when": "hit_by", "cost": "reaction", "uses": 2, "grants": "shielded"}
    loaded = roster({"shield": shield}, b=["shield"], effects={"shielded": {"add": {"ac": 5}}})
    result = loaded.attack("a", "b", using="sword", dice={"attack": [14]})
    assert result.hit
    assert [offer[:3] for offer in result.offers] == [("b", "shield", "Shield would turn the hit into a miss")]
    assert not loaded.attack("a", "b", using="sword", dice={"attack": [16]}).offers


def test_one_reaction_serves_one_attack_of_several():
    loaded = roster({"parry": PARRY}, b=["parry"], own={"actions": {"both": {"does": ["sword", "sword"]}}})
    assert loaded.odds("a", "b", using="both").damage.mean == pytest.approx((0.4 + 0.9 * 0.4 + 0.1 * 0.5) * 3.5)


def test_once_a_turn_counts_once_in_every_turn():
    sneak = {"when": "hits", "once": "turn", "add": {"attack.damage": 100}}
    loaded = roster(
        {"sneak": sneak}, ["sneak"], own={"actions": {"both": {"does": ["sword", "sword"]}}}, its={"hp": 150}
    )
    odds = loaded.odds("a", "b", using="both")
    assert odds.damage.mean == pytest.approx(2 * PLAIN + 75)
    assert odds.rounds_to_drop.mean == pytest.approx(2 / 0.75)


def test_what_a_hit_inflicts_comes_after_its_damage():
    trip = {"when": "hits", "inflicts": "prone"}
    loaded = roster({"trip": trip}, ["trip"], effects={"prone": {}})
    assert "prone" in loaded.attack("a", "b", using="sword", dice={"attack": [15]}).target.active_effects
    assert not loaded.attack("a", "b", using="sword", dice={"attack": [5]}).target.active_effects


def test_a_further_attack_cannot_start_itself_again():
    again = {"when": "critical", "does": ["sword"]}
    loaded = roster({"again": again}, ["again"])
    results = loaded.attack_each("a", ["b"], using="sword", dice={"attack": [20, 20], "damage": [1, 2]})
    assert [(one.critical, one.target.hp) for one in results] == [(True, 29), (True, 27)]
    sure = roster({"again": again}, ["again"], its={"hp": 2, "ac": 20}).odds("a", "b", using="sword", set={"damage": 1})
    assert sure.rounds_to_drop.cdf[0] == pytest.approx(0.05 * 0.05)


def test_reactions_that_answer_each_other_come_to_an_end():
    rebuke = {"when": "damaged", "cost": "reaction", "attack": {"sure": True, "damage": 3}}
    loaded = roster({"rebuke": rebuke}, ["rebuke"], ["rebuke"])
    result = loaded.attack("a", "b", using="sword", dice={"attack": [15], "damage": [4]})
    assert (result.damage, result.target.hp, result.value.attacker.hp) == (4, 26, 27)


def test_dropping_can_be_cancelled():
    loaded = roster({"tough": {"when": "dropping", "cancels": True, "once": "round"}}, b=["tough"], its={"hp": 1})
    assert loaded.attack("a", "b", using="sword", dice={"attack": [15]}).target.hp == 1


def test_regeneration_counts_in_rounds_to_drop():
    loaded = roster({"mend": {"when": "turn_start", "heal": 4}}, b=["mend"])
    assert loaded.odds("a", "b", using="spell").rounds_to_drop.never == 1


def test_an_effect_ends_once_it_has_counted():
    effects = {"lit": {"against": {"advantage": True}, "ends_after": "attacked"}}
    loaded = roster({}, effects=effects, its={"effects": ["lit"]})
    assert loaded.odds("a", "b", using="sword").hit == pytest.approx(0.75)
    assert not loaded.attack("a", "b", using="sword").target.active_effects
    assert loaded.attack("a", "b", using="spell").target.active_effects


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({"when": "hit_bye"}, "hit_by"),
        ({"when": "hits", "spends": "trick"}, "no counter 'trick'"),
        ({"add": {"acc": 1}}, "Did you mean 'ac'"),
        ({"when": "critical", "does": ["swrod"]}, "Did you mean 'sword'"),
        ({"if": "haevy", "add": {"ac": 1}}, "Did you mean 'heavy'"),
        ({"if": "target has pron", "add": {"ac": 1}}, "no effect 'pron'"),
        ({"reduces": "half"}, "could never be used"),
        ({"cost": "reaction", "add": {"ac": 1}}, "could never be used"),
        ({"when": "turn_start", "inflicts": "surprised"}, "give it an `attack` that inflicts this"),
        ({"when": "drops_foe", "inflicts": "surprised"}, "could never be used"),
        ({"when": "turn_start", "add": {"speed": 10}}, "speed could never count, since at turn_start no attack is"),
        ({"when": "damaged", "add": {"ac": 1}}, "put it in an effect, which this `grants`"),
        ({"when": "hit_by", "does": ["sword"], "add": {"attack.damage": 1}}, "no attack of its owner's is under way"),
        ({"when": "hits", "against": {"bonus": -1}}, "no attack on its owner is under way"),
        ({"when": "hit_by", "aura": 10, "once": "turn", "cancels": True}, 'once = "round"'),
        ({"when": "damaged", "attack": {"damge": 1}}, "Did you mean 'damage'"),
        ({"when": "hits", "grants": "nothing"}, "no effect 'nothing'"),
    ],
)
def test_a_feature_that_could_never_be_used_is_refused(feature, message):
    with pytest.raises(thwack.ThwackError, match=message):
        roster({"it": feature}, ["it"])


def test_each_key_says_at_which_moments_it_means_something():
    assert KEYS.keys() - ONLY_AT.keys() == {"heal"}  # With no moment, that comes as each turn starts.


def test_features_are_written_back_as_they_were_read():
    loaded = roster({"parry": PARRY}, b=["parry"], own={"features": {"own": {"add": {"ac": 1}}}})
    again = thwack.load(loaded.to_dict())
    assert again.creatures == loaded.creatures
    assert (again.creature("a").ac, again.to_dict()["features"]["parry"]["if"]) == (11, "melee")


def test_features_that_answer_each_other_do_so_once_each():
    thorns = {"thorns": {"when": "damaged", "attack": {"sure": True, "damage": 2}}}
    game = roster(
        thorns, ["thorns"], ["thorns"], own={"attacks": {"x": {"sure": True, "damage": 5}}}, its={"attacks": {}}
    )
    fight = thwack.Fight.start(game, ":memory:")
    fight.attack("a", "b")
    assert [fight.creature(name).hp for name in "ab"] == [28, 23]
    result = game.simulate(trials=5, rounds=1)
    assert ([one.hp for one in result.creatures], result.slow) == ([28, 23], {})


def test_a_system_cannot_offer_a_moment_that_does_not_exist(moments):
    with pytest.raises(thwack.ThwackError, match="Did you mean 'hit_by'"):
        replace(moments, moments=("hit_bye",))
    with pytest.raises(thwack.ThwackError, match="Did you mean 'hit_by'"):
        offer(Table(), Moment("hit_bye", roster({}).creature("a")))


@pytest.mark.parametrize(("damage", "half"), [("9 slashing + 3 cold", 5), ("8 slashing + 4 cold + 1 fire", 6)])
def test_each_type_of_damage_is_halved_and_rounded_down(damage, half):
    a = {"max_hp": 9, "ac": 9, "attacks": {"claw": {"bonus": 5, "damage": damage}}}
    b = {"max_hp": 30, "ac": 9, "features": {"roll": {"when": "taking_damage", "reduces": "half"}}}
    game = thwack.load({"system": "5e", "creatures": {"a": a, "b": b}})
    assert game.attack("a", "b", dice={"attack": [15]}).damage == half
    assert set(game.odds("a", "b").damage.pmf) == {0, half}


def test_a_reduction_comes_off_the_whole_damage_and_not_off_each_type():
    a = {"max_hp": 9, "ac": 9, "attacks": {"claw": {"bonus": 5, "damage": "3 slashing + 8 cold"}}}
    b = {"max_hp": 30, "ac": 9, "features": {"ward": {"when": "taking_damage", "reduces": 5}}}
    game = thwack.load({"system": "5e", "creatures": {"a": a, "b": b}})
    assert game.attack("a", "b", dice={"attack": [15]}).damage == 6
