"""Characters, weapons and spells by name."""

import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from generic import check_attack

import thwack
from thwack.cli import main
from thwack.errors import RosterError
from thwack.fight.text import creature_text
from thwack.roster.writing import roster_text, write_roster
from thwack.systems._5e.data import read_data
from thwack.systems._5e.library.traits import CLASSES

WIZARD = {"class": "wizard", "level": 5, "ac": 15, "modifiers": {"dex": 2, "con": 1, "int": 4}}
MONSTER = {"max_hp": 50, "cr": 9, "spell_dc": 16}
TARGET = {"ac": 10, "max_hp": 500}


def roster(a, **others):
    return thwack.load({"system": "5e", "creatures": {"a": a, "b": TARGET, **others}})


def usable(a, name):
    return roster(a).creature("a").usable_named(name).to_dict(defaults=False)


def caster(*spells, **changes):
    return WIZARD | {"spells": list(spells), **changes}


def warrior(character_class, level, *weapons):
    return {"class": character_class, "level": level, "modifiers": {"str": 4, "dex": 2}, "weapons": list(weapons)}


def test_a_class_and_level_give_the_basics():
    wizard = roster(WIZARD).creature("a")
    assert (wizard.hp, wizard.max_hp, str(wizard.initiative), str(wizard.hit_dice)) == (27, 27, "+2", "5d6")
    assert wizard.saves == {"str": 0, "dex": 2, "con": 1, "int": 7, "wis": 3, "cha": 0}
    assert wizard.counters == {"1st_slots": 4, "2nd_slots": 3, "3rd_slots": 2, "hit_dice": 5}


@pytest.mark.parametrize(
    ("character_class", "level", "slots"),
    [
        ("paladin", 1, {1: 2}),
        ("ranger", 9, {1: 4, 2: 3, 3: 2}),
        ("warlock", 11, {5: 3}),
        ("bard", 20, {1: 4, 2: 3, 3: 3, 4: 3, 5: 3, 6: 2, 7: 2, 8: 1, 9: 1}),
        ("fighter", 20, {}),
    ],
)
def test_slots(character_class, level, slots):
    counters = roster(warrior(character_class, level)).creature("a").counters
    assert {int(name[0]): most for name, most in counters.items() if name.endswith("slots")} == slots


@pytest.mark.parametrize(
    ("creature", "name", "fields"),
    [
        (warrior("fighter", 1, "Longsword"), "longsword", {"bonus": 6, "damage": "1d8+4 slashing"}),
        (
            warrior("fighter", 9, "spear +1 (two-handed)"),
            None,
            {"bonus": 9, "damage": "1d8+5 piercing", "magical": True},
        ),
        (warrior("fighter", 1, "longbow"), None, {"bonus": 4, "damage": "1d8+2 piercing", "ranged": True}),
        (
            warrior("bard", 1, "silvered dagger off hand"),
            None,
            {
                "damage": "1d4 piercing",
                "cost": "extra",
                "tags": ["finesse", "light", "melee_weapon", "off_hand", "precise", "silvered", "strength", "weapon"],
            },
        ),
        (warrior("fighter", 11, "maul"), "maul x3", {"does": ["maul"] * 3}),
        (warrior("fighter", 17, "musket", "maul"), "action surge", {"does": ["musket"], "uses": 2}),
        (warrior("monk", 5), "unarmed strike", {"damage": "1d8+4 bludgeoning"}),
        (warrior("paladin", 11, "mace"), None, {"damage": "1d6+4 bludgeoning + 1d8 radiant"}),
        (warrior("barbarian", 9), "rage", {"grants": "greater_rage", "uses": 4}),
        (caster("fire bolt"), None, {"bonus": 7, "damage": "2d10 fire", "spends": None}),
        (caster("fire bolt", level=17), None, {"bonus": 10, "damage": "4d10 fire"}),
        (caster("fireball"), None, {"dc": 15, "damage": "8d6 fire", "targets": 4, "spends": {"3rd_slots": 1}}),
        (caster("ice storm 6", level=11), None, {"damage": "4d10 bludgeoning + 4d6 cold", "spends": {"6th_slots": 1}}),
        (caster("magic missile 3"), None, {"damage": "5d4+5 force"}),
        (caster("hold person 3"), None, {"targets": 2, "inflicts": "hold_person"}),
        (caster("cure wounds 2"), "cure wounds 2", {"heal": "4d8+4"}),
        (caster("scorching ray 3"), "scorching ray 3", {"does": ["scorching ray 3 beam"] * 4}),
        (caster("eldritch blast"), "eldritch blast", {"does": ["eldritch blast beam"] * 2}),
        (caster("burning hands", slots=[0, 0, 2]), None, {"damage": "5d6 fire", "spends": {"3rd_slots": 1}}),
        (caster("harm", casts_with="int", level=11) | {"class": "warlock"}, None, {"uses": 1, "spends": None}),
        (MONSTER | {"spells": {"Fireball (level 5 version)": {"uses": 2}}}, None, {"damage": "10d6 fire", "uses": 2}),
        (
            MONSTER | {"spells": {"guiding bolt": {"at_will": True, "level": 2}}},
            None,
            {"bonus": 8, "damage": "5d6 radiant"},
        ),
        (MONSTER | {"spells": {"mend": {"spell": "heal", "uses": 1, "cost": "bonus"}}}, "mend", {"cost": "extra"}),
        (MONSTER | {"spells": {"cure wounds": {"uses": 1}}}, "cure wounds", {"heal": "2d8+4"}),
    ],
)
def test_figures(creature, name, fields):
    actual = usable(creature, name)
    assert {key: actual.get(key) for key in fields} == fields


