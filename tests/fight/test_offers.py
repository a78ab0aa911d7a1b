"""Features at the table: offers, `react`, and who decides."""

import json
from random import Random

import pytest
from feature_game import SYSTEM
from starters import starter

from thwack import ThwackError
from thwack.fight import Fight
from thwack.systems import find_system, register

FEATURES = {
    "shield": {"when": "hit_by", "cost": "reaction", "spends": "slots", "grants": "shielded"},
    "smite": {"when": "hits", "spends": "slots", "add": {"attack.damage": "2d8"}},
    "riposte": {"when": "damaged", "cost": "reaction", "does": ["sword"]},
    "counter": {"when": "foe_uses", "if": "blast", "cost": "reaction", "cancels": True},
    "stubborn": {"when": "fails_save", "uses": 1, "rerolls": True},
    "rebuke": {"when": "damaged", "cost": "reaction", "attack": {"save": 12, "damage": 5}},
    "rage": {"when": "turn_start", "uses": 1, "grants": "shielded"},
    "trip": {"when": "hits", "uses": 1, "inflicts": "shielded"},
    "ward": {"when": "taking_damage", "uses": 1, "reduces": "half", "secret": True},
}


@pytest.fixture
def duel(monkeypatch):
    monkeypatch.setattr("thwack.systems._registered", {})
    register(SYSTEM)

    def start(ana=(), ogre=(), **fields):
        attacks = {"sword": {"bonus": 2, "damage": "2d6"}, "blast": {"save": 12, "damage": "1d6"}}
        each = {"max_hp": 40, "counters": {"slots": 2}, "attacks": attacks, "tactics": ["twice"]}
        each["actions"] = {"twice": {"does": ["sword", "sword"]}}
        creatures = {"ogre": each | {"side": "foes", "features": list(ogre)} | fields}
        creatures["ana"] = each | {"side": "party", "features": list(ana)}
        creatures["bo"] = each | {"side": "party", "max_hp": 99}
        effects = {"shielded": {"add": {"ac": 5}, "lasts": 1, "ends": "turn_start"}}
        return Fight.start({"system": "moments", "features": FEATURES, "effects": effects, "creatures": creatures})

    return start


def offered(entry):
    return [(offer["name"], offer["feature"]) for offer in entry.offers]


def test_the_odds_in_the_terminal_count_a_feature_that_is_named(duel, run):
    fight, words = duel(ana=["smite"]), ["attack", "ana", "ogre", "--with", "sword", "--odds", "--json"]
    plain, smiting = (json.loads(run(*words, *more))["damage"]["mean"] for more in ([], ["--feature", "ana.smite"]))
    assert plain < smiting == fight.odds("ana", "ogre", using="sword", features=["ana.smite"]).damage.mean


def test_an_offer_spends_nothing_until_it_is_taken_and_one_undo_goes_back(duel, run):
    fight = duel(ana=["shield"])
    assert not fight.attack("ogre", "ana", using="sword", to_hit=15, damage=1).offers
    told = json.loads(run("attack", "ogre", "ana", "--with", "sword", "--to-hit", 14, "--damage", 9, "--json"))
    assert told["offers"] == [{"name": "ana", "feature": "shield", "text": "Shield would turn the hit into a miss"}]
    before = fight.show()
    assert (before["creatures"]["ana"]["hp"], before["creatures"]["ana"]["counters"]) == (30, {"slots": 2})
    assert run("react", "ana", "Shield").startswith("ana uses shield\n  ogre attacks ana with sword. Miss")
    ana = fight.show()["creatures"]["ana"]
    assert (ana["hp"], ana["counters"], ana["left"]["reaction"], fight.questions()) == (39, {"slots": 1}, False, [])
    fight.undo()
    assert [fight.show()[key] for key in ("creatures", "questions")] == [before["creatures"], before["questions"]]
    assert fight.answer(before["questions"][0]["id"]).title == "ana uses shield"


