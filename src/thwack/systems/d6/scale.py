"""What a difference of scale does to damage and to the roll to hit."""

from fractions import Fraction

from thwack.engine import Table, rule, spoken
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


@rule("d6.scale", rulings="A code is scaled as pips, three to a die, and rounded down.")
@rule(
    "d6.scale_table",
    rulings="The house rule is ours.",
    text="As printed, a character's weapon does 1/792 to a Death Star, and the other scales do 1/243, 1/81, 1/27"
    " and 1/9. A Death Star does 792, 81, 27, 9 and 3 times its damage to the five scales below it. Under the"
    " house rule `scale_table`, the six scales have sizes 1, 3, 9, 27, 81 and 729.",
)
def scale_damage(table: Table[House], pips: int, weapon: str, target: str, *, hit: bool) -> int:
    """Character, speeder, walker, starfighter and capital scale are each 3 times the one before. Damage is
    multiplied by the weapon's scale and divided by the target's. Death Star scale has figures of its own. Damage
    that comes to nothing is not resisted.
    """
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


@rule("d6.to_hit", "page and game")
def size_advantage(table: Table[House], weapon: str, target: str) -> int:
    """The scales are worth 0, 2, 4, 6, 12 and 24 dice. The difference between the weapon's and the target's goes to
    the attack roll if the target is larger. If it is smaller, the dice join its dodge, or are rolled and added to
    the difficulty. The page asks for such a modifier and the official game supplies the numbers. The house rule
    `scale_to_hit` turns it off.

    Returns the pips by which the target is larger than the weapon, for the roll to hit. Below 0 if it is smaller.
    """
    dice = TO_HIT_DICE[target] - TO_HIT_DICE[weapon]

    def explanation() -> str:
        if not table.house.scale_to_hit:
            return "The difference of scale does not change the roll to hit."
        return f"The target is {'larger' if dice > 0 else 'smaller'}: {abs(dice)}D joins " + (
            "the attack." if dice > 0 else "its defense."
        )

    table.explain("d6.to_hit", explanation, when=dice, house="scale_to_hit")
    return pips_larger(table, weapon, target)


def pips_larger(table: Table[House], weapon: str, target: str) -> int:
    return (TO_HIT_DICE[target] - TO_HIT_DICE[weapon]) * PIPS_PER_DIE if table.house.scale_to_hit else 0
