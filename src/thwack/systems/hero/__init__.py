"""The Hero System Rules Supplement, a streamlined variant of the Hero System."""

from pathlib import Path

from thwack.engine import RollName, System
from thwack.systems.hero.attack import resolve_attack
from thwack.systems.hero.fields import Attack, Creature, House, Outcome
from thwack.systems.hero.reference import CREDIT, RULES, SLIPS
from thwack.systems.hero.turn import ACTIONS, take_turn

SYSTEM = System(
    name="hero",
    title="Hero System Rules Supplement",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    resolve=resolve_attack,
    turn=take_turn,
    actions=ACTIONS,
    rolls=(
        RollName("attack", "3d6 to hit, or for a presence attack's skill."),
        RollName("damage", "A d6 for each damage class, under the house rule `damage`."),
        RollName("breakout", "3d6 to break free.", by="target"),
    ),
    out_when="its STUN or BODY is 0 or less; at minus `max_body` it is dead",
    rules=RULES,
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
