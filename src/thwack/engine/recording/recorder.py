"""The table at which a rule is run once for each path through it, and what it does is written down.

Its numbers are columns that hold expressions. Each `step` becomes a function of its own, which every caller with
arguments of the same shape shares, and whose paths are joined as it returns.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count
from operator import or_
from typing import Any, NamedTuple, NoReturn

from thwack.dice.formula import Formula
from thwack.engine.batch.column import Column
from thwack.engine.batch.rule_needs import RuleNeeds, SkippedBookkeeping
from thwack.engine.recording.formulas import Varying
from thwack.engine.recording.paths import (
    End,
    NeverReturns,
    Node,
    PathFinder,
    TooWide,
    does_nothing,
    returning,
    write_nothing,
)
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
from thwack.engine.rules.system import House
from thwack.engine.rules.table import Table

WIDE = (2**22, 2**32, 2**42)
"""A step is recorded for any numbers up to one of these, so that callers with different dice can share it."""


class _Step(NamedTuple):
    name: str
    ways: list[tuple[Any, list[Any]]]
    """The shape of each thing that it may return, and for each of its leaves a parameter, or a result's place."""
    results: list[tuple[int, int, bool]]
    """The bounds of each result, and whether it is a flag."""


class Recorder(PathFinder, Table[House]):
    """A subclass says what a roll is, and how a fight is given up."""

    keeps_details = False

    def __init__(self, house: House, rule_needs: RuleNeeds, *, exact_bounds: bool) -> None:
        super().__init__(exact_bounds=exact_bounds)
        self.house, self.system, self.rule_needs = house, rule_needs.system, rule_needs
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.numbers, self.structures = count(), Structures()
        self.functions: list[Function] = []
        self.reasons: list[str] = []
        """Why each path that gives up does so."""
        self.within = ""
        self._steps: dict[Any, list[_Step | None]] = {}
        self._need_exact_bounds: set[Any] = set()
        self._names: dict[tuple[str, int, int], str] = {}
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
            return SkippedBookkeeping(rule.__qualname__, self.rule_needs.need)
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
            raise NeverReturns
        return _copied(value)

    _stage = _step

    def _call(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Node:
        given: list[Any] = []
        try:
            shape = (list, None, *[self.structures.shape_of(each, given) for each in (rule, kwargs, *args)])
        except CannotShare:
            return Node(rule.__code__, [_IN_PLACE], write_nothing)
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
            return Node(rule.__code__, [_IN_PLACE], write_nothing)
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
        if len(ends) == 1 and does_nothing(root):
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
        if len(ends) == 1 and does_nothing(root) and not (type(values[0]) is Column and values[0].axes & LOCAL):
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


_IN_PLACE, _NEVER_RETURNS = object(), object()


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
