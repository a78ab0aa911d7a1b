"""The table at which a rule is run once for each path through it, and what it does is written down.

Its numbers are columns that hold expressions. Each `step` becomes a function of its own, which every caller with
arguments of the same shape shares, and whose paths are joined as it returns. A path that cannot be written down gives
up: a fight that comes to it is played the ordinary way.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count
from operator import or_
from traceback import walk_tb
from typing import Any, NamedTuple, NoReturn

from thwack.dice.formula import Formula
from thwack.engine.batch.column import OPERATIONS, Column
from thwack.engine.batch.rule_needs import RuleNeeds, SkippedBookkeeping
from thwack.engine.recording.formulas import Varying
from thwack.engine.recording.structures import CannotJoin, CannotShare, Joined, Structures, joined
from thwack.engine.recording.text import (
    ARGUMENTS,
    CALLED,
    IN_MEMORY,
    LOCAL,
    Function,
    Lines,
    Scope,
    by_number,
    call,
    select,
)
from thwack.engine.rules.house import House
from thwack.engine.rules.table import UNREPEATABLE, Table
from thwack.errors import LimitError, RuleError

MOST_PATHS_IN_A_STEP = 4_000
"""A step with more is not recorded."""
MOST_PATHS = 100_000
"""A battle with more is refused."""
MOST_QUESTIONS, MOST_BRANCHES = 2_000, 60
"""On one path. So a loop that goes on while a die explodes is followed further than any fight will take it."""
MOST_VALUES = 256
"""A number that a rule needs plain, as a count of dice, is followed through this many of its values."""
WIDE = (2**22, 2**32, 2**42)
"""A step is recorded for any numbers up to one of these, so that callers with different dice can share it."""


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


class _Step(NamedTuple):
    name: str
    ways: list[tuple[Any, list[Any]]]
    """The shape of each thing that it may return, and for each of its leaves a parameter, or a result's place."""
    results: list[tuple[int, int, bool]]
    """The bounds of each result, and whether it is a flag."""


