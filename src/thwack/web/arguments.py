"""The types of what a request may hold. Only its shape is checked: the library reads what is in it."""

from typing import Annotated, Any, TypedDict

from pydantic import Field

from thwack.engine.fields.kinds import LONGEST_TEXT
from thwack.engine.play.entered import CalledTotals

MOST_NAMES = 1_000

Name = Annotated[str, Field(max_length=LONGEST_TEXT)]
Names = Annotated[list[Name], Field(min_length=1, max_length=MOST_NAMES)]
Seed = Annotated[int | None, Field(ge=0, lt=2**63, description="Makes the program's rolls repeatable.")]
# Only ever a table: the library would read a string as the path of a file on this computer.
RosterTable = Annotated[
    dict[str, Any], Field(description="A table shaped like a roster file. Each system's `starter` is an example.")
]
Features = Annotated[Name | Names | None, Field(description="To use although optional or limited: `NAME.FEATURE`.")]


class AttackOptions(TypedDict, total=False):
    using: Annotated[Name | None, Field(description="Which attack, if the attacker has several.")]
    set: Annotated[
        dict[str, Any] | None,
        Field(
            description="Fields changed for this once. `attacker.`, `target.` and `house.` reach beyond the attack's."
        ),
    ]
    features: Features


class OptionsWithDice(AttackOptions, CalledTotals, total=False):
    dice: Annotated[dict[str, list[int] | str] | None, Field(description="Faces rolled at the table, by roll name.")]
    totals: Annotated[dict[str, int | str] | None, Field(description="Only the sum of a roll's dice, by roll name.")]
    seed: Seed
