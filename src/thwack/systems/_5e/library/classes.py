"""What a class, a level and ability modifiers give a character."""

from collections.abc import Callable

from thwack.systems._5e.conditions import EFFECTS
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.sheet import CharacterSheet

SUBCLASS_LEVEL = 3
STUNNING_STRIKE_LEVEL = 5
LAID_ON_AT_ONCE = 5


def add_basics(sheet: CharacterSheet) -> None:
    figures, level, con = sheet.class_figures, sheet.level, sheet.modifier("con")
    if not (figures or sheet.creature.modifiers):
        return
    proficient = (
        ABILITY_NAMES if sheet.at_level("all_saves") else [*figures.get("saves", ()), *sheet.at_level("more_saves", ())]
    )
    aura = max(sheet.modifier("cha"), 1) if sheet.at_level("aura") else 0
    saves = {name: sheet.modifier(name) + sheet.proficiency * (name in proficient) + aura for name in ABILITY_NAMES}
    sheet.stats |= {"saves": saves, "initiative": f"{sheet.modifier('dex'):+}", "con_modifier": con}
    if figures:
        die = figures["hit_die"]
        max_hp = die + con + (level - 1) * max(die // 2 + 1 + con, 1)
        sheet.stats |= {"max_hp": max_hp, "hit_dice": f"{level}d{die}", "evasion": sheet.at_level("evasion", False)}


def add_features(sheet: CharacterSheet) -> None:
    if sheet.class_name in FEATURES:
        FEATURES[sheet.class_name](sheet)
    if sheet.class_name:
        features = {**sheet.class_figures["not_played"], "subclass": SUBCLASS_LEVEL}
        sheet.not_played += [name for name, level in features.items() if level <= sheet.level]


def _barbarian(sheet: CharacterSheet) -> None:
    rages = {2: "rage", 3: "greater_rage", 4: "greatest_rage"}
    for damage, name in rages.items():
        if name != "rage":
            sheet.effects[name] = EFFECTS["rage"] | {"add": EFFECTS["rage"]["add"] | {"melee_damage": damage}}
    grants = rages[sheet.at_level("rage_damage")]
    sheet.add_action("rage", grants=grants, on="self", cost="extra", uses=sheet.at_level("rages"))
    sheet.one_back.append("rage")


def _fighter(sheet: CharacterSheet) -> None:
    uses = sheet.at_level("second_winds")
    sheet.add_action("second wind", heal=f"1d10+{sheet.level}", on="self", cost="extra", uses=uses)
    sheet.one_back.append("second wind")
    if (surges := sheet.at_level("action_surges")) and sheet.main_attack:
        sheet.add_action("action surge", does=sheet.main_attack, cost="free", uses=surges)
        sheet.short_rest.append("action surge")


def _monk(sheet: CharacterSheet) -> None:
    strike = "unarmed strike"
    sheet.add_action("bonus strike", does=[strike], cost="extra")
    if blows := sheet.at_level("flurry"):
        sheet.counters["focus"] = sheet.level
        sheet.short_rest.append("focus")
        sheet.add_action("flurry of blows", does=[strike] * blows, cost="extra", spends="focus")
    if sheet.level >= STUNNING_STRIKE_LEVEL:
        dc = 8 + sheet.proficiency + sheet.modifier("wis")
        sheet.add_attack(
            "stunning strike", save="con", dc=dc, inflicts="stunning_strike", spends="focus", cost="reaction"
        )
        sheet.not_played.append("stunning strike: deciding when to use it")
    sheet.effects["stunning_strike"] = {"conditions": ["stunned"], "lasts": 1, "ends": "source_turn_start"}


def _paladin(sheet: CharacterSheet) -> None:
    sheet.counters["healing_pool"] = 5 * sheet.level
    sheet.add_action("lay on hands", heal=LAID_ON_AT_ONCE, pool="healing_pool", cost="extra")


FEATURES: dict[str, Callable[[CharacterSheet], None]] = {
    "barbarian": _barbarian,
    "fighter": _fighter,
    "monk": _monk,
    "paladin": _paladin,
}
