"""Cutting a round into phases, and playing their lines on many states at once.

Within one run of the rules, the ways that the dice can fall multiply. Between runs equal states merge, so that
their costs only add. So a run holds one step that rolls dice, with the steps around it that roll none. A phase is
the runs around one attack. Its moves are joined up, and those of different phases are kept apart.
"""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from thwack.engine.batch.rule_needs import StartOver
from thwack.engine.odds.duel import TARGET, DuelEncounter
from thwack.engine.odds.one_attack import AttackEvents
from thwack.engine.odds.script import Script
from thwack.engine.odds.script_scene import If, Line, Step
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.odds.spare_pool import SparePool
from thwack.engine.rules.actions import Outcome
from thwack.engine.rules.creature import Creature
from thwack.engine.turn.limits import Use
from thwack.engine.turn.moments import strike


class Flag(NamedTuple):
    """Notes a test's answer in one of the round's counts, for lines that span phases. With no test, clears it."""

    place: int
    test: If | None = None


class WhileFlagged(NamedTuple):
    place: int
    lines: list[Any]


class NextRound(NamedTuple):
    last: int


Phase = tuple[Any, ...]
"""Lines of a script, with flags where it was cut."""


class Round(NamedTuple):
    phases: list[Phase]
    """One that repeats is the same object."""
    counts: list[int]
    """The starts of the round's own numbers: its number if that matters, and then the flags."""


class RollsDice(StartOver):
    """A rule that was taken to roll no dice has asked for some, so it needs a run of its own."""


def cut_into_phases(script: Script, rolling: set[Any]) -> Round:
    """`rolling` holds the rules that are known to roll dice."""
    counts = [1] if script.last_round_told_apart else []
    first_flag = len(counts)

    def one_roll_each(lines: list[Line], flag: int) -> Iterator[Any]:
        for line in lines:
            if isinstance(line, Step) or _rolls_in(line, rolling) < 2:
                yield line
                continue
            counts.extend([0] * (flag + 1 - len(counts)))
            yield Flag(flag, line._replace(lines=[]))
            yield from (WhileFlagged(flag, [inner]) for inner in one_roll_each(line.lines, flag + 1))
            yield Flag(flag)

    lines = list(one_roll_each(script.lines, first_flag))
    lines += [NextRound(script.last_round_told_apart)] * first_flag
    attacks = [line for line in lines if _rolls_in(line, ())]
    if len(attacks) < 2:
        return Round([tuple(lines)], counts)
    repeats = Counter(map(_likeness, attacks))
    phases = _grouped(lines, (), stands_alone=lambda line: repeats[_likeness(line)] > 1)  # To be worked out once.
    distinct: dict[Hashable, Phase] = {}
    return Round([distinct.setdefault(tuple(map(_likeness, phase)), phase) for phase in phases], counts)


def runs_of(phase: Phase, rolling: set[Any]) -> list[Phase]:
    return _grouped(phase, rolling, stands_alone=lambda line: False) or [()]


def _grouped(lines: Iterable[Any], rolling: Container[Any], stands_alone: Callable[[Any], bool]) -> list[Phase]:
    """Each group has one line that attacks or plays a `rolling` rule, or several of which only one can happen."""
    groups: list[Phase] = []
    is_closed, rolled = True, None
    for line in lines:
        rolls = _rolls_in(line, rolling)
        alone = bool(rolls) and stands_alone(line)
        if is_closed or alone or (rolls and rolled and not (_takes_the_action(line) and _takes_the_action(rolled))):
            groups.append(())
            rolled = None
        groups[-1] += (line,)
        is_closed, rolled = alone, line if rolls else rolled
    return groups


def _rolls_in(line: Any, rolling: Container[Any]) -> int:
    if type(line) is Step:
        return line.kind == "strike" or line.rule in rolling
    return sum(_rolls_in(inner, rolling) for inner in getattr(line, "lines", ()))


def _takes_the_action(line: Any) -> bool:
    return type(line) is If and any(isinstance(arg, Use) and arg.cost == "action" for arg in line.args)


def _likeness(line: Any) -> Hashable:
    if isinstance(line, Step | If):
        parts = (*line[:-1], *line.args) if isinstance(line, Step) else (*line[:3], *line.args)
        own = tuple(part if isinstance(part, int | str | None) else id(part) for part in parts if part is not line.args)
        return (*own, *map(_likeness, getattr(line, "lines", ())))
    return (line.place, *map(_likeness, line.lines)) if isinstance(line, WhileFlagged) else id(line)


_THE_TWO = ("the attacker and the target",)


