"""Die codes such as `4D+2`, which are held and added as pips."""

from functools import lru_cache
from typing import Any

from thwack.engine import DiceFormula, Die, Kind, Pool, Whole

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
