import pytest
from duels import Game

import thwack
from thwack import RosterError

GAME = Game("rise", {}, {"damage": "1d8"}, {"max_hp": 50, "defenses": {"armor": 6}})
DICE = {"multiply": "dice"}


def test_attack_hits_on_reaching_the_defense():
    accurate = {"a": {"accuracy": 3}, "x": {"accuracy": -1}}
    assert GAME.attack(**accurate, attack=[4], damage=[1]).hit
    assert GAME.attack(**accurate, attack=[3]).multiple == 0
    assert GAME.attack(b={"defenses": {"armor": 23}}, attack=[10, 10, 3], damage=[1]).multiple == 1


def test_attack_names_the_missing_defense():
    with pytest.raises(RosterError, match=r"b has no defenses.reflex, which the rule rise.attack needs"):
        GAME.attack(x={"against": "reflex"})


def test_attack_odds_match_the_games_own_calculator():
    assert GAME.odds().hit == pytest.approx(0.5)
    assert GAME.odds(b={"defenses": {"armor": 16}}).hit == pytest.approx(0.05)
    assert round(GAME.odds(x={"damage": "1d6"}, b={"defenses": {"armor": 0}}).damage.mean, 3) == 3.889


@pytest.mark.parametrize(
    ("faces", "tags", "multiple"),
    [([10, 5], [], 1), ([10, 6], [], 2), ([10, 10, 6], [], 3), ([10, 3], ["keen"], 1), ([10, 4], ["keen"], 2)],
)
def test_critical_for_each_full_ten(faces, tags, multiple):
    result = GAME.attack(x={"tags": tags}, attack=faces, damage=[4])
    assert (result.multiple, result.critical, result.damage) == (multiple, multiple > 1, 4 * multiple)


def test_critical_keen_does_not_help_to_hit():
    assert not GAME.attack(x={"tags": ["keen"]}, attack=[5]).hit


@pytest.mark.parametrize(
    ("attack", "added"),
    [
        ({}, 2),
        ({"magical": True}, -2),
        ({"tags": ["heavy"]}, 5),
        ({"tags": ["heavy"], "hands": 1}, 2),
        ({"tags": ["versatile_grip"]}, 2),
        ({"hands": 2}, 2),
        ({"hands": 2, "tags": ["heavy"]}, 5),
        ({"hands": 2, "tags": ["Versatile Grip", "shiny"]}, 5),
        ({"hands": 2, "tags": ["heavy"], "power": "half"}, 2),
        ({"power": "full"}, 5),
        ({"power": "none"}, 0),
    ],
)
def test_strike_power(attack, added):
    assert GAME.attack({"mundane_power": 5, "magical_power": -3}, attack, attack=[6], damage=[8]).damage == 8 + added


def test_weapon_multiplier_multiplies_the_dice_alone():
    attack = {"damage": "1d8+1", "weapon_multiplier": 3, "extra": "2"}
    assert GAME.attack({"mundane_power": 4}, attack, attack=[6], damage=[5]).damage == 15 + 1 + 2 + 2


def test_extra_is_multiplied_with_the_rest_and_skips_indirect_damage():
    empowered, attack = {"extra_damage": "1d4+1"}, {"extra": "1d6", "extra_multiplier": 2}
    assert GAME.attack(empowered, attack, attack=[10, 6], damage=[1], extra=[6, 4]).damage == (1 + 11 * 2) * 2
    assert GAME.attack(empowered, attack | {"indirect": True}, attack=[6], damage=[1]).damage == 1


def test_multiply_total_or_dice():
    attack = {"damage": "1d8+1", "multiplier": 2}
    assert GAME.attack(x=attack, attack=[10, 6], damage=[3]).damage == 16
    assert GAME.attack(x=attack, house=DICE, attack=[10, 6], damage=[1, 2, 3, 4]).damage == 14
    both = GAME.attack(
        {"extra_damage": "1d4"}, {"extra": "1d6"}, house=DICE, attack=[10, 6], damage=[1, 1], extra=[6, 5, 4, 3]
    )
    assert both.damage == 20


def test_miss_deals_half():
    result = GAME.attack(x={"half_on_miss": True, "multiplier": 3, "repeats": True}, attack=[1], damage=[5])
    assert (result.hit, result.damage, result.target.hp, result.target.pending_damage) == (False, 7, 43, 0)
    assert GAME.attack(x={"tags": ["impact"]}, attack=[2], damage=[5]).damage == 2
    assert GAME.attack(x={"tags": ["impact"]}, attack=[1]).damage == 0