class PhasePlay:
    """One run of a phase, on one path. Afterwards `numbers` gives the state that it leads to."""

    def __init__(
        self,
        similar: SimilarDuels,
        table: Any,
        columns: tuple[list[Any], Mapping[int | str, Mapping[str, Any]]],
        rolling: set[Any],
        spare_pool: SparePool | None = None,
    ) -> None:
        self._similar, self._table, self._rolling, self._spare_pool = similar, table, rolling, spare_pool
        self._numbers, self._varied = columns
        self._before = table.memo.get(_THE_TWO) or self._the_two()
        self._counts = self._numbers[similar.counts]
        self._encounter = DuelEncounter(self._before, similar.duel)
        self._encounter.round = self._counts[0] if similar.counts_rounds else 1
        if spare_pool:
            self._encounter.put(spare_pool.left_unread(table, self._before[TARGET]))
        table.around = self._encounter
        self.out: Any = False
        """Whether the target has dropped at any point."""
        self.struck: tuple[Outcome, Creature, Any] | None = None
        """The first attack's outcome, its target beforehand, and whether it put that out."""

    def _the_two(self) -> list[Creature]:
        table = self._table
        two = [self._similar.creature(table, part, self._numbers, self._varied.get(part, {})) for part in (0, 1)]
        if not table.has_asked:  # They are the same on every path.
            table.memo[_THE_TWO] = two
        return two

    @property
    def target(self) -> Creature:
        return self._encounter.get(TARGET)

    def play(self, lines: Any) -> None:
        for line in lines:
            if self.out is True:
                return
            if type(line) is Step:
                self._step(line)
            elif type(line) is Flag:
                self._counts[line.place] = int(bool(line.test and self._passes(line.test)))
            elif type(line) is NextRound:
                self._counts[0] = min(self._counts[0] + 1, line.last)
            elif self._passes(line) if type(line) is If else self._counts[line.place]:
                self.play(line.lines)

    def _status(self, who: int, turn: int) -> Any:
        encounter = self._encounter
        encounter.turn = turn
        return encounter.status(encounter.get(who))

    def _passes(self, line: If) -> Any:
        return line.test(self._status(line.who, line.turn), *line.args)

    def _step(self, step: Step) -> None:
        encounter, table, before = self._encounter, self._table, self.target
        actor, encounter.turn = encounter.get(step.actor), step.turn
        if step.kind == "use_up":
            changes = step.rule(self._status(step.actor, step.turn), *step.args)
            changed = {
                key: used for key, used in changes.items() if key in actor.used_up or type(used) is not int or used
            }
            encounter.put(actor.but(used_up={**actor.used_up, **changed}))
            return
        if step.kind == "strike":
            varied = table.as_rules_need(self._varied.get(step.rule.name))
            outcome = strike(table, actor, step.rule.but(**varied) if varied else step.rule, before)
            if outcome.attacker is not None and outcome.attacker is not actor:
                self._similar.follow_attacker()
                encounter.put(outcome.attacker)
            after: Any = outcome.target
        else:
            creatures = (actor,) if step.kind == "play" else (actor, encounter.get(step.target))
            after = self._play_rule(step, creatures)
            if step.kind == "play_on_both":
                encounter.put(after[0])
                after = after[1]
        encounter.put(after)
        if (target := self.target) is not before and (out := target.out) is not self.out:
            self.out = out if self.out is False else self.out | out
        if step.kind == "strike" and self.struck is None:
            self.struck = outcome, before, self.out
            table.keep_books = self._similar.keep_books

    def _play_rule(self, step: Step, creatures: tuple[Creature, ...]) -> Any:
        def needs_its_own_run() -> None:
            self._rolling.add(step.rule)
            self._table.stop(RollsDice())

        self._table.on_roll = None if step.rule in self._rolling else needs_its_own_run
        try:
            return step.rule(self._table, *creatures, *step.args)
        finally:
            self._table.on_roll = None

    def numbers(self) -> list[Any]:
        similar, numbers = self._similar, self._numbers.copy()
        numbers[similar.counts] = self._counts
        for part, span in similar.spans.items():
            before, after = self._before[part], self._encounter.get(part)
            if self._spare_pool and part == TARGET:
                after = self._spare_pool.proven(self._table, before, after)
            for slot, number in similar.layouts[part].changes(before, after):
                if slot >= span.stop - span.start:  # An effect or a counter that the script did not foresee.
                    raise StartOver
                numbers[span.start + slot] = number
        return numbers


class End(NamedTuple):
    """Where one path through a phase leads."""

    out: Any
    numbers: list[Any]
    report: AttackEvents | None = None


def end_of(play: PhasePlay) -> End:
    return End(play.out, [] if play.out is True else play.numbers())


def reported_end_of(play: PhasePlay) -> End:
    return end_of(play)._replace(report=play.struck and AttackEvents.of(*play.struck))
