"""The odds of a single attack."""

from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.arrays import Numbering, side_by_side
from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.exact import Exact
from thwack.engine.batch.paths import ROWS, Path
from thwack.engine.rules.actions import Outcome
from thwack.engine.rules.creature import Creature


class AttackEvents(NamedTuple):
    """What players would ask of the attack on one path."""

    damage: Any
    events: dict[str, Any]

    @classmethod
    def of(cls, outcome: Outcome, before: Creature, out: Any) -> "AttackEvents":
        events = {"hit": outcome.hit, "critical": outcome.critical, "out": out} | outcome.chances(before)
        return cls(outcome.damage, {name: e.as_flag() if type(e) is Column else bool(e) for name, e in events.items()})


class OneAttack(NamedTuple):
    """The last axis of each array has a place for each duel."""

    events: list[str]
    happens: Array
    fails: Array
    """Summed apart from `happens`, so that a slim chance to fail is not lost beside 1."""
    asked: Array
    """Above 0 where the system names the event for that duel."""
    damages: Array
    chances: Array
    left_out: float


def weigh_attack(table: Exact, ends: list[tuple[AttackEvents, Path]]) -> OneAttack:
    names = list({name: None for report, _ in ends for name in report.events})
    numbering = Numbering([[report.damage] for report, _ in ends])
    totals, sums = np.empty((len(ends), table.rows)), np.zeros((2, len(names), table.rows))
    blocks, plain = [], []
    for end, ((damage, events), path) in enumerate(ends):
        axes, code = numbering.code([damage], table.make_room)
        by_axes = {axes | ROWS: table.weigh(path, axes | ROWS)}
        blocks.append((by_axes[axes | ROWS], code))
        totals[end] = _over_dice(by_axes[axes | ROWS])
        answers = [events.get(name) for name in names]
        plain.append([(answer is True, answer is False or answer is None, answer is not None) for answer in answers])
        for place, event in enumerate(answers):
            if type(event) is Column:
                if (weight := by_axes.get(event.axes | ROWS)) is None:
                    weight = by_axes[event.axes | ROWS] = table.weigh(path, event.axes | ROWS)
                sums[0, place] += _over_dice(happening := weight * event.array())
                sums[1, place] += _over_dice(weight - happening)
    happens, fails, asked = np.array(plain, dtype=float).T @ totals

    weights, codes = side_by_side(table, blocks, float, np.int64)
    (damages,), which = numbering.distinct(codes.ravel())
    which = which.reshape(codes.shape) * table.rows + np.arange(table.rows)[:, None]
    chances = np.bincount(which.ravel(), weights.ravel(), len(damages) * table.rows).reshape(-1, table.rows)
    left_out = max(path.left_out for _, path in ends)
    return OneAttack(names, happens + sums[0], fails + sums[1], asked, damages, chances / totals.sum(axis=0), left_out)


def _over_dice(weight: Array) -> Any:
    return np.add.reduce(weight.reshape(-1, weight.shape[-1])) if weight.ndim > 1 else weight
