"""What a fight and a day cost, in battles plain enough to work out by hand."""

import pytest
from plain_battles import blow, roster
from starters import starter

import thwack


def day(source, *steps, trials=20, **options):
    return thwack.day(source, steps, trials=trials, seed=1, **options)


def hit_points(result):
    return [one.party[0].hp for one in result.encounters]


def test_costs_and_strength_by_round():
    result = roster(hero={"hp": 18}).simulate(trials=30)
    party, foes = result.sides
    assert (party.hp_lost, party.wipe, party.death, foes.hp_lost, foes.wipe) == (0.35, 0, 0, 1, 1)
    assert party.strength.mean == party.strength.low == party.strength.high == [0.9, 0.55, 0.55]
    assert foes.strength.mean == [1, 0.5, 0]
    assert (result.creatures[0].hp_spent, result.creatures[0].dealt, result.creatures[0].taken) == (7, 20, 7)
    assert result.headline.endswith("It loses 35% of its hit points")
    assert "hp_lost,party,0.35,0.35,0.35" in result.to_csv()


def test_the_chart_of_strength_ends_where_the_fights_do():
    result = starter("rise").simulate(trials=1500, seed=1, rounds=3)
    for side in result.sides:
        assert side.strength.mean[0] - side.strength.mean[3] == pytest.approx(side.hp_lost, abs=2e-4)
        assert side.strength.low[2] < side.strength.mean[2] < side.strength.high[2]


def test_focused_fire_is_the_same_battle_with_the_foes_on_the_weakest():
    friend = {"like": "hero", "max_hp": 5, "character": False}
    battle = roster(thug={"initiative": 30, "max_hp": 10}, friend=friend)
    result = battle.simulate(trials=600, seed=1)
    before = result.to_csv()
    assert result.creatures[1].name == "friend"
    assert (result.creatures[1].down, result.focused.creatures[1].down) == (pytest.approx(0.5, abs=0.08), 1)
    assert result.to_csv() == before == battle.simulate(trials=600, seed=1).to_csv()
    assert battle.simulate(trials=10, targeting="focus").to_dict()["focused"] is None


def test_wounds_carry_through_a_day_until_the_party_breaks():
    result = day(roster(), times=4)
    assert hit_points(result)[:3] == [13, 6, 0]
    assert [(one.reached, one.through) for one in result.encounters] == [(1, 1), (1, 1), (1, 0), (0, 0)]
    assert (result.breaks_at, result.through, result.wipe) == (3, 0, 1)
    assert "breaks most often at encounter 3 (thug)" in str(result)


def test_a_rest_heals_only_a_party_that_won():
    assert hit_points(day(roster(), "thug", "thug", "long", "thug")) == [13, 6, 13]
    assert day(roster(), "thug*3", "long", "thug").encounters[1].reached == 0


@pytest.mark.parametrize(("between", "second"), [((), 13), (("short",), 13), (("long",), 20)])
def test_what_is_spent_stays_spent(between, second):
    hero = {"counters": {"bombs": 1}, "attacks": {"bomb": blow(20, spends="bombs"), "sword": blow(10)}}
    result = day(roster(hero=hero), "thug", *between, "thug")
    assert hit_points(result) == [20, second]
    assert result.encounters[0].party[0].left == {"bombs": 0}


def test_a_short_rest_restores_what_it_names_and_recharging_needs_none():
    limited = {"attacks": {"bomb": blow(20, uses=1), "sword": blow(10)}, "short_rest": ["bomb"]}
    assert hit_points(day(roster(hero=limited), "thug", "short", "thug", "thug")) == [20, 20, 13]
    recharging = {"attacks": {"bomb": blow(20, recharge=6), "sword": blow(10)}}
    assert hit_points(day(roster(hero=recharging), times=3)) == [20, 20, 20]


@pytest.mark.parametrize(("clock", "second"), [({}, 12), ({"lasts": 50}, 19)])
def test_only_an_effect_with_no_clock_outlasts_its_fight(clock, second):
    effects = {"curse": {"add": {"attack.damage": "-5"}, **clock}}
    hag = {"like": "thug", "max_hp": 15, "attacks": {"club": blow(1, inflicts="curse")}}
    battle = roster(effects=effects, hag=hag, thug={"max_hp": 10})
    assert hit_points(day(battle, "hag", "thug")) == [19, second]


def dies_despite_first_aid(passed=0, failed=0):
    """After each death save, first aid fails on 9 faces of the d20."""
    if passed == 3 or failed >= 3:
        return failed >= 3
    after = [(0.5, passed + 1, failed), (0.4, passed, failed + 1), (0.05, passed, failed + 2)]
    return (0.45 if passed or failed else 1) * sum(chance * dies_despite_first_aid(*saves) for chance, *saves in after)


def test_the_fallen_are_lifted_after_a_win_or_else_roll_for_their_lives():
    def after(**hero):
        friend = {"side": "party", "max_hp": 5, "ac": 10, "initiative": 1}
        thug = {"initiative": 30, "max_hp": 10, "targeting": "weakest"}
        return day(roster(hero={"tactics": ["sword"]} | hero, thug=thug, friend=friend), trials=4000)

    healed = after(actions={"salve": {"heal": "3", "uses": 1}}, tactics=["sword", "salve if ally_down"])
    assert healed.death == 0
    assert healed.encounters[0].party[0].left["salve"] < 0.1  # It is kept only if the friend gets up on a 20.
    assert after().death == pytest.approx(dies_despite_first_aid(), abs=0.012)


@pytest.mark.parametrize("system", ["5e", "d6", "elemental", "hero", "rise", "sagas"])
def test_a_day_of_one_encounter_is_the_simulation_and_it_goes_on_in_every_system(system):
    options = {"trials": 200, "seed": 1, "rounds": 8, "field": "none", "choose": "first"}
    alone, party = thwack.day(starter(system), **options), starter(system).simulate(**options).party
    assert (alone.through, alone.loses_someone) == (party.win, party.loses_someone)
    first, second = thwack.day(starter(system), times=2, rest="short", **options).encounters
    assert first.through == second.reached
    assert second.through <= first.through
    assert second.death >= first.death


def test_a_day_takes_foes_from_the_bestiary():
    assert [one.foes for one in day(roster(), "giant rat*2,thug", "Wolf").encounters] == ["giant rat*2, thug", "wolf"]


def test_a_day_says_how_it_goes_under_focused_fire_and_what_was_not_played():
    friend = {"side": "party", "max_hp": 7, "ac": 10, "initiative": 1}
    battle = roster(friend=friend, thug={"not_played": ["Grapple"]}, bully={"like": "thug"})
    result = day(battle, "thug", "bully", trials=400)
    assert result.to_dict()["focused"]["death"] == day(battle, "thug", "bully", trials=400, targeting="weakest").death
    assert result.focused.death > result.death
    assert str(result).count(": Grapple") == 2
    assert result.encounters[1].not_played == {"bully": ["Grapple"]}
