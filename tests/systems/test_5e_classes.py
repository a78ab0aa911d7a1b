"""The features that come later in each class, and that options give, as a player meets them."""

import tomllib
from pathlib import Path

import pytest
from random_battles import both_ways, stage_of

import thwack
from thwack.systems._5e import data
from thwack.systems._5e.data import read_data

SCORES = {"str": 18, "dex": 16, "con": 14, "int": 16, "wis": 16, "cha": 16}
CLUB = {"bonus": 5, "damage": "10 bludgeoning"}
DUMMY = {"side": "foes", "ac": 15, "max_hp": 500, "attacks": {"club": CLUB}}
FRIEND = {"side": "party", "ac": 15, "max_hp": 30, "attacks": {"club": CLUB}, "initiative": 0}
LIBRARY = Path(data.__file__).with_name("library")


def character(name, level, **fields):
    subclass = read_data(f"classes/{name}")["subclass"]["name"]
    return {"side": "party", "class": name, "level": level, "subclass": subclass, "ac": 15, "scores": SCORES, **fields}


def roster(a, b=None, **others):
    return thwack.load({"system": "5e", "creatures": {"a": a, "b": DUMMY | (b or {}), **others}})


def started(a, b=None, **others):
    return thwack.Fight.start(roster(a, b, **others), ":memory:", initiative={"a": 30, "b": 1}, seed=1)


def left(fight, key, name="a"):
    shown = fight.show()["creatures"][name]
    return (shown.get("counters", {}) | {k.replace(" ", "_"): v for k, v in shown.get("uses", {}).items()})[key]


def save(fight, ability, dc, face, **options):
    options = {"options": {"ability": ability, "dc": dc}, "dice": {"save": face}, **options}
    return str(fight.act("saving_throw", "a", **options))


@pytest.mark.parametrize("path", sorted(LIBRARY.rglob("*.toml")), ids=lambda path: path.stem)
def test_reading_by_entries_gives_the_whole_file(path):
    name = path.relative_to(LIBRARY).with_suffix("").as_posix()
    assert dict(read_data(name)) == tomllib.loads(path.read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "level", "used", "key", "afterwards"),
    [
        ("barbarian", 15, {"rage": 4}, "rage", 5),
        ("bard", 18, {"inspiration": 3}, "inspiration", 2),
        ("druid", 20, {"wild_shapes": 4}, "wild_shapes", 1),
        ("druid", 5, {"1st_slots": 4}, "1st_slots", 1),
        ("monk", 15, {"focus": 14}, "focus", 4),
        ("monk", 15, {"focus": 5}, "focus", 10),
        ("sorcerer", 7, {"innate sorcery": 2}, "innate_sorcery", 1),
        ("warlock", 11, {"5th_slots": 3}, "5th_slots", 2),
    ],
)
def test_what_comes_back_as_a_fight_starts(name, level, used, key, afterwards):
    hero = character(name, level, used_up=used, tactics=[], side="foes", initiative=0)
    fight = thwack.Fight.start(roster(hero, {"side": "party", "initiative": 9}), ":memory:", seed=1)
    fight.auto(seed=1)
    fight.auto(seed=1)
    assert left(fight, key) == afterwards


@pytest.mark.parametrize(
    ("name", "level", "used", "action", "changes", "afterwards"),
    [
        ("sorcerer", 5, {"3rd_slots": 1}, "create 3rd slot", {}, {"3rd_slots": 2, "sorcery_points": 0}),
        ("sorcerer", 5, {"sorcery_points": 4}, "slot into points", {"slot": 3}, {"3rd_slots": 1, "sorcery_points": 4}),
        ("bard", 5, {"inspiration": 3}, "font of inspiration", {"slot": 2}, {"2nd_slots": 2, "inspiration": 1}),
        ("druid", 5, {"wild_shapes": 2}, "wild resurgence", {}, {"1st_slots": 3, "wild_shapes": 1}),
        (
            "barbarian",
            14,
            {"intimidating presence": 1},
            "renewed presence",
            {},
            {"rage": 4, "intimidating_presence": 1},
        ),
    ],
)
def test_one_thing_is_traded_for_another(name, level, used, action, changes, afterwards):
    fight = started(character(name, level, used_up=used))
    fight.do("a", action, set=changes)
    assert {key: left(fight, key) for key in afterwards} == afterwards


