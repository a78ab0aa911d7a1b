"""Seats: the game master gives them out, and a phone or a bot plays through one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field, StringConstraints

from thwack.errors import FieldError, StaleError, ThwackError, quoted
from thwack.fight import Fight
from thwack.fight.commands import DECLARED
from thwack.fight.questions import ForbiddenError
from thwack.web import limits, seat_commands
from thwack.web.access import PLAYERS_PATH, seat_of
from thwack.web.arguments import Name
from thwack.web.live import events_of
from thwack.web.refusals import NEEDS_SEAT, MissingError, json_response
from thwack.web.routes.bodies import Body, arguments_in, body_of
from thwack.web.routes.systems import describe
from thwack.web.saved_fights import current_path
from thwack.web.schemas import joined, schema_of
from thwack.web.seats import Seat
from thwack.web.services import WithServices
from thwack.web.shapes import ListedSeat, SeatView
from thwack.web.views import PlayersTable

api = APIRouter(prefix="/seats", tags=["Seats"])
seated = APIRouter(prefix="/seat", tags=["Playing from a seat"])
players = APIRouter(prefix=PLAYERS_PATH + "{token}")
"""With the players' page, this is all that their link opens. The guard has already checked it."""

Player = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40), Field(description="The player's name.")
]
Creatures = Annotated[
    list[Name], Field(max_length=limits.MOST_SEAT_CREATURES, description="Exact names. Other seats lose them.")
]


class Claim(Body):
    player: Player
    creature: Name


class SeatCreatures(Body):
    creatures: Creatures


class NewSeat(SeatCreatures):
    player: Player


class DiceChoice(Body):
    own_dice: bool = Field(description="Whether to be asked for your creatures' rolls.")


class UndoRequest(Body):
    request: Name | None = Field(None, description="Any text that is new for each request, as for an action.")


class SeatList(TypedDict):
    seats: list[ListedSeat]


class Key(TypedDict):
    key: str
    """Send it as `Authorization: Bearer KEY` to `/api/seat`. It is given only now."""


SeatAnswer: Any = body_of(DECLARED["answer"], prefix="Seat")
SeatCancel: Any = body_of(DECLARED["cancel"], prefix="Seat")


def _seat(request: Request, services: WithServices) -> Seat:
    if (seat := seat_of(request, services.seats)) is None:
        raise ForbiddenError(NEEDS_SEAT)
    return seat


Seated = Annotated[Seat, Depends(_seat)]


def _current_table() -> PlayersTable:
    with suppress(ThwackError):  # Its message may name a path.
        if path := current_path():
            return PlayersTable(Fight(path))
    raise MissingError("There is no fight at the moment.")


def _view(seat: Seat | None) -> Response:
    table = _current_table()
    return json_response(table.for_seat(seat) if seat else table.view)


def _once(seat: Seat, request: str | None, act: Callable[[PlayersTable], None]) -> Response:
    """A phone that lost the answer sends its request again, and is told that it was `repeated`."""
    table, key = _current_table(), seat.request_key(request)
    is_new = not (key and table.fight.has_done(key))
    try:
        if is_new:
            act(table)
    except StaleError:  # The two may have come at the same moment.
        if is_new := not (key and table.fight.has_done(key)):
            raise
    return json_response(_current_table().for_seat(seat) | ({} if is_new else {"repeated": True}))


# The game master's


@api.get("", response_model=schema_of(SeatList))
def list_seats(services: WithServices) -> Response:
    """Every seat, with any claim that waits for an answer."""
    return json_response(SeatList(seats=[seat.to_dict() for seat in services.seats]))


@api.post("", response_model=joined("SeatWithKey", ListedSeat, Key), status_code=201)
def add_seat(body: NewSeat, services: WithServices) -> Response:
    """Make a seat without a claim, as for a bot."""
    seat, key = services.seats.add(body.player, creatures=body.creatures)
    return json_response(seat.to_dict() | Key(key=key), 201)


@api.put("/{seat}", response_model=ListedSeat)
def move_seat(seat: str, body: SeatCreatures, services: WithServices) -> Response:
    """Say which creatures a seat plays. This approves its claim if that is among them, and otherwise declines it."""
    return json_response(services.seats.give(seat, body.creatures).to_dict())


