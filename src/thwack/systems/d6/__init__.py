"""Star Wars D6, with an adjusted scale for damage."""

from pathlib import Path

from thwack.engine import Grid, System, declared_in, rules_in
from thwack.systems.d6 import attack, rolling, scale, to_hit, turn, wounds
from thwack.systems.d6.fields import Attack, Creature, Effect, House, Outcome

SYSTEM = System(
    name="d6",
    title="Star Wars D6 with the adjusted scale",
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
    usual_call=(14, 16),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    grid=Grid("metres", square=2, speed=10),
    starter=Path(__file__).with_name("starter.toml"),
    **declared_in(Path(__file__).with_name("game.toml"), rules_in(scale, rolling, to_hit, attack, wounds, turn)),
)
