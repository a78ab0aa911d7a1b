"""Translating loops over whole numbers, such as the round and a walk across the field, from Python to WebAssembly.

Rules are recorded by running them, which cannot see a loop. So the few loops that a battle needs are written in a small
part of Python, which play runs as it stands. Such a function takes one object and then whole numbers. It may use `if`,
`while`, `for` over a `range`, arithmetic, `min`, `max`, `abs`, its module's constants and other such functions, and the
object's numbers, lists of numbers and methods. Numbers have 64 bits, `//` needs a divisor above 0, and `>>` a number
that is not below 0.

In the text, `{name}` stands for the address of the object's attribute, and `$name` is its method.
"""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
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


class Translation(NamedTuple):
    function: Function
    calls: frozenset[Callable[..., Any]]


def name_of(function: Callable[..., Any]) -> str:
    return f"${function.__module__.rpartition('.')[2]}.{function.__name__}"


def with_all_that_they_call(functions: set[Callable[..., Any]], addresses: Mapping[str, int]) -> Iterator[Function]:
    waiting, done = list(functions), set(functions)
    while waiting:
        function, calls = translated(waiting.pop())
        waiting += calls - done
        done |= calls
        yield copy(function).finished([function.body.format_map(addresses)], 1)


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(Path(path).read_bytes()).body if isinstance(node, ast.FunctionDef)}


@cache
def translated(function: Callable[..., Any]) -> Translation:
    definition = _definitions(function.__code__.co_filename)[function.__name__]
    owner, *parameters = (argument.arg for argument in definition.args.args)
    name = name_of(function)
    writer, result = _Writer(function.__globals__, owner, parameters), Function(name, takes_roles=False)
    # Its variables carry its name, so that they clash with none of a caller's.
    body = re.sub(r"(local\.[gs]et )\$", rf"\1{name}.", writer.block(definition.body))
    result.parameters = [f"{name}.{one}" for one in parameters]
    result.variables = [f"(local {name}.{one} i64)" for one in writer.names if one not in parameters]
    return Translation(result.finished([body, "(i64.const 0)"], 1), frozenset(writer.calls))


