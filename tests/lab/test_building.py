"""Head counts, fields that move together, whole turns ranked, and encounters built."""

import tomllib
from collections import Counter
from functools import partial

import pytest
from plain_battles import blow, roster
from starters import starter

import thwack
from thwack.lab.battle_measures import battle_measure
from thwack.lab.battles import BattleQuestion
from thwack.lab.difficulty import Difficulty, verdict
from thwack.lab.foes import Foes, Mixes
from thwack.lab.question import Reading
from thwack.roster.writing import roster_text

RISE = starter("rise")


def test_a_head_count_is_tuned_to_the_most_that_meets_the_goal():
    battle = roster(hero={"max_hp": 100}, thug={"max_hp": 10, "count": 2})  # N thugs deal 7 × N(N - 1) / 2.
    tuned = thwack.tune(battle, field="thug.count", goal="hp_lost<=50%", trials=10)
    assert (tuned.value, tuned.closest.reading.value) == (4, 0.42)
    swept = thwack.sweep(battle, vary={"thug.count": "1..3"}, measures=["taken.hero", "down.thug"], trials=10)
    assert [[one.value for one in cell.readings.values()] for cell in swept.cells] == [[0, 1], [7, 1], [21, 1]]


def test_a_creature_with_no_copies_can_be_counted_up():
    battle = roster(rat={"like": "thug", "count": 0})
    assert thwack.tune(battle, field="rat.count", goal="wipe<=5%", trials=10).value == 0


def test_a_wipe_does_not_pass_for_a_fight_in_which_nobody_dies():
    battle = roster(thug={"max_hp": 10})  # Three thugs drop the hero, who is only dying when the fight stops.
    assert thwack.tune(battle, field="thug.count", goal="death<=5%", trials=10).value == 2
    assert thwack.build(battle, "death<=5%", origin="roster", trials=10).proposals[0].foes == {"thug": 2}


def test_values_that_a_first_look_rules_out_are_not_fought_in_full():
    asked = {"trials": 3000, "seed": 1, "sides": ["party", "ogre"], "set": {"field.setting": "none"}}
    tuned = thwack.tune(RISE, field="ogre.max_hp", within="20..200:20", goal="win>=60%", **asked)
    swept = thwack.sweep(RISE, vary={"ogre.max_hp": [tuned.value, tuned.value + 20]}, measures="win", **asked)
    meets, fails = (cell.readings["win"] for cell in swept.cells)
    assert tuned.closest.reading == meets
    assert meets.value >= 0.6 > fails.value
    assert {row["trials"] for row in tuned.to_dict()["tried"]} == {500, 3000}


def test_a_battle_that_only_gets_worse_is_not_tried_at_every_value():
    battle = roster(hero={"max_hp": 999})
    tuned = thwack.tune(battle, field="thug.max_hp", within="20..200", goal="hp_lost<=0.1%", trials=5)
    assert (tuned.met, tuned.closest.value, tuned.tried[-1].value) == (False, 20, 200)
    assert len(tuned.tried) < 12


def test_a_limit_on_deaths_says_when_wipes_are_likelier():
    battle = roster(hero={"max_hp": 7}, thug={"attacks": {"club": {"damage": "1d8 force"}}})
    tuned = thwack.tune(battle, field="thug.count", within="1..2", goal="death<=5%", trials=400, seed=1)
    assert (tuned.value, tuned.closest.wipe) == (1, pytest.approx(0.25, abs=0.07))
    assert tuned.notes[-1].endswith("tune for loses_someone.")


