"""What a character's classes, species and other choices give it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.fields.refusing import inside, quoted
from thwack.errors import FieldError, nearest
from thwack.systems._5e.data import read_data
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.sheet import CharacterSheet, Trait
from thwack.systems._5e.library.spell_list import has_word, key_of, refuse_a_slip
from thwack.systems._5e.library.traits import traits_of

CLASSES = (
    *("barbarian", "bard", "cleric", "druid", "fighter", "monk"),
    *("paladin", "ranger", "rogue", "sorcerer", "warlock", "wizard"),
)
OPTIONS = {"feats": "feats", "fighting_style": "feats", "invocations": "invocations", "metamagic": "metamagic"}
SUBCLASS_LEVEL = 3
USUAL_HIT_DIE = 8
SHIELD = 2


def figures_of(name: str) -> Mapping[str, Any]:
    """Empty for a class from another book."""
    return next((read_data(f"classes/{known}") for known in CLASSES if has_word(name, known)), {})


def gather_traits(sheet: CharacterSheet) -> None:
    """Of two with one name, the later counts."""
    classes = {trait.name: trait for trait in _of_classes(sheet)}
    each = (*classes.values(), *_of_subclasses(sheet, classes), *_of_species(sheet), *_of_options(sheet, classes))
    named = {trait.name: trait for trait in each}
    fits = (one for one in named.values() if one.gives.get("with", one.name) in named)
    sheet.traits = [trait for trait in fits if trait.gives.get("unless") not in named]
    for field in sheet.figures("chooses"):
        sheet.not_played += [] if getattr(sheet.creature, field) else [f"{field.replace('_', ' ')}: none is given"]


def _is_the_rosters(sheet: CharacterSheet, called: str) -> bool:
    """If so, that feature is all that it gives."""
    if is_defined := fold(called) in sheet.creature.own_features:
        sheet.features[fold(called)] = {}
    return is_defined


def _of_classes(sheet: CharacterSheet) -> Iterator[Trait]:
    for name, level in sheet.creature.class_levels.items():
        if known := next((known for known in CLASSES if has_word(name, known)), None):
            sheet.classes[known] = sheet.classes.get(known, 0) + level
        else:
            with inside("classes" if sheet.creature.classes else "character_class"):
                refuse_a_slip(name, CLASSES, "class")
            sheet.not_played.append(f"{name}: all but its hit points")
    for name, level in sheet.classes.items():
        yield from traits_of(sheet, name, figures_of(name), level)


def _of_subclasses(sheet: CharacterSheet, classes: Mapping[str, Trait]) -> Iterator[Trait]:
    """Each name goes to the class whose subclass it is, and any other to the highest class that is left."""
    waiting = sorted(sheet.classes, key=lambda name: -sheet.classes[name])

    def owner(called: str) -> str | None:
        words = ((one, word) for one in waiting for word in figures_of(one)["subclass"]["called"])
        return next((one for one, word in words if has_word(called, word)), None)

    for called in sorted(sheet.creature.subclass, key=lambda called: owner(called) is None):
        known = owner(called)
        if _is_the_rosters(sheet, called):
            waiting = [one for one in waiting if one != (known or waiting[0])]
        elif not waiting:
            sheet.not_played.append(called)
        else:
            waiting.remove(name := known or waiting[0])
            subclass, level = figures_of(name)["subclass"], sheet.classes[name]
            if level >= SUBCLASS_LEVEL:
                sheet.not_played += [] if known else [f"{called}: played as {subclass['name']}"]
                yield from traits_of(sheet, subclass["name"], subclass, level, called, classes[name].figures)
    if any(sheet.classes[name] >= SUBCLASS_LEVEL for name in waiting):
        sheet.not_played.append("subclass: none is given")


def _of_species(sheet: CharacterSheet) -> Iterator[Trait]:
    if (called := sheet.creature.species) is None or _is_the_rosters(sheet, called):
        return
    species = read_data("species")
    if name := next((name for name in species if has_word(called.casefold().replace("drow", "drow elf"), name)), None):
        sheet.not_played += [f"{called}: played as {name}"] * has_word(called, "half")
        yield from traits_of(sheet, name, species[name], sheet.level or 1, called)
        return
    with inside("species"):
        refuse_a_slip(called, species, "species")
    sheet.not_played.append(called)


def _of_options(sheet: CharacterSheet, classes: Mapping[str, Trait]) -> Iterator[Trait]:
    for field, part in OPTIONS.items():
        for called in getattr(sheet.creature, field):
            if _is_the_rosters(sheet, called):
                continue
            options, plain = read_data(part), key_of(re.sub(r"(?i)\(.*\)|fighting style", "", called))
            if name := next((name for name in options if key_of(name) in (plain, f"{plain}_spell")), None):
                within = classes["warlock"].figures if "warlock" in classes else {"pact_level": 1, "pact": "1st_slots"}
                yield from traits_of(sheet, name, options[name], sheet.level or 1, called, within)
                continue
            with inside(field):
                refuse_a_slip(called, options, part.removesuffix("s"))
            sheet.not_played.append(called)


def add_basics(sheet: CharacterSheet) -> None:
    """Saves and hit points, to which traits may then add."""
    levels, con = sheet.creature.class_levels, sheet.modifier("con")
    if not (levels or sheet.creature.modifiers):
        return
    first = figures_of(next(iter(levels), "")).get("first_saves", ())
    proficient = {ability for some in (first, *sheet.figures("saves")) for ability in some}
    saves = {name: sheet.modifier(name) + sheet.proficiency * (name in proficient) for name in ABILITY_NAMES}
    sheet.stats |= {"saves": saves, "initiative": sheet.modifier("dex"), "con_modifier": con}
    if dice := [figures_of(name).get("hit_die", USUAL_HIT_DIE) for name in levels for _ in range(levels[name])]:
        max_hp = dice[0] + con + sum(max(die // 2 + 1 + con, 1) for die in dice[1:])
        hit_dice = "+".join(f"{dice.count(die)}d{die}" for die in dict.fromkeys(dice))
        sheet.stats |= {"max_hp": max_hp, "hit_dice": hit_dice}


def add_armor_class(sheet: CharacterSheet) -> None:
    """Only where it can be known: from `armor`, or from a way to do without."""
    name, dex, abilities = sheet.creature.armor, sheet.modifier("dex"), sheet.figures("unarmored")
    if name and key_of(name) not in ("unarmored", "no_armor", "none"):
        (base, most), enchantment = _read_armor(name)
        ac = base + (min(dex, most) if most else 0) + enchantment + sum(sheet.figures("in_armor"))
    elif name or abilities:
        usable = [ability for ability in abilities if ability != "wis" or not sheet.creature.shield]
        ac = 10 + dex + max([0, *map(sheet.modifier, usable)])
    else:
        return
    sheet.stats["ac"] = ac + SHIELD * sheet.creature.shield


def _read_armor(name: str) -> tuple[list[int], int]:
    armor, enchantment = read_data("armor"), re.search(r"\+ ?([1-3])\b", name)
    plain = key_of(re.sub(r"(?i)\+ ?[1-3]\b|\barmou?r\b", " ", name)).replace("_", " ")
    if plain not in armor:
        advice = f"{nearest(name, [*armor, 'none'])} Or give `ac`."
        raise FieldError(f"There is no armor {quoted(name)}. {advice}", ("armor",))
    return armor[plain], int(enchantment[1]) if enchantment else 0