def test_a_sorcerer_recovers_once_a_day_and_a_ranger_never_tires():
    fight = started(character("sorcerer", 9, used_up={"sorcery_points": 9}), c=character("ranger", 10, exhaustion=3))
    for exhaustion in (2, 1):
        fight.rest("short")
        assert (left(fight, "sorcery_points"), fight.creature("c").exhaustion) == (4, exhaustion)


def test_two_brutal_blows():
    loaded = roster(character("barbarian", 17, weapons=["maul"]))
    blows = ["a.hamstring_blow", "a.sundering_blow", "a.staggering_blow"]
    dice = {"attack": [15], "damage": [1, 1, 1, 1]}
    result = loaded.attack("a", "b", features=["a.reckless_attack", "a.brutal_strike", *blows], using="maul", dice=dice)
    assert (result.damage, list(result.target.effects)) == (8, ["hamstrung", "sundered"])


def test_a_staggered_foe_has_one_bad_save():
    fight = started(FRIEND, c=character("barbarian", 13))
    fight.effect("a", "staggered")
    assert "a failure" in save(fight, "wis", 10, [20, 2])
    assert not fight.creature("a").effects


def test_a_persistent_rage_outlasts_a_stun_and_might_outdoes_a_die():
    fight = started(character("barbarian", 18))
    assert "a success" in save(fight, "str", 18, [1])
    fight.do("a", "rage")
    for effect, is_raging in (("stunned", True), ("unconscious", False)):
        fight.effect("a", effect)
        assert ("mindless_greatest_rage" in fight.creature("a").effects) == is_raging


def test_cutting_words_protect_an_ally():
    fight = started(character("bard", 3), c=FRIEND)
    assert "cutting_words" in [offer["feature"] for offer in fight.attack("b", "c", to_hit=17).offers]
    fight.react("a", "cutting words", dice={"feature": [3]})
    assert (fight.creature("c").hp, left(fight, "inspiration")) == (30, 2)


@pytest.mark.parametrize(("die", "inspiration"), [(1, 3), (9, 2)])
def test_peerless_skill_is_spent_only_if_it_works(die, inspiration):
    fight = started(character("bard", 14, weapons=["club"]))
    dice = {"attack": [2], "feature": [die]} | ({"damage": [1]} if die > 1 else {})
    fight.attack("a", "b", using="club", features=["a.peerless_skill"], dice=dice)
    assert left(fight, "inspiration") == inspiration


def test_a_blessed_healer_heals_too_and_a_god_can_spare_the_slot():
    fight = started(character("cleric", 10, hp=10), c=FRIEND | {"hp": 1})
    fight.do("a", "cure wounds", "c", set={"slot": 2}, seed=1)
    assert (fight.creature("a").hp, left(fight, "2nd_slots")) == (14, 2)
    fight.react("a", "divine intervention")
    assert (left(fight, "2nd_slots"), left(fight, "divine_intervention")) == (3, 0)


@pytest.mark.parametrize(("level", "casts"), [(8, False), (18, True)])
def test_a_druid_takes_the_shape_of_its_own_beasts(level, casts):
    fight = started(character("druid", level, beasts=["dire wolf", "giant spider"]))
    fight.do("a", "wild shape giant spider")
    druid = fight.creature("a")
    assert (druid.ac, druid.temp_hp, not druid.silenced) == (14, level, casts)
    assert "poison" in str(fight.attack("a", "b", using="giant spider bite", hit=True, seed=1))


def test_a_tactical_master_saps_and_a_champion_rises_on_18():
    fight = started(character("fighter", 18, weapons=["greatsword"], masteries=["greatsword"]))
    fight.attack("a", "b", using="greatsword sap", hit=True, seed=1)
    assert list(fight.creature("b").effects) == ["sapped"]
    fight.damage("a", fight.creature("a").hp)
    fight.next()
    fight.next(dice={"death": [3, 18]})
    assert fight.creature("a").hp == 1


@pytest.mark.parametrize(("club", "back"), [(10, 5), (30, 0)])
def test_a_monk_turns_back_only_what_it_stops_wholly(club, back):
    fight = started(character("monk", 3), {"attacks": {"club": {"damage": f"{club} bludgeoning", "bonus": 5}}})
    dice = {"feature": [10]} | ({"save": [1], "damage": [1, 1]} if back else {})
    fight.attack("b", "a", hit=True, features=["a.deflect_attacks", "a.redirect_attack"], dice=dice)
    assert (500 - fight.creature("b").hp, left(fight, "focus")) == (back, 3 - bool(back))


