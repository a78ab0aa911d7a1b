"""What a request may hold. Only its shape is checked here: the library reads what is in it."""

import json
from collections.abc import Container
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Request
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, create_model

from thwack.engine.fields.kinds import LONGEST_TEXT
from thwack.engine.play import roller
from thwack.errors import FieldError, nearest
from thwack.fight import commands, state
from thwack.roster.files import without_repeats
from thwack.web.access import TOKEN_KEY
from thwack.web.routes.examples import add_example

MOST_NAMES = 1_000

Name = Annotated[str, Field(max_length=LONGEST_TEXT)]
Names = Annotated[list[Name], Field(min_length=1, max_length=MOST_NAMES)]
Seed = Annotated[int | None, Field(ge=0, lt=2**63, description="Makes the program's rolls repeatable.")]
# Only ever a table: the library would read a string as the path of a file on this computer.
RosterTable = Annotated[
    dict[str, Any], Field(description="A table shaped like a roster file. Each system's `starter` is an example.")
]
Changes = Annotated[
    dict[str, Any] | None,
    Field(description="Fields changed for this once. `attacker.`, `target.` and `house.` reach beyond the attack's."),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra=add_example)


class WithDice(Body):
    dice: dict[str, list[int] | str] | None = Field(None, description="Faces rolled at the table, by roll name.")
    totals: dict[str, int | str] | None = Field(None, description="Only the sum of a roll's dice, by roll name.")
    seed: Seed = None


class Aim(Body):
    attacker: Name
    using: Name | None = Field(None, description="Which attack, if the attacker has several.")
    set: Changes = None
    features: Name | Names | None = Field(None, description="To use although optional or limited: `NAME.FEATURE`.")


_NARROWER: dict[Any, Any] = {
    str: Name,
    state.Names: Annotated[list[Name], Field(max_length=MOST_NAMES)] | Name,
    commands.Source: RosterTable,
    roller.Seed: Seed,
}
"""What a request may hold, where that is less than Python may pass."""
_NEXT_ROLL = "Change nothing, and answer with the `next_roll` that is needed beyond `dice` and `totals`, or null."


def body_of(command: commands.Declaration, *, without: Container[str] = (), prefix: str = "") -> type[Body]:
    """The body of a fight's command. Unlike Python, it must give the revision."""
    fields: dict[str, Any] = {}
    for one in command.parameters:
        kind = next((narrower for wider, narrower in _NARROWER.items() if one.takes(wider)), one.type)
        if one.name == "revision":
            fields[one.name] = (int, Field(description=one.about))
        elif one.is_required:
            fields[one.name] = (kind, Field(description=one.about))
        else:
            fields[one.name] = (kind | None, Field(None, description=one.about))
    if command.is_played:
        fields["next_roll"] = (bool, Field(False, description=_NEXT_ROLL))
    title = prefix + command.name.title().replace("_", "")
    fields = {name: field for name, field in fields.items() if name not in without}
    return create_model(title, __base__=Body, __doc__=command.about, **fields)


def arguments_in(body: Body) -> dict[str, Any]:
    return {name: value for name, value in body if value is not None}


class Refusal(BaseModel):
    error: str = Field(description="Where the problem is, what is wrong and what would work.")
    kind: str | None = Field(None, description="The library's class of error, such as `DiceError`.")
    path: list[str] | None = Field(None, description="The keys that lead to a wrong field.")
    problem: str | None = Field(None, description="The message without the path.")


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused, and nothing was changed."},
    422: {"model": Refusal, "description": "Bad input, and nothing was changed."},
}


_EMPTY = (b"", b"{}", b"null")
_PLAYERS_ADVICE = "Only `GET /api/fights/ID`, its `log` and its `events` have a version for players."


async def refuse_unknown_parts(request: Request) -> None:
    """A client may be counting on a part that its route would not read to hide a secret."""
    route: APIRoute = request.scope["route"]
    _check_query(request, route)
    if route.body_field:
        _check_no_key_repeats(await request.body())
    elif "requestBody" not in (route.openapi_extra or {}) and b"".join((await request.body()).split()) not in _EMPTY:
        raise FieldError("This address takes no body. Any options go in its query, after the ?.")


def _check_query(request: Request, route: APIRoute) -> None:
    known = [field.alias for field in route.dependant.query_params]
    for key in request.query_params:
        if key not in (*known, TOKEN_KEY):
            if key == "players":
                advice = _PLAYERS_ADVICE
            elif known:
                advice = nearest(key, known)
            else:
                advice = "Its options go in the JSON body." if route.body_field else "It takes none."
            raise FieldError(f"This address has no such query key. {advice}", (key,))
        if len(request.query_params.getlist(key)) > 1:
            raise FieldError("This query key is given twice.", (key,))


def _check_no_key_repeats(body: bytes) -> None:
    try:
        with suppress(json.JSONDecodeError, UnicodeError):  # The check of the body's shape reports these.
            json.loads(body, object_pairs_hook=without_repeats)
    except ValueError as error:
        raise FieldError(f"The body cannot be read: {error}.") from None
