"""The text of one WebAssembly function, and of the numbers in it. Every number and flag has 64 bits."""

import re
from itertools import count
from typing import Any

from thwack.engine.batch.column import OPERATIONS, Column

LONGEST_REPEATED = 200
"""A longer expression is worked out once and held in a variable."""
PARAMETERS = "(param $a i32)(param $b i32)"
ARGUMENTS = "(local.get $a)(local.get $b)"
"""A recorded function is given its roles: the addresses of the actor and of its target."""

Lines = list[Any]
"""Pieces of text, and lists of them that may still grow."""
Scope = dict[int, str]
"""The variables that hold numbers which have been worked out on the way here."""

IN_MEMORY, LOCAL, CALLED = 1, 2, 4
"""What a column depends on, as bits of its `axes`. One with nothing local means the same in every function."""

_AS_NUMBER = "(i64.extend_i32_u "
_HOLDS_ONLY_HERE = re.compile(r"t\d+\)|\(call ")
_COMPARISONS = {"lt": "lt_s", "le": "le_s", "gt": "gt_s", "ge": "ge_s", "eq": "eq", "ne": "ne"}


def select(flag: Any, ways: Any) -> None:
    """Stands in a column's recipe for a choice between two numbers."""


def call(name: Any, arguments: Any) -> None:
    """Stands in a column's recipe for what a function returns."""


class Function:
    def __init__(self, name: str, *, takes_roles: bool = True) -> None:
        self.name, self.takes_roles, self._numbers = name, takes_roles, count()
        self.variables: list[str] = []
        self.parameters: list[str] = []
        """Those for its roles come after these."""
        self.body, self.results, self.needs_its_own_variables = "", 0, False

    def variable(self, kind: str = "i64") -> str:
        name = f"{self.name}v{next(self._numbers)}"
        self.variables.append(f"(local {name} {kind})")
        return name

    def finished(self, lines: Lines, results: int = 0) -> "Function":
        self.body, self.results = "".join(_flattened(lines, [])), results
        return self

    def number(self, value: Any, scope: Scope, lines: Lines) -> str:
        """Text that gives a value, after any lines that it needs. A column keeps its own if that holds anywhere."""
        if type(value) is not Column:
            return f"(i64.const {value:d})"
        if known := value.worked_out or scope.get(id(value)):
            text: str = known
            return text
        operation, a, b = value.recipe
        text = self._operation(operation, a, b, scope, lines)
        if len(text) < LONGEST_REPEATED and not _HOLDS_ONLY_HERE.search(text):
            value.worked_out = text
            return text
        name = f"{self.name}t{next(self._numbers)}"
        self.variables.append(f"(local {name} i64)")
        lines.append(f"(local.set {name} {text})")
        scope[id(value)] = text = f"(local.get {name})"
        return text

    def held(self, value: Any, scope: Scope, lines: Lines) -> str:
        """Text that still gives the value after memory has changed."""
        if "load" not in (text := self.number(value, scope, lines)):
            return text
        lines.append(f"(local.set {(name := self.variable())} {text})")
        return f"(local.get {name})"

    def flag(self, value: Any, scope: Scope, lines: Lines) -> str:
        """As `if` takes it."""
        text = self.number(value, scope, lines)
        return text[len(_AS_NUMBER) : -1] if text.startswith(_AS_NUMBER) else f"(i32.wrap_i64 {text})"

    def _operation(self, function: Any, first: Any, second: Any, scope: Scope, lines: Lines) -> str:
        if function is call:
            arguments = (each if type(each) is str else self.number(each, scope, lines) for each in second)
            return calling(first, "".join(arguments))
        if function is select:
            yes, no = (self.number(way, scope, lines) for way in second)
            return f"(select {yes} {no} {self.flag(first, scope, lines)})"
        if (name := OPERATIONS[function]) in ("and_", "or_") and _is_called(first, second):
            # A call is made only if the other flag leaves the answer open.
            first, second = (first, second) if _is_called(second) else (second, first)
            test, later = self.flag(first, scope, lines), list[Any]()
            later.append(self.number(second, scope.copy(), later))
            ways = "".join(_flattened(later, [])), f"(i64.const {name == 'or_':d})"
            return f"(if (result i64) {test} (then {ways[name == 'or_']})(else {ways[name == 'and_']}))"
        a, b = self.number(first, scope, lines), self.number(second, scope, lines)
        if name in _COMPARISONS:
            return f"{_AS_NUMBER}(i64.{_COMPARISONS[name]} {a} {b}))"
        if name in ("max", "min"):
            return f"(select {a} {b} (i64.{'gt_s' if name == 'max' else 'lt_s'} {a} {b}))"
        if name in ("floordiv", "mod"):
            if getattr(first, "low", first) >= 0:
                return f"(i64.{'div_u' if name == 'floordiv' else 'rem_u'} {a} {b})"
            is_halved = type(second) is int and second == 2
            quotient = f"(i64.shr_s {a} (i64.const 1))" if is_halved else floor_division(a, b)
            return quotient if name == "floordiv" else f"(i64.sub {a} (i64.mul {quotient} {b}))"
        return f"(i64.{name.rstrip('_')} {a} {b})"


def _is_called(*values: Any) -> bool:
    return any(type(value) is Column and value.axes & CALLED for value in values)


def conjuncts(flag: Any) -> list[Any]:
    """Flags that are all true just when this is, to be tested in order. The cheapest come first."""
    if not (type(flag) is Column and flag.recipe and OPERATIONS.get(flag.recipe[0]) == "and_"):
        return [flag]
    each = {id(one): one for half in flag.recipe[1:] for one in conjuncts(half)}
    return sorted(each.values(), key=lambda one: (_is_called(one), _operations_in(one)))


def _operations_in(value: Any, depth: int = 3) -> int:
    if not (depth and type(value) is Column and value.recipe):
        return 0
    return 1 + sum(_operations_in(operand, depth - 1) for operand in value.recipe[1:])


def calling(name: str, arguments: str) -> str:
    """In a form that can be replaced by the function's own text."""
    return f"(call {name} {ARGUMENTS})" if arguments == ARGUMENTS else f"(block (result i64) {arguments}(call {name}))"


def floor_division(a: str, b: str) -> str:
    """Each of the two is read twice."""
    lowered = f"(select (i64.sub {b} (i64.const 1)) (i64.const 0) (i64.lt_s {a} (i64.const 0)))"
    return f"(i64.div_s (i64.sub {a} {lowered}) {b})"


def _flattened(lines: Lines, pieces: list[str]) -> list[str]:
    for line in lines:
        if type(line) is str:
            pieces.append(line)
        else:
            _flattened(line, pieces)
    return pieces


def by_number(number: str, cases: list[Any]) -> Lines:
    """Lines that run the case with this number, from 0. Any other number runs none. Equal texts are written once."""
    keys = [case if type(case) is str else id(case) for case in cases]
    distinct = dict(zip(keys, cases, strict=True))
    places, size = {key: place for place, key in enumerate(distinct)}, len(distinct)
    targets = " ".join(str(places[key]) for key in keys)
    lines: Lines = ["(block" * (size + 1), f"(br_table {targets} {size} (i32.wrap_i64 {number}))"]
    for place, case in enumerate(distinct.values()):
        lines += [")", case, f"(br {size - 1 - place})"]
    return [*lines, ")"]
