from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from duels import Game, Skirmish
from generic import assert_likely
from starters import starter

import thwack
from thwack import RosterError, RuleError
from thwack.engine.turn import phases
from thwack.fight import Fight
from thwack.systems.d6.fields import SCALES

GAME = Game("d6", {}, {"damage": "5D", "skill": "1D", "difficulty": 1}, {"strength": "3D"})


def scaled(damage, weapon, target, **house):
    roster = GAME.roster(x={"damage": damage, "scale": weapon}, b={"scale": target}, house=house)
    return roster.attack("a", "b", seed=1).scaled_damage


def by_margin(margin, **target):
    roster = GAME.roster(x={"damage": "6D"}, b=target, house={"wild_die": False})
    result = roster.attack("a", "b", totals={"damage": 10 + margin, "resist": 10})
    assert (result.margin, bool(str(result))) == (margin, True)
    return result.target


def test_scale_works_in_pips():
    assert [scaled(code, "character", "speeder") for code in ("4D", "2D+2", "0D+2")] == ["1D+1", "0D+2", "0D"]
    assert scaled("2d6+4", "speeder", "speeder") == "3D+1"
    result = GAME.attack(x={"damage": "2D"}, b={"scale": "walker"}, house={"scale_to_hit": False}, attack=[3])
    assert (result.hit, result.damage, result.margin) == (True, 0, None)


def test_scale_table_house_rule_is_consistent():
    sizes = dict(zip(SCALES, (1, 3, 9, 27, 81, 729), strict=True))
    for weapon, target in product(SCALES, SCALES):
        factor = Fraction(sizes[weapon], sizes[target])
        assert scaled(f"{factor.denominator}D", weapon, target, scale_table="consistent") == f"{factor.numerator}D"


def test_wild_die_explodes_and_flags_a_one():
    result = GAME.attack(x={"damage": "2D"}, attack=[2], damage=[6, 6, 6, 1], resist=[5, 6, 6])
    assert (result.damage, result.complication) == (19, False)
    result = GAME.attack(x={"damage": "2D"}, attack=[2], damage=[1, 6], resist=[5, 6, 6])
    assert (result.damage, result.complication) == (7, True)
    tame = GAME.attack(x={"damage": "1D"}, house={"wild_die": False}, attack=[1], damage=[6], resist=[6, 6, 6])
    assert (tame.damage, tame.complication) == (6, False)


def test_attack_hits_on_reaching_the_dodge_or_difficulty():
    harmless = {"damage": "0D", "skill": "2D+1"}
    assert [GAME.attack(x=harmless | {"difficulty": "short"}, attack=[4, last]).hit for last in (4, 5)] == [False, True]
    dodging = [GAME.attack(x=harmless, b={"dodge": "1D+2"}, attack=[2, 2], dodge=[face]).hit for face in (3, 4)]
    assert dodging == [True, False]


@pytest.mark.parametrize(
    ("target", "difficulty", "dodges"),
    [
        ({"dodge": "3D"}, 10, True),
        ({"dodge": "3D"}, 11, False),
        ({"dodge": "4D+1"}, 15, True),
        ({"dodge": "4D+1", "status": "wounded"}, 15, False),
    ],
)
def test_attack_is_dodged_only_when_that_would_help(target, difficulty, dodges):
    roster = GAME.roster(x={"difficulty": difficulty}, b=target)
    assert ("dodge" in roster.attack("a", "b", seed=1).rolls) == dodges


def test_attack_at_long_range_is_no_easier_for_a_poor_dodge():
    shot = {"skill": "3D", "difficulty": "long"}
    assert GAME.odds(x=shot, b={"dodge": "3D"}).hit == pytest.approx(GAME.odds(x=shot).hit)
    assert round(GAME.odds(x=shot).hit, 4) == 0.0387


def test_attack_is_dodged_when_the_roll_is_entered_and_no_other_dice_are_due():
    shot, target = {"damage": "0D", "skill": "2D", "difficulty": 20}, {"dodge": "1D"}
    assert GAME.attack(x=shot, b=target, attack=[2, 2], dodge=[4]).hit
    assert not GAME.attack(x=shot | {"scale": "speeder"}, b=target, attack=[5, 5], dodge=[2, 2]).hit


