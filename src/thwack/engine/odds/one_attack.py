"""The odds of a single attack."""

from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.exact import Exact, Remembered
from thwack.engine.batch.numbering import Numbering
from thwack.engine.batch.outcomes import Depth
from thwack.engine.odds.duel import Duel


class Event(NamedTuple):
    """Both chances are summed, so that neither is lost beside 1."""

    happens: float
    fails: float

    @property
    def chance(self) -> float:
        return self.happens / (self.happens + self.fails)

    @property
    def in_doubt(self) -> bool:
        return self.happens > 0 and self.fails > 0


class OneAttack(NamedTuple):
    events: dict[str, Event]
    damages: Array
    chances: Array
    left_out: float


def weigh_attack(duel: Duel, depth: Depth, remembered: Remembered) -> OneAttack:
    with Exact(duel.house, 1, depth, remembered, keep_books=True) as table:

        def attack() -> tuple[Any, dict[str, Any]]:
            outcome = duel.system.resolve(table, duel.attacker, duel.attack, duel.target)
            events = {"hit": outcome.hit, "critical": outcome.critical, "out": outcome.target.out}
            events |= outcome.chances(duel.target)
            return outcome.damage, {
                name: event.truth() if type(event) is Column else event for name, event in events.items()
            }

        ends = table.explore(attack)
        numbering = Numbering([[damage] for (damage, _), _ in ends])
        happens: dict[str, float] = {name: 0.0 for (_, events), _ in ends for name in events}
        fails = dict(happens)
        codes, weights = [], []
        for (damage, events), path in ends:
            axes, code = numbering.code([damage], table.make_room)
            by_axes = {axes: table.weigh(path, axes).ravel()}
            codes.append(np.ravel(code))
            weights.append(by_axes[axes])
            total = float(weights[-1].sum())
            for name in happens:
                event = events.get(name, False)
                if type(event) is not Column:
                    (happens if event else fails)[name] += total
                    continue
                if event.axes not in by_axes:
                    by_axes[event.axes] = table.weigh(path, event.axes).ravel()
                no, yes = np.bincount(event.array().ravel(), by_axes[event.axes], 2).tolist()
                happens[name] += yes
                fails[name] += no
    (damages,), which = numbering.distinct(np.concatenate(codes))
    chances = np.bincount(which, np.concatenate(weights))
    return OneAttack(
        {name: Event(happens[name], fails[name]) for name in happens},
        damages[chances > 0],
        chances[chances > 0] / chances.sum(),
        max(path.left_out for _, path in ends),
    )
