"""Star Wars Sagas, a homebrew of Star Wars Saga Edition."""

from pathlib import Path

from thwack.engine import RollName, System
from thwack.systems.sagas.attack import resolve_attack
from thwack.systems.sagas.fields import Attack, Creature, House, Outcome
from thwack.systems.sagas.reference import CREDIT, RULES, SLIPS
from thwack.systems.sagas.turn import ACTIONS, take_turn

SYSTEM = System(
    name="sagas",
    title="Star Wars Sagas",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    resolve=resolve_attack,
    turn=take_turn,
    actions=ACTIONS,
    rolls=(
        RollName("attack", "The d20 to hit; two of them from step 5 of the track."),
        RollName("damage", "The weapon's dice, once, before any multiplying."),
        RollName("endurance", "The d20 of an Endurance check; two from step 5.", by="target"),
        RollName("injury", "A d100, or 3d20 for a heavy attack.", by="target"),
    ),
    out_when="it has 0 hit points or fewer, is at step 11, has failed three stun checks, or is dead",
    rules=RULES,
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