def duellists(**target):
    harmless = {"damage": "0D", "skill": "3D", "difficulty": 5}
    attacks = {"gun": harmless, "fist": harmless | {"damage": "STR"}, "cannon": harmless | {"scale": "speeder"}}
    a = {"strength": "0D", "attacks": attacks}
    b = {"strength": "3D", "dodge": "2D", "attacks": {"gun": harmless}} | target
    return {"system": "d6", "creatures": {"a": a | {"initiative": 2}, "b": b | {"initiative": 1}}}


@pytest.fixture
def duel(tmp_path):
    return lambda **target: Fight.start(thwack.load(duellists(**target)), tmp_path / "duel.fight")


def shoot(fight, attacker, using, **dice):
    (event,) = fight.attack(attacker, "b" if attacker == "a" else "a", using=using, dice=dice).events
    assert event["rolls"] == dice
    return event["hit"]


def test_reaction_is_rolled_once_and_stands_until_its_turn_starts(duel):
    fight = duel()
    assert not shoot(fight, "a", "gun", attack=[3, 3, 2], dodge=[5, 4])
    assert (shoot(fight, "a", "gun", attack=[3, 3, 2]), shoot(fight, "a", "fist", attack=[3, 3, 3])) == (False, True)
    fight.next()
    assert shoot(fight, "a", "gun", attack=[2, 1, 1], dodge=[2, 2])


def test_reaction_costs_a_die_for_each_of_the_two_in_the_next_turn_alone(duel):
    fight = duel(parry="3D")
    shoot(fight, "a", "gun", attack=[2, 2, 2], dodge=[2, 2])
    assert not shoot(fight, "a", "fist", attack=[5, 5, 4], dodge=[5, 5, 5])
    assert (shoot(fight, "a", "gun", attack=[2, 1, 1]), shoot(fight, "a", "fist", attack=[5, 5, 4])) == (True, False)
    fight.next()
    shoot(fight, "b", "gun", attack=[3])
    fight.next()
    fight.next()
    shoot(fight, "b", "gun", attack=[3, 3, 3])


def test_reaction_that_stands_gains_and_loses_the_dice_for_scale(duel):
    fight = duel()
    assert not shoot(fight, "a", "cannon", attack=[5, 5, 5], dodge=[4, 4, 4, 4])
    assert [shoot(fight, "a", "gun", attack=[3, 3, last]) for last in (2, 3)] == [False, True]
    assert not shoot(fight, "a", "cannon", attack=[5, 5, 5])


def test_reaction_that_stands_is_never_less_than_its_dice_could_show(duel):
    fight = duel()
    assert shoot(fight, "a", "cannon", attack=[2, 1, 1], dodge=[1, 1, 1, 1])
    assert "against the dodge that stands, 2:" in str(fight.attack("a", "b", using="gun", seed=1))


def test_reaction_odds_of_two_shots_against_one_dodge():
    volley = {"actions": {"volley": {"does": ["x", "x"]}}}
    roster = GAME.roster(volley, {"skill": "2D", "damage": "0D"}, {"dodge": "1D"}, {"wild_die": False})
    both_miss = sum(((dodge - 1) / 6) ** 2 for dodge in range(1, 7)) / 6
    assert roster.odds("a", "b", using="volley").hit == pytest.approx(1 - both_miss)


def test_reaction_odds_of_a_volley_with_wild_dice():
    volley, sturdy = {"actions": {"volley": {"does": ["x", "x"]}}}, {"dodge": "3D", "strength": "4D"}
    roster = GAME.roster(volley, {"skill": "4D", "damage": "3D"}, sturdy)
    odds, chance = roster.odds("a", "b", using="volley"), Random(1)
    damages = [roster.attack("a", "b", using="volley", seed=chance).damage for _ in range(600)]
    assert sum(odds.damage.pmf.values()) == pytest.approx(1)
    for least in (1, 12, 24):
        expected = sum(p for damage, p in odds.damage.pmf.items() if damage >= least)
        assert_likely(sum(damage >= least for damage in damages), 600, expected, f"{least} or more")