def test_a_stunning_strike_that_fails_still_slows():
    loaded = roster(character("monk", 5))
    dice = {"attack": [15], "save": [20], "damage": [1]}
    result = loaded.attack("a", "b", using="unarmed strike", features=["a.stunning_strike"], dice=dice)
    assert list(result.target.effects) == ["reeling"]


def test_a_quivering_palm_follows_a_hit_once():
    fight = started(character("monk", 17))
    fight.attack("a", "b", using="unarmed strike", hit=True, features=["a.vibrations"], seed=1)
    assert fight.attack("a", "b", using="quivering palm", seed=1).events
    assert (left(fight, "focus"), dict(fight.creature("a").effects), dict(fight.creature("b").effects)) == (13, {}, {})


def test_an_aura_is_named_where_it_counts_and_a_smite_gives_cover():
    fight = started(FRIEND, c=character("paladin", 15, weapons=["mace"]))
    assert "aura" not in str(fight.attack("b", "a", seed=1))
    assert "+ 3 aura of protection" in save(fight, "wis", 10, [9])
    fight.attack("c", "b", using="mace", hit=True, features=["c.divine_smite"], seed=1)
    assert "Cover takes AC 15 → 17" in str(fight.attack("b", "a", to_hit=16))


def test_a_relentless_hunter_keeps_its_mark():
    fight = started(character("ranger", 13))
    fight.do("a", "hunter's mark", "b")
    fight.damage("a", 60, dice={"concentration": [1]})
    assert "hunters_mark" in fight.creature("b").effects


@pytest.mark.parametrize(("level", "feats", "dealt"), [(3, ["horde breaker"], 2), (11, [], 1)])
def test_a_hunter_reaches_a_second_foe(level, feats, dealt):
    tactics = ["hunter's mark", "blowgun", "horde breaker" if feats else "superior hunter's prey"]
    ranger = character("ranger", level, weapons=["blowgun"], feats=feats, tactics=tactics, targeting="focus")
    fight = started(ranger, c=DUMMY | {"initiative": 0})
    fight.auto(dice={"attack": [15] * dealt}, seed=1)
    assert [fight.creature(name).hp < 500 for name in "bc"] == [True, True]


def test_two_cunning_strikes_and_a_stroke_of_luck():
    loaded, strikes = roster(character("rogue", 20, weapons=["rapier"])), ["a.cunning_daze", "a.cunning_knock_out"]
    dice = {"attack": [15], "save": [1], "rider": [1], "damage": [1, 1, 1]}
    result = loaded.attack("a", "b", features=strikes, dice=dice)
    assert (result.damage, list(result.target.effects)) == (3 + 4, ["dazed", "out_cold"])
    assert loaded.attack("a", "b", features=["a.stroke_of_luck"], dice={"attack": [1]}, seed=1).critical


def test_a_thief_sneaks_in_both_of_its_first_turns():
    fight = started(character("rogue", 17, weapons=["rapier"], tactics=["rapier"]), {"ac": 0})
    assert str(fight.auto(dice={"attack": [9, 9]}, seed=1)).count("uses sneak attack") == 2


def test_any_spell_takes_metamagic_by_name():
    options, name = ["quickened", "subtle", "transmuted spell (cold)"], "fireball quickened transmuted"
    sorcerer = character("sorcerer", 20, metamagic=options, spells=[name, "hold person subtle"])
    fight = started(sorcerer, {"slots": [0, 0, 1], "spell_dc": 20, "spells": ["counterspell"]})
    both = fight.creature("a").attacks[name]
    assert (str(both.damage), both.cost, both.spends) == ("8d6 cold", "extra", {"3rd_slots": 1, "sorcery_points": 3})
    assert not fight.do("a", "hold person subtle", "b", seed=1).offers
    fight.do("a", "innate sorcery")
    fight.do("a", name, "b", seed=1)
    assert left(fight, "sorcery_points") == 19  # Its apotheosis paid for the second.


