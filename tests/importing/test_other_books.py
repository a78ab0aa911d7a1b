"""Wordings that the reference documents never use, but other books do."""

import json

import pytest
from stat_blocks import (
    BITE,
    CLAW,
    CON_SAVE,
    HEADER,
    HIT,
    MELEE,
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

EACH_TURN = "at the end of each of its turns"
BLAST = "14 (4d6) thunder damage"
HOWL = f"Each creature in a 30-foot cone makes {CON_SAVE}, taking {BLAST} on a failure or half damage on a success."
HOWLED = {"save": "con", "dc": 13, "damage": "4d6 thunder", "half": True, "targets": 3, "shape": "cone 30"}


@pytest.mark.parametrize(
    ("rest", "fields"),
    [
        (f" and the target makes {CON_SAVE} falling prone on a failure.", rider(inflicts="prone")),
        (f". On a hit, the target must make {CON_SAVE} to avoid being knocked prone.", rider(inflicts="prone")),
        (". If target is a creature: DC 13 Con save or be knocked prone.", rider(inflicts="prone")),
        (", and the target is poisoned for 2d4 hours.", {"inflicts": "poisoned"}),
        (". The flame spreads around corners and ignites flammable objects in the area.", {}),
        (", and a Large or smaller target is knocked prone.", {"inflicts": "prone", "up_to_size": "large"}),
        (" and the target is grappled. Each of its six arms can grapple one creature.", {"inflicts": "grappled"}),
        (
            f". It must make {CON_SAVE} or be blinded for 1 minute. It can make a DC 15 Wisdom saving throw "
            f"{EACH_TURN}, ending the blindness on a success.",
            rider(**lasting("blinded", lasts=10, save_ends="wis 15")),
        ),
        (
            f". It must make {CON_SAVE} or be poisoned for 1 minute. A poisoned creature is deafened.",
            rider(**lasting("deafened poisoned", lasts=10)),
        ),
        (
            " and it is restrained until it escapes, and it takes 3 (1d6) acid damage at the start of its turn.",
            lasting("restrained", damage="1d6 acid"),
        ),
    ],
)
def test_what_follows_a_hit(rest, fields):
    assert only_attack(MELEE + HIT + rest) == (PLAIN | fields, [])


@pytest.mark.parametrize(
    ("rest", "fields"),
    [
        (f". It must make {CON_SAVE} or be stunned for 1 minute. It repeats the save as each turn begins.", {}),
        (f". It must make {CON_SAVE} or be stunned for 1 minute. It can make a DC 9 Con save {EACH_TURN}.", {}),
        (
            f" and it is poisoned for 1 minute and must make {CON_SAVE} or be blinded while poisoned in this way.",
            lasting("poisoned", lasts=10),
        ),
        (". The lurker may then swim up to 10 feet without provoking opportunity attacks.", {}),
        (". The target then takes 3 (1d6) acid damage for 3 rounds.", {}),
        (". Another creature can take an action to cut it loose, but takes 3 (1d6) acid damage.", {}),
        (". The lurker can kick a stone at someone else. On a hit, the target takes 3 (1d6) force damage.", {}),
        (
            f" and it is grappled. It must make {CON_SAVE} or be poisoned until the grapple ends.",
            {"inflicts": "grappled"},
        ),
        (
            f". It must make {CON_SAVE} or be poisoned for 2 minutes and stunned for 1 minute. It repeats the save "
            f"{EACH_TURN}, ending the stun on a success.",
            rider(**lasting("poisoned", lasts=20)),
        ),
    ],
)
def test_nothing_is_played_as_more_than_it_is(rest, fields):
    attack, not_played = only_attack(MELEE + HIT + rest)
    assert attack == PLAIN | fields
    assert [name.partition(" (")[0] for name in not_played] == ["Claw"]


@pytest.mark.parametrize(
    "text",
    [
        f"Each creature in a 30foot cone takes {BLAST}. A successful DC 13 Constitution save halves the damage.",
        f"All in a 30-foot cone make {CON_SAVE}. A creature takes {BLAST} on a failure, or half as much on a success.",
        f"Creatures within 15 feet who fail {CON_SAVE} take {BLAST}. Those succeeding on the save take half damage.",
        f"All within 15 ft. make {CON_SAVE}. A target that fails takes {BLAST}. A target that saves takes half damage.",
        f"Each creature within 15 ft. must make DC 13 Con save taking {BLAST} on a failure or half damage if made.",
    ],
)
def test_wordings_of_one_save(text):
    assert only_attack(text) == (HOWLED | {"shape": "cone 30" if "cone" in text else "emanation 15"}, [])


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        (HOWL.replace("cone", "cone that is wearing iron"), "limit on targets"),
        (MELEE.replace("one target", "one creature that it has marked") + HIT, "limit on targets"),
        (MELEE.replace("one target", "all creatures in reach") + HIT, "area"),
        (MELEE.replace("to hit", "to hit with advantage") + HIT, "advantage"),
        (f"Twice per day, the lurker howls. {HOWL}", "when it can be used"),
        (f"The lurker throws bombs at up to three points. {HOWL}", "area"),
        (f"The lurker summons a toad. {HOWL}", "other effects"),
    ],
)
def test_what_comes_before_the_roll_is_not_passed_over(text, gap):
    assert only_attack(text)[1] == [f"Claw ({gap})"]


