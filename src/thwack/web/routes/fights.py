"""Starting, finding and reading fights."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response

from thwack.fight import Fight, set_current_fight
from thwack.fight.commands import DECLARED
from thwack.simulation.results import SimulationShape
from thwack.web import saved_fights
from thwack.web.answers import answer
from thwack.web.log_events import Follower
from thwack.web.problems import json_response
from thwack.web.routes.bodies import Aim, Name, arguments_in, body_of
from thwack.web.saved_fights import fight_id, find_fight
from thwack.web.services import Shared
from thwack.web.shapes.attacks import AttackOdds
from thwack.web.shapes.base import shape_of
from thwack.web.shapes.fights import CurrentFight, FightList, FightView, Log, LogChange, StartedFight
from thwack.web.shapes.streams import events_of
from thwack.web.shapes.systems import Roster
from thwack.web.work import attacks
from thwack.web.work.rosters import roster_table
from thwack.web.workers import Task

api = APIRouter(prefix="/fights", tags=["Fights"])

Found = Annotated[Fight, Depends(find_fight)]
Players = Annotated[bool, Query(description="Leave out what players may not see.")]
Count = Annotated[int | None, Query(ge=0, le=10**9)]


Start: Any = body_of(DECLARED["start"])
Chances: Any = body_of(DECLARED["chances"])


class FightOddsQuestion(Aim):
    target: Name


@api.get("", response_model=FightList)
def list_fights() -> Response:
    """The fights in the data folder, and the id of the current one."""
    return json_response(saved_fights.listing())


@api.post("", response_model=StartedFight, status_code=201)
def start_fight(body: Start) -> Response:
    """Start a fight, and make it the current one unless `current` is false. The answer is the fight, with its `id`."""
    fight = Fight.start(**arguments_in(body))
    return json_response({"id": fight_id(fight.path)} | fight.show(), 201)


@api.get("/{fight}", response_model=FightView)
def show_fight(fight: Found, players: Players = False) -> Response:
    """What `thwack fight show --json` prints. Every action needs its `revision`."""
    return json_response(fight.show(players=players))


@api.get("/{fight}/log", response_model=Log)
def fight_log(
    fight: Found, players: Players = False, last: Count = None, before: Count = None, after: Count = None
) -> Response:
    """What `thwack fight log --json` prints: every entry, or the `last` few, of those `after` and `before` numbers."""
    return json_response(fight.log(players=players, last=last, before=before, after=after))


@api.get("/{fight}/events", **events_of(LogChange))
async def fight_events(
    fight: Found,
    shared: Shared,
    players: Players = False,
    after: Count = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=10**9, description="Stands for `after`.")] = None,
) -> Response:
    """An event at once, with any entries `after` a number, and then one for each change, wherever it was made.

    If the fight is deleted or renamed, an event named `gone` ends the stream.
    """
    return shared.followers.response(Follower(fight, players, after if last_event_id is None else last_event_id))


@api.get("/{fight}/roster", response_model=Roster)
def fight_roster(fight: Found, survivors: bool = False) -> Response:
    """Its creatures as they now are, as a roster. `survivors` leaves out those that are out, except the party."""
    return json_response(roster_table(fight.survivors(fallen=not survivors)))


@api.post("/{fight}/current", response_model=CurrentFight)
def make_current(fight: Found) -> Response:
    """Make this the fight that the page, the players and `thwack fight` follow."""
    set_current_fight(fight.path)
    return json_response({"current": fight_id(fight.path)})


@api.post("/{fight}/odds", response_model=AttackOdds)
async def fight_odds(fight: Found, body: FightOddsQuestion, request: Request, shared: Shared) -> Response:
    """The exact odds of an attack from the fight's current state."""
    return await answer(request, shared.quick, Task(attacks.weighed_in_fight, {"fight": fight, **dict(body)}))


@api.post("/{fight}/chances", response_model=shape_of(SimulationShape), description=DECLARED["chances"].about)
async def fight_chances(fight: Found, body: Chances, request: Request, shared: Shared) -> Response:
    return await answer(request, shared.lab, Task(attacks.chances, {"fight": fight, **arguments_in(body)}))
