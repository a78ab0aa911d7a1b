"""One round, from many states of the target at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.exact import Exact, Remembered
from thwack.engine.batch.numbering import Numbering
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.paths import MOST_WORLDS, ROWS
from thwack.engine.batch.states import Layout
from thwack.engine.odds.duel import Duel
from thwack.engine.pieces import Creature

ROOM = 400_000
"""Worlds in a batch of several states. Much more falls out of the processor's cache."""


class Moves(NamedTuple):
    """Where some states lead: state `sources[i]` becomes `states[:, ends[i]]` with `chances[i]`."""

    sources: Array
    ends: Array
    chances: Array
    states: Array
    drops: Array
    """For each source, the chance that it is put out instead."""


class Rounds:
    def __init__(self, duel: Duel, depth: Depth, remembered: Remembered) -> None:
        self.duel, self.layout = duel, Layout(duel.target)
        self._depth, self._remembered = depth, remembered
        self.left_out = 0.0

    def play(self, states: Array) -> Moves:
        """The attack, then the target's turn unless it is out."""
        system, _, attacker, attack, _ = self.duel

        def be_attacked(table: Exact, target: Creature) -> Creature:
            after: Creature = system.resolve(table, attacker, attack, target).target
            return after

        def take_turn(table: Exact, target: Creature) -> Creature | None:
            if target.out:
                return None
            after: Creature = system.turn(table, target)
            return None if after.out else after

        count = states.shape[1]
        room = ROOM if count > 1 else MOST_WORLDS
        attacked = self._moves(be_attacked, states, room)
        return _one_after_another(attacked, self._moves(take_turn, attacked.states, 4 * room), count)

    def standing(self, states: Array) -> Array:
        """Which of these states are not out."""
        with Exact(self.duel.house, states.shape[1], self._depth, self._remembered) as table:
            standing = np.zeros(states.shape[1], dtype=bool)
            for out, path in table.explore(lambda: bool(self.layout.creature(table, states).out)):
                if not out:
                    standing |= path.masks[0][1] if path.masks else True
        return standing

    def _moves(self, rule: Callable[[Exact, Any], Creature | None], states: Array, room: int) -> Moves:
        count, layout = states.shape[1], self.layout
        with Exact(self.duel.house, count, self._depth, self._remembered, room=room) as table:

            def run() -> list[Any] | None:
                after = rule(table, layout.creature(table, states))
                return None if after is None else layout.numbers(after)

            ends = table.explore(run)
            self.left_out = max(self.left_out, *(path.left_out for _, path in ends))
            numbering = Numbering([numbers for numbers, _ in ends if numbers is not None])
            drops, blocks = np.zeros(count), []
            for numbers, path in ends:
                if numbers is None:
                    drops += table.weigh(path, ROWS).ravel()
                    continue
                axes, code = numbering.code(numbers, table.make_room)
                weight = table.weigh(path, axes | ROWS)
                blocks.append((code, weight, weight.size // weight.shape[-1]))
            height = sum(rows for _, _, rows in blocks)
            table.check_room(height * count // 2)

        codes, chances = np.empty((height, count), dtype=np.int64), np.empty((height, count))
        top = 0
        for code, weight, rows in blocks:
            shape = (*weight.shape[:-1], count)
            codes[top : top + rows].reshape(shape)[...] = code
            chances[top : top + rows].reshape(shape)[...] = weight
            top += rows
        (possible,) = (chances.ravel() > 0).nonzero()
        distinct, which = numbering.distinct(codes.take(possible))
        sources = possible - possible // count * count
        return Moves(sources, which, chances.take(possible), distinct if blocks else states[:, :0], drops)


def _one_after_another(first: Moves, second: Moves, count: int) -> Moves:
    drops = first.drops + np.bincount(first.sources, first.chances * second.drops[first.ends], count)
    ways = np.bincount(second.sources, minlength=len(second.drops))
    if ways.max(initial=0) <= 1:
        (going_on,) = ways.take(first.ends).astype(bool).nonzero()
        ways[second.sources] = np.arange(len(second.sources))
        then = ways.take(first.ends.take(going_on))
    else:
        starts = ways.cumsum() - ways
        going_on, then = spans(starts[first.ends], ways[first.ends])
        then = second.sources.argsort(kind="stable")[then]
    sources, ends = first.sources.take(going_on), second.ends.take(then)
    chances = first.chances.take(going_on) * second.chances.take(then)
    width = second.states.shape[1]
    if count * width < len(sources):  # Many of the moves are the same one.
        summed = np.bincount(sources * width + ends, chances, count * width).reshape(count, width)
        sources, ends = summed.nonzero()
        chances = summed[sources, ends]
    return Moves(sources, ends, chances, second.states, drops)


def spans(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Every index in each of some ranges, and beside it which range it is from."""
    which = np.arange(len(starts)).repeat(lengths)
    return which, np.arange(len(which)) + (starts - lengths.cumsum() + lengths).repeat(lengths)
