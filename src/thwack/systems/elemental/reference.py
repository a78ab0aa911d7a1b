"""The rules of Elemental D6 in words."""

from thwack.engine import Rule

CREDIT = "By the authors of the Elemental D6 wiki, at elementald6.com."

SLIPS = (
    "The hit point example adds 14 and 17 to make 36, and goes on to 47. The sums are 31 and 42.",
    "Slashing criticals cause bleeding in the page's prose but are missing from its table. We follow the prose.",
    "Non-lethal damage knocks out at zero hit points in one place and below zero in another. We use zero.",
)

RULES = (
    Rule(
        "elemental.hit",
        "Attacker and defender each roll their pool and score its flat part plus 1 for every 4, 5 or 6. Ties go"
        " to the attacker.",
    ),
    Rule("elemental.damage", "Damage is the sum of the damage formula's dice and its flat part."),
    Rule(
        "elemental.advantage",
        "With advantage the whole formula is rolled twice and the better roll counts; with disadvantage, the worse.",
        "game",
        "A critical pool beats any other. Advantage and disadvantage cancel, however many of each there are.",
    ),
    Rule(
        "elemental.bloodied",
        "A creature with less than a third of `max_hp` left, through either kind of damage, is bloodied. It has"
        " disadvantage on attack, defense, damage and healing rolls, and everyone can see it.",
        rulings="The rolls for dying are not affected.",
    ),
    Rule(
        "elemental.critical",
        "An attack pool with at least four 6s hits without a defense roll. Its damage is rolled with advantage"
        " and twice the flat part. Every 6 brings another die, and every 1 is rerolled, on added dice too.",
        rulings="A die is rerolled once, unless the house rule `reroll_ones` says otherwise.",
    ),
    Rule(
        "elemental.critical_effect",
        "Until it is healed, a critical's target is staggered by bludgeoning, burned by burning, disoriented by"
        " electricity, and bleeding from piercing or slashing. A ki critical leaves it ki blocked for a round."
        " Any other non-lethal critical staggers. Burned, disoriented, ki blocked and staggered change no roll"
        " here: the game master plays them, and applies burns from extreme cold.",
        rulings="A non-lethal critical staggers in place of its type's effect. A round lasts to the end of the"
        " target's next turn. `bleed` is the number of dice in the damage formula, and never falls from a new hit.",
    ),
    Rule(
        "elemental.nonlethal",
        "Ki damage is non-lethal, and any other can be declared so, even after the dice are rolled. It is"
        " counted on its own. A creature that has some, and 0 hit points or fewer, is unconscious unless it is"
        " dying or dead.",
    ),
    Rule(
        "elemental.chakra",
        "A ki hit can block a chakra, and with it the keystone bound there. Opening one takes a standard action."
        " A creature with all seven blocked is ki blocked.",
        rulings="The chakras are named `root`, `sacral`, `solar_plexus`, `heart`, `throat`, `third_eye` and `crown`.",
    ),
    Rule(
        "elemental.dying",
        "A creature starts dying when its lethal damage passes `max_hp`; at exactly `max_hp` it is still up. The"
        " game master rolls 2d6 in secret for `segments_left`. A dying creature is awake and can say a little,"
        " and can be hurt, but cannot act or react.",
    ),
    Rule(
        "elemental.turn",
        "On its turn a living creature takes `bleed` as lethal damage. One that was already dying takes 3d6"
        " more and loses a segment, and dies when it has none. Then its one-round conditions end. A segment"
        " counts as a round.",
        "page and game",
    ),
    Rule(
        "elemental.healing",
        "Healing goes to lethal damage and then to non-lethal, and any left over is lost. It ends bleeding,"
        " burned, disoriented and staggered. Bleeding can also be stanched. A dying creature that rises above 0"
        " hit points stops dying, and is staggered and disoriented for a round. Healing does nothing for the"
        " dead, or for disease and poison, which call for the Medicine skill.",
    ),
    Rule(
        "elemental.hit_points",
        "A creature rolls its species' formula once for each level up to 12, and a further 6d6 at level 1.",
    ),
)
