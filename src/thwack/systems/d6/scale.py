"""What a difference of scale does to damage and to the roll to hit."""

from fractions import Fraction

from thwack.engine import Table, spoken
from thwack.systems.d6.codes import PIPS_PER_DIE, code
from thwack.systems.d6.fields import SCALES, House

SIZES = dict(zip(SCALES, (1, 3, 9, 27, 81, 729), strict=True))
TO_HIT_DICE = dict(zip(SCALES, (0, 2, 4, 6, 12, 24), strict=True))

# Where the printed table leaves the pattern of SIZES, by (weapon, target).
AS_PRINTED = {
    ("character", "death_star"): Fraction(1, 792),
    ("death_star", "character"): Fraction(792),
    ("death_star", "speeder"): Fraction(81),
    ("death_star", "walker"): Fraction(27),
    ("death_star", "starfighter"): Fraction(9),
    ("death_star", "capital"): Fraction(3),
}


def scale_damage(table: Table[House], pips: int, weapon: str, target: str, *, hit: bool) -> int:
    if weapon == target:
        return pips
    factor = Fraction(SIZES[weapon], SIZES[target])
    if (weapon, target) in AS_PRINTED:
        consistent, printed = factor, AS_PRINTED[weapon, target]
        factor = printed if table.house.scale_table == "printed" else consistent
        table.explain(
            "d6.scale_table",
            lambda: f"The printed table has {printed} here, and its pattern gives {consistent}: {factor} is used.",
            when=hit,
            house="scale_table",
        )
    scaled = pips * factor.numerator // factor.denominator
    table.explain(
        "d6.scale",
        lambda: (
            f"From {spoken(weapon)} scale to {spoken(target)}, damage {code(pips)} × {factor} = {code(scaled)}"
            + ("." if scaled else ", which does nothing.")
        ),
        when=hit,
        ruling=pips * factor.numerator % (factor.denominator * PIPS_PER_DIE),
    )
    return scaled


def size_advantage(table: Table[House], weapon: str, target: str) -> int:
    """The pips by which the target is larger than the weapon, for the roll to hit. Below 0 if it is smaller."""
    dice = TO_HIT_DICE[target] - TO_HIT_DICE[weapon]

    def explanation() -> str:
        if not table.house.scale_to_hit:
            return "The difference of scale does not change the roll to hit."
        return f"The target is {'larger' if dice > 0 else 'smaller'}: {abs(dice)}D joins " + (
            "the attack." if dice > 0 else "its defense."
        )

    table.explain("d6.to_hit", explanation, when=dice, house="scale_to_hit")
    return dice * PIPS_PER_DIE if table.house.scale_to_hit else 0