@pytest.mark.parametrize("seed", range(12))
def test_reacting_gives_what_naming_the_feature_would_have_with_the_same_dice(duel, seed):
    fight, luck = duel(ana=["shield", "riposte"], ogre=["smite"]), Random(seed)
    entry = fight.attack("ogre", "ana", using="sword", dice={"attack": [luck.randint(7, 14)]}, seed=seed)
    first, named = entry.events[0]["rolls"], []
    while entry.offers:
        named.append(luck.choice(offered(entry)))
        entry = fight.react(*named[-1], seed=seed)
    dice = {}
    for event in entry.events:
        for roll, faces in event["rolls"].items():
            dice.setdefault(roll, []).extend(faces)
    assert all(dice.get(roll, faces)[: len(faces)] == faces for roll, faces in first.items())
    reacted = fight.show()["creatures"]
    fight.undo(1 + len(named))
    fight.attack("ogre", "ana", using="sword", dice=dice, features=[".".join(one) for one in named])
    assert fight.show()["creatures"] == reacted


def test_each_attack_keeps_its_own_dice_or_called_damage_when_an_earlier_one_now_misses(duel):
    for given in ({"to_hit": "12,20", "damage": "3,11"}, {"dice": {"attack": [10, 18]}, "totals": {"damage": "3,11"}}):
        fight = duel(ana=["shield"])
        fight.attack("ogre", "ana", using="twice", **given)
        fight.react("ana", "shield")
        assert fight.creature("ana").hp == 29


def test_dice_are_added_to_a_total_that_was_entered(duel):
    fight = duel(ogre=["smite"])
    fight.attack("ogre", "ana", using="sword", dice={"attack": [15]}, totals={"damage": 11})
    assert sum(fight.react("ogre", "smite").events[0]["rolls"]["damage"][:2]) == 11


@pytest.mark.parametrize("system", ["sagas", "rise", "elemental", "d6", "5e"])
def test_a_feature_that_is_taken_up_is_rolled_on_top_of_a_called_damage(system):
    roster = starter(system).to_dict(defaults=False)
    attacker, *_, target = roster["creatures"]
    target = "trooper" if system == "d6" else target  # The last is of another scale.
    surge = {"when": "hits", "uses": 1, "add": {"attack.damage": "2D" if system == "d6" else "2d6"}}
    roster["creatures"][attacker]["features"] = {"surge": surge}
    fight = Fight.start(roster, seed=1)
    target = next(name for name in fight.order if name.startswith(target))
    using = next(iter(fight.creature(attacker).attacks))
    called = fight.attack(attacker, target, using=using, hit=True, damage=20, seed=1).events[0]["damage"]
    assert fight.react(attacker, "surge", dice={"damage": [3, 4]}).events[0]["damage"] == called + 7


def test_what_a_feature_adds_to_a_called_damage_is_scaled_too():
    roster = starter("d6").to_dict(defaults=False)
    roster["creatures"]["scout"]["features"] = {"surge": {"when": "hits", "uses": 1, "add": {"attack.damage": "2D"}}}
    fight = Fight.start(roster, seed=1)
    fight.attack("scout", "walker", using="blaster", hit=True, damage=20, seed=1)
    assert fight.react("scout", "surge", seed=1).events[0]["damage"] == 2  # 7D at a ninth is two pips.


def test_an_answering_attack_is_rolled_by_thwack_unless_its_dice_are_entered_too(duel):
    entry = duel(ana=["riposte"]).attack("ogre", "ana", using="sword", dice={"attack": [15]}, features="ana.riposte")
    assert [event["attacker"] for event in entry.events if "hit" in event] == ["ogre", "ana"]


def test_a_counter_takes_back_all_that_a_use_did(duel):
    fight = duel(ana=["counter"])
    fight.do("ogre", "blast", "party", dice={"save": [1]})
    fight.react("ana", "counter")
    assert [fight.creature(name).hp for name in ("ana", "bo")] == [40, 99]


def test_an_answering_attack_is_told_as_its_makers(duel):
    fight = duel(ana=["riposte"])
    entry = fight.attack("ogre", "ana", using="twice", dice={"attack": [15, 15, 1]}, features="ana.riposte")
    assert entry.title == "ogre attacks ana with twice"
    titles = [one["title"] for one in fight.log(players=True)["entries"][1:]]
    assert titles == [entry.title, "ana attacks ogre with sword"]


