"""The lab. Each body holds the arguments of the function in `thwack.lab` with its name."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, create_model

from thwack.dice.parser import DIALECTS
from thwack.dice.report import TABLES
from thwack.engine.rules.system import SETTINGS
from thwack.engine.rules.tactics import TARGETINGS
from thwack.lab.days import DayShape
from thwack.lab.duels import MEASURES
from thwack.lab.shapes import BuildShape, ComparisonShape, SweepShape, TuningShape
from thwack.simulation.lineup import ATTACK_CHOICES, ORDERS
from thwack.simulation.results import SimulationShape
from thwack.web.arguments import Features, Name, Names, RosterTable, Seed
from thwack.web.refusals import json_response
from thwack.web.routes.bodies import Body, arguments_in, route
from thwack.web.saved_fights import find_fight
from thwack.web.schemas import schema_of
from thwack.web.services import LINES, WithServices, ask_worker
from thwack.web.work import lab
from thwack.web.work.dice import MOST_EXPRESSIONS
from thwack.web.workers import Task

api = APIRouter(tags=["Lab"])
page = APIRouter(prefix="/lab")

Values = Annotated[
    dict[str, Any],
    Field(description="Each field's values: a list, a range such as `10..20:2`, or null for all choices."),
]
Along = Annotated[Values | None, Field(description="Fields that move in step with the first that is varied.")]


class LabQuestion(Body):
    roster: RosterTable | None = None
    fight: str | None = Field(None, description="The id of a fight to start from, not a roster. It needs the token.")
    set: dict[str, Any] | None = Field(None, description="Fields changed throughout.")


class OnThePage(LabQuestion):
    """The page names no fight. It sends one as it stood, so that a link can hold the same."""

    moment: dict[str, Any] | None = None
    newcomers: RosterTable | None = None


class Simulated(LabQuestion):
    trials: int | str | None = None
    seed: Seed = None
    targeting: Name | Names | None = Field(None, description=f"For all sides or for each: {', '.join(TARGETINGS)}.")
    choose: Name | None = Field(None, description=f"Which of its attacks a creature uses: {', '.join(ATTACK_CHOICES)}.")
    order: Name | None = Field(None, description=f"The turn order: {', '.join(ORDERS)}.")
    field: Name | None = Field(None, description=f"Where it is fought: {', '.join(SETTINGS)} or none.")
    rounds: int | str | None = Field(None, description="The round after which a fight is a draw.")


class Battle(Simulated):
    sides: list[Name | Names] | dict[str, Name | Names] | None = Field(
        None, description="Each is creatures, such as `wolf*4,ogre`. By default, each creature's `side`."
    )


class OfAParty(Simulated):
    party: Name | Names | None = Field(None, description="By default, the players' side.")


class Day(OfAParty):
    """Fight several encounters in a row, with the party's state carried from each to the next."""

    encounters: list[Name | Names] | None = Field(
        None, description="Each is creatures, such as `wolf*4,ogre`, or a rest: `short` or `long`."
    )
    times: int | str | None = Field(None, description="How many times the whole list comes.")
    rest: Name | None = Field(None, description="The rest between encounters that have none between them.")


class Build(OfAParty):
    """Propose encounters that meet a goal. Each comes with a roster, from which a fight can be started."""

    goal: str | list[str] | None = Field(None, examples=["hard, but under 10% to lose anyone"])
    origin: Name | None = Field(None, description="Where the foes come from: `bestiary` or `roster`.")
    proposals: int | str | None = None
    most: int | str | None = Field(None, description="The most foes in an encounter.")
    foes: Name | Names | None = Field(None, description="Only these.")
    without: Name | Names | None = None
    type: Name | Names | None = None
    habitat: Name | Names | None = Field(None, description="Where the foes are met, such as `crypt` or `swamp`.")
    cr: Name | int | None = Field(None, description="A rating or a range in the bestiary, such as `1..3`.")
    where: dict[str, Any] | None = Field(None, description="Fields, and the values that each foe must have.")


