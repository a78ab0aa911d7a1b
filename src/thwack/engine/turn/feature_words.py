"""What a feature does, or would do, in words."""

from collections.abc import Iterator
from typing import Any

from thwack.display.text import listed
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import MOMENTS
from thwack.engine.rules.table import Table, said, spoken
from thwack.engine.turn.feature_keys import keys_of

MOST_LISTED = 8
TURNING = {"misses": "the miss into a hit", "hit_by": "the hit into a miss", "fails_save": "the failure into a success"}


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
            if key in feature.unspoken or (raw is True and key.rpartition(".")[2] == feature.name):  # Its name says so.
                continue
            if key.startswith("attack.") and isinstance(raw, dict):  # The rule that reads it says what it did.
                continue
            phrases.append(change_in_words(verb, key + " against it" * (changes is feature.common.against), raw))
    return phrases


def change_in_words(verb: str, key: str, raw: object) -> str:
    if isinstance(raw, dict) and raw:  # Of `defenses`, `armor` is the armor defense.
        return ", ".join(change_in_words(verb, f"{entry} {key.removesuffix('s')}", its) for entry, its in raw.items())
    words, value = spoken(key).replace(".", " "), said(raw)
    if verb == "add" and isinstance(raw, list):
        return f"{words} {listed([spoken(said(one)) for one in raw], MOST_LISTED)}"
    sign = "is " if verb == "set" else "" if value[:1] in "+-" else "+"
    return words if raw is True else f"{words} {sign}{value}"


def would(moment: str, feature: Effect) -> str:
    """What it could do, with no word of the other's numbers."""
    common, title = feature.common, feature.in_words.capitalize()
    is_sure = not (common.rerolls or common.attack or feature.added_to_roll() or feature.has_a_rule_of_its_own)
    if MOMENTS[moment].judged_again and feature.changes_the_roll:
        doing = f"turn {TURNING[moment]}"
    else:
        ways = (*(key.in_words() for key in keys_of(feature)), *_other_ways(moment, feature), feature.could_do())
        doing = " and ".join(filter(None, ways))
    return f"{title} {'would' if is_sure else 'could'} {doing}" if doing else f"{title} can be used"


def _other_ways(moment: str, feature: Effect) -> Iterator[str]:
    """What it does to the attack under way, and the attacks that it makes."""
    common = feature.common
    if common.cancels:
        yield "keep it standing" if moment == "dropping" else "stop it"
    elif "damage" not in common.attack and isinstance(risk := common.attack.get("inflicts"), str):
        yield f"try to inflict {spoken(risk)}"
    elif feature.makes_attacks:
        yield f"attack with {listed(common.does, MOST_LISTED)}" if common.does else "make an attack"
    if moment == "hits" and (more_damage := feature.add.get("attack.damage")):
        yield f"add {more_damage} damage"
    elif not (feature.makes_attacks or common.inflicts) and (changes := changes_in_words(feature)):
        yield f"give {', '.join(changes)}"