def test_a_battle_takes_whoever_its_roster_lacks_from_the_bestiary():
    asked = {"trials": 50, "seed": 1}
    table = roster().to_dict(defaults=False)
    del table["creatures"]["thug"]
    party = thwack.load(table)
    table["creatures"]["wolf"] = {"like": "wolf", "side": "foes", "count": 2}
    written = thwack.simulate(table, **asked)
    assert party.simulate(["party=hero", "foes=Wolf*2"], **asked).to_dict() == written.to_dict()
    assert thwack.simulate(party, set={"wolf.count": 2}, **asked).to_dict() == written.to_dict()
    (cell,) = thwack.sweep(party, vary={"wolf.count": [2]}, measures="hp_lost", **asked).cells
    assert cell.readings["hp_lost"].value == written.party.hp_lost
    with pytest.raises(thwack.ThwackError, match=r"'wolff' in the roster or the bestiary\. Did you mean 'wolf'"):
        thwack.tune(party, field="wolff.count", goal="death<=5%")


def test_tactics_that_only_come_to_one_attack_are_not_ranked_beside_it():
    battle = roster(hero={"tactics": ["sword"]})
    assert [row.option for row in thwack.compare(battle, "hero", "thug").rows] == ["sword"]
    assert len(thwack.compare(battle, "hero", "thug", using=["sword", "tactics"]).rows) == 2


def test_exact_questions_take_whoever_the_roster_lacks_from_the_bestiary():
    assert thwack.compare(roster(), "hero", "ogre").rows[0].readings["rounds"].value == 7  # It has 68 hit points.
    swept = thwack.sweep(roster(), "ogre", "hero", using="greatclub", vary={"target.ac": [10, 15]}, measures="hit")
    assert [cell.readings["hit"].value for cell in swept.cells] == pytest.approx([0.85, 0.6])


def test_a_build_that_fails_says_which_part_of_the_goal_it_misses():
    built = thwack.build(roster(), "rounds>=50, wipe<=5%", origin="roster", most=1, trials=10)
    assert built.closest.unmet == ["rounds >= 50"]
    assert "does not clearly meet rounds >= 50." in str(built)


def test_a_large_party_leaves_room_for_fewer_foes():
    built = thwack.build(roster(), "win>=50%", party="hero*199", origin="roster", trials=1)
    assert built.proposals[0].foes == {"thug": 1}


def test_plots_show_what_a_battle_costs(tmp_path):
    battle, path = roster(thug={"max_hp": 10}), tmp_path / "plot.svg"
    thwack.sweep(battle, vary={"thug.count": "1..2"}, trials=5).plot(path)
    assert all(label in path.read_text() for label in ("Wins for party", "party loses someone", "Health lost by party"))
    thwack.tune(battle, field="thug.count", goal="death<=5%", trials=5).plot(path)
    assert "Wiped out" in path.read_text()


@pytest.mark.parametrize("ask", [thwack.sweep, thwack.compare])
def test_more_creatures_than_fit_in_memory_are_refused(ask):
    with pytest.raises(thwack.LimitError, match="up to 300,000 creatures in all, and the limit is 250,000"):
        ask(roster(), vary={"thug.max_hp": "1..1000", "thug.count": [1, 50, 99]}, trials=1)


def test_fields_move_together():
    along = {"thug.club.damage": "1..4", "thug.max_hp": [20, 20, 30, 30]}
    swept = thwack.sweep(roster(), vary={"thug.ac": "11..14"}, along=along, measures="taken.hero", trials=5)
    assert [cell.readings["taken.hero"].value for cell in swept.cells] == [1, 2, 6, 8]
    tuned = thwack.tune(roster(), field="thug.ac", within="11..14", along=along, goal="taken.hero<=6", trials=5)
    assert tuned.changes == {"thug.ac": 13, "thug.club.damage": "3", "thug.max_hp": 30}


def test_whole_turns_and_tactics_are_ranked_exactly():
    attacks = {"sword": blow(10), "kick": blow(5, cost="extra"), "bomb": blow(25, uses=1)}
    battle = roster(hero={"attacks": attacks, "actions": {"flurry": {"does": ["sword", "sword"]}}}, thug={"max_hp": 80})
    ranked = thwack.compare(battle, "hero", "thug", tactics=["bomb, sword, kick"])
    assert ranked.notes[0].startswith("bomb cannot be used every turn")
    found = {row.option: (row.readings["rounds"].value, row.readings["damage"].value) for row in ranked.rows}
    assert found["sword"] == (8, 10)
    assert found["flurry"] == (4, 20)
    assert found["tactics: bomb, sword, kick"] == (5, 30)
    assert found["tactics"] == (4, 25)


