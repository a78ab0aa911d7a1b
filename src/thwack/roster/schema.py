"""A system's roster as a JSON Schema, for editors."""

from typing import Any

from thwack.engine import System
from thwack.engine.rules.system import Ground
from thwack.roster.creatures import MOST_ATTACKS
from thwack.roster.parsing import MOST_CREATURES, MOST_EFFECTS


def roster_schema(system: System) -> dict[str, Any]:
    """It describes the usual spelling of each key and value. Thwack itself also reads looser ones."""
    creature = system.creature.schema()
    creature["properties"]["attacks"] = _by_name("attack", "Its attacks, by name.", MOST_ATTACKS)
    others = {
        "actions": _by_name("action", "Its other actions, by name.", MOST_ATTACKS),
        "like": {"type": "string", "description": "Another creature, of the roster or the bestiary, to start from."},
    }
    creature["properties"] = creature["properties"] | others | creature["properties"]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",  # The newest draft that TOML editors all read.
        "title": f"Thwack roster: {system.title}",
        "type": "object",
        "properties": {
            "$schema": {"type": "string"},
            "system": {"const": system.name, "description": "The game that these creatures belong to."},
            "include": {"type": "array", "items": {"type": "string"}, "description": "Other rosters' files."},
            "effects": _by_name("effect", "Effects that its creatures can have, by name.", MOST_EFFECTS),
            "features": _by_name("effect", "Features that its creatures can list, by name.", MOST_EFFECTS),
            "field": {"description": "Where its battles are fought.", **Ground.schema()},
            "house": {"description": "House rules.", **system.house.schema()},
            "creatures": _by_name("creature", "The creatures, by name.", MOST_CREATURES),
        },
        "required": ["system"],
        "additionalProperties": False,
        "definitions": {
            "creature": creature,
            "attack": system.attack.schema(),
            "action": system.creature_action.schema(),
            "effect": system.effect.schema(),
        },
    }


def _by_name(definition: str, about: str, most: int) -> dict[str, Any]:
    return {
        "description": about,
        "type": "object",
        "additionalProperties": {"$ref": f"#/definitions/{definition}"},
        "maxProperties": most,
    }
