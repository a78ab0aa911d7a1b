"""Rise, an open game of exploding d10s."""

from pathlib import Path

from thwack.engine import Grid, RollName, Rule, System, parse_formula, rules_in
from thwack.systems.rise import attack, damage, to_hit, turn, wounds
from thwack.systems.rise.fields import DEFENSES, SQUARE, Attack, Creature, Effect, House, Outcome


def _defenses(change: int, *names: str, condition: bool = False) -> dict[str, object]:
    changes = {"defenses": dict.fromkeys(names or DEFENSES.choices, change)}
    return {"add": changes, "condition": True} if condition else {"add": changes}


EFFECTS: dict[str, dict[str, object]] = {
    "cover": _defenses(2, "armor", "brawn"),
    "improved_cover": _defenses(4, "armor", "brawn"),
    "concealed": {"notes": "See the rule rise.concealment."},
    "unaware": _defenses(-6, "armor", "reflex"),
    "partially_unaware": _defenses(-2, "armor", "reflex"),
    "grappled": {**_defenses(-2, "armor", "reflex", condition=True), "set": {"speed": 0}},
    "prone": _defenses(-2, "armor", "reflex", condition=True),
    "slowed": _defenses(-2, "armor", "reflex", condition=True),
    "immobilized": {**_defenses(-4, "armor", "reflex", condition=True), "set": {"speed": 0}},
    "dazed": _defenses(-1, condition=True),
    "stunned": _defenses(-2, condition=True),
    "frightened": {"add": {"defenses": {"mental": -2}, "accuracy": -2}, "condition": True},
    "paralyzed": {**_defenses(-6, "armor", "reflex", condition=True), "loses_action": True},
}

CREDIT = "By Vadskye and the contributors to Rise, at github.com/Vadskye/Rise."

SLIPS = (
    "The page stops at dealing damage. Injury, vital wounds and rests are from the rest of the game's book.",
    "The game's conditions change between its editions, so check the effects here against yours. A roster's own"
    " effect of the same name replaces one. Penalties that the game does not stack are added up here.",
)

EXERTION = Rule(
    "rise.exertion",
    "After a miss, the feature `desperate_exertion` spends 2 of the counter `stamina` to roll again at +2.",
    "game",
)

SYSTEM = System(
    name="rise",
    title="Rise",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    effect=Effect,
    resolve=attack.resolve_attack,
    start_turn=turn.start_turn,
    turn=turn.end_turn,
    hazard=attack.suffer_hazard,
    rest=turn.rest,
    actions=turn.ACTIONS,
    takes_called_totals=True,
    initiative_die=parse_formula("1d10"),
    effects=EFFECTS,
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    features=Path(__file__).with_name("features.toml"),
    grid=Grid("feet", square=SQUARE, speed=30),
    rolls=(
        RollName("attack", "The d10 to hit, and another after each 10."),
        RollName("damage", "The weapon's or ability's dice."),
        RollName("extra", "The attack's extra dice, then the creature's.", by="attacker"),
        RollName("repeat", "The dice of damage that repeats.", by="attacker"),
        RollName("concealment", "A d10 for an attack on a concealed target, which misses on 1 or 2.", by="target"),
        RollName("vital", "A d10 for each vital wound.", by="target"),
    ),
    out_when="it is unconscious or dead or, unless it is a `character`, has 0 hit points or fewer",
    rules=(*rules_in(to_hit, attack, damage, wounds, turn), EXERTION),
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
