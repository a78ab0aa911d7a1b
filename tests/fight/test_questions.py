"""Questions that wait, what is left of a turn, and called totals."""

import pytest
from starters import starter

from thwack import ThwackError
from thwack.engine.play.roller import CHANCE
from thwack.fight import Entry, Fight, Question, RepeatedError, StaleError
from thwack.systems import BUILT_IN


def left(fight, name):
    return fight.show()["creatures"][name]["left"]


def test_a_waiting_roll_outlasts_an_edit_an_undo_and_a_restart(squad_fight):
    fight = squad_fight()
    asked = fight.begin("do", own_dice=["ana"], name="ana", action="flurry", targets="rat")
    assert str(asked) == "ana: Attack roll for sword on rat (attack 1)"
    asked = fight.answer(asked.id, "15")
    fight.edit("rat", {"armor": 1})
    fight.damage("bo", 1)
    fight.undo()
    fight = Fight(fight.path)
    assert [one["dice"] for one in fight.show()["questions"]] == ["1d8"]
    with pytest.raises(ThwackError, match="not a roll of 1d8"):
        fight.answer(asked.id, "9")
    entry = fight.answer(fight.answer(asked.id, "6").id, "2")
    assert (entry.events[0]["rolls"], fight.creature("rat").hp) == ({"attack": [15, 2], "damage": [6]}, 25)
    assert fight.questions() == []


def test_one_number_is_a_lone_dies_face_even_if_that_is_taken_off(squad_fight):
    fight = squad_fight(ana={"attacks": {"sword": {"damage": "10-1d4"}}})
    asked = fight.begin("attack", ask_all=True, attacker="ana", targets="rat", using="sword")
    fight.answer(fight.answer(asked.id, "15").id, "2")
    assert fight.creature("rat").hp == 22


def test_a_turn_that_waits_for_dice_is_dropped_when_the_turn_has_passed(squad_fight, run):
    fight = squad_fight(bo={"effects": ["burning"]})
    asked = fight.begin("next", ask_all=True)
    assert f"answer {asked.id}`: bo: Damage roll, 1d6" in run("show")
    assert "bo 30 → 26 hp" in run("answer", asked.id, 4)
    fight.undo()
    asked = fight.begin("next", ask_all=True)
    fight.next()
    with pytest.raises(StaleError):
        fight.answer(asked.id, "4")


def test_the_turn_cannot_pass_while_thwacks_playing_of_it_waits_for_a_roll(squad_fight):
    fight = squad_fight()
    asked = fight.begin("auto", own_dice=["ana"])
    for passing in (fight.next, fight.auto, fight.delay):
        with pytest.raises(ThwackError, match="still waits for a roll"):
            passing()
    assert fight.answer(asked.id, rest=True).turn


def test_a_request_is_carried_out_once_and_a_refused_one_may_be_sent_again(squad_fight):
    fight = squad_fight()
    with pytest.raises(ThwackError, match="nobody"):
        fight.damage("nobody", 1, request="a")
    assert isinstance(fight.damage("bo", 1, request="a"), Entry)
    with pytest.raises(RepeatedError):
        fight.damage("bo", 1, request="a")


def test_single_attacks_use_up_a_multiattack_and_the_game_master_is_only_told(squad_fight):
    fight = squad_fight({"initiative": {"rat": 30}})
    assert left(fight, "rat") == {"action": True, "extra": True, "reaction": True, "attacks": 2}
    notes = []
    for using in ("claw", "claw", "bite", "bite"):
        notes.append(
            (fight.attack("rat", "bo", using=using, to_hit=1).events[0]["notes"], left(fight, "rat")["attacks"])
        )
    assert notes == [
        ([], 1),
        (["rat has only bite left this turn."], 1),
        ([], 0),
        (["rat has no attacks left this turn."], 0),
    ]
    fight.do("rat", "duck")
    assert left(fight, "rat") == {"action": False, "extra": False, "reaction": True, "attacks": 0}
    fight.next()
    assert left(fight, "rat")["attacks"] == 2


def test_extra_attacks_may_be_made_with_different_weapons(squad_fight):
    attacks = {"sword": {"damage": 1}, "axe": {"damage": 1}, "spell": {"damage": 1}}
    twice = {f"{name} x2": {"does": [name, name]} for name in ("sword", "axe")}
    fight = squad_fight(ana={"attacks": attacks, "actions": twice})
    fight.attack("ana", "rat", using="sword")
    assert not fight.attack("ana", "rat", using="axe").events[0]["notes"]
    fight.undo(2)
    fight.attack("ana", "rat", using="spell")
    assert left(fight, "ana")["attacks"] == 0


