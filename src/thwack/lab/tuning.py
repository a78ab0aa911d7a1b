"""Tuning: the value of one field at which a measure meets a goal."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, cast

from thwack.display import blocks
from thwack.display.blocks import Block, Point
from thwack.display.report import Report
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.engine import Whole
from thwack.errors import FieldError, ThwackError
from thwack.lab.asking import Using, ask
from thwack.lab.difficulty import one_condition
from thwack.lab.goals import Goal, read_goal
from thwack.lab.question import Changes, Dial, Question, Source, as_json, table_of
from thwack.lab.searching import NEIGHBOURS_SHOWN, Search, Tried, changes_at
from thwack.lab.shapes import TuningShape
from thwack.lab.values import Values, for_sheet, read_varied, shown
from thwack.lab.wording import aim_in_words, changes_in_words, goal_in_words, key_in_words
from thwack.roster.matchup import Features
from thwack.simulation.lineup import Sides
from thwack.simulation.trials import Sampling
from thwack.simulation.workers import workers_for

LEAST_REACH, REACH = 500, 25
"""With no range given, a number is tried this far either way, or this many times its size if that is more."""
LEAST_COPIES, COPIES = 30, 3
"""The same for a head count."""
MOST_DICE_TRIED = 30
_DICE = r"(?P<count>\d+)(?P<die>[dD](?P<sides>\d*))(?P<flat>\+\d+)?"


def tune(
    source: Source,
    attacker: str | None = None,
    target: str | None = None,
    *,
    field: str,
    goal: str,
    within: object = None,
    along: Mapping[str, Any] | None = None,
    sides: Sides | None = None,
    using: Using = None,
    set: Changes | None = None,
    features: Features = None,
    setting: str | None = None,
    **options: Any,
) -> "Tuning":
    """Find the value of `field` that meets a goal such as `"rounds=4"` or `"win>=70%"`, for an attack or a battle.

    `within` holds the values to choose from, in order, written as for a sweep. Numbers, dice and choices need none.
    `along` has other fields that move in step with it, each with as many values. The options are those of
    `simulate`, but what they call `field` is here the `setting`.
    """
    if any(isinstance(given, list | tuple) and len(given) > 1 for given in (target, using)):
        raise ThwackError("Tuning takes one attack and one target.")
    sampling = cast(Sampling, {**options, "field": setting})
    question = ask(source, attacker, target, sides, using, set, features, [field, *table_of(along, "along")], sampling)
    dial = question.dial(str(field))
    if along and within is None and isinstance(dial.kind, Whole):
        raise FieldError("Other fields move along with it, so give its values too: FIELD=1..10.", (dial.key,))
    varied = read_varied(question, {dial.key: _round_about(question, dial) if within is None else within}, along)
    values = varied[0][1]
    cases = [question.case(changes_at(varied, end)) for end in (0, values.size - 1)]
    wanted = read_goal(one_condition(goal), lambda name: question.measure(name, cases[-1]))
    with workers_for(sampling) as workers:
        search = Search(question, varied, wanted, workers, open_ended=within is None)
        search.run()
    return Tuning(question, dial, wanted, values, search.tried, search.answer, search.met)


def _round_about(question: Question, dial: Dial) -> range | str | None:
    """The whole numbers near the field's own that it can take, given the other fields, or a range of dice."""
    if dice := re.fullmatch(r"(\d+)([dD].*)", str(dial.now)):
        return f"{min(int(dice[1]), 1)}{dice[2]}..{max(MOST_DICE_TRIED, 2 * int(dice[1]))}{dice[2]}"
    if not isinstance(dial.kind, Whole):
        return None
    now = dial.now if isinstance(dial.now, int) else min(max(dial.kind.minimum, 1), dial.kind.maximum)
    reach = max(LEAST_COPIES, COPIES * now) if dial.is_head_count else max(LEAST_REACH, REACH * abs(now))

    def refused(value: int) -> bool:
        try:
            question.case({dial.key: value})
        except ThwackError:
            return True
        return False

    down, up = (bisect_left(range(now + way, now + way * (reach + 1), way), True, key=refused) for way in (-1, 1))
    return range(now - down, now + up + 1)


def _finer_steps(goal: Goal, tried: dict[int, Tried], at: int) -> str | None:
    """If the goal lies between two numbers of dice, a range that adds to the fewer one point at a time."""
    below = at - 1 in tried and goal.parts(tried[at - 1].reading.value, tried[at].reading.value)
    pair = [re.fullmatch(_DICE, str(tried[place].value)) for place in (at - below, at - below + 1) if place in tried]
    match pair:
        case [re.Match() as fewer, re.Match() as more] if int(fewer["count"]) < int(more["count"]):
            dice, flat = fewer["count"] + fewer["die"], int(fewer["flat"] or 0)
            return f"{dice}+{flat}..{dice}+{flat + int(fewer['sides'] or 6)}"
    return None