def test_auto_decides_for_foes_and_offers_to_the_party(duel):
    fight = duel(ana=["shield"], ogre=["smite"], targeting="focus")
    entry = fight.auto(seed=1, dice={"attack": [10, 10]})
    assert (offered(entry), fight.creature("ogre").left_of("slots"), fight.turn) == ([("ana", "shield")], 0, "ana")
    fight.react("ana", "shield")
    ana = fight.show()["creatures"]["ana"]
    assert (ana["hp"], ana["effects"], ana["left"]["reaction"], fight.creature("ogre").left_of("slots")) == (
        40,
        {},
        True,
        2,
    )
    fight.undo(2)
    assert not fight.auto(seed=1, dice={"attack": [10, 10]}, everyone=True).offers


def test_an_offer_stands_until_its_owners_turn_comes(duel):
    fight = duel(ana=["shield"])
    fight.attack("ogre", "ana", using="sword", to_hit=12)
    fight.damage("bo", 5)
    assert len(fight.questions()) == 1
    fight.next()
    assert fight.questions() == []
    with pytest.raises(ThwackError, match="turn has started"):
        fight.react("ana", "shield")
    fight.undo()
    fight.react("ana", "shield")
    assert [fight.creature(name).hp for name in ("ana", "bo")] == [40, 94]


def test_the_start_of_a_turn_has_offers_too_even_the_first(duel):
    fight = duel(ana=["rage"], ogre=["rage"])
    for name in ("ogre", "ana"):
        fight.react(name, "rage")
        assert (fight.turn, fight.creature(name).ac) == (name, 15)
        fight.next()


def test_a_feature_that_could_change_nothing_is_refused_or_noted(duel):
    fight = duel(ana=["shield"])
    assert "no use for shield" in str(fight.attack("ogre", "ana", using="sword", to_hit=30, features="ana.shield"))
    fight.attack("ogre", "ana", using="sword", to_hit=30)
    for feature, why in (("shield", "would change nothing"), ("sheild", "Did you mean 'shield'")):
        with pytest.raises(ThwackError, match=why):
            fight.react("ana", feature)


def test_players_get_no_offer_of_a_foes_or_a_secret_feature(duel):
    fight = duel(ana=["shield", "ward"], ogre=["smite"])
    entry = fight.attack("ogre", "ana", using="sword", to_hit=13, damage=7)
    assert len(entry.offers) == 3
    fight.react("ogre", "smite")
    told = fight.log(players=True)["entries"]
    assert {offer["feature"] for one in told for offer in one["offers"]} == {"shield"}
    assert not any(word in json.dumps([told, fight.show(players=True)]) for word in ("called as", "to_hit", "ward"))
    assert [str(one) for one in fight.questions() if one.players_text and one.name == "ana"] == [
        "ana: Shield would turn the hit into a miss"
    ]


def test_dice_that_are_entered_with_a_reaction_are_for_its_new_rolls(duel):
    fight = duel(ana=["stubborn"], ogre=["smite"])
    fight.attack("ogre", "ana", using="blast", dice={"save": [2]})
    assert fight.react("ana", "stubborn", dice={"save": [19]}).events[0]["rolls"]["save"] == [2, 19]
    fight.attack("ogre", "ana", using="sword", dice={"attack": [19], "damage": [1, 2]})
    assert fight.react("ogre", "smite", dice={"damage": [7, 8]}).events[0]["rolls"]["damage"] == [1, 2, 7, 8]


def test_once_a_reaction_is_taken_no_other_is_offered(duel):
    fight = duel(ana=["counter", "riposte"])
    assert len(fight.attack("ogre", "ana", using="blast", dice={"save": [1]}).offers) == 2
    assert not fight.react("ana", "riposte").offers


def test_the_save_against_a_features_attack_is_entered_and_asked_as_its_makers(duel):
    fight = duel(ana=["rebuke"])
    fight.attack("ogre", "ana", using="blast", dice={"ana.save": [1]})
    asked = fight.begin("react", ask_all=True, name="ana", feature="rebuke")
    assert str(asked) == "ogre: Save roll against ana's rebuke"
    for face, hp in ((1, 35), (20, 40)):
        fight.react("ana", "rebuke", dice={"ogre.save": [face]})
        assert fight.creature("ogre").hp == hp
        fight.undo()