def test_the_parts_of_a_multiattack_can_be_made_one_at_a_time(squad_fight):
    beams = {"attacks": {"beam": {"damage": 1, "cost": "part"}}, "actions": {"blast": {"does": ["beam", "beam"]}}}
    fight = squad_fight(ana=beams | {"tactics": ["blast"]})
    fight.attack("ana", "rat", using="beam")
    assert (left(fight, "ana")["action"], left(fight, "ana")["attacks"]) == (False, 1)


def test_auto_finishes_a_multiattack_of_its_tactics(squad_fight):
    fight = squad_fight({"initiative": {"rat": 30}})
    fight.attack("rat", "bo", using="claw")
    assert [one["attack"] for event in fight.auto().events for one in event.get("attacks", ())] == ["bite"]


@pytest.mark.parametrize(("damage", "dealt"), [("9,12", 12), ("9", 9)])
def test_as_many_damages_as_totals_to_hit_go_in_pairs(squad_fight, damage, dealt):
    fight = squad_fight()
    assert fight.attack("ana", "rat", using="flurry", to_hit="3,22", damage=damage).events[0]["damage"] == dealt


def test_called_damage_may_name_its_types():
    sword = {"bonus": 5, "damage": "1d8 slashing + 1d6 fire"}
    creatures = {"ana": {"attacks": {"sword": sword}}, "imp": {"resists": ["fire"]}}
    fight = Fight.start({"system": "5e", "creatures": {n: c | {"ac": 9, "max_hp": 50} for n, c in creatures.items()}})
    assert fight.attack("ana", "imp", critical=True, damage="9 slashing + 4 fire").events[0]["damage"] == 11
    for wrong, why in (("9 slashng", "slashing"), ("1d8", "whole number"), (-1, "0")):
        with pytest.raises(ThwackError, match=why):
            fight.attack("ana", "imp", hit=True, damage=wrong)


def test_called_healing_includes_its_modifier(squad_fight, run):
    fight = squad_fight(rat={"hp": 1, "actions": {"lick": {"heal": "1d4+3"}}, "tactics": ["bite"]})
    run("do", "rat", "lick", "--heal", 6)
    assert fight.creature("rat").hp == 7
    assert "heals nobody" in run("do", "rat", "bite", "ana", "--heal", 6, status=2)


def test_the_last_foe_to_flee_leaves_a_winner_and_players_count_only_those_they_see(squad_fight):
    fight = squad_fight(lurker={"hidden": "unseen"})
    fight.remove("rat")
    assert (fight.show()["winner"], fight.show(players=True)["winner"]) == (None, "party")
    fight.remove("lurker")
    assert (fight.show()["over"], fight.show()["winner"]) == (True, "party")


def fifth(**effects):
    blast = {"save": "dex", "dc": 13, "damage": "2d6 fire"}
    ana = {"side": "party", "ac": 9, "max_hp": 50, "saves": {"dex": 3}, "attacks": {"blast": blast}}
    return Fight.start({"system": "5e", "effects": effects, "creatures": {"ana": ana, "imp": ana | {"side": "foes"}}})


def test_a_prompt_says_what_it_is_for_and_takes_a_total_with_its_bonus():
    fight = fifth()
    asked = fight.begin("attack", own_dice=["ana"], attacker="imp", targets="ana", damage=10)
    assert str(asked) == "ana: Dexterity save against imp's blast"
    with pytest.raises(ThwackError, match=r"not a roll of 1d20\+3"):
        fight.answer(asked.id, total=24)
    assert fight.answer(asked.id, total=13).events[0]["rolls"]["save"] == [10]
    fight.hide("imp")
    asked = fight.begin("attack", own_dice=["ana"], attacker="imp", targets="ana")
    assert asked.to_dict(players=True)["text"] == "ana: Dexterity save"


def test_a_save_is_told_as_a_save():
    fight = fifth()
    fight.attack("ana", "imp", dice={"save": [20]})
    told = fight.act("saving_throw", "ana", options={"ability": "dex", "dc": 10}, dice={"save": [9]})
    *_, blast, save = fight.log(players=True)["entries"]
    assert blast["events"][0]["headline"] == "imp saves"
    assert "success" in told.events[0]["headline"] == save["events"][0]["headline"]


def test_the_save_against_a_secret_effect_is_neither_asked_for_nor_told():
    told = []
    for is_cursed in (False, True):
        fight = fifth(curse={"secret": True, "save_ends": "wis 30"})
        if is_cursed:
            fight.effect("ana", "curse")
        entry = fight.begin("next", own_dice=["ana"])
        assert any(event["rolls"] for event in entry.events) == is_cursed
        told.append(fight.log(players=True))
    assert told[0] == told[1]