class Recorder(Table[House]):
    """A subclass says what a roll is, and how a fight is given up."""

    keeps_details = False

    def __init__(self, house: House, rule_needs: RuleNeeds, *, exact_bounds: bool) -> None:
        self.house, self.system, self.rule_needs, self._exact_bounds = (
            house,
            rule_needs.system,
            rule_needs,
            exact_bounds,
        )
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.numbers, self.structures, self._paths = count(), Structures(), count()
        self.functions: list[Function] = []
        self.reasons: list[str] = []
        """Why each path that gives up does so."""
        self.within = ""
        self.decisions = 0
        self._steps: dict[Any, list[_Step | None]] = {}
        self._need_exact_bounds: set[Any] = set()
        self._names: dict[tuple[str, int, int], str] = {}
        self._too_branched: dict[object, Write] = {}
        self._is_full = False
        self._trail: list[Node] = []
        self._known: dict[int, Any] = {}
        self._function = self.named_function()

    # Numbers

    def reading(self, text: str, low: int, high: int, *, flag: bool = False, axes: int = IN_MEMORY) -> Any:
        if (key := (text, low, high, flag)) not in self.memo:
            self.memo[key] = Column(self, axes, low, high, flag, text)  # type: ignore[arg-type]
        return self.memo[key]

    def result_of(self, function: str, arguments: Sequence[Any], low: int, high: int, *, flag: bool = False) -> Any:
        """What a function that changes nothing returns. An argument may be text."""
        key = (function, *(id(each) if type(each) is Column else (each,) for each in arguments))
        if key not in self.memo:
            axes = IN_MEMORY | CALLED | _axes(arguments)
            self.memo[key] = Column(self, axes, low, high, flag, (call, function, tuple(arguments)))
        return self.memo[key]

    def new_variable(self, low: int, high: int, *, flag: bool = False) -> tuple[str, Any]:
        name = self._function.variable()
        return name, Column(self, LOCAL, low, high, flag, f"(local.get {name})")  # type: ignore[arg-type]

    def either(self, flag: Column, yes: Any, no: Any) -> Any:
        if yes is no:
            return no
        if (settled := self._settled(flag)) is not None:
            self.decisions += 1  # It holds on this path alone, so what follows from it must not be remembered.
            return yes if settled else no
        if type(yes) is dict and type(no) is dict and yes.keys() == no.keys():
            return {name: self.either(flag, value, no[name]) for name, value in yes.items()}
        if not {type(yes), type(no)} <= {int, bool, Column}:
            return yes if flag else no
        if (yes is True or no is False) and _is_flag(yes) and _is_flag(no):
            return flag | no if yes is True else flag & yes
        key = (select, id(flag), *(id(way) if type(way) is Column else (way,) for way in (yes, no)))
        if key not in self.memo:
            low, high, is_flag = _bounds((yes, no))
            axes = _axes((flag, yes, no))
            self.memo[key] = yes if low == high else Column(self, axes, low, high, is_flag, (select, flag, (yes, no)))
        return self.memo[key]

    def only_if(self, flag: Column, formula: Formula) -> Formula:
        return Varying([(flag, formula)])

    def make_room(self, a: Any, b: Any) -> None:
        pass

    def stop(self, error: BaseException) -> NoReturn:
        raise error

    # Paths

    def explore(self, run: Callable[[], Any], rule: Callable[..., Any] | None = None) -> tuple[Node, list[End]]:
        """The tree of paths through `run`, and what it returns at the end of each that does not give up."""
        if rule and (giving_up := self._too_branched.get(rule.__code__)):
            return Node(None, (), giving_up), []
        outer, root, ends = (self._trail, self._known, self._is_full), Node(None, [None], _nothing), []
        try:
            for paths in count():
                self._trail, self._known, self._is_full = [root], {}, paths >= MOST_PATHS_IN_A_STEP
                if next(self._paths) > MOST_PATHS:
                    raise TooManyPaths(f"This battle's rules take more than {MOST_PATHS:,} paths, the limit. {_FEWER}")
                try:
                    value = run()
                    ends.append(End(end := Node(None, (), _nothing), value))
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
        if isinstance(error.__cause__, GiveUp | _Stopped):  # It came through a user's rule, and was blamed on that.
            error = error.__cause__
        if isinstance(error, _Stopped):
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

    def close(self) -> None:
        """Its columns and it refer to each other. A column that a rule has kept, as in a cache, now equals nothing."""
        self.memo.clear()
        vars(self).clear()
        self.memo = _NoAnswers()

    def named_function(self) -> Function:
        return Function(f"$f{next(self.numbers)}_")

    @contextmanager
    def new_function(self) -> Iterator[Function]:
        outer, self._function = self._function, self.named_function()
        try:
            yield self._function
        finally:
            self._function = outer

    # Steps

    def _bookkeeping(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if rule.__qualname__ not in self.rule_needs.needed:
            return SkippedBookkeeping(rule.__qualname__, self.rule_needs)
        outer, self.within = self.within, rule.__qualname__
        try:
            return self._step(rule, args, kwargs)
        finally:
            self.within = outer

    def _step(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        value = self.ask(rule.__code__, self._call, rule, args, kwargs)
        if value is _IN_PLACE:
            return rule(self, *args, **kwargs)
        if value is _NEVER_RETURNS:
            raise _Stopped
        return _copied(value)

    _stage = _step

    def _call(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Node:
        given: list[Any] = []
        try:
            shape = (list, None, *[self.structures.shape_of(each, given) for each in (rule, kwargs, *args)])
        except CannotShare:
            return Node(rule.__code__, [_IN_PLACE], _nothing)
        while True:
            is_exact = self._exact_bounds or rule.__code__ in self._need_exact_bounds
            bounds = tuple([(one.low, one.high, one.flag) if is_exact or one.flag else _widened(one) for one in given])
            try:
                recorded = self._steps.setdefault((shape, bounds, self.has_the_best_luck, self.within), [])
                recorded += () if recorded else [self._record_step(shape, bounds)]
                break
            except TooWide:
                if is_exact or all(one.flag for one in given):
                    raise
                self._need_exact_bounds.add(rule.__code__)
        if (step := recorded[0]) is None:
            return Node(rule.__code__, [_IN_PLACE], _nothing)
        results = [self.new_variable(low, high, flag=flag) for low, high, flag in step.results]
        answers = [
            self.structures.built(way, iter([given[~at] if at < 0 else results[at][1] for at in places]))
            for way, places in step.ways
        ]

        def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
            arguments = "".join([function.number(one, scope, lines) for one in given])
            lines.append(f"{arguments}(call {step.name} {ARGUMENTS})")
            lines += [f"(local.set {name})" for name, _ in reversed(results)]
            if ways:
                lines += by_number(f"(local.get {results[-1][0]})", list(ways))

        return Node(rule.__code__, answers or [_NEVER_RETURNS], write)

    def _record_step(self, shape: Any, bounds: Sequence[tuple[int, int, bool]]) -> _Step | None:
        """None if it neither branches nor rolls, and so is better run in place."""
        with self.new_function() as function:
            function.parameters = names = [f"{function.name}p{place}" for place in range(len(bounds))]
            parameters = [
                Column(self, LOCAL, *each, f"(local.get {name})")  # type: ignore[arg-type]
                for name, each in zip(names, bounds, strict=True)
            ]
            rule, kwargs, *args = self.structures.built(shape, iter(parameters))
            root, ends = self.explore(lambda: rule(self, *map(_copied, args), **kwargs), rule)
        if len(ends) == 1 and _does_nothing(root):
            return None
        places = {id(parameter): ~place for place, parameter in enumerate(parameters)}
        groups, step = _joinable(ends), _Step(function.name, [], [])
        returned: list[list[Any]] = []
        for group, value in groups:
            way = self.structures.shape_of(value, leaves := list[Any]())
            own = []
            for leaf in leaves:
                if id(leaf) not in places:
                    each = leaf.each if type(leaf) is Joined else [leaf] * len(group)
                    places[id(leaf)] = len(step.results)
                    step.results.append(_bounds(each))
                    own.append((places[id(leaf)], each))
            step.ways.append((way, [places[id(leaf)] for leaf in leaves]))
            places = {key: place for key, place in places.items() if place < 0}
            returned.append(own)
        if groups[1:]:
            step.results.append((0, len(groups) - 1, False))
        for number, ((group, _), own) in enumerate(zip(groups, returned, strict=True)):
            for place, end in enumerate(group):
                values: list[Any] = [0] * len(step.results)
                for at, each in own:
                    values[at] = each[place]
                end.node.write = returning([*values[:-1], number] if groups[1:] else values)
        self.write(root, function, {}, lines := list[Any]())
        return step._replace(name=self.keep(function.finished([lines, "(unreachable)"], len(step.results))))

    def keep(self, function: Function) -> str:
        """Its name, or that of an earlier one that does the same."""
        key = function.body.replace(function.name, ""), len(function.parameters), function.results
        if (name := self._names.setdefault(key, function.name)) == function.name:
            self.functions.append(function)
        return name

    def answer(self, question: Callable[[], Any]) -> Any:
        """The number or flag that a question about memory comes to, for the turn, which cannot branch on it."""
        with self.new_function() as function:
            root, ends = self.explore(question)
        values = [end.value for end in ends]
        if len(ends) == 1 and _does_nothing(root) and not (type(values[0]) is Column and values[0].axes & LOCAL):
            return values[0]
        for end in ends:
            end.node.write = returning([end.value.is_needed() if type(end.value) is SkippedBookkeeping else end.value])
        self.write(root, function, {}, lines := list[Any]())
        name = self.keep(function.finished([lines, "(unreachable)"], 1))
        low, high, flag = _bounds(values or [False])
        return self.result_of(name, [ARGUMENTS], min(low, 0), max(high, 1), flag=flag)


class _NoAnswers(dict[Any, Any]):
    def __contains__(self, key: object) -> bool:
        return True

    def __getitem__(self, key: object) -> Any:
        return [NotImplemented]


class _TooBranched(BaseException):
    """Not an Exception, which on its way out of a user's rule would be taken for a slip in it."""


class _Stopped(Exception):
    """The step that was called gives up on every path."""


_IN_PLACE, _NEVER_RETURNS = object(), object()
_THE_ENGINE = ("thwack.engine.", "thwack.simulation.", "thwack.dice.", "contextlib", "functools")
_ADVICE = "Mark its parts with `step`, and use `for_each_effect` in place of a loop over `active_effects`"
_FEWER = "Use fewer kinds of creature, or give them tactics."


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


def _nothing(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
    pass


def _does_nothing(node: Node | None) -> bool:
    while node is not None and node.write is _nothing and node.children:
        node = node.children[0]
    return node is not None and node.write is _nothing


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


def _joinable(ends: list[End]) -> list[tuple[list[End], Any]]:
    """The ends in as few groups as can be joined, each with what it returns."""
    try:
        return [(ends, joined([end.value for end in ends]))] if ends else []
    except CannotJoin:
        groups: list[list[End]] = []
    for end in ends:
        for group in groups:
            try:
                joined([group[0].value, end.value])
                group.append(end)
                break
            except CannotJoin:
                continue
        else:
            groups.append([end])
    return [(group, joined([end.value for end in group])) for group in groups]


def _copied(value: Any) -> Any:
    """Each path gets lists and tables of its own, which it may change."""
    kind = type(value)
    if kind is tuple:
        return tuple([each.copy() if type(each) in (list, dict) else each for each in value])
    return value.copy() if kind is list or kind is dict else value


def _widened(column: Column) -> tuple[int, int, bool]:
    size = max(-column.low, column.high)
    wide = next((limit for limit in WIDE if size <= limit), size)
    return 0 if column.low >= 0 else -wide, wide, False


def _bounds(values: Sequence[Any]) -> tuple[int, int, bool]:
    low = min([value.low if type(value) is Column else value for value in values])
    high = max([value.high if type(value) is Column else value for value in values])
    return int(low), int(high), all(map(_is_flag, values))


def _axes(values: Sequence[Any]) -> int:
    return reduce(or_, [value.axes for value in values if type(value) is Column], 0)


def _is_flag(value: Any) -> bool:
    return bool(value.flag) if type(value) is Column else type(value) is bool


def _is_negation(a: Any, b: Any) -> bool:
    return type(a) is Column and a.flag and type(b) is not Column and b == 0
