"""Following a rule down every path that some world takes.

The rule is run from the top once for each path. Where the worlds disagree, the answers are written on a tape:
the next run follows the tape as far as the last answer not yet tried.
"""

import math
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, NamedTuple, NoReturn, Self, TypeVar

import numpy as np

from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.rule_needs import RuleNeeds, SkippedBookkeeping, Unrepeatable
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import House
from thwack.engine.rules.table import UNREPEATABLE, Table
from thwack.errors import LimitError

T = TypeVar("T")

ROWS = 1
"""The axis of the batch's rows, as a bit of `Column.axes`."""

MOST_PATHS = 20_000
MOST_QUESTIONS = 2_000
MOST_WORLDS = 8_000_000

Factor = tuple[int, Array]
"""Some axes, and an array that spans them."""


class Path(NamedTuple):
    """The worlds that have come this way."""

    masks: tuple[Factor, ...] = ()
    """Which worlds they are. No two masks share an axis."""
    chances: tuple[Factor, ...] = ()
    """A world's chance is the product of these."""
    depth: int = 1
    """The axes in use."""
    left_out: float = 0.0
    rolled: tuple[str, ...] = ()

    def within(self, masks: tuple[Factor, ...]) -> "Path":
        return Path(masks, self.chances, self.depth, self.left_out, self.rolled)


Option = tuple[Any, Path]
"""An answer to the rule, and the worlds in which it is the answer."""


class TooManyWorlds(LimitError):
    """The batch is too wide. With fewer rows it may fit."""

    def __init__(self, message: str, excess: float = 2.0) -> None:
        super().__init__(message)
        self.excess = excess


