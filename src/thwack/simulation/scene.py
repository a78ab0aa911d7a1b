"""The turn in many fights at once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from thwack.engine import Attack, Creature, Effect, System, Table
from thwack.engine.batch.column import Array
from thwack.engine.batch.following import Unfollowed
from thwack.engine.batch.luck import Where, below, luck
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.initiative import roll_initiative
from thwack.engine.turn.limits import Use
from thwack.engine.turn.moments import strike
from thwack.engine.turn.scene import Pick, Scene, Tactics
from thwack.engine.turn.status import Test, WhichEffects
from thwack.simulation.battle import BattlePlan
from thwack.simulation.fights import SIGNS, Fights, Kind
from thwack.simulation.running import Change, Rule, Run, Runner, rows_by_code
from thwack.simulation.statuses import Copies, Places, take
from thwack.simulation.turn_loop import NO_SCORE, Turns

_LAST = np.iinfo(np.int64).max


class Batch(Fights):
    """Fights that the turn loop can play."""

    def __init__(self, plan: BattlePlan, count: int) -> None:
        super().__init__(plan, count)
        self.runner, self._all = Runner(self), np.arange(count)

    def sign(self, name: str) -> Array:
        if name not in self.signs:
            self.signs[name] = np.empty((self.size, self.count), dtype=SIGNS[name][0])
            for kind in self.kinds.values():
                if kind.lows == kind.highs:
                    sign = SIGNS[name][1](kind.layout.creature(kind.columns(None, self._all)))
                    self.signs[name][kind.places] = sign.is_needed() if type(sign) is Unfollowed else sign
                    continue
                for place in kind.places:
                    self._run_everywhere(place, lambda table, one: (one, 0), self._all.view(np.uint64), (name,))
        return self.signs[name]

    def in_no_fights(self) -> Iterator[Copies]:
        return (Copies(self, kind, kind.first, self._all[:0]) for kind in self.kinds.values())

    def prepare(self, place: int, keys: Array) -> None:
        given, system = self.plan.creatures[place], self.plan.battle.system
        kind = self.kinds[self.plan.kinds[place]]
        if self.plan.samples[kind.first] != self.plan.creatures[kind.first]:
            lacking = given.but(name=kind.sample.name, active_effects=kind.sample.active_effects)
            self._run_everywhere(place, lambda table, one: (system.prepare(table, lacking), 0), keys)
        if place == self.size - 1:
            self.sign("standing")
            self.end_those_won(self._all)

    def initiative(self, place: int, keys: Array) -> Array | int:
        if self.plan.creatures[place].common.initiative is None:
            return NO_SCORE
        system, scores = self.plan.battle.system, np.zeros(self.count, dtype=np.int64)
        for run, change in self._run_everywhere(
            place, lambda table, one: (one, roll_initiative(table, one, system)), keys
        ):
            scores[run.parts[0].fights[change.rows]] = change.values
        return scores

    def _run_everywhere(
        self, place: int, rule: Rule, keys: Array, signs: Sequence[str] = ()
    ) -> list[tuple[Run, Change]]:
        creature = Copies(self, self.kinds[self.plan.kinds[place]], place, self._all)
        return list(self.runner.play(Run(rule, [creature], keys, Where(self.plan.battle.system, ""), signs=signs)))

    def play(self, turns: Turns, phases: Callable[[Scene], None]) -> None:
        kind = self.kinds[turns.kind]
        actors = turns.actors.astype(np.intp) if kind.places[1:] else kind.first
        phases(BatchScene(self, kind, actors, turns))


class BatchScene(Scene):
    """Its actors are all of one kind. Fights that end drop out of it."""

    def __init__(self, batch: Batch, kind: Kind, actors: Places, turns: Turns) -> None:
        self._batch, self._endings = batch, batch.endings
        self._actor = Copies(batch, kind, actors, turns.fights, has_turn=True, rounds=turns.rounds)
        self._rounds, self._keys, self._turn = turns.rounds, turns.keys, actors
        self._targets: Places = NOBODY
        self._where = Where(batch.plan.battle.system, "")

    @property
    def system(self) -> System:
        return self._where.system

    @property
    def house(self) -> Any:
        return self._batch.plan.battle.house

    @property
    def actor(self) -> Creature:
        return self._actor.kind.sample

    @property
    def tactics(self) -> Tactics:
        return self._batch.plan.tactics[self._actor.kind.first]

    @property
    def legendary(self) -> Sequence[Creature]:
        plan = self._batch.plan
        return [plan.creatures[place] for place in plan.legendary]

    def _copy(self) -> Self:
        scene = object.__new__(type(self))
        vars(scene).update(vars(self))
        return scene

    def _keep(self, rows: Array) -> Self:
        actor, has_turn = self._actor, self._turn is self._actor.places
        self._rounds, self._keys, self._targets = (
            take(self._rounds, rows),
            self._keys.take(rows),
            take(self._targets, rows),
        )
        places = take(actor.places, rows)
        self._turn = places if has_turn else take(self._turn, rows)
        self._actor = Copies(
            self._batch, actor.kind, places, actor.fights.take(rows), has_turn=has_turn, rounds=self._rounds
        )
        return self

    def _is_going(self) -> bool:
        if self._endings != self._batch.endings:
            self._endings = self._batch.endings
            if (over := self._batch.over.take(self._actor.fights)).any():
                self._keep((~over).nonzero()[0])
        return len(self._keys) > 0

    def _within(self, flags: Any) -> Self | None:
        if not isinstance(flags, np.ndarray):
            return self._copy() if flags else None
        (rows,) = flags.nonzero()
        return None if not len(rows) else self._copy() if len(rows) == len(flags) else self._copy()._keep(rows)

    def where(self, test: Test, *args: Any) -> Self | None:
        return self._within(test(self._actor, *args)) if self._is_going() else None

    def part(self, label: object) -> Self:
        self._is_going()
        scene = self._copy()
        scene._where = Where(self._where.system, f"{self._where.step}/{label}")
        return scene

    def close_turn(self) -> None:
        self._turn = NOBODY

    def _at(self, targets: Places, flags: Any, number: int = 0) -> Self | None:
        scene = self._copy()
        scene._targets, scene._where = targets, self._where._replace(target_number=number)
        return scene._within(flags)

    def choose(self, pick: Pick) -> list[Self]:
        if not self._is_going():
            return []
        if pick.group == "target":
            return [self]
        if pick.group == "self":
            return list(filter(None, [self._at(self._actor.places, pick.eligible(self._actor))]))
        group = self._actor.group(pick.group, by_name=pick.by_lot)
        if len(group.places) == 1:
            return list(filter(None, [self._at(group.places[0], pick.group == "foes" or pick.eligible(group)[0])]))
        eligible, places = pick.eligible(group).copy(), np.array(group.places)
        ranks = None if pick.rank is None else np.where(eligible, pick.rank(group), _LAST)
        chosen = []
        for number in range(min(pick.most, len(places))):
            equals = eligible if ranks is None else eligible & (ranks == ranks.min(axis=0))
            count = equals.sum(axis=0, dtype=np.uint8)
            which = _nth_in_each_column(equals, self._lots(count, number) if pick.by_lot else 0)
            if not (scene := self._at(places.take(which, mode="clip"), count > 0, number)):
                break
            chosen.append(scene)
            if number + 1 < pick.most:
                taken = np.minimum(which, len(places) - 1), np.arange(len(which))
                eligible[taken] = False
                if ranks is not None:
                    ranks[taken] = _LAST
        return chosen

    def _lots(self, count: Array, number: int) -> Array:
        text = Where(self.system, f"{self._where.step}/lot{number}").roll_text("lot", "", 0, None)
        return below(luck(self._keys, text), count).astype(np.uint8)

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> list[Self]:
        found = self._actor.bearers(which, as_source=from_actor) if self._is_going() else {}
        return [scene for place, flags in found.items() if (scene := self._at(place, flags))]

    def _by_target_kind(self) -> Iterator[tuple[Self, Copies]]:
        batch = self._batch
        if not isinstance(self._targets, np.ndarray):
            yield self, Copies(batch, batch.kinds[batch.plan.kinds[self._targets]], self._targets, self._actor.fights)
            return
        for first, rows in rows_by_code(batch.kind_at.take(self._targets)):
            scene, kind = self._copy()._keep(rows) if len(rows) < len(self._keys) else self, batch.kinds[first]
            yield scene, Copies(batch, kind, scene._targets if kind.places[1:] else first, scene._actor.fights)

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        batch = self._batch
        # With no fights to look at, a test says at once if it cannot hold for a kind.
        if not self._is_going() or not any(test(one) is not False for one in batch.in_no_fights()):
            return
        for scene, target in list(self._copy()._by_target_kind()):
            swapped = scene._copy()
            target._rounds = scene._rounds
            swapped._actor, swapped._targets = target, scene._actor.places
            swapped._where = scene._where._replace(target_number=0)
            if passing := swapped.where(test):
                yield passing

    def effects(self) -> Iterable[Effect]:
        return [slots.effect for slots in self._actor.kind.layout.effects]

    def play(self, rule: Callable[..., Creature], *args: Any) -> None:
        if self._is_going():
            self._run(lambda table, actor: (rule(table, actor, *args), 0), [self._actor])

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        for scene, target in self._by_target_kind() if self._is_going() else ():
            scene._run(lambda table, actor, one: (actor, rule(table, actor, one, *args), 0), [scene._actor, target])

    def strike(self, attack: Attack) -> None:
        batch = self._batch

        def rule(table: Table[Any], attacker: Creature, target: Creature) -> tuple[Creature, Creature, int]:
            outcome = strike(table, attacker, attack, target)
            dealt = outcome.damage if attack.for_target(target).does_harm() else 0
            return outcome.attacker or attacker, outcome.target, dealt

        for scene, target in self._by_target_kind() if self._is_going() else ():
            for run, damage in scene._run(rule, [scene._actor, target]):
                for totals, part in zip((batch.dealt, batch.taken), run.parts, strict=True):
                    _add_by_place(totals, part, damage.rows, damage.values)

    def _run(self, rule: Rule, parts: list[Copies]) -> list[tuple[Run, Change]]:
        run = Run(rule, parts, self._keys, self._where, self._turn, rounds=self._rounds)
        return list(self._batch.runner.play(run))

    def use_up(self, change: Callable[..., Mapping[str, Any]], *args: Any) -> None:
        if not self._is_going():
            return
        actor = self._actor
        for key, used in change(actor, *args).items():
            if isinstance(used, np.ndarray):
                actor.kind.write(actor.kind.layout.slot_for_used(key), actor.cells, used, 0, int(used.max()) or 1)
            elif used or key in actor.kind.layout.used:
                actor.kind.write(actor.kind.layout.slot_for_used(key), actor.cells, used, used, used)

    def pay(self, use: Use) -> None:
        super().pay(use)
        if use.usable.common.uses or use.usable.common.recharge:
            totals = self._batch.times_used.setdefault(use.usable.name, np.zeros(self._batch.size, dtype=np.int64))
            _add_by_place(totals, self._actor, slice(None), 1)


def _nth_in_each_column(flags: Array, passed_over: Array | int) -> Array:
    """The row of the first true flag after some are passed over, or the number of rows if there is none."""
    seen, row = np.zeros((2, flags.shape[1]), dtype=np.uint8)
    for flag in flags.view(np.uint8):
        seen += flag
        row += (seen <= passed_over).view(np.uint8)
    found: Array = row
    return found


def _add_by_place(totals: Array, creature: Copies, rows: Any, amounts: Any) -> None:
    if isinstance(creature.places, np.ndarray):
        places = creature.places[rows]
        totals += np.bincount(places, np.broadcast_to(amounts, len(places)), len(totals)).astype(np.int64)
    elif isinstance(amounts, np.ndarray):
        totals[creature.places] += amounts.sum()
    else:
        totals[creature.places] += amounts * len(creature.fights[rows])
