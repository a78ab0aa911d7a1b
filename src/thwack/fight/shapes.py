"""What a fight's JSON holds. The type checker holds the views to these, and the API's schema is made from them."""

from typing import Any, Literal, NotRequired, TypedDict


class Left(TypedDict):
    """What is left of a creature's turn."""

    action: bool
    extra: bool
    reaction: bool
    attacks: int
    """Of the action that it has started. Until then, the most that its action could make."""


class Slot(TypedDict):
    level: int
    left: int


class Offered(TypedDict):
    """A feature that could have mattered, and needs its owner's word."""

    name: str
    feature: str
    text: str
    slots: NotRequired[list[Slot]]
    """If it can be used at several levels. `react` takes one as its `slot`."""
    attacks: NotRequired[list[int]]
    """If it could be for any of several attacks. `react` takes one as its `attack`, and otherwise it is the first."""
    secret: NotRequired[bool]
    """True if players are not shown it."""


class ShownQuestion(TypedDict):
    """Something that waits for an answer."""

    id: str
    """Send it to `answer`, or to `cancel`."""
    kind: Literal["roll", "offer", "approval"]
    text: str
    name: str | None
    """The creature whose player is asked, or null for the game master."""
    by: str | None
    """The id of the seat that began it, or null for the game master."""
    refused: bool
    """Whether the game master has turned it down. Only its seat still sees it."""
    may_cancel: bool
    """Whether a seat may drop it. It may not once its action could have shown a secret."""
    feature: NotRequired[str]
    """What is offered."""
    slots: NotRequired[list[Slot]]
    """If that can be used at several levels. `answer` takes one as its `slot`."""
    attacks: NotRequired[list[int]]
    """If that could be for any of several attacks. `answer` takes one as its `attack`."""
    roll: NotRequired[str]
    """The name of the roll. This and the keys after it are only for a roll."""
    dice: NotRequired[str]
    against: NotRequired[str | None]
    """The target, if the roll is its attacker's and players see it."""
    bonus: NotRequired[int | None]
    """What a `total` includes beside the dice. If null, a total is only their sum."""
    entered: NotRequired[list[int]]
    """The faces that it already has, when a reroll or an exploding die makes more due."""
    takes_faces: NotRequired[bool]
    takes_total: NotRequired[bool]


class Card(TypedDict):
    """What a tracker shows of a creature."""

    side: str | None
    summary: str
    gauges: dict[str, list[int]]
    """Each pool, such as hit points: now, and its maximum."""
    tracks: dict[str, list[int]]
    """Each short scale: the steps taken, and the last step."""
    afflictions: list[str]
    attacks: list[str]
    actions: list[str]
    out: bool
    initiative: float | None
    hidden: bool
    """Whether its numbers are kept from players."""
    unseen: NotRequired[bool]
    """Whether all of it is. Not for players."""
    notes: NotRequired[str]
    """Not for players."""


class FightView(TypedDict):
    """The keys that may be left out are for the game master, unless they say otherwise."""

    system: str
    title: str
    """The system's."""
    revision: int
    """Send it with the next action. The players' version is not one to act on."""
    round: int
    turn: str | None
    """Whose turn it is."""
    order: list[str]
    creatures: dict[str, dict[str, Any]]
    cards: dict[str, Card]
    begun: bool
    """False while initiative is still being entered, so that the order and the turn are provisional."""
    over: bool
    """Whether all sides but one have fallen or left."""
    winner: str | None
    """The side that is then left standing."""
    undone: NotRequired[int]
    """For players: how many entries of their log the game master has just taken back."""
    questions: NotRequired[list[ShownQuestion]]
    had_turn: NotRequired[list[str]]
    """Who has had a turn in this round."""
    house: NotRequired[dict[str, Any]]
    """The house rules."""
    effects: NotRequired[list[str]]
    """Those that the roster defines."""
    templates: NotRequired[list[str]]
    """The creatures that `add` can bring."""
    undoable: NotRequired[int]
    """How many actions can be undone."""
    redoable: NotRequired[int]
