import pytest

import thwack
from thwack import ThwackError
from thwack.fight import Fight

HIT = {"attack": [4] * 8, "defense": [1] * 4, "damage": [6, 6, 5]}


def test_an_attack_gives_what_the_roster_would(start, roster_of):
    expected = thwack.load(roster_of("sagas")).attack("knight", "trooper", seed=5).to_dict()
    fight = start("sagas")
    (event,) = fight.attack("knight", "trooper", seed=5).events
    assert expected["hit"]
    assert expected.items() <= event.items()
    assert fight.show()["creatures"]["trooper"] == expected["target"] | {
        "effects": {},
        "counters": {},
        "uses": {},
        "left": {"action": True, "extra": True, "reaction": True, "attacks": 1},
    }


def test_odds_start_from_the_current_state(start, roster_of):
    fight = start("sagas")
    fight.damage("trooper", 30)
    expected = thwack.load(roster_of("sagas")).odds("knight", "trooper", set={"target.hp": 3})
    assert fight.odds("knight", "trooper").to_dict() == expected.to_dict()


def test_a_change_for_one_attack_does_not_last(start):
    fight = start("sagas")
    before = fight.roster()
    once = {"special": "heavy", "target.defense": 2, "attacker.level": 0, "house.stun_steps": "usual"}
    fight.attack("knight", "trooper", set=once, dice={"attack": [2], "damage": [1, 1]})
    assert fight.creature("trooper") == before.creature("trooper").but(hp=33 - (2 * 2 + 6 - 3))
    assert (fight.creature("knight"), fight.roster().house) == (before.creature("knight"), before.house)
    with pytest.raises(ThwackError, match="hp cannot be changed for just one attack"):
        fight.attack("knight", "trooper", set={"target.hp": 12})


def test_a_maximum_cannot_be_changed_for_one_attack(start):
    fight = start("elemental")
    attacker, *_, target = fight.roster().creatures
    using = next(iter(fight.creature(attacker).attacks))
    with pytest.raises(ThwackError, match="max_hp cannot be changed for just one attack"):
        fight.attack(attacker, target, using=using, set={"target.max_hp": 5})


def test_an_attack_refused_on_its_second_target_changes_nothing(start):
    fight = start("sagas")
    before = fight.path.read_bytes()
    with pytest.raises(ThwackError, match="cannot be 21"):
        dice = {"attack": [20], "damage": [8, 8], "smuggler.endurance": [21]}
        fight.attack("knight", ["trooper", "smuggler"], dice=dice)
    assert fight.path.read_bytes() == before


def test_the_fight_is_free_while_a_person_is_asked_for_a_face(start):
    fight, faces = start("sagas"), [7, 4]

    def ask(prompt, possible):
        fight.damage("trooper", 1)
        return faces.pop()

    (event,) = fight.attack("knight", "trooper", dice={"attack": [14], "damage": []}, ask=ask).events
    assert (event["rolls"]["damage"], event["target"]["hp"]) == ([4, 7], 33 - 2 - 17)


def test_nonlethal_after_the_fact_is_as_if_it_had_been_declared(start):
    late, early = start("elemental"), start("elemental")
    rolls = [event["rolls"] for event in late.attack("monk", ["bandit", "chief"], using="staff", seed=2).events]
    early.attack("monk", ["bandit", "chief"], using="staff", set={"nonlethal": True}, seed=2)
    late.next()
    assert [event["rolls"] for event in late.afterthought("nonlethal").events] == rolls
    assert late.roster().creatures == early.roster().creatures
    assert late.creature("bandit").nonlethal > 0
    with pytest.raises(ThwackError, match="already nonlethal"):
        late.afterthought("nonlethal")


def test_nonlethal_after_the_fact_never_drops_a_later_change(start):
    fight = start("elemental")
    with pytest.raises(ThwackError, match="no attack"):
        fight.afterthought("nonlethal")
    fight.attack("pyromancer", "bandit", dice=HIT)
    fight.heal("bandit", 2)
    with pytest.raises(ThwackError, match="bandit has changed since"):
        fight.afterthought("nonlethal")
    fight.undo()
    fight.afterthought("nonlethal")
    assert (fight.creature("bandit").lethal, fight.creature("bandit").nonlethal) == (0, 19)


def test_each_copy_rolls_its_own_hit_points():
    fight = Fight.start({"system": "elemental", "creatures": {"imp": {"hit_point_formula": "3d6"}}}, seed=1)
    entry = fight.add("imp", 6, seed=1)
    assert fight.order == ["imp", *(f"imp-{number}" for number in range(2, 8))]
    rolled = [sum(map(sum, event["rolls"].values())) for event in entry.events]
    assert [fight.creature(name).max_hp for name in fight.order[1:]] == rolled
    assert len(set(rolled)) > 1


@pytest.mark.parametrize("wanted", ["wolf x2", "Wolf×2", "wolf*2", "wolf:2"])
def test_copies_are_numbered_and_a_number_is_not_used_again(start, wanted):
    fight = start("rise", creatures=["fighter", wanted])
    fight.damage("wolf 2", 5)
    fight.remove("wolf-2")
    fight.add(wanted)
    assert fight.order == ["fighter", "wolf-1", "wolf-3", "wolf-4"]
    assert fight.creature("wolf-4").hp == 16


