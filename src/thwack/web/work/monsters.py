"""Monsters for the page: found in a system's bestiary, or read from pasted stat blocks."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import Bestiary, Listing
from thwack.errors import RosterError
from thwack.roster.bestiary import find_monsters
from thwack.roster.importing import import_stat_blocks
from thwack.systems import system_with

MOST_SHOWN = 60


def searched(system: str, search: str) -> object:
    bestiary = system_with("bestiary", "bestiary", system).bestiary
    assert bestiary
    found = _matching(bestiary, search)
    monsters = [_described(one.name, {"type": one.type, "cr": one.challenge, **one.figures}) for one in found]
    return {"monsters": monsters[:MOST_SHOWN], "more": len(monsters[MOST_SHOWN:]), "credit": bestiary.credit}


def _matching(bestiary: Bestiary, search: str) -> list[Listing]:
    """A word such as `giant` may be a type or part of a name, so it finds both. The very name comes first."""
    words = [word for word in search.split() if fold(word) not in ("cr", "challenge")]
    challenge = next((word for word in words if re.fullmatch(r"[\d/.+-]+", word)), None)
    words = [word for word in words if word != challenge]
    types = {fold(one.type) for one in bestiary.index()}.intersection(map(fold, words))
    found: dict[str, Listing] = {}
    for of_types in ((), types):
        with suppress(RosterError):  # Half a word is no mistake while it is being typed.
            name = " ".join(word for word in words if fold(word) not in of_types)
            found |= {one.name: one for one in find_monsters(bestiary, name, [*of_types], challenge)}
    return sorted(found.values(), key=lambda one: fold(one.name) != fold(search))


def pasted(system: str, text: str) -> object:
    read = import_stat_blocks(text=text, system=system)
    return {
        "roster": read.table,
        "monsters": [_described(name, fields) for name, fields in read.table["creatures"].items()],
        "skipped": [f"Skipped {one.name or one.place}: {one.problem}" for one in read.skipped],
    }


def _described(name: str, fields: Mapping[str, Any]) -> dict[str, object]:
    wordings = {"type": "{}", "cr": "challenge {}", "ac": "AC {}", "max_hp": "{} HP"}
    about = [wording.format(fields[key]) for key, wording in wordings.items() if key in fields]
    return {"name": name, "about": " · ".join(about), "not_played": fields.get("not_played", [])}
