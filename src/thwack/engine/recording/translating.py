"""Translating loops over whole numbers, such as the round and a walk across the field, from Python to WebAssembly.

Rules are recorded by running them, which cannot see a loop. So the few loops that a battle needs are written in a small
part of Python, which play runs as it stands. Such a function takes one object and then whole numbers. It may use `if`,
`while`, `for` over a `range` or one of a list of lists, arithmetic, `min`, `max`, `abs`, its module's constants and
other such functions, and the object's numbers, lists and methods. Numbers have 64 bits, `//` needs a divisor above 0,
and `>>` a number that is not below 0. An `and` or an `or` gives a flag.

In the text, `{name}` stands for the address of the object's attribute, and `$name` is its method.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from thwack.engine.recording.text import Function, calling, floor_division

_ARITHMETIC = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
    **{ast.LShift: "shl", ast.RShift: "shr_u"},
}
_COMPARISONS = {ast.Lt: "lt_s", ast.LtE: "le_s", ast.Gt: "gt_s", ast.GtE: "ge_s", ast.Eq: "eq", ast.NotEq: "ne"}
_ONE, _ZERO = "(i64.const 1)", "(i64.const 0)"


class Translation(NamedTuple):
    function: Function
    calls: frozenset[Callable[..., Any]]


def name_of(function: Callable[..., Any]) -> str:
    return f"${function.__module__.rpartition('.')[2]}.{function.__name__}"


def with_all_that_they_call(
    functions: Iterable[Callable[..., Any]], never_called: Sequence[Callable[..., Any]], addresses: Mapping[str, int]
) -> Iterator[Function]:
    """Those that are `never_called` in this battle are left empty, so that they need not be compiled."""
    waiting = list(dict.fromkeys(functions))
    done = {*waiting, *never_called}
    yield from (_declared(function).finished(["(unreachable)"], 1) for function in never_called)
    while waiting:
        function, calls = translated(waiting.pop())
        waiting += calls - done
        done |= calls
        yield copy(function).finished([function.body.format_map(addresses)], 1)


def _declared(function: Callable[..., Any]) -> Function:
    code, result = function.__code__, Function(name_of(function), takes_roles=False)
    result.parameters = [f"{result.name}.{name}" for name in code.co_varnames[1 : code.co_argcount]]
    return result


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(Path(path).read_bytes()).body if isinstance(node, ast.FunctionDef)}


def _definition(function: Callable[..., Any]) -> tuple[list[str], list[ast.stmt]]:
    """Its parameters, the object first, and its statements."""
    node = _definitions(function.__code__.co_filename)[function.__name__]
    return [argument.arg for argument in node.args.args], node.body[bool(function.__doc__) :]


@cache
def translated(function: Callable[..., Any]) -> Translation:
    (owner, *parameters), statements = _definition(function)
    result, calls = _declared(function), set[Callable[..., Any]]()
    writer = _Writer(result, calls, function.__globals__, owner, dict(zip(parameters, result.parameters, strict=True)))
    return Translation(result.finished([writer.block(statements), _ZERO], 1), frozenset(calls))


class _Writer(NamedTuple):
    function: Function
    calls: set[Callable[..., Any]]
    module: dict[str, Any]
    owner: str
    variables: dict[str, str]

    def block(self, statements: list[ast.stmt]) -> str:
        return "".join(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(value):
                return f"(drop {self._number(value)})"
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                held = [self._kept(self._number(value)) for value in values]
                stores = (self._store(target, get) for target, (_, get) in zip(targets, held, strict=True))
                return "".join([*(first for first, _ in held), *stores])
            case ast.Assign([target], value):
                return self._store(target, self._number(value))
            case ast.AugAssign(target, operator, value):
                return self._store(target, self._number(ast.BinOp(target, operator, value)))
            case ast.Return(value):
                return f"(return {self._number(value) if value else _ZERO})"
            case ast.If(test, body, otherwise):
                return self._either(test, lambda: self.block(body), lambda: self.block(otherwise))
            case ast.While(test, body, []):
                leaving = self._jump(test, "$break", when=False)
                return f"(block $break (loop $continue {leaving}{self.block(body)}(br $continue)))"
            case ast.For(ast.Name() as target, ast.Call(ast.Name("range"), limits), body, []):
                start, stop = ([ast.Constant(0), *limits])[-2:]
                (hold, end), first = self._kept(self._number(stop)), self._store(target, self._number(start))
                step = self._store(target, f"(i64.add {self._number(target)} {_ONE})")
                return hold + first + _loop(f"(i64.lt_s {self._number(target)} {end})", self.block(body), step)
            case ast.For(ast.Name(name), ast.Subscript() as members, body, []):
                at = self.function.variable("i32")
                has_next = f"(i64.ge_s (local.tee {self._variable(name)} (i64.load (local.get {at}))) {_ZERO})"
                step = f"(local.set {at} (i32.add (local.get {at}) (i32.const 8)))"
                first = f"(local.set {at} (i32.load {self._address(members)}))"
                return first + _loop(has_next, self.block(body), step)
            case ast.Break():
                return "(br $break)"
            case ast.Continue():
                return "(br $continue)"
        raise SyntaxError(f"Line {node.lineno} cannot be translated: {ast.unparse(node)}")

    def _variable(self, name: str) -> str:
        if name not in self.variables:
            self.variables[name] = self.function.variable()
        return self.variables[name]

    def _kept(self, value: str) -> tuple[str, str]:
        """Text that works a value out, and text that then reads it."""
        name = self.function.variable()
        return f"(local.set {name} {value})", f"(local.get {name})"

    def _held(self, node: ast.expr) -> tuple[str, str]:
        """The same, for the length of one expression."""
        value = self._number(node)
        return ("", value) if isinstance(node, ast.Constant | ast.Name) else self._kept(value)

    def _store(self, target: ast.expr, value: str) -> str:
        if isinstance(target, ast.Name):
            return f"(local.set {self._variable(target.id)} {value})"
        return f"(i64.store {self._address(target)} {value})"

    def _address(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(ast.Name(self.owner), name):
                return f"(i32.const {{{name}}})"
            case ast.Subscript(ast.Attribute(ast.Name(self.owner), name), index):
                return f"offset={{{name}}} (i32.shl (i32.wrap_i64 {self._number(index)}) (i32.const 3))"
        raise SyntaxError(f"This cannot be translated: {ast.unparse(node)}")

    def _in_place(self, node: ast.expr) -> tuple[str, "_Writer", ast.expr] | None:
        """For a call of a function that is one `return`: text that sets its parameters, and what it returns."""
        match node:
            case ast.Call(ast.Name(name), [ast.Name(self.owner), *arguments]):
                (owner, *parameters), statements = _definition(callee := self.module[name])
                if isinstance(only := statements[0], ast.Return) and only.value:
                    first, variables = "", {}
                    for parameter, argument in zip(parameters, arguments, strict=True):
                        if not (variable := self.variables.get(getattr(argument, "id", ""))):
                            first += f"(local.set {(variable := self.function.variable())} {self._number(argument)})"
                        variables[parameter] = variable
                    return first, self._replace(module=callee.__globals__, owner=owner, variables=variables), only.value
        return None

    def _number(self, node: ast.expr) -> str:
        if in_place := self._in_place(node):
            first, inner, returned = in_place
            return f"(block (result i64) {first}{inner._number(returned)})" if first else inner._number(returned)
        match node:
            case ast.Constant(int(value)):
                return f"(i64.const {value:d})"
            case ast.Name(name) if name in self.variables:
                return f"(local.get {self.variables[name]})"
            case ast.Name(name):
                return f"(i64.const {self.module[name]:d})"
            case ast.Attribute() | ast.Subscript():
                return f"(i64.load {self._address(node)})"
            case ast.UnaryOp(ast.USub(), operand):
                return f"(i64.sub {_ZERO} {self._number(operand)})"
            case ast.BinOp(left, ast.FloorDiv(), ast.Constant(2)):
                return f"(i64.shr_s {self._number(left)} {_ONE})"
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
                (first, a), (second, b) = self._held(left), self._held(right)
                result = floor_division(a, b)
                result = f"(i64.sub {a} (i64.mul {result} {b}))" if isinstance(operator, ast.Mod) else result
                return f"(block (result i64) {first}{second}{result})"
            case ast.BinOp(left, operator, right):
                return f"(i64.{_ARITHMETIC[type(operator)]} {self._number(left)} {self._number(right)})"
            case ast.IfExp(test, yes, no):
                return self._either(test, lambda: self._number(yes), lambda: self._number(no), "(result i64)")
            case ast.Call(ast.Name("abs"), [operand]):
                first, a = self._held(operand)
                return f"(block (result i64) {first}(select {a} (i64.sub {_ZERO} {a}) (i64.gt_s {a} {_ZERO})))"
            case ast.Call(ast.Name("min" | "max" as name) as function, [left, *rest]):
                (first, a), right = self._held(left), ast.Call(function, rest, []) if rest[1:] else rest[0]
                second, b = self._held(right)
                is_first = f"(i64.{'lt_s' if name == 'min' else 'gt_s'} {a} {b})"
                return f"(block (result i64) {first}{second}(select {a} {b} {is_first}))"
            case ast.Call(ast.Name(name), [ast.Name(self.owner), *arguments]):
                self.calls.add(self.module[name])
                return calling(name_of(self.module[name]), "".join(map(self._number, arguments)))
            case ast.Call(ast.Attribute(ast.Name(self.owner), name), arguments):
                return f"(call ${name} {''.join(map(self._number, arguments))})"
            case ast.Compare(_, [_]):
                return f"(i64.extend_i32_u {self._flag(node)})"
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self._either(node, lambda: _ONE, lambda: _ZERO, "(result i64)")
        raise SyntaxError(f"This cannot be translated: {ast.unparse(node)}")

    def _flag(self, node: ast.expr) -> str:
        match node:
            case ast.Compare(left, [operator], [right]):
                return f"(i64.{_COMPARISONS[type(operator)]} {self._number(left)} {self._number(right)})"
        return f"(i64.ne {self._number(node)} {_ZERO})"

    def _either(self, test: ast.expr, yes: Callable[[], str], no: Callable[[], str], result: str = "") -> str:
        first = self._jump(test, "$else", when=False) + yes()
        if second := no():
            return f"(block $end {result}(block $else {first}(br $end)){second})"
        return f"(block $else {first})"

    def _jump(self, node: ast.expr, label: str, *, when: bool) -> str:
        """Leave the block with this label if the test comes out so. The compiler does not find such jumps itself."""
        if in_place := self._in_place(node):
            first, inner, returned = in_place
            return first + inner._jump(returned, label, when=when)
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._jump(operand, label, when=not when)
            case ast.Compare(left, [operator, *operators], [middle, *rest]) if operators:
                halves: list[ast.expr] = [ast.Compare(left, [operator], [middle]), ast.Compare(middle, operators, rest)]
                return self._jump(ast.BoolOp(ast.And(), halves), label, when=when)
            case ast.BoolOp(operator, values) if isinstance(operator, ast.Or) == when:
                return "".join(self._jump(value, label, when=when) for value in values)
            case ast.BoolOp(_, [*others, last]):
                passing = "".join(self._jump(value, f"{label}+", when=not when) for value in others)
                return f"(block {label}+ {passing}{self._jump(last, label, when=when)})"
        flag = self._flag(node)
        return f"(br_if {label} {flag if when else f'(i32.eqz {flag})'})"


def _loop(test: str, body: str, step: str) -> str:
    return f"(if $break {test} (then (loop $again (block $continue {body}){step}(br_if $again {test}))))"