@api.delete("/{seat}", response_model=schema_of(SeatList))
def revoke_seat(seat: str, services: WithServices) -> Response:
    """Its key stops working at once. The answer is the seats that are left."""
    services.seats.revoke(seat)
    return list_seats(services)


# A seat's


@seated.get("", response_model=SeatView)
def show_seat(seat: Seated) -> Response:
    """The current fight as this seat sees it."""
    return _view(seat)


@seated.get("/news", **events_of(SeatView | None))
async def seat_news(seat: Seated, request: Request, services: WithServices) -> Response:
    """An event at once, and one whenever what this seat sees changes. It is null while there is no fight."""
    return services.players_news.response(seat.id, may_listen=lambda: seat_of(request, services.seats) is not None)


@seated.post("/dice", response_model=SeatView)
def choose_dice(body: DiceChoice, seat: Seated, services: WithServices) -> Response:
    """Choose between Thwack's dice and your own. With your own, each is asked for in `seat.questions`."""
    return _view(services.seats.change(seat.id, own_dice=body.own_dice))


@seated.post("/answer", response_model=SeatView)
@seated.post("/roll", response_model=SeatView, name="seat_roll", deprecated=True)
def seat_answer(body: SeatAnswer, seat: Seated, services: WithServices) -> Response:
    """Enter a roll or take an offer, from those of `seat.questions` that are `mine`."""
    return _once(seat, body.request, lambda table: seat_commands.answer(table, services.seats, seat, **dict(body)))


@seated.post("/cancel", response_model=SeatView)
def seat_cancel(body: SeatCancel, seat: Seated) -> Response:
    """Give up what you began, pass over an offer, or clear away a request that was `refused`."""
    return _once(seat, body.request, lambda table: seat_commands.cancel(table, seat, **dict(body)))


@seated.post("/undo", response_model=SeatView)
def seat_undo(body: UndoRequest, seat: Seated) -> Response:
    """Ask the game master to undo the last thing that you did."""
    return _once(seat, body.request, lambda table: seat_commands.ask_for_undo(table, seat, body.request))


def _endpoint(name: str) -> Callable[..., Response]:
    def act(body: Any, seat: Seated, services: WithServices) -> Response:
        arguments = arguments_in(body)
        return _once(
            seat, body.request, lambda table: seat_commands.start(table, services.seats, seat, name, arguments)
        )

    command, kept = DECLARED[name], ("revision", "request", *seat_commands.ARGUMENTS[name])
    left_out = ["next_roll", *(one.name for one in command.parameters if one.name not in kept)]
    act.__annotations__["body"] = body_of(command, without=left_out, prefix="Seat")
    return act


for _name in seat_commands.ARGUMENTS:
    seated.post(
        f"/{_name}",
        name=f"seat_{_name}",
        summary=_name.capitalize(),
        description=f"The fight's `{_name}`, for the seat's creature. Beyond its means, the game master is asked.",
        response_model=SeatView,
    )(_endpoint(_name))


# Those of anyone with the players' link


@players.get("/table")
def players_table(request: Request, services: WithServices) -> Response:
    return _view(seat_of(request, services.seats))


@players.get("/news")
async def players_news(request: Request, services: WithServices) -> Response:
    seat = seat_of(request, services.seats)
    return services.players_news.response(
        seat and seat.id, may_listen=lambda: services.access.is_player(request, services.seats)
    )


@players.get("/system")
def players_system() -> Response:
    described = describe(_current_table().fight.system, starter={})
    return json_response({key: described[key] for key in ("name", "creature", "attack", "actions", "rules")})


@players.post("/claim")
def claim_creature(body: Claim, request: Request, services: WithServices) -> Response:
    if not _current_table().shows_numbers_of(body.creature):
        raise FieldError(f"{quoted(body.creature)} is not one of the party.", ("creature",))
    if seat := seat_of(request, services.seats):
        return json_response(services.seats.change(seat.id, player=body.player, claim=body.creature).to_dict())
    seat, key = services.seats.add(body.player, claim=body.creature)
    return json_response(seat.to_dict() | Key(key=key))
