"""Classes, species, feats and spells as they are played."""

import pytest

import thwack
from thwack.systems._5e.data import read_data
from thwack.systems._5e.library.traits import CLASSES

SCORES = {"str": 18, "dex": 16, "con": 14, "int": 16, "wis": 16, "cha": 16}
DUMMY = {"side": "foes", "ac": 15, "max_hp": 500, "attacks": {"club": {"bonus": 5, "damage": "10 bludgeoning"}}}
HIT, CRITICAL = 0.65, 0.05  # At +7.


def character(character_class, level, **fields):
    return {"side": "party", "class": character_class, "level": level, "ac": 15, "scores": SCORES, **fields}


def roster(a, b=None, others=None, **sections):
    creatures = {"a": a, "b": DUMMY | (b or {}), **(others or {})}
    return thwack.load({"system": "5e", "creatures": creatures, **sections})


def started(a, b=None, others=None):
    return thwack.Fight.start(roster(a, b, others), ":memory:", initiative={"a": 30, "b": 1})


def mean(a, using, b=None):
    return roster(a, b).odds("a", "b", using=using).damage.mean


@pytest.mark.parametrize("name", CLASSES)
def test_every_class_loads_at_every_level_and_fights(name):
    subclass = read_data(f"classes/{name}")["subclass"]["name"]
    for level in range(1, 21):
        loaded = roster(character(name, level, subclass=subclass, weapons=["greataxe", "rapier"], masteries="greataxe"))
        assert loaded.creature("a").max_hp > level * 5
    whole = character(name, 20, subclass=subclass, weapons=["rapier"])
    one = roster(whole).creature("a")
    usable = [title for title, use in one.usable().items() if use.cost != "part" and not use.by_hand]
    fight = started(whole | {"tactics": usable}, {"tactics": ["club"], "max_hp": 5000})
    for turn in range(12):
        fight.auto(seed=turn)
    assert fight.creature("b").hp < 5000


def test_every_option_loads():
    lists = {part: list(read_data(part)) for part in ("feats", "invocations", "metamagic")}
    spells = ["eldritch blast", "fireball", "hold person"]
    everything = {"classes": {"warlock": 12, "sorcerer": 8}, "scores": SCORES, "weapons": ["glaive"], "spells": spells}
    assert "fireball quickened" in " ".join(roster(everything | lists).creature("a").usable()).replace(" 5", "")
    for name, species in read_data("species").items():
        for kind in species.get("kinds", [""]):
            assert not roster(character("wizard", 1, species=f"{kind} {name}")).creature("a").not_played
            assert roster(character("fighter", 17, species=f"{kind} {name}", weapons=["maul"]))


@pytest.mark.parametrize(
    ("a", "using", "expected"),
    [
        (character("fighter", 5, weapons=["greatsword"]), "greatsword", HIT * 11 + CRITICAL * 7),
        (character("fighter", 5, weapons=["greatsword"], subclass="champion"), "greatsword", HIT * 11 + 0.1 * 7),
        (
            character("fighter", 5, weapons=["greatsword"], masteries=["greatsword"]),
            "greatsword",
            HIT * 11 + CRITICAL * 7 + (1 - HIT) * 4,
        ),
        (
            character("fighter", 5, weapons=["greatsword"], fighting_style="great weapon fighting"),
            "greatsword",
            HIT * 12 + CRITICAL * 8,
        ),
        (character("fighter", 5, weapons=["longbow"], fighting_style="archery"), "longbow", 0.7 * 7.5 + CRITICAL * 4.5),
        (
            character("fighter", 5, weapons=["greataxe"], feats=["savage attacker"]),
            "greataxe",
            0.6 * (4 + 1222 / 144) + CRITICAL * (4 + 15.7991898),
        ),
        (character("rogue", 5, weapons=["rapier"]), "rapier", HIT * 19 + CRITICAL * 15),
        (character("rogue", 5, weapons=["rapier"], effects=["poisoned"]), "rapier", HIT**2 * 8.5 + CRITICAL**2 * 4.5),
        (character("rogue", 5, weapons=["mace"]), "mace", HIT * 7.5 + CRITICAL * 3.5),
        (character("barbarian", 5, weapons=["thrown javelin"], effects=["rage"]), None, HIT * 9.5 + CRITICAL * 3.5),
        (character("barbarian", 5, weapons=["longbow"], effects=["rage"]), None, 0.6 * 7.5 + CRITICAL * 4.5),
        (
            character("warlock", 5, spells=["eldritch blast"], invocations=["agonizing blast"]),
            "eldritch blast",
            2 * (0.6 * 8.5 + CRITICAL * 5.5),
        ),
        (
            character("wizard", 3, spells=["fire bolt"], subclass="evoker"),
            "fire bolt",
            0.55 * 5.5 + CRITICAL * 5.5 + 0.45 * 2.5,
        ),
    ],
)
def test_mean_damage(a, using, expected):
    assert mean(a, using) == pytest.approx(expected, abs=1e-3)