def test_a_part_of_an_action_is_ranked_only_with_that_action():
    attacks = {"ray": blow(5, cost="reaction"), "riposte": blow(4, cost="reaction")}
    battle = roster(hero={"attacks": attacks, "actions": {"rays": {"does": ["ray", "ray"]}}}, thug={"max_hp": 80})
    assert {row.option for row in thwack.compare(battle, "hero", "thug").rows} - {"tactics"} == {"rays", "riposte"}


def test_tactics_in_a_battle_are_ranked_for_the_side_that_uses_them():
    battle = roster(
        hero={"attacks": {"sword": blow(10), "axe": blow(20)}},
        thug={"initiative": 30, "attacks": {"club": blow(7), "slap": blow(1)}},
    )
    for who, worse in (("hero", "sword"), ("thug", "slap")):
        ranked = thwack.compare(battle, tactics=who, trials=10)
        assert [row.option for row in ranked.rows] == ["as written", f"{who}: {worse} first"]


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("hard, but under 10% to lose anyone", "hp_lost > 40%, hp_lost <= 60%, wipe <= 15%, loses_someone < 10%"),
        ("no more than 5% chance of a TPK and at least 4 rounds", "wipe <= 5%, rounds >= 4"),
        (["win>=0.8", "about 30% of hit points"], "win >= 80%, hp_lost = 30%"),
        ("<10% to lose anyone", "loses_someone < 10%"),
    ],
)
def test_goals_in_words(text, conditions):
    measure = partial(battle_measure, battle=roster().simulate(trials=1).plan.battle)
    assert ", ".join(map(str, Difficulty(text, measure).conditions)) == conditions


def test_a_risk_of_a_wipe_raises_the_verdict():
    found = [verdict(*figures) for figures in ((0.05, 0), (0.2, 0), (0.2, 0.1), (0.7, 0.3), (0.95, 0.9))]
    assert found == ["trivial", "easy", "hard", "deadly", "overwhelming"]


def test_proposals_differ_and_meet_the_goal_on_dice_that_the_build_never_saw():
    table = RISE.to_dict(defaults=False)
    table["creatures"]["cub"] = {"like": "wolf", "max_hp": 8}
    built = thwack.build(table, "hard", proposals=2, trials=1000, seed=1, workers=1)
    assert len({one.name for one in built.proposals}) == 2
    for proposal in built.proposals:
        party = thwack.simulate(proposal.to_dict()["roster"], trials=2000, seed=99).party
        assert proposal.seed != built.seed
        assert proposal.verdict == verdict(party.hp_lost, party.wipe) == "hard"


def test_a_goal_with_only_a_limit_gets_as_many_foes_as_it_allows():
    battle = roster(hero={"max_hp": 100}, thug={"max_hp": 10})
    built = thwack.build(battle, "hp_lost<=50%", origin="roster", trials=10)
    assert [one.foes for one in built.proposals] == [{"thug": 4}]
    assert built.headline.startswith("Only 1 encounter meets")


def test_nothing_is_tried_that_holds_an_encounter_already_found_too_hard():
    battle = roster(brute={"like": "thug", "max_hp": 30})
    built = thwack.build(battle, "easy", origin="roster", proposals=1, trials=10, seed=1)
    tried = [Counter(dict(foes)) for foes in built.tried]
    assert {"thug": 1} in tried
    assert not any(later > Counter(thug=1) for later in tried[tried.index({"thug": 1}) :])


def test_a_goal_that_nothing_meets_gets_the_closest():
    built = thwack.build(roster(), "easy", foes="thug", trials=10)
    assert (built.proposals, built.closest.foes, built.closest.verdict) == ([], {"thug": 1}, "medium")


