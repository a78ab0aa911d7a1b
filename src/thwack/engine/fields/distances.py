"""Places, ranges and shapes, as rosters write them. All are in the game's own unit."""

import re
from typing import NamedTuple

from thwack.engine.fields.containers import ListOf
from thwack.engine.fields.kinds import Kind, Whole
from thwack.errors import FieldError, nearest

LONGEST_DISTANCE = 100_000
MOST_BANDS = 6
SHAPES = ("sphere", "cube", "cone", "line", "emanation")
_UNIT = r"[- ]?(?:ft|feet|foot|m|metres?|meters?|squares?|')\.?"


class Distance(Whole):
    """A number, perhaps with its unit after it."""

    def __init__(self, minimum: int = 0) -> None:
        super().__init__(minimum, LONGEST_DISTANCE)

    def parse(self, raw: object) -> int:
        return super().parse(re.sub(rf"(?<=\d){_UNIT}\s*$", "", raw.casefold()) if isinstance(raw, str) else raw)


class Bands(Kind):
    description = 'a distance, or range bands such as "150/600"'
    json_type = ("string", "integer")

    def parse(self, raw: object) -> tuple[int, ...]:
        written = raw.split("/") if isinstance(raw, str) else raw if isinstance(raw, list | tuple) else [raw]
        try:
            bands = tuple(map(Distance(1).parse, written[: MOST_BANDS + 1]))
        except FieldError:
            raise self.refuse(raw) from None
        if not 0 < len(bands) <= MOST_BANDS or list(bands) != sorted(bands):
            raise self.refuse(raw, f"Give up to {MOST_BANDS}, shortest first.")
        return bands

    def dump(self, value: tuple[int, ...]) -> object:
        return "/".join(map(str, value)) if value[1:] else value[0]


class Shape(NamedTuple):
    name: str
    size: int


class ShapeKind(Kind):
    description = 'a shape and its size, such as "sphere 20" or "cone 15"'

    def parse(self, raw: object) -> Shape:
        text = re.sub(rf"(?<=\d){_UNIT}(?![a-z])", "", str(raw)[:100].casefold())
        words, sizes = re.findall(r"[a-z]+", text), re.findall(r"-?[\d.]+", text)
        if len(words) != 1 or len(sizes) != 1:
            raise self.refuse(raw)
        if words[0] not in SHAPES:
            raise self.refuse(raw, nearest(words[0], SHAPES))
        return Shape(words[0], Distance(1).parse(sizes[0]))

    def dump(self, value: Shape) -> object:
        return f"{value.name} {value.size}"


class Place(ListOf):
    def __init__(self) -> None:
        super().__init__(Distance())
        self.description = "a place along the length and the width, such as [0, 10]"

    def parse(self, raw: object) -> tuple[int, ...]:
        if len(place := super().parse(raw)) not in (2, 3):
            raise self.refuse(raw)
        return place