class Paths(Table[House]):
    """A table at which a rule plays in many worlds. Subclasses say what a roll and a stage are."""

    keep_books = False
    """Whether to do the bookkeeping that no rule reads."""

    def __init__(self, house: House, rule_needs: RuleNeeds, rows: int, room: int = MOST_WORLDS) -> None:
        self.house, self.rule_needs, self.rows, self.room = house, rule_needs, rows, room
        self.system, self.within = rule_needs.system, ""
        """The bookkeeping that is running, whose dice are counted apart so that leaving it out moves no others."""
        self.before_dice: Callable[[], None] | None = None
        """Called before a roll or a stage."""
        self._stopped: BaseException | None = None
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.path = Path()
        self._tape: list[tuple[object, list[Option]]] = []
        self._position = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # Columns and their context refer to each other, and the collector does not know how large they are.
        self.memo = _Closed()

    def stop(self, error: BaseException) -> NoReturn:
        """Raise an error through a rule. If the rule catches it, it is raised again when the rule returns."""
        self._stopped = error
        raise error

    def column(self, values: Array, axis: int = 0) -> Any:
        """The values as a rule should see them: plain if they are all the same."""
        low, high = values.item(values.argmin()), values.item(values.argmax())
        if low == high:
            return low
        shaped = values.reshape((-1,) + (1,) * axis) if axis else values
        return Column(self, 1 << axis, int(low), int(high), type(low) is bool, shaped)

    def explore(self, run: Callable[[], T], start: Path | None = None) -> list[tuple[T, Path]]:
        """What `run` returns on each path, and the worlds that take that path."""
        outer = self._tape, self._position, self.path
        start = start or self.path
        tape = self._tape = []
        ends = []
        try:
            while True:
                self._position, self.path = 0, start
                ends.append((run(), self.path))
                if self._stopped:
                    raise self._stopped
                if self._position < len(tape):
                    raise Unrepeatable(UNREPEATABLE)
                while tape and len(tape[-1][1]) == 1:
                    tape.pop()
                if not tape:
                    return ends
                tape[-1][1].pop()
                if len(ends) >= MOST_PATHS:
                    self.stop(TooManyWorlds(f"A rule takes more than {MOST_PATHS:,} paths, the limit. {_ADVICE}", 8))
        finally:
            self._tape, self._position, self.path = outer

    @property
    def has_asked(self) -> bool:
        """Whether this run has come to any roll or branch yet."""
        return self._position > 0

    def ask(self, question: object, find_options: Callable[..., list[Option]], *args: Any) -> Any:
        """The answer on this path: from the tape, or the first of the options."""
        if self._position == len(self._tape):
            if self._position >= MOST_QUESTIONS:
                self.stop(LimitError(f"A rule rolls or branches more than {MOST_QUESTIONS:,} times on one path."))
            self._tape.append((question, find_options(*args)))
        asked, options = self._tape[self._position]
        if asked is not question:
            self.stop(Unrepeatable(UNREPEATABLE))
        self._position += 1
        answer, self.path = options[-1]
        return answer

    def decide(self, condition: Column) -> bool:
        answer: bool = self.ask(condition, self.split, condition, self.path)
        return answer

    def either(self, flag: Column, yes: Any, no: Any) -> Any:
        return yes if flag else no

    def only_if(self, flag: Column, formula: Any) -> Any:
        return formula if flag else None

    def single_out(self, column: Column) -> int:
        answer: int = self.ask(column, self._by_value, column, self.path)
        return answer

    def split(self, condition: Column, path: Path) -> list[Option]:
        truth = condition.array()
        axes, possible, others = self.masks_on(condition.axes, truth, path)
        yes, no = (truth, ~truth) if possible is None else (possible & truth, possible > truth)
        if not yes.item(yes.argmax()):  # This is quicker than `any`.
            return [(False, path)]
        if not no.item(no.argmax()):
            return [(True, path)]
        return [(False, path.within((*others, (axes, no)))), (True, path.within((*others, (axes, yes))))]

    def _by_value(self, column: Column, path: Path) -> list[Option]:
        values = column.array()
        axes, possible, others = self.masks_on(column.axes, values, path)
        if possible is None:
            seen = values
        else:
            spread, where = np.broadcast_arrays(values, possible)
            seen = spread[where]
        if column.high - column.low < 4096:
            distinct = (np.bincount(seen.ravel() - column.low).nonzero()[0] + column.low).tolist()
        else:
            distinct = np.unique(seen).tolist()
        if len(distinct) == 1:
            return [(distinct[0], path)]
        if len(distinct) > MOST_PATHS or len(distinct) * values.size > 50 * self.room:
            self.stop(TooManyWorlds(f"A rule looks at {len(distinct):,} values of one number in turn. {_ADVICE}"))
        return [
            (
                value,
                path.within((*others, (axes, values == value if possible is None else possible & (values == value)))),
            )
            for value in distinct
        ]

    def masks_on(self, axes: int, array: Array, path: Path) -> tuple[int, Array | None, list[Factor]]:
        """The masks that share an axis with this array, as one, and the other masks."""
        joined, possible, others = axes, None, []
        for factor in path.masks:
            if not factor[0] & axes:
                others.append(factor)
                continue
            if possible is not None:
                self.make_room(possible, factor[1])
            joined, possible = joined | factor[0], factor[1] if possible is None else possible & factor[1]
        if possible is not None:
            self.make_room(possible, array)
        return joined, possible, others

    def make_room(self, a: Array, b: Array) -> None:
        if a.size * b.size > self.room:
            lengths = joint_lengths(a, b)
            if lengths[0] > 1 or math.prod(lengths) > MOST_WORLDS:  # Or else fewer rows would not help.
                self.check_room(math.prod(lengths))

    def check_room(self, worlds: int) -> None:
        if worlds > self.room:
            problem = f"These dice fall in {worlds:,} ways that the rules tell apart, and the limit is {MOST_WORLDS:,}."
            self.stop(TooManyWorlds(problem, worlds / self.room))

    def _roll(self, name: str, dice: RollRequest[T]) -> Any:
        if self.before_dice:
            self.before_dice()
        return self.as_rules_need(self.ask(_A_ROLL, self.roll_options, name, dice))

    def _stage(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.before_dice:
            self.before_dice()
        return self.as_rules_need(self.ask(rule.__code__, self.stage_options, rule, args, kwargs))

    def as_rules_need(self, value: Any) -> Any:
        """A number, or a container of them: as it is, or made plain if the system's rules cannot take columns."""
        if not self.rule_needs.one_world_at_a_time:
            return value
        if isinstance(value, tuple | list):
            return getattr(value, "_make", type(value))(map(self.as_rules_need, value))
        if isinstance(value, dict):
            return {key: self.as_rules_need(item) for key, item in value.items()}
        return value.value() if type(value) is Column else value

    def _bookkeeping(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        is_reported = self.keep_books and rule.__qualname__ not in self.system.creature.stored
        if not (is_reported or rule.__qualname__ in self.rule_needs.needed):
            return SkippedBookkeeping(rule.__qualname__, self.rule_needs.need)
        outer, self.within = self.within, rule.__qualname__
        try:
            return rule(self, *args, **kwargs)
        finally:
            self.within = outer

    def roll_options(self, name: str, dice: RollRequest[Any]) -> list[Option]:
        raise NotImplementedError

    def stage_options(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Option]:
        raise NotImplementedError


_A_ROLL = object()
_ADVICE = "Use arithmetic, `higher` and `lower` in place of branches, or mark a part of it as a `stage`."


def joint_lengths(a: Array, b: Array) -> list[int]:
    """Of the axes that the two span together, rows first."""
    return list(map(max, zip_longest(a.shape[::-1], b.shape[::-1], fillvalue=1)))


class _Closed(dict[Any, Any]):
    """The memo of a run that is over. Only a rule that kept one of its numbers can come here."""

    def get(self, key: object, default: object = None) -> NoReturn:
        raise RuntimeError("a rolled number was kept from an earlier call, and odds and simulation cannot follow that")