@pytest.mark.parametrize("step", [0, 1])
def test_every_spell_can_be_cast(step):
    spells = read_data("spells")
    for title, spell in spells.items():
        casting = {"at_will": True, "level": min(spell["level"] + step, 9)} if spell["level"] else {}
        loaded = roster(MONSTER | {"spells": {title: casting}, "caster_level": 1 + 16 * step, "weapons": ["club"]})
        if "cancels" in spell:
            assert loaded.creature("a").held_features[title].attack["dc"] == 16
            continue
        if "on" in spell:
            assert loaded.creature("a").usable_named(title).helps
            continue
        result = loaded.attack(
            "a",
            "b",
            using=title,
            hit=True,
            set={"target.hp": 30 if "works_up_to" in spell else 500, "target.type": spell.get("only", ["ooze"])[0]},
        )
        assert result.damage or result.target.effects or spell.keys() & {"pushes", "dispels"}, title
        assert all(
            active.effect.save_ends.dc == 16
            for active in result.target.active_effects.values()
            if active.effect.save_ends
        )


def test_a_long_spell_has_exact_odds_and_ends_at_a_rest():
    loaded = roster(caster("web"))
    assert loaded.odds("a", "b").hit == pytest.approx(0.7)
    assert loaded.attack("a", "b", hit=True).target.active_effects["web"].effect.ends_at_rest


def test_every_class_at_every_tier_holds_every_weapon():
    weapons = list(read_data("weapons"))
    for character_class in CLASSES:
        for level in (1, 5, 20):
            assert set(roster(warrior(character_class, level, *weapons[:-1])).creature("a").attacks) >= {*weapons[:-1]}


def test_what_is_not_played_is_named():
    wizard = roster(caster("light", "toll the dead", "cloudkill", not_played=["familiar"])).creature("a")
    assert {"familiar", "toll the dead", "cloudkill: later turns"} <= set(wizard.not_played)
    assert "light" not in wizard.not_played


def test_a_higher_slot_upcasts_at_the_table():
    loaded = roster(caster("fireball", "scorching ray", "moonbeam", level=9))
    result = loaded.attack("a", "b", using="fireball", set={"slot": 5})
    assert (
        len(result.rolls["damage"]),
        result.attacker.left_of("5th_slots"),
        result.attacker.left_of("3rd_slots"),
    ) == (
        10,
        0,
        3,
    )
    assert len(loaded.attack("a", "b", using="scorching ray", set={"slot": 4}).attacks) == 5
    for spell, slot, message in (
        ("fireball", 2, "level 3 or higher"),
        ("fireball", 6, "6th_slots"),
        ("moonbeam", 3, '"moonbeam 3"'),
    ):
        with pytest.raises(RosterError, match=message):
            loaded.attack("a", "b", using=spell, set={"slot": slot})


