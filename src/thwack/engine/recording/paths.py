"""Running a rule once for each path through it, and keeping the tree of those paths, to be written down.

A path that cannot be written down gives up: a fight that comes to it is played the ordinary way.
"""

from collections.abc import Callable, Sequence
from itertools import count
from traceback import walk_tb
from typing import Any, NamedTuple

from thwack.engine.batch.column import OPERATIONS, Column
from thwack.engine.recording.text import Function, Lines, Scope, by_number
from thwack.engine.rules.table import UNREPEATABLE
from thwack.errors import LimitError, RuleError

MOST_PATHS_IN_A_STEP = 4_000
"""A step with more is not recorded."""
MOST_PATHS = 200_000
"""A battle with more is refused."""
ENOUGH_TO_FORESEE = 4_000
MOST_QUESTIONS, MOST_BRANCHES = 2_000, 60
"""On one path. So a loop that goes on while a die explodes is followed further than any fight will take it."""
MOST_VALUES = 256
"""A number that a rule needs plain, as a count of dice, is followed through this many of its values."""
_THE_ENGINE = ("thwack.engine.", "thwack.simulation.", "thwack.dice.", "contextlib", "functools")
_ADVICE = "Mark its parts with `step`, and use `for_each_effect` in place of a loop over `active_effects`"
_FEWER = "Use fewer kinds of creature, or give them tactics."


class TooWide(BaseException):
    """A rule needs a number plain, and too little is known of its bounds."""


class TooManyPaths(BaseException):
    def __init__(self, problem: str) -> None:
        self.error = LimitError(problem)


class GiveUp(Exception):
    """This path cannot be written down."""


class Node:
    """A point on a path: a branch, lines to run, or an end. `write` adds its own lines, given those of each way on."""

    __slots__ = ("answers", "asked", "at", "children", "write")

    def __init__(self, asked: object, answers: Sequence[Any], write: "Write") -> None:
        self.asked, self.answers, self.write, self.at = asked, answers, write, 0
        self.children: list[Node | None] = [None] * len(answers)


Write = Callable[[Function, Scope, Lines, Sequence[Lines]], None]


class End(NamedTuple):
    node: Node
    value: Any


class _TooBranched(BaseException):
    """Not an Exception, which on its way out of a user's rule would be taken for a slip in it."""


class NeverReturns(Exception):
    """The step that was called gives up on every path."""


