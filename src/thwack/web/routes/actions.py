"""Acting in a fight: a route for each declared command."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response

from thwack.fight import Entry, Fight, Question, RepeatedError
from thwack.fight.commands import DECLARED, Declaration
from thwack.web.problems import json_response
from thwack.web.routes.bodies import arguments_in, body_of
from thwack.web.routes.fights import Found
from thwack.web.seat_commands import own_rollers_in
from thwack.web.services import Shared
from thwack.web.shapes.fights import Done

api = APIRouter(prefix="/fights/{fight}", tags=["Actions in a fight"])


def done(fight: Fight, action: Callable[[], Entry | list[Entry] | Question], revision: int | None = None) -> Response:
    """What came of an action: its entries, or a question that waits, or only word that it had been done before."""
    try:
        result = action()
    except RepeatedError:
        return json_response({"revision": fight.revision, "entries": [], "played": True, "repeated": True})
    if isinstance(result, Question):
        return json_response({"revision": fight.revision, "entries": [], "played": False, "question": result.to_dict()})
    entries = [entry.to_dict() for entry in (result if isinstance(result, list) else [result])]
    now = fight.revision if revision is None else revision + 1
    return json_response({"revision": now, "entries": entries, "played": True})


def _endpoint(command: Declaration) -> Callable[..., Response]:
    def act(fight: Found, body: Any, shared: Shared) -> Response:
        arguments = arguments_in(body)
        if arguments.pop("next_roll", False):
            needed = fight.next_roll(command.name, **arguments)
            nothing = {"revision": body.revision, "entries": [], "played": False}
            return json_response(nothing | {"next_roll": needed and needed._asdict()})
        if command.name == "answer":
            arguments["own_dice"] = own_rollers_in(fight, shared.seats)
        return done(fight, lambda: getattr(fight, command.name)(**arguments), arguments.get("revision"))

    act.__annotations__["body"] = body_of(command)  # FastAPI reads the body's shape from here.
    return act


for _name, _command in DECLARED.items():
    if any(one.name == "request" for one in _command.parameters):  # The others change no fight that exists.
        api.post(
            f"/{_name}",
            name=f"fight_{_name}",
            summary=_name.replace("_", " ").capitalize(),
            description=_command.about,
            response_model=Done,
        )(_endpoint(_command))