def test_to_hit_follows_the_weapons_scale():
    harmless = {"damage": "0D", "difficulty": 5}
    assert GAME.attack(x=harmless, b={"scale": "speeder"}, attack=[2, 2, 1]).hit
    rifle = harmless | {"scale": "speeder", "skill": "2D"}
    assert [GAME.attack(x=rifle, attack=[4, 4], dodge=[2, last]).hit for last in (1, 2)] == [True, False]
    assert GAME.attack(x=rifle, b={"dodge": "1D+2"}, attack=[4, 4], dodge=[2, 2, 2]).hit
    assert GAME.attack(x=rifle, house={"scale_to_hit": False}, attack=[3, 2]).hit


@pytest.mark.parametrize(
    ("state", "dice"),
    [
        ({"status": "wounded"}, 3),
        ({"status": "wounded_twice", "stunned": True}, 1),
        ({"vehicle": True, "status": "heavy"}, 4),
    ],
)
def test_penalty(state, dice):
    harmless = {"damage": "0D", "skill": "4D"}
    assert GAME.attack(state, harmless, state | {"dodge": "4D"}, attack=[2] * dice, dodge=[2] * dice).hit


def test_penalty_stops_at_no_pips_before_scale_dice():
    hurt, harmless = {"status": "wounded_twice"}, {"damage": "0D", "skill": "1D+2"}
    assert not GAME.attack(hurt, harmless).hit
    assert GAME.attack(hurt, harmless, {"scale": "speeder"}, attack=[1, 1]).hit


@pytest.mark.parametrize(
    ("margins", "status", "vehicle"),
    [
        ((-1, 0, 3), "healthy", "undamaged"),
        ((4, 8), "wounded", "light"),
        ((9, 12), "incapacitated", "heavy"),
        ((13, 15), "mortally_wounded", "severe"),
        ((16,), "dead", "destroyed"),
    ],
)
def test_wound_by_margin(margins, status, vehicle):
    for margin in margins:
        person, speeder = by_margin(margin), by_margin(margin, vehicle=True)
        assert (person.status, speeder.status) == (status, vehicle)
        assert person.stunned == speeder.stunned == (0 <= margin <= 3)
        assert (person.stuns, speeder.stuns) == (0 <= margin <= 3, 0)


def test_wound_stuns_put_out_at_one_for_each_die_of_strength():
    assert [by_margin(0, stuns=stuns, strength="2D+3").out for stuns in (1, 2)] == [False, True]
    assert GAME.roster(b={"strength": "2D+2", "armor": "2D", "stuns": 2}).creature("b").out
    assert not GAME.roster(b={"strength": "0D+2"}).creature("b").out


@pytest.mark.parametrize(
    ("was", "after_a_wound", "after_incapacitating", "after_mortal"),
    [
        ("wounded", "wounded_twice", "incapacitated", "mortally_wounded"),
        ("wounded_twice", "incapacitated", "incapacitated", "mortally_wounded"),
        ("incapacitated", "mortally_wounded", "mortally_wounded", "mortally_wounded"),
        ("mortally_wounded", "mortally_wounded", "dead", "dead"),
        ("dead", "dead", "dead", "dead"),
    ],
)
def test_accumulate(was, after_a_wound, after_incapacitating, after_mortal):
    expected = [after_a_wound, after_incapacitating, after_mortal]
    assert [by_margin(margin, status=was).status for margin in (4, 9, 13)] == expected


@pytest.mark.parametrize(
    ("was", "expected"),
    [
        ("light", ["light", "light", "heavy", "severe"]),
        ("heavy", ["heavy", "severe", "severe", "severe"]),
        ("severe", ["severe", "destroyed", "destroyed", "destroyed"]),
    ],
)
def test_vehicle(was, expected):
    assert [by_margin(margin, vehicle=True, status=was).status for margin in (0, 4, 9, 13)] == expected


def test_turn_ends_being_stunned_and_counts_towards_death():
    after = GAME.turn({"stunned": True, "stuns": 1})
    assert (after.stunned, after.stuns) == (False, 1)
    dying = {"status": "mortally_wounded", "rounds_dying": 6}
    held_on, died = GAME.turn(dying, survival=[6, 1]), GAME.turn(dying, survival=[5, 1])
    assert (held_on.status, held_on.rounds_dying, died.status) == ("mortally_wounded", 7, "dead")
    assert GAME.turn({"vehicle": True, "status": "destroyed"}).rounds_dying == 0