def test_the_bestiary_is_filtered_and_the_rulebook_has_its_say():
    party = roster(hero={"level": 5, "max_hp": 60})
    filters = {"type": "undead", "cr": "..1", "without": "zombie", "where": {"size": "medium"}}
    (proposal,) = thwack.build(party, "wipe<=20%", proposals=1, most=3, trials=100, seed=1, **filters).proposals
    foes = [proposal.roster.creatures[name] for name in proposal.foes]
    assert {(one.type, one.size, one.cr <= 1, one.name == "zombie") for one in foes} == {
        ("undead", "medium", True, False)
    }
    assert proposal.rating.cost == sum(one.xp * one.count for one in foes)
    assert proposal.rating.budgets == {"low": 500, "moderate": 750, "high": 1100}


def test_a_whole_turn_includes_one_legendary_action():
    attacks = {"sword": blow(10), "tail": blow(5) | {"cost": "legendary"}}
    battle = roster(hero={"attacks": attacks, "legendary": 3, "max_hp": 1000}, thug={"max_hp": 60})
    ranked = thwack.compare(battle, "hero", "thug", using=["tactics", "sword"])
    found = {row.option: (row.readings["rounds"].value, row.readings["damage"].value) for row in ranked.rows}
    assert found == {"tactics": pytest.approx((4, 15)), "sword": pytest.approx((6, 10))}
    assert battle.simulate(trials=20, seed=1).rounds.mean == 4


@pytest.mark.parametrize("by", [None, "win", "win.party", "win.foes", "wipe.party", "death", "hp.hero", "dealt.thug"])
def test_a_foes_tactics_are_ranked_with_its_best_first(by):
    thug = {"attacks": {"club": blow(100), "slap": blow(1)}, "tactics": ["slap"]}
    ranked = thwack.compare(roster(thug=thug), tactics=["thug: club"], by=by, trials=20, seed=1)
    assert ranked.best == {"party": ["thug: club"]}


def test_foes_are_mixed_only_with_those_that_they_would_be_met_with():

    party = thwack.load("party-5")
    listings = {one.name: one for one in party.system.bestiary.index()}
    for filters in ({}, {"habitat": "sea"}, {"type": "beast"}):
        mixes = Mixes(Foes(party, [(name, 1) for name in party.creatures], True, filters), 4, 12, seed=1)
        dealt = [[listings[name] for name, _ in mixes.deal(3000).members(1)] for _ in range(40)]
        assert any(len(mix) == 2 for mix in dealt)
        assert all(mix[0].habitats & mix[-1].habitats for mix in dealt)
        assert any("Shark" in one.name.title() for mix in dealt for one in mix) == ("habitat" in filters)


def test_one_thing_can_be_tried_ahead_of_the_usual_tactics():
    battle = roster(hero={"attacks": {"sword": blow(10), "bomb": blow(1, uses=1)}})
    ranked = thwack.compare(battle, tactics="hero: bomb first", trials=10, by="rounds")
    assert [(row.option, row.readings["rounds"].value) for row in ranked.rows] == [
        ("as written", 2),
        ("hero: bomb first", 3),
    ]


def test_the_field_is_changed_alike_in_every_command():
    game = roster(
        hero={"speed": 0, "attacks": {"bow": blow(10, range=200)}}, thug={"attacks": {"club": blow(7, reach=5)}}
    )
    few = {"trials": 10, "seed": 1}
    swept = thwack.sweep(game, vary={"field.apart": [10, 150]}, measures="hp_lost", **few)
    assert [cell.readings["hp_lost"].value for cell in swept.cells] == [0.35, 0]
    far = {"set": {"field.apart+": 120}, **few}
    assert thwack.day(game, **far).encounters[0].strength_after == 1
    assert thwack.tune(game, field="thug.max_hp", within=[20], goal="hp_lost<=1%", setting="open", **few).met
    assert thwack.compare(game, variants=[{"field.apart": 150}], **few).rows[0].option == "field.apart=150"
    (proposal,) = thwack.build(game, "win>=50%", origin="roster", proposals=1, most=1, **far).proposals
    assert proposal.readings["hp_lost"].value == 0
    assert tomllib.loads(roster_text(proposal.roster))["field"] == {"apart": 150}