def test_overchannel_again_hurts():
    fight = started(character("wizard", 14, spells=["magic missile"], slots=[4]))
    for dice, lost in ((2, 2), (3, 5)):
        fight.do("a", "magic missile reoverchanneled", "b", dice={"feature": [1] * dice})
        assert fight.creature("a").max_hp - fight.creature("a").hp == lost


def test_boons():
    boons = ["boon of combat prowess", "boon of irresistible offense", "boon of spell recall"]
    loaded = roster(character("paladin", 5, weapons=["club"], feats=boons, spells=["inflict wounds"]))
    damages = [
        loaded.attack("a", "b", using="club", dice={"attack": [face], "damage": dice}).damage
        for face, dice in ((1, [1]), (20, [1, 1]))
    ]
    assert damages == [5, 2 + 4 + 18]
    casts = [loaded.attack("a", "b", using="inflict wounds", dice={"feature": [face]}, seed=1) for face in (1, 2)]
    assert [cast.attacker.left_of("1st_slots") for cast in casts] == [4, 3]


def test_a_protector_saves_an_ally_once():
    fight = started(character("warlock", 9, invocations=["gift of the protectors"]), c=FRIEND | {"hp": 5})
    fight.attack("b", "c", hit=True)
    fight.react("a", "gift of the protectors")
    assert (fight.creature("c").hp, fight.attack("b", "c", hit=True).offers) == (1, [])


def test_the_charmed_leave_their_charmer_alone():
    fight = started(character("bard", 1, spells=["charm person"]), {"targeting": "focus"}, c=FRIEND)
    fight.do("a", "charm person", "b", dice={"save": [1]})
    assert "b is charmed by a" in str(fight.attack("b", "a", hit=True))
    fight.next()
    fight.next()
    while fight.show()["turn"] != "b":
        fight.next()
    fight.auto(dice={"attack": [19]})
    assert (fight.creature("a").hp, fight.creature("c").hp) == (10, 20)


def test_dispel_magic_ends_spells_up_to_its_slot():
    fight = started(character("wizard", 7, spells=["dispel magic", "stoneskin"], slots=[0, 0, 1, 2]))
    fight.do("a", "stoneskin", "b")
    fight.effect("b", "bless")
    fight.effect("b", "prone")
    for slot, effects in ((3, ["prone", "stoneskin"]), (4, ["prone"])):
        fight.do("a", "dispel magic", "b", set={"slot": slot})
        assert list(fight.creature("b").effects) == effects


def test_a_spell_and_an_advantage_go_by_the_names_that_players_know():
    fight = started(character("ranger", 3), c=character("rogue", 3, weapons=["rapier"]))
    assert "With hunter's mark: Takes effect" in str(fight.do("a", "hunter's mark", "b"))
    fight.do("c", "steady aim")
    assert "Advantage: from aiming" in str(fight.attack("c", "b", using="rapier", seed=1))


def test_a_drained_maximum_stops_at_zero_when_aid_ends():
    fight = started(FRIEND, {"attacks": {"club": {"damage": 40, "drains": "all"}}}, c=character("cleric", 3))
    fight.do("c", "aid", "a")
    fight.attack("b", "a")
    assert fight.creature("a").gauges() == {"hp": (0, 0)}


def test_no_armor_is_armor_too():
    assert roster({"class": "wizard", "level": 1, "scores": SCORES, "armor": "none"}).creature("a").ac == 13


@pytest.mark.parametrize(
    ("names", "field"),
    [
        (("barbarian", "bard", "warlock"), "room"),
        (("monk", "ranger", "sorcerer"), "none"),
        (("cleric", "fighter", "rogue"), "room"),
        (("druid", "paladin", "wizard"), "none"),
    ],
)
def test_every_class_is_compiled_as_it_is_played(names, field):
    options = {
        "warlock": {"invocations": ["gift of the protectors", "lifedrinker"], "feats": ["boon of fate"]},
        "sorcerer": {"metamagic": ["quickened"], "feats": ["boon of spell recall"], "used_up": {"5th_slots": 3}},
        "fighter": {"feats": ["boon of irresistible offense", "boon of combat prowess"]},
    }
    party = {name: character(name, 20, weapons=["scimitar"], hp=70, **options.get(name, {})) for name in names}
    glare = {"save": "wis", "dc": 19, "damage": "4d10 psychic", "inflicts": "charmed", "recharge": 5, "range": 60}
    fiend = DUMMY | {"type": "fiend", "max_hp": 250, "count": 2, "tactics": ["glare", "claw"]}
    fiend["attacks"] = {"claw": {"bonus": 9, "damage": "6d10 slashing"}, "glare": glare}
    loaded = thwack.load({"system": "5e", "creatures": party | {"fiend": fiend}})
    assert both_ways([stage_of(loaded, field=field, rounds=5)], 4) == ([], {})


