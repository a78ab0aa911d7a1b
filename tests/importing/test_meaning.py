"""What the reader makes of a block's sentences, and what it leaves alone."""

import pytest
from stat_blocks import (
    BITE,
    CLAW,
    CON_SAVE,
    HEADER,
    HIT,
    MELEE,
    OLD_LAYOUT,
    PLAIN,
    SPIT,
    by_hand,
    imported,
    lasting,
    lurker,
    only_attack,
    rider,
)

import thwack
from thwack.systems._5e.statblocks import vocabulary
from thwack.systems._5e.statblocks.clauses import Consequences


@pytest.mark.parametrize(
    ("rest", "fields"),
    [
        (
            ". If the target is a Large or smaller creature, it has the Prone condition.",
            {"inflicts": "prone", "up_to_size": "large"},
        ),
        (
            ", and the target is pushed up to 10 feet away from the lurker and knocked prone.",
            {"inflicts": "prone", "pushes": 10},
        ),
        (", and the lurker pulls the target up to 15 feet straight toward itself.", {"pushes": -15}),
        (", and the target is blinded until the end of its next turn.", lasting("blinded", lasts=1)),
        (
            " and is stunned until the start of the lurker's next turn",
            lasting("stunned", lasts=1, ends="source_turn_start"),
        ),
        (
            ", and the target is grappled (escape DC 14). Until this grapple ends, the target is restrained and takes "
            "3 (1d6) acid damage at the start of each of its turns.",
            lasting("grappled restrained", damage="1d6 acid", escape=14),
        ),
        (
            f", and the target must make {CON_SAVE}, taking 7 (2d6) poison damage on a failed save, or half as much "
            "damage on a successful one.",
            rider(damage="2d6 poison", half=True),
        ),
        (
            f". The target must succeed on {CON_SAVE} or take 7 (2d6) poison damage.",
            rider(damage="2d6 poison", half=False),
        ),
        (
            f". The target makes {CON_SAVE}. On a failure, it is poisoned for 5 minutes. While poisoned in "
            f"this way, it is "
            "paralyzed.",
            rider(**lasting("paralyzed poisoned", lasts=50)),
        ),
        (
            f", and the target must succeed on {CON_SAVE} or be frightened. It can repeat the saving throw "
            f"at the end of "
            "each of its turns. On a success, the effect ends.",
            rider(**lasting("frightened", save_ends="con 13")),
        ),
        (". If the target is a creature, it starts burning.", {"inflicts": {"damage": "1d4 fire", "escape": 1}}),
        (". If the target is a flammable object that isn't being worn or carried, it starts burning.", {}),
        (
            ", and the target has disadvantage on attack rolls until the end of its next turn.",
            {"inflicts": {"set": {"attack.disadvantage": True}, "lasts": 1}},
        ),
        (", and the target takes a −2 penalty to AC for 2 rounds.", {"inflicts": {"add": {"ac": -2}, "lasts": 2}}),
        (
            ", and the target's speed is halved until the end of its next turn.",
            {"inflicts": {"set": {"half_speed": True}, "lasts": 1}},
        ),
        (". If the target is Small or smaller, it is knocked prone.", {"inflicts": "prone", "up_to_size": "small"}),
        (", and the target's hit point maximum is reduced by an amount equal to the damage taken.", {"drains": "all"}),
    ],
)
def test_what_follows_a_hit(rest, fields):
    assert only_attack(MELEE + HIT + rest) == (PLAIN | fields, [])


@pytest.mark.parametrize(
    "rest",
    [
        ". If the target is an undead, it takes an extra 7 (2d6) radiant damage.",
        ". If the target is a Huge creature, it is knocked prone.",
        " plus 7 (2d6) radiant damage if the moon is full.",
        ", and the target is blinded unless it wears a helmet.",
        ", and the target is stunned for 1d4 rounds.",
        ", and the target is stunned until somebody says its name.",
        ", and the target takes 3 (1d6) cold damage at the end of its next turn.",
        ", and the target takes 3 (1d6) bludgeoning damage for every 10 feet that it falls.",
        ". On a critical hit, the target is stunned.",
        ". The lurker takes 3 (1d6) force damage. It is knocked prone.",
        ". If the lurker is hidden, it drags the target down. The target is restrained.",
        ", and the target's Strength score is reduced by 1d4.",
    ],
)
def test_what_is_not_understood_is_named_and_never_played(rest):
    attack, not_played = only_attack(MELEE + HIT + rest)
    assert attack == PLAIN
    assert [name.partition(" (")[0] for name in not_played] == ["Claw"]


