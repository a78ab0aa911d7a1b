"""Who plays which creature. Seats are kept in the data folder, so they outlast a fight and a run of the server."""

import json
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

from thwack.errors import LimitError, ThwackError
from thwack.fight.folder import data_folder, using_folder, writable_folder
from thwack.saving import OWNER_ONLY, write_file
from thwack.web import limits
from thwack.web.refusals import MissingError

FILE = "seats.json"


class Seat(NamedTuple):
    id: str
    key_hash: str
    """Only its player holds the key itself."""
    player: str
    creatures: Sequence[str] = ()
    claim: str | None = None
    """A creature that it has asked for, until the game master answers."""
    own_dice: bool = False
    """Whether its player is asked for its creatures' rolls."""

    def request_key(self, request: str | None) -> str | None:
        """So that no seat can hold up, or learn of, another's request."""
        return request and f"{self.id} {request}"

    def to_dict(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if name != "key_hash"}


class Seats:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seats = {seat.id: seat for seat in _read()}
        self.changes = 0

    def __iter__(self) -> Iterator[Seat]:
        return iter(self._seats.values())

    def get(self, seat_id: str) -> Seat:
        if (seat := self._seats.get(seat_id)) is None:
            raise MissingError("There is no such seat. It may have been revoked.")
        return seat

    def with_key(self, key: str) -> Seat | None:
        wanted = _hashed(key)
        return next((seat for seat in self if secrets.compare_digest(seat.key_hash, wanted)), None)

    def add(self, player: str, *, creatures: Sequence[str] = (), claim: str | None = None) -> tuple[Seat, str]:
        """A new seat, and its key."""
        key = secrets.token_urlsafe(16)
        seat = Seat(secrets.token_hex(6), _hashed(key), player, claim=claim)
        with self._changing() as seats:
            if claim is not None and sum(not one.creatures for one in seats.values()) >= limits.MOST_WAITING_SEATS:
                raise LimitError("Too many players are waiting for a character. Ask the game master.")
            if len(seats) >= limits.MOST_SEATS:
                raise LimitError(f"There are {limits.MOST_SEATS} seats, which is the limit. Revoke one first.")
            return _give(seats, seat, creatures), key

    def change(self, seat_id: str, **fields: Any) -> Seat:
        with self._changing() as seats:
            seats[seat_id] = self.get(seat_id)._replace(**fields)
            return seats[seat_id]

    def give(self, seat_id: str, creatures: Sequence[str]) -> Seat:
        """It plays exactly these from now on, which also answers its claim."""
        with self._changing() as seats:
            return _give(seats, self.get(seat_id)._replace(claim=None), creatures)

    def revoke(self, seat_id: str) -> None:
        with self._changing() as seats:
            del seats[self.get(seat_id).id]

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Seat]]:
        """A copy to change, which counts only once it is saved. So readers need no lock."""
        with self._lock:
            seats = dict(self._seats)
            yield seats
            _write(list(seats.values()))
            self._seats = seats
            self.changes += 1


def _give(seats: dict[str, Seat], seat: Seat, creatures: Sequence[str]) -> Seat:
    """A creature has one player, so any other seat loses it."""
    for other in list(seats.values()):
        seats[other.id] = other._replace(creatures=[name for name in other.creatures if name not in creatures])
    seats[seat.id] = seat._replace(creatures=list(dict.fromkeys(creatures)))
    return seats[seat.id]


def _hashed(key: str) -> str:
    return sha256(key.encode(errors="replace")).hexdigest()


def _write(seats: list[Seat]) -> None:
    try:
        path = writable_folder() / FILE
        path.touch(OWNER_ONLY)
        write_file(path, json.dumps([seat._asdict() for seat in seats]).encode(), replace=True)
    except (OSError, ThwackError):  # A player may be the one who hears of it, so it names no path.
        raise ThwackError("The seats cannot be saved, as Thwack cannot write in its data folder.") from None


def _read() -> list[Seat]:
    path = data_folder() / FILE
    with using_folder():
        content = path.read_bytes() if path.exists() else b""
    try:
        return [Seat(**fields) for fields in json.loads(content or b"[]")]
    except (TypeError, ValueError):
        raise ThwackError(f"{path} is damaged. Delete it, and the players can claim their characters again.") from None
