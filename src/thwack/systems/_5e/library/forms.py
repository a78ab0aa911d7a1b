"""Other forms of a caster's spells: with metamagic, or as a master wizard casts them."""

import re
from collections.abc import Iterator

from thwack.engine import parse_formula
from thwack.systems._5e.kinds import DAMAGE
from thwack.systems._5e.library.casting import Cast
from thwack.systems._5e.library.sheet import CharacterSheet, Fields
from thwack.systems._5e.library.spell_list import stronger

USUAL_CROWD = 3
ROUNDS_KEPT_UP = 2
HIGHEST_OVERCHANNELED = 5


def worth(cast: Cast, slot: int) -> float:
    """A rough figure for its damage with that slot."""
    figures = stronger(cast.figures, slot - cast.slot) if slot > cast.slot else cast.figures
    dice = (parse_formula(str(formula)) for formula, _ in DAMAGE.parse(figures["damage"]).parts)
    mean = sum(one.flat + sum(amount * (sides + 1) / 2 for amount, sides in one.plain or ()) for one in dice)
    times: int = figures.get("beams", 1) * min(figures.get("targets", 1), USUAL_CROWD)
    return mean * times * (ROUNDS_KEPT_UP if "again" in figures else 1)


def with_metamagic(sheet: CharacterSheet, casts: list[Cast]) -> Iterator[Cast]:
    """Each option goes with the highest spell that it helps, and a quickened spell with the best cantrip too."""
    if "sorcery_points" not in sheet.counters:
        return
    plain = [
        cast for cast in casts if cast.price["cost"] == "action" and not cast.figures.keys() & {"repeats", "by_hand"}
    ]
    harmful = sorted(
        (cast for cast in plain if "damage" in cast.figures and "with_a_weapon" not in cast.figures),
        key=lambda cast: -worth(cast, cast.slot),
    )
    highest = sorted((cast for cast in plain if not cast.innate), key=lambda cast: -cast.slot)
    options = {
        "quickened": (2, [*harmful[:1], *[cast for cast in harmful[1:] if not cast.figures["level"]][:1]]),
        "empowered": (1, harmful[:1]),
        "careful": (1, [cast for cast in (*harmful, *highest) if "shape" in cast.figures][:1]),
        "distant": (1, [cast for cast in harmful if "range" in cast.figures][:1]),
        "heightened": (
            2,
            [cast for cast in highest if "save" in cast.figures and cast.figures.get("targets", 1) == 1][:1],
        ),
        "twinned": (1, [cast for cast in highest if "targets" in cast.figures.get("more", {})][:1]),
    }
    for option, (points, chosen) in options.items():
        for cast in chosen if sheet.has(f"{option} spell") else ():
            price = {key: value for key, value in cast.price.items() if key != "slot"}
            price["spends"] = {**price.get("spends", {}), "sorcery_points": points}
            price |= {"cost": "extra"} if option == "quickened" else {}
            figures = cast.figures | _changed_by(option, cast.figures)
            yield cast._replace(name=f"{cast.name} {option}", figures=figures, price=price, innate=True)


def _changed_by(option: str, spell: Fields) -> Fields:
    match option:
        case "empowered":
            return {
                "damage": re.sub(r"d(\d+)", lambda die: f"{die[0]}ro<={int(die[1]) // 3}", spell["damage"], count=1)
            }
        case "careful":
            return {"spares_allies": True}
        case "distant":
            return {"range": 2 * spell["range"]}
        case "heightened":
            return {"tags": [*spell.get("tags", ()), "heightened"]}
        case "twinned":
            return {"targets": spell.get("targets", 1) + 1}
    return {}


def of_a_master(sheet: CharacterSheet, casts: list[Cast]) -> Iterator[Cast]:
    """Each goes with the most harmful spell that it can."""
    harmful = [cast for cast in casts if cast.slot and "damage" in cast.figures and cast.price["cost"] == "action"]
    harmful = sorted(
        (cast for cast in harmful if "repeats" not in cast.figures), key=lambda cast: -worth(cast, cast.slot)
    )
    unslotted: dict[int, tuple[str, str, Fields]] = {
        1: ("spell mastery", "mastered", {}),
        2: ("spell mastery", "mastered", {}),
        3: ("signature spells", "signature", {"uses": 1}),
    }
    for level, (trait, word, price) in unslotted.items():
        if sheet.has(trait) and (cast := next((one for one in harmful if one.slot == level and not one.steps), None)):
            yield cast._replace(name=f"{cast.name} {word}", price=price | {"cost": "action"}, innate=True)
    if sheet.has("overchannel") and (cast := next((one for one in harmful if one.slot <= HIGHEST_OVERCHANNELED), None)):
        most = " + ".join(f"{formula.maximum} {type}" for formula, type in DAMAGE.parse(cast.figures["damage"]).parts)
        price = {"cost": "action", "spends": cast.price["spends"], "uses": 1}
        yield Cast(f"{cast.name} overchanneled", cast.title, cast.figures | {"damage": most}, cast.steps, price, True)
