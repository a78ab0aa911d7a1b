"""The rules of Rise in words."""

from thwack.engine import Rule

CREDIT = "By Vadskye and the contributors to Rise, at github.com/Vadskye/Rise."

SLIPS = (
    "The page stops at dealing damage. Every creature here drops at 0 hit points, as the game's monsters do;"
    " the vital wounds that player characters take past that point are not modelled.",
)

RULES = (
    Rule(
        "rise.attack",
        "Roll a d10, adding another after every 10, and add accuracy. A total of at least the defense hits.",
        "game",
    ),
    Rule(
        "rise.critical",
        "A hit deals its damage one more time for every full 10 points to spare. A `keen` weapon counts 2 more"
        " towards this, though not towards hitting.",
        "game",
    ),
    Rule(
        "rise.strike",
        "A strike adds half the attacker's power to the weapon's dice, or all of it when a `heavy` or"
        " `versatile_grip` weapon is held in two hands. A `magical` ability uses magical power, and any other"
        " mundane. An ability that is not a strike states its own share: `none`, `half` or `full`.",
    ),
    Rule(
        "rise.weapon_multiplier",
        "`weapon_multiplier` applies to the weapon's dice and to nothing else in the damage.",
    ),
    Rule(
        "rise.extra",
        "The attack's and the creature's extra damage are multiplied by `extra_multiplier`, and from then on"
        " whatever multiplies the attack multiplies them. A creature takes extra damage once for each attack"
        " roll against it, and never from `indirect` damage such as poison or a fall.",
    ),
    Rule(
        "rise.multiply",
        "Multipliers are multiplied together and applied to the rolled total. Under the house rule `multiply`,"
        " the dice are rolled that many times over and only the flat parts are multiplied.",
        "game",
    ),
    Rule(
        "rise.miss",
        "A miss deals half of what a plain hit would if the ability has `half_on_miss`, or if an `impact`"
        " weapon fell short by no more than 4.",
        "game",
    ),
    Rule(
        "rise.minimum",
        "Damage is raised to 1 if it is less. After that the target's `hardness` comes off, down to 0.",
        "page and game",
        "The minimum applies after multiplying and halving.",
    ),
    Rule(
        "rise.repeat",
        "A hit that `repeats` deals damage a second time, without extra damage, when the target's next turn ends.",
        rulings="The repeat has dice of its own and the same multipliers, minimum and hardness. It is rolled"
        " with the attack and waits in `pending_damage`.",
    ),
    Rule("rise.turn", "At the end of its turn a creature takes its `pending_damage`."),
)
