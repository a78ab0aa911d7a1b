"""Cutting a round into phases, and playing their lines on many states at once.

Within one phase, the ways that the dice can fall multiply. Between phases equal states merge, so that their costs
only add. So a phase holds one step that rolls dice, with the steps around it that roll none.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from thwack.engine.batch.rule_needs import StartOver
from thwack.engine.odds.duel import ATTACKER, TARGET, DuelEncounter
from thwack.engine.odds.one_attack import AttackEvents
from thwack.engine.odds.script import ROUNDS_OVER
from thwack.engine.odds.script_scene import If, Line, Step
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.odds.spare_pool import SparePool
from thwack.engine.rules.actions import Outcome
from thwack.engine.rules.creature import Creature
from thwack.engine.turn.limits import Use, cleared, marked
from thwack.engine.turn.moments import strike
from thwack.engine.turn.status import Status

Phase = tuple[Line, ...]


class RollsDice(StartOver):
    """A rule that was taken to roll no dice has asked for some, so the round must be cut again."""


def cut_into_phases(
    lines: list[Line], rolling: set[Any], marks: Callable[[str], int], earlier: Iterable[Phase] = ()
) -> list[Phase]:
    """`rolling` holds the rules that are known to roll dice. A phase that repeats, or is `earlier`, is the same object.

    A test whose lines span phases leaves a mark in `used_up`. `marks` makes room for one, and says who bears it.
    """

    def rolls_in(line: Line) -> int:
        return sum(map(rolls_in, line.lines)) if isinstance(line, If) else line.kind == "strike" or line.rule in rolling

    def one_roll_each(lines: list[Line], depth: int) -> Iterator[Line]:
        for line in lines:
            if isinstance(line, Step) or rolls_in(line) < 2:
                yield line
                continue
            who = marks(key := f"passed_test_{depth}")
            yield line._replace(lines=[Step("use_up", who, who, line.turn, marked, (key, 1))])
            yield from (If(who, line.turn, _is_marked, (key,), [one]) for one in one_roll_each(line.lines, depth + 1))
            yield Step("use_up", who, who, line.turn, cleared, ((key,),))

    lines = list(one_roll_each(lines, 0))
    if len(rolls := {id(line): _likeness(line) for line in lines if rolls_in(line)}) < 2:
        return [tuple(lines)]
    repeats, phases = Counter(rolls.values()), list[Phase]()
    is_closed, rolled = True, None
    for line in lines:
        stands_alone = repeats[rolls.get(id(line))] > 1  # It is then worked out only once.
        # Of several lines that each take the action, only one can happen.
        rolls_again = id(line) in rolls and rolled and not (_takes_the_action(line) and _takes_the_action(rolled))
        if is_closed or stands_alone or rolls_again:
            phases.append(())
            rolled = None
        phases[-1] += (line,)
        is_closed, rolled = stands_alone, line if id(line) in rolls else rolled
    distinct = {tuple(map(_likeness, phase)): phase for phase in earlier}
    return [distinct.setdefault(tuple(rolls.get(id(one)) or _likeness(one) for one in its), its) for its in phases]


def _is_marked(one: Status, key: str) -> Any:
    return one.used(key) > 0


def _takes_the_action(line: Line) -> bool:
    return type(line) is If and any(isinstance(arg, Use) and arg.cost == "action" for arg in line.args)


def _likeness(line: Line) -> Hashable:
    parts, inner = (line[:3], line.lines) if isinstance(line, If) else (line[:-1], [])
    own = (part if isinstance(part, int | str | None) else id(part) for part in (*parts, *line.args))
    return (*own, *map(_likeness, inner))


class _Dropped(BaseException):
    """The target is out in all of this path's worlds. A rule's own `except` lets it by."""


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
        self._encounter = DuelEncounter(self._before, similar.duel)
        self._encounter.round = 1 + self._before[ATTACKER].used_up.get(ROUNDS_OVER, 0)
        if spare_pool:
            self._encounter.put(spare_pool.left_unread(table, self._before[TARGET]))
        self.out: Any = False
        """Whether the target has dropped at any point."""
        self.struck: tuple[Outcome, Creature, Any] | None = None
        """The first attack's outcome, its target beforehand, and whether it put that out."""

    def _the_two(self) -> list[Creature]:
        table = self._table
        two = [self._similar.creature(table, part, self._numbers, self._varied) for part in (0, 1)]
        if not table.has_asked:  # They are the same on every path.
            table.memo[_THE_TWO] = two
        return two

    @property
    def target(self) -> Creature:
        return self._encounter.get(TARGET)

    def play(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if self.out is True:
                return
            if isinstance(line, Step):
                try:
                    self._step(line)
                except _Dropped:
                    self.out = True
            elif line.test(self._status(line.who, line.turn), *line.args):
                self.play(line.lines)

    def _status(self, who: int, turn: int) -> Any:
        encounter = self._encounter
        encounter.turn = turn
        return encounter.status(encounter.get(who))

    def _step(self, step: Step) -> None:
        encounter, table = self._encounter, self._table
        actor, before, encounter.turn = encounter.get(step.actor), encounter.get(TARGET), step.turn
        if step.kind == "use_up":
            changes = step.rule(self._status(step.actor, step.turn), *step.args)
            changed = {
                key: used for key, used in changes.items() if key in actor.used_up or type(used) is not int or used
            }
            encounter.put(actor.but(used_up={**actor.used_up, **changed}))
            return
        table.around = encounter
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
        if (target := encounter.get(TARGET)) is not before and (out := target.out) is not self.out:
            self.out = out if self.out is False else self.out | out
        if step.kind == "strike" and self.struck is None:
            self.struck = outcome, before, self.out
            table.keep_books = self._similar.keep_books

    def _play_rule(self, step: Step, creatures: tuple[Creature, ...]) -> Any:
        def before_its_dice() -> None:
            if self.out:  # Such as a death save, which no longer matters.
                raise _Dropped
            if self._table.path.depth > 1:  # Other dice have been rolled, so it needs a phase of its own.
                self._rolling.add(step.rule)
                self._table.stop(RollsDice())
            self._table.before_dice = None

        self._table.before_dice = None if step.rule in self._rolling else before_its_dice
        try:
            return step.rule(self._table, *creatures, *step.args)
        finally:
            self._table.before_dice = None

    def numbers(self) -> list[Any]:
        similar, numbers = self._similar, self._numbers.copy()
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
