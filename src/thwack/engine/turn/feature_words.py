"""What a feature does, or would do, in words."""

from typing import Any

from thwack.display.text import listed
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import JUDGED_AGAIN, Effect
from thwack.engine.rules.table import Table, said, spoken

MOST_LISTED = 8


def tell(table: Table[Any], owner: Creature, feature: Effect, verb: str, when: Any) -> None:
    def explanation() -> str:
        changes = ", ".join(changes_in_words(feature))
        return f"{owner.name} {verb} {feature.in_words}{': ' * bool(changes)}{changes}."

    table.explain("turn.feature", explanation, when=not feature.explains_itself and when, secret=feature.secret)


def changes_in_words(feature: Effect) -> list[str]:
    """`ac +2`, `attack damage +1d8`."""
    phrases = []
    for verb, changes in (("set", feature.set), ("add", feature.add), ("set", feature.common.against)):
        for key, raw in changes.items():
            if key in feature.unspoken:
                continue
            if key.startswith("attack.") and isinstance(raw, dict):  # The rule that reads it says what it did.
                continue
            phrases.append(change_in_words(verb, key + " against it" * (changes is feature.common.against), raw))
    return phrases


def change_in_words(verb: str, key: str, raw: object) -> str:
    words, value = spoken(key).replace(".", " "), said(raw)
    if verb == "add" and isinstance(raw, list):
        return f"{words} {listed([spoken(said(one)) for one in raw], MOST_LISTED)}"
    sign = "is " if verb == "set" else "" if value[:1] in "+-" else "+"
    return words if raw is True else f"{words} {sign}{value}"


def would(moment: str, feature: Effect) -> str:
    """What it could do, with no word of the other's numbers."""
    common = feature.common
    is_sure = not (common.rerolls or common.attack or feature.added_to_roll() or feature.has_a_rule_of_its_own)
    if moment in JUDGED_AGAIN and feature.changes_the_roll:
        turn = {
            "misses": "the miss into a hit",
            "hit_by": "the hit into a miss",
            "fails_save": "the failure into a success",
        }
        return f"{title(feature)} {'would' if is_sure else 'could'} turn {turn[moment]}"
    is_a_change = not (feature.makes_attacks or common.inflicts)
    risk = None if "damage" in common.attack else common.attack.get("inflicts")
    attacking = f"attack with {listed(common.does, MOST_LISTED)}" if common.does else "make an attack"
    attacking = f"try to inflict {spoken(risk)}" if isinstance(risk, str) else attacking
    more_damage = feature.add.get("attack.damage") if moment == "hits" else None
    ways = {
        "halve the damage" if common.reduces == "half" else "lessen the damage": common.reduces is not None,
        "keep it standing" if moment == "dropping" else "stop it": common.cancels,
        attacking: feature.makes_attacks and not common.cancels,
        f"add {more_damage} damage": more_damage,
        f"give {', '.join(changes_in_words(feature))}": is_a_change and not more_damage and changes_in_words(feature),
        f"give it the effect {spoken(common.grants or '')}": common.grants,
        f"inflict {spoken(common.inflicts or '')}": common.inflicts,
        "heal": feature.heal is not None,
        feature.could_do(): feature.could_do(),
    }
    doing = " and ".join(way for way, does in ways.items() if does)
    return f"{title(feature)} {'would' if is_sure else 'could'} {doing}" if doing else f"{title(feature)} can be used"


def title(feature: Effect) -> str:
    return feature.in_words.capitalize()
