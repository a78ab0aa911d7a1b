"""Tuning: the value of one field at which a measure meets a goal."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

from thwack.display.sheet import csv_text
from thwack.display.text import table
from thwack.engine import Whole
from thwack.engine.kinds import quoted
from thwack.errors import FieldError, ThwackError
from thwack.lab.asking import Using, ask
from thwack.lab.question import Changes, Dial, Measure, Question, Reading, Source, as_json
from thwack.lab.values import Values, for_sheet, shown, values_for
from thwack.simulation.crew import Crew, crew_for
from thwack.simulation.lineup import Sides
from thwack.simulation.trials import Sampling

LEAST_REACH, REACH = 500, 25
"""With no range given, a number is tried this far either way, or this many times its size if that is more."""
MOST_DICE_TRIED = 30
MOST_TRIED_IN_FULL = 64
"""Before it says that no value will do, a search tries all of a range this short. It tries this many from a
longer one, unless the measure has only ever moved one way."""
USUAL_TRIES = 20
NEIGHBOURS_SHOWN = 2
ROUNDING = 1e-9


class Goal(NamedTuple):
    measure: Measure
    relation: str
    number: float

    def side(self, value: float) -> int:
        """-1, 0 or 1, as the value is below, at or above the goal's number."""
        return 0 if math.isclose(value, self.number, rel_tol=ROUNDING) else 1 if value > self.number else -1

    def holds(self, value: float) -> bool:
        return {-1: "<", 0: "=", 1: ">"}[self.side(value)] in self.relation

    def parts(self, a: float, b: float) -> bool:
        """Whether the answer lies between values that measure `a` and `b`."""
        return self.side(a) != self.side(b) if self.relation == "=" else self.holds(a) != self.holds(b)

    def miss(self, value: float) -> float:
        return abs(value - self.number)

    def __str__(self) -> str:
        number = f"{self.number * 100:g}%" if self.measure.is_chance else f"{self.number:g}"
        return f"{self.measure.name} {self.relation} {number}"


class Tried(NamedTuple):
    value: Any
    reading: Reading


def tune(
    source: Source,
    attacker: str | None = None,
    target: str | None = None,
    *,
    field: str,
    goal: str,
    within: object = None,
    sides: Sides | None = None,
    using: Using = None,
    set: Changes | None = None,
    **options: Unpack[Sampling],
) -> "Tuning":
    """Find the value of `field` that meets a goal such as `"rounds=4"` or `"win>=70%"`, for an attack or a battle.

    `within` holds the values to choose from, in order, written as for a sweep. Numbers, dice and choices need none.
    """
    if any(isinstance(given, list | tuple) and len(given) > 1 for given in (target, using)):
        raise ThwackError("Tuning takes one attack and one target.")
    question = ask(source, attacker, target, sides, using, set, options)
    dial = question.dial(str(field))
    values = values_for(dial, _round_about(question, dial) if within is None else within)
    cases = [question.case({dial.key: dial.written(values.at(end))}) for end in (0, values.size - 1)]
    wanted = _read_goal(question, goal, cases[0])
    with crew_for(options) as crew:
        search = _Search(question, dial, values, wanted, crew)
        search.run()
    return Tuning(question, dial, wanted, values, search.tried, search.answer, search.met)


def _read_goal(question: Question, text: object, case: Any) -> Goal:
    written = str(text)[:300].replace("≥", ">=").replace("≤", "<=").replace("==", "=")
    if not (parts := re.fullmatch(r"([^<>=]+)(>=|<=|[<>=])\s*(\d{1,12}(?:\.\d*)?|\.\d+)\s*(%?)\s*", written)):
        raise FieldError(f"{quoted(text)} is not a goal. Write one such as rounds=4 or win>=70%.", ("goal",))
    measure, number = question.measure(parts[1].strip(), case), float(parts[3]) / (100 if parts[4] else 1)
    if measure.is_chance and number > 1:
        advice = f"Did you mean {parts[3]}%?" if float(parts[3]) <= 100 else "The highest is 100%."
        raise FieldError(f"{measure.name} is a chance, so it cannot be {parts[3]}{parts[4]}. {advice}", ("goal",))
    if parts[4] and not measure.is_chance:
        raise FieldError(f"{measure.name} is not a chance, so leave out the %.", ("goal",))
    return Goal(measure, parts[2], number)


