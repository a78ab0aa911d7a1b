"""An expression made ready to roll: its dice in the order they are thrown, the arithmetic on them, and its text."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import floor
from typing import Any, TypeAlias, TypedDict

from thwack.dice.arithmetic import BINARY, COMPARISONS, UNARY, Value, final_rounding, value_of
from thwack.dice.limits import check_pool
from thwack.dice.pool import DiceInPlay, DieShape, ModifierSteps, Throw, Thrown, group_of
from thwack.dice.tree import (
    Call,
    Dice,
    Expression,
    Group,
    Labelled,
    Node,
    Number,
    Operations,
    children,
    faces_of,
    operators,
)
from thwack.dice.wording import reading, spell, spell_expression, spell_suffix
from thwack.display.text import plain

Evaluate: TypeAlias = Callable[[Thrown], Value]
Writer: TypeAlias = Callable[[Thrown], str]

_GAP = "\0"  # where the faces go; `plain` keeps it out of labels


class PoolShape(TypedDict):
    notation: str
    label: str | None
    dice: list[DieShape]


class Program:
    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.rounded = UNARY[final_rounding(expression.dialect)]
        self._dice: list[tuple[Dice, str | None]] = []  # each with its label
        self._throwers: list[Callable[[Throw], DiceInPlay | list[int]]] = []
        self._modified: list[int] = []
        # These are by the id of a node, as equal ones roll apart.
        self._groups: dict[int, Callable[[Thrown], DiceInPlay]] = {}
        self._sizes: dict[int, Program] = {}
        self.value = self._compile(expression.root, None)

    def throw(self, throw: Throw) -> Thrown:
        """Throw the dice from left to right, then each reroll or added die in the order it became due."""
        thrown: list[Any] = []
        for thrower in self._throwers:
            thrown.append(thrower(throw))
        if self._modified:
            waiting = []
            for at in self._modified:
                waiting.append(thrown[at].settle(throw))
            for turns in waiting:  # a queue: a pool that is owed more dice goes to the back
                if next(turns, True) is None:
                    waiting.append(turns)
        return thrown

    def _compile(self, node: Node, label: str | None) -> Evaluate:
        if isinstance(node, Dice):
            at = len(self._dice)
            self._dice.append((node, label))
            self._throwers.append(self._thrower(node))
            self._modified += [at] if node.modifiers else []
            return lambda thrown: sum(pool) if isinstance(pool := thrown[at], list) else pool.total()
        parts = [self._compile(child, node.label if isinstance(node, Labelled) else label) for child in children(node)]
        match node:
            case Number():
                number = value_of(node)
                return lambda thrown: number
            case Call(name) if name in UNARY:
                return lambda thrown: UNARY[name](parts[0](thrown))
            case Group():
                steps = ModifierSteps(node)
                settled = self._groups[id(node)] = lambda thrown: group_of(steps, [part(thrown) for part in parts])
                return lambda thrown: settled(thrown).total()
        return _chain(parts[0], list(zip(map(BINARY.__getitem__, operators(node)), parts[1:], strict=True)))

    def _thrower(self, dice: Dice) -> Callable[[Throw], DiceInPlay | list[int]]:
        amount, sides = dice.amount, dice.sides
        if isinstance(amount, int) and isinstance(sides, int):
            if not dice.modifiers and not dice.counting:
                return lambda throw: throw(sides, amount)
            steps = ModifierSteps(dice, sides, faces_of(sides)[-1])
            return lambda throw: DiceInPlay(steps, throw(sides, amount))
        sizes = {id(size): Program(Expression(size, "", self.expression.dialect)) for size in children(dice)}
        self._sizes |= sizes

        def throw_computed(throw: Throw) -> DiceInPlay:
            # A computed count or number of sides is rolled to the end first, since these dice wait on it.
            sized_by = {key: size.throw(throw) for key, size in sizes.items()}
            amount, sides = (
                part if isinstance(part, int) else floor(sizes[id(part)].value(sized_by[id(part)]))
                for part in (dice.amount, dice.sides)
            )
            check_pool(dice, amount, sides)
            pool = DiceInPlay(ModifierSteps(dice, sides, faces_of(sides)[-1]), throw(sides, amount))
            pool.sized_by = sized_by
            return pool

        return throw_computed

    def records(self, thrown: Thrown) -> Iterator[PoolShape]:
        """Each set of dice, in the order it was thrown, with what became of each die."""
        for (dice, label), pool in zip(self._dice, thrown, strict=True):
            if isinstance(pool, list):
                pool = DiceInPlay(ModifierSteps(dice), pool)
            for key in map(id, children(dice)):
                yield from self._sizes[key].records(pool.sized_by[key])
            yield {"notation": spell(dice, self.expression.dialect), "label": label, "dice": pool.records()}

    @cached_property
    def notation(self) -> str:
        return spell_expression(self.expression)

    @cached_property
    def reading(self) -> str:
        return reading(self.expression)

    @cached_property
    def write(self) -> Writer:
        """A function from the dice that were thrown to the roll's text, up to its total."""
        root, comment, _ = self.expression
        is_test = isinstance(root, Operations) and root.rest[0][0] in COMPARISONS
        return self._writer(root, (f"{plain(comment)}: " if comment else "") + "(" * is_test, ")" * is_test + " = ")

    @cached_property
    def _write_as_size(self) -> Writer:
        return self._writer(self.expression.root)

    def _writer(self, root: Node, opening: str = "", closing: str = "") -> Writer:
        dialect, places = self.expression.dialect, {id(dice): at for at, (dice, _) in enumerate(self._dice)}
        fillers: list[Callable[[Any], str]] = []

        def with_gap(node: Node, label: str = "") -> str | None:
            match node:
                case Labelled(Dice() as dice):
                    return with_gap(dice, f"[{plain(node.label)}]")
                case Labelled() if not node.label.isprintable():
                    return spell(node._replace(label=plain(node.label)), dialect, with_gap)
                case Dice():
                    at, is_computed = places[id(node)], bool(children(node))
                    if is_computed:
                        fillers.append(lambda thrown: self._with_sizes(node, thrown[at]))
                    fillers.append(
                        lambda thrown: (
                            repr(pool)[1:-1] if type(pool := thrown[at]) is list else ", ".join(pool.marked())
                        )
                    )
                    return f"{_GAP if is_computed else spell(node, dialect)}{label} ({_GAP})"
                case Group():
                    items, settled = list(map(self._writer, node.items)), self._groups[id(node)]
                    fillers.append(lambda thrown: ", ".join(settled(thrown).marked([item(thrown) for item in items])))
                    return f"{{{_GAP}}}{spell_suffix(node, dialect)}"
            return None

        template = f"{opening}{spell(root, dialect, with_gap)}{closing}".replace("%", "%%").replace(_GAP, "%s")
        if len(fillers) == 1:
            (filler,) = fillers
            return lambda thrown: template % filler(thrown)
        return lambda thrown: template % tuple([filler(thrown) for filler in fillers])

    def _with_sizes(self, dice: Dice, pool: DiceInPlay) -> str:
        """Dice whose count or sides were rolled, with the faces of that roll."""
        texts = {key: self._sizes[key]._write_as_size(thrown) for key, thrown in pool.sized_by.items()}
        return spell(dice, self.expression.dialect, lambda node: texts.get(id(node)))


def _chain(first: Evaluate, rest: list[tuple[Callable[[Value, Value], Value], Evaluate]]) -> Evaluate:
    if len(rest) == 1:
        ((operate, second),) = rest
        return lambda thrown: operate(first(thrown), second(thrown))

    def evaluate(thrown: Thrown) -> Value:
        value = first(thrown)
        for operate, operand in rest:
            value = operate(value, operand(thrown))
        return value

    return evaluate if rest else first
