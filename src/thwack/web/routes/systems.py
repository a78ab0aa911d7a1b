"""What each system declares. The page makes all of its forms from this."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from thwack.engine import Creature, Record, RecordOf, System
from thwack.engine.fields.kinds import Notes
from thwack.engine.fields.names import named
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.effects import IN_EVERY_SYSTEM
from thwack.engine.rules.reference import EVERY_SYSTEM
from thwack.engine.rules.system import Ground
from thwack.errors import FieldError
from thwack.roster import load
from thwack.systems import find_system, system_names
from thwack.web.problems import MissingError, json_response
from thwack.web.shapes.systems import ListedSystem, SystemDescription
from thwack.web.work.editor import roster_table

api = APIRouter(prefix="/systems", tags=["Systems"])

RECORDS = ("creature", "attack", "creature_action", "effect", "house")
LABELS = {
    "against": "Set on attacks against it",
    "at": "Starts at",
    "character_class": "Class",
    "ends": "Counted at",
    "if": "Only if",
    "on": "For",
    "target_if": "Only on a target if",
}
"""For the keys that would say too little by themselves."""
Which = Annotated[str | None, Query(alias="starter", description="One of its `other_starters`, for the usual one.")]


@api.get("", response_model=list[ListedSystem])
def list_systems() -> Response:
    """Every system, with the creatures in its starter roster."""
    return json_response(
        [
            {"name": system.name, "title": system.title}
            | {"starter": list(starter(system)["creatures"]), "other_starters": list(system.other_starters)}
            for system in map(find_system, system_names())
        ]
    )


@api.get("/{name}", response_model=SystemDescription)
def describe_system(name: str, which: Which = None) -> Response:
    """A system's fields, rolls, actions and rules, and a starter roster."""
    try:
        system = find_system(name)
        path = which and named(system.other_starters, which, f"{system.name} has no starter roster")
    except FieldError as error:
        raise MissingError(str(error)) from None
    return json_response(describe(system) | {"starter": roster_table(load(path)) if path else starter(system)})


def describe(system: System) -> dict[str, Any]:
    actions = [
        {"name": name, "about": action.about, "on_others": action.on_others, "options": _fields(action.options)}
        for name, action in system.actions_by_name.items()
    ]
    return {
        **{key: getattr(system, key) for key in ("name", "title", "credit", "out_when")},
        **{key: _fields(getattr(system, key)) for key in RECORDS},
        "field": _fields(Ground),
        "effects": list(system.effects_by_name),
        "features": list(system.features_as_written),
        "moments": [*IN_EVERY_SYSTEM, *system.moments],
        "players_sides": list(PLAYERS_SIDES),
        "has_field": system.grid is not None,
        "has_shorthand": system.creature.has_shorthand,
        "has_bestiary": system.bestiary is not None,
        "reads_stat_blocks": system.read_stat_blocks is not None,
        "rolls": [roll._asdict() for roll in system.rolls],
        "actions": actions,
        "afterthoughts": [
            {key: value for key, value in thought._asdict().items() if key != "changes"}
            for thought in system.afterthoughts
        ],
        "rules": [rule._asdict() for rule in (*system.rules, *EVERY_SYSTEM.rules)],
        "takes_called_totals": system.takes_called_totals,
        "usual_call": system.usual_call,
    }


def starter(system: System) -> dict[str, Any]:
    return roster_table(load(system.starter or {"system": system.name}))


def _fields(record: type[Record]) -> list[dict[str, Any]]:
    usual = record.usual_values() if issubclass(record, Creature) else {}
    initialisms = {name for name, field in record.fields.items() if _is_initials(name, field.schema()["description"])}
    return [
        field.schema()
        | ({"examples": list(usual[name])} if name in usual else {})
        | {
            "name": name,
            "label": LABELS.get(name) or _label(name, initialisms),
            "holds": field.kind.description,
            "state": field.state,
            "out_of": field.out_of or None,
            "secret": field.secret,
            "needed": name in record().blanks(),
            "common": field.in_every_system,
            "group": field.group,
            "long": isinstance(field.kind, Notes),
            "names_effects": field.kind.names_effects,
            "fields": _fields(field.kind.record) if isinstance(field.kind, RecordOf) else None,
        }
        for name, field in ({name: record.fields[name] for name in usual} | dict(record.fields)).items()
    ]


def _is_initials(name: str, description: str) -> bool:
    """Whether the description spells the name out, as "Armour class" does `ac`."""
    return "".join(word[0] for word in description.lower().split()).startswith(name)


def _label(name: str, initialisms: set[str]) -> str:
    """`max_hp` is "Max HP": a word with no vowel is taken for initials too."""
    words = (
        word if re.search("[aeiouy]", word) and word not in initialisms else word.upper() for word in name.split("_")
    )
    label = " ".join(words)
    return label[:1].upper() + label[1:]
