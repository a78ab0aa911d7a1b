"""The limits on an expression, and the checks that refuse it before any die is rolled."""

from math import floor
from operator import index

from thwack.dice.arithmetic import UNARY, Span, binary_span, hull, unary_span, value_of
from thwack.dice.pool import clamp, matcher, matching_faces
from thwack.dice.tree import (
    CHAINING,
    CLAMPING,
    Call,
    Dice,
    Group,
    Node,
    Number,
    children,
    faces_of,
    operators,
)
from thwack.dice.wording import spell
from thwack.errors import LimitError, NotationError, ThwackError

MAX_LENGTH = 2_000
MAX_NESTING = 30
MAX_MODIFIERS = 12  # on one set of dice
MAX_SIDES = 1_000_000
MAX_DICE = 100_000  # in one roll, before rerolls and explosions
MAX_THROWS = 1_000_000  # in one roll, with them
MAX_DIGITS = 15
MAX_VALUE = 10**18  # fits a 64-bit integer
MAX_LISTED_ROLLS = 1_000_000  # made one at a time
MAX_LISTED_DICE = 20_000_000  # in all of those
MAX_BULK_ROLLS = 100_000_000  # 800 MB of totals
MAX_BULK_DICE = 2_000_000_000  # in all of those, unless they can be drawn from the exact odds


def whole_number(value: object, what: str, kind: type[ThwackError] = ThwackError) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise kind(f"{what} must be a whole number, not {repr(value)[:40]}.")
    return index(value)


def check_rolls(times: int, throws: float, most_rolls: int, most_dice: int) -> None:
    if not 0 <= times <= most_rolls:
        raise LimitError(f"The number of rolls must be from 0 to {most_rolls:,}.")
    if times * throws > most_dice:
        raise LimitError(
            f"{times:,} rolls of this would take more than the limit of {most_dice:,} dice. "
            f"Ask for {int(most_dice / throws):,} at most."
        )


def check_amount(amount: int) -> None:
    if amount > MAX_DICE:
        raise LimitError(f"This can roll {amount:,} dice; the limit is {MAX_DICE:,}.")


def check_throws(throws: float) -> None:
    if throws > MAX_THROWS:
        raise LimitError(f"With its rerolls and explosions this takes more than the limit of {MAX_THROWS:,} dice.")


def check_pool(dice: Dice, amount: int, sides: int) -> float:
    """Refuse `dice` if it cannot be rolled at this size. Gives about how many throws it takes."""
    if amount < 0:
        raise NotationError(f"{spell(dice)} can ask for {amount} dice. Keep the count from going below 0 with max().")
    if sides < 1 and not isinstance(dice.sides, int):
        raise NotationError(f"{spell(dice)} can ask for {sides} sides. Keep them from going below 1 with max().")
    if sides > MAX_SIDES:
        raise LimitError(f"This can roll a die of {sides:,} sides; the limit is {MAX_SIDES:,}.")
    check_amount(amount)
    throws: float = amount
    for action, picks, rerolls in dice.modifiers:
        if action not in CHAINING:
            continue
        faces = faces_of(sides)
        never_kept = tuple(pick for reroll in rerolls if reroll.action == "reroll" for pick in reroll.picks)
        clear = len(faces) - matching_faces(picks + never_kept, faces)
        if not clear:
            again = "is rerolled" if action == "reroll" else "explodes or is rerolled" if never_kept else "explodes"
            raise NotationError(f"{spell(dice)} can never end: every face {again}. Leave at least one face out.")
        if action == "compound" and sides < 0 and any(map(matcher(picks, faces[-1]), range(faces[0], 1))):
            raise NotationError(f"In {spell(dice)}, !! can only add up faces above 0. Use ! for the others.")
        throws *= (len(faces) - matching_faces(never_kept, faces)) / clear
    check_throws(throws)
    return throws


class LimitCheck:
    """Checks a tree against the limits, and estimates the dice that one roll of it takes."""

    def __init__(self, root: Node) -> None:
        self.amount = 0
        self.throws = 0.0
        self.span(root)

    def span(self, node: Node) -> Span:
        """Roughly where the node's value lies, explosions aside."""
        match node:
            case Dice():
                return self._dice(node)
            case Number():
                return value_of(node), value_of(node)
            case Call(name, arguments) if name in UNARY:
                return unary_span(name, self.span(arguments[0]))
            case Group():
                spans = [hull(self.span(item), (-1, 1) if node.counting else (0, 0)) for item in node.items]
                return bounded((sum(low for low, _ in spans), sum(high for _, high in spans)))
        span, *others = map(self.span, children(node))
        for name, other in zip(operators(node), others, strict=True):
            span = bounded(binary_span(name, span, other))
        return span

    def _dice(self, dice: Dice) -> Span:
        fewest, most = self._whole(dice.amount)
        sides = self._whole(dice.sides)[1]
        self.throws += check_pool(dice, most, sides)
        self.amount += most
        check_amount(self.amount)
        check_throws(self.throws)
        faces = faces_of(sides)
        die: Span = (-1, 1) if dice.counting else (faces[0], faces[-1])
        for modifier in dice.modifiers:
            fewest = 0
            if modifier.action in CLAMPING:
                die = hull(die, (clamp(modifier, die[0]), clamp(modifier, die[1])))
        return bounded((min(fewest * die[0], most * die[0]), most * die[1]))

    def _whole(self, part: int | Node) -> tuple[int, int]:
        if isinstance(part, int):
            return part, part
        low, high = self.span(part)
        return floor(low), floor(high)


def bounded(span: Span) -> Span:
    if span[0] < -MAX_VALUE or span[1] > MAX_VALUE:
        raise LimitError(f"This can reach a number beyond the limit of {MAX_VALUE:,} either side of 0.")
    return span