def test_an_aside_on_the_save_does_not_hide_what_follows():
    text = f"All within 15 feet make {CON_SAVE}. Tiny creatures have disadvantage on the save. Failure: {BLAST}."
    assert only_attack(text) == (HOWLED | {"half": False, "shape": "emanation 15"}, ["Claw (disadvantage)"])


def test_a_charge_and_two_hands_in_other_words():
    rush = "If the lurker moves 15 feet straight towards the target before the attack the attack deals an extra 3 (1d6)"
    creature, _ = lurker(
        f"Horn. {MELEE}{HIT} and it makes {CON_SAVE}, falling prone on a failure. {rush} damage.",
        f"Pole. {MELEE}{HIT} when used one handed or 8 (1d8 + 4) when used two handed.",
    )
    assert creature["features"]["horn charge"]["add"] == {"attack.damage": "1d6 slashing"}
    assert creature["attacks"]["pole two-handed"]["damage"] == "1d8+4 slashing"
    assert "not_played" not in creature


@pytest.mark.parametrize(
    ("text", "routines", "whole"),
    [
        ("makes one bite attack and either two claw attacks or one spit attack", ["bite claw claw", "bite spit"], True),
        ("makes three attacks: one bite and two claws or two spits", ["bite claw claw", "bite spit spit"], True),
        ("makes one bite attack and one claw attack or two spit attacks", ["bite claw", "spit spit"], True),
        ("makes two claw attacks and one bite attack or one spit attack", ["claw claw bite", "spit"], False),
        ("makes two attacks with each of its claws", ["claw claw"], False),
        ("makes up to two claw attacks, and it can replace one with Spit", ["claw claw", "claw spit"], True),
        ("makes two claw attacks. In place of one claw attack it can use Spit", ["claw claw", "claw spit"], True),
        ("makes one bite and two claws. It can replace both claws with Spit", ["bite claw claw", "bite spit"], True),
        ("elder makes two attacks with its claws", ["claw claw"], True),
    ],
)
def test_multiattack(text, routines, whole):
    creature, _ = lurker(f"Multiattack. The lurker {text}.", CLAW, BITE, SPIT)
    assert [" ".join(action["does"]) for action in creature["actions"].values()] == routines
    assert ("not_played" not in creature) == whole


def test_tactics_do_not_repeat_what_destroys_the_monster():
    creature, _ = lurker(CLAW, f"Boom. {HOWL} The lurker is then destroyed.")
    assert (by_hand(creature), creature["not_played"]) == (["boom"], ["Boom (its own end)"])


def test_tactics_do_not_choose_what_a_die_chooses():
    creature, _ = lurker(CLAW, "Wild Cry. The lurker cries out. Roll a d4 to see what follows.", f"Boom. {HOWL}")
    assert (by_hand(creature), creature["not_played"]) == (["boom"], ["Boom (chosen at random)", "Wild Cry"])


@pytest.mark.parametrize("entry", [f"Boom (2nd-Level; V, S). {HOWL}", f"Boom. (2nd-Level; V, S) {HOWL}"])
@pytest.mark.parametrize("heading", ["2nd-level (1 slots)", "1/day"])
def test_a_spell_that_is_printed_as_an_action_runs_out(entry, heading, tmp_path):
    block = "Imp\nArmor Class 12\nHit Points 400\nSpellcasting. It casts these (spell save DC 13):\n"
    roster = thwack.import_stat_blocks(text=f"{block}{heading}: boom\nActions\n{entry}\n\n" * 2).roster
    fight = thwack.Fight.start(roster, tmp_path / "imps.fight")
    fight.do("imp", "boom", ["imp (2)"])
    with pytest.raises(thwack.ThwackError, match="run out"):
        fight.do("imp", "boom", ["imp (2)"])


