"""What each system declares. The page makes all of its forms from this."""

import re
from typing import Annotated, Any, NotRequired, TypedDict

from fastapi import APIRouter, Query, Response

from thwack.display.shapes import Open, shaped
from thwack.engine import Creature, Record, RecordOf, RollName, Rule, System
from thwack.engine.fields.kinds import Notes
from thwack.engine.fields.names import named
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.moments import IN_EVERY_SYSTEM
from thwack.engine.rules.reference import EVERY_SYSTEM
from thwack.engine.rules.system import Afterthought, Ground
from thwack.errors import FieldError
from thwack.roster import load
from thwack.systems import find_system, system_names
from thwack.web.refusals import MissingError, json_response
from thwack.web.schemas import joined, schema_of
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


class Roster(Open):
    """As its file would have it. `thwack schema SYSTEM` gives the full schema."""

    system: str
    creatures: NotRequired[dict[str, dict[str, Any]]]
    house: NotRequired[dict[str, Any]]
    effects: NotRequired[dict[str, dict[str, Any]]]
    features: NotRequired[dict[str, dict[str, Any]]]


class ListedSystem(TypedDict):
    name: str
    title: str
    starter: list[str]
    """The creatures in its starter roster."""
    other_starters: list[str]
    """The names of its other ready-made rosters, such as parties."""


class SystemField(Open):
    """The JSON Schema of a field's value, with these keys beside it."""

    description: str
    name: str
    label: str
    holds: str
    """What it takes, in words."""
    state: bool
    """Whether play changes it."""
    out_of: str | None
    """The field that is its maximum."""
    secret: bool
    needed: bool
    """Whether it has no default."""
    common: bool
    """Whether every system has it."""
    group: str
    """The heading that a form shows it under, if its system gives one."""
    long: bool
    """Whether it is text of several lines."""
    names_effects: bool
    fields: list["SystemField"] | None
    """Those of a nested table."""


class SystemAction(TypedDict):
    name: str
    about: str
    on_others: bool
    options: list[SystemField]


SystemAfterthought: Any = joined("SystemAfterthought", Afterthought, changes=None)


class SystemDescription(TypedDict):
    name: str
    title: str
    credit: str
    out_when: str
    creature: list[SystemField]
    attack: list[SystemField]
    creature_action: list[SystemField]
    effect: list[SystemField]
    house: list[SystemField]
    field: list[SystemField]
    effects: list[str]
    """Those that are built in."""
    features: list[str]
    """Its own, which a creature can list by name."""
    moments: list[str]
    """Those that a feature's `when` can name."""
    players_sides: list[str]
    """The names that mark a side as the players'."""
    has_field: bool
    """Whether its battles are fought on one."""
    has_shorthand: bool
    """Whether some of a creature's fields stand for others."""
    has_bestiary: bool
    reads_stat_blocks: bool
    rolls: list[RollName]
    actions: list[SystemAction]
    """What `act` takes."""
    afterthoughts: list[SystemAfterthought]
    rules: list[Rule]
    takes_called_totals: bool
    """Whether an attack takes `to_hit` and `damage` as they are called out."""
    usual_call: list[int]
    """An example of those two."""
    starter: Roster


@api.get("", response_model=schema_of(list[ListedSystem]))
def list_systems() -> Response:
    """Every system, with the creatures in its starter roster."""
    listed = (
        shaped(ListedSystem, system, starter=[*starter(system)["creatures"]], other_starters=[*system.other_starters])
        for system in map(find_system, system_names())
    )
    return json_response(list(listed))


@api.get("/{name}", response_model=schema_of(SystemDescription))
def describe_system(name: str, which: Which = None) -> Response:
    """A system's fields, rolls, actions and rules, and a starter roster."""
    try:
        system = find_system(name)
        path = which and named(system.other_starters, which, f"{system.name} has no starter roster")
    except FieldError as error:
        raise MissingError(str(error)) from None
    return json_response(describe(system, roster_table(load(path)) if path else starter(system)))


def describe(system: System, starter: dict[str, Any]) -> dict[str, Any]:
    return shaped(
        SystemDescription,
        system,
        **{key: _fields(getattr(system, key)) for key in RECORDS},
        field=_fields(Ground),
        effects=list(system.effects_by_name),
        features=list(system.features_as_written),
        moments=[*IN_EVERY_SYSTEM, *system.moments],
        players_sides=list(PLAYERS_SIDES),
        has_field=system.grid is not None,
        has_shorthand=system.creature.has_shorthand,
        has_bestiary=system.bestiary is not None,
        reads_stat_blocks=system.read_stat_blocks is not None,
        actions=[shaped(SystemAction, one, options=_fields(one.options)) for one in system.actions_by_name.values()],
        afterthoughts=[
            {key: getattr(one, key) for key in SystemAfterthought.model_fields} for one in system.afterthoughts
        ],
        rules=[rule._asdict() for rule in (*system.rules, *EVERY_SYSTEM.rules)],
        starter=starter,
    )


def starter(system: System) -> dict[str, Any]:
    return roster_table(load(system.starter or {"system": system.name}))


def _fields(record: type[Record]) -> list[dict[str, Any]]:
    usual = record.usual_values() if issubclass(record, Creature) else {}
    blanks = record().blanks()
    initialisms = {name for name, field in record.fields.items() if _is_initials(name, field.schema()["description"])}
    return [
        field.schema()
        | ({"examples": list(usual[name])} if name in usual else {})
        | shaped(
            SystemField,
            field,
            description=field.schema()["description"],
            label=LABELS.get(name) or _label(name, initialisms),
            holds=field.kind.description,
            out_of=field.out_of or None,
            needed=name in blanks,
            common=field.in_every_system,
            long=isinstance(field.kind, Notes),
            names_effects=field.kind.names_effects,
            fields=_fields(field.kind.record) if isinstance(field.kind, RecordOf) else None,
        )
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