def test_shield_is_offered_and_turns_the_hit():
    loaded = roster(character("wizard", 5, spells=["shield"]))
    offers = [loaded.attack("b", "a", to_hit=total).offers for total in (17, 20)]
    assert [[offer.text for offer in some] for some in offers] == [["Shield would turn the hit into a miss"], []]


def test_one_slot_in_a_turn():
    cleric = character("cleric", 5, spells=["healing word", "guiding bolt", "sacred flame"])
    cleric["tactics"] = ["healing word if ally_down", "guiding bolt", "sacred flame"]
    fight = started(cleric, others={"c": {"side": "party", "ac": 10, "max_hp": 10, "hp": 0, "initiative": 0}})
    fight.auto(seed=1)
    assert (fight.creature("a").left_of("1st_slots"), fight.creature("c").out) == (3, False)


def test_a_grapple_ends_with_the_grappler():
    fight = started(character("fighter", 1), {"attacks": {"bite": {"inflicts": "grappled"}}})
    fight.do("b", "bite", "a")
    assert fight.creature("a").conditions == {"grappled"}
    fight.damage("b", 500)
    assert not fight.creature("a").conditions


def test_a_mark_is_on_one_foe_and_moves_when_that_falls():
    ranger = character("ranger", 1, weapons=["longbow"], targeting="focus")
    ranger["tactics"] = ["hunter's mark again", "hunter's mark"]
    fight = started(ranger, others={"c": DUMMY | {"initiative": 0}})
    fight.auto(seed=1)
    hit = {"attack": [15], "damage": [1, 1]}
    fight.attack("a", "b", using="longbow", dice=hit)
    fight.attack("a", "c", using="longbow", dice=hit | {"damage": [1]})
    assert (fight.creature("b").hp, fight.creature("c").hp) == (495, 496)
    fight.damage("b", 500)
    while fight.show()["round"] == 1:
        fight.next()
    fight.auto(seed=1)
    assert ("hunters_mark" in fight.creature("c").effects, fight.creature("a").left_of("1st_slots")) == (True, 1)


def test_a_lasting_spell_works_once_a_turn_while_it_lasts():
    cleric = character("cleric", 5, spells=["spirit guardians"], tactics=["spirit guardians", "spirit guardians again"])
    fight = started(cleric, {"saves": {"wis": -20}, "tactics": []})
    for _ in range(2):
        fight.auto(dice={"damage": [1, 1, 1]})
        while fight.show()["turn"] != "a":
            fight.next()
    assert (fight.creature("b").hp, fight.creature("a").left_of("3rd_slots")) == (494, 1)


def test_a_stunned_paladin_has_no_aura():
    def total(**paladin):
        fight = started(character("paladin", 6, **paladin), others={"c": {"side": "party", "max_hp": 9}})
        return str(fight.act("saving_throw", "c", options={"ability": "wis"}, dice={"save": [10]}).to_dict())

    assert "= 13 against" in total()
    assert "= 10 against" in total(effects=["stunned"])


def test_an_effect_may_give_a_trait():
    blast = {"attacks": {"club": {"save": "dex", "dc": 30, "damage": "10 fire"}}}
    loaded = roster(
        {"max_hp": 30, "effects": ["lithe"]},
        blast,
        {"c": {"max_hp": 30}},
        effects={"lithe": {"set": {"evasion": True}}},
    )
    assert [loaded.attack("b", name).damage for name in "ac"] == [5, 10]


def test_mirror_images_are_struck_one_by_one():
    fight = started(character("wizard", 5, spells=["mirror image"]))
    fight.do("a", "mirror image")
    for faces in ([1, 2, 3], [6], [2], [4]):
        fight.attack("b", "a", dice={"attack": [19], "duplicate": faces})
    assert (fight.creature("a").hp, list(fight.creature("a").effects)) == (32 - 10, [])


