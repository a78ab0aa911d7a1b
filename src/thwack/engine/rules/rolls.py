"""The rolls that a rule can ask for. Each says how its faces are read; `outcomes` works out its odds."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count as counting
from types import FunctionType
from typing import Any, Generic, NamedTuple, TypeVar

from thwack.dice.formula import Formula, parse_formula
from thwack.dice.tree import faces_of
from thwack.errors import LimitError, RuleError

T = TypeVar("T")
Draw = Callable[[int], int]
"""Gives the next face of a die with this many sides."""

MOST_DICE = 100_000
MOST_TALLIED_DICE = 200
LUCKIEST_RUN = 200


class RollRequest(Generic[T]):
    """Some dice and the summary of their faces that a rule needs."""

    def play(self, draw: Draw) -> T:
        raise NotImplementedError

    def as_if(self, *, highest: bool) -> T:
        """What it gives if its dice show their highest faces, or their middle ones. Dice that explode come to rest."""
        thrown = counting()

        def draw(sides: int) -> int:
            faces, number = faces_of(sides), next(thrown)
            return faces[-1 if highest else len(faces) // 2] if number < LUCKIEST_RUN else faces[number % len(faces)]

        return self.play(draw)

    def show(self, faces: list[int]) -> str:
        return _listed(faces)

    @property
    def is_sum(self) -> bool:
        """Whether the total is all that the rule needs, so that a player may enter only that."""
        return True

    @property
    def has_dice(self) -> bool:
        return True


@dataclass(frozen=True)
class Total(RollRequest[int]):
    """The total of a formula."""

    formula: Formula

    def play(self, draw: Draw) -> int:
        return self.formula.roll(draw)

    @property
    def has_dice(self) -> bool:
        return self.formula.count > 0

    def __str__(self) -> str:
        return str(self.formula)


class Die(NamedTuple):
    """A die that adds another like it on `explodes`, and is rolled again on `rerolls`: once, or until clear."""

    sides: int
    explodes: int = 0
    rerolls: int = 0
    until_clear: bool = False

    @property
    def can_rest(self) -> bool:
        return any(face not in (self.explodes, self.until_clear * self.rerolls) for face in range(1, self.sides + 1))

    def __str__(self) -> str:
        reroll = f"{'rr' if self.until_clear else 'ro'}{self.rerolls}" if self.rerolls else ""
        explode = "" if not self.explodes else "!" if self.explodes == self.sides else f"!{self.explodes}"
        return f"d{self.sides}{reroll}{explode}"


@dataclass(frozen=True, init=False)
class Pool(RollRequest[int]):
    """The sum of groups of like dice, such as `Pool((1, wild_die), (4, Die(6)))`."""

    groups: tuple[tuple[int, Die], ...]

    def __init__(self, *groups: tuple[int, Die]) -> None:
        kept, dice = [], 0
        for count, die in groups:
            if type(die.sides) is not int or type(die.explodes) is not int or type(die.rerolls) is not int:
                die = Die(int(die.sides), int(die.explodes), int(die.rerolls), bool(die.until_clear))
            if die.sides < 3 and not die.can_rest:
                raise RuleError(f"A {die} can never come to rest.")
            if (count := int(count)) > 0:
                kept.append((count, die))
                dice += count
        _limit_dice(dice, MOST_DICE)
        object.__setattr__(self, "groups", tuple(kept))

    def play(self, draw: Draw) -> int:
        due = []
        for count, die in self.groups:
            due += [(die, True)] * count
        total = 0
        for die, may_reroll in due:  # It grows as dice fall due.
            face = draw(die.sides)
            if face == die.rerolls and may_reroll:
                due.append((die, die.until_clear))
                continue
            total += face
            if face == die.explodes:
                due.append((die, True))
        return total

    @property
    def has_dice(self) -> bool:
        return bool(self.groups)

    def __str__(self) -> str:
        return "+".join(f"{count}{die}" for count, die in self.groups) or "no dice"


class Mixture(RollRequest[int]):
    """A game's own way to total its dice. A subclass is frozen, and has `play` for the table and `pools` for odds."""

    @property
    def lowest(self) -> int:
        """Its lowest total. It is taken to have no highest."""
        raise NotImplementedError

    def pools(self) -> Iterator[tuple[float, Pool, int]]:
        """Weights, each with a pool and a number to add to it, whose chances sum to this roll's."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Tally(RollRequest[T]):
    """Several sums over the same dice, such as successes and sixes.

    Each of `scores` lists what the faces 1, 2, 3... add to one sum, and `read` turns the sums into the
    roll's result: a number, or a tuple of numbers and flags.
    """

    count: int
    scores: tuple[tuple[int, ...], ...]
    read: Callable[..., T]

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", max(int(self.count), 0))
        _limit_dice(self.count, MOST_TALLIED_DICE)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self._compared() == other._compared()

    def __hash__(self) -> int:
        return hash(self._compared())

    def _compared(self) -> tuple[object, ...]:
        """A lambda is made anew each time that its rule runs. If it holds no values, it is the same roll."""
        read = self.read
        if isinstance(read, FunctionType) and not (read.__closure__ or read.__defaults__ or read.__kwdefaults__):
            return self.count, self.scores, read.__code__, id(read.__globals__)
        return self.count, self.scores, read

    def play(self, draw: Draw) -> T:
        places = [draw(len(self.scores[0])) - 1 for _ in range(self.count)]
        return self.read(*[sum(map(score.__getitem__, places)) for score in self.scores])

    @property
    def is_sum(self) -> bool:
        return False

    def __str__(self) -> str:
        return f"{self.count}d{len(self.scores[0])}"


@dataclass(frozen=True)
class Twice(RollRequest[T]):
    """A whole roll made twice, keeping the better or the worse. Tuples compare in order."""

    roll: RollRequest[T]
    better: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "better", bool(self.better))
        if not isinstance(self.roll, RollRequest):
            object.__setattr__(self, "roll", Total(parse_formula(str(self.roll))))

    def play(self, draw: Draw) -> T:
        both: list[Any] = [self.roll.play(draw), self.roll.play(draw)]
        kept: T = max(both) if self.better else min(both)
        return kept

    @property
    def is_sum(self) -> bool:
        return self.roll.is_sum

    def show(self, faces: list[int]) -> str:
        second = deque(faces)
        self.roll.play(lambda _: second.popleft())
        first = faces[: len(faces) - len(second)]
        return f"({'better' if self.better else 'worse'} of {_listed(first)} and {_listed([*second])})"

    def __str__(self) -> str:
        return f"{self.roll} twice"


def _listed(faces: list[int]) -> str:
    return str(faces) if len(faces) <= 30 else f"{str(faces[:12])[:-1]} and {len(faces) - 12:,} more]"


def _limit_dice(count: int, most: int) -> None:
    if count > most:
        raise LimitError(f"This roll would take {count:,} dice, and the limit is {most:,}.")