class PathFinder:
    """A subclass says how a fight is given up."""

    def __init__(self, *, exact_bounds: bool) -> None:
        self._exact_bounds, self._paths, self.decisions, self._is_full = exact_bounds, 0, 0, False
        self._too_branched: dict[object, Write] = {}
        self._trail: list[Node] = []
        self._known: dict[int, Any] = {}
        """What the branches on this path have shown of each column."""

    def check_paths(self, share_done: float) -> None:
        """Refuse a battle as soon as those so far show that it will pass the limit."""
        if self._paths > MOST_PATHS or self._paths > max(ENOUGH_TO_FORESEE, MOST_PATHS * share_done):
            raise TooManyPaths(f"This battle's rules take more than {MOST_PATHS:,} paths, the limit. {_FEWER}")

    def explore(self, run: Callable[[], Any], rule: Callable[..., Any] | None = None) -> tuple[Node, list[End]]:
        """The tree of paths through `run`, and what it returns at the end of each that does not give up."""
        if rule and (giving_up := self._too_branched.get(rule.__code__)):
            return Node(None, (), giving_up), []
        outer, root, ends = (self._trail, self._known, self._is_full), Node(None, [None], write_nothing), []
        try:
            for paths in count():
                self._trail, self._known, self._is_full = [root], {}, paths >= MOST_PATHS_IN_A_STEP
                self._paths += 1
                self.check_paths(1)
                try:
                    value = run()
                    ends.append(End(end := Node(None, (), write_nothing), value))
                except _TooBranched as error:
                    giving_up = self._too_branched[rule and rule.__code__] = self._giving_up(error)
                    return Node(None, (), giving_up), []
                except Exception as error:
                    end = Node(None, (), self._giving_up(error))
                self._trail[-1].children[self._trail[-1].at] = end
                if not _turn_to_the_next(self._trail):
                    break
            return root, ends
        finally:
            self._trail, self._known, self._is_full = outer

    def ask(self, asked: object, make: Callable[..., Node], *args: Any) -> Any:
        """The answer on this path, from the node that an earlier path made here, or from a new one."""
        trail = self._trail
        if not trail:
            raise RuntimeError("The turn must not branch on a number that differs between fights.")
        last = trail[-1]
        if (node := last.children[last.at]) is None:
            if len(trail) > MOST_BRANCHES and _is_too_long(trail):
                raise GiveUp(f"it rolls {MOST_QUESTIONS:,} times, or branches {MOST_BRANCHES} times, on one path")
            node = last.children[last.at] = make(*args)
            if self._is_full and node.answers[1:]:
                raise _TooBranched(f"it takes more than {MOST_PATHS_IN_A_STEP:,} paths. {_ADVICE}")
        elif node.asked is not asked:
            raise RuleError(UNREPEATABLE)
        trail.append(node)
        return node.answers[node.at]

    def decide(self, condition: Column) -> bool:
        self.decisions += 1
        if (answer := self._settled(condition)) is None:
            answer = self.ask(condition, _branch, condition)
            self._learn(condition, answer)
        return bool(answer)

    def _settled(self, flag: Any, depth: int = 4) -> bool | None:
        """Its value, if that follows from the branches taken so far."""
        if type(flag) is not Column:
            return bool(flag)
        known: bool | None = self._known.get(id(flag))
        if known is not None or not (depth and self._known and flag.recipe):
            return known
        function, a, b = flag.recipe
        if (name := OPERATIONS.get(function)) == "eq" and _is_negation(a, b):
            return None if (inner := self._settled(a, depth - 1)) is None else not inner
        if name not in ("and_", "or_"):
            return None
        both, decisive = (self._settled(a, depth - 1), self._settled(b, depth - 1)), name == "or_"
        return decisive if decisive in both else None if None in both else not decisive

    def _learn(self, flag: Any, value: bool) -> None:
        if type(flag) is not Column:
            return
        self._known[id(flag)] = value
        if flag.recipe:
            function, a, b = flag.recipe
            if (name := OPERATIONS.get(function)) == ("and_" if value else "or_"):
                self._learn(a, value)
                self._learn(b, value)
            elif name == "eq" and _is_negation(a, b):
                self._learn(a, not value)

    def single_out(self, column: Column) -> int:
        self.decisions += 1
        if id(column) not in self._known:
            if column.high - column.low >= MOST_VALUES and not self._exact_bounds:
                raise TooWide
            value = self.ask(column, _each_value, column)
            if value is None:
                raise GiveUp(f"it needs a number plain, and only {MOST_VALUES} of its values are followed")
            self._known[id(column)] = value
        plain: int = self._known[id(column)]
        return plain

    def give_up(self, reason: str) -> str:
        raise NotImplementedError

    def _giving_up(self, error: BaseException) -> Write:
        if isinstance(error.__cause__, GiveUp | NeverReturns):  # It came through a user's rule, and was blamed on that.
            error = error.__cause__
        if isinstance(error, NeverReturns):
            return lambda function, scope, lines, ways: lines.append("(unreachable)")
        frames = [
            (frame.f_code, line, frame.f_globals.get("__name__", "")) for frame, line in walk_tb(error.__traceback__)
        ]
        theirs = [each for each in frames if not each[2].startswith(_THE_ENGINE)] or frames
        code, line, _ = theirs[-1]
        text = self.give_up(f"{code.co_filename}, line {line}, in {code.co_name}: {str(error).rstrip('.')}")
        return lambda function, scope, lines, ways: lines.append(text)

    def write(self, node: Node, function: Function, scope: Scope, lines: Lines) -> None:
        while len(node.children) == 1:
            node.write(function, scope, lines, ())
            node = node.children[0]  # type: ignore[assignment]
        ways: list[Lines] = [[] for _ in node.children]
        node.write(function, scope, lines, ways)
        for child, way in zip(node.children, ways, strict=True):
            assert child is not None
            self.write(child, function, scope.copy(), way)


def returning(values: Sequence[Any]) -> Write:
    def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
        lines.append(f"(return {''.join([function.number(value, scope, lines) for value in values])})")

    return write


def _turn_to_the_next(trail: list[Node]) -> bool:
    """Take the next answer at the last branch that has one. False when every path has been taken."""
    for node in reversed(trail):
        node.at += 1
        if node.at < len(node.answers):
            return True
    return False


def _is_too_long(trail: list[Node]) -> bool:
    return len(trail) > MOST_QUESTIONS or sum(len(node.answers) > 1 for node in trail) > MOST_BRANCHES


def write_nothing(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
    pass


def does_nothing(node: Node | None) -> bool:
    while node is not None and node.write is write_nothing and node.children:
        node = node.children[0]
    return node is not None and node.write is write_nothing


def _branch(condition: Column) -> Node:
    def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
        lines += [f"(if {function.flag(condition, scope, lines)} (then", ways[0], ")(else", ways[1], "))"]

    return Node(condition, (True, False), write)


def _each_value(column: Any) -> Node:
    """The last answer, None, is for the values that are not followed."""
    low = column.low if column.high - column.low < MOST_VALUES else max(min(0, column.high - MOST_VALUES), column.low)
    values = range(low, min(low + MOST_VALUES, column.high + 1))
    answers = [*values, *[None] * (len(values) <= column.high - column.low)]

    def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
        lines += [
            by_number(function.number(column - low, scope, lines), list(ways[: len(values)])),
            *ways[len(values) :],
        ]

    return Node(column, answers, write)


def _is_negation(a: Any, b: Any) -> bool:
    return type(a) is Column and a.flag and type(b) is not Column and b == 0
