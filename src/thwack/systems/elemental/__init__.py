"""Elemental D6, a game of opposed d6 pools."""

from pathlib import Path

from thwack.engine import Afterthought, RollName, System
from thwack.systems.elemental.actions import ACTIONS, prepare
from thwack.systems.elemental.attack import resolve_attack
from thwack.systems.elemental.fields import Attack, Creature, House, Outcome
from thwack.systems.elemental.reference import CREDIT, RULES, SLIPS
from thwack.systems.elemental.turn import take_turn

SYSTEM = System(
    name="elemental",
    title="Elemental D6",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    resolve=resolve_attack,
    turn=take_turn,
    prepare=prepare,
    actions=ACTIONS,
    afterthoughts=(
        Afterthought("nonlethal", "Declare the last attack non-lethal, keeping its dice.", {"nonlethal": True}),
    ),
    rolls=(
        RollName("attack", "The offensive pool."),
        RollName("defense", "The defensive pool.", by="target"),
        RollName("damage", "The damage dice, then each reroll or added die as it falls due."),
        RollName("segments", "2d6 for how long a dying creature has.", by="target", secret=True),
        RollName("dying", "3d6 of damage on a dying creature's turn.", by="target"),
        RollName("healing", "The healing talent's dice."),
        RollName("hit_points", "The species' dice, once for each level.", by="target"),
        RollName("bonus_hit_points", "The first level's 6d6.", by="target"),
    ),
    out_when="it is dying, unconscious or dead",
    rules=RULES,
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