@pytest.mark.parametrize("vehicle", [False, True])
@pytest.mark.parametrize("has_had_its_turn", [False, True])
def test_turn_keeps_a_stun_through_the_next_round(vehicle, has_had_its_turn):
    fight = Skirmish(GAME.roster(b={"vehicle": vehicle}))
    fight.play(phases.take_turn, "a", attack=[3], damage=[2] * 5, resist=[3] * 3)
    if not has_had_its_turn:
        fight.play(phases.end_turn, "b")
    fight.encounter.round = 2
    assert fight["b"].stunned
    fight.play(phases.end_turn, "b")
    assert not fight["b"].stunned


def test_direct_damage_and_healing_move_the_status():
    assert GAME.act("damage", {}, {"amount": 2}).status == "wounded_twice"
    assert GAME.act("damage", {}, {"amount": 9, "margin": True}).status == "incapacitated"
    assert GAME.act("damage", {"scale": "walker"}, {"amount": 25}).status == "destroyed"
    healed = GAME.act("heal", {"status": "mortally_wounded", "rounds_dying": 3}, {"amount": 1})
    assert (healed.status, healed.rounds_dying) == ("incapacitated", 0)
    assert GAME.act("heal", {"status": "dead"}, {"status": "wounded"}).status == "wounded"
    with pytest.raises(RuleError, match="dead"):
        GAME.act("heal", {"status": "dead"}, {"amount": 1})


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"strength": 4}, r"Write 4D for dice, or 0D\+4 for pips"),
        ({"strength": "2d8"}, "not a die code"),
        ({"hull": "2D"}, "given twice"),
        ({"status": "light"}, "A character cannot be 'light'"),
    ],
)
def test_a_wrong_code_or_status_is_refused(target, message):
    with pytest.raises(RosterError, match=message):
        GAME.roster(b=target)


TROOPER = {"strength": "2D", "armor": "+2D physical, +1D energy"}
DROP = {"wild_one": "drop"}


def with_margin(margin, x=None, b=None):
    return GAME.called({"hit": True, "damage": 6 + margin}, x=x, b=b, resist=[2, 2, 2]).target


@pytest.mark.parametrize("armor", [TROOPER["armor"], "energy +1D; physical +2D", {"physical": "2D", "energy": "1D"}])
def test_armor_adds_only_the_attacks_sort(armor):
    called, target = {"hit": True, "damage": 9}, TROOPER | {"armor": armor}
    assert GAME.called(called, b=target, resist=[2] * 3).margin == 3
    assert GAME.called(called, x={"energy": False}, b=target, resist=[2] * 4).margin == 1
    assert GAME.called(called, x={"damage": "5D physical"}, b=target, resist=[2] * 4).margin == 1


@pytest.mark.parametrize(
    ("change", "armor"),
    [
        ({"target.armor+": "1D"}, {"physical": 9, "energy": 6}),
        ({"target.armor.energy": "0D+2"}, {"physical": 6, "energy": 2}),
        ({"target.armor": "1D"}, {"physical": 3, "energy": 3}),
    ],
)
def test_armor_can_be_changed_whole_or_by_sort(change, armor):
    assert GAME.roster(b=TROOPER).attack("a", "b", set=change).before.armor == armor


@pytest.mark.parametrize(
    ("damage", "rolled"),
    [
        ("STR+1D", "4D+2"),
        ("Str + 1D+2 damage", "5D+1"),
        ("STR", "3D+2"),
        ("STR+2", "4D+1"),
        ("STR+3D (maximum 6D)", "6D"),
    ],
)
def test_strength_joins_the_damage(damage, rolled):
    roster = GAME.roster({"strength": "3D+2"}, {"damage": damage})
    assert thwack.load(roster.to_dict()).attack("a", "b").scaled_damage == rolled
    assert roster.attack("a", "b", set={"damage": "2D"}).scaled_damage == "2D"