def test_a_feature_at_several_levels_is_one_offer_with_a_choice_of_slot():
    creatures = {"ana": {"class": "paladin", "level": 9, "weapons": ["longsword"]}, "ogre": {"like": "ogre"}}
    fight = Fight.start({"system": "5e", "creatures": creatures})
    entry = fight.attack("ana", "ogre", using="longsword", hit=True, damage=1)
    (offer,) = (one for one in entry.offers if "divine" in one["feature"])
    assert offer["text"] == "Divine smite would add 2d8 radiant damage, or more with a slot of level 2 or 3"
    assert offer["slots"] == [{"level": 1, "left": 4}, {"level": 2, "left": 3}, {"level": 3, "left": 2}]
    with pytest.raises(ThwackError, match="level 4"):
        fight.react("ana", "divine smite", slot=4)
    assert len(fight.answer(fight.questions()[-1].id, slot=3).events[0]["rolls"]["damage"]) == 4
    assert fight.creature("ana").left_of("3rd_slots") == 1


def test_an_effect_is_not_offered_for_a_target_that_the_hit_has_put_out(duel):
    fight = duel(ogre=["trip"])
    offers = [offered(fight.attack("ogre", "ana", using="sword", hit=True, damage=20)) for _ in range(2)]
    assert offers == [[("ogre", "trip")], []]


def test_a_second_feature_never_takes_the_place_of_the_first_without_a_word(tmp_path):
    rogue = {"side": "party", "class": "rogue", "level": 5, "ac": 15, "weapons": ["rapier"], "initiative": 20}
    foe = {"side": "foes", "ac": 10, "max_hp": 90, "initiative": 1}
    fight = Fight.start({"system": "5e", "creatures": {"ana": rogue, "orc": foe}}, path=tmp_path / "a.fight", seed=1)
    fight.attack("ana", "orc", using="rapier", set={"advantage": True}, to_hit=22, damage=8)
    assert any("inflict prone and give up 1d6" in question.text for question in fight.questions())
    fight.react("ana", "cunning trip")
    with pytest.raises(ThwackError, match="cannot use both cunning trip and cunning poison"):
        fight.react("ana", "cunning poison")


def test_an_offer_of_what_runs_out_is_good_for_one_use(duel):
    def slots():
        return fight.show()["creatures"]["ana"]["counters"]["slots"]

    fight = duel(ana=["smite"])
    fight.do("ana", "twice", "ogre", dice={"attack": [19, 19]})
    assert [offer["feature"] for offer in fight.react("ana", "smite").offers] == ["smite"] and slots() == 1
    assert not fight.react("ana", "smite").offers and slots() == 0
    with pytest.raises(ThwackError, match="already has"):
        fight.react("ana", "smite")
    fight.undo()
    assert slots() == 1


def test_a_feature_can_pick_its_target_as_the_first_turn_starts():
    each = {"max_hp": 20, "defense": 1, "threshold": 99, "attacks": {"fist": {"damage": "1"}}}
    features = {"zap": {"when": "turn_start", "attack": {"damage": "3", "bonus": 50}}}
    creatures = {"a": each | {"side": "party"}, "b": each | {"side": "foes", "features": ["zap"]}}
    roster = {"system": "sagas", "features": features, "creatures": creatures}
    assert Fight.start(roster, ":memory:", initiative={"a": 1, "b": 30}, seed=1).creature("a").hp == 17


def test_an_offer_that_names_a_secret_effect_is_for_the_game_master():
    roster = {"system": "5e", "effects": {"doom": {"secret": True}}}
    roster["features"] = {"mark": {"when": "hits", "uses": 1, "inflicts": "doom"}}
    ana = {"side": "party", "ac": 10, "max_hp": 9, "features": ["mark"], "attacks": {"fist": {"bonus": 0, "damage": 1}}}
    fight = Fight.start(roster | {"creatures": {"ana": ana, "ogre": {"like": "ogre"}}}, ":memory:", seed=1)
    assert "doom" in str(fight.attack("ana", "ogre", hit=True))
    assert "doom" not in json.dumps([fight.log(players=True), fight.show(players=True)])