class _Writer:
    def __init__(self, module: dict[str, Any], owner: str, parameters: list[str]) -> None:
        self._module, self._owner, self.names = module, owner, dict.fromkeys(parameters)
        self.calls: set[Callable[..., Any]] = set()

    def block(self, statements: list[ast.stmt]) -> str:
        return "".join(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(ast.Constant()):
                return ""
            case ast.Expr(value):
                return f"(drop {self._number(value)})"
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                held = [self._held(value) for value in values]
                stores = (self._store(target, get) for target, (_, get) in zip(targets, held, strict=True))
                return "".join([*(first for first, _ in held), *stores])
            case ast.Assign([target], value):
                return self._store(target, self._number(value))
            case ast.AugAssign(target, operator, value):
                return self._store(target, self._number(ast.BinOp(target, operator, value)))
            case ast.Return(value):
                return f"(return {self._number(value or ast.Constant(0))})"
            case ast.If(test, body, otherwise):
                return f"(if {self._flag(test)} (then {self.block(body)})(else {self.block(otherwise)}))"
            case ast.While(test, body, []):
                return _loop(self._flag(test), self.block(body), "")
            case ast.For(ast.Name(name) as target, ast.Call(ast.Name("range"), limits), body, []):
                start, stop = ([ast.Constant(0), *limits])[-2:]
                (hold, end), first = self._held(stop), self._store(target, self._number(start))
                step = f"(local.set ${name} (i64.add (local.get ${name}) (i64.const 1)))"
                return hold + first + _loop(f"(i64.lt_s (local.get ${name}) {end})", self.block(body), step)
            case ast.Break():
                return "(br $break)"
            case ast.Continue():
                return "(br $continue)"
        raise SyntaxError(f"Line {node.lineno} cannot be translated: {ast.unparse(node)}")

    def _held(self, node: ast.expr) -> tuple[str, str]:
        """Text that works a value out, and text that then reads it."""
        if isinstance(node, ast.Constant):
            return "", self._number(node)
        value, name = self._number(node), f"held.{len(self.names)}"
        self.names[name] = None
        return f"(local.set ${name} {value})", f"(local.get ${name})"

    def _store(self, target: ast.expr, value: str) -> str:
        if isinstance(target, ast.Name):
            self.names[target.id] = None
            return f"(local.set ${target.id} {value})"
        return f"(i64.store {self._address(target)} {value})"

    def _address(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(ast.Name(self._owner), name):
                return f"(i32.const {{{name}}})"
            case ast.Subscript(ast.Attribute(ast.Name(self._owner), name), index):
                return f"offset={{{name}}} (i32.shl (i32.wrap_i64 {self._number(index)}) (i32.const 3))"
        raise SyntaxError(f"This cannot be translated: {ast.unparse(node)}")

    def _number(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int(value)):
                return f"(i64.const {value:d})"
            case ast.Name(name):
                return f"(local.get ${name})" if name in self.names else f"(i64.const {self._module[name]:d})"
            case ast.Attribute() | ast.Subscript():
                return f"(i64.load {self._address(node)})"
            case ast.UnaryOp(ast.USub(), operand):
                return f"(i64.sub (i64.const 0) {self._number(operand)})"
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
                (first, a), (second, b) = self._held(left), self._held(right)
                result = floor_division(a, b)
                result = f"(i64.sub {a} (i64.mul {result} {b}))" if isinstance(operator, ast.Mod) else result
                return f"(block (result i64) {first}{second}{result})"
            case ast.BinOp(left, operator, right):
                return f"(i64.{_ARITHMETIC[type(operator)]} {self._number(left)} {self._number(right)})"
            case ast.IfExp(test, yes, no):
                return f"(if (result i64) {self._flag(test)} (then {self._number(yes)})(else {self._number(no)}))"
            case ast.Call(ast.Name("abs"), [operand]):
                first, a = self._held(operand)
                negated = f"(i64.sub (i64.const 0) {a})"
                return f"(block (result i64) {first}(select {a} {negated} (i64.gt_s {a} (i64.const 0))))"
            case ast.Call(ast.Name("min" | "max" as name) as function, [left, *rest]):
                (first, a), (second, b) = (
                    self._held(left),
                    self._held(ast.Call(function, rest, []) if rest[1:] else rest[0]),
                )
                is_first = f"(i64.{'lt_s' if name == 'min' else 'gt_s'} {a} {b})"
                return f"(block (result i64) {first}{second}(select {a} {b} {is_first}))"
            case ast.Call(ast.Name(name), [ast.Name(self._owner), *arguments]):
                self.calls.add(self._module[name])
                return calling(name_of(self._module[name]), "".join(map(self._number, arguments)))
            case ast.Call(ast.Attribute(ast.Name(self._owner), name), arguments):
                return f"(call ${name} {''.join(map(self._number, arguments))})"
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return f"(i64.extend_i32_u {self._flag(node)})"
        raise SyntaxError(f"This cannot be translated: {ast.unparse(node)}")

    def _flag(self, node: ast.expr) -> str:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return f"(i32.eqz {self._flag(operand)})"
            case ast.Compare(left, [operator], [right]):
                return f"(i64.{_COMPARISONS[type(operator)]} {self._number(left)} {self._number(right)})"
            case ast.Compare(left, [operator, *operators], [middle, *rest]):
                halves: list[ast.expr] = [ast.Compare(left, [operator], [middle]), ast.Compare(middle, operators, rest)]
                return self._flag(ast.BoolOp(ast.And(), halves))
            case ast.BoolOp(operator, [first, *others]):
                later = self._flag(ast.BoolOp(operator, others) if others[1:] else others[0])
                yes, no = (later, "(i32.const 0)") if isinstance(operator, ast.And) else ("(i32.const 1)", later)
                return f"(if (result i32) {self._flag(first)} (then {yes})(else {no}))"
        return f"(i64.ne {self._number(node)} (i64.const 0))"


def _loop(test: str, body: str, step: str) -> str:
    return f"(block $break (loop $again (br_if $break (i32.eqz {test}))(block $continue {body}){step}(br $again)))"
