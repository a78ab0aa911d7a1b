"""One monster of our own, as 5etools and Foundry would keep it."""

SCORES = {"str": 18, "dex": 12, "con": 16, "int": 5, "wis": 13, "cha": 6}
PHYSICAL = ["bludgeoning", "piercing", "slashing"]
SKIN = "The lurker has advantage on Dexterity (Stealth) checks made to hide in a flooded field."
STUBBORN = "If the lurker fails a saving throw, it can choose to succeed instead."
REPEATS = "for 1 minute. It repeats the save at the end of each of its turns, ending the effect on a success."


def named(**entries):
    return [{"name": name, "entries": [text]} for name, text in entries.items()]


FIVETOOLS = SCORES | {
    "name": "Marsh Lurker", "size": ["L"], "type": {"type": "monstrosity", "tags": []}, "cr": {"cr": "4", "lair": "5"},
    "ac": [{"ac": 14, "from": ["natural armor"]}], "hp": {"average": 68, "formula": "8d10 + 24"},
    "speed": {"walk": 30, "swim": 40}, "save": {"con": "+5", "wis": "+3"}, "senses": ["{@sense darkvision} 60 ft."],
    "resist": ["cold", {"resist": PHYSICAL, "note": "from nonmagical attacks that aren't silvered", "cond": True}],
    "immune": ["poison"], "conditionImmune": ["poisoned"], "legendaryActions": 2,
    "trait": named(**{"Mud Skin": SKIN, "Legendary Resistance (2/Day)": STUBBORN}),
    "action": named(
        Multiattack="The lurker makes one Bite attack and two Claw attacks.",
        Bite="{@atk mw} {@hit 6} to hit, reach 5 ft., one target. {@h}13 ({@damage 2d8 + 4}) piercing damage, and the "
        "target must succeed on a {@dc 13} Constitution saving throw or be {@condition poisoned|XPHB} " + REPEATS,
        Claw="{@atkr m} {@hit 6}, reach 5 ft. {@h}7 ({@damage 1d6 + 4}) Slashing damage plus 2 ({@damage 1d4}) "
        "{@i Fire} damage.",
        **{"Mud Throw {@recharge 5}": "{@actSave dex} {@dc 13}, each creature in a 30-foot {@variantrule Cone [Area of "
        "Effect]|XPHB|Cone}. {@actSaveFail} 21 ({@damage 6d6}) Bludgeoning damage. {@actSaveSuccess} Half damage."},
    ),
    "legendary": named(**{"Swipe (Costs 2 Actions)": "The lurker makes one Claw attack."}),
}  # fmt: skip


def item(name, text, *activities, kind="feat", **system):
    system |= {"description": {"value": f"<p>{text}</p>"}, "activities": {one["_id"]: one for one in activities}}
    return {"_id": name.lower(), "name": name, "type": kind, "system": system}


def use(kind, when="action", cost=1, **figures):
    return {"_id": kind, "type": kind, "activation": {"type": when, "value": cost}, **figures}


def dice(number, sides, kind):
    return {"number": number, "denomination": sides, "types": [kind]}


def npc(*items, **system):
    abilities = {key: {"value": score, "proficient": int(key in ("con", "wis"))} for key, score in SCORES.items()}
    system = {
        "abilities": abilities,
        "attributes": {
            "ac": {"calc": "natural", "flat": 14},
            "hp": {"value": 68, "max": 68, "formula": "8d10 + 24"},
            "movement": {"walk": 30, "swim": 40},
        },
        "details": {"cr": 4, "type": {"value": "monstrosity"}},
        "traits": {"size": "lg"},
    } | system
    return {"name": "Marsh Lurker", "type": "npc", "system": system, "items": list(items)}


HITS = "[[/attack extended]]. [[/damage average extended]]"
FOUNDRY = npc(
    item("Mud Skin", SKIN),
    item("Legendary Resistance", STUBBORN.replace("lurker", "[[lookup @name lowercase]]{monster}")),
    item("Multiattack", "The lurker makes one [[/item .bite]] attack and two [[/item Claw]] attacks.", use("utility")),
    item(
        "Bite",
        f"{HITS}, and the target must succeed on a [[/save activity=save]] or be &amp;Reference[Poisoned apply=false] "
        + REPEATS,
        use("attack", damage={"includeBase": True}),
        use("save", save={"ability": ["con"], "dc": {"calculation": "con"}}),
        kind="weapon",
        damage={"base": dice(2, 8, "piercing")},
    ),
    item(
        "Claw",
        "A hooked claw.",
        use("attack", damage={"includeBase": True, "parts": [dice(1, 4, "fire")]}),
        kind="weapon",
        damage={"base": dice(1, 6, "slashing")},
    ),
    item(
        "Mud Throw",
        "<em>Dexterity Saving Throw:</em> DC [[lookup @save.dc.value activity=save]], each creature in a [[lookup "
        "@target.template.size activity=save]]-foot Cone.</p><p>Failure: [[/damage average]] damage. "
        "Success: Half damage.",
        use(
            "save",
            save={"dc": {"formula": "8 + @prof + @abilities.con.mod"}},
            damage={"parts": [dice(6, 6, "bludgeoning")]},
            target={"template": {"size": "30"}},
        ),
        uses={"max": "1", "recovery": [{"period": "recharge", "formula": "5"}]},
    ),
    item("Swipe", "The lurker makes one Claw attack.", use("utility", "legendary", 2)),
    resources={"legact": {"max": 2}, "legres": {"max": 2}},
    traits={
        "size": "lg",
        "dr": {"value": ["cold", *PHYSICAL], "bypasses": ["mgc", "sil"]},
        "di": {"value": ["poison"]},
        "ci": {"value": ["poisoned"]},
    },
)
