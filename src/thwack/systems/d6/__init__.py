"""Star Wars D6, with an adjusted scale for damage."""

from pathlib import Path

from thwack.engine import RollName, System
from thwack.systems.d6.attack import resolve_attack
from thwack.systems.d6.fields import Attack, Creature, House, Outcome
from thwack.systems.d6.reference import CREDIT, RULES, SLIPS
from thwack.systems.d6.turn import ACTIONS, take_turn

SYSTEM = System(
    name="d6",
    title="Star Wars D6 with the adjusted scale",
    creature=Creature,
    attack=Attack,
    house=House,
    outcome=Outcome,
    resolve=resolve_attack,
    turn=take_turn,
    actions=ACTIONS,
    rolls=(
        RollName("attack", "The skill's dice, wild die first, then the wild die's further rolls."),
        RollName("dodge", "The target's dodge, or the dice that its small size adds to a difficulty.", by="target"),
        RollName("damage", "The damage dice at the target's scale."),
        RollName("resist", "Strength and armor.", by="target"),
        RollName("survival", "2D, with no wild die, on a mortally wounded character's turn.", by="target"),
    ),
    out_when="a character is incapacitated or worse, or has a stun for each die of its `strength` (at least"
    " one); a vehicle is severely damaged or destroyed",
    rules=RULES,
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