@pytest.mark.parametrize(
    "text",
    [
        "Meele Weapon Attack: + 6 to hit, reach 5ft., one target. Hit: 7(ld6+4) slahsing dammage.",
        "Melee Weapon Attack: +6 to hit  reach 5 ft.  one target. Hit: 7 (1d6 4) slashing damage",
        "Melee Weapon Attack: +6 to hit, 5', one target, 7 (1d6+4) slashing.",
        "+6 to hit, 1d6 + 4 slashing",
        "Melee Attack Roll: +6, reach 5 ft. Hit: 8 (1d6 + 4) Slashing damage.",
    ],
)
def test_slips_and_shorthand(text):
    assert only_attack(text) == (PLAIN, [])


def test_the_printed_average_checks_the_dice():
    assert only_attack(f"{MELEE}2 (1d6 1) slashing damage.")[0]["damage"] == "1d6-1 slashing"
    assert only_attack(f"{MELEE}17 (1d6 + 4) slashing damage.") == (PLAIN, ["Claw (printed average)"])


@pytest.mark.parametrize(
    "text",
    [
        "The lurker howls in a 30-foot cone. Each creature in that area must make a DC 13 Constitution saving throw, "
        "taking 14 (4d6) thunder damage on a failed save, or half as much damage on a successful one.",
        "Creatures in a 30 ft. cone take 14 (4d6) thunder damage, or half damage with a successful DC 13 Con save.",
        "Each creature within 15 feet makes a DC13 Consitution savng throw. On a failure, a creature takes 14 (4d6) "
        "thunder damage. On a success, it takes half the damage.",
        "Howls in 30' cone. Each creature in area: 14 (4d6) thunder (DC 13 Con half).",
        "Constitution Saving Throw: DC 13, each enemy in a 90-foot-long, 5-foot-wide Line. Failure: 14 (4d6) Thunder "
        "damage. Success: Half damage.",
    ],
)
def test_wordings_of_one_save(text):
    area = {"shape": "cone 30" if "cone" in text else "emanation 15"}
    area = {"shape": "line 90", "spares_allies": True} if "Line" in text else area
    assert only_attack(text) == (
        {"save": "con", "dc": 13, "damage": "4d6 thunder", "half": True, "targets": 3} | area,
        [],
    )


@pytest.mark.parametrize(
    ("who", "fields"),
    [
        ("one creature within 60 feet", {"range": 60}),
        ("up to four creatures within 30 feet", {"targets": 4, "range": 30}),
        ("each creature in a 15-foot Cone", {"targets": 2, "shape": "cone 15"}),
        (
            "each creature in a 20-foot-radius Sphere centered on a point within 90 feet",
            {"targets": 4, "shape": "sphere 20", "range": 90},
        ),
        ("each creature in a 15-foot Cube", {"targets": 3, "shape": "cube 15"}),
        ("each enemy in a 300-foot Emanation", {"targets": 6, "shape": "emanation 300", "spares_allies": True}),
        ("each creature in the lurker's space", {"targets": 2, "range": 5}),
        ("one Humanoid within 5 feet", {"range": 5, "only": ["humanoid"]}),
        ("one creature within 5 feet that isn't an Undead", {"range": 5, "unaffected": ["undead"]}),
        ("one creature within 5 feet that has the Prone condition", {"range": 5, "target_if": "target has prone"}),
        (
            "one creature that is Charmed or Grappled by the lurker",
            {"target_if": ["target has my charmed", "target has my grappled"]},
        ),
    ],
)
def test_whom_a_save_catches(who, fields):
    attack, not_played = only_attack(f"Dexterity Saving Throw: DC 12, {who}. Failure: 3 (1d6) Cold damage.")
    assert (attack, not_played) == ({"save": "dex", "dc": 12, "damage": "1d6 cold", "half": False} | fields, [])