CHANGED = caster("fire bolt", "fireball", "hold person", "shield") | {
    "max_hp": 40,
    "saves": {"con": 4},
    "counters": {"luck": 2},
    "attacks": {"fireball": {"targets": 1, "spends": {}}, "kick": {"bonus": 1}},
}


def test_a_new_level_changes_all_but_what_was_overridden():
    loaded = roster(CHANGED, older={"like": "a", "level": 11})
    by_set = loaded.matchup("a", ["b"], "kick", {"attacker.level": 11}).attacker
    for older in (loaded.creature("older"), by_set):
        fireball = older.attacks["fireball"]
        assert (older.max_hp, older.saves["con"], older.saves["int"]) == (40, 4, 8)
        assert (older.counters["luck"], older.counters["6th_slots"], older.counters["hit_dice"]) == (2, 1, 11)
        assert (fireball.dc, fireball.targets, fireball.spends) == (16, 1, {})
        assert (str(older.attacks["fire bolt"].damage), older.attacks["kick"].bonus) == ("3d10 fire", 1)
    younger = roster(caster("fireball"), younger={"like": "a", "level": 1, "spells": ["sleep"]}).creature("younger")
    assert (younger.hp, list(younger.usable()), younger.counters) == (
        7,
        ["sleep", "unarmed strike", "dodge"],
        {"1st_slots": 2, "hit_dice": 1},
    )


@pytest.mark.parametrize("ending", [".toml", ".json"])
def test_a_saved_roster_loads_back_the_same(tmp_path, ending):
    rogue = warrior("rogue", 7, "rapier") | {"evasion": False, "attacks": {"rapier": {"first_hit": "none"}}}
    loaded = roster(CHANGED, rogue=rogue, hurt=WIZARD | {"hp": 3, "max_hp": 27}, monk=warrior("monk", 5))
    write_roster(loaded, tmp_path / f"saved{ending}")
    assert thwack.load(tmp_path / f"saved{ending}").creatures == loaded.creatures
    assert thwack.load(loaded.to_dict()).creatures == loaded.creatures


def test_hit_points_beside_a_class_are_what_is_left_of_its_maximum():
    loaded = roster(WIZARD | {"hp": 3}, down=WIZARD | {"side": "party", "hp": 0}, twin={"like": "a", "hp": 9})
    assert [loaded.creature(name).gauges()["hp"] for name in ("a", "down", "twin")] == [(3, 27), (0, 27), (9, 27)]
    assert "max_hp" not in roster_text(roster(WIZARD | {"hp": 3})).partition("[creatures.b]")[0]
    with pytest.raises(RosterError, match="30 is above max_hp, which is 27"):
        roster(WIZARD | {"hp": 30})


def test_a_spell_that_is_added_brings_its_effect():
    loaded = roster(caster("fire bolt", side="party"), b=TARGET | {"side": "foes", "max_hp": 20})
    learns = {"a.spells+": "hold person", "a.tactics": ["hold person", "fire bolt"]}
    assert "2nd_slots" in str(loaded.simulate(trials=5, seed=1, workers=1, set=learns).to_dict()["creatures"])
    fight = thwack.Fight.start(loaded, ":memory:")
    assert "gains hold person, gains unarmed strike, loses fire bolt" in str(
        fight.edit("a", {"spells+": "hold person", "spells-": "Fire Bolt"})
    )
    fight.add("a", called="c", set={"spells": ["web"]})
    fight.do("a", "hold person", "b", dice={"save": [2]})
    fight.do("c", "web", "b", seed=1)
    assert {"paralyzed", "restrained"} <= fight.creature("b").conditions


def test_what_takes_no_slot_cannot_be_upcast():
    with pytest.raises(RosterError, match="fire bolt takes no spell slot"):
        roster(caster("fire bolt")).attack("a", "b", set={"slot": 3})


PALADIN = warrior("paladin", 5, "longbow", "longsword") | {"spell_dc": 13, "side": "party"}


