"""Tactics for an attacker that has none of its own, against a target that does not strike back."""

import math
import re
from collections.abc import Sequence

from thwack.engine.odds import Duel
from thwack.engine.odds.damage_by_round import damage_by_round
from thwack.engine.planning import own_tactics
from thwack.engine.turn.limits import use_of
from thwack.errors import LimitError

LONGEST_FIGHT = 4
"""In rounds. What pays off later than this is not worth a turn."""
WORTH_IT = 1.001


def with_best_tactics(duel: Duel, rounds: int | None = None) -> Duel:
    """Rage, a mark or a lasting spell goes first if that adds to its damage. What only defends it is left out.

    Damage is counted over so many `rounds`, or else for as long as the target would last.
    """
    attacker = duel.attacker
    if not duel.by_tactics or attacker.common.tactics is not None or "tactics" in attacker._replaced:
        return duel
    if not duel.target.gauges() or not (openings := _openings(duel)):
        return duel
    best = [tactic.text for tactic, use in own_tactics(duel).entries if use.attacks()]

    def playing(tactics: Sequence[str]) -> Duel:
        return duel._replace(attacker=attacker.but(tactics=tuple(tactics)))

    try:
        by_round = damage_by_round(playing(best), rounds or LONGEST_FIGHT)
        if rounds is None:
            rounds = min(math.ceil(duel.target.common.health()[0] / max(by_round[0], 1)), LONGEST_FIGHT)
        most = sum(by_round[:rounds])
        for opening in openings:
            tried = list(dict.fromkeys([*opening, *best]))
            if tried != best and (damage := sum(damage_by_round(playing(tried), rounds))) > WORTH_IT * most:
                best, most = tried, damage
    except LimitError:
        return duel
    return playing(best)


def _openings(duel: Duel) -> list[list[str]]:
    """Each thing whose effect may pay off later, with whatever needs that. Of a spell's levels, only the last."""
    attacker, effects = duel.attacker, duel.house.defined_effects
    found: dict[str, list[str]] = {}
    for name, usable in attacker.usable().items():
        cost = usable.common.cost
        if cost not in ("action", "extra", "free") or usable.is_played_by_hand() or usable.common.needs:
            continue
        use = use_of(attacker, usable, effects)
        uses = (use, *use.entries)
        leaves = {effect for one in uses for effect in one.usable.effects_named()}
        if leaves and (cost != "action" or any(one.sustained for one in uses)):
            later = [one for one in attacker.usable().values() if one.common.needs in leaves]
            attacking = (one.name for one in reversed(later) if use_of(attacker, one, effects).attacks())
            found[re.sub(r" \d$", "", name)] = [name, *attacking]
    return list(found.values())
