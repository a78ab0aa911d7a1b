"""Die codes such as `4D+2`, which are held and added as pips, and damage and armor as stat blocks print them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from thwack.engine import PHYSICAL_OR_ENERGY, Choice, DiceFormula, Die, Kind, Pool, TableOf, Text, Whole

PIPS_PER_DIE = 3
D6 = Die(6)
WILD_DIE = Die(6, explodes=6)


def code(pips: int) -> str:
    dice, spare = divmod(pips, PIPS_PER_DIE)
    return f"{dice}D+{spare}" if spare else f"{dice}D"


def average(pips: int) -> int:
    """At 3.5 a die, rounded down."""
    return pips // PIPS_PER_DIE * 7 // 2 + pips % PIPS_PER_DIE


@lru_cache(maxsize=256)
def pool(dice: int, *, wild: bool) -> Pool:
    return Pool((1, WILD_DIE), (dice - 1, D6)) if wild and dice else Pool((dice, D6))


class DieCode(Kind):
    description = "a die code such as 4D+2"

    def parse(self, raw: object) -> int:
        formula = DiceFormula().parse(raw)
        if formula.plain is None or any(sides != 6 for _, sides in formula.plain):
            raise self.refuse(raw)
        written = str(raw).strip().lower()
        if formula.flat > 0 and "d" not in written and not written.startswith("+"):
            raise self.refuse(raw, f"Write {formula.flat}D for dice, or 0D+{formula.flat} for pips.")
        pips = PIPS_PER_DIE * formula.count + formula.flat
        if pips < 0:
            raise self.refuse(raw, "The lowest is 0D.")
        return Whole(0).parse(pips)

    def dump(self, value: int) -> object:
        return code(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "format": "dice"}


SORTS = ("physical", "energy")
DAMAGE_TYPE = Choice(*SORTS, "stun", spelled=PHYSICAL_OR_ENERGY)

_DAMAGE = re.compile(
    r"(?P<strength>str(?:ength)?\b ?)?(?P<dice>[-+\d][-+\dd ]*?|d6?)?(?: ?\(max(?:imum)?[.:]? (?P<most>[+\dd ]+)\))?"
    r"(?: ?[(\[]?(?!damage)(?P<type>[a-z]{3,})[)\]]?)?(?: damage)?"
)
_SORT = re.compile(r"(?:(?:vs\.?|against) )?(physical|energy)")


class Printed(NamedTuple):
    """What a stat block says of damage, besides its dice."""

    adds_strength: bool = False
    most: int | None = None
    type: str | None = None


class PrintedPips(int):
    """Pips that keep what was printed with them, even when more are added."""

    printed: Printed

    def __new__(cls, pips: int, printed: Printed = Printed()) -> Self:  # noqa: B008 - it cannot be changed
        made = super().__new__(cls, pips)
        made.printed = printed
        return made

    def __add__(self, other: int) -> Self:
        both = zip(self.printed, printed_with(other), strict=True)
        return type(self)(int(self) + int(other), Printed._make(theirs or mine for mine, theirs in both))

    def __sub__(self, other: int) -> Self:
        return self + -other

    def __rmul__(self, times: int) -> Self:
        return type(self)(int(self) * times, self.printed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int) and (int(self), self.printed) == (int(other), printed_with(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((int(self), self.printed))

    __radd__ = __add__


def with_printed(pips: int, printed: Printed) -> int:
    return pips if printed == Printed() else PrintedPips(pips, printed)


def printed_with(pips: object) -> Printed:
    return pips.printed if isinstance(pips, PrintedPips) else Printed()


class DamageCode(DieCode):
    description = "a die code such as 4D+2, STR+1D or 5D stun"

    def parse(self, raw: object) -> int:
        if not isinstance(raw, str):
            return super().parse(raw)
        text = " ".join(Text().parse(raw).casefold().split())
        if re.fullmatch(r"[\dd+ ]+d[\d+ ]*(/[\dd+ ]+)+", text):
            raise self.refuse(raw, "Make an attack for each distance from the blast, or set `damage` as you use it.")
        if len({*_SORT.findall(text)}) > 1:
            raise self.refuse(raw, "Give each type an attack of its own, and join them with `does`.")
        parts = _DAMAGE.fullmatch(text)
        if not parts or not (parts["strength"] or parts["most"] or parts["type"] or text.endswith("damage")):
            return super().parse(raw)
        if not (parts["strength"] or parts["dice"]):
            raise self.refuse(raw)
        pips = super().parse(parts["dice"] or "0D")
        most = super().parse(parts["most"]) if parts["most"] else None
        printed = Printed(bool(parts["strength"]), most, parts["type"] and DAMAGE_TYPE.parse(parts["type"]))
        return with_printed(pips, printed)

    def dump(self, value: int) -> object:
        adds_strength, most, type = printed_with(value)
        text = f"STR+{code(value)}".replace("+0D", "") if adds_strength else code(value)
        return text + f" (maximum {code(most or 0)})" * (most is not None) + f" {type}" * bool(type)


class Armor(TableOf):
    """Pips by sort. One code stands for both."""

    def __init__(self) -> None:
        super().__init__(Choice(*SORTS), DieCode(), absent=0)
        self.description = "a die code, or one for each sort, such as +2D physical, +1D energy"

    def as_table(self, raw: object) -> object:
        if isinstance(raw, Mapping) or (isinstance(raw, str) and re.search("[=:]", raw)):
            return raw
        if not isinstance(raw, str) or not _SORT.search(text := Text().parse(raw).casefold()):
            return dict.fromkeys(SORTS, raw)
        table = {}
        for part in re.split(r"(?:,? and |[,;/])", text):
            sort, pips = _SORT.search(part), _SORT.sub("", part, count=1).strip()
            if not sort or not pips or sort[1] in table:
                raise self.refuse(raw, "Take any penalty to Dexterity off its skills and dodge.")
            table[sort[1]] = pips
        return table

    def dump(self, value: Mapping[str, int]) -> object:
        physical, energy = (code(value.get(sort, 0)) for sort in SORTS)
        return physical if physical == energy else f"+{physical} physical, +{energy} energy"

    def restore(self, dumped: Any) -> dict[str, int]:
        return self.parse(dumped)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, super().schema()]}