def test_tactics_smite_with_the_highest_slot_once_a_turn():
    loaded = roster(
        PALADIN
        | {
            "used_up": {"free smite": 1},
            "tactics": ["longsword x2 smiting"],
            "spells": ["divine smite", "divine smite 2"],
        },
        b=TARGET | {"side": "foes"},
    )
    fight, left = thwack.Fight.start(loaded, ":memory:", initiative={"a": 30}), []
    for _ in range(3):
        entry = fight.auto(dice={"attack": [15, 15]}, seed=1)
        fight.next()
        left.append([fight.creature("a").left_of(slots) for slots in ("1st_slots", "2nd_slots")])
    assert left == [[4, 1], [4, 0], [3, 0]]
    assert [event["headline"] for event in entry.events if "slots" in event["headline"]] == ["a 1st slots 4 → 3"]


def test_a_smite_adds_its_mean_times_the_chance_of_a_first_hit():
    loaded = roster(PALADIN | {"spells": ["divine smite"]}, b=TARGET | {"max_hp": 60})
    plain, smiting = (loaded.odds("a", "b", using=f"longsword x2{how}").damage.mean for how in ("", " smiting"))
    hit, critical = 0.9, 0.05
    assert smiting - plain == pytest.approx(9 * (hit + critical) * (1 + (1 - hit)))
    check_attack(loaded, "a", "b", "longsword smiting")


def test_a_batch_smites_as_the_table_does():
    lasts_until_its_slots_run_out = PALADIN | {"slots": [2], "ac": 18, "max_hp": 90}
    loaded = roster(lasts_until_its_slots_run_out, b={"like": "troll", "side": "foes"})
    result = loaded.simulate(trials=12, seed=1, workers=1)
    ends = [result.replay(number).creatures for number in range(1, 13)]
    assert min(end["a"].left_of("1st_slots") for end in ends) == 0
    assert result.creatures[1].hp == pytest.approx(sum(end["b"].hp for end in ends) / 12)


@pytest.mark.parametrize(("character_class", "action"), [("fighter", "second wind"), ("barbarian", "rage")])
def test_a_short_rest_gives_one_use_back(character_class, action):
    fight = thwack.Fight.start(roster(warrior(character_class, 5) | {"used_up": {action: 3}}), ":memory:")
    left = []
    for _ in range(4):
        fight.rest("short")
        left.append(fight.show()["creatures"]["a"]["uses"][action])
    assert left == [1, 2, 3, 3]


def test_showing_a_character_lists_what_its_class_gives():
    shown = creature_text(roster(warrior("fighter", 5, "maul")).creature("a"))
    assert "max_hp=34, saves.str=7" in shown
    assert "  Attack maul: bonus=7, damage=2d6+4 bludgeoning" in shown
    assert "  Action maul x2: does=[maul, maul]\n" in shown


def test_a_saved_character_stays_short():
    written = tomllib.loads(roster_text(roster(caster("fireball"))))["creatures"]["a"]
    assert written.keys() == {"character_class", "level", "ac", "modifiers", "spells"}


@pytest.mark.parametrize(
    ("creature", "message"),
    [
        (caster("firebal"), "spells.firebal.*fireball"),
        (caster("fireball 2"), "levels 3 to 9"),
        (caster("fire bolt 2"), "A cantrip has no level"),
        (MONSTER | {"spells": ["fireball"]}, "`slots`, or give this spell `uses`"),
        ({"spells": ["fire bolt"]}, "`spell_dc`"),
        ({"class": "monk"}, "needs a `level`"),
        (WIZARD | {"modifiers": {"int": 18}}, "too high"),
        (warrior("fighter", 1, "longswrd"), "longsword"),
        (warrior("fighter", 1, "maul off hand"), "not a light weapon"),
        (WIZARD | {"feats": ["savage atacker"]}, "Did you mean 'savage attacker'"),
        (WIZARD | {"species": "dwarv"}, "Did you mean 'dwarf'"),
        (WIZARD | {"class": "wizzard"}, "Did you mean 'wizard'"),
        (WIZARD | {"scores": {"int": 12}}, "does not follow from the int score"),
        (WIZARD | {"classes": {"wizard": 3, "rogue": 3}}, "add up to 6"),
        (WIZARD | {"masteries": ["topple"]}, "List the weapons"),
    ],
)
def test_mistakes_are_refused(creature, message):
    with pytest.raises(RosterError, match=message):
        roster(creature)


