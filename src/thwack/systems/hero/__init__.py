"""The Hero System Rules Supplement, a streamlined variant of the Hero System."""

from pathlib import Path

from thwack.engine import System, declared_in, rules_in
from thwack.systems.hero import attack, damage, mind, turn
from thwack.systems.hero.effects import Effect
from thwack.systems.hero.fields import Attack, Creature, House, Outcome

SYSTEM = System(
    name="hero",
    title="Hero System Rules Supplement",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    effect=Effect,
    resolve=attack.resolve_attack,
    turn=turn.end_turn,
    hazard=damage.suffer_hazard,
    rest=turn.rest,
    actions=turn.ACTIONS,
    takes_called_totals=True,
    usual_call=(15, 28),
    features_for_anyone=("dodge", "block"),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    grid=turn.GRID,
    after_moving=damage.lose_footing,
    starter=Path(__file__).with_name("starter.toml"),
    **declared_in(Path(__file__).with_name("game.toml"), rules_in(attack, damage, mind, turn, Creature, Effect)),
)
