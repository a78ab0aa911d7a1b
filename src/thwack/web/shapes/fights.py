"""A fight, its log, and what an action in it answers."""

from typing import Any, Literal

from thwack.fight import NeededRoll, entries
from thwack.web.shapes.attacks import CreatureState, Explained
from thwack.web.shapes.base import Shape, Table, about, shape_like, shape_of, sometimes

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


class Offered(Shape):
    name: str
    feature: str
    text: str
    secret: bool = sometimes("True if players are not shown it.")


Entry: Any = shape_like(entries.Entry, "Entry", events=list[Event], offers=list[Offered])
NextRoll: Any = shape_of(NeededRoll)


class Question(Shape):
    """Something that waits for an answer."""

    id: str = about("Send it to `answer`, or to `cancel`.")
    kind: Literal["roll", "offer", "approval"]
    text: str
    name: str | None = about("The creature whose player is asked, or null for the game master.")
    by: str | None = about("The id of the seat that began it, or null for the game master.")
    refused: bool = about("Whether the game master has turned it down. Only its seat still sees it.")
    feature: str = sometimes("What is offered.")
    roll: str = sometimes("The name of the roll. This and the keys below are only for a roll.")
    dice: str = sometimes()
    bonus: int | None = sometimes("What a `total` includes beside the dice. If null, a total is only their sum.")
    entered: list[int] = sometimes("The faces that it already has, when a reroll or an exploding die makes more due.")
    takes_faces: bool = sometimes()
    takes_total: bool = sometimes()


class Card(Shape):
    """What a tracker shows of a creature."""

    side: str | None
    summary: str
    gauges: dict[str, tuple[int, int]] = about("Each pool, such as hit points: now, and its maximum.")
    tracks: dict[str, tuple[int, int]] = about("Each short scale: the steps taken, and the last step.")
    afflictions: list[str]
    attacks: list[str]
    actions: list[str]
    out: bool
    initiative: float | None
    hidden: bool = about("Whether its numbers are kept from players.")
    unseen: bool = sometimes(f"Whether all of it is. {_MASTERS}")
    notes: str = sometimes(_MASTERS)


class FightView(Shape):
    system: str
    title: str = about("The system's.")
    revision: int = about("Send it with the next action. The players' version is not one to act on.")
    round: int
    turn: str | None = about("Whose turn it is.")
    order: list[str]
    creatures: dict[str, CreatureState]
    cards: dict[str, Card]
    over: bool = about("Whether all sides but one have fallen or left.")
    winner: str | None = about("The side that is then left standing.")
    questions: list[Question] = sometimes(f"Those that wait for an answer. {_MASTERS}")
    undone: int = sometimes("For players: how many entries of their log the game master has just taken back.")
    had_turn: list[str] = sometimes(f"Who has had a turn in this round. {_MASTERS}")
    house: Table = sometimes(f"The house rules. {_MASTERS}")
    effects: list[str] = sometimes(f"Those that the roster defines. {_MASTERS}")
    templates: list[str] = sometimes(f"The creatures that `add` can bring. {_MASTERS}")
    undoable: int = sometimes(f"How many actions can be undone. {_MASTERS}")
    redoable: int = sometimes(f"How many can be redone. {_MASTERS}")


class StartedFight(FightView):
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
