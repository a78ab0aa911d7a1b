"""What the log says of several attacks and of features, and what it offers."""

import pytest

import thwack
from thwack.errors import ThwackError
from thwack.fight import Fight
from thwack.systems import find_system


def started(tmp_path, roster):
    return Fight.start(find_system(roster).starter if isinstance(roster, str) else roster, tmp_path / "a.fight", seed=1)


def last_told_to_players(fight, last=1):
    return [event for entry in fight.log(players=True, last=last)["entries"] for event in entry["events"]]


@pytest.mark.parametrize(("face", "fails"), [(1, True), (20, False)])
def test_how_a_deflect_went_is_mentioned_to_its_owner(tmp_path, face, fails):
    fight = started(tmp_path, "sagas")
    foe = next(name for name in fight.order if "rifle" in fight.creature(name).attacks and name.startswith("trooper"))
    entry = fight.attack(foe, "knight", using="rifle", to_hit=22, damage=8, dice={"use_the_force": face})
    for told in (entry.events[0], last_told_to_players(fight)[0]):
        assert told["headline"].endswith(f"knight's deflect {'fails' if fails else 'works'}")


def test_players_do_not_hear_of_a_hidden_creatures_failure(tmp_path):
    fight = started(tmp_path, "sagas")
    fight.edit("knight", {"hidden": True})
    foe = next(name for name in fight.order if name.startswith("trooper"))
    entry = fight.attack(foe, "knight", using="rifle", to_hit=22, damage=8, dice={"use_the_force": 1})
    assert "deflect fails" in entry.events[0]["headline"]
    assert "deflect" not in str(last_told_to_players(fight))


def duel(**ana):
    attacks = {name: {"bonus": 5, "damage": "5 slashing"} for name in ("claw", "bite")}
    drake = {"side": "foes", "ac": 10, "max_hp": 300, "attacks": attacks, "actions": {"both": {"does": [*attacks]}}}
    hero = {"side": "party", "ac": 15, "max_hp": 50}
    return {"system": "5e", "creatures": {"drake": drake, "ana": hero | ana, "bo": hero}}


def test_each_of_several_results_says_who_attacks_whom_with_what(tmp_path):
    riposte = {"when": "attacked", "cost": "reaction", "does": ["sword"]}
    fight = started(tmp_path, duel(attacks={"sword": {"bonus": 5, "damage": "7"}}, features={"riposte": riposte}))
    assert "title" not in fight.do("drake", "claw", "bo", seed=1).events[0]
    split = fight.do("drake", "both", ["claw:bo", "bite:ana"], seed=1)
    titles = ["drake attacks bo with claw", "drake attacks ana with bite"]
    assert [told["title"] for told in split.events] == titles
    assert [told["title"] for told in last_told_to_players(fight)] == titles
    answered = fight.react("ana", "riposte", seed=1)
    assert {told["title"] for told in answered.events if "hit" in told} == {*titles, "ana attacks drake with sword"}
    assert "ana attacks drake with sword. " in str(answered)


@pytest.mark.parametrize(("level", "strikes"), [(5, 1), (11, 2)])
def test_every_cunning_strike_that_is_offered_can_be_taken(tmp_path, level, strikes):
    fight = started(tmp_path, duel(**{"class": "rogue", "level": level, "weapons": ["rapier"]}))
    offers = fight.do("ana", "rapier", "drake", set={"advantage": True}, dice={"attack": [15, 15]}, seed=1).offers
    for _ in range(strikes):
        cunning = [one["feature"] for one in offers if "cunning" in one["feature"]]
        for feature in cunning:
            fight.react("ana", feature, seed=1)
            fight.undo()
        offers = fight.react("ana", cunning[-1], seed=1).offers
    assert not [one for one in offers if "cunning" in one["feature"]]
    with pytest.raises(ThwackError):
        fight.react("ana", "cunning_poison")