def _round_about(question: Question, dial: Dial) -> range | str | None:
    """The whole numbers near the field's own that it can take, given the other fields, or a range of dice."""
    if dice := re.fullmatch(r"(\d+)([dD].*)", str(dial.now)):
        return f"1{dice[2]}..{max(MOST_DICE_TRIED, 2 * int(dice[1]))}{dice[2]}"
    if not isinstance(dial.kind, Whole):
        return None
    now = dial.now if isinstance(dial.now, int) else min(max(dial.kind.minimum, 1), dial.kind.maximum)
    reach = max(LEAST_REACH, REACH * abs(now))

    def refused(value: int) -> bool:
        try:
            question.case({dial.key: value})
        except ThwackError:
            return True
        return False

    down, up = (bisect_left(range(now + way, now + way * (reach + 1), way), True, key=refused) for way in (-1, 1))
    return range(now - down, now + up + 1)


class _Search:
    """Works outward from the present value in doubling steps, since far values can be slow, then halves the gap."""

    def __init__(self, question: Question, dial: Dial, values: Values, goal: Goal, crew: Crew) -> None:
        self._question, self._dial, self._values, self._goal, self._crew = question, dial, values, goal, crew
        self.tried: dict[int, Tried] = {}
        self.answer = self._home = values.place_of(dial.now)
        self.met = False

    def run(self) -> None:
        self._crew.expect(self._question.work(1) * USUAL_TRIES)
        gap = self._outward() or self._throughout()
        if gap:
            low, high = gap
            while high - low > 1:
                middle = (low + high) // 2
                self._try([middle])
                low, high = (low, middle) if self._parts(low, middle) else (middle, high)
            among = [low, high]
        else:
            among = list(self.tried)
        good = [place for place in among if self._goal.holds(self._at(place))]
        if good:
            self.answer = min(good, key=lambda place: abs(place - self._home))
        else:
            self.answer = min(among, key=lambda place: (self._goal.miss(self._at(place)), abs(place - self._home)))
        self.met = bool(good) or (gap is not None and all(math.isfinite(self._at(place)) for place in gap))
        self._try(range(self.answer - NEIGHBOURS_SHOWN, self.answer + NEIGHBOURS_SHOWN + 1))
        self._crew.expect(0)

    def _outward(self) -> tuple[int, int] | None:
        last = self._values.size - 1
        self._try([self._home])
        ways, step = [-1, 1], 1
        while ways:
            ends = {way: min(max(self._home + way * step, 0), last) for way in ways}
            self._try(ends.values())
            if gap := self._gap():
                return gap
            ways, step = [way for way, end in ends.items() if end != (last if way > 0 else 0)], step * 2
        return None

    def _throughout(self) -> tuple[int, int] | None:
        last = self._values.size - 1
        spans = [tried.reading.interval or (tried.reading.value,) * 2 for _, tried in sorted(self.tried.items())]
        rises = any(low > high * (1 + ROUNDING) for (_, high), (low, _) in pairwise(spans))
        falls = any(high * (1 + ROUNDING) < low for (low, _), (_, high) in pairwise(spans))
        if last < MOST_TRIED_IN_FULL or (rises and falls):
            self._try(last * part // (MOST_TRIED_IN_FULL - 1) for part in range(MOST_TRIED_IN_FULL))
        return self._gap()

    def _gap(self) -> tuple[int, int] | None:
        """The nearest two neighbours, among those tried, that have the goal between them."""
        gaps = [pair for pair in pairwise(sorted(self.tried)) if self._parts(*pair)]
        return min(gaps, key=lambda pair: abs(sum(pair) - 2 * self._home), default=None)

    def _parts(self, low: int, high: int) -> bool:
        return self._goal.parts(self._at(low), self._at(high))

    def _at(self, place: int) -> float:
        return self.tried[place].reading.value

    def _try(self, places: Iterable[int]) -> None:
        new = sorted({place for place in places if 0 <= place < self._values.size} - self.tried.keys())
        values = [self._dial.written(self._values.at(place)) for place in new]
        cases = [self._question.case({self._dial.key: value}) for value in values]
        measure, crew = self._goal.measure, self._crew
        for place, value, readings in zip(new, values, self._question.read(cases, [measure], crew), strict=True):
            self.tried[place] = Tried(value, readings[measure.name])


class Tuning:
    """`value` is the answer, or None if no value meets the goal. `closest` is there either way.

    Fields move in steps, so a goal with `=` is met by the closer of the two values on either side of it.
    """

    def __init__(
        self, question: Question, dial: Dial, goal: Goal, values: Values, tried: dict[int, Tried], at: int, met: bool
    ) -> None:
        self._question, self._size, self.field, self.goal, self.met = question, values.size, dial.key, goal, met
        self.closest = tried[at]
        self.notes = [dial.caveat] if dial.caveat else []
        self.value = self.closest.value if met else None
        self.tried = [tried[place] for place in sorted(tried)]
        self._near = [tried[place] for place in sorted(tried) if abs(place - at) <= NEIGHBOURS_SHOWN]

    @property
    def headline(self) -> str:
        value, (measured, _) = self.closest
        setting, result = f"{self.field} = {shown(value)}", self.goal.measure.show(measured)
        span = f"from {shown(self.tried[0].value)} to {shown(self.tried[-1].value)}"
        some = f" ({len(self.tried):,} of {self._size:,} values tried)" if len(self.tried) < self._size else ""
        if not self.met:
            return f"No {self.field} {span} gives {self.goal}{some}. The closest is {shown(value)}, with {result}"
        if all(self.goal.holds(reading.value) for _, reading in self.tried):
            return f"Every {self.field} {span} gives {self.goal}{some}"
        return f"{setting} {'meets' if self.goal.holds(measured) else 'comes closest to'} {self.goal}, with {result}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "headline": self.headline,
            "title": self._question.title,
            **self._question.details(),
            "field": self.field,
            "goal": {"measure": self.goal.measure.name, "relation": self.goal.relation, "number": self.goal.number},
            "met": self.met,
            "value": self.value,
            "closest": self._plainly(self.closest),
            "measures": [self.goal.measure.to_dict()],
            "tried": list(map(self._plainly, self.tried)),
            "notes": self.notes,
        }

    def _plainly(self, tried: Tried) -> dict[str, Any]:
        return {"value": tried.value, "measures": as_json({self.goal.measure.name: tried.reading})}

    def to_csv(self) -> str:
        """Every value that was tried."""
        rows = list(map(self._plainly, self.tried))
        cells = ([for_sheet(row["value"]), *row["measures"].values()] for row in rows)
        return csv_text(["value", *rows[0]["measures"]], cells)

    def __str__(self) -> str:
        measure = self.goal.measure
        rows = [
            (
                shown(tried.value),
                measure.show(tried.reading.value),
                " to ".join(map(measure.show, tried.reading.interval or ())),
                "←" if tried is self.closest else "",
            )
            for tried in self._near
        ]
        header = (self.field, measure.label, "95% interval" if measure.sampled else "", "")
        return "\n\n".join(filter(None, [self.headline, table(header, rows), *self.notes, self._question.footnote()]))

    def __repr__(self) -> str:
        return f"<Tuning: {self.headline}>"
