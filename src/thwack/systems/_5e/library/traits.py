"""Putting on a sheet what a class, subclass, species, feat or invocation gives, as the data files write it."""

import re
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any, NamedTuple

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside, nearest, quoted
from thwack.systems._5e.bestiary import Monsters
from thwack.systems._5e.character import SPELL_LIST
from thwack.systems._5e.data import Fields, at_level, filled, joined, read_data
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.names import has_word, key_of, refuse_a_slip
from thwack.systems._5e.library.sheet import CharacterSheet, Trait
from thwack.systems._5e.library.spell_list import plus_damage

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
    armor = _read_armor(sheet.creature.armor)
    worn = {"heavy armor": armor and not armor.most_dex, "armor or shield": armor or sheet.creature.shield}
    has = {*named, *filter(worn.get, worn)}
    fits = (one for one in named.values() if one.gives.get("with", one.name) in has)
    sheet.traits = [trait for trait in fits if trait.gives.get("unless") not in has]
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
                level = sheet.classes.get("warlock") if part == "invocations" else None
                yield from traits_of(sheet, name, options[name], level or sheet.level or 1, called, within)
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
    if armor := _read_armor(name):
        ac = armor.ac + (min(dex, armor.most_dex) if armor.most_dex else 0) + sum(sheet.figures("in_armor"))
    elif name or abilities:
        usable = [ability for ability in abilities if ability != "wis" or not sheet.creature.shield]
        ac = 10 + dex + max([0, *map(sheet.modifier, usable)])
    else:
        return
    sheet.stats["ac"] = ac + SHIELD * sheet.creature.shield


class Armor(NamedTuple):
    ac: int
    most_dex: int


def _read_armor(name: str | None) -> Armor | None:
    if name is None or key_of(name) in ("unarmored", "no_armor", "none"):
        return None
    armor, enchantment = read_data("armor"), re.search(r"\+ ?([1-3])\b", name)
    plain = key_of(re.sub(r"(?i)\+ ?[1-3]\b|\barmou?r\b", " ", name)).replace("_", " ")
    if plain not in armor:
        advice = f"{nearest(name, [*armor, 'none'])} Or give `ac`."
        raise FieldError(f"There is no armor {quoted(name)}. {advice}", ("armor",))
    ac, most_dex = armor[plain]
    return Armor(ac + (int(enchantment[1]) if enchantment else 0), most_dex)


_RESTED = {"one": "short_rest_one", "all": "short_rest"}


def traits_of(
    sheet: CharacterSheet,
    name: str,
    source: Mapping[str, Any],
    level: int,
    called: str = "",
    within: Fields = {},  # noqa: B006
) -> Iterator[Trait]:
    """Those that a class or an option gives by this level. What the character `called` it picks among its `kinds`."""
    if kinds := source.get("kinds"):
        source = joined(source, kinds[next((kind for kind in kinds if has_word(called, kind)), next(iter(kinds)))])
    own = {key: source[key] for key in source if not key.isdigit() and key not in ("subclass", "kinds")}
    if choice := re.search(r"\((.+)\)", called):
        own["choice"] = choice[1].casefold()
    figures = within | _figures(sheet, level) | {key: at_level(figure, level) for key, figure in own.items()}
    if all(map(str.isdigit, spells := own.get("spells", {}))):
        own["spells"] = [spell for first, some in spells.items() if int(first) <= level for spell in some]
    yield Trait(name, own, figures)
    for first in source:
        for title, gives in source[first].items() if first.isdigit() and int(first) <= level else ():
            yield Trait(title, gives, figures)