def test_strength_stays_when_dice_are_added_or_taken():
    roster = GAME.roster({"strength": "3D"}, {"damage": "STR+2D"})
    assert [roster.attack("a", "b", set={key: "1D"}).scaled_damage for key in ("damage+", "damage-")] == ["6D", "4D"]


@pytest.mark.parametrize("stun", [{"stun": True}, {"damage": "5D stun"}, {"damage": "5D (stun)"}])
def test_stun_setting(stun):
    assert [with_margin(margin, stun).summary() for margin in (-1, 3, 4, 16)] == [
        "unhurt",
        "stunned, 1 stun",
        *["unconscious, out"] * 2,
    ]
    assert GAME.attack(x=stun, b={"vehicle": True}, attack=[3]).target.summary() == "unhurt"


def test_stun_setting_lasts_until_healing_or_a_rest():
    assert GAME.turn({"unconscious": True}).out
    assert not GAME.act("heal", {"unconscious": True}, {"amount": 1}).out
    assert not GAME.rest({"unconscious": True}, long=False).out


@pytest.mark.parametrize(("shots", "dice"), [(1, 3), (2, 2), (3, 1), (5, 0)])
def test_multiple_actions(shots, dice):
    shooter = {"actions": {"volley": {"does": ["x"] * shots}}}
    result = GAME.roster(shooter, {"skill": "3D", "difficulty": 99}, house={"wild_die": False})
    assert len(result.attack("a", "b", using="volley").rolls.get("attack", [])) == shots * dice


@pytest.mark.parametrize(("next_round", "acts"), [(False, False), (True, True)])
def test_knocked_down_costs_only_this_rounds_action(next_round, acts):
    fight = Skirmish(GAME.roster())
    fight.play(phases.take_turn, "a", attack=[3], damage=[2] * 5, resist=[2] * 3)
    fight.encounter.round += next_round
    fight.play(phases.start_turn, "b")
    assert (fight["b"].status, fight["b"].can_act) == ("wounded", acts)
    fight.play(phases.end_turn, "b")
    assert fight["b"].can_act


@pytest.mark.parametrize(("faces", "total"), [([1, 5, 4, 6], 11), ([2, 5, 4, 6], 19), ([6, 5, 4, 6, 1], 24)])
def test_wild_one(faces, total):
    result = GAME.attack(x={"damage": "4D+2"}, house=DROP, attack=[3], damage=faces, resist=[2, 2, 2])
    assert (result.damage, result.complication) == (total, faces[0] == 1)


@pytest.mark.parametrize("dice", [1, 2, 4])
def test_wild_one_odds_match_counting_every_roll(dice):
    odds = GAME.odds(x={"damage": f"{dice}D", "difficulty": 0}, house=DROP)
    counted = Counter()
    for wild, *others in product(range(1, 7), repeat=dice):
        if wild < 6:
            counted[sum(sorted(others)[:-1]) if wild == 1 else wild + sum(others)] += 1 / 6**dice
        for sixes, last in product(range(1, 12), range(1, 6)) if wild == 6 else ():
            counted[sum(others) + 6 * sixes + last] += 1 / 6 ** (dice + sixes)
    assert {total: chance for total, chance in odds.damage.pmf.items() if total < 40} == pytest.approx(
        {total: chance for total, chance in counted.items() if total < 40}
    )


def test_cover_joins_the_dodge_or_the_difficulty():
    covered = {"effects": ["quarter_cover"]}
    assert not GAME.attack(b=covered, attack=[3], dodge=[3]).hit
    assert not GAME.attack(b=covered | {"dodge": "1D"}, attack=[3], dodge=[2, 2]).hit


def test_hazard_is_a_die_code_that_is_resisted():
    assert GAME.hazard("3D+1 fire", TROOPER, rolled=[3, 3, 3], resist=[2] * 3).status == "wounded"
    assert GAME.hazard("10 falling", TROOPER, resist=[2] * 4).summary() == "stunned, 1 stun"
    assert GAME.hazard("10 stun", TROOPER, resist=[2] * 3).unconscious
    for refused in ("2d8", "3D psychic"):
        with pytest.raises(thwack.ThwackError, match=refused.split()[-1]):
            GAME.hazard(refused)


