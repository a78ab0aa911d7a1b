"""Leaving out of the chain a pool that cannot run out before another does.

Two pools that each blow wears down multiply each other's states. If one is sure to outlast the other, it is left
unread. That is never assumed: every batch proves it, or raises `Unproven`.
"""

from typing import NamedTuple

from thwack.engine.batch.column import Column
from thwack.engine.batch.condense import as_shift
from thwack.engine.batch.paths import ROWS, Paths
from thwack.engine.rules.creature import Creature


class Unproven(BaseException):
    """The pool may matter after all. It is no `Exception`, so that a rule's own `except` lets it by."""


class Count(NamedTuple):
    name: str
    start: int
    direction: int
    reach: int
    """The furthest that it gets from its start while the target stands."""


class SparePool(NamedTuple):
    lasting: Count
    deciding: Count
    """The one that runs out first."""

    def left_unread(self, table: Paths, target: Creature) -> Creature:
        """The target with that pool known only by its bounds, which must settle whatever is asked of it."""
        name, start, direction, reach = self.lasting
        if self not in table.memo:
            low, high = sorted((start, start + direction * reach))
            table.memo[self] = Column(table, ROWS, low, high, False, (lambda *_: table.stop(Unproven()), 0, 0))
        return target.but(**{name: table.memo[self]})

    def proven(self, table: Paths, before: Creature, after: Creature) -> Creature:
        """Prove the bounds: no move uses more of that pool's reach than it does of the deciding one's."""
        lasting, deciding = self
        base, shift = as_shift(vars(after)[lasting.name])
        was, now = vars(before)[deciding.name], vars(after)[deciding.name]
        used, lost = shift * lasting.direction, (now - was) * deciding.direction
        in_reach = (was - deciding.start) * deciding.direction <= deciding.reach
        in_step = in_reach & (used >= 0) & (used * deciding.reach <= lost * lasting.reach)
        if base is not table.memo[self] or not in_step:
            raise Unproven
        return after.but(**{lasting.name: vars(before)[lasting.name]})