def _figures(sheet: CharacterSheet, level: int) -> Fields:
    figures = {"level": level, "half_level": ceil(level / 2), "half_level_down": level // 2, "prof": sheet.proficiency}
    figures |= {"three_a_level": 3 * level, "five_a_level": 5 * level, "half_of_five_a_level": 5 * level // 2}
    figures["thirty_a_level"] = 30 * level
    for ability in ABILITY_NAMES:
        modifier = sheet.modifier(ability)
        figures |= {ability: modifier, f"{ability}_or_1": max(modifier, 1)}
        figures[f"{ability}_dc"] = 8 + sheet.proficiency + modifier
        figures[f"{ability}_score"] = sheet.creature.scores.get(ability, 10 + 2 * modifier)
    return figures | {"best_score": max(figures["str_score"], figures["dex_score"])}


def add_stats(sheet: CharacterSheet, trait: Trait) -> None:
    sheet.stats = joined(sheet.stats, trait.part("set"))
    sheet.counters |= trait.part("counters")
    for stat, more in trait.part("add").items():
        sheet.add_to(stat, more)
    for name, casting in SPELL_LIST.parse(trait.part("spells")).items() if trait.gives.get("spells") else ():
        if key_of(name) not in map(key_of, sheet.spells):
            sheet.spells[name] = casting.but(innate=True)
    if gap := trait.gives.get("not_played"):
        sheet.not_played.append(trait.name if gap is True else f"{trait.name}: {gap}")


def add_usables(sheet: CharacterSheet, trait: Trait) -> None:
    first = "".join(sheet.main_attack[:1])
    weapons = {"main_attack": sheet.main_attack, "main_weapon": first, "melee_weapon": sheet.melee_weapon}
    weapons |= {"other_attack": sheet.other_attack, "other_weapon": "".join(sheet.other_attack[:1])}
    if any(f"{{{name}}}" in str(trait.gives) for name, has_one in weapons.items() if not has_one):
        return
    sheet.effects |= trait.part("effects")
    if attack := trait.part("attack"):
        like = sheet.attacks.get(trait.part("like", **weapons) or "", {})
        sheet.add_attack(trait.name, **like | attack | {"innate": True})
    if action := trait.part("action", **weapons):
        sheet.add_action(filled(trait.name, weapons), **action)
    if "feature" in trait.gives:
        sheet.features[fold(trait.name)] = trait.part("feature", **weapons)
    if trait.gives.get("replaces_an_attack") and (others := sheet.main_attack[1:]):
        sheet.add_action(f"{trait.name} and {first}", does=[trait.name, *others], needs=attack.get("needs"))
    if rest := trait.gives.get("rest"):
        sheet.add_to(_RESTED[rest], [trait.name])
    for place, beast in enumerate(sheet.creature.beasts or [trait.figures["beast"]] if "shape" in trait.gives else ()):
        _add_shape(sheet, trait, f"{trait.name} {beast}" if place else trait.name, beast)


def _add_shape(sheet: CharacterSheet, trait: Trait, name: str, beast: str) -> None:
    bestiary = Monsters("")
    if (entry := bestiary.entry(beast)) is None:
        raise FieldError(f"The bestiary has no {beast!r}. {nearest(beast, bestiary.names())}", ("beasts",))
    (stats, effects), shape = entry, f"{key_of(beast)}_shape"
    sheet.add_action(name, grants=shape, **trait.part("action_for_each"))
    own = {stat: stats[stat] for stat in ("ac", "speed", "fly", "blindsight") if stat in stats}
    sheet.effects |= {fold(name): effect for name, effect in effects.items()}
    sheet.effects[shape] = joined(trait.part("shape"), {"set": own})
    for title, attack in stats.get("attacks", {}).items():
        sheet.add_attack(f"{beast} {title}", **attack | {"needs": shape, "tags": ["beast"], "innate": True})
    for title, action in stats.get("actions", {}).items():
        does = [f"{beast} {one}" for one in action.get("does", ())]
        sheet.add_action(f"{beast} {title}", **action | {"does": does, "needs": shape})
    if stats.get("pack_tactics"):
        sheet.features["pack_tactics"] = {"if": f"{shape} and attack_roll and ally near target"}


def make_changes(sheet: CharacterSheet, trait: Trait) -> None:
    if not (changes := trait.part("changes")):
        return
    meant = changes["to"].split("|")
    names = "|".join(re.escape(key_of(name)).replace("_", "_(.*_)?") for name in meant)
    pattern = f"({names})((_.*)?_(beam|attack)|_[1-9])?"
    for part in changes.get("among", ("attacks", "actions", "features")):
        for name, fields in getattr(sheet, part).items():
            is_named = re.fullmatch(pattern, key_of(name))
            is_meant = is_named or (part == "attacks" and {*meant} & {*fields.get("tags", ())})
            if not is_meant or changes.get("dealing", "") not in fields.get("damage", ""):
                continue
            fields |= changes.get("set", {})
            fields |= {key: fields[key] + more for key, more in changes.get("add", {}).items() if key in fields}
            # What adds to one damage roll of a spell would count several times on its beams.
            if "damage" in changes and "damage" in fields and (is_named or name not in sheet.beams):
                fields["damage"] = plus_damage(fields["damage"], str(changes["damage"]), 1)
