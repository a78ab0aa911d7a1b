"""Many adventuring days side by side: one party, carried from each fight to the next as it stands."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.luck import salt_of, scramble
from thwack.engine.rules.actions import CreatureAction
from thwack.engine.rules.conditions import Condition
from thwack.engine.turn.phases import forget_turn, take_turn
from thwack.engine.turn.rests import leave_fight, rest
from thwack.engine.turn.scene import Scene, Tactics
from thwack.simulation.battle import Battle, BattlePlan
from thwack.simulation.scene import Batch
from thwack.simulation.strength import strengths
from thwack.simulation.totals import has_lost_a_character
from thwack.simulation.trials import in_batches
from thwack.simulation.turn_loop import TurnLoop, Turns, fight_keys
from thwack.simulation.workers import Workers

ROUNDS_OF_TENDING = 10
PARTY = 0
"""The party is the first side of every battle, so its members keep their places."""

DayTotals = Counter[tuple[Any, ...]]
"""Sums over days. A key is an encounter's place in the day, the name of a figure, and any creature and counter."""


class Stage(NamedTuple):
    plan: BattlePlan
    rests: Sequence[str]
    """Those that follow the fight: `short` or `long`."""


def stages_of(battles: Sequence[Battle], rests: Sequence[Sequence[str]]) -> list[Stage]:
    plans = list(map(BattlePlan, battles))
    for plan in plans[1:]:  # The party's state is laid out once for the whole day.
        plans[0].following.needed |= plan.following.needed
        plan.following = plans[0].following
    return list(map(Stage, plans, rests))


def play_days(stages: Sequence[Stage], seed: int, days: int, workers: Workers) -> DayTotals:
    largest = max(len(stage.plan.kinds) for stage in stages)
    return in_batches(partial(_totals, stages, seed), range(days), largest, workers)


def _totals(stages: Sequence[Stage], seed: int, days: range, report: Callable[[int], None]) -> DayTotals:
    def once() -> DayTotals:
        totals, batch, going = DayTotals(), None, np.ones(len(days), dtype=bool)
        for number, (plan, rests) in enumerate(stages):
            keys = scramble(fight_keys(seed, days), number) if number else fight_keys(seed, days)
            batch = _Encounter(plan, going, batch)
            figures = batch.fight(keys, partial(_report_share, report, number * len(days), len(stages)))
            totals.update({(number, *key): int(total) for key, total in figures.items()})
            going = batch.won
            for place, kind in enumerate(rests):
                batch.each_of_party(going, keys, f"rest {place}", partial(_rest, long=kind == "long"))
        return totals

    return stages[0].plan.following.until_it_holds(once)


def _report_share(report: Callable[[int], None], before: int, stages: int, done: int) -> None:
    report((before + done) // stages)


class _Encounter(Batch):
    def __init__(self, plan: BattlePlan, going: Array, last: "_Encounter | None") -> None:
        """`going` marks the days on which the party has won every fight so far."""
        super().__init__(plan, len(going))
        self._going, self._party, self._is_first = going, plan.battle.sides[PARTY].members, last is None
        self.won = going
        if last is not None:
            self.kinds |= {first: kind for first, kind in last.kinds.items() if first in self._party}

    def prepare(self, place: int, keys: Array) -> None:
        if self._is_first or place not in self._party:
            super().prepare(place, keys)

    def fight(self, keys: Array, report: Callable[[int], None]) -> dict[tuple[Any, ...], Any]:
        """Fight it and what follows it, up to any rest, and give its figures."""
        loop, (reached,) = TurnLoop(self.plan, keys, self), self._going.nonzero()
        before = strengths(self, reached)[PARTY]
        self.over |= ~self._going
        rounds = loop.fight(report)
        party_stands, foes_stand = self.sides_standing(np.arange(self.count))
        self.won = self._going & party_stands & ~foes_stand
        self._recover(keys)
        figures: dict[tuple[Any, ...], Any] = {
            ("reached",): len(reached),
            ("won",): self.won.sum(),
            ("wipe",): (self._going & ~party_stands).sum(),
            ("death",): has_lost_a_character(self, PARTY).sum(),
            ("rounds",): rounds[reached].sum(),
            ("before",): before.sum(),
            ("after",): strengths(self, reached)[PARTY].sum(),
        }
        for place in self._party:
            kind = self.kinds[self.plan.kinds[place]]
            figures["hp", place] = self.sign("left")[place, reached].clip(0).sum()
            figures["dead", place] = (~self.sign("alive")[place]).sum()
            for key, slot in kind.layout.used.items():
                used = kind.read(slot, reached + place * self.count)
                figures["used", place, key] = np.broadcast_to(used, len(reached)).sum()
        return figures

    def _recover(self, keys: Array) -> None:
        """While anyone is down, rounds go on with no foes: the dying make their rolls, and healers lift them."""
        self.plan = copy(self.plan)
        self.plan.legendary = []
        self.plan.tactics = {kind: _tending(tactics) for kind, tactics in self.plan.tactics.items()}
        self.each_of_party(self.won, keys, "leaving", _leave)
        tended = np.zeros(self.count, dtype=bool)
        for number in range(ROUNDS_OF_TENDING):
            down = self.won & (self.sign("alive") & ~self.sign("standing"))[self._party].any(axis=0)
            self.each_of_party(down, keys, f"tending {number}", take_turn)
            tended |= down
        self.each_of_party(tended, keys, "leaving", _leave)

    def each_of_party(self, where: Array, keys: Array, purpose: str, phases: Callable[[Scene], None]) -> None:
        (fights,) = where.nonzero()
        by_name = sorted(self._party, key=lambda place: self.plan.creatures[place].name)
        for place in by_name if len(fights) else ():
            self.over[:] = False  # A scene leaves out the fights that are over.
            own_keys = scramble(keys.take(fights), salt_of(f"{self.plan.creatures[place].name}/{purpose}"))
            actors, rounds = np.full(len(fights), place), np.zeros(len(fights), dtype=np.int64)
            self.play(Turns(self.plan.kinds[place], fights, actors, rounds, own_keys), phases)


def _tending(tactics: Tactics) -> Tactics:
    healing = [
        (tactic._replace(conditions=(Condition("ally_down"),)), use)
        for tactic, use in tactics.entries
        if isinstance(action := use.usable, CreatureAction)
        if action.heal is not None and action.on == "ally" and not use.attacks()
    ]
    return tactics._replace(entries=tuple(healing))


def _leave(scene: Scene) -> None:
    forget_turn(scene)
    scene.play(leave_fight)


def _rest(scene: Scene, long: bool) -> None:
    scene.close_turn()
    scene.play(rest, scene.system, long)
