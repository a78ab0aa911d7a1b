"""The values that a field is given in turn: a list, or a range such as `10..20`, `40..200:20` or `2d6..8d6`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice, product
from typing import Any, NamedTuple

from thwack.engine import Choice, Flag, count
from thwack.errors import FieldError, LimitError, inside, quoted
from thwack.lab.duels import ATTACK
from thwack.lab.question import Changes, Dial, Question, table_of

MOST_CELLS = 40_000
EXAMPLES = "Write a list such as 1,2,5 or a range such as 10..20, 40..200:20 or 2d6..8d6."

# A minus sign belongs to a number only at the start. In `2d6-1` it is part of the text round it.
_NUMBER = r"((?:^-)?\d{1,12}(?:\.\d{1,6})?)"


class Range(NamedTuple):
    """Text with one number in it that moves. It is never listed whole, so it can be long."""

    start: Decimal
    step: Decimal
    size: int
    before: str = ""
    after: str = ""

    def at(self, place: int) -> object:
        return f"{self.before}{(self.start + place * self.step).normalize():f}{self.after}"

    def place_of(self, value: object) -> int:
        """The place nearest to a value. One of another shape counts as the first."""
        if not (number := re.fullmatch(f"{re.escape(self.before)}{_NUMBER}{re.escape(self.after)}", str(value), re.I)):
            return 0
        return min(max(round((Decimal(number[1]) - self.start) / self.step), 0), self.size - 1)


class Listed(NamedTuple):
    items: Sequence[object]

    @property
    def size(self) -> int:
        return len(self.items)

    def at(self, place: int) -> object:
        return self.items[place]

    def place_of(self, value: object) -> int:
        return next((place for place, item in enumerate(self.items) if shown(item) == shown(value)), 0)


Values = Range | Listed


class Axis(NamedTuple):
    key: str
    values: list[Any]
    along: Mapping[str, list[Any]] = {}
    """Other fields that move in step with it, each with as many values."""

    def at(self, place: int) -> dict[str, Any]:
        return {key: values[place] for key, values in {self.key: self.values, **self.along}.items()}

    @property
    def label(self) -> str:
        return "attack" if self.key == ATTACK else self.key


def values_for(dial: Dial, given: object) -> Values:
    """With nothing `given`, every value of a choice or a flag."""
    with inside(dial.key):
        values = _all_of(dial) if given is None else _read(given)
        if not values.size:
            raise FieldError(f"There are no values to try. {EXAMPLES}")
    for end in (0, values.size - 1):
        dial.written(values.at(end))
    return values


Varied = tuple[Dial, Values]


def read_varied(question: Question, vary: Mapping[str, Any] | None, along: Mapping[str, Any] | None) -> list[Varied]:
    """The fields of `vary`, and then those that move along with the first of them."""
    leading, dials = table_of(vary, "vary"), dict[object, Varied]()
    for key, given in [*leading.items(), *table_of(along, "along").items()]:
        dial = question.dial(str(key))
        if dial.identity in dials:
            raise FieldError(f"It is varied twice, once as {quoted(dials[dial.identity][0].key)}.", (dial.key,))
        dials[dial.identity] = dial, values_for(dial, given)
    varied = list(dials.values())
    if varied and not leading:
        raise FieldError("It needs a field to move along with. Name one with --vary.", (varied[0][0].key,))
    for dial, values in varied[len(leading) :]:
        if values.size != varied[0][1].size:
            sizes = f"It has {count(values.size, 'value')}, and {varied[0][0].key} has {varied[0][1].size:,}."
            raise FieldError(f"{sizes} Fields that move together need as many each.", (dial.key,))
    return varied


def read_axes(question: Question, vary: Mapping[str, Any] | None, along: Mapping[str, Any] | None = None) -> list[Axis]:
    varied, leading = read_varied(question, vary, along), len(vary or ())
    check_size(math.prod(values.size for _, values in varied[:leading]))
    every = [Axis(dial.key, list(_written(dial, values))) for dial, values in varied]
    axes = [Axis(key, list({repr(value): value for value in values}.values())) for key, values, _ in every[:leading]]
    if following := {axis.key: axis.values for axis in every[leading:]}:
        axes[0] = every[0]._replace(along=following)
    return axes


def combinations(axes: Sequence[Axis]) -> list[Changes]:
    """Every cell of the grid. The last axis moves fastest."""
    steps = ([axis.at(place) for place in range(len(axis.values))] for axis in axes)
    return [{key: value for step in cell for key, value in step.items()} for cell in product(*steps)]


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise LimitError(
            f"That is {cells:,} combinations, and the limit is {MOST_CELLS:,}. Take longer steps: 1..1000:50."
        )


def shown(value: object) -> str:
    """A value as it would be typed."""
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}={shown(item)}" for key, item in value.items()) + "}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def written(changes: Changes) -> str:
    return ", ".join(f"{key}={shown(value)}" for key, value in changes.items())


def for_sheet(value: object) -> int | str:
    return value if type(value) is int else shown(value)


def _written(dial: Dial, values: Values) -> Iterable[object]:
    return (dial.written(values.at(place)) for place in range(values.size))


def _all_of(dial: Dial) -> Listed:
    if isinstance(dial.kind, Choice):
        return Listed(dial.kind.choices)
    if isinstance(dial.kind, Flag):
        return Listed((False, True))
    raise FieldError(f"Say which values to try. {EXAMPLES}")


def _read(given: object) -> Values:
    if isinstance(given, range):
        return Range(Decimal(given.start), Decimal(given.step), max(-((given.start - given.stop) // given.step), 0))
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        if len(items := list(islice(given, MOST_CELLS + 1))) > MOST_CELLS:
            raise FieldError(f"A list holds at most {MOST_CELLS:,} values.")
        return Listed(items)
    if not isinstance(given, str):
        return Listed([given])
    if dashed := re.fullmatch(r"\s*(\d+)\s*[-–]\s*(\d+)\s*", given[:100]):
        raise FieldError(f"A range is written with two dots. Did you mean {dashed[1]}..{dashed[2]}?")
    texts = [text for part in re.findall(r"(?:[\[{][^\[\]{}]*[\]}]|[^,])+", given) if (text := part.strip())]
    parts = [_range(text) if ".." in text else Listed([text]) for text in texts]
    if len(parts) == 1:
        return parts[0]
    return _read(part.at(place) for part in parts for place in range(part.size))


def _range(text: str) -> Range:
    span, *steps = re.split(r":| by | step ", text[:200].lower())
    ends = [end.strip() for end in span.split("..")]
    if len(ends) != 2 or len(steps) > 1 or not all(re.fullmatch(_NUMBER, step.strip()) for step in steps):
        raise FieldError(f"{quoted(text)} is not a range. {EXAMPLES}")
    first, last = (re.split(_NUMBER, end.removeprefix("+")) for end in ends)
    moving = [place for place, (a, b) in enumerate(zip(first, last, strict=False)) if a != b] or [1]
    if len(first) != len(last) or len(first) < 2 or len(moving) > 1 or not moving[0] % 2:
        raise FieldError(f"The ends of {quoted(text)} must differ in just one number. {EXAMPLES}")
    (place,) = moving
    start, stop, step = Decimal(first[place]), Decimal(last[place]), Decimal(steps[0]) if steps else Decimal(1)
    if not step:
        raise FieldError(f"The step of {quoted(text)} cannot be 0.")
    if (stop - start) * step < 0:
        raise FieldError(f"The range {quoted(text)} is empty. Did you mean {ends[1]}..{ends[0]}?")
    return Range(start, step, int((stop - start) // step) + 1, "".join(first[:place]), "".join(first[place + 1 :]))
