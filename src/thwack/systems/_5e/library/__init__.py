"""The classes, weapons and spells that a creature can name, as figures and names only."""

from collections.abc import Iterable

from thwack.engine import Expansion, spoken
from thwack.systems._5e.character import HIGHEST_LEVEL, SHORTHAND, Character
from thwack.systems._5e.data import read_data
from thwack.systems._5e.library import spells, traits, weapons
from thwack.systems._5e.library.sheet import CharacterSheet
from thwack.systems._5e.library.spell_list import unplayed_spells

LISTS = ("species", "feats", "invocations", "metamagic", "armor")
MOST_KNOWN = 256

_known: dict[str, Expansion] = {}


def known_names() -> dict[str, list[str]]:
    return {
        "subclasses": [f"{traits.figures_of(name)['subclass']['name']} ({name})" for name in traits.CLASSES],
        **{part: list(read_data(part)) for part in LISTS},
        "weapons": [*map(spoken, read_data("weapons"))],
        "spells that are played": [*read_data("spells")],
        "spells that are not played": [spell.title for spell in unplayed_spells().values()],
    }


def usual_values() -> dict[str, Iterable[str]]:
    known = known_names()
    return {
        "character_class": traits.CLASSES,
        "level": map(str, range(1, HIGHEST_LEVEL + 1)),
        "subclass": [name.partition(" (")[0] for name in known["subclasses"]],
        **{"species": known["species"], "scores": (), "armor": ["unarmored", *known["armor"]], "shield": ()},
        **{"weapons": known["weapons"], "spells": sorted(read_data("spells")), "masteries": known["weapons"]},
        **{name: known[name] for name in ("feats", "invocations", "metamagic")},
    }


def expand(creature: Character) -> Expansion:
    """Every edit, copy and save of a creature asks again, and nearly always of the same shorthand."""
    shorthand = {name: vars(creature)[name] for name in SHORTHAND}
    if (expansion := _known.get(key := repr(shorthand))) is None:
        if len(_known) >= MOST_KNOWN:
            _known.clear()
        expansion = _known[key] = _written_out(CharacterSheet(Character(**shorthand)))
    return expansion


def _written_out(sheet: CharacterSheet) -> Expansion:
    traits.gather_traits(sheet)
    traits.add_basics(sheet)
    traits.add_armor_class(sheet)
    weapons.add_weapons(sheet)
    for trait in sheet.traits:
        traits.add_stats(sheet, trait)
        traits.add_usables(sheet, trait)
    spells.add_spells(sheet)
    weapons.add_fists(sheet)
    for trait in sheet.traits:
        traits.make_changes(sheet, trait)
    return sheet.expansion()