@pytest.mark.parametrize("cover", ["cover", "improved_cover"])
@pytest.mark.parametrize("attack", [{"half_on_miss": True}, {"tags": ["impact"]}])
def test_cover_takes_a_miss_that_would_deal_half(cover, attack):
    covered, attack = {"effects": [cover], "defenses": {"mental": 6}}, attack | {"against": "mental", "damage": 8}
    assert [GAME.attack(x=attack, b=covered, attack=[face]).damage for face in (5, 6)] == [0, 8]
    assert 4 not in GAME.odds(x=attack, b=covered).damage.pmf


@pytest.mark.parametrize(
    ("damage", "dealt"),
    [
        ("1d6 + power", 4 + 5),
        ("1d6+2 Fire damage plus half your power.", 4 + 2 + 2),
        ("1d6 damage + full magical power", 4 + 9),
        ("1d6 + half power fire damage", 4 + 2),
    ],
)
def test_strike_power_may_be_written_in_the_damage(damage, dealt):
    roster = GAME.roster({"mundane_power": 5, "magical_power": 9}, {"damage": damage, "tags": ["heavy"]})
    for one in (roster, thwack.load(roster.to_dict())):
        assert one.attack("a", "b", dice={"attack": [6], "damage": [4]}).damage == dealt


def test_strike_power_that_is_given_two_ways_is_refused():
    with pytest.raises(RosterError, match="already says"):
        GAME.roster(x={"damage": "1d6 + half power", "power": "full"})


def test_minimum_comes_after_multiplying_and_before_hardness():
    assert GAME.attack(x={"damage": "1d8-4", "multiplier": 3}, attack=[6], damage=[2]).damage == 1
    assert GAME.attack(x={"half_on_miss": True}, attack=[1], damage=[1]).damage == 1
    assert GAME.attack(x={"damage": "1d8-4"}, b={"hardness": 2}, attack=[6], damage=[2]).damage == 0


def test_repeat_has_its_own_dice_and_no_extra_damage():
    attack, target = {"repeats": True, "extra": "5"}, {"hardness": 1, "pending_damage": 2}
    after = GAME.attack(x=attack, b=target, attack=[10, 6], damage=[1], repeat=[4]).target
    assert (after.hp, after.pending_damage) == (50 - 11, 2 + 7)


def test_turn_takes_pending_damage():
    after = GAME.turn({"hp": 4, "pending_damage": 4, "hardness": 9})
    assert (after.hp, after.pending_damage, after.out) == (0, 0, True)
    assert not GAME.turn({"hp": 5, "pending_damage": 4}).out


def test_direct_damage_and_healing():
    assert GAME.act("damage", {"hardness": 5}, {"amount": 60}).hp == -10
    assert GAME.act("heal", {"hp": 45}, {"amount": 9}).hp == 50


HERO = {"character": True, "max_hp": 21, "hp": 2}
FIVE = {"armor": 6, "brawn": 6, "fortitude": 6, "reflex": 6, "mental": 6}


def dealt(damage, b=None, x=None, a=None, **dice):
    return GAME.attack(a, {"damage": damage} | (x or {}), b, attack=[6], **dice)


@pytest.mark.parametrize("against", [["armor", "reflex"], "Armor and Reflex", "reflex, armor"])
def test_attack_against_several_defenses_must_reach_them_all(against):
    both = {"x": {"against": against, "damage": 3}, "b": {"defenses": {"armor": 3, "reflex": 7}}}
    assert (GAME.attack(**both, attack=[6]).multiple, GAME.attack(**both, attack=[10, 6]).multiple) == (0, 1)


def test_injury_inflicts_its_effect_from_the_injury_point():
    def effects(damage, **b):
        return list(dealt(damage, b, {"on_injury": "slowed"}).target.active_effects)

    assert (effects(9, injury_point=40), effects(10, injury_point=40)) == ([], ["slowed"])
    assert effects(49) == effects(3, hp=5, injury_point=40, hardness=3) == []


def test_penalty_comes_off_once_before_multiplying_and_halving():
    sick = {"damage_penalty": 3}
    assert GAME.attack(sick, {"damage": 10}, attack=[10, 6]).damage == 14
    assert GAME.attack(sick, {"damage": 10, "half_on_miss": True}, attack=[1]).damage == 3
    assert dealt(2, a=sick).damage == 1
    repeated = dealt(10, x={"repeats": True}, a=sick)
    assert (repeated.damage, repeated.target.pending_damage) == (7, 10)


@pytest.mark.parametrize("fire", [{"damage": 5, "tags": ["Fire"]}, {"damage": "5 fire"}])
def test_tags(fire):
    assert GAME.attack(x=fire | {"half_on_miss": True}, b={"immune": ["fire"]}).damage == 0
    assert GAME.attack(x=fire, b={"immune": ["cold"], "vulnerable": ["fire"]}, attack=[2]).hit
    assert not GAME.attack(x=fire, b={"vulnerable": ["fire"]}, attack=[1]).hit
    assert GAME.attack(x=fire, b={"vulnerable": ["fire"]}, attack=[10, 2]).critical