@pytest.mark.parametrize(("targets", "gained"), [(["a"], 0), (["d"], 0), (["c"], 5), (["c", "e"], 5)])
def test_a_blessed_healer_must_heal_another(targets, gained):
    def cast(level):
        friends = {"c": FRIEND | {"hp": 1}, "d": FRIEND, "e": FRIEND | {"hp": 1}}
        fight = started(character("cleric", level, hp=1), **friends)
        fight.do("a", "mass healing word", targets, dice={"heal": [1, 1]})
        return fight.creature("a").hp

    assert cast(6) - cast(5) == gained


@pytest.mark.parametrize("weapons", [["longbow", "longsword"], ["longsword", "longbow"]])
@pytest.mark.parametrize(("apart", "weapon"), [(5, "longsword"), (200, "longbow")])
def test_an_action_surge_is_made_with_the_weapon_that_suits(weapons, apart, weapon):
    fighter = character(
        "fighter", 17, weapons=weapons, scores=SCORES | {"str": 16, "dex": 18}, initiative=30, at=[0, 0]
    )
    creatures = {"a": fighter, "b": DUMMY | {"at": [apart, 0], "initiative": 0}}
    loaded = thwack.load({"system": "5e", "field": {"setting": "open"}, "creatures": creatures})
    log = loaded.simulate(trials=1, seed=1, rounds=1).replay(1).to_dict()["log"]
    assert [line["attack"] for line in log if line["actor"] == "a" and "attack" in line] == [weapon] * 6


def test_a_reckless_attack_is_declared_once_for_the_turn():
    fight = started(character("barbarian", 5, weapons=["maul", "longbow"]))
    fight.attack("a", "b", using="maul", features=["a.reckless_attack"], dice={"attack": [1, 1]})
    assert "Advantage: a is reckless." in str(fight.attack("a", "b", using="maul", dice={"attack": [1, 1]}))
    assert "dvantage" not in str(fight.attack("a", "b", using="longbow", dice={"attack": [1]}))


def test_a_brutal_strike_gives_up_advantage_from_any_source():
    loaded = roster(character("barbarian", 9, weapons=["maul"]), {"effects": ["prone"]})
    assert loaded.odds("a", "b", features=["a.reckless_attack", "a.brutal_strike"]).hit == pytest.approx(0.7)


def test_a_rage_ends_concentration():
    fight = started(character("barbarian", 1), c=FRIEND)
    fight.effect("c", "bless", source="a")
    fight.do("a", "rage")
    assert not fight.creature("c").effects


@pytest.mark.parametrize(
    ("name", "worn", "speed"),
    [
        ("barbarian", {"armor": "hide"}, 40),
        ("barbarian", {"armor": "plate"}, 30),
        ("ranger", {"armor": "chain mail"}, 30),
        ("monk", {"armor": "none"}, 45),
        ("monk", {"shield": True}, 30),
    ],
)
def test_armor_takes_away_a_class_speed(name, worn, speed):
    assert roster(character(name, 6, **worn)).creature("a").speed == speed


def test_the_revived_are_one_level_less_exhausted():
    fight = started(character("cleric", 5), c=FRIEND | {"hp": 0, "dead": True, "exhaustion": 3})
    fight.do("a", "revivify", "c")
    assert (fight.creature("c").hp, fight.creature("c").exhaustion) == (1, 2)


@pytest.mark.parametrize(("blindsight", "taken"), [(0, 10), (10, 5)])
def test_an_uncanny_dodge_needs_the_attacker_to_be_seen(blindsight, taken):
    loaded = roster(character("rogue", 5, blindsight=blindsight), {"effects": ["invisible"]})
    assert loaded.attack("b", "a", hit=True).damage == taken


