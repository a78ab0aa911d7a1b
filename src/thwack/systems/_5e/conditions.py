"""The conditions, and the other effects that every roster has."""

from functools import lru_cache
from typing import Any

from thwack.engine import rule

CONDITIONS = (
    *("blinded", "charmed", "deafened", "dodging", "frightened", "grappled", "incapacitated", "invisible"),
    *("paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious"),
)

ALSO_BRINGS = {
    "stunned": {"incapacitated"},
    "paralyzed": {"incapacitated"},
    "petrified": {"incapacitated"},
    "unconscious": {"incapacitated", "prone"},
}
HELPLESS = frozenset({"paralyzed", "petrified", "stunned", "unconscious"})
CANNOT_MOVE = frozenset({"grappled", "incapacitated", "restrained"})

ATTACKS_WITH_DISADVANTAGE = frozenset({"blinded", "frightened", "poisoned", "prone", "restrained"})
ATTACKED_WITH_ADVANTAGE = HELPLESS | {"blinded", "restrained"}
HITS_UP_CLOSE_ARE_CRITICAL = frozenset({"paralyzed", "unconscious"})

EFFECTS: dict[str, dict[str, Any]] = {
    **{condition: {"conditions": [condition]} for condition in CONDITIONS},
    "dodging": {"conditions": ["dodging"], "lasts": 1, "ends": "turn_start"},
    "prone": {"conditions": ["prone"], "ends_at_rest": True},
    "surprised": {"lasts": 1, "ends": "turn_start"},
    # Effects are applied in order of name, so with both, the better cover is the one left.
    "half_cover": {"set": {"cover": 2}},
    "three_quarters_cover": {"set": {"cover": 5}},
    "bless": {"add": {"attack_rolls": "1d4", "save_rolls": "1d4"}, "lasts": 10, "concentration": True},
    "bane": {"add": {"attack_rolls": "-1d4", "save_rolls": "-1d4"}, "lasts": 10, "concentration": True},
    "rage": {
        "add": {"resists": ["bludgeoning", "piercing", "slashing"], "melee_damage": 2, "advantage_on": ["str"]},
        "ends_if_incapacitated": True,
        "ends_at_rest": True,
    },
}


@lru_cache(maxsize=1024)
@rule("5e.conditions", "game", rulings="With no map, charmed, deafened and grappled are for the game master to play.")
def in_force(given: frozenset[str], immune: frozenset[str]) -> frozenset[str]:
    """A creature ignores the conditions that it is immune to, and an effect that has only those is not put on. The
    stunned, paralyzed, petrified and unconscious are also incapacitated, and the unconscious are prone. An
    incapacitated creature is still standing, but loses its actions, legendary ones too. The petrified are immune to
    poisoned. Dodging does nothing for a creature that is incapacitated, grappled or restrained.
    """
    conditions = given - immune
    conditions = conditions.union(*(ALSO_BRINGS.get(condition, ()) for condition in conditions)) - immune
    if "petrified" in conditions:
        conditions -= {"poisoned"}
    if conditions & CANNOT_MOVE:
        conditions -= {"dodging"}
    return conditions