@pytest.mark.parametrize("to_hit", ["miss,17,crit", ["miss", "hit", "Critical"]])
def test_each_attack_of_several_can_be_called_a_miss_a_hit_or_a_critical(to_hit):
    ana = {"attacks": {"sword": {"bonus": 5, "damage": "1d8"}}, "actions": {"all": {"does": ["sword"] * 3}}}
    fight = Fight.start({"system": "5e", "creatures": {"ana": ana, "imp": {"ac": 9, "max_hp": 50}}})
    attacks = fight.do("ana", "all", "imp", to_hit=to_hit).events[0]["attacks"]
    assert [len(one["rolls"].get("damage", ())) for one in attacks] == [0, 1, 2]
    assert fight.log(players=True)["entries"][-1]["events"][0]["headline"].startswith("Miss, hit, critical hit on imp")


@pytest.mark.parametrize(("system", "half"), [("sagas", {"area": True}), ("rise", {"half_on_miss": True})])
def test_players_are_told_of_a_miss_that_still_deals_damage(start, system, half):
    fight = start(system)
    attacker, *_, target = fight.order
    fight.hide(target, numbers=True)
    fight.edit(target, {"defense" if system == "sagas" else "defenses.armor": 40})
    for changes in (half, {}):
        fight.attack(attacker, target, using=next(iter(fight.creature(attacker).attacks)), to_hit=12, set=changes)
    told = [entry["events"][0]["headline"] for entry in fight.log(players=True, last=2)["entries"]]
    assert told == [f"Miss on {target} that still deals damage", f"Miss on {target}"]


def test_a_players_first_roll_is_left_to_real_chance(squad_fight):
    fight, faces = squad_fight(), set()
    swing = {"attacker": "ana", "targets": "rat", "using": "sword"}
    CHANCE.seed(1)
    for _ in range(5):
        asked = fight.put(Question(command="attack", arguments=swing, by="a seat", own_dice=["ana"]))
        faces.add(fight.answer(asked.id, rest=True).events[0]["rolls"]["attack"][0])
        fight.undo()
    CHANCE.seed()
    assert len(faces) > 2


@pytest.mark.parametrize("system", BUILT_IN)
def test_a_players_first_prompt_is_the_same_whatever_the_foe_and_then_the_action_is_played(system):
    fight = Fight.start(starter(system), ":memory:", seed=1)
    foes = [name for name, card in fight.show()["cards"].items() if card["hidden"]]
    for name in (name for name in fight.order if name not in foes):
        for using in list(fight.creature(name).attacks)[:2]:
            prompts = []
            for foe in foes[:2]:
                arguments = {"name": name, "action": using, "targets": foe}
                asked = fight.put(Question(command="do", arguments=arguments, by="a", own_dice=[name], in_turn_of=name))
                if isinstance(asked, Question):
                    assert asked.roll["against"] == foe
                    prompts.append((asked.may_cancel, asked.roll | {"against": None}))
                    asked = fight.answer(asked.id, rest=True)
                assert asked.using == using
                fight.undo()
            assert all(prompt == (True, prompts[0][1]) for prompt in prompts)


def test_a_call_may_name_a_type_that_the_game_lacks_and_is_told_if_it_proves_critical():
    fight = Fight.start(starter("rise"), ":memory:", seed=1)
    armor = fight.creature("ogre").defenses["armor"]
    told = [
        fight.attack("fighter", "ogre", using="greatsword", to_hit=armor + more, damage="9 slashing").events[0]
        for more in (0, 10)
    ]
    assert [(one["critical"], "taken as a critical" in str(one["notes"])) for one in told] == [(0, 0), (1, 1)]


def test_the_next_roll_suggests_a_total_with_its_faces():
    fight = Fight.start(starter("sagas"), ":memory:", seed=1)
    needed = fight.next_roll("attack", "knight", "trooper", dice={"attack": [19]})
    assert needed.suggested_total == sum(needed.suggested) > 0


def test_too_few_faces_are_counted_over_every_roll_of_that_name(squad_fight):
    jabs = {"attacks": {"jab": {"damage": 1}}, "actions": {"jabs": {"does": ["jab"] * 3}}, "tactics": ["jabs"]}
    with pytest.raises(ThwackError, match=r"it needs at least 3 faces, not 2\. It comes up again"):
        squad_fight(ana=jabs).do("ana", "jabs", "lurker", dice={"attack": [1, 2]})
