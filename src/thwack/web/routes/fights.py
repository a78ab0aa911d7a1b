"""Fights: starting, reading and filing them, and a route for each declared command."""

from collections.abc import Callable
from typing import Annotated, Any, NotRequired, TypedDict

from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response

from thwack.fight import Entry, Fight, NeededRoll, Question, RepeatedError
from thwack.fight.commands import DECLARED, Declaration
from thwack.simulation.results import SimulationShape
from thwack.web import saved_fights, shapes
from thwack.web.live import LogChange, LogFollower, events_of
from thwack.web.refusals import json_response
from thwack.web.routes.bodies import arguments_in, body_of, route
from thwack.web.routes.systems import Roster
from thwack.web.saved_fights import fight_id, find_fight
from thwack.web.schemas import schema_of
from thwack.web.seat_commands import own_rollers_in
from thwack.web.services import WithServices, ask_worker
from thwack.web.work import attacks
from thwack.web.work.editor import roster_table
from thwack.web.workers import Task

api = APIRouter(tags=["Fights"])
acting = APIRouter(tags=["Actions in a fight"])

Found = Annotated[Fight, Depends(find_fight)]
FightId = Annotated[str, Path(alias="fight")]
"""For an action, which finds its fight itself: a dependency would take a turn on another thread."""
Players = Annotated[bool, Query(description="Leave out what players may not see.")]
Count = Annotated[int | None, Query(ge=0, le=10**9)]


class Done(TypedDict):
    revision: int
    """The fight's new revision."""
    entries: list[shapes.Entry]
    """Those that were made, undone or redone."""
    played: bool
    """Whether it has been done."""
    question: NotRequired[shapes.Question]
    """The next one that it waits for, or the one that was cancelled."""
    repeated: NotRequired[bool]
    """True if this `request` had already been done."""
    next_roll: NotRequired[NeededRoll | None]
    """If it was asked for. Null when no more dice are needed."""


Start: Any = body_of(DECLARED["start"])
Chances: Any = body_of(DECLARED["chances"])


@api.post("/fights", response_model=shapes.StartedFight, status_code=201)
def start_fight(body: Start) -> Response:
    """Start a fight, and make it the current one unless `current` is false. The answer is the fight, with its `id`."""
    fight = Fight.start(**arguments_in(body))
    return json_response({"id": fight_id(fight.path)} | fight.show(), 201)


@api.get("/fights/{fight}", response_model=shapes.FightView)
def show_fight(fight: Found, players: Players = False) -> Response:
    """What `thwack fight show --json` prints. Every action needs its `revision`."""
    return json_response(fight.show(players=players))


@api.get("/fights/{fight}/log", response_model=schema_of(shapes.Log))
def fight_log(
    fight: Found, players: Players = False, last: Count = None, before: Count = None, after: Count = None
) -> Response:
    """What `thwack fight log --json` prints: every entry, or the `last` few, of those `after` and `before` numbers."""
    return json_response(fight.log(players=players, last=last, before=before, after=after))


@api.get("/fights/{fight}/events", **events_of(schema_of(LogChange)))
async def fight_events(
    fight: Found,
    services: WithServices,
    players: Players = False,
    after: Count = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=10**9, description="Stands for `after`.")] = None,
) -> Response:
    """An event at once, with any entries `after` a number, and then one for each change, wherever it was made.

    If the fight is deleted or renamed, an event named `gone` ends the stream.
    """
    return services.log_followers.response(
        LogFollower(fight, players, after if last_event_id is None else last_event_id)
    )


@api.get("/fights/{fight}/roster", response_model=schema_of(Roster))
def fight_roster(fight: Found, survivors: bool = False) -> Response:
    """Its creatures as they now are, as a roster. `survivors` leaves out those that are out, except the party."""
    return json_response(roster_table(fight.survivors(fallen=not survivors)))


@api.post("/fights/{fight}/chances", response_model=schema_of(SimulationShape), description=DECLARED["chances"].about)
async def fight_chances(fight: Found, body: Chances, request: Request, services: WithServices) -> Response:
    return await ask_worker(request, services.lab, Task(attacks.chances, {"fight": fight, **arguments_in(body)}))


route(api, "POST /fights/{fight}/odds", attacks.fight_odds, "quick", response_model=shapes.AttackOdds)
route(api, "GET /fights", saved_fights.listing, name="list_fights")
route(api, "POST /fights/{fight}/current", saved_fights.make_current)
route(api, "POST /fights/{fight}/rename", saved_fights.rename_fight)
route(api, "DELETE /fights/{fight}", saved_fights.delete_fight)
route(api, "GET /bin", saved_fights.list_bin)
route(api, "POST /bin/{deleted}/restore", saved_fights.restore_fight)
route(api, "DELETE /bin/{deleted}", saved_fights.erase_fight)


def done(fight: Fight, action: Callable[[], Entry | list[Entry] | Question], revision: int | None = None) -> Response:
    """What came of an action: its entries, or a question that waits, or only word that it had been done before."""
    try:
        result = action()
    except RepeatedError:
        return json_response(Done(revision=fight.revision, entries=[], played=True, repeated=True))
    if isinstance(result, Question):
        return json_response(Done(revision=fight.revision, entries=[], played=False, question=result.to_dict()))
    entries = [entry.to_dict() for entry in (result if isinstance(result, list) else [result])]
    now = fight.revision if revision is None else revision + 1
    return json_response(Done(revision=now, entries=entries, played=True))


def _endpoint(command: Declaration) -> Callable[..., Response]:
    def act(id: FightId, body: Any, services: WithServices) -> Response:
        fight, arguments = find_fight(id), arguments_in(body)
        if arguments.pop("next_roll", False):
            needed: Any = fight.next_roll(command.name, **arguments)
            return json_response(
                Done(revision=body.revision, entries=[], played=False, next_roll=needed and needed._asdict())
            )
        if command.name == "answer":
            arguments["own_dice"] = own_rollers_in(fight, services.seats)
        return done(fight, lambda: getattr(fight, command.name)(**arguments), arguments.get("revision"))

    act.__annotations__["body"] = body_of(command)  # FastAPI reads the body's shape from here.
    return act


for _name, _command in DECLARED.items():
    if any(one.name == "request" for one in _command.parameters):  # The others change no fight that exists.
        acting.post(
            f"/fights/{{fight}}/{_name}",
            name=f"fight_{_name}",
            summary=_name.replace("_", " ").capitalize(),
            description=_command.about,
            response_model=schema_of(Done),
        )(_endpoint(_command))
