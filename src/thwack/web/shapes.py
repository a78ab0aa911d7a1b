"""The answers that are put together from several declarations, or whose JSON differs from theirs.

Every other answer's schema is `schema_of` its declaration, which stands beside the code that makes it.
"""

from typing import Any, NotRequired, TypedDict

from thwack.dice.distribution import OddsShape
from thwack.dice.rolling import RollShape
from thwack.display.shapes import Open
from thwack.engine.odds import rounds_to_drop
from thwack.engine.odds.attack_odds import AttackOddsShape
from thwack.engine.play import played
from thwack.engine.play.results import AttackShape, Explained
from thwack.fight import entries, shapes
from thwack.web import cards, seats, views
from thwack.web.schemas import joined

RollResult: Any = joined("RollResult", RollShape)
Distribution: Any = joined("Distribution", OddsShape)


class _TooLarge(TypedDict, total=False):
    log10_mean: float
    """Given in place of a number that is too large for JSON, as `log10_median` is."""
    log10_median: float


RoundsToDrop: Any = joined("RoundsToDrop", _TooLarge, rounds_to_drop.RoundsToDrop, median=int | None)
AttackOdds: Any = joined("AttackOdds", AttackOddsShape, rounds_to_drop=RoundsToDrop)


class ActiveEffect(Open, total=False):
    """With the effect's own fields. For players, one on a hidden creature is empty."""

    left: int | None
    """The turns on its clock, if it has one."""
    source: str | None
    """The creature that put it on."""
    ends: str
    """The moment that its clock counts."""


class CreatureState(Open):
    """With each state field of its system, such as `hp`. Players get only the `conditions` of a hidden creature."""

    out: bool
    effects: NotRequired[dict[str, ActiveEffect]]
    counters: NotRequired[dict[str, int]]
    """What is left of each."""
    uses: NotRequired[dict[str, int]]
    """What is left of each thing with `uses` or `recharge`."""
    left: NotRequired[shapes.Left]
    """In a fight, what is left of its turn."""


Step: Any = joined("Step", played.Step, decided_by=NotRequired[str], secret=NotRequired[bool], shared=NotRequired[bool])
AttackResult: Any = joined(
    "AttackResult", AttackShape, steps=list[Step], target=CreatureState, attacker_state=NotRequired[CreatureState]
)


class Part(TypedDict):
    """The turn or use that the action brought on, and that an event belongs to."""

    round: int
    actor: str
    using: NotRequired[str]


class _Event(Explained, total=False):
    """What an action did to one creature. For the game master, an attack's has all the keys of an `AttackResult`."""

    target: CreatureState
    """The creature afterwards. Not for players."""
    title: str
    """Who attacks whom with what, where the entry's own title does not say."""
    tries: list[tuple[str, str]]
    """Each creature with how a feature of its own went. Not for players."""
    hit: bool
    """Only an attack has this, `critical` and `damage`."""
    critical: bool
    damage: int
    """Not for players."""
    part: Part


Event: Any = joined("Event", _Event, steps=list[Step], target_name=str)
Entry: Any = joined("Entry", entries.Entry, events=list[Event])
Question: Any = joined("Question", shapes.ShownQuestion)
Card: Any = joined("Card", shapes.Card, gauges=dict[str, tuple[int, int]], tracks=dict[str, tuple[int, int]])
FightView: Any = joined(
    "FightView",
    shapes.FightView,
    creatures=dict[str, CreatureState],
    cards=dict[str, Card],
    questions=NotRequired[list[Question]],
)
StartedFight: Any = joined("StartedFight", FightView, id=str)


class Log(TypedDict):
    revision: int
    total: int
    """The number of the last entry. An undo lowers it, and the players' log has its own numbers."""
    entries: list[Entry]


ListedSeat: Any = joined("ListedSeat", seats.Seat, key_hash=None)
FullCard: Any = joined("FullCard", Card, cards.Details)
LatestEntry: Any = joined("LatestEntry", Entry, views.Shortened)
OwnSeat: Any = joined("OwnSeat", ListedSeat, views.SeatsOwn)
SeatView: Any = joined(
    "SeatView", FightView, views.ForASeat, cards=dict[str, FullCard], entries=list[LatestEntry], seat=OwnSeat
)
MastersCard: Any = joined("MastersCard", FullCard, views.MastersDetails)
MastersView: Any = joined(
    "MastersView",
    FightView,
    views.ForTheMaster,
    cards=dict[str, MastersCard],
    entries=list[LatestEntry],
    seats=list[ListedSeat],
    **dict.fromkeys(("had_turn", "effects", "templates"), list[str]),  # The game master is always sent these.
    house=dict[str, Any],
)
