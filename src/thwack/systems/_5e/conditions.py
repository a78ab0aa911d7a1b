"""The conditions, and the other effects that every roster has."""

from dataclasses import dataclass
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
WHEN_DOWN = frozenset({"unconscious", *ALSO_BRINGS["unconscious"]})
HELPLESS = ("paralyzed", "petrified", "stunned", "unconscious")
CANNOT_MOVE = ("grappled", "incapacitated", "restrained")
UNDONE_BY = {"poisoned": ("petrified",), "dodging": CANNOT_MOVE}

EFFECTS: dict[str, dict[str, Any]] = {
    **{condition: {"conditions": [condition]} for condition in CONDITIONS},
    "dodging": {"conditions": ["dodging"], "lasts": 1, "ends": "turn_start"},
    "grappled": {"conditions": ["grappled"], "ends_with_source": True, "ends_at_rest": True},
    "prone": {"conditions": ["prone"], "ends_at_rest": True},
    "surprised": {"lasts": 1, "ends": "turn_start"},
    # Effects are applied in order of name, so with both, the better cover is the one left.
    "half_cover": {"set": {"cover": 2}},
    "three_quarters_cover": {"set": {"cover": 5}},
    "bless": {"add": {"attack_rolls": "1d4", "save_rolls": "1d4"}, "lasts": 10, "concentration": True},
    "bane": {"add": {"attack_rolls": "-1d4", "save_rolls": "-1d4"}, "lasts": 10, "concentration": True},
    "rage": {
        "set": {"silenced": True},
        "add": {"resists": ["bludgeoning", "piercing", "slashing"], "melee_damage": 2, "advantage_on": ["str"]},
        "ends_if_incapacitated": True,
        "ends_at_rest": True,
    },
    "reckless": {"set": {"exposed": True}, "lasts": 1, "ends": "turn_start"},
    "shield": {"add": {"ac": 5}, "lasts": 1, "ends": "turn_start"},
}


@lru_cache(maxsize=1024)
@rule("5e.conditions", "game", rulings="Charmed and deafened are for the game master to play.")
def in_force(given: frozenset[str], immune: frozenset[str]) -> frozenset[str]:
    """A creature ignores the conditions that it is immune to, and an effect that has only those is not put on. The
    stunned, paralyzed, petrified and unconscious are also incapacitated, and the unconscious are prone, as they still
    are when they wake. An incapacitated creature is still standing, but loses its actions, legendary ones too. The
    petrified are immune to poisoned. Dodging does nothing for a creature that is incapacitated, grappled or
    restrained. A grapple ends when the grappler is incapacitated or out.
    """
    conditions = given - immune
    return conditions.union(*(ALSO_BRINGS.get(condition, ()) for condition in conditions)) - immune


@dataclass(frozen=True)
class Brings:
    """A test for an effect that gives any of these conditions."""

    conditions: tuple[str, ...]
    immune: frozenset[str] = frozenset()

    def __call__(self, effect: Any) -> bool:
        return bool(effect.conditions) and not in_force(effect.conditions, self.immune).isdisjoint(self.conditions)
