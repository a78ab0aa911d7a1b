"""What a character's classes, species and other choices give it."""

import re
from collections.abc import Iterator

from thwack.engine.fields.names import fold
from thwack.engine.fields.refusing import inside, quoted
from thwack.errors import FieldError, nearest
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.names import has_word, key_of, refuse_a_slip
from thwack.systems._5e.library.sheet import CharacterSheet, Fields, read_data
from thwack.systems._5e.library.traits import Trait, traits_of

SUBCLASS_LEVEL = 3
USUAL_HIT_DIE = 8
SHIELD = 2


def gather_traits(sheet: CharacterSheet) -> list[Trait]:
    traits = [*_of_classes(sheet), *_of_subclasses(sheet), *_of_species(sheet), *_of_options(sheet)]
    traits = list({key_of(trait.name): trait for trait in traits}.values())
    sheet.chosen = {key_of(trait.name) for trait in traits}
    if sheet.figures("has_style") and not sheet.creature.fighting_style:
        sheet.not_played.append("fighting style: none is given")
    for field, character_class, level in (("invocations", "warlock", 1), ("metamagic", "sorcerer", 2)):
        if sheet.classes.get(character_class, 0) >= level and not getattr(sheet.creature, field):
            sheet.not_played.append(f"{field}: none is given")
    return [trait for trait in traits if not sheet.has(trait.gives.get("unless", ""))]


def _is_the_rosters(sheet: CharacterSheet, called: str) -> bool:
    """If so, that feature is all that it gives."""
    if is_defined := fold(called) in sheet.creature.own_features:
        sheet.features[fold(called)] = {}
    return is_defined


def _known_class(name: str) -> str | None:
    return next((known for known in read_data("classes") if has_word(name, known)), None)


def _of_classes(sheet: CharacterSheet) -> Iterator[Trait]:
    for name, level in sheet.creature.class_levels.items():
        if known := _known_class(name):
            sheet.classes[known] = sheet.classes.get(known, 0) + level
        else:
            with inside("classes" if sheet.creature.classes else "character_class"):
                refuse_a_slip(name, read_data("classes"), "class")
            sheet.not_played.append(f"{name}: all but its hit points")
    for name, level in sheet.classes.items():
        yield from traits_of(sheet, name, read_data("classes")[name], level)


def _of_subclasses(sheet: CharacterSheet) -> Iterator[Trait]:
    """Each name goes to the class whose subclass it is, and any other to the highest class that is left."""
    classes = read_data("classes")
    waiting = sorted(sheet.classes, key=lambda name: -sheet.classes[name])

    def owner(called: str) -> str | None:
        return next(
            (one for one in waiting if any(has_word(called, word) for word in classes[one]["subclass"]["called"])), None
        )

    for called in sorted(sheet.creature.subclass, key=lambda called: owner(called) is None):
        known = owner(called)
        if _is_the_rosters(sheet, called):
            waiting = [one for one in waiting if one != (known or waiting[0])]
            continue
        if not waiting:
            sheet.not_played.append(called)
            continue
        waiting.remove(name := known or waiting[0])
        subclass, level = classes[name]["subclass"], sheet.classes[name]
        if level >= SUBCLASS_LEVEL:
            sheet.not_played += [] if known else [f"{called}: played as {subclass['name']}"]
            yield from traits_of(sheet, subclass["name"], subclass, level, called, within=classes[name])
    if any(sheet.classes[name] >= SUBCLASS_LEVEL for name in waiting):
        sheet.not_played.append("subclass: none is given")


def _of_species(sheet: CharacterSheet) -> Iterator[Trait]:
    if (called := sheet.creature.species) is None or _is_the_rosters(sheet, called):
        return
    species = read_data("options")["species"]
    is_half = has_word(called, "half")
    if name := next((name for name in species if has_word(called.casefold().replace("drow", "drow elf"), name)), None):
        sheet.not_played += [f"{called}: played as {name}"] * is_half
        yield from traits_of(sheet, name, species[name], sheet.level or 1, called)
        return
    with inside("species"):
        refuse_a_slip(called, species, "species")
    sheet.not_played.append(called)


def _of_options(sheet: CharacterSheet) -> Iterator[Trait]:
    lists = {"feats": "feats", "fighting_style": "feats", "invocations": "invocations", "metamagic": "metamagic"}
    warlock = read_data("classes")["warlock"]
    for field, part in lists.items():
        options = read_data("options")[part]
        level = sheet.classes.get("warlock", sheet.level) if field == "invocations" else sheet.level
        for called in getattr(sheet.creature, field):
            if _is_the_rosters(sheet, called):
                continue
            plain = key_of(re.sub(r"(?i)\(.*\)|fighting style", "", called))
            if name := next((name for name in options if key_of(name) in (plain, f"{plain}_spell")), None):
                yield from traits_of(sheet, name, options[name], level or 1, within=warlock)
                continue
            with inside(field):
                refuse_a_slip(called, options, part.removesuffix("s"))
            sheet.not_played.append(called)


def add_basics(sheet: CharacterSheet, traits: list[Trait]) -> None:
    """Saves and hit points, to which traits may then add."""
    levels, con = sheet.creature.class_levels, sheet.modifier("con")
    if not (levels or sheet.creature.modifiers):
        return
    figures = [read_data("classes").get(_known_class(name) or "", {}) for name in levels]
    proficient = [
        ability for one in (*figures[:1], *(trait.gives for trait in traits)) for ability in one.get("saves", ())
    ]
    saves = {name: sheet.modifier(name) + sheet.proficiency * (name in proficient) for name in ABILITY_NAMES}
    sheet.stats |= {"saves": saves, "initiative": sheet.modifier("dex"), "con_modifier": con}
    dice = [
        one.get("hit_die", USUAL_HIT_DIE)
        for one, level in zip(figures, levels.values(), strict=True)
        for _ in range(level)
    ]
    if dice:
        max_hp = dice[0] + con + sum(max(die // 2 + 1 + con, 1) for die in dice[1:])
        hit_dice = "+".join(f"{dice.count(die)}d{die}" for die in dict.fromkeys(dice))
        sheet.stats |= {"max_hp": max_hp, "hit_dice": hit_dice}


def add_armor_class(sheet: CharacterSheet, traits: list[Trait]) -> None:
    """Only where it can be known: from `armor`, or from a way to do without."""
    name, dex = sheet.creature.armor, sheet.modifier("dex")
    abilities = [trait.gives["unarmored"] for trait in traits if "unarmored" in trait.gives]
    if name and key_of(name) not in ("unarmored", "no_armor"):
        with inside("armor"):
            (base, most), enchantment = _read_armor(name)
        ac = base + (min(dex, most) if most else 0) + enchantment + sheet.has("defense")
    elif name or abilities:
        usable = [ability for ability in abilities if ability != "wis" or not sheet.creature.shield]
        ac = 10 + dex + max([0, *map(sheet.modifier, usable)])
    else:
        return
    sheet.stats["ac"] = ac + SHIELD * sheet.creature.shield


def _read_armor(name: str) -> tuple[list[int], int]:
    armor: Fields = read_data("options")["armor"]
    enchantment = re.search(r"\+ ?([1-3])\b", name)
    plain = key_of(re.sub(r"(?i)\+ ?[1-3]\b|\barmou?r\b", " ", name))
    for known, figures in armor.items():
        if key_of(known) == plain:
            return figures, int(enchantment[1]) if enchantment else 0
    raise FieldError(f"There is no armor {quoted(name)}. {nearest(name, [*armor, 'unarmored'])} Or give `ac`.")
