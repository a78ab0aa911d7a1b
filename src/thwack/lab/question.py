"""What the lab asks again and again with changed fields, and what it measures each time."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from thwack.display.blocks import Point
from thwack.display.shapes import shaped
from thwack.display.text import percent
from thwack.engine import Creature, Kind, Record, TableOf
from thwack.engine.fields.names import fold
from thwack.engine.odds.large_numbers import ASTRONOMIC, amount, log10_of
from thwack.engine.rules.keys import Address, split_sign
from thwack.errors import FieldError, NotationError, inside, quoted
from thwack.fight import commands, fight
from thwack.fight.snapshot import Snapshot
from thwack.lab.shapes import Label
from thwack.simulation.intervals import share
from thwack.simulation.workers import Workers

Source = commands.Source | fight.Fight | Snapshot
"""A roster, anything that `thwack.load` reads, or a fight in progress."""

Changes = Mapping[str, Any]
T = TypeVar("T")

LARGEST_DRAWN = 1e200


class Measure(NamedTuple):
    name: str
    label: str
    is_chance: bool = True
    lower_is_better: bool = False
    sampled: bool = False
    follows_the_fight: bool = False
    """Whether it takes the odds of many rounds, which are far slower than those of one attack."""

    @property
    def in_a_sentence(self) -> str:
        return self.label[0].lower() + self.label[1:]

    def show(self, value: float) -> str:
        if self.is_chance:
            return share(value) if self.sampled else percent(value)
        if log10_of(value) == math.inf:
            return "∞"
        if isinstance(value, int) and value < ASTRONOMIC:
            return f"{value:,}"
        return f"{value:.2f}" if 0.1 <= value < 100 else amount(value)

    def point(self, reading: "Reading") -> Point:
        """For a chart. A value that is endless, or too large for an axis, leaves a gap."""
        value, interval = reading
        spread = f" ({' to '.join(map(self.show, interval))})" if interval else ""
        return Point(
            value if math.isfinite(value) and value < LARGEST_DRAWN else None, self.show(value) + spread, interval
        )

    def to_dict(self) -> dict[str, Any]:
        return shaped(Label, self)


class Reading(NamedTuple):
    value: float
    """Infinite for the rounds to drop a target that may never drop, and `Huge` if they are too many for a float."""
    interval: tuple[float, float] | None = None
    """The 95% confidence interval, if it was sampled."""


Readings = dict[str, Reading]
IsEnough = Callable[[Reading], bool] | None


def as_json(readings: Readings) -> dict[str, float | None]:
    """One key for each measure, and `_low` and `_high` beside a sampled one. JSON has no infinity, so it is None."""
    flat: dict[str, float | None] = {}
    for name, (value, interval) in readings.items():
        flat[name] = value if math.isfinite(value) else None
        if interval:
            flat[f"{name}_low"], flat[f"{name}_high"] = interval
    return flat


class Dial(NamedTuple):
    """A field that can be varied."""

    key: str
    identity: tuple[object, ...]
    """The same for every way to write its key."""
    kind: Kind
    now: object
    """As a roster would hold it, or None."""
    caveat: str = ""
    is_head_count: bool = False

    def written(self, raw: object) -> object:
        """A user's value as a roster would hold it."""
        with inside(self.key):
            try:
                return self.kind.dump(self.kind.parse(raw))
            except (FieldError, NotationError):
                if raw is None or raw == "none":  # Some fields can be cleared. The record knows which.
                    return "none"
                raise


def unsigned(key: str) -> str:
    field, sign = split_sign(key)
    if sign:
        raise FieldError(f"A varied field takes its values, not amounts to add. Write {field}=VALUES.", (field,))
    return field


def dial_on(record: Record, address: Address, key: str) -> Dial:
    name, _, entry = address.field.partition(".")
    owner = address.places, address.attack
    with inside(key):
        field = record.field(name)
        if not entry:
            return Dial(key, (owner, field.name), field.kind, record.dump(field.name), _caveat(record, field.name))
        if not isinstance(field.kind, TableOf):
            raise FieldError(f"{field.name} is not a table, so it has no entry {quoted(entry)}.")
        now = vars(record).get(field.name, {}).get(field.kind.key.parse(entry))
    return Dial(key, (owner, field.name, fold(entry)), field.kind.value, now and field.kind.value.dump(now))


def _caveat(record: Record, field: str) -> str:
    if isinstance(record, Creature):
        for name, (now, most) in record.gauges().items():
            if record.fields[name].out_of == field and now < most:
                return f"{record.name} starts hurt, with {now} of {most} {name}, and a higher {field} does not heal it."
    return ""


class Question:
    """One attack's exact odds, or a simulated battle."""

    title: str
    usual_measures: tuple[str, ...]
    fixed: Changes
    """The changes that hold in every case."""

    def dial(self, key: str) -> Dial:
        raise NotImplementedError

    def case(self, changes: Changes) -> Any:
        """The duel or battle with these changes, checked but not worked out."""
        raise NotImplementedError

    def check_room(self, cases: int, ends: Sequence[Changes]) -> None:
        """Refuse so many cases before they are all drawn up, going by the first and the last of them."""

    def measure(self, name: str, case: Any) -> Measure:
        raise NotImplementedError

    def read(self, cases: Sequence[Any], measures: Sequence[Measure], workers: Workers) -> list[Readings]:
        raise NotImplementedError

    def read_until(
        self, cases: Sequence[Any], measures: Sequence[Measure], is_enough: IsEnough, workers: Workers
    ) -> list[tuple[Readings, int | None]]:
        """Like `read`, but a case may stop once its first measure is enough. Beside it is then its number of fights."""
        return [(readings, None) for readings in self.read(cases, measures, workers)]

    def settle(self, case: Any, workers: Workers) -> bool:
        """Find tactics for this case, for those that are cut short to borrow. Says whether that changes anything."""
        return False

    def work(self, cases: int) -> int:
        """What so many cases count for in progress reports. Too many are refused."""
        return cases

    def details(self) -> dict[str, Any]:
        """Keys that results add to their JSON."""
        return {}

    def remarks(self, *, in_words: bool) -> list[str]:
        """What goes under the answer."""
        return []

    def as_it_stands(self, changed: Callable[[Changes], T]) -> T:
        """With the fixed changes, unless they make sense only beside a varied one, as a higher hp needs its max_hp."""
        try:
            return changed(self.fixed)
        except FieldError:
            return changed({})

    def measures(self, names: str | Sequence[str] | None, case: Any) -> list[Measure]:
        wanted = [names] if isinstance(names, str) else names or self.usual_measures
        return list(dict.fromkeys(self.measure(str(name), case) for name in wanted))


def table_of(given: Changes | None, what: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise FieldError(f"It must be a table of fields to values, not {quoted(given)}.", (what,))
    return dict(given or {})
