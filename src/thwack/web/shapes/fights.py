"""A fight, its log, and what an action in it answers."""

from typing import Any

from thwack.fight import NeededRoll, entries, shapes
from thwack.web.shapes.attacks import CreatureState, Explained
from thwack.web.shapes.base import Shape, about, shape_like, shape_of, sometimes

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