def test_rest():
    worn = {"status": "wounded_twice", "stuns": 3}
    assert [GAME.rest(worn, long=long).summary() for long in (False, True)] == ["wounded twice", "wounded"]
    assert GAME.rest({"status": "mortally_wounded"}, long=True).status == "mortally_wounded"
    assert GAME.rest({"vehicle": True, "status": "light"}, long=True).status == "light"


def test_a_called_total_meets_the_dodge_with_no_penalty_taken_off():
    wounded = {"a": {"status": "wounded"}, "b": {"dodge": "2D"}}
    assert GAME.called({"to_hit": 7, "damage": 1}, **wounded, dodge=[3, 4], resist=[2] * 3).hit
    assert not GAME.called({"to_hit": 6}, **wounded, dodge=[3, 4]).hit


@pytest.mark.parametrize(
    ("b", "hurt", "alive"),
    [
        ({}, False, True),
        ({"status": "wounded"}, True, True),
        ({"status": "dead"}, False, False),
        ({"vehicle": True, "status": "destroyed"}, False, False),
    ],
)
def test_hurt_means_wounded_or_worse(b, hurt, alive):
    fight = Skirmish(GAME.roster(b=b))
    status = fight.encounter.status(fight["b"])
    assert (status.hurt, status.alive) == (hurt, alive)


def test_the_dead_are_not_shown_as_stunned():
    fallen = {"strength": "3D", "status": "dead", "stunned": True, "stuns": 1}
    assert thwack.load({"system": "d6", "creatures": {"a": fallen}}).creature("a").summary() == "dead, out"


def with_points(points):
    return {"counters": {"character_points": points}, "features": {"character_point": {"unasked": True}}}


def test_character_point_adds_an_exploding_die_to_a_miss():
    shot = {"damage": "0D", "difficulty": 12}
    result = GAME.attack(with_points(2), shot, attack=[2], feature=[6, 4])
    assert (result.hit, result.value.attacker.left_of("character_points")) == (True, 1)
    assert not GAME.attack(with_points(2), shot, attack=[2], feature=[6, 3]).hit
    assert not GAME.attack(with_points(0), shot, attack=[2]).hit
    assert not GAME.attack({"counters": {"character_points": 2}}, shot, attack=[2]).hit


def test_character_point_meets_the_same_dodge():
    odds = GAME.odds(with_points(1), {"damage": "0D", "skill": "0D+1"}, {"dodge": "1D"}, {"wild_die": False})
    assert odds.hit == pytest.approx(sum(min(8 - dodge, 6) / 6 for dodge in range(1, 7)) / 6)


@pytest.mark.parametrize(("distance", "difficulty"), [(3, 5), (4, 10), (10, 10), (11, 15), (31, 20), (None, 7)])
def test_range(distance, difficulty):
    shot = {"damage": "0D", "skill": "4D"}
    pistol = shot | {"range": "10/30/50", "difficulty": 7, "distance": distance}
    assert GAME.odds(x=pistol).hit == pytest.approx(GAME.odds(x=shot | {"difficulty": difficulty}).hit)


@pytest.mark.parametrize(
    ("weapon", "scale", "damage"),
    [
        ({"damage": "5D", "targets": 3}, "walker", 1),
        ({"damage": "9D", "targets": 3}, "speeder", 9),
        ({"damage": "9D"}, "speeder", 27),
        ({"damage": "9D", "targets": 3}, "character", 27),
    ],
)
def test_called_damage_of_a_blast_is_scaled_for_each_target(weapon, scale, damage):
    assert GAME.called({"hit": True, "damage": 27}, x=weapon, b={"scale": scale}, resist=[2] * 3).damage == damage


def test_a_die_code_of_damage_is_resisted_and_counts_no_statuses():
    bare, typed = (thwack.Fight.start(starter("d6"), ":memory:", seed=1) for _ in range(2))
    assert (
        str(bare.damage("scout", "3D", seed=1)).splitlines()[1]
        == str(typed.damage("scout", "3D energy", seed=1)).splitlines()[1]
    )
    assert not bare.creature("scout").is_dead
