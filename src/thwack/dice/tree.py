"""The syntax tree that rolling, bulk rolling, odds and formulas all share.

The parser settles every difference between dialects, so a tree means the same wherever it came from.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

# Dice that are not numbered from 1 have these in place of a number of sides.
FUDGE = -3
TENS = -10

Action: TypeAlias = Literal[
    "keep",
    "drop",
    "explode",  # add a die, which may explode too
    "explode_once",  # add a die, which may not
    "explode_one",  # the same, for only the first die that matches
    "compound",
    "penetrate",
    "reroll",
    "reroll_once",
    "raise",
    "cap",
    "mark_critical",
    "mark_fumble",
]
CHAINING: tuple[Action, ...] = ("explode", "compound", "penetrate", "reroll")
ADDING: tuple[Action, ...] = ("explode", "explode_once", "explode_one", "penetrate")
SELECTING: tuple[Action, ...] = ("keep", "drop")
CLAMPING: tuple[Action, ...] = ("raise", "cap")
MARKING: tuple[Action, ...] = ("mark_critical", "mark_fumble")
REROLLING: tuple[Action, ...] = ("reroll", "reroll_once")
EXPLODING: tuple[Action, ...] = (*ADDING, "compound")


class Pick(NamedTuple):
    """Which dice: those compared with `number`, the `number` highest or lowest, or those on the top face."""

    test: Literal["=", "<=", ">=", "highest", "lowest", "top"]
    number: int = 0

    @property
    def by_rank(self) -> bool:
        return self.test in ("highest", "lowest")


class Modifier(NamedTuple):
    """An action on the dice that any of `picks` picks."""

    action: Action
    picks: tuple[Pick, ...]
    rerolls: "tuple[Modifier, ...]" = ()  # applied to each die that this action throws, before it is used


class Counting(NamedTuple):
    """Score each die as a success or a failure, in place of adding faces. A success scores 1."""

    success: Pick | None
    failure: Pick | None = None
    failure_score: int = -1  # 1 where the failures are what is counted
    failure_overrides: bool = False  # a die that is both is only a failure; otherwise the two cancel
    others_fail: bool = False  # every die that is not a success is a failure


class Number(NamedTuple):
    digits: int
    decimals: int = 0  # 1.5 is Number(15, 1)


class Dice(NamedTuple):
    amount: "int | Node"
    sides: "int | Node"
    modifiers: tuple[Modifier, ...] = ()
    counting: Counting | None = None


class Group(NamedTuple):
    items: "tuple[Node, ...]"
    modifiers: tuple[Modifier, ...] = ()
    counting: Counting | None = None


class Operations(NamedTuple):
    """Operators of one precedence, applied from left to right. It is flat so that a long sum is not deep."""

    first: "Node"
    rest: "tuple[tuple[str, Node], ...]"


class Call(NamedTuple):
    """A function; the one named `-` negates."""

    name: str
    arguments: "tuple[Node, ...]"


class Labelled(NamedTuple):
    node: "Node"
    label: str


Node: TypeAlias = Number | Dice | Group | Operations | Call | Labelled


class Expression(NamedTuple):
    root: Node
    comment: str = ""
    dialect: str | None = None


def faces_of(sides: int) -> range:
    """The faces of a die, ascending."""
    if sides == FUDGE:
        return range(-1, 2)
    return range(0, 100, 10) if sides == TENS else range(1, sides + 1)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Number():
            return ()
        case Dice():
            return tuple(part for part in (node.amount, node.sides) if not isinstance(part, int))
        case Group():
            return node.items
        case Operations():
            return (node.first, *(operand for _, operand in node.rest))
        case Call():
            return node.arguments
        case Labelled():
            return (node.node,)


def operators(node: Node) -> list[str]:
    """What stands between each of the node's children and the next, in a sum or the like, or in `min` or `max`."""
    if isinstance(node, Call):
        return [node.name] * (len(node.arguments) - 1)
    return [name for name, _ in node.rest] if isinstance(node, Operations) else []


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def may_be_fraction(node: Node) -> bool:
    """Whether a fraction can come out of `node`, or so it seems without rolling."""
    match node:
        case Number():
            return node.decimals > 0
        case Dice() | Call("floor" | "ceil" | "round"):
            return False
    return "/" in operators(node) or any(map(may_be_fraction, children(node)))
