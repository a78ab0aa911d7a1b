"""Seats, and the fight as one of them sees it."""

from typing import Any

from thwack.fight import shapes
from thwack.web.shapes.base import Shape, Table, about, shape_of, sometimes
from thwack.web.shapes.fights import Card, Entry, FightView, Question

_OPEN = "Not for a creature whose numbers are hidden."


class ListedSeat(Shape):
    id: str
    player: str
    creatures: list[str]
    claim: str | None = about("A creature that its player has asked for.")
    own_dice: bool


class SeatWithKey(ListedSeat):
    key: str = about("Send it as `Authorization: Bearer KEY` to `/api/seat`. It is given only now.")


class SeatList(Shape):
    seats: list[ListedSeat]


Slot: Any = shape_of(shapes.Slot)


class Offer(Shape):
    """An attack or action that a creature has."""

    name: str
    cost: str
    left: str = about("What is left of its uses and counters, in words.")
    available: bool
    attacks: bool = about("Whether it makes any attack.")
    entries: list[str] = about("Its attacks that can each be aimed with a target of the form `ATTACK:NAME`.")
    targets: int = about("How many it catches when Thwack chooses.")
    rolls_to_hit: bool
    heals: bool
    part: bool = about("Whether it is only a part of another, or that one at a higher level.")
    slots: list[Slot] = about("The levels at which it can be cast, by `set` with a `slot`.")
    only_self: bool
    notes: str
    about: str = about("Its numbers, in words.")


class OwnCard(Shape):
    stats: Table
    offers: list[Offer]


class SeatQuestion(Question):  # type: ignore[misc]
    mine: bool = about("Whether it is this seat's to answer.")


class OwnSeat(ListedSeat):
    cards: dict[str, OwnCard] = about("Those of the creatures that it plays.")
    actions: list[str] = about("The system's own actions that it may take.")
    questions: list[SeatQuestion] = about("Those that it is asked, and those that it began.")
    roll: SeatQuestion | None = about("The first of them that asks it for a roll.")
    waiting: bool = about("Whether its action waits for another player's roll, or for the game master.")


class ShownEffect(Shape):
    name: str
    clock: str
    explained: str = about("What it changes, in words.")
    conditions: list[str] = about("Those that it gives, in a game that has them.")
    about: str = about("When it ends, in words.")
    secret: bool


class Limited(Shape):
    part: str = about("`counters` or `uses`.")
    name: str
    left: int
    most: int


class FullCard(Card):  # type: ignore[misc]
    effects: list[ShownEffect] = sometimes(_OPEN)
    limited: list[Limited] = sometimes(_OPEN)
    facts: list[str] = sometimes(f"Its other numbers, in words. {_OPEN}")
    defenses: Table = sometimes(f"What attacks on it are judged against, by label. {_OPEN}")
    sustaining: list[str] = sometimes(f"The effects that it keeps up. {_OPEN}")


class LatestEntry(Entry):  # type: ignore[misc]
    left_out: int = about("How many of its events are not given.")


class SeatView(FightView):  # type: ignore[misc]
    """The players' version of the current fight."""

    revision: int = about("Send it with an action. It stands for what you see, and is not a count.")
    cards: dict[str, FullCard]
    entries: list[LatestEntry] = about("The end of the players' log.")
    seat: OwnSeat
    repeated: bool = sometimes("True if this `request` had already been done.")


class MastersCard(FullCard):
    offers: list[Offer]
    in_party: bool


class MastersView(FightView):  # type: ignore[misc]
    """The current fight as the game master's page is sent it."""

    id: str
    name: str
    changes: Any = about("It differs whenever a seat or a question has changed.")
    cards: dict[str, MastersCard]
    entries: list[LatestEntry]
    seats: list[ListedSeat]
    had_turn: list[str]
    house: Table
    effects: list[str]
    templates: list[str]
