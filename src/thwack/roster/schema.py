"""A system's roster as a JSON Schema, for editors."""

from typing import Any

from thwack.engine import System
from thwack.roster.parsing import MOST_ATTACKS, MOST_CREATURES


def roster_schema(system: System) -> dict[str, Any]:
    """It describes the usual spelling of each key and value. Thwack itself also reads looser ones."""
    creature = system.creature.schema()
    creature["properties"]["attacks"] = _by_name("attack", "Its attacks, by name.", MOST_ATTACKS)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",  # The newest draft that TOML editors all read.
        "title": f"Thwack roster: {system.title}",
        "type": "object",
        "properties": {
            "$schema": {"type": "string"},
            "system": {"const": system.name, "description": "The game that these creatures belong to."},
            "house": {"description": "House rules.", **system.house.schema()},
            "creatures": _by_name("creature", "The creatures, by name.", MOST_CREATURES),
        },
        "required": ["system"],
        "additionalProperties": False,
        "definitions": {"creature": creature, "attack": system.attack.schema()},
    }


def _by_name(definition: str, about: str, most: int) -> dict[str, Any]:
    return {
        "description": about,
        "type": "object",
        "additionalProperties": {"$ref": f"#/definitions/{definition}"},
        "maxProperties": most,
    }
