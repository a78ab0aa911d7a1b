"""Bodies and routes that are made from the signatures of functions, and refusing what no route would read."""

import inspect
import json
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, create_model

from thwack.engine.play import roller
from thwack.errors import FieldError, nearest
from thwack.fight import Fight, commands, questions, state
from thwack.roster.files import without_repeats
from thwack.web.access import TOKEN_KEY
from thwack.web.arguments import MOST_NAMES, Name, RosterTable, Seed
from thwack.web.refusals import Refusal, json_response
from thwack.web.routes.examples import add_example
from thwack.web.saved_fights import find_fight
from thwack.web.schemas import schema_of
from thwack.web.services import Services, WithServices, ask_worker
from thwack.web.workers import Task


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra=add_example)


_NARROWER: dict[Any, Any] = {
    str: Name,
    state.Names: Annotated[list[Name], Field(max_length=MOST_NAMES)] | Name,
    questions.Faces: Annotated[list[int | Name], Field(max_length=MOST_NAMES)] | Name,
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
    fields = {name: field for name, field in fields.items() if name not in without}
    return create_model(prefix + _title(command.name), __base__=Body, __doc__=command.about, **fields)


def arguments_in(body: Body) -> dict[str, Any]:
    return {name: value for name, value in body if value is not None}


def route(router: APIRouter, address: str, function: Callable[..., object], workers: str = "", **options: Any) -> None:
    """Answer an address such as `POST /fights/{fight}/odds` with what a function returns.

    Its parameters are the parts of the address, and then the keys of the body, or for `GET` those of the query. One
    that is a `Fight` is given by its id. If `workers` names some in `Services`, one of them runs it.
    """
    method, path = address.split()
    annotations = inspect.get_annotations(function)
    takes_a_fight = annotations.get("fight") is Fight
    options = {"name": function.__name__, "description": inspect.getdoc(function), **options}
    options.setdefault("response_model", schema_of(annotations["return"]))
    outside: dict[str, Any] = {"request": (Request, ...), "services": (WithServices, ...)}
    in_body: dict[str, Any] = {}
    for name, kind, default in commands.parameters_of(function):
        place = outside if f"{{{name}}}" in path or method == "GET" else in_body
        place[name] = (str if kind is Fight else kind, ... if default is inspect.Parameter.empty else default)
    if in_body:
        outside["body"] = create_model(_title(f"{options['name']}_request"), __base__=Body, **in_body), ...

    async def endpoint(request: Request, services: Services, body: Body | None = None, **arguments: Any) -> Response:
        arguments |= arguments_in(body) if body else {}
        if takes_a_fight:
            arguments["fight"] = await run_in_threadpool(find_fight, arguments["fight"])
        if workers:
            return await ask_worker(request, getattr(services, workers), Task(function, arguments))
        return await run_in_threadpool(lambda: json_response(function(**arguments)))

    vars(endpoint)["__signature__"] = inspect.Signature(  # FastAPI reads what the route takes from here.
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, (kind, default) in outside.items()
        ]
    )
    router.add_api_route(path, endpoint, methods=[method], **options)


def _title(name: str) -> str:
    return name.title().replace("_", "")


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schema_of(Refusal), "description": "Refused, and nothing was changed."},
    422: {"model": schema_of(Refusal), "description": "Bad input, and nothing was changed."},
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
