"""Traits: what a class, subclass, species, feat or invocation gives, as the data files write it.

A trait comes at its `level`, and goes at `until`. It may hold:

- `set` and `add`, which change the character's stats, and `saves`, in which it is proficient
- an `attack`, an `action` or a `feature`, under the trait's name, and the `effects` and `counters` that those need.
  A feature that the game has under that name needs only what differs
- `rest`, which is `one` or `all`: how many of their uses a short rest gives back
- `spells` that it always has
- `changes` to its attacks, actions and features of the name or tag `to`: `set`, `add` and more `damage`
- `not_played`, which is true or names a part

Text in braces is a figure: one of its class's, `level`, `prof`, or for any ability `dex`, `dex_or_1` and `dex_dc`.
"""

import re
from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

from thwack.engine.fields.names import fold
from thwack.systems._5e.character import SpellList
from thwack.systems._5e.kinds import ABILITY_NAMES
from thwack.systems._5e.library.names import has_word, key_of
from thwack.systems._5e.library.sheet import CharacterSheet, Fields, at_level, filled, joined
from thwack.systems._5e.library.spell_list import plus_damage

_NOT_FIGURES = ("traits", "kinds", "spells", "subclass", "set", "add", "changes", "feature", "action")
_RESTED = {"one": "short_rest_one", "all": "short_rest"}


class Trait(NamedTuple):
    name: str
    gives: Fields
    figures: Fields

    def part(self, key: str, **figures: Any) -> Any:
        return filled(self.gives.get(key, {}), self.figures | figures)


def traits_of(
    sheet: CharacterSheet, name: str, source: Fields, level: int, called: str = "", within: Fields | None = None
) -> Iterator[Trait]:
    """Those that a class or an option gives by this level. What the character `called` it picks among its `kinds`."""
    if kinds := source.get("kinds"):
        source = joined(source, kinds[next((kind for kind in kinds if has_word(called, kind)), next(iter(kinds)))])
    figures = _figures(sheet, level, (within or {}) | source)
    spells = source.get("spells", {})
    if all(map(str.isdigit, spells)):
        spells = [spell for first, some in spells.items() if int(first) <= level for spell in some]
    own = {key: value for key, value in source.items() if key != "saves"}
    yield Trait(name, own | {"spells": spells}, figures)
    for title, gives in source.get("traits", {}).items():
        if gives.get("level", 1) <= level < gives.get("until", level + 1):
            yield Trait(title, gives, figures)


def _figures(sheet: CharacterSheet, level: int, source: Fields) -> Fields:
    figures = {"level": level, "half_level": ceil(level / 2), "three_a_level": 3 * level, "five_a_level": 5 * level}
    figures["half_of_five_a_level"] = 5 * level // 2
    for ability in ABILITY_NAMES:
        modifier = sheet.modifier(ability)
        figures |= {ability: modifier, f"{ability}_or_1": max(modifier, 1)}
        figures[f"{ability}_dc"] = 8 + sheet.proficiency + modifier
    own = {name: value for name, value in source.items() if name not in _NOT_FIGURES}
    reached = {name: at_level(value, level) if isinstance(value, dict) else value for name, value in own.items()}
    return reached | figures | {"prof": sheet.proficiency}


def add_stats(sheet: CharacterSheet, trait: Trait) -> None:
    sheet.stats = joined(sheet.stats, trait.part("set"))
    sheet.counters |= trait.part("counters")
    for stat, more in trait.part("add").items():
        sheet.add_to(stat, more)
    known = set(map(key_of, sheet.spells))
    for name, casting in SpellList().parse(trait.part("spells")).items():
        if key_of(name) not in known:
            sheet.spells[name] = casting.but(innate=True)
    if gap := trait.gives.get("not_played"):
        sheet.not_played.append(trait.name if gap is True else f"{trait.name}: {gap}")


def add_usables(sheet: CharacterSheet, trait: Trait) -> None:
    weapons = {"main_attack": sheet.main_attack, "melee_weapon": sheet.melee_weapon}
    if any(f"{{{name}}}" in str(trait.gives) for name, has_one in weapons.items() if not has_one):
        return
    sheet.effects |= trait.part("effects")
    if attack := trait.part("attack"):
        sheet.add_attack(trait.name, **sheet.attacks.get(trait.gives.get("like", ""), {}) | attack, innate=True)
    if action := trait.part("action", **weapons):
        sheet.add_action(trait.name, **action)
    if "feature" in trait.gives:
        sheet.features[fold(trait.name)] = trait.part("feature", **weapons)
    if trait.gives.get("replaces_an_attack") and sheet.main_attack[1:]:
        sheet.add_action(f"{trait.name} and {sheet.main_attack[0]}", does=[trait.name, *sheet.main_attack[1:]])
    if rest := trait.gives.get("rest"):
        sheet.add_to(_RESTED[rest], [trait.name])


def make_changes(sheet: CharacterSheet, trait: Trait) -> None:
    if not (changes := trait.part("changes")):
        return
    for name, fields in (*sheet.attacks.items(), *sheet.actions.items(), *sheet.features.items()):
        is_named = re.fullmatch(changes["to"].replace(" ", "_(.*_)?"), fold(name))
        if not (is_named or changes["to"] in fields.get("tags", ())):
            continue
        if changes.get("dealing", "") not in fields.get("damage", ""):
            continue
        if name in sheet.actions and not is_named:
            continue
        fields |= changes.get("set", {}) | {key: fields[key] + more for key, more in changes.get("add", {}).items()}
        # What adds to one damage roll of a spell would count several times on its beams.
        if "damage" in changes and "damage" in fields and (is_named or name not in sheet.beams):
            fields["damage"] = plus_damage(fields["damage"], str(changes["damage"]), 1)
