"""A fight, its log, what an action in it answers, and the fight as a seat or the page sees it."""

from typing import Any

from thwack.fight import NeededRoll, entries, shapes
from thwack.web.seats import Seat
from thwack.web.shapes.base import Shape, Table, about, shape_like, shape_of, sometimes
from thwack.web.shapes.questions import CreatureState, Explained

_PAIRS = dict[str, tuple[int, int]]
_MASTERS = "Not for players."


class Part(Shape):
    """The turn or use that the action brought on, and that an event belongs to."""

    round: int
    actor: str
    using: str = sometimes()


class Event(Explained):
    """What an action did to one creature. For the game master, an attack's has all the keys of an `AttackResult`."""

    target: CreatureState = sometimes(f"The creature afterwards. {_MASTERS}")
    title: str = sometimes("Who attacks whom with what, where the entry's own title does not say.")
    tries: list[tuple[str, str]] = sometimes(f"Each creature with how a feature of its own went. {_MASTERS}")
    hit: bool = sometimes("Only an attack has this.")
    critical: bool = sometimes("Only an attack has this.")
    damage: int = sometimes(f"Only an attack has this. {_MASTERS}")
    part: Part = sometimes()


Entry: Any = shape_like(entries.Entry, "Entry", events=list[Event])
NextRoll: Any = shape_of(NeededRoll)
Question: Any = shape_of(shapes.ShownQuestion, "Question")
Card: Any = shape_like(shapes.Card, "Card", gauges=_PAIRS, tracks=_PAIRS)
FightView: Any = shape_like(
    shapes.FightView,
    "FightView",
    creatures=dict[str, CreatureState],
    cards=dict[str, Card],
    questions=(list[Question], sometimes()),
)


class StartedFight(FightView):  # type: ignore[misc]
    id: str


class Log(Shape):
    revision: int
    total: int = about("The number of the last entry. An undo lowers it, and the players' log has its own numbers.")
    entries: list[Entry]


class LogChange(Log):
    """Keep your entries up to the number `after`, drop any later ones, and add these."""

    after: int
    fight: FightView


class Done(Shape):
    revision: int = about("The fight's new revision.")
    entries: list[Entry] = about("Those that were made, undone or redone.")
    played: bool = about("Whether it has been done.")
    question: Question = sometimes("The next one that it waits for, or the one that was cancelled.")
    repeated: bool = sometimes("True if this `request` had already been done.")
    next_roll: NextRoll | None = sometimes("If it was asked for. Null when no more dice are needed.")


class ListedFight(Shape):
    id: str
    name: str


class ReadableFight(ListedFight):
    system: str
    title: str = about("The system's.")
    round: int
    creatures: int
    changed: float = about("When, in seconds since 1970.")


class UnreadableFight(ListedFight):
    error: str


class CurrentFight(Shape):
    current: str | None = about("The id of the fight that the page, the seats and `thwack fight` follow.")


class FightList(CurrentFight):
    fights: list[ReadableFight | UnreadableFight]


class Filed(Shape):
    id: str = about("What the fight is now known by.")


class DeletedFight(Filed):
    name: str
    deleted: float = about("When, in seconds since 1970.")


class Bin(Shape):
    fights: list[DeletedFight]


_OPEN = "Not for a creature whose numbers are hidden."


ListedSeat: Any = shape_like(Seat, "ListedSeat", key_hash=None)


class SeatWithKey(ListedSeat):  # type: ignore[misc]
    key: str = about("Send it as `Authorization: Bearer KEY` to `/api/seat`. It is given only now.")


class SeatList(Shape):
    seats: list[ListedSeat]


Slot: Any = shape_of(shapes.Slot)


class Choice(Shape):
    """A field that `set` may change for one use, without the game master's leave."""

    name: str
    values: list[bool | int | str] = about("Those other than its own.")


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
    choices: list[Choice]
    deals: str = about("Its first type of damage, if it has any.")
    heals: bool
    part: bool = about("Whether it is only a part of another, or a variant that another choice covers.")
    slots: list[Slot] = about("The levels at which it can be cast, by `set` with a `slot`.")
    only_self: bool
    notes: str
    about: str = about("Its numbers, in words.")
    beyond: bool = sometimes("For a seat: whether using it now would need the game master's approval.")
    pool: int = sometimes("For a seat: the most that it can heal, if `set` can give it any `heal`.")


class OwnCard(Shape):
    stats: Table
    offers: list[Offer]


class SeatQuestion(Question):  # type: ignore[misc]
    mine: bool = about("Whether it is this seat's to answer.")


class OwnSeat(ListedSeat):  # type: ignore[misc]
    cards: dict[str, OwnCard] = about("Those of the creatures that it plays.")
    actions: list[str] = about("The system's own actions that it may take.")
    questions: list[SeatQuestion] = about("Those that it is asked, and those that it began.")
    roll: SeatQuestion | None = about("The first of them that asks it for a roll.")
    waiting: bool = about("Whether its action waits for another player's roll, or for the game master.")
    rolling: str | None = about("Whose roll an attack that it did not begin waits for, in words.")


class ShownEffect(Shape):
    name: str
    label: str = about("Its name in words.")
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
    next_attack: str | None = sometimes(f"Of a multiattack that it has started. {_OPEN}")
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