@pytest.mark.parametrize("level", [1, 5, 11, 17])
def test_ready_made_parties(level):
    printed = CliRunner().invoke(main, ["new", "5e", f"party-{level}"]).output
    party = thwack.load(tomllib.loads(printed)).creatures.values()
    assert [(one.level, one.is_character) for one in party] == [(level, True)] * 4
    assert not [gap for one in party for gap in one.not_played if "no slot" in gap]


def test_a_roster_without_shorthand_does_not_load_the_library():
    program = "import sys, thwack; thwack.load({'system': '5e', 'creatures': {'a': {'hp': 1}}}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "_5e.attack" in loaded
    assert "_5e.library" not in loaded


@pytest.mark.parametrize(
    ("key", "advice"), [("Abilities", "Give `scores`"), ("background", "Put it in `notes`"), ("armor", "give `ac`")]
)
def test_words_from_a_character_sheet_get_advice(key, advice):
    with pytest.raises(RosterError, match=advice):
        roster(WIZARD | {key: "x"})


def test_only_what_attacks_is_offered_as_an_attack():
    with pytest.raises(RosterError, match=r"Choose from maul, club, maul x2, club x2\.$"):
        roster(warrior("barbarian", 5, "maul", "club")).attack("a", "b")


def test_an_action_of_one_attack_has_that_attacks_verdict():
    result = roster(caster("moonbeam")).attack("a", "b", using="moonbeam", dice={"save": [20], "damage": [2, 9]})
    assert result.headline == "Saved: 5 damage. b 500 → 495 hp"


def test_an_unknown_newcomer_is_not_answered_with_the_whole_bestiary():
    fight = thwack.Fight.start(roster(WIZARD), ":memory:")
    with pytest.raises(RosterError, match=r"Choose from a, b\. `thwack bestiary WORD` finds others\.$"):
        fight.add("qqq")


def test_several_classes():
    one = roster({"classes": {"paladin": 5, "warlock": 3, "sorcerer": 2}, "scores": {"con": 14, "cha": 17}})
    one = one.creature("a")
    assert (one.level, one.max_hp, str(one.hit_dice)) == (10, 12 + 4 * 8 + 3 * 7 + 2 * 6, "5d10+3d8+2d6")
    assert (one.saves["cha"], one.saves["con"]) == (7, 2)
    assert [one.counters[f"{level}_slots"] for level in ("1st", "2nd", "3rd")] == [4, 3 + 2, 2]
    assert one.short_rest_gives["2nd_slots"] == 2


def test_modifiers_follow_scores():
    loaded = roster({"class": "fighter", "level": 1, "scores": {"str": 17}, "weapons": ["mace"]})
    assert loaded.matchup("a", ["b"], "mace", {"attacker.scores.str+": 1}).attacker.attacks["mace"].bonus == 6
    assert thwack.load(loaded.to_dict()).creatures == loaded.creatures


@pytest.mark.parametrize(
    ("given", "ac"),
    [
        ({"class": "fighter", "armor": "Plate Armor +1", "shield": True, "fighting_style": "defense"}, 22),
        ({"class": "ranger", "armor": "half plate"}, 17),
        ({"class": "barbarian", "shield": True}, 17),
        ({"class": "monk"}, 14),
        ({"class": "monk", "ac": 11}, 11),
    ],
)
def test_armor_class(given, ac):
    assert roster(given | {"level": 3, "modifiers": {"dex": 3, "con": 2, "wis": 1}}).creature("a").ac == ac


def test_names_from_other_books_load_and_are_listed():
    other = {"subclass": "School of Mirrors", "species": "fernfolk", "feats": ["Keen Nose"], "weapons": ["net"]}
    wizard = roster(caster("Orla's Hideous Laughter", "cone of cold") | other).creature("a")
    assert {"School of Mirrors: played as evoker", "fernfolk", "Keen Nose", "net"} <= set(wizard.not_played)
    assert wizard.attacks["Orla's Hideous Laughter"].inflicts == "hideous_laughter"
    assert wizard.attacks["cone of cold"].uses == 1


def test_arcane_recovery_comes_once_a_day():
    fight = thwack.Fight.start(roster(WIZARD | {"used_up": {"1st_slots": 3, "2nd_slots": 2}}), ":memory:")
    for _ in range(2):
        fight.rest("short")
        assert [fight.creature("a").left_of(f"{level}_slots") for level in ("1st", "2nd")] == [2, 2]