@pytest.mark.parametrize(("mover", "attacks"), [({}, 1), ({"effects": ["invisible"]}, 0)])
def test_an_opportunity_attack_needs_sight(mover, attacks):
    runner = FRIEND | {"at": [0, 0], "initiative": 30, "targeting": ["c"], **mover}
    creatures = {"a": runner, "b": DUMMY | {"at": [5, 0], "tactics": []}, "c": DUMMY | {"at": [0, 30], "tactics": []}}
    log = thwack.load({"system": "5e", "creatures": creatures}).simulate(trials=1, seed=1, rounds=1).replay(1)
    assert sum(line["actor"] == "b" and "attack" in line for line in log.to_dict()["log"]) == attacks


@pytest.mark.parametrize(("first", "attacks"), [("fireball", 1), ("fire bolt", 2)])
def test_a_quickened_cantrip_never_shares_a_turn_with_a_slot(first, attacks):
    spells = {"spells": ["fire bolt", "fireball"], "metamagic": ["quickened spell"]}
    fight = started(character("sorcerer", 5, **spells, tactics=[first, "fire bolt quickened"]))
    fight.auto(seed=1)
    assert left(fight, "sorcery_points") == 5 - 2 * (attacks - 1)


def test_slowed_flyers_surges_and_sight_are_compiled_as_they_are_played():
    archer = character("fighter", 5, weapons=["longbow", "longsword"], masteries=["longbow"])
    mage = character("wizard", 5, spells=["ray of frost", "blindness/deafness", "invisibility"])
    brute = character("barbarian", 9, weapons=["maul"], tactics=["rage", "maul x2"])
    creatures = {"archer": archer, "mage": mage, "brute": brute, "foe": {"like": "wyvern", "side": "foes", "count": 2}}
    loaded = thwack.load({"system": "5e", "creatures": creatures})
    assert both_ways([stage_of(loaded, field="open", rounds=5)], 6) == ([], {})


@pytest.mark.parametrize(("using", "is_keen"), [("dagger", True), ("unarmed strike", False)])
def test_an_unarmed_strike_is_no_weapon(using, is_keen):
    keen = {"keen": {"if": "weapon", "set": {"attack.advantage": True}}}
    creatures = {"a": character("monk", 1, weapons=["dagger"], features=["keen"]), "b": DUMMY}
    result = thwack.load({"system": "5e", "features": keen, "creatures": creatures}).attack(
        "a", "b", using=using, seed=1
    )
    assert ("Advantage" in str(result)) == is_keen


@pytest.mark.parametrize(("effects", "fails"), [([], 0.5**2), (["incapacitated"], 0.5)])
def test_danger_sense_needs_its_wits(effects, fails):
    blast = {"attacks": {"blast": {"save": "dex", "dc": 14, "damage": 10}}}
    assert roster(character("barbarian", 2, effects=effects), blast).odds("b", "a").hit == pytest.approx(fails)


@pytest.mark.parametrize(
    ("classes", "feet"), [({"warlock": 2}, 180), ({"warlock": 11}, 450), ({"fighter": 8, "warlock": 3}, 210)]
)
def test_an_eldritch_spear_grows_with_the_warlock_level(classes, feet):
    invocations = ["eldritch spear", "repelling blast"]
    warlock = {"classes": classes, "ac": 15, "scores": SCORES, "spells": ["eldritch blast"], "invocations": invocations}
    beam = roster(warlock).creature("a").attacks["eldritch blast beam"]
    assert (beam.range[0], beam.pushes) == (feet, 10)


@pytest.mark.parametrize("weapon", ["longsword", "unarmed strike"])
def test_a_champion_and_an_irresistible_offense_need_no_weapon(weapon):
    champion = character("fighter", 19, weapons=[weapon], feats=["boon of irresistible offense"])
    result = roster(champion, {"resists": ["all"]}).attack("a", "b", using=weapon, dice={"attack": [18]}, seed=1)
    assert result.critical and "resists" not in str(result)


def test_a_smite_waits_for_the_hit_that_its_player_chooses():
    fight = started(character("paladin", 5, weapons=["longsword"]))
    first = fight.attack("a", "b", using="longsword", dice={"attack": [15], "damage": [1]})
    assert "divine_smite" in [offer["feature"] for offer in first.offers] and left(fight, "1st_slots") == 4
    fight.attack("a", "b", using="longsword", dice={"attack": [20], "damage": [1, 1]})
    fight.react("a", "divine smite", dice={"damage": [8] * 4})
    assert (500 - fight.creature("b").hp, left(fight, "1st_slots")) == (5 + 6 + 32, 3)