@pytest.mark.parametrize(
    ("targets", "rolls", "which"),
    [
        (["ogre"], [20, 20], " (attack 1: sword on ogre, or attack 2)"),
        (["ogre"], [1, 20], " (attack 2: sword on ogre)"),
        (["sword:ogre", "sword:bo"], [1, 20], " (sword on bo)"),
    ],
)
def test_an_offer_names_the_attack_that_it_would_join(duel, targets, rolls, which):
    [offer] = duel(ana=["smite"]).do("ana", "twice", targets, dice={"attack": rolls}).offers
    assert offer["text"].endswith(which)


def uses_in(entry):
    return [any(" uses " in step["text"] for step in one["steps"]) for one in entry.events[0]["attacks"]]


def test_an_offer_can_be_taken_for_a_later_attack_and_the_action_keeps_its_name(duel, run):
    fight = duel(ana=["smite"], max_hp=99)
    [offer] = fight.do("ana", "twice", "ogre", dice={"attack": [15, 20]}).offers
    assert offer["attacks"] == fight.show()["questions"][0]["attacks"] == [1, 2]
    assert "cannot use smite on attack 3" in run("react", "ana", "smite", "--attack", 3, status=2)
    second = fight.answer(fight.questions()[0].id, attack=2)
    assert uses_in(second) == [False, True]
    assert "ana attacks ogre with twice" in str(second) and "with sword" not in run("log", "--players")
    assert "already has" in run("react", "ana", "smite", "--attack", 2, status=2)
    assert uses_in(fight.react("ana", "smite")) == [True, True]


def test_a_reaction_that_is_taken_for_a_later_attack_is_not_offered_for_an_earlier(duel, monkeypatch):
    monkeypatch.setitem(FEATURES, "roll", {"when": "taking_damage", "cost": "reaction", "reduces": "half"})
    fight = duel(ana=["roll"])
    fight.do("ogre", "twice", "ana", dice={"attack": [15, 15], "damage": [1, 1, 6, 6]})
    entry = fight.react("ana", "roll", attack=2)
    assert (entry.events[0]["damage"], entry.offers) == (2 + 6, [])


def test_an_offer_does_not_wait_beside_its_own_roll(duel):
    fight = duel(ana=["stubborn"])
    fight.attack("ogre", "ana", using="blast", dice={"save": [1]})
    [offer] = fight.questions()
    roll = fight.answer(offer.id, own_dice=["ana"])
    assert [one.id for one in fight.questions()] == [roll.id]
    fight.cancel(roll.id)
    assert fight.questions() == [offer]


def test_the_dice_of_a_feature_that_was_used_unasked_can_be_entered():
    fight = Fight.start(find_system("sagas").starter, ":memory:", creatures=["knight", "trooper"])
    full = fight.creature("knight").hp
    assert fight.attack("trooper", "knight", dice={"attack": [19], "use_the_force": [1]}).events[0]["damage"]
    with pytest.raises(ThwackError, match=r"already has knight's deflect\. To change its roll, enter the dice"):
        fight.react("knight", "deflect")
    entry = fight.react("knight", "deflect", dice={"use_the_force": [20]})
    assert (entry.events[0]["rolls"], entry.notes) == ({"attack": [19], "use_the_force": [20]}, [])
    assert fight.creature("knight").hp == full


def test_dice_for_a_roll_that_a_reaction_keeps_are_said_to_be_too_late(duel):
    fight = duel(ana=["shield"])
    fight.attack("ogre", "ana", using="sword", dice={"attack": [9]})
    notes = fight.react("ana", "shield", dice={"attack": [20]}).notes
    assert notes == ["The attack roll was already made, so its dice were not used."]


def test_an_offer_names_no_lone_attack_and_none_on_an_unseen_creature(duel):
    [lone] = duel(ana=["smite"]).do("ana", "sword", ["ogre"], dice={"attack": [19]}).offers
    fight = duel(ana=["smite"], hidden="unseen")
    [unseen] = fight.do("ana", "twice", ["sword:ogre", "sword:bo"], dice={"attack": [19, 19]}).offers
    assert lone["text"] == unseen["text"] == "Smite would add 2d8 damage"
