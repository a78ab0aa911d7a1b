"""One round, from many states of the target at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.blocks import side_by_side, spans
from thwack.engine.batch.column import Array, Column, array_of
from thwack.engine.batch.condense import condense
from thwack.engine.batch.exact import Exact, Remembered, UnwantedRoll
from thwack.engine.batch.numbering import Numbering
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.paths import MOST_WORLDS, ROWS, Path
from thwack.engine.odds.duel import Family
from thwack.engine.odds.one_attack import OneAttack, Report, weigh_attack
from thwack.errors import RuleError

ROOM = 250_000
"""Worlds in a batch of several states. Much more falls out of the processor's cache."""
FEWEST_TO_CONDENSE = 300


class Moves(NamedTuple):
    """Where some states lead. The first has `ways[0]` moves, then the second has its own, and so on."""

    ways: Array
    ends: Array
    """Each is a column of `states`."""
    chances: Array
    states: Array
    drops: Array
    """For each state, the chance that it is put out instead."""


class _End(NamedTuple):
    out: Any
    numbers: list[Any]
    report: Report | None = None


class Rounds:
    def __init__(self, family: Family, depth: Depth) -> None:
        self.family, self._depth = family, depth
        self._remembered: Remembered = {}
        self._turn_apart = False
        self._left_out = {"attack": 0.0, "turn": 0.0}

    @property
    def left_out(self) -> float:
        return sum(self._left_out.values())

    def first(self) -> tuple[OneAttack, Callable[[], Moves]]:
        """The odds of the first attack, and a way to finish that round without running its rules again."""
        self.family.passenger = None
        table, ends = self._attack(self.family.starts, keep_books=True)
        with table:
            attack = weigh_attack(table, [(end.report, path) for end, path in ends if end.report])
        return attack, lambda: self._finish(table, ends)

    def play(self, states: Array) -> Moves:
        """The attack, then the target's turn unless it is out."""
        return self._finish(*self._attack(states))

    def standing(self, states: Array) -> Array:
        """Which of these states are not out."""
        with self._table(states) as table:
            standing = np.zeros(states.shape[1], dtype=bool)
            for out, path in table.explore(lambda: self.family.scene(table, states)[2].out):
                standing |= np.logical_not(array_of(out)) & (path.masks[0][1] if path.masks else True)
        return standing

    def _table(self, states: Array, *, keep_books: bool = False, room: int = MOST_WORLDS) -> Exact:
        return Exact(
            self.family.duel.house, states.shape[1], self._depth, self._remembered, keep_books=keep_books, room=room
        )

    def _attack(self, states: Array, *, keep_books: bool = False) -> tuple[Exact, list[tuple[_End, Path]]]:
        """Follow the attack's paths and, while it proves to roll no dice, the turn's after them."""
        family, system = self.family, self.family.duel.system
        table = self._table(states, keep_books=keep_books, room=ROOM if states.shape[1] > 1 else MOST_WORLDS)

        def run() -> _End:
            attacker, attack, target = family.scene(table, states)
            outcome = system.resolve(table, attacker, attack, target)
            after, out = outcome.target, outcome.target.out
            report = Report.of(outcome, target, out) if keep_books else None
            if out is not True and not self._turn_apart:
                try:
                    turned = table.without_rolls(system.turn, after)
                except RuleError:  # It may have read bookkeeping, which it can where the target is already out.
                    raise UnwantedRoll from None
                if turned is not after:
                    after, later = turned, turned.out
                    out = out if later is out else out | later
            return _End(out, [] if out is True else family.numbers(table, states, after), report)

        try:
            return table, table.explore(run)
        except UnwantedRoll:
            table.memo.clear()
            self._turn_apart = True
            return self._attack(states, keep_books=keep_books)
        except BaseException:
            table.memo.clear()
            raise

    def _finish(self, table: Exact, ends: list[tuple[_End, Path]]) -> Moves:
        with table:
            attacked = self._moves(table, ends, "attack")
        if not self._turn_apart or not attacked.states.shape[1]:
            return attacked
        family, states = self.family, attacked.states
        with self._table(states, room=4 * ROOM if table.rows > 1 else MOST_WORLDS) as turn_table:

            def take_turn() -> _End:
                after = family.duel.system.turn(turn_table, family.scene(turn_table, states)[2])
                out = after.out
                return _End(out, [] if out is True else family.numbers(turn_table, states, after))

            return _one_after_another(attacked, self._moves(turn_table, turn_table.explore(take_turn), "turn"))

    def _moves(self, table: Exact, ends: list[tuple[_End, Path]], part: str) -> Moves:
        self._left_out[part] = max(self._left_out[part], *[path.left_out for _, path in ends])
        drops = np.zeros(table.rows)
        alike: dict[tuple[Any, ...], tuple[list[Any], Array]] = {}
        for (out, numbers, _), path in ends:
            if out is True:
                drops += table.weigh(path, ROWS).ravel()
                continue
            values, axes = [*numbers, out], ROWS
            key = tuple([(id(value),) if type(value) is Column else value for value in values])
            for value in values:
                if type(value) is Column:
                    axes |= value.axes
            weight = table.weigh(path, axes)
            alike[key] = values, weight + alike[key][1] if key in alike else weight
        groups = [
            condense(table, values, weight)
            if weight.shape[-1] == 1 and weight.size > FEWEST_TO_CONDENSE and table.rows > 1
            else (values, weight)
            for values, weight in alike.values()
        ]
        if not groups:
            nothing = np.zeros(0, dtype=np.intp)
            return Moves(np.zeros(table.rows, dtype=np.intp), nothing, np.zeros(0), self.family.starts[:, :0], drops)

        numbering = Numbering([values[:-1] for values, _ in groups])
        blocks = [
            (weight, numbering.code(values[:-1], table.make_room)[1], array_of(values[-1])) for values, weight in groups
        ]
        chances, codes, out = side_by_side(table, blocks, float, np.int64, bool)
        drops += np.einsum("ij,ij->i", chances, out)
        going_on = (chances > 0) > out
        states, which = numbering.distinct(codes[going_on])
        return Moves(np.add.reduce(going_on, axis=1, dtype=np.intp), which, chances[going_on], states, drops)


def _one_after_another(first: Moves, second: Moves) -> Moves:
    count, width = len(first.ways), second.states.shape[1]
    sources = np.arange(count).repeat(first.ways)
    drops = first.drops + np.bincount(sources, first.chances * second.drops.take(first.ends), count)
    ways = second.ways.take(first.ends)
    then = spans((second.ways.cumsum() - second.ways).take(first.ends), ways)
    sources, ends = sources.repeat(ways), second.ends.take(then)
    chances = first.chances.repeat(ways) * second.chances.take(then)
    if count * width < len(sources):  # Many of the moves are the same one.
        summed = np.bincount(sources * width + ends, chances, count * width).reshape(count, width)
        sources, ends = summed.nonzero()
        chances = summed[sources, ends]
    return Moves(np.bincount(sources, minlength=count), ends, chances, second.states, drops)