@pytest.mark.parametrize(
    ("name", "level", "effects", "strike"),
    [
        ("barbarian", 3, ["rage", "reckless"], "frenzy"),
        ("cleric", 7, [], "divine strike"),
        ("druid", 7, [], "primal strike"),
    ],
)
def test_a_strike_for_its_own_turn_stays_off_a_reaction(name, level, effects, strike):
    features = {"riposte": {"when": "damaged", "cost": "reaction", "does": ["mace"]}}
    hero = character(name, level, weapons=["mace"], effects=effects, features=["riposte"])
    loaded = thwack.load({"system": "5e", "features": features, "creatures": {"a": hero, "b": DUMMY | {"ac": 1}}})
    fight = thwack.Fight.start(loaded, ":memory:", initiative={"a": 1, "b": 30})
    answer = str(fight.attack("b", "a", hit=True, features=["a.riposte"], seed=1))
    assert fight.creature("b").hp < 500 and strike not in answer
    assert strike in str(loaded.attack("a", "b", using="mace", hit=True, seed=1))


def test_a_raised_dc_stays_with_the_effect():
    sorcerer = character("sorcerer", 3, spells=["hold person"], tactics=["innate sorcery", "hold person"])
    fight = started(sorcerer)
    fight.do("a", "innate sorcery")
    fight.do("a", "hold person", "b", dice={"save": [1]})
    assert [one.effect.save_ends for one in fight.creature("b").active_effects.values()] == [("wis", 14)]
    assert both_ways([stage_of(roster(sorcerer), rounds=3)], 6) == ([], {})


def test_a_druid_in_a_beasts_shape_inflicts_what_the_beast_does():
    fight = started(character("druid", 4, beasts=["crocodile"]))
    fight.do("a", "wild shape")
    fight.attack("a", "b", using="crocodile bite", hit=True, seed=1)
    assert fight.creature("b").conditions == {"grappled", "restrained"}


def test_heroism_from_a_poor_caster_gives_no_temporary_hit_points():
    fight = started(character("paladin", 2, spells=["heroism"], scores=SCORES | {"cha": 8}))
    fight.do("a", "heroism", "a")
    fight.next()
    fight.next()
    assert (fight.creature("a").temp_hp, "frightened" in fight.creature("a").immune) == (0, True)


def test_curing_poison_is_left_to_the_table():
    fight = started(character("paladin", 1, weapons=["mace"]), c=FRIEND | {"effects": ["poisoned"]})
    fight.auto(seed=1)
    assert (fight.creature("c").conditions, left(fight, "healing_pool")) == ({"poisoned"}, 5)
    fight.do("a", "cure poison", "c")
    assert (fight.creature("c").conditions, left(fight, "healing_pool")) == (set(), 0)


@pytest.mark.parametrize(("effects", "stands"), [([], True), (["restrained"], False)])
def test_one_who_wakes_on_a_20_stands_up_if_it_can(effects, stands):
    fight = started(DUMMY, character("fighter", 1, hp=0, character=True, effects=effects), c=FRIEND)
    told = str(fight.next(dice={"death": [20]}))
    assert ("b stands up." in told, "prone" not in fight.creature("b").conditions) == (stands, stands)


@pytest.mark.parametrize("choice", ["+", "?", "\\", "fire bolt"])
def test_a_choice_in_brackets_is_only_a_name(choice):
    warlock = character("warlock", 2, spells=["fire bolt"], invocations=[f"agonizing blast ({choice})"])
    damage = roster(warlock).creature("a").attacks["fire bolt"].damage
    assert str(damage) == ("1d10+3 fire" if choice == "fire bolt" else "1d10 fire")


@pytest.mark.parametrize(
    ("type", "only", "hit"),
    [("humanoid (dragonborn)", "dragon", 0), ("Dragon (Chromatic)", "dragon", 1), ("swarm of beasts", "beast", 1)],
)
def test_a_type_is_a_whole_word(type, only, hit):
    slayer = FRIEND | {"attacks": {"bane": {"damage": 5, "only": [only]}}}
    assert roster(slayer, {"type": type}).attack("a", "b").hit == hit
