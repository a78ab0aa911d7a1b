"""The classes, weapons and spells that a creature can name, as figures and names only."""

import json
from functools import lru_cache

from thwack.engine import Expansion, spoken
from thwack.systems._5e.character import SHORTHAND, Creature
from thwack.systems._5e.library import classes, spells, traits, weapons
from thwack.systems._5e.library.sheet import CharacterSheet, read_data


def known_names() -> dict[str, list[str]]:
    options, listed = read_data("options"), read_data("spells")
    return {
        "subclasses": [f"{figures['subclass']['name']} ({name})" for name, figures in read_data("classes").items()],
        **{part: list(options[part]) for part in ("species", "feats", "invocations", "metamagic", "armor")},
        "weapons": [spoken(name) for name in read_data("weapons")],
        "spells that are played": list(listed["spells"]),
        "spells that are not played": sorted(
            name for part in ("unplayed", "peaceful") for names in listed[part].values() for name in names
        ),
    }


def expand(creature: Creature) -> Expansion:
    return _expand(json.dumps({name: creature.dump(name) for name in SHORTHAND}), creature.own_features)


@lru_cache(maxsize=256)
def _expand(shorthand: str, own_features: frozenset[str]) -> Expansion:
    """Every edit, copy and save of a creature asks again, and nearly always of the same shorthand."""
    sheet = CharacterSheet(Creature.parse(json.loads(shorthand)).but(own_features=own_features))
    given = classes.gather_traits(sheet)
    classes.add_basics(sheet, given)
    classes.add_armor_class(sheet, given)
    weapons.add_weapons(sheet)
    for trait in given:
        traits.add_stats(sheet, trait)
        traits.add_usables(sheet, trait)
    spells.add_spells(sheet)
    weapons.add_fists(sheet)
    for trait in given:
        traits.make_changes(sheet, trait)
    return sheet.expansion()