class Tuning(Report):
    """`value` is the answer, or None if no value meets the goal. `closest` is there either way.

    Fields move in steps, so a goal with `=` is met by the closer of the two values on either side of it.
    """

    def __init__(
        self, question: Question, dial: Dial, goal: Goal, values: Values, tried: dict[int, Tried], at: int, met: bool
    ) -> None:
        self._question, self._size, self.field, self.goal, self.met = question, values.size, dial.key, goal, met
        self.closest = tried[at]
        self.notes = [dial.caveat] if dial.caveat else []
        if met and not goal.holds(self.closest.reading.value) and (finer := _finer_steps(goal, tried, at)):
            self.notes.append(f"For finer steps, move its flat part: {dial.key}={finer}")
        if wiped_out := [one for one in tried.values() if goal.holds(one.reading.value) and not goal.holds(one.level)]:
            self.notes.append(
                f"{dial.key} = {shown(wiped_out[0].value)} does not count: few have died when its fights stop, but"
                " most of them end in a wipe."
            )
        if met and goal.wipe and self.closest.wipe > goal.number:
            wiped = goal.measure.show(self.closest.wipe)
            self.notes.append(
                f"At this value {wiped} of fights end in a wipe, and those still dying then do not count as dead."
                " To count those too, tune for loses_someone."
            )
        self.value = self.closest.value if met else None
        self.changes = dict(self.closest.changes) if met else None
        """`value`, and those of the fields that move along with it."""
        self.tried = [tried[place] for place in sorted(tried)]
        self._near = [tried[place] for place in sorted(tried) if abs(place - at) <= NEIGHBOURS_SHOWN]

    @property
    def headline(self) -> str:
        value, (measured, _), changes, *_ = self.closest
        field, result = self._named(self.field), self.goal.measure.show(measured)
        goal = goal_in_words(self.goal) if self.in_words else str(self.goal)
        span = f"from {shown(self.tried[0].value)} to {shown(self.tried[-1].value)}"
        some = f" ({len(self.tried):,} of {self._size:,} values tried)" if len(self.tried) < self._size else ""
        field = f"value of {field}" if self.in_words else field
        if not self.met:
            return f"No {field} {span} gives {goal}{some}. The closest is {shown(value)}, with {result}"
        if all(self.goal.holds(one.level) for one in self.tried):
            return f"Every {field} {span} gives {goal}{some}"
        verdict = "meets" if self.goal.holds(measured) else "comes closest to"
        if self.in_words:
            outcome = f"With {changes_in_words(changes)}: {self.goal.measure.in_a_sentence} {result}"
            return f"{outcome}. That {verdict} the goal of {aim_in_words(self.goal)}"
        setting = ", ".join(f"{key} = {shown(its)}" for key, its in changes.items())
        return f"{setting} {verdict} {goal}, with {result}"

    def _named(self, key: str) -> str:
        return key_in_words(key) if self.in_words else key

    def to_dict(self) -> dict[str, Any]:
        goal, measures = self.goal.to_dict(), [self.goal.measure.to_dict()]
        asked = {"title": self._question.title, "goal": goal, "measures": measures, **self._question.details()}
        closest, *tried = map(self._plainly, (self.closest, *self.tried))
        return shaped(TuningShape, self, **asked, closest=closest, tried=tried)

    def _plainly(self, tried: Tried) -> dict[str, Any]:
        along = {key: value for key, value in tried.changes.items() if key != self.field}
        return {
            "value": tried.value,
            **({"along": along} if along else {}),
            "measures": as_json({self.goal.measure.name: tried.reading})
            | ({self.goal.wipe.name: tried.wipe} if self.goal.wipe else {}),
            **({"trials": self._fights(tried)} if self.goal.measure.sampled else {}),
        }

    def _fights(self, tried: Tried) -> int:
        return tried.cut_short_at or int(self._question.details()["trials"])

    def to_csv(self) -> str:
        """Every value that was tried."""
        rows = [
            {"value": for_sheet(row["value"])}
            | {key: for_sheet(value) for key, value in row.get("along", {}).items()}
            | row["measures"]
            | ({"trials": row["trials"]} if "trials" in row else {})
            for row in map(self._plainly, self.tried)
        ]
        return csv_text(list(rows[0]), (list(row.values()) for row in rows))

    def blocks(self) -> list[Block]:
        measure, closest = self.goal.measure, self.closest
        series = {
            measure.label: [measure.point(one.reading) for one in self.tried],
            "Goal": [Point(self.goal.number, measure.show(self.goal.number))] * len(self.tried),
        }
        if wipe := self.goal.wipe:  # Without it, the fewer deaths in a quick wipe would look like a safer fight.
            series[wipe.label] = [Point(one.wipe, wipe.show(one.wipe)) for one in self.tried]
        labels = [for_sheet(one.value) for one in self.tried]
        answer = {self._named(key): shown(value) for key, value in closest.changes.items()}
        figures = blocks.figures(answer | {measure.label: measure.show(closest.reading.value)})
        return [
            blocks.headline(self.headline),
            *[blocks.only(figures, "page")] * self.met,
            blocks.only(self._table(self._near), "terminal"),
            *map(blocks.remark, self.notes),
            blocks.chart(
                "lines", "The values tried", self._named(self.field), labels, series.items(), percent=measure.is_chance
            ),
            blocks.only(self._table(self.tried), "page"),
            *map(blocks.remark, self._question.remarks(in_words=self.in_words)),
        ]

    def _table(self, tried: list[Tried]) -> Block:
        measure, is_rough = self.goal.measure, any(one.cut_short_at for one in tried)
        rows = [
            (
                *map(shown, one.changes.values()),
                measure.show(one.reading.value),
                *([" to ".join(map(measure.show, one.reading.interval))] if one.reading.interval else []),
                *([measure.show(one.wipe)] if self.goal.wipe else []),
                *([f"{self._fights(one):,}"] if is_rough else []),
                "←" if one is self.closest else "",
            )
            for one in tried
        ]
        more = (
            ["95% interval"] * bool(self.closest.reading.interval)
            + ["Wiped out"] * bool(self.goal.wipe)
            + ["Fights"] * is_rough
        )
        return blocks.table(
            "The numbers", (*map(self._named, self.closest.changes), measure.label, *more, ""), rows, tucked=True
        )
