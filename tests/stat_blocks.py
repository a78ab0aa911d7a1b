"""Stat blocks of our own, for the tests of the reader."""

import thwack

HEADER = """Marsh Lurker
Large monstrosity, unaligned
Armor Class 14 (natural armor)
Hit Points 68 (8d10 + 24)
Speed 30 ft., swim 40 ft.
STR DEX CON INT WIS CHA
18 (+4) 12 (+1) 16 (+3) 5 (-3) 13 (+1) 6 (-2)
"""
MELEE = "Melee Weapon Attack: +6 to hit, reach 5 ft., one target. Hit: "

OLD_LAYOUT = f"""{HEADER}Saving Throws Con +5, Wis +3
Damage Resistances cold; bludgeoning, piercing, and slashing from nonmagical attacks that aren't silvered
Damage Immunities poison
Condition Immunities poisoned
Senses darkvision 60 ft., passive Perception 11
Languages —
Challenge 4 (1,100 XP)
Mud Skin. The lurker has advantage on Dexterity (Stealth) checks made to hide in a flooded field.
Legendary Resistance (2/Day). If the lurker fails a saving throw, it can choose to succeed instead.
Actions
Multiattack. The lurker makes three attacks: one with its bite and two with its claws.
Bite. {MELEE}13 (2d8 + 4) piercing damage, and the target must succeed on a DC 13 Constitution saving throw or be \
poisoned for 1 minute. The target can repeat the saving throw at the end of each of its turns, ending the effect on \
itself on a success.
Claw. {MELEE}7 (1d6 + 4) slashing damage plus 2 (1d4) fire damage.
Mud Throw (Recharge 5–6). The lurker flings mud in a 30-foot cone. Each creature in that area must make a DC 13 \
Dexterity saving throw, taking 21 (6d6) bludgeoning damage on a failed save, or half as much damage on a successful one.
Legendary Actions
The lurker can take 2 legendary actions, choosing from the options below.
Swipe (Costs 2 Actions). The lurker makes one claw attack.
"""

NEW_LAYOUT = """### Marsh Lurker

_Large Monstrosity, Unaligned_

**AC** 14 **Initiative** +1 (11)
**HP** 68 (8d10 + 24)
**Speed** 30 ft., Swim 40 ft.

|   |   | MOD | SAVE |   |   | MOD | SAVE |   |   | MOD | SAVE |
|:--|:-:|:---:|:----:|:--|:-:|:---:|:----:|:--|:-:|:---:|:----:|
|Str| 18| +4 | +4 |Dex| 12| +1 | +1 |Con| 16| +3 | +5 |
|Int| 5| --3 | --3 |Wis| 13| +1 | +3 |Cha| 6| −2 | −2 |

**Resistances** Cold; Bludgeoning, Piercing, and Slashing from nonmagical attacks that aren't silvered
**Immunities** Poison; Poisoned
**Senses** Darkvision 60 ft.; Passive Perception 11
**CR** 4 (XP 1,100; PB +2)

#### Traits

**_Mud Skin._** The lurker has Advantage on Dexterity (Stealth) checks made to hide in a flooded field.

**_Legendary Resistance (2/Day, or 3/Day in Lair)._** If the lurker fails a saving throw, it can choose to \
succeed instead.

#### Actions

**_Multiattack._** The lurker makes one Bite attack and two Claw attacks.

**_Bite._** _Melee Attack Roll:_ +6, reach 5 ft. _Hit:_ 13 (2d8 + 4) Piercing damage, and the target is subjected \
to the following effect. _Constitution Saving Throw:_ DC 13. _Failure:_ The target has the Poisoned condition and \
repeats the save at the end of each of its turns, ending the effect on itself on a success. \
After 1 minute, it succeeds automatically.

**_Claw._** _Melee Attack Roll:_ +6, reach 5 ft. _Hit:_ 7 (1d6 + 4) Slashing damage plus 2 (1d4) Fire damage.

**_Mud Throw (Recharge 5–6)._** _Dexterity Saving Throw:_ DC 13, each creature in a 30-foot Cone. _Failure:_ 21 (6d6) \
Bludgeoning damage.
_Success:_ Half damage.

#### Legendary Actions

_Legendary Action Uses: 2 (3 in Lair). Only after the turn of another creature._

**_Swipe (Costs 2 Actions)._** The lurker makes one Claw attack.
"""


def imported(text):
    """The one creature in a text, without the sentences in its notes, and the effects."""
    table = thwack.import_stat_blocks(text=text).table
    [creature] = table["creatures"].values()
    return {key: value for key, value in creature.items() if key != "notes"}, table.get("effects", {})


def lurker(*actions, traits="", header=""):
    return imported(f"{HEADER}{header}\nChallenge 4 (1,100 XP)\n{traits}\nActions\n" + "\n".join(actions))


HIT = "7 (1d6 + 4) slashing damage"
PLAIN = {"bonus": 6, "damage": "1d6+4 slashing", "reach": 5}
CON_SAVE = "a DC 13 Constitution saving throw"
CLAW, BITE = f"Claw. {MELEE}{HIT}.", f"Bite. {MELEE}9 (1d10 + 4) piercing damage."
SPIT = "Spit. Ranged Spell Attack: +4 to hit, range 30 ft., one target. Hit: 3 (1d6) acid damage."


def only_attack(text):
    """Its fields with each effect's table in place of its name, and what is not played."""
    creature, effects = lurker(f"Claw. {text}")

    def spelled_out(table):
        table = {key: spelled_out(value) if key == "rider" else value for key, value in table.items() if key != "notes"}
        return table | ({"inflicts": effects.get(table["inflicts"], table["inflicts"])} if "inflicts" in table else {})

    return spelled_out(creature["attacks"]["claw"]), creature.get("not_played", [])


def rider(**fields):
    return {"rider": {"save": "con", "dc": 13, **fields}}


def lasting(condition, **fields):
    return {"inflicts": {"conditions": condition.split(), **fields}}


def by_hand(creature):
    """The attacks that Thwack leaves to the game master."""
    return [name for name, attack in creature["attacks"].items() if attack.get("by_hand")]