def test_the_rosters_own_feat_and_subclass_are_its_features():
    features = {"big_swings": {"if": "heavy", "add": {"attack.damage": 3}}, "brute": {"add": {"ac": 1}}}
    fighter = character("fighter", 5, weapons=["greatsword"], feats=["Big Swings"], subclass="Brute")
    loaded = roster(fighter, features=features)
    assert loaded.odds("a", "b", using="greatsword").damage.mean == pytest.approx(HIT * 14 + CRITICAL * 7)
    assert loaded.creature("a").ac == 16
    assert not [gap for gap in loaded.creature("a").not_played if "Big" in gap or "Brute" in gap]
    assert thwack.load(loaded.to_dict()).creatures == loaded.creatures


def test_any_spell_can_be_cast_for_its_slot():
    fight = started(character("wizard", 5, spells=["fog cloud", "knock", "toll the dead"]))
    fight.do("a", "fog cloud")
    fight.do("a", "knock", "b")
    fight.do("a", "toll the dead", set={"slot": 3})
    assert [fight.creature("a").left_of(f"{level}_slots") for level in ("1st", "2nd", "3rd")] == [3, 2, 1]


def test_higher_slots_are_ready_for_tactics():
    wizard = character("wizard", 9, spells=["magic missile", "fireball", "hold person"], tactics=["hold person 4"])
    assert {"fireball 4", "fireball 5", "magic missile 5", "hold person 4"} <= set(
        roster(wizard).creature("a").usable()
    )


def test_a_life_cleric_heals_more_with_each_slot():
    fight = started(character("cleric", 5, subclass="Life Domain", hp=1))
    fight.do("a", "cure wounds", "a", set={"cure wounds.slot": 2}, dice={"heal": [1, 1, 1, 1]})
    assert fight.creature("a").hp == 1 + 4 + 3 + 4


def test_a_smite_taken_up_after_a_critical_hit_has_twice_the_dice():
    fight = started(character("paladin", 5, weapons=["longsword"]))
    offers = fight.attack("a", "b", using="longsword", critical=True, damage=13).offers
    assert {offer["feature"] for offer in offers} == {"free_smite", "divine_smite"}
    assert "Divine smite would add 2d8 radiant damage, before the critical counts, or more with a slot of level 2" in [
        offer["text"] for offer in offers
    ]
    fight.react("a", "divine smite", dice={"damage": [1, 2, 3, 4]})
    assert (fight.creature("b").hp, fight.creature("a").left_of("1st_slots")) == (500 - 23, 3)


@pytest.mark.parametrize(("face", "hp"), [(13, 32), (14, 32 - 8)])
def test_counterspell(face, hp):
    mage = {"spell_dc": 30, "spells": {"fireball": {"at_will": True}}}
    fight = started(character("wizard", 5, spells=["counterspell"]), mage)
    dice = {"b.save": [face]} | ({"a.save": [1], "damage": [1] * 8} if hp < 32 else {})
    fight.do("b", "fireball", "a", features=["a.counterspell"], dice=dice)
    assert (fight.creature("a").hp, fight.creature("a").left_of("3rd_slots")) == (hp, 1)


def test_hellish_rebuke_answers_the_attacker():
    fight = started(character("warlock", 3, spells=["hellish rebuke"]), {"saves": {"dex": -20}})
    fight.attack("b", "a", hit=True)
    fight.react("a", "hellish rebuke", seed=1)
    assert (500 - 30 <= fight.creature("b").hp <= 500 - 3, fight.creature("a").left_of("2nd_slots")) == (True, 1)


def test_haste_gives_an_ally_one_more_attack():
    fighter = character("fighter", 1, weapons=["maul"], side="foes", tactics=["maul"], initiative=20)
    wizard = character("wizard", 5, spells=["haste"], side="foes")
    fight = started(wizard, {"side": "party"}, {"c": fighter})
    fight.do("a", "haste", "c")
    fight.next()
    assert str(fight.auto(seed=1)).count("[5e.attack]") == 2


def test_shield_stops_magic_missile():
    mage = {"spells": {"magic missile": {"at_will": True}}}
    loaded = roster(character("wizard", 1, spells=["shield"]), mage)
    assert [loaded.attack("b", "a", using="magic missile", features=named).hit for named in ([], ["a.shield"])] == [
        True,
        False,
    ]