def test_a_proposal_that_is_safe_only_at_a_distance_is_warned_of():
    thug = {"max_hp": 30, "attacks": {"club": blow(50, reach=5)}}
    game = roster(hero={"attacks": {"bow": blow(10, range=500)}}, thug=thug)
    built = thwack.build(game, "under 10% to lose anyone", origin="roster", most=1, set={"field.apart": 400}, trials=10)
    assert "At close quarters, it turns overwhelming: the party wins 0%" in " ".join(built.proposals[0].warnings)
    assert built.to_dict()["proposals"][0]["what_ifs"][-1]["loses_someone"] == 1


def test_what_a_battle_must_use_is_looked_up_after_its_changes():
    hero = {"class": "fighter", "level": 4, "weapons": ["club"], "attacks": {}, "max_hp": 200}
    options = {"using": {"hero": "club x2"}, "trials": 5, "field": "none", "measures": "win"}
    swept = thwack.sweep(roster(hero=hero), vary={"hero.level": [4, 5]}, **options)
    assert [bool(cell.readings) for cell in swept.cells] == [False, True]


def test_tuning_for_a_level_aims_at_the_middle_of_the_health_that_it_costs():
    battle = roster(hero={"max_hp": 100}, thug={"max_hp": 10, "count": 2})  # N thugs deal 7 × N(N - 1) / 2.
    tuned = [thwack.tune(battle, field="thug.count", goal=level, trials=10) for level in ("easy", "Hard", "deadly")]
    assert [(one.goal.number, one.value) for one in tuned] == [(0.175, 3), (0.5, 4), (0.75, 5)]


def test_a_verdict_says_when_only_the_risk_of_a_wipe_has_raised_it():
    hero = {"max_hp": 100, "side": "party", "ac": 20, "attacks": {"x": {"damage": 9}}}
    assassin = {"max_hp": 1, "ac": 10, "attacks": {"x": {"bonus": 3, "damage": 500}}}
    game = {"system": "5e", "creatures": {"hero": hero, "assassin": assassin}}
    built = thwack.build(game, "hard", origin="roster", most=1, trials=2000, seed=1, field="none")
    assert not built.proposals
    assert "hard, by its wipes" in str(built)


def test_a_sweep_says_that_found_tactics_have_luck_of_their_own():
    hero = {"attacks": {"jab": {"damage": 2}, "cut": {"damage": 3}}, "max_hp": 9, "side": "party"}
    game = {"system": "5e", "creatures": {"hero": hero, "rat": {"max_hp": 5, "side": "foes"}}}
    found, written = (
        str(thwack.sweep(game, vary={"rat.max_hp": [4, 5]}, set=orders, trials=10))
        for orders in ({}, {"hero.tactics": "cut", "rat.tactics": []})
    )
    assert ("finds tactics" in found, "finds tactics" in written) == (True, False)


def test_a_goal_that_is_far_off_has_one_value_fought_in_full_although_borrowed_tactics_flatter_the_rest(monkeypatch):
    read, in_full = BattleQuestion.read_until, []

    def flattering(self, cases, measures, is_enough, workers):
        in_full.extend(cases if is_enough is None else ())
        reading = {"win": Reading(0.66, (0.65, 0.67)) if is_enough is None else Reading(0.62, (0.58, 0.66))}
        return [(reading, fights) for _, fights in read(self, cases, measures, is_enough, workers)]

    monkeypatch.setattr(BattleQuestion, "read_until", flattering)
    tuned = thwack.tune(roster(), field="thug.max_hp", goal="win<=1%", trials=10)
    assert (tuned.met, len(in_full), tuned.closest.reading.value) == (False, 1, 0.66)