@pytest.mark.parametrize(
    ("line", "speeds"),
    [
        ("40 ft., climb 20 ft., fly 80 ft. (hover)", (40, 80)),
        ("0 ft., swim 50 ft.", (50, None)),
        ("30 ft., 40 ft. (wolf form only), Fly 60 ft. (bat form only)", (30, None)),
        ("fly 60 ft.", (0, 60)),
    ],
)
def test_speeds(line, speeds):
    creature, _ = imported(HEADER.replace("30 ft., swim 40 ft.", line))
    assert (creature["speed"], creature.get("fly")) == speeds


def test_what_is_melee_or_ranged_is_two_attacks():
    spear = f"Spear. Melee or Ranged Attack Roll: +6, reach 10 ft. or range 20/60 ft. Hit: {HIT}."
    creature, _ = lurker("Multiattack. The lurker makes two Spear attacks.", spear)
    thrown = {"bonus": 6, "damage": "1d6+4 slashing", "ranged": True, "range": "20/60"}
    assert creature["attacks"] == {"spear": PLAIN | {"reach": 10}, "spear at range": thrown}
    assert [action["does"] for action in creature["actions"].values()] == [["spear"] * 2, ["spear at range"] * 2]


def test_what_waits_for_a_trigger_is_not_an_attack():
    creature, _ = lurker(
        f"Fumes. Any creature that starts its turn nearby must make {CON_SAVE} or take 3 (1d6) acid damage."
    )
    assert "attacks" not in creature
    assert creature["not_played"] == ["Fumes"]


@pytest.mark.parametrize(
    ("text", "routines"),
    [
        ("The lurker makes two claw attacks and a bite attack.", ["claw claw bite"]),
        ("The lurker makes three attacks, one with its bite and two with its claws.", ["bite claw claw"]),
        ("The lurker attacks twice with its claws and once with its bite.", ["claw claw bite"]),
        ("One Bite attack and 2 Claw attacks.", ["bite claw claw"]),
        ("The lurker makes two attacks, using Claw or Spit in any combination.", ["claw claw", "spit spit"]),
        ("The lurker makes two attacks: one with its bite and one with its claws or spit.", ["bite claw", "bite spit"]),
        (
            "The lurker makes two bite attacks. Alternatively, it uses Spit three times.",
            ["bite bite", "spit spit spit"],
        ),
        ("The lurker makes two melee attacks or one ranged attack.", ["claw claw", "bite bite", "spit"]),
        (
            "The lurker makes two Claw attacks. It can replace one attack with a use of Spit.",
            ["claw claw", "claw spit"],
        ),
        ("The lurker makes two claw attacks or two bites, or one of each.", ["claw claw", "bite bite", "claw bite"]),
    ],
)
def test_multiattack(text, routines):
    creature, _ = lurker(f"Multiattack. {text}", CLAW, BITE, SPIT)
    assert [" ".join(action["does"]) for action in creature["actions"].values()] == routines
    assert "not_played" not in creature


@pytest.mark.parametrize(
    "rest",
    [
        ", or three if it is angry.",
        ". If both hit, it can make a bite attack.",
        " and a tail attack.",
        " and casts one spell.",
    ],
)
def test_a_multiattack_keeps_only_what_is_sure(rest):
    creature, _ = lurker(f"Multiattack. The lurker makes two claw attacks{rest}", CLAW, BITE)
    assert creature["actions"] == {"multiattack": {"does": ["claw", "claw"]}}
    assert creature["not_played"] == ["Multiattack (in part)"]


@pytest.mark.parametrize(
    ("brackets", "fields", "short_rest"),
    [
        ("Recharge 6", {"recharge": 6}, None),
        ("Recharge 4—6", {"recharge": 4}, None),
        ("3/Day", {"uses": 3}, None),
        ("Recharges after a Short or Long Rest", {"uses": 1}, ["claw"]),
        ("Recharges after a Long Rest", {"uses": 1}, None),
    ],
)
def test_limits(brackets, fields, short_rest):
    creature, _ = lurker(f"Claw ({brackets}). {MELEE}{HIT}.")
    assert (creature["attacks"]["claw"], creature.get("short_rest")) == (PLAIN | fields, short_rest)


