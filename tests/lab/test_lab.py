"""Compare, sweep and tune, checked against the odds and simulations that they are made of."""

import csv
import io
import json
import math
from itertools import accumulate
from random import Random

import pytest
from duels import duel
from starters import SYSTEMS, starter

import thwack
from thwack.lab import duels

SAGAS = starter("sagas")


def values(key, given, roster=SAGAS, pair=("knight", "droid"), **options):
    return thwack.sweep(roster, *pair, vary={key: given}, measures="hit", **options).axes[0].values


def test_values_as_people_write_them():
    assert values("bonus", "-2..1") == [-2, -1, 0, 1]
    assert (
        values("bonus", "1..10:4") == values("bonus", "1 .. 10 by 4") == values("bonus", range(1, 11, 4)) == [1, 5, 9]
    )
    assert values("bonus", "3..1:-1") == values("bonus", [3, "+2", 1, 1]) == [3, 2, 1]
    assert values("bonus", "1, 5..6,10") == [1, 5, 6, 10]
    assert values("bonus", "100..300:100") == [100, 200, 300]
    assert values("damage", "1D8-1..3d8-1") == ["1d8-1", "2d8-1", "3d8-1"]
    assert values("damage", "2d8+1..2d8+2") == ["2d8+1", "2d8+2"]
    assert values("types", "[ion,energy],fire") == [["energy", "ion"], ["fire"]]
    assert values("Grip", None) == ["normal", "double", "single"]
    assert values("simultaneous", None) == [False, True]
    assert values("target.resistance.energy", "0..1") == [0, 1]
    assert values("target.dodge", "none,3D+2..3D+3", starter("d6"), ("scout", "trooper")) == ["none", "3D+2", "4D"]
    assert values("advantages", "0..0.5:0.25", starter("hero"), ("ninja", "thug")) == [0, "1/4", "1/2"]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"bonsu": "1..2"}, "Did you mean 'bonus'"),
        ({"target.defence": "1..2"}, "Did you mean 'defense'"),
        ({"bonus": "5..1"}, "is empty"),
        ({"bonus": []}, "no values"),
        ({"bonus": range(3, 3)}, "no values"),
        ({"bonus": None}, "Say which values"),
        ({"bonus": "1..5:0"}, "cannot be 0"),
        ({"bonus": "1-5"}, r"Did you mean 1\.\.5"),
        ({"bonus": "1..x"}, "just one number"),
        ({"damage": "1d6..2d8"}, "just one number"),
        ({"threat": "15..25"}, "too high"),
        ({"target.hp": "60..80"}, "above max_hp"),
        ({"bonus": range(10**18)}, "too high"),
        ({"bonus": "1..1000", "extra": "1..1000"}, "1,000,000 combinations, and the limit is 40,000"),
        ({"bonus": "1", "attack.Bonus": "2"}, "varied twice"),
        ({}, "Name a field"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(vary, message, monkeypatch):
    monkeypatch.setattr(duels, "odds_of_similar", None)
    with pytest.raises(thwack.ThwackError, match=message):
        thwack.sweep(SAGAS, "knight", "droid", vary=vary)


def test_too_many_fights_are_refused():
    with pytest.raises(thwack.LimitError, match="2,000,000,000 fights"):
        thwack.sweep(SAGAS, vary={"droid.level": "1..200"}, trials=10**7)


def test_each_cell_is_that_attacks_odds():
    measures = ["rounds", "median", "damage", "critical", "out_by_3", "never", "massive"]
    vary = {"target.defense": "14..20:3", "special": "none,heavy", "house.stun_steps": None}
    swept = thwack.sweep(SAGAS, "knight", ["trooper", "smuggler"], vary=vary, measures=measures, set={"extra": 2})
    assert len(swept.cells) == 24
    for cell in swept.to_dict()["cells"]:
        odds = SAGAS.odds("knight", cell["values"].pop("target"), set=cell["values"] | {"extra": 2})
        rounds = odds.rounds_to_drop
        exact = [rounds.mean, rounds.median, odds.damage.mean, odds.critical, rounds.cdf[2], 0, odds.chances["massive"]]
        assert cell["measures"] == pytest.approx(dict(zip(measures, exact, strict=True)))


def test_a_fixed_change_may_lean_on_a_varied_one():
    assert values("target.max_hp", "100,120", set={"target.hp": 90}) == [100, 120]


def test_each_cell_is_that_battles_simulation():
    options = {"sides": [["knight"], ["trooper*2"]], "trials": 500, "seed": 4}
    swept = thwack.sweep(SAGAS, vary={"trooper.rifle.bonus": [4, 12]}, measures=["win.foes", "down.knight"], **options)
    for changes, readings in swept.cells:
        foes = SAGAS.simulate(set=changes, **options).sides[1]
        assert readings["win.foes"] == readings["down.knight"] == (foes.win, foes.interval)


def test_never_is_null_in_json_and_empty_in_csv():
    swept = thwack.sweep(starter("d6"), "scout", "walker", vary={"scale": "character,walker"}, measures="rounds")
    assert json.loads(json.dumps(swept.to_dict(), allow_nan=False))["cells"][0]["measures"] == {"rounds": None}
    assert swept.to_csv().startswith("scale,rounds\ncharacter,\nwalker,")
    assert "∞" in str(swept)


def test_names_stay_text_in_a_spreadsheet():
    creature = {"max_hp": 9, "defenses": {"armor": 5}, "attacks": {"@a": {"damage": "1d6"}, "-b": {"damage": "1d8"}}}
    roster = thwack.load({"system": "rise", "creatures": {"=1+1": creature, "+x": creature}})
    results = (
        thwack.compare(roster, "=1+1", "+x"),
        thwack.sweep(roster, "=1+1", ["+x", "=1+1"], using=["@a", "-b"], vary={}),
        thwack.sweep(roster, sides=["=1+1", "+x"], vary={"=1+1.max_hp": [5]}, trials=10),
        roster.simulate(["=1+1", "+x"], trials=10),
    )
    for result in results:
        cells = [cell for row in csv.reader(io.StringIO(result.to_csv())) for cell in row]
        assert any(cell.startswith("'") for cell in cells)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize("system", SYSTEMS)
def test_compare_ranks_every_attack_by_its_exact_odds(system):
    roster = starter(system)
    _, attacker, *targets = roster.creatures
    comparison = thwack.compare(roster, attacker, targets)
    for target in targets:
        attacks = roster.creature(attacker).attacks
        means = {name: roster.odds(attacker, target, using=name).rounds_to_drop.mean or 1e99 for name in attacks}
        ranked = [row.option for row in comparison.rows if row.target == target and row.option in attacks]
        assert ranked == sorted(means, key=means.get)


def test_compare_says_which_is_best():
    def headline(*arguments, **options):
        return thwack.compare(*arguments, **options).headline

    assert headline(starter("rise"), "wizard", ["ogre", "wolf"]) == (
        "Best by rounds to drop: fireball against ogre; acid against wolf"
    )
    assert headline(SAGAS, "knight", "trooper", vary={"house.stun_steps": None}, by="hit") == (
        "saber (house.stun_steps=extra) and saber (house.stun_steps=usual) are equally good against trooper: hit 75.00%"
    )
    assert headline(SAGAS, "knight", "trooper", variants=[{"bonus": 0}], by="hit") == (
        "saber is best against trooper: hit 75.00%, and 25.00% for the next best"
    )
    assert headline(starter("d6"), "scout", "walker").startswith("No option is best against walker")


def test_a_variant_need_suit_only_one_attack():
    comparison = thwack.compare(SAGAS, "smuggler", "trooper", variants=[{"only_type": "piercing"}])
    assert len(comparison.rows) == 3
    assert comparison.notes[0].startswith("blaster (only_type=piercing) is left out.")
    with pytest.raises(thwack.RosterError, match="no stun setting"):
        thwack.compare(SAGAS, "knight", "trooper", variants=[{"stun": True}])


@pytest.mark.parametrize(
    ("field", "goal", "value"),
    [
        ("bonus", "hit=72%", 10),
        ("bonus", "hit=0.74", 11),
        ("bonus", "hit>=70%", 10),
        ("bonus", "hit>70%", 11),
        ("bonus", "hit<=10%", -2),
        ("target.defense", "hit >= 90%", 13),
        ("target.defense", "hit<30%", 26),
        ("special", "damage>=11", "super"),
        ("damage", "damage>=9", "5d8"),
    ],
)
def test_tune_finds_the_edge(field, goal, value):
    tuning = thwack.tune(SAGAS, "knight", "droid", field=field, goal=goal)
    assert (tuning.met, tuning.value) == (True, value)


def test_tune_agrees_with_trying_every_value():
    roster = starter("rise")
    means = {hp: roster.odds("fighter", "ogre", set={"target.max_hp": hp}).rounds_to_drop.mean for hp in range(1, 90)}
    for goal in (2, 4, 9):
        tuning = thwack.tune(roster, "fighter", "ogre", field="target.max_hp", goal=f"rounds={goal}")
        assert tuning.value == min(means, key=lambda hp: abs(means[hp] - goal))


def test_tune_finds_a_goal_that_only_the_middle_of_a_short_range_meets():
    """Damage is massive from 20 to 29, which doubling steps of 1, 2, 4, 8, 16 and 32 pass over."""
    roster = duel("sagas", {}, {"damage": 0, "threat": 21}, {"max_hp": 40, "defense": 0, "threshold": 50})
    assert thwack.tune(roster, "a", "b", field="extra", within="0..60", goal="massive>0").value == 20


def test_tune_finds_a_chance_that_rises_and_then_falls():
    tuning = thwack.tune(SAGAS, "knight", "trooper", field="target.max_hp", goal="catastrophic>=64%")
    assert (tuning.met, tuning.value) == (True, 14)


def tuned_on(monkeypatch, curve, goal, within="0..500"):
    """Tune a bonus of 10, with a made-up curve of it for every measure."""
    monkeypatch.setattr(duels, "odds_of_similar", lambda cases: enumerate(case.attack.bonus for case in cases))
    monkeypatch.setattr(duels, "_value", lambda bonus, name: curve(bonus))
    return thwack.tune(SAGAS, "knight", "droid", field="bonus", goal=goal, within=within)


@pytest.mark.parametrize("seed", range(12))
def test_tune_finds_a_value_whenever_one_is_in_range(monkeypatch, seed):
    chance = Random(seed)
    curve = list(accumulate(chance.choice([-1, 0, 0, 1, 1]) for _ in range(501)))
    curve = [1000.0 + height for height in curve]
    curve[chance.randrange(501)] += chance.choice([-300, 0, 300])
    for goal, best in ((f"rounds>={max(curve)}", max(curve)), (f"damage<={min(curve)}", min(curve))):
        assert curve[tuned_on(monkeypatch, curve.__getitem__, goal).value] == best
    assert not tuned_on(monkeypatch, curve.__getitem__, f"rounds>{max(curve)}").met


def test_tune_climbs_a_peak_in_a_range_too_long_to_try(monkeypatch):
    tuning = tuned_on(monkeypatch, lambda bonus: 1e6 - abs(bonus - 61_234), "rounds>=1000000", within="0..900000")
    assert (tuning.value, len(tuning.tried) < 200) == (61_234, True)


def test_tune_looks_past_a_leap_to_infinity_and_past_a_limit(monkeypatch):
    assert tuned_on(monkeypatch, lambda bonus: math.inf if bonus < 9 else bonus / 10, "rounds=30").value == 300

    def limited(bonus):
        if bonus > 12:
            raise thwack.LimitError("Too big.")
        return 50.0 if bonus == 3 else bonus

    assert tuned_on(monkeypatch, limited, "rounds>=50").value == 3


@pytest.mark.parametrize("seed", range(12))
def test_no_value_beside_a_tuned_battles_answer_is_shown_as_nearer(seed):
    each = {"max_hp": 30, "defense": 12, "threshold": 50, "attacks": {"it": {"damage": "2d6", "bonus": 5}}}
    roster = thwack.load({"system": "sagas", "creatures": {name: each | {"side": name} for name in "ab"}})
    tuning = thwack.tune(roster, field="b.max_hp", goal="win=60%", trials=200, seed=seed, setting="none")
    beside = [one for one in tuning.tried if abs(one.value - tuning.value) <= 2]
    assert abs(tuning.closest.reading.value - 0.6) == min(abs(one.reading.value - 0.6) for one in beside)


def test_tune_finds_the_peak_of_a_simulated_measure():
    """Fights are longest when the sides are evenly matched."""
    roster, options = starter("rise"), {"trials": 40, "seed": 1, "choose": "first", "sides": ["fighter", "ogre"]}
    swept = thwack.sweep(roster, vary={"ogre.max_hp": "1..330:10"}, measures="rounds", **options)
    lengths = {cell.values["ogre.max_hp"]: cell.readings["rounds"].value for cell in swept.cells}
    goal = f"rounds>={max(lengths.values()):.6f}"
    found = thwack.tune(roster, field="ogre.max_hp", within="1..330:10", goal=goal, **options).value
    assert lengths[found] == max(lengths.values())


def test_tune_says_when_no_value_will_do():
    tuning = thwack.tune(SAGAS, "knight", "trooper", field="target.max_hp", goal="rounds=8")
    assert (tuning.met, tuning.value, tuning.to_dict()["value"]) == (False, None, None)
    assert tuning.headline.startswith("No target.max_hp from 1 to 1040 gives rounds = 8")
    assert "trooper starts hurt" in str(tuning)
    assert thwack.tune(SAGAS, "knight", "droid", field="target.hp", goal="rounds=20").tried[-1].value == 70
    assert thwack.tune(SAGAS, "knight", "droid", field="bonus", goal="hit>1%").headline.startswith("Every bonus")


def test_tune_does_not_wander_far_the_wrong_way():
    tuning = thwack.tune(starter("rise"), "fighter", "ogre", field="target.max_hp", goal="rounds=60")
    values = [tried.value for tried in tuning.tried]
    assert sum(value < 52 for value in values) <= 4
    assert len([value for value in values if value > 52 + 256]) <= 9


def test_tune_stops_where_every_fight_is_lost_unless_it_is_given_a_range():
    options = {"field": "ogre.hardness", "goal": "win>100%", "trials": 20, "rounds": 12, "seed": 1, "choose": "first"}
    assert thwack.tune(starter("rise"), **options).tried[-1].value < 70
    assert thwack.tune(starter("rise"), within="0..100:10", **options).tried[-1].value == 100


def test_tune_offers_finer_steps_between_two_numbers_of_dice():
    question = (starter("d6"), "scout", "trooper")
    coarse = thwack.tune(*question, field="target.armor", goal="out=25%")
    (finer,) = (note.rpartition("=")[2] for note in coarse.notes)
    fine = thwack.tune(*question, field="target.armor", goal="out=25%", within=finer)
    assert fine.met
    assert abs(fine.closest.reading.value - 0.25) < abs(coarse.closest.reading.value - 0.25)


def test_tune_aims_and_does_not_go_far_past_the_answer():
    tuning = thwack.tune(starter("rise"), "fighter", "ogre", field="target.max_hp", goal="rounds=40")
    assert tuning.tried[-1].value < 1.2 * tuning.value


def test_tune_says_how_far_it_got_when_it_meets_a_limit(monkeypatch):
    def limited(cases):
        if any(case.target.hp > 80 for case in cases):
            raise thwack.LimitError("Too big.")
        return odds_of_similar(cases)

    odds_of_similar = duels.odds_of_similar
    monkeypatch.setattr(duels, "odds_of_similar", limited)
    with pytest.raises(thwack.LimitError, match=r"At target.max_hp = 86: Too big. The closest before that was 78"):
        thwack.tune(SAGAS, "knight", "droid", field="target.max_hp", goal="rounds=50")


def test_compare_refuses_an_unknown_option():
    with pytest.raises(thwack.ThwackError, match="no option 'sede'"):
        thwack.compare(SAGAS, "knight", "droid", sede=1)
    with pytest.raises(thwack.ThwackError, match="seed: It is for battles"):
        thwack.compare(SAGAS, "knight", "droid", seed=1)


def test_tune_a_battle():
    roster, options = starter("rise"), {"trials": 200, "seed": 1, "sides": ["fighter", "ogre"]}
    found = thwack.tune(roster, field="ogre.max_hp", goal="win>=70%", **options).value
    wins = [roster.simulate(set={"ogre.max_hp": hp}, **options).sides[0].win for hp in (found, found + 1)]
    assert wins[0] >= 0.7 > wins[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "four"}, "is not a goal"),
        ({"goal": "hit=70"}, "Did you mean 70%"),
        ({"goal": "rounds=4%"}, "leave out the %"),
        ({"goal": "round=4"}, "Did you mean 'rounds'"),
        ({"trials": 100}, "It is for battles"),
        ({"sides": ["knight", "droid"]}, "or else the sides"),
    ],
)
def test_bad_tuning(options, message):
    with pytest.raises(thwack.ThwackError, match=message):
        thwack.tune(SAGAS, "knight", "droid", **{"field": "bonus", "goal": "rounds=4"} | options)


