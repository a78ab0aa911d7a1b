"""The rules of the Hero System Rules Supplement in words."""

from thwack.engine import Rule

CREDIT = (
    "By the author of the Hero System Rules Supplement, at perfectlynormal.au/herosystem. It modifies the Hero"
    " System, by Hero Games."
)

SLIPS = (
    "The page mentions rolling dice for damage once, but its knockback, presence and threshold numbers suit"
    " only flat damage. The house rule `damage` rolls dice.",
    "It announces a table of additions to the mental threshold and does not give one. We use the official"
    " game's levels of effect, at this variant's scale.",
)

RULES = (
    Rule(
        "hero.attack",
        "An attack hits if 3d6 + `ocv` + `bonus` is at least 10 + `dcv`. A mental power uses `omcv` and `dmcv`."
        " Whatever the numbers, dice of 18 hit and dice of 3 miss.",
        "game",
    ),
    Rule(
        "hero.added_dc",
        "Damage classes from `added_dc` and Strength must pay for the attack's advantages too, so they are"
        " divided by 1 + `advantages` before they join its `dc`.",
        rulings="This holds for every attack with advantages, and not only killing ones.",
    ),
    Rule(
        "hero.damage",
        "Each damage class deals 1 damage, or a d6 under the house rule `damage`.",
        "ruling",
    ),
    Rule("hero.variables", "The attack's 3d6 change the damage: up 1 for every 6 and down 1 for every 1."),
    Rule(
        "hero.normal",
        "A normal attack deals its damage as STUN and a third of it as BODY. The target takes `pd` off each, or"
        " `ed` if the attack is energy.",
    ),
    Rule(
        "hero.killing",
        "A killing attack's STUN and BODY are worked out like a normal one's. A target with resistant defence"
        " takes its whole defence off the STUN and the resistant part off the BODY. Any other takes it all.",
        rulings="The resistant defence must be of the attack's sort, physical or energy.",
    ),
    Rule("hero.armor_piercing", "Against armour piercing, every defence counts half, rounded up.", "game"),
    Rule(
        "hero.knockback",
        "A normal or killing hit knocks its target down if the damage plus the attack's three dice is at least"
        " 20 + `knockback_resistance`, and back 2 m for every point more. Bracing takes a move action, or none"
        " with `clinging`.",
        rulings="Damage counts before defences. A target that is moved also falls. A `braced` target adds its"
        " `strength` to the number.",
    ),
    Rule(
        "hero.mental",
        "A mental power's damage, less `md`, affects the target if it is at least `mental_threshold` + 3 ×"
        " `effect` + `threshold_modifier`. Breaking out takes 15 plus the damage to spare. It costs no STUN or"
        " BODY. The levels of `effect` stand for the official EGO, +10, +20 and +30.",
        "page and game",
    ),
    Rule(
        "hero.presence",
        "A presence attack cannot miss. It deals `pre`, 1 more if 3d6 + `bonus` is at least 15, and the roll's"
        " variables, and ignores `md`. It affects a target whose `mental_threshold` it reaches. Breaking out"
        " takes 15 plus half the damage to spare.",
        rulings="The target is impressed, and with every 3 to spare goes on to hesitant, awed and cowed.",
    ),
    Rule(
        "hero.breakout",
        "An affected target breaks free if 3d6 + `breakout` is at least the number needed.",
        rulings="It always tries at once. If it fails, the number stays in `breakout_tn`, unless that is higher.",
    ),
    Rule(
        "hero.stunned",
        "One hit for more STUN than the target's `con` stuns it, and it loses its next turn.",
        "game",
    ),
    Rule(
        "hero.turn",
        "At the end of its turn a creature stops being stunned, and tries again to break out if it needs to.",
        "ruling",
    ),
)