def test_options_take_the_recharge_above_them_and_tactics_use_only_the_first():
    breath = f"Each creature in a 15-foot cone must succeed on {CON_SAVE} or take 21 (6d6)"
    creature, _ = lurker(
        CLAW,
        "Breath Weapons (Recharge 5–6). The lurker uses one of the following breath weapons.",
        f"Hot Breath. {breath} fire damage.",
        f"Cold Breath. {breath} cold damage.",
    )
    assert [attack.get("recharge") for attack in creature["attacks"].values()] == [None, 5, 5]
    assert (by_hand(creature), creature["not_played"]) == (["cold breath"], ["Cold Breath (shared limit)"])


def test_bonus_actions_healing_and_once_a_round():
    creature, _ = lurker(
        CLAW,
        "Bonus Actions\nMend (2/Day). The lurker regains 9 (2d8) hit points.",
        "Legendary Actions\nClaw. The lurker makes one Claw attack. The lurker can't take this action again until the "
        "start of its next turn.",
    )
    assert creature["legendary"] == 3
    assert creature["actions"] == {
        "mend": {"heal": "2d8", "on": "self", "cost": "extra", "uses": 2},
        "legendary claw": {"does": ["claw"], "cost": "legendary", "recharge": 1},
    }


def test_a_legendary_action_takes_as_many_uses_as_it_costs(tmp_path):
    roster = thwack.import_stat_blocks(text=OLD_LAYOUT * 2).roster
    fight = thwack.Fight.start(roster, tmp_path / "bog.fight")
    fight.do("marsh lurker", "swipe", ["marsh lurker (2)"])
    with pytest.raises(thwack.ThwackError, match="legendary uses"):
        fight.do("marsh lurker", "swipe", ["marsh lurker (2)"])


def test_two_hands_are_a_second_attack():
    creature, _ = lurker(
        f"Pole. {MELEE}{HIT}, or 8 (1d8 + 4) slashing damage if used with two hands, plus 2 (1d4) cold damage."
    )
    damage = {name: attack["damage"] for name, attack in creature["attacks"].items()}
    assert damage == {"pole": "1d6+4 slashing + 1d4 cold", "pole two-handed": "1d8+4 slashing + 1d4 cold"}


@pytest.mark.parametrize(
    ("trait", "fields"),
    [
        ("The lurker has advantage on saving throws against spells and magical effects.", {"magic_resistance": True}),
        (
            "The lurker has advantage on attack rolls against a creature if at least one of its allies is "
            "within 5 feet of "
            "the creature and the ally isn't incapacitated.",
            {"pack_tactics": True},
        ),
        (
            "The lurker regains 5 hit points at the start of its turn. If it takes cold or radiant damage, this trait "
            "doesn't function on its next turn. It dies only if it starts its turn with 0 hit points and "
            "doesn't regenerate.",
            {"regeneration": 5, "regeneration_stopped_by": ["cold", "radiant"], "regenerates_at_zero": True},
        ),
        (
            "The lurker is resistant to cold damage. It is immune to the charmed condition.",
            {"resists": ["cold"], "immune": ["charmed"]},
        ),
        ("The lurker's weapon attacks are magical.", {"attacks": {"claw": PLAIN | {"magical": True}}}),
        ("The lurker regains 5 hit points at the start of its turn if it is in mud.", {"not_played": ["Gift"]}),
        ("The lurker has advantage on saving throws against spells that charm.", {"not_played": ["Gift"]}),
    ],
)
def test_traits_are_known_by_what_they_say(trait, fields):
    assert lurker(CLAW, traits=f"Gift. {trait}")[0] == lurker(CLAW)[0] | fields


@pytest.mark.parametrize(
    ("text", "resists", "whole"),
    [
        ("fire, lighting and cold", ["fire", "lightning", "cold"], True),
        (
            "acid, piercing and slashing from non-magical weapons",
            ["acid", "piercing unless magical", "slashing unless magical"],
            True,
        ),
        (
            "slashing from nonmagical attacks not made with adamantine weapons",
            ["slashing unless magical or adamantine"],
            True,
        ),
        ("cold, poisoned", ["cold"], False),
        ("cold; piercing and slashing while in dim light", ["cold"], False),
        ("cold, slashing, and piercing from wooden weapons", ["cold"], False),
    ],
)
def test_resistances(text, resists, whole):
    creature, _ = lurker(CLAW, header=f"Damage Resistances {text}")
    assert (creature["resists"], "not_played" not in creature) == (resists, whole)


