"""What a system declares."""

from typing import Any

from thwack import engine
from thwack.web.shapes.base import OpenShape, Shape, Table, about, shape_of, sometimes

RollName: Any = shape_of(engine.RollName)
Rule: Any = shape_of(engine.Rule)


class Roster(OpenShape):
    """As its file would have it. `thwack schema SYSTEM` gives the full schema."""

    system: str
    creatures: dict[str, Table] = sometimes()
    house: Table = sometimes()
    effects: dict[str, Table] = sometimes()
    features: dict[str, Table] = sometimes()


class NamedSystem(Shape):
    name: str
    title: str


class ListedSystem(NamedSystem):
    starter: list[str] = about("The creatures in its starter roster.")
    other_starters: list[str] = about("The names of its other ready-made rosters, such as parties.")


class SystemField(OpenShape):
    """The JSON Schema of a field's value, with these keys beside it."""

    name: str
    label: str
    description: str
    holds: str = about("What it takes, in words.")
    state: bool = about("Whether play changes it.")
    out_of: str | None = about("The field that is its maximum.")
    secret: bool
    needed: bool = about("Whether it has no default.")
    common: bool = about("Whether every system has it.")
    group: str = about("The heading that a form shows it under, if its system gives one.")
    long: bool = about("Whether it is text of several lines.")
    names_effects: bool
    fields: list["SystemField"] | None = about("Those of a nested table.")


class SystemAfterthought(Shape):
    name: str
    if_told: str = about("It only matters to an attack with these words in one of its steps.")
    if_a_choice: bool = about("Whether the attack must also have it among its `choices`.")
    about: str


class SystemAction(Shape):
    name: str
    about: str
    on_others: bool
    options: list[SystemField]


class SystemDescription(NamedSystem):
    credit: str
    out_when: str
    creature: list[SystemField]
    attack: list[SystemField]
    creature_action: list[SystemField]
    effect: list[SystemField]
    house: list[SystemField]
    field: list[SystemField]
    effects: list[str] = about("Those that are built in.")
    features: list[str] = about("Its own, which a creature can list by name.")
    moments: list[str] = about("Those that a feature's `when` can name.")
    players_sides: list[str] = about("The names that mark a side as the players'.")
    has_field: bool = about("Whether its battles are fought on one.")
    has_shorthand: bool = about("Whether some of a creature's fields stand for others.")
    has_bestiary: bool
    reads_stat_blocks: bool
    takes_called_totals: bool = about("Whether an attack takes `to_hit` and `damage` as they are called out.")
    usual_call: list[int] = about("An example of those two.")
    rolls: list[RollName]
    actions: list[SystemAction] = about("What `act` takes.")
    afterthoughts: list[SystemAfterthought]
    rules: list[Rule]
    starter: Roster
