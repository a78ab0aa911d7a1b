"""The rules of Star Wars Sagas in words."""

from thwack.engine import Rule

CREDIT = (
    'By the authors of "Star Wars Sagas: Campaign Hub" on World Anvil. It modifies Star Wars Saga Edition,'
    " by Wizards of the Coast."
)

SLIPS = (
    "Massive and catastrophic damage are given the same effect. The house rule `catastrophic_modifier` sets"
    " them apart.",
    "The table of Devastating Injuries is not published with the page, so the roll's total is reported. The"
    " house rule `injury_table` supplies names.",
    '"Nothing Personel Kid" is spelled as the page spells it.',
)

RULES = (
    Rule(
        "sagas.condition",
        "Each step down the condition track costs 2 on attack rolls and Endurance checks, and 1 of `defense`."
        " At step 5 or beyond, those rolls use the lower of two d20s. The track ends at step 11, a knockout.",
        "game",
        "The track leaves Strength and `threshold` alone.",
    ),
    Rule(
        "sagas.attack",
        "An attack hits if d20 + `bonus` is at least the target's `defense`. A face of 1 always misses. A face"
        " of `threat` or higher always hits, as a critical; here the homebrew departs from Saga Edition.",
        "game",
    ),
    Rule(
        "sagas.damage",
        "Add half the attacker's `level`, its Strength, `upgrade` and `extra` to the damage formula. A `ranged`"
        " attack leaves out Strength, and a `force` attack leaves out Strength and `upgrade`.",
    ),
    Rule(
        "sagas.grip",
        "In a `melee` or `improvised` attack, a `double` grip counts Strength twice and a `single` grip counts"
        " Strength divided by 2.5, rounded down.",
        rulings="Grip also applies to improvised weapons and to special attacks.",
    ),
    Rule(
        "sagas.special",
        "The dice count twice in a `heavy` attack, three times in a `super` and four times in an `ultimate`.",
    ),
    Rule(
        "sagas.critical",
        "On a critical the dice are multiplied by `multiplier`. A `heavy` critical gets no such multiplier;"
        " if it costs the target hit points, it causes an injury.",
        rulings="The multiplier stacks with `super` and `ultimate`. A heavy attack injures only on a critical,"
        " unless the house rule `heavy_injury` says otherwise.",
    ),
    Rule(
        "sagas.mixed",
        "Each of an attack's `types` carries an equal share of its damage. The shares that the target `negates`"
        " are lost, and the rest is rounded down. With `only_type` the attacker deals everything as one of its"
        " types, which a `simultaneous` weapon cannot do.",
        rulings="Resistance to the chosen type still counts.",
    ),
    Rule(
        "sagas.shield",
        "A shield stops as much damage as its rating. Being struck for any damage costs it 5 points of rating,"
        " or 10 if some got through, down to 0.",
        "game",
    ),
    Rule(
        "sagas.resistance",
        "The damage is split exactly among the remaining types, and each share loses that type's resistance."
        " General resistance then comes off the shares whose types are not in `bypassed_by`, taken together."
        " Nothing goes below 0. The sum, rounded down, is the damage dealt.",
        "page and game",
        "The order is negation, shield, resistance by type, general resistance.",
    ),
    Rule(
        "sagas.threshold",
        "The damage dealt comes off `hp`, which can go below 0. Each multiple of `threshold` that it is"
        " greater than moves the target a step down the track and costs its apparel 5 hit points, down to 0.",
    ),
    Rule(
        "sagas.massive",
        "A hit for half of `max_hp` or more is massive, and for three quarters or more catastrophic. Unless the"
        " target's d20 + `endurance` is at least the damage dealt, it is injured, and adds half the damage to"
        " the injury roll.",
    ),
    Rule(
        "sagas.fatal",
        'A hit for twice `max_hp` or more gives the injury "Nothing Personel Kid", with no check and no roll.',
        rulings="That injury kills.",
    ),
    Rule(
        "sagas.injury",
        "A Devastating Injury is rolled on d100, or on 3d20 if the attack was heavy. When a heavy critical is"
        " also massive, the Endurance check decides only whether the damage is added to the roll.",
        rulings="One attack causes one injury at most.",
    ),
    Rule(
        "sagas.stun",
        "Stun damage goes on the `stun` tracker and not on hit points. Nothing is immune to it. Reaching"
        " `threshold` moves the target one step, on top of a step for each multiple exceeded. Changing a"
        " weapon's setting is a swift action.",
        rulings="The first step adds to the others, unless the house rule `stun_steps` says otherwise. Stun"
        " damage is resisted as usual, never injures and spares apparel.",
    ),
    Rule(
        "sagas.stunned",
        "A target that is damaged and still has hit points, but no more of them than its `stun`, is stunned.",
        rulings="Ordinary damage checks this too.",
    ),
    Rule(
        "sagas.turn",
        "A stunned creature does not attack. It makes an Endurance check against 10 plus however far `stun`"
        " exceeds `hp`. Passing ends the state, and the tracker stays as it is. Three failures in all leave it"
        " stunned until after the encounter.",
        rulings="A tie passes.",
    ),
)
