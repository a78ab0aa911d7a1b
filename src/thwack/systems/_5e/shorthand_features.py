"""The fields that are shorthand for a feature, and the words that an `if` may use in this game."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from thwack.engine import Rule
from thwack.engine.fields.names import fold
from thwack.systems._5e.conditions import CONDITIONS
from thwack.systems._5e.kinds import ABILITY_NAMES, CREATURE_TYPES, SIZES

FLAGS = ("evasion", "magic_resistance", "pack_tactics", "undead_fortitude")
_GUARDS = {
    "evasion": "dex_save and half and not incapacitated",
    "pack_tactics": "attack_roll and ally near target",
    "undead_fortitude": "not critical and not radiant_damage",
}

RULES = (
    Rule(
        "5e.first_hit",
        "An attack's `first_hit` joins the first attack roll that hits in each turn, of all that have one.",
        "game",
    ),
    Rule(
        "5e.magic_resistance",
        "A creature with `magic_resistance` has advantage on saves against a `magical` attack and its rider.",
        "game",
        "It does not help with `save_ends`.",
    ),
    Rule(
        "5e.pack_tactics",
        "A creature with `pack_tactics` attacks with advantage while an ally that can act is within 5 feet of"
        " its target.",
        "game",
        "With no field, any such ally is near enough.",
    ),
    Rule(
        "5e.smite",
        "A smite is cast as a melee attack hits, for a bonus action and a slot. Its dice join the attack's,"
        " so a critical hit doubles them. An attack's `smites` are cast without asking.",
        "game",
        "Thwack smites on the first hit that it can, with its highest slot.",
    ),
    Rule(
        "5e.one_slot",
        "A creature spends at most one spell slot in a turn. A reaction on another's turn is in another turn.",
        "game",
    ),
)

_TAGS = (
    *("weapon", "melee_weapon", "ranged_weapon", "finesse", "precise", "heavy", "light", "unarmed", "monk", "beast"),
    *("strength", "nimble", "graze", "cleave", "spell", "cantrip", "evocation", "silvered", "adamantine"),
    *("off_hand", "sneak", "cunning", "darts", "rolled", "critical", "saved", "rider", "concentration"),
    *("from_attack", "deadly", "radiant_damage", "has_first_hit", "with_strength", "hand_to_hand", "no_field"),
)
_STATES = ("wounded", "dying", "self", "character")
WORDS = (
    *_TAGS,
    *CONDITIONS,
    "raging",
    f"({'|'.join(ABILITY_NAMES)})_save",
    f"against_({'|'.join(CONDITIONS)})",
    f"target_is_({'|'.join((*CREATURE_TYPES, *SIZES, *_STATES))})",
    r"no_\d(st|nd|rd|th)_slots",
)


def of_stats(creature: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    yield from ((name, {}) for name in (*FLAGS, "legendary_resistance") if getattr(creature, name))
    if creature.regeneration or creature.regenerates_at_zero:
        yield "regeneration", {}
    if any(attack.first_hit for attack in creature.attacks.values()):
        yield "first_hit", {}
    for name in dict.fromkeys(name for attack in creature.attacks.values() for name in attack.smites):
        smite = creature.attack_named(name)
        weapons = [fold(attack.name) for attack in creature.attacks.values() if name in attack.smites]
        price = {"cost": "extra", "spends": dict(smite.spends), "unasked": True}
        damage = {"attack.damage": str(smite.damage or 0)}
        yield f"smiting_with_{fold(name)}", {"when": "hits", "if": weapons, "add": damage, **price}


def of_changes(creature: Any, changed: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """What a creature needs in case an effect changes this stat of its own. Each waits for that change."""
    if changed in FLAGS:
        yield changed, {"if": " and ".join(filter(None, (changed, _GUARDS.get(changed))))}
    elif changed in ("regeneration", "attack.first_hit"):
        yield changed.removeprefix("attack."), {}
    elif changed == "extra_attack":
        weapons = (one for one in creature.attacks.values() if one.bonus is not None and one.cost == "action")
        if weapon := next((one for one in weapons if one == one.unlimited() and "spell" not in one.tags), None):
            yield "hasted_attack", {"when": "turn_end", "if": "extra_attack", "does": [weapon.name], "optional": True}


def meets(creature: Any, word: str, other: Any) -> bool | None:
    if slots := re.fullmatch(r"no_(\d.._slots)", word):
        is_out: bool = creature.left_of(slots[1]) <= 0
        return is_out
    if not word.startswith("target_is_"):
        return None
    return other is not None and _is(other, word.removeprefix("target_is_"), creature)


def _is(other: Any, what: str, creature: Any) -> Any:
    if what in SIZES:
        return other.size_rank == SIZES.index(what)
    if what == "wounded":
        return other.hp < other.full_hp
    if what == "self":
        return other.identity == creature.identity
    return getattr(other, f"is_{what}") if what in _STATES else other.is_any_of(frozenset({what}))