def test_adding_from_another_roster(start, roster_of):
    fight = start("rise")
    fight.add("imp x2", source={"system": "rise", "creatures": {"imp": {"max_hp": 4}}}, set={"side": "foes"})
    fight.add("imp", called="boss", set={"max_hp": 9})
    assert [fight.creature(name).hp for name in fight.order[-3:]] == [4, 4, 9]
    with pytest.raises(ThwackError, match="is for sagas"):
        fight.add("knight", source=roster_of("sagas"))
    with pytest.raises(ThwackError, match="1,000"):
        fight.add("imp", 10**9)


def test_initiative_is_typed_or_rolled_and_the_rest_come_last():
    scores = {"a": {}, "b": {"initiative": "1d6+10"}, "c": {"initiative": 5}, "d": {}, "e": {"initiative": 30}}
    fight = Fight.start({"system": "rise", "creatures": scores}, initiative={"E": -1})
    assert (fight.order, fight.turn) == (["b", "c", "e", "a", "d"], "b")
    fight.initiative({"d": 20})
    assert fight.turn == "d"
    fight.next()
    fight.edit("a", {"initiative": 25})
    assert (fight.order, fight.turn) == (["a", "d", "b", "c", "e"], "a")
    fight.reorder(["e", "c"])
    assert (fight.order, fight.turn) == (["e", "c", "a", "d", "b"], "e")


def test_the_turn_stops_at_the_dying_and_passes_over_the_dead(start):
    fight = start("elemental", creatures=["monk", "bandit", "chief"])
    fight.edit("bandit", {"hidden": False})
    fight.damage("bandit", 40, dice={"segments": [2, 2]})
    turns = [(fight.next(), fight.round, fight.turn)[1:] for _ in range(8)]
    assert turns == [
        *[(1, "bandit"), (1, "chief")],
        *[(2, "monk"), (2, "bandit"), (2, "chief")],
        *[(3, "monk"), (3, "chief"), (4, "monk")],
    ]
    assert fight.creature("bandit").dead


def test_a_hidden_creature_dies_as_it_is_passed_over_with_dice_of_its_own(start):
    fight = start("elemental", creatures=["monk", "bandit", "chief"])
    fight.edit(["monk", "bandit"], {"hp": -1, "segments_left": 4})
    fight.next(dice={"dying": [1] * 9, "bandit.dying": [2] * 9})
    assert (fight.turn, fight.creature("monk").hp, fight.creature("bandit").hp) == ("chief", -10, -19)
    fight.next()
    monk, bandit = fight.next(dice={"dying": [1, 1, 1]}, seed=1).events
    assert monk["rolls"]["dying"] == [1, 1, 1] != bandit["rolls"]["dying"]
    assert fight.creature("bandit").dead


def test_removing_the_creature_whose_turn_it_is_passes_the_turn(start):
    fight = start("rise")
    fight.next()
    fight.remove(["wizard", "ogre"])
    assert (fight.round, fight.turn) == (1, "wolf")
    fight.remove("wolf")
    assert (fight.round, fight.turn) == (2, "fighter")
    fight.remove("fighter")
    with pytest.raises(ThwackError, match="Nobody"):
        fight.next()
    fight.add("ogre")
    assert fight.turn == "ogre"


def test_a_turn_rule_that_lacks_a_field_stops_on_that_creature_and_not_before():
    creatures = {"a": {"max_hp": 5}, "b": {"conditions": [], "bleed": 1}}
    fight = Fight.start({"system": "elemental", "creatures": creatures})
    fight.next()
    with pytest.raises(ThwackError, match="b has no max_hp"):
        fight.next()
    fight.edit("b", {"max_hp": 9})
    assert fight.next().events[0]["target"]["hp"] == 8


def test_edits_reach_attacks_tables_and_house_rules(start):
    fight = start("sagas")
    fight.edit("knight", {"Saber.bonus": "12", "attacks.saber.threat": 19, "resistance.fire": 2})
    fight.edit_house({"stun steps": "Usual"})
    knight = fight.creature("knight")
    assert (knight.attacks["saber"].bonus, knight.attacks["saber"].threat, knight.resistance) == (12, 19, {"fire": 2})
    assert fight.roster().house.stun_steps == "usual"
    with pytest.raises(ThwackError, match="Did you mean 'bonus'"):
        fight.edit("knight", {"saber.bonsu": 1})


def test_survivors_keep_their_wounds(start):
    fight = start("rise")
    fight.damage("wolf", 16)
    fight.damage("wizard", 5)
    assert list(fight.survivors().creatures) == ["fighter", "wizard", "ogre"]
    assert list(fight.survivors(side="Foes", fallen=True).creatures) == ["ogre", "wolf"]
    assert Fight.start(fight.survivors(side="party")).creature("wizard").hp == 17


def test_the_log_is_read_by_page(start):
    fight = start("rise")
    for amount in range(5):
        fight.damage("ogre", amount)
    fight.undo()

    def numbers(**page):
        return [entry["number"] for entry in fight.log(**page)["entries"]]

    assert (numbers(), numbers(last=2), numbers(last=2, before=4)) == ([1, 2, 3, 4, 5], [4, 5], [2, 3])


def test_a_wrong_name_suggests_the_copies_or_the_attack(start):
    fight = start("sagas")
    fight.remove("trooper")
    fight.add("trooper", 3)
    with pytest.raises(ThwackError, match="one of 'trooper-1' to 'trooper-3'"):
        fight.creature("Trooper")
    with pytest.raises(ThwackError, match="Did you mean 'saber'"):
        fight.edit("knight", {"sabre.bonus": 3})
