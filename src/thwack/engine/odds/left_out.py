"""The features that a duel's odds do not count, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from thwack.display.text import listed
from thwack.engine.odds.duel import Duel, DuelEncounter
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import OF_THE_ATTACKER
from thwack.engine.rules.table import spoken
from thwack.engine.turn.features import features_of, is_an_aura

OF_A_TURN = {"turn_start", "turn_end"}
OF_A_FIELD = {"foe_leaves", "foe_enters"}
OF_NO_ROLL = {*OF_A_FIELD, "using", "helping"}
OF_ALLIES = ("ally_near_target", "ally_down")
MOST_NAMED = 8

REASONS = {
    "not_named": "unless named with --feature",
    "strikes_back": "as the target does not strike back",
    "third_creature": "as that takes a third creature",
    "field": "as nobody moves",
}


class LeftOut(NamedTuple):
    name: str
    feature: str
    reason: str
    """`not_named`, `strikes_back`, `third_creature` or `field`."""


def left_out_of(duel: Duel) -> list[LeftOut]:
    two = (duel.attacker, duel.target)
    found = [
        LeftOut(owner.name, feature.name, reason)
        for owner, is_attacker in zip(two, (True, False), strict=True)
        for feature, _ in features_of(owner, lambda feature: bool(feature.common.moments or feature.common.only_if))
        if (reason := _reason(duel, owner, feature, is_attacker=is_attacker))
    ]
    sides = {one.side for one in two if one.side}
    for other in duel.roster.values():
        if other.has_features and other.common.count and all(other.name != one.name for one in two):
            auras = (aura for aura, _ in features_of(other, is_an_aura) if aura.serves_allies or not duel.in_fight)
            reaching = (aura for aura in auras if other.side in sides or aura.common.on == "foes")
            found += (LeftOut(other.name, aura.name, "third_creature") for aura in reaching)
    return found


def _reason(duel: Duel, owner: Creature, feature: Effect, *, is_attacker: bool) -> str:
    """Empty if it counts, or has no part in this one's role."""
    moments = set(feature.common.moments)
    if moments and moments <= OF_A_FIELD:
        return "field"
    if not _has_a_part(feature, is_attacker=is_attacker):
        return ""
    if feature.makes_attacks and not is_attacker and not feature.common.cancels:
        return "strikes_back"
    ways = feature.common.only_if
    needs_an_ally = ways and all(any(one.name in OF_ALLIES and not one.negated for one in way) for way in ways.ways)
    if needs_an_ally and not DuelEncounter((duel.attacker, duel.target), duel).count(owner, "allies", "able"):
        return "third_creature"
    counts = feature.counts_unnamed or (owner.name, feature.name) in duel.features
    return "" if counts or duel.by_tactics or feature.common.by_hand else "not_named"


def _has_a_part(feature: Effect, *, is_attacker: bool) -> bool:
    if not (moments := set(feature.common.moments)):
        return any(feature.changes_to(attacks=True)) == is_attacker
    return any(moment in OF_A_TURN or (moment in OF_THE_ATTACKER) == is_attacker for moment in moments - OF_NO_ROLL)


def left_out_in_words(left_out: list[LeftOut], *, typed: bool = True) -> Iterator[str]:
    """A sentence for each reason. What can be named is written as it is `typed`."""
    for reason, why in REASONS.items():
        its = dict.fromkeys(one[:2] for one in left_out if one.reason == reason)
        if reason == "not_named" and typed:
            names = [f"{name}.{feature}" for name, feature in its]
        else:
            names = [f"{name}'s {spoken(feature)}" for name, feature in its]
            why = "as that is a choice, or runs out" if reason == "not_named" else why
        if names:
            yield f"Left out, {why}: {listed(names, MOST_NAMED)}."