@pytest.mark.parametrize(("hp", "wounds"), [(0, 0), (-1, 1), (-10, 1), (-11, 2), (-20, 2), (-21, 3)])
def test_vital_wounds_come_below_zero_and_at_each_full_half(hp, wounds):
    after = dealt(2 - hp, HERO, **{"vital": [10] * wounds} if wounds else {}).target
    assert (after.hp, after.vital_wounds, after.vital_rolls, after.out) == (hp, wounds, (6, 8, 10)[3 - wounds :], False)


def test_vital_wounds_count_afresh_when_its_turn_starts():
    below = HERO | {"hp": -2, "vital_rolls": [10]}
    assert dealt(3, below).target.vital_wounds == 1
    assert GAME.then("start_turn", GAME.roster(b=below).creature("b")).hp == 0
    assert dealt(1, below | {"hp": 0}, vital=[5]).target.vital_rolls == (3, 10)
    monster = dealt(5, HERO | {"character": False}).target
    assert (monster.out, GAME.then("start_turn", monster).hp) == (True, -3)


def test_vital_wounds_follow_direct_and_repeated_damage():
    assert GAME.act("damage", HERO, {"amount": 3}, vital=[9]).vital_rolls == (9,)
    assert GAME.turn(HERO | {"pending_damage": 3}, vital=[9]).vital_rolls == (9,)


@pytest.mark.parametrize(
    ("rolls", "lower"),
    [
        ([5], dict.fromkeys(FIVE, 1)),
        ([6, 6], {"brawn": 4}),
        ([7], {"fortitude": 2}),
        ([8, 9], {"reflex": 2, "mental": 2}),
        ([2, 3, 4, 10], {}),
    ],
)
def test_vital_roll_lowers_defenses(rolls, lower):
    for name in FIVE:
        odds = GAME.odds(x={"against": name}, b={"defenses": FIVE, "vital_rolls": rolls})
        assert odds.hit == pytest.approx(0.5 + lower.get(name, 0) / 10)


def test_vital_roll_of_two_costs_accuracy_and_one_faints_while_injured():
    assert dealt(3, HERO, vital=[2]).target.vital_accuracy == 1
    assert not GAME.attack({"vital_rolls": [2, 2]}, attack=[7]).hit
    faint = HERO | {"injury_point": 8, "vital_rolls": [1]}
    assert [GAME.act("heal", faint, {"amount": amount}).out for amount in (6, 7)] == [True, False]
    assert dealt(3, HERO | {"injury_point": 8}, vital=[1]).target.unconscious


@pytest.mark.parametrize(
    ("face", "unconscious", "dead"), [(9, False, False), (8, True, False), (3, True, False), (2, False, True)]
)
def test_vital_roll_loses_two_for_each_earlier_wound(face, unconscious, dead):
    after = dealt(3, HERO | {"vital_wounds": 4}, vital=[face]).target
    assert (after.vital_rolls, after.unconscious, after.dead, after.out) == ((face - 8,), unconscious, dead, face < 9)


def test_vital_roll_kills_in_ten_rounds_unless_treated():
    fallen = dealt(3, HERO | {"vital_wounds": 1}, vital=[2]).target
    for _ in range(9):
        fallen = GAME.then("turn", fallen)
    assert (fallen.dead, GAME.then("turn", fallen).dead) == (False, True)
    treated = GAME.then("turn", GAME.act("treat", HERO | {"vital_rolls": [0], "rounds_to_live": 1}))
    assert (treated.dead, treated.unconscious) == (False, True)


def test_vital_roll_odds_and_huge_damage():
    sure = {"x": {"damage": 3, "accuracy": 5, "multiplier": 1}, "b": HERO | {"max_hp": 1000, "vital_wounds": 3}}
    assert GAME.odds(**sure).out == pytest.approx(0.6)
    assert dealt(100_000, HERO, vital=[10] * 9).target.dead


def test_a_second_lethal_wound_gives_no_more_rounds_to_live():
    dying = HERO | {"vital_rolls": [0], "rounds_to_live": 4}
    assert dealt(3, dying, vital=[2]).target.rounds_to_live == 4


def test_vital_roll_state_survives_a_roster():
    roster = GAME.roster(b=HERO | {"vital_rolls": [7, -2, 1], "injury_point": 9})
    assert (roster.creature("b").vital_wounds, roster.creature("b").rounds_to_live) == (3, 10)
    assert thwack.load(roster.to_dict()).creatures == roster.creatures
    assert roster.creature("b").edit({"vital_wounds": 1}).summary() == "2/21 hp, injured, 1 vital wound (rolled 7)"