def test_effects_with_different_figures_have_different_names():
    text = (
        "and the target must succeed on a DC {} Wisdom saving throw or be charmed for {}. It repeats the save at "
        "the end of each of its turns."
    )
    figures = [(12, "1 minute"), (13, "1 minute"), (12, "2 minutes"), (12, "1 minute")]
    _, effects = lurker(*(f"Claw. {MELEE}{HIT}, {text.format(*pair)}" for pair in figures))
    assert len(effects) == 3


def test_a_list_of_spells_by_slot():
    creature, _ = lurker(
        CLAW,
        traits="Spellcasting. The lurker is a 5th-level spellcaster (spell save DC 13, +5 to hit with spell attacks).\n"
        "Cantrips (at will): fire bolt\n1st level (4 slots): magic missile, bog lantern\n3rd level (2 slots): fireball",
    )
    assert creature["spells"] == ["fire bolt", "magic missile", "fireball"]
    assert [creature[key] for key in ("slots", "spell_dc", "spell_bonus", "caster_level")] == [[4, 0, 2], 13, 5, 5]
    assert "Spellcasting (bog lantern)" in creature["not_played"]


def test_spells_by_uses_in_a_multiattack_and_as_other_actions():
    creature, _ = lurker(
        "Multiattack. The lurker makes two Claw attacks. It can replace one attack with a use of Spellcasting to cast "
        "Shatter (level 3 version).",
        CLAW,
        "Spellcasting. The lurker casts one of the following spells, using Wisdom (spell save DC 14):",
        "At Will: Shatter (level 3 version)\n2/Day Each: Fireball, Cure Wounds",
        "Bonus Actions\nSpark (Recharge 6). The lurker casts Burning Hands, using the same spellcasting ability as "
        "Spellcasting.",
    )
    assert creature["spells"] == {
        "shatter": {"level": 3, "at_will": True},
        "fireball": {"uses": 2},
        "cure wounds": {"uses": 2},
        "spark": {"spell": "burning hands", "cost": "extra", "recharge": 6},
    }
    assert creature["actions"]["multiattack with shatter"] == {"does": ["claw", "shatter"]}
    assert not [name for name in creature.get("not_played", ()) if name.startswith(("Multiattack", "Sp"))]


def test_spells_that_it_has_only_sometimes_are_left_out():
    creature, _ = lurker(
        CLAW, traits="Moon Magic. While the moon is up, it casts these spells (DC 12): At will: fireball"
    )
    assert ("spells" in creature, creature["not_played"]) == (False, ["Moon Magic"])


def test_what_clings_drains_each_turn():
    rest = "While attached, the target takes 2 (1d4) necrotic damage at the start of each of the lurker's turns."
    attack, not_played = only_attack(f"{MELEE}{HIT}, and the lurker attaches to the target. {rest}")
    assert (attack, not_played) == (PLAIN | {"inflicts": {"damage": "1d4 necrotic", "ends_with_source": True}}, [])


def test_a_sleep_ends_on_damage():
    attack, not_played = only_attack(
        f"{MELEE}{HIT}, and the target is unconscious for 1 minute or until it takes damage."
    )
    assert (attack, not_played) == (PLAIN | lasting("unconscious", lasts=10, ends_on_damage=True), [])


def test_every_pattern_compiles_and_every_clause_has_its_reader():
    """They are compiled only when a block first needs them."""
    kinds = [kind for kind in vocabulary._PHRASES if kind != "names"]
    rows = [row for kind in kinds for row in vocabulary._PHRASES[kind]]
    rewrites = [says for each in vocabulary.WORDING["rewrites"].values() for says, _ in each]
    found = [*vocabulary.WORDING["cues"].values(), *vocabulary._PHRASES["names"].values()]
    for says in (*rewrites, *found, *(row["says"] for row in rows)):
        assert "\n" not in vocabulary.pattern(says).pattern
    assert all(hasattr(Consequences, f"_{row['read_by']}") for row in rows if "read_by" in row)
    assert all(row["then"] in kinds for row in rows if "then" in row)
