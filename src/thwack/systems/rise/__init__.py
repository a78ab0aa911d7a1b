"""Rise, an open game of exploding d10s."""

from pathlib import Path

from thwack.engine import Grid, System, declared_in, parse_formula, rules_in
from thwack.systems.rise import attack, damage, to_hit, turn, wounds
from thwack.systems.rise.fields import SQUARE, Attack, Creature, Effect, House, Outcome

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
    usual_call=(8, 6),
    initiative_die=parse_formula("1d10"),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    grid=Grid("feet", square=SQUARE, speed=30),
    starter=Path(__file__).with_name("starter.toml"),
    **declared_in(Path(__file__).with_name("game.toml"), rules_in(to_hit, attack, damage, wounds, turn)),
)