class Simulate(Battle):
    """Fight a battle many times."""

    using: dict[str, Name] | None = Field(None, description="The attack that a creature must use.")
    precision: float | str | None = Field(None, description="Go on until each side's wins are known this closely.")


class Replay(OnThePage, Simulate):
    number: Name


class Compare(Battle):
    """Rank an attacker's attacks, whole turns and tactics by exact odds, or else variants of a battle."""

    attacker: Name | None = None
    targets: Name | Names | None = None
    using: Name | Names | dict[str, Name] | None = None
    features: Features = None
    tactics: list[str] | None = Field(None, description="Lists to rank. In a battle, each starts with `NAME:`.")
    along: Along = None
    variants: list[dict[str, Any]] | None = Field(None, description="Sets of changes to try beside each attack.")
    vary: Values | None = None
    by: Name | None = Field(None, description=f"The measure to rank by, such as {', '.join(MEASURES)}.")
    measures: Name | Names | None = None


class AttackOrBattle(Battle):
    attacker: Name | None = Field(None, description="With a target, asks of one attack and not of a battle.")
    target: Name | None = None
    using: Name | dict[str, Name] | None = None
    features: Features = None
    along: Along = None


class Sweep(AttackOrBattle):
    """Measure one attack exactly, or a battle, for every combination of some values."""

    vary: Values
    measures: Name | Names | None = None


class Tune(AttackOrBattle):
    """Find the value of a field that meets a goal."""

    field: str = Field(description="The one to find a value for.")
    setting: Name | None = Field(None, description="Where it is fought, which other questions call `field`.")
    goal: str = Field(examples=["rounds=4"])
    within: str | list[Any] | None = Field(None, description="The values to choose from. A whole number needs none.")


@page.get("")
async def choices(services: WithServices) -> Response:
    """What the lab's forms offer. Someone who asks for this is about to ask a question."""
    services.lab.warm_up()
    dice = {"dialects": DIALECTS, "tables": list(TABLES), "most_expressions": MOST_EXPRESSIONS}
    measures = [measure.to_dict() for measure in MEASURES.values()]
    return json_response({**dice, "targetings": TARGETINGS, "measures": measures})


route(page, "GET /fights/{fight}", lab.moment_of)
route(page, "POST /subject", lab.subject, "quick")


def _endpoint(kind: type[LabQuestion], name: str, work: Callable[..., object]) -> Callable[..., Awaitable[Response]]:
    async def ask(body: LabQuestion, request: Request, services: WithServices) -> Response:
        if body.fight is not None and not services.access.is_master(request):
            raise HTTPException(401)
        arguments = {"kind": name, **arguments_in(body)}
        if body.fight is not None:
            arguments["fight"] = await run_in_threadpool(find_fight, body.fight)
        return await ask_worker(request, services.lab, Task(work, arguments, reports_progress=True))

    ask.__annotations__["body"] = kind  # FastAPI reads the body's shape from here.
    return ask


ANSWERS: dict[type[LabQuestion], Any] = {Simulate: SimulationShape, Day: DayShape, Build: BuildShape}
ANSWERS |= {Compare: ComparisonShape, Sweep: SweepShape, Tune: TuningShape}
for _kind, _shape in ANSWERS.items():
    _name = _kind.__name__.lower()
    _about = (
        f"{_kind.__doc__} The answer is what `thwack {_name} --json` prints."
        f" Accept `{LINES}` to hear of its progress, and close the connection to cancel it."
    )
    api.post(f"/{_name}", name=_name, description=_about, response_model=schema_of(_shape))(
        _endpoint(_kind, _name, lab.as_json)
    )
    page.post(f"/{_name}")(_endpoint(create_model(_name, __base__=(OnThePage, _kind)), _name, lab.as_blocks))
page.post("/replay")(_endpoint(Replay, "replay", lab.replay))