def test_tactics_leave_alone_a_printed_spell_that_nothing_pays_for():
    creature, _ = lurker(CLAW, f"Boom (2nd-Level). {HOWL}")
    assert (by_hand(creature), creature["not_played"]) == (["boom"], ["Boom (limit on use)"])


def test_shorthand_in_json():
    actions = {"Multiattack": "Two Claws.", "Claw": MELEE + HIT, "Boom (Recharge: Short/Long Rest)": HOWL}
    monster = {"name": "Imp", "armor_class": 12, "hit_points": 9, "damage_resistances": "nonmagic B/P/S attacks"}
    monster["actions"] = [{"name": name, "desc": text} for name, text in actions.items()]
    monster["special_abilities"] = [{"name": "Ward", "desc": "Advantage: spell/magic effect saves."}]
    monster["legendary_actions"] = [
        {"name": "The imp can take 2 legendary actions", "desc": "It has them back each round."},
        {"name": "Jab", "desc": MELEE + HIT},
    ]
    imp = thwack.import_stat_blocks(text=json.dumps(monster)).table["creatures"]["imp"]
    assert imp["actions"] == {"multiattack": {"does": ["claw", "claw"]}}
    assert (imp["attacks"]["boom"]["uses"], imp["short_rest"]) == (1, ["boom"])
    assert (imp["magic_resistance"], imp["legendary"]) == (True, 2)
    assert imp["resists"] == [f"{kind} unless magical" for kind in ("bludgeoning", "piercing", "slashing")]


BOSS = f"""{HEADER}Challenge 4 (1,100 XP)
Legendary Resistance (3/Day). If NAME fails a saving throw, SHE can choose to succeed instead.
Regeneration. NAME regains 10 hit points at the start of HERS turn. If NAME takes fire damage, this trait doesn't \
function at the start of HERS next turn.
Leader. NAME has advantage on an attack roll against a creature if at least one of NAME's allies is within 5 feet.
Thorns. A creature that hits HER with a melee attack takes 3 (1d6) fire damage.
Stench. Any creature that starts its turn within 5 feet of HER must succeed on {CON_SAVE} or be poisoned until the \
start of NAME's next turn.
Actions
Multiattack. NAME makes two Claw attacks.
Claw. {MELEE}{HIT}. If the target is Large or smaller, it is grappled by NAME, and NAME regains hit points equal to \
the damage dealt.
Legendary Actions
NAME can take 2 legendary actions.
Swipe. NAME makes one Claw attack.
"""


def boss(title, called, pronouns="it its it"):
    text = BOSS.replace("Marsh Lurker", title).replace("NAME", called)
    for mark, word in zip(("SHE", "HERS", "HER"), pronouns.split(), strict=True):
        text = text.replace(mark, word)
    return text


@pytest.mark.parametrize(
    ("title", "called", "pronouns"),
    [
        ("Count Orlo von Vask", "Orlo", "he his him"),
        ("Count Orlo von Vask", "Count Orlo", "he his him"),
        ("Granny Nettle", "Granny Nettle", "she her her"),
        ("Ysmé, Large Queen of Fire", "Ysmé", "she her her"),
        ("Ur'Zath the Unfed", "Ur'Zath", "it its it"),
        ("The Pale King", "Lord Aldous", "he his him"),
    ],
)
def test_a_boss_with_a_proper_name_reads_as_any_monster_does(title, called, pronouns):
    creature, effects = imported(boss(title, called, pronouns))
    assert (creature, effects) == imported(boss("Marsh Lurker", "the lurker").replace(". the", ". The"))
    assert (creature["legendary_resistance"], creature["regeneration"], creature["pack_tactics"]) == (3, 10, True)
    assert (list(creature["features"]), creature["attacks"]["claw"]["leeches"]) == (["thorns", "stench"], "all")
    assert "not_played" not in creature


@pytest.mark.parametrize("weapon", ["Rod of Orlo", "Orlo's Wrath"])
def test_a_weapon_may_be_named_after_its_boss(weapon):
    creature, _ = imported(boss("Orlo", "Orlo").replace("Claw", weapon))
    assert creature["actions"]["multiattack"]["does"] == [weapon.lower()] * 2


@pytest.mark.parametrize("called", ["The lurker", "Orlo", "Count Orlo Vask"])
def test_a_footnote_is_no_part_of_the_last_spell(called):
    spells = f"At will: fire bolt, mage armor*\n*{called} casts these spells before combat."
    creature, _ = lurker(CLAW, traits=f"Spellcasting. It casts these spells (spell save DC 13):\n{spells}")
    assert list(creature["spells"]) == ["fire bolt", "mage armor"]