def test_a_smite_burns_the_undead_more():
    paladin = character("paladin", 5, weapons=["longsword"])
    means = [
        roster(paladin, {"type": type}).odds("a", "b", using="longsword", features=["a.divine_smite"]).damage.mean
        for type in ("ooze", "undead")
    ]
    assert means == pytest.approx([HIT * (8.5 + dice * 4.5) + CRITICAL * (1 + dice) * 4.5 for dice in (2, 3)])


def test_a_cunning_strike_gives_up_a_die():
    loaded = roster(character("rogue", 5, weapons=["rapier"]))
    dice = {"attack": [15], "save": [1], "damage": [1, 1, 1]}
    result = loaded.attack("a", "b", features=["a.cunning_trip"], dice=dice)
    assert (result.damage, list(result.target.effects)) == (3 + 4, ["prone"])
    assert "1d6 of the 3d6 that was added is given up, which leaves 2d6." in str(result)


def test_a_master_wizard():
    wizard = roster(character("wizard", 20, subclass="evoker", spells=["magic missile", "fireball"])).creature("a")
    assert str(wizard.attacks["fireball 5 overchanneled"].damage) == "63 fire"
    assert (wizard.attacks["magic missile mastered"].spends, wizard.attacks["fireball signature"].uses) == ({}, 1)


def test_sanctuary_lasts_until_its_bearer_attacks():
    fight = started(character("cleric", 1, spells=["sanctuary"], weapons=["mace"]))
    fight.do("a", "sanctuary")
    fight.attack("b", "a", dice={"save": [1]})
    assert (fight.creature("a").hp, len(fight.creature("a").effects)) == (10, 1)
    fight.attack("a", "b", using="mace", seed=1)
    assert not fight.creature("a").effects


def test_the_lethargy_after_haste_does_not_outlast_a_rest():
    fight = started(character("wizard", 5, spells=["haste"]))
    fight.do("a", "haste")
    fight.rest("short")
    assert not fight.creature("a").effects


def test_a_berserker_rages_on():
    barbarian = character("barbarian", 11, subclass="berserker", hp=5)
    fight = started(barbarian)
    fight.do("a", "rage")
    fight.effect("a", "frightened")
    for face, hp in ((4, 22), (8, 0)):  # At +6, against DC 10 and then 15.
        fight.damage("a", 30, dice={"fortitude": [face]})
        assert (fight.creature("a").hp, "frightened" in fight.creature("a").effects) == (hp, False)


def test_a_spell_above_its_level_is_left_to_the_table():
    wizard = roster(character("wizard", 1, spells=["shatter", "fireball"])).creature("a")
    assert [(wizard.attacks[name].uses, wizard.attacks[name].by_hand) for name in ("shatter", "fireball")] == [
        (1, False),
        (1, True),
    ]


@pytest.mark.parametrize(("masteries", "attacks"), [([], 1), (["dagger"], 2)])
def test_the_off_hand_takes_the_bonus_action_unless_it_nicks(masteries, attacks):
    fighter = character("fighter", 1, weapons=["shortsword", "dagger off hand"], masteries=masteries, hp=1)
    fight = started(fighter | {"tactics": ["second wind", "shortsword and dagger off hand"]})
    assert str(fight.auto(seed=1)).count("[5e.attack]") == attacks


def test_immunities_that_come_and_go_are_compiled_as_they_are_played():
    berserker = character("barbarian", 7, subclass="berserker", weapons=["maul"], tactics=["rage if hurt", "maul x2"])
    paladin = character("paladin", 7, subclass="devotion", weapons=["mace"], tactics=["mace x2"])
    glare = {"bonus": 9, "damage": 15, "inflicts": "frightened"}
    foe = {"max_hp": 250, "attacks": {"club": glare}, "tactics": ["club"]}
    result = roster(berserker, foe, {"c": paladin}).simulate(trials=8, seed=1, workers=1, field="none")
    assert not result.slow
    assert result.rounds.mean == sum(result.replay(number).rounds for number in range(1, 9)) / 8


def test_a_countered_spell_takes_no_slot():
    mage = {"spell_dc": 12, "slots": [0, 0, 1], "spells": ["fireball"], "saves": {"con": -20}}
    fight = started(character("wizard", 5, spells=["counterspell"]), mage)
    fight.do("b", "fireball", "a", features=["a.counterspell"], seed=1)
    assert (fight.creature("a").hp, fight.creature("b").left_of("3rd_slots")) == (32, 1)
