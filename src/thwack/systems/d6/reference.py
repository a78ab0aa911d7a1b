"""The rules of Star Wars D6 in words."""

from thwack.engine import Rule

CREDIT = "The adjusted scale is by thedemonapostle. The rest is Star Wars D6, by West End Games."

SLIPS = (
    "The table has 792 where the rest of its column implies 729, and its Death Star row is not the inverse of its Death"
    " Star column. The house rule `scale_table` mends both.",
    "One example gives 7D at three times as both 23D and 21D. It is 21D.",
    "The percentages are rounded, and one has a full stop for its comma. We use the fractions.",
)

RULES = (
    Rule(
        "d6.scale",
        "Character, speeder, walker, starfighter and capital scale are each 3 times the one before. Damage is"
        " multiplied by the weapon's scale and divided by the target's. Death Star scale has figures of its own."
        " Damage that comes to nothing is not resisted.",
        rulings="A code is scaled as pips, three to a die, and rounded down.",
    ),
    Rule(
        "d6.scale_table",
        "As printed, a character's weapon does 1/792 to a Death Star, and the other scales do 1/243, 1/81, 1/27"
        " and 1/9. A Death Star does 792, 81, 27, 9 and 3 times its damage to the five scales below it. Under"
        " the house rule `scale_table`, the six scales have sizes 1, 3, 9, 27, 81 and 729.",
        rulings="The house rule is ours.",
    ),
    Rule(
        "d6.wild_die",
        "Every roll but `survival` has a wild die, listed first, which is rolled again and added for as long as"
        " it shows 6. If it first shows 1 it counts as 1, and the result's `complication` is true. The house"
        " rule `wild_die` turns it off.",
        "game",
    ),
    Rule(
        "d6.attack",
        "An attack hits if its `skill` roll is at least the target's `dodge` roll or, with no `dodge`, the"
        " `difficulty`.",
        "game",
    ),
    Rule(
        "d6.to_hit",
        "The scales are worth 0, 2, 4, 6, 12 and 24 dice. The difference between the weapon's and the target's"
        " goes to the attack roll if the target is larger. If it is smaller, the dice join its dodge, or are"
        " rolled and added to the difficulty. The page asks for such a modifier and the official game supplies"
        " the numbers. The house rule `scale_to_hit` turns it off.",
        "page and game",
    ),
    Rule(
        "d6.penalty",
        "`skill` and `dodge` lose 1D for wounded, 2D for wounded twice and another 1D for stunned, down to"
        " nothing. Dice for scale are added afterwards.",
        "game",
    ),
    Rule(
        "d6.wound",
        "The target rolls `strength` + `armor` against the damage. Beaten by 0 it is stunned, by 4 wounded, by 9"
        " incapacitated, by 13 mortally wounded and by 16 killed. Each stun is counted in `stuns`.",
        "game",
    ),
    Rule(
        "d6.accumulate",
        "Each wound makes `status` one worse, but never kills. An incapacitating or mortal result makes a target"
        " that is already as badly off one worse. In any other case the worse of the two stands.",
        "game",
    ),
    Rule(
        "d6.vehicle",
        "For a vehicle the five results are ionized, light, heavy, severe and destroyed. More damage makes heavy"
        " damage at least severe, and destroys a severely damaged vehicle. In any other case the worse stands.",
        "game",
    ),
    Rule(
        "d6.turn",
        "At the end of its turn a creature stops being stunned. A mortally wounded character counts another"
        " round in `rounds_dying`, and dies if it rolls less than that on 2D.",
        "game",
    ),
)
