"""Putting on a sheet what a class, subclass, species, feat or invocation gives, as the data files write it."""

import re
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, nearest
from thwack.systems._5e.bestiary import Monsters
from thwack.systems._5e.character import SpellList
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.sheet import CharacterSheet, Trait, at_level, joined
from thwack.systems._5e.library.spell_list import has_word, key_of, plus_damage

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
    for name, casting in SpellList().parse(trait.part("spells")).items() if trait.gives.get("spells") else ():
        if key_of(name) not in map(key_of, sheet.spells):
            sheet.spells[name] = casting.but(innate=True)
    if gap := trait.gives.get("not_played"):
        sheet.not_played.append(trait.name if gap is True else f"{trait.name}: {gap}")


def add_usables(sheet: CharacterSheet, trait: Trait) -> None:
    first = "".join(sheet.main_attack[:1])
    weapons = {"main_attack": sheet.main_attack, "main_weapon": first, "melee_weapon": sheet.melee_weapon}
    if any(f"{{{name}}}" in str(trait.gives) for name, has_one in weapons.items() if not has_one):
        return
    sheet.effects |= trait.part("effects")
    if attack := trait.part("attack"):
        like = sheet.attacks.get(trait.part("like", **weapons) or "", {})
        sheet.add_attack(trait.name, **like | attack | {"innate": True})
    if action := trait.part("action", **weapons):
        sheet.add_action(trait.name, **action)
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
    pattern = f"({key_of(changes['to']).replace('_', '_(.*_)?')})((_.*)?_(beam|attack)|_[1-9])?"
    for part in changes.get("among", ("attacks", "actions", "features")):
        for name, fields in getattr(sheet, part).items():
            is_named = re.fullmatch(pattern, key_of(name))
            is_meant = is_named or (part == "attacks" and changes["to"] in fields.get("tags", ()))
            if not is_meant or changes.get("dealing", "") not in fields.get("damage", ""):
                continue
            fields |= changes.get("set", {})
            fields |= {key: fields[key] + more for key, more in changes.get("add", {}).items() if key in fields}
            # What adds to one damage roll of a spell would count several times on its beams.
            if "damage" in changes and "damage" in fields and (is_named or name not in sheet.beams):
                fields["damage"] = plus_damage(fields["damage"], str(changes["damage"]), 1)
