"""The fields that are shorthand for a feature, and the words that an `if` may use in this game."""

from collections.abc import Mapping
from typing import Any

from thwack.engine import rule
from thwack.engine.fields.names import fold
from thwack.systems._5e import creature
from thwack.systems._5e.conditions import CONDITIONS, having
from thwack.systems._5e.data import read_data
from thwack.systems._5e.kinds import ABILITY_NAMES, CREATURE_TYPES, SIZES

FLAGS = ("evasion", "magic_resistance", "pack_tactics", "undead_fortitude")
_STATES = ("wounded", "dying", "self", "character")
WORDS = (
    "weapon|melee_weapon|ranged_weapon|finesse|precise|heavy|light|unarmed|monk|beast|strength|nimble|off_hand",
    "graze|cleave|silvered|adamantine|with_strength|hand_to_hand|has_first_hit|no_field|trick",
    "spell|cantrip|evocation|darts|subtle|extended|reoverchanneled|palm|healing|with_a_slot|bonus_action|by_reaction",
    "rolled|critical|natural_20|saved|rider|concentration|from_attack|deadly|radiant_damage|raging",
    *CONDITIONS,
    f"({'|'.join(ABILITY_NAMES)})_save",
    f"against_({'|'.join(CONDITIONS)})",
    f"target_is_({'|'.join((*CREATURE_TYPES, *SIZES, *_STATES))})",
    r"no_(\d(st|nd|rd|th)_slots|focus|inspiration|sorcery_points|wild_shapes)",
)


class Creature(creature.Creature):
    @rule(
        "5e.first_hit", "game", text="An attack's `first_hit` joins the first hit in each turn, of all that have one."
    )
    @rule(
        "5e.magic_resistance",
        "game",
        text="A creature with `magic_resistance` has advantage on saves against a `magical` attack and its rider.",
        rulings="It does not help with `save_ends`.",
    )
    @rule(
        "5e.pack_tactics",
        "game",
        text="One with `pack_tactics` has advantage while an ally that can act is within 5 feet of its target.",
        rulings="With no field, any such ally is near enough.",
    )
    @rule("5e.smite", "game", rulings="Thwack smites on the first hit that it can, with its highest slot.")
    def natural_features(self) -> Mapping[str, Mapping[str, Any]]:
        """A smite is cast as a melee attack hits, for a bonus action and a slot. Its dice join the attack's, so a
        critical hit doubles them. An attack's `smites` are cast without asking.
        """
        attacks = self.attacks.values()
        has = {name: getattr(self, name) for name in (*FLAGS, "legendary_resistance")}
        has["regeneration"] = self.regeneration or self.regenerates_at_zero
        has["first_hit"] = any(attack.first_hit for attack in attacks)
        features: dict[str, Mapping[str, Any]] = {name: {} for name in has if has[name]}
        for name in dict.fromkeys(name for attack in attacks for name in attack.smites):
            smite, weapons = self.attack_named(name), [fold(one.name) for one in attacks if name in one.smites]
            price = {"cost": "extra", "spends": dict(smite.spends), "unasked": True}
            damage = {"attack.damage": str(smite.damage or 0)}
            features[f"smiting_with_{fold(name)}"] = {"when": "hits", "if": weapons, "add": damage, **price}
        return features

    def features_for_a_change(self, key: str) -> Mapping[str, Mapping[str, Any]]:
        if key in FLAGS:
            return {key: {"if": " and ".join(filter(None, (key, read_data("features")[key].get("if"))))}}
        if key in ("regeneration", "attack.first_hit"):
            return {key.removeprefix("attack."): {}}
        for one in self.attacks.values() if key == "extra_attack" else ():
            if one.bonus is not None and one.cost == "action" and one == one.unlimited() and "spell" not in one.tags:
                return {"hasted_attack": {"when": "turn_end", "if": key, "does": [one.name], "optional": True}}
        return {}

    def meets(self, word: str, used: Any, other: Any) -> Any:
        if word == "raging":
            return self.bears(having("is_a_rage"))
        if word.startswith("no_") and (word[3:] in self.counters or word.endswith("_slots")):
            return self.left_of(word[3:]) <= 0
        if not word.startswith("target_is_"):
            return None
        return other is not None and self._finds(other, word.removeprefix("target_is_"))

    def _finds(self, other: Any, what: str) -> Any:
        if what in SIZES:
            return other.size_rank == SIZES.index(what)
        if what == "wounded":
            return other.hp < other.full_hp
        if what == "self":
            return other.identity == self.identity
        return getattr(other, f"is_{what}") if what in _STATES else other.is_any_of({what})
