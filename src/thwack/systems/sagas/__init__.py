"""Star Wars Sagas, a homebrew of Star Wars Saga Edition."""

from pathlib import Path

from thwack.engine import Grid, System, declared_in, parse_formula, rules_in
from thwack.systems.sagas import attack, checks, damage, dying, injury, the_force, to_hit, turn
from thwack.systems.sagas.fields import Attack, Creature, House, Outcome

SYSTEM = System(
    name="sagas",
    title="Star Wars Sagas",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    effect=the_force.Effect,
    resolve=attack.resolve_attack,
    start_turn=turn.start_turn,
    before_acting=turn.before_acting,
    turn=turn.end_turn,
    hazard=attack.suffer_hazard,
    rest=turn.rest,
    takes_called_totals=True,
    usual_call=(22, 18),
    initiative_die=parse_formula("1d20"),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    grid=Grid("squares", square=1, speed=6, leaving_provokes=True, may_withdraw=True),
    actions=turn.ACTIONS,
    starter=Path(__file__).with_name("starter.toml"),
    **declared_in(
        Path(__file__).with_name("game.toml"), rules_in(checks, to_hit, damage, attack, injury, the_force, dying, turn)
    ),
)