@pytest.mark.parametrize(
    ("typed", "joining"),
    [
        ("2 ogres", ["ogre-1", "ogre-2"]),
        ("two Dire Wolves", ["dire wolf-1", "dire wolf-2"]),
        ("a mummy", ["mummy"]),
        ("harpies x2", ["harpy-1", "harpy-2"]),
        ("2 swarms of rats", ["swarm of rats-1", "swarm of rats-2"]),
        ("2 drakes", ["drake-2", "drake-3"]),
    ],
)
def test_monsters_are_counted_as_people_say_it(tmp_path, typed, joining):
    fight = started(tmp_path, duel())
    assert [told["target_name"] for told in fight.add(typed).events] == joining


def test_a_plural_that_could_be_several_monsters_names_them(tmp_path):
    with pytest.raises(ThwackError, match=r"one of .*goblin warrior"):
        started(tmp_path, duel()).add("2 goblins")


def test_a_watched_fight_tells_of_a_graze_once():
    fighter = {
        "class": "fighter",
        "level": 1,
        "scores": {"str": 18},
        "weapons": ["greatsword"],
        "masteries": ["greatsword"],
    }
    roster = duel(**fighter)
    roster["creatures"]["drake"]["ac"] = 30
    replay = thwack.simulate(roster, trials=1, seed=1).replay(1)
    told = [line for line in replay.to_dict()["log"] if "graze" in str(line) and not line.get("told_later")]
    assert told
    assert all(line["headline"].startswith("ana attacks drake with greatsword. Miss: 4") for line in told)
    assert str(replay).count("graze") == len(told)


@pytest.mark.parametrize(
    ("system", "helpless"),
    [
        ("5e", {"ac": 0}),
        ("d6", {"dodge": None}),
        ("elemental", {"defense": "0"}),
        ("hero", {"dcv": -20}),
        ("rise", {"defenses.armor": -3}),
        ("sagas", {"defense": 0}),
    ],
)
def test_a_called_miss_misses_any_defence_and_says_only_that(tmp_path, system, helpless):
    fight = started(tmp_path, system)
    user, foe = (next(one for one in fight.order if fight.creature(one).side == side) for side in ("party", "foes"))
    attack = next(name for name, one in fight.creature(user).attacks.items() if one.matches("attack_roll"))
    fight.edit(foe, helpless)
    told = fight.do(user, attack, foe, to_hit="miss", seed=1).events[0]
    assert not told["hit"]
    assert [step["text"] for step in told["steps"] if step["rule"] == "turn.called"] == [
        "The attack is called as a miss."
    ]


def test_a_keystone_is_told_only_where_it_counts(tmp_path):
    fight = started(tmp_path, "elemental")

    def is_told(attacker, using, target):
        entry = fight.do(attacker, using, [target], seed=1)
        return any("monk has stone of calm" in step["text"] for event in entry.events for step in event["steps"])

    assert not is_told("monk", "palm", "chief")
    assert is_told("chief", next(iter(fight.creature("chief").attacks)), "monk")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ([], ["dust_in_the_eyes"], "chief has dust in the eyes"),
        ([], ["dust_in_the_eyes", "dazzled"], "chief is dazzled, has dust in the eyes"),
        (["dust_in_the_eyes"], [], "chief no longer has dust in the eyes"),
    ],
)
def test_players_are_told_that_a_hidden_creature_has_an_effect_that_is_a_thing(tmp_path, before, after, words):
    creatures = {"monk": {"side": "party", "max_hp": 9}, "chief": {"side": "foes", "max_hp": 9, "effects": before}}
    effects = {"dust_in_the_eyes": {"lasts": 3}, "dazzled": {"lasts": 3}}
    fight = started(tmp_path, {"system": "elemental", "effects": effects, "creatures": creatures})
    fight.edit("chief", {"effects": after})
    assert [event["headline"] for event in last_told_to_players(fight)] == [words]


@pytest.mark.parametrize(("face", "features"), [(1, []), (4, ["dodge", "block"]), (6, ["block"])])
def test_a_dodge_or_block_is_offered_only_if_it_could_help(tmp_path, face, features):
    entry = started(tmp_path, "hero").do("thug", "club", ["ninja"], dice={"attack": [face] * 3}, seed=1)
    assert sorted(offer["feature"] for offer in entry.offers) == sorted(features)