def test_subdual_deals_half_and_costs_stamina_in_place_of_wounds():
    result = dealt(27, HERO, {"subdual": True})
    assert (result.damage, result.stamina_lost, result.target.vital_wounds) == (13, 6, 0)
    assert dealt(5, HERO, {"subdual": True}).stamina_lost == 0
    assert GAME.then("turn", dealt(4, HERO, {"subdual": True, "repeats": True}).target).summary() == "-2/21 hp"


def test_hazard():
    assert GAME.hazard("1d6+2 fire", {"hardness": 3}, rolled=[4]).hp == 47
    assert GAME.hazard("9 fire", {"immune": ["fire"]}).hp == 50
    assert GAME.hazard("3", HERO, vital=[4]).vital_wounds == 1
    assert GAME.hazard("3 subdual", HERO).vital_wounds == 0


def test_rest():
    worn = HERO | {"vital_rolls": [5, -1], "effects": ["slowed", "cover"]}
    short, long = GAME.rest(worn, long=False), GAME.rest(worn, long=True)
    assert (short.hp, short.vital_rolls, short.unconscious, list(short.active_effects)) == (
        21,
        (-1, 5),
        True,
        ["cover"],
    )
    assert (long.vital_wounds, long.vital_rolls, long.out, long.vital_armor) == (1, (5,), False, 1)


@pytest.mark.parametrize(("to_hit", "targets", "damage"), [(6, 3, 11), (16, 3, 22), (16, 1, 11)])
def test_an_areas_called_damage_is_a_plain_hits(to_hit, targets, damage):
    assert GAME.called({"to_hit": to_hit, "damage": 11}, x={"targets": targets}).damage == damage


def test_called_totals():
    strong = {"a": {"accuracy": 4, "mundane_power": 8, "damage_penalty": 1}, "b": {"hardness": 1}}
    assert [GAME.called({"to_hit": n, "damage": 9}, **strong).multiple for n in (5, 6, 15, 16)] == [0, 1, 1, 2]
    assert GAME.called({"critical": True, "damage": 9}, **strong).damage == 8
    assert GAME.called({"to_hit": 26}, **strong, damage=[2]).damage == 3 * (2 + 4 - 1) - 1
    assert GAME.called({"to_hit": 2, "damage": 9}, x={"tags": ["impact"]}).damage == 4


def test_odds_follow_repeated_damage_on_a_character_to_its_end():
    character = {"character": True, "max_hp": 30, "injury_point": 10}
    once, twice = (
        GAME.odds(a={"accuracy": 3, "mundane_power": 6}, x={"repeats": repeats}, b=character).rounds_to_drop
        for repeats in (False, True)
    )
    assert twice.never == 0
    assert once.mean / 2 < twice.mean < once.mean


def exerting(stamina):
    return {"counters": {"stamina": stamina}, "features": {"desperate_exertion": {"unasked": True}}}


def test_exertion_spends_two_stamina_to_roll_a_miss_again_at_plus_two():
    result = GAME.attack(exerting(3), attack=[5, 4], damage=[1])
    assert (result.hit, result.value.attacker.left_of("stamina")) == (True, 1)
    assert not GAME.attack(exerting(3), attack=[5, 3]).hit
    assert not GAME.attack(exerting(1), attack=[5]).hit
    assert GAME.called({"to_hit": 5}, exerting(2), attack=[10, 4], damage=[1]).critical
    assert GAME.odds(exerting(2)).hit == pytest.approx(0.5 + 0.5 * 0.7)


@pytest.mark.parametrize("concealed", [{"effects": ["concealed"]}, {"concealed": True}])
def test_concealment_misses_one_time_in_five(concealed):
    assert not GAME.attack(exerting(2), b=concealed, concealment=[2]).hit
    assert GAME.attack(b=concealed, concealment=[3], attack=[6], damage=[1]).hit
    assert GAME.odds(b=concealed).hit == pytest.approx(0.8 * 0.5)


@pytest.mark.parametrize(
    ("attack", "distance", "hit"),
    [
        ({}, 5, 0.1),
        ({}, 10, 0.5),
        ({}, 90, 0.5),
        ({}, 95, 0.1),
        ({}, None, 0.5),
        ({"tags": ["thrown"]}, 5, 0.5),
        ({"range": 120, "power": "half"}, 5, 0.5),
        ({"range": 120, "power": "half"}, 95, 0.5),
    ],
)
def test_range(attack, distance, hit):
    assert GAME.odds(x={"range": "90/270", "distance": distance} | attack).hit == pytest.approx(hit)