def test_an_attack_that_is_only_for_other_targets_is_not_ranked_by_what_is_used_in_its_place():
    cleric = {"side": "party", "class": "cleric", "level": 5, "ac": 15, "spells": ["guiding bolt"]}
    roster = {"system": "5e", "creatures": {"ana": cleric}}
    compared = thwack.compare(roster, "ana", ["ogre", "zombie"], using=["turn undead", "guiding bolt"])
    assert [row.target for row in compared.rows if row.option == "turn undead"] == ["zombie"]
    assert "Left out, as useless against ogre: turn undead." in compared.notes


def test_a_days_foes_are_counted_as_people_say_it_even_if_the_roster_has_none_of_them_in_play():
    ana = {"side": "party", "ac": 15, "max_hp": 30, "attacks": {"sword": {"bonus": 5, "damage": "1d8"}}}
    roster = {"system": "5e", "creatures": {"ana": ana, "rat": {"like": "rat", "count": 0}}}
    played = thwack.day(roster, encounters=["two wolves, rat"], trials=5)
    assert '"wolf*2, rat"' in played.to_csv()


def test_a_day_lists_once_what_an_attack_and_a_feature_share():
    paladin = {"side": "party", "class": "paladin", "level": 5, "ac": 18, "weapons": ["longsword"]}
    played = thwack.day({"system": "5e", "creatures": {"ana": paladin}}, encounters=["ogre"], trials=20, seed=1)
    assert [name for name in played.to_dict()["encounters"][0]["party"][0]["left"] if "smite" in name] == ["free smite"]


def test_a_smite_is_ranked_only_with_its_weapon():
    paladin = {"side": "party", "class": "paladin", "level": 3, "ac": 18, "weapons": ["longsword"]}
    ranked = {row.option for row in thwack.compare({"system": "5e", "creatures": {"ana": paladin}}, "ana", "rat").rows}
    assert {name for name in ranked if "smit" in name} == {"longsword smiting"}
