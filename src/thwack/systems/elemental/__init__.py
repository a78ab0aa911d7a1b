"""Elemental D6, a game of opposed d6 pools."""

from pathlib import Path

from thwack.engine import Afterthought, Grid, System, declared_in, rules_in
from thwack.systems.elemental import attack, harm, rolls, turn
from thwack.systems.elemental.fields import CONDITIONS, Attack, Creature, House, Outcome

SYSTEM = System(
    name="elemental",
    title="Elemental D6",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    creature_action=rolls.CreatureAction,
    resolve=attack.resolve_attack,
    turn=turn.end_turn,
    hazard=harm.suffer_hazard,
    rest=turn.rest,
    prepare=turn.prepare,
    actions=turn.ACTIONS,
    takes_called_totals=True,
    usual_call=(4, 9),
    effect=attack.Effect,
    features_for_anyone=("nonlethal",),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    condition_words=(*CONDITIONS, "blocked_keystone"),
    grid=Grid("feet", square=5, speed=30, cone_degrees=60),
    before_acting=turn.before_acting,
    after_moving=turn.after_moving,
    afterthoughts=(
        Afterthought("nonlethal", "Declare the last attack non-lethal, keeping its dice.", if_a_choice=True),
    ),
    starter=Path(__file__).with_name("starter.toml"),
    **declared_in(Path(__file__).with_name("game.toml"), rules_in(attack, rolls, harm, turn, Creature)),
)
