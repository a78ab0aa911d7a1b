"""The Hero System Rules Supplement, a streamlined variant of the Hero System."""

from pathlib import Path

from thwack.engine import RollName, System, rules_in
from thwack.systems.hero import attack, damage, mind, turn
from thwack.systems.hero.effects import Effect
from thwack.systems.hero.fields import Attack, Creature, House, Outcome

UNTIL_ITS_NEXT_TURN = {"lasts": 1, "ends": "turn_start"}
BLOCKS = {"when": "attacked", "if": "melee", "cancels": True, "blocks": True}
ABORTS = {"aborts": True, "by_hand": True, "notes": "See the rule hero.abort."}
FEATURES: dict[str, dict[str, object]] = {
    "dodge": {"when": "attacked", "if": "not mental and not presence", "grants": "dodging", **ABORTS},
    "block": {**BLOCKS, **ABORTS},
}
EFFECTS: dict[str, dict[str, object]] = {
    "prone": {**UNTIL_ITS_NEXT_TURN, "notes": "See the rule hero.prone."},
    "dodging": {"add": {"dcv": 3}, **UNTIL_ITS_NEXT_TURN},
    "martial_dodge": {"add": {"dcv": 5}, **UNTIL_ITS_NEXT_TURN},
    "haymaker": {"add": {"dcv": -5, "attack.added_dc": 4}, **UNTIL_ITS_NEXT_TURN},
    "set": {"add": {"ocv": 1}, "lasts": 1},
    "entangled": {"set": {"dcv": 0, "speed": 0, "fly": 0}},
    "aborted": {"loses_action": True, "lasts": 1, "notes": "It has given up its next action."},
    "blocking": {**BLOCKS, **UNTIL_ITS_NEXT_TURN},
    "impressed": {"until_breakout": True},
    "hesitant": {"until_breakout": True},
    "awed": {"until_breakout": True, "loses_action": True, "notes": "See the rule hero.held."},
    "cowed": {"until_breakout": True, "loses_action": True, "set": {"dcv": 0}},
}

CREDIT = (
    "By the author of the Hero System Rules Supplement, at perfectlynormal.au/herosystem. It modifies the Hero"
    " System, by Hero Games."
)

SLIPS = (
    "The page mentions rolling dice for damage once, but its knockback, presence and threshold numbers suit"
    " only flat damage. The house rule `damage` rolls dice.",
    "It announces a table of additions to the mental threshold and does not give one. We use the official"
    " game's levels of effect, at this variant's scale.",
    "Its own rules for SPD and END were not found. Each creature has one turn a round, and a counter can stand for"
    " END. The effects have the official game's numbers.",
)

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
    effects=EFFECTS,
    features=FEATURES,
    features_for_anyone=("dodge", "block"),
    moments=("misses", "hit_by", "hits", "taking_damage", "dropping"),
    grid=turn.GRID,
    after_moving=damage.lose_footing,
    rolls=(
        RollName("attack", "3d6 to hit, or for a presence attack's skill."),
        RollName("damage", "A d6 for each damage class, under the house rule `damage`."),
        RollName("block", "3d6 to block.", by="target"),
        RollName("breakout", "3d6 to break free.", by="target"),
    ),
    out_when="its STUN or BODY is 0 or less; at minus `max_body` it is dead",
    rules=rules_in(attack, damage, mind, turn, Creature, Effect),
    credit=CREDIT,
    slips=SLIPS,
    starter=Path(__file__).with_name("starter.toml"),
)
