"""The tactics that an attacker has in the odds: its roster's, or its best against that one target first."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from thwack.engine.odds.attack_odds import AttackOdds
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.large_numbers import log10_of
from thwack.engine.odds.several_attacks import damage_by_round
from thwack.engine.rules.actions import CreatureAction, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.system import House, System
from thwack.engine.rules.tactics import Tactic, read_tactic, split_targeting
from thwack.engine.turn.features import held_back_by
from thwack.engine.turn.limits import use_of
from thwack.engine.turn.scene import Tactics
from thwack.errors import LimitError, RosterError

HARMLESS = -1e6
"""As a power of ten, the worth of an attack that can never drop its target, for each point of its damage."""
LONGEST_FIGHT = 4
"""In rounds. What pays off later than this is not worth a turn."""
WORTH_IT = 1.001


def own_tactics(duel: Duel) -> Tactics:
    """A duel's `plan`."""
    return tactics_for(duel.system, duel.house, duel.attacker, duel.target)


def tactics_for(system: System, house: House, creature: Creature, foe: Creature | None) -> Tactics:
    own, judge = creature.common.tactics, _Judge(system, house, creature, foe)
    nameable = creature.usable() if own is None else creature.nameable_in_tactics()
    read = (read_tactic(text, nameable) for text in (judge.sensible_tactics() if own is None else own))
    entries = tuple(
        (tactic, use_of(creature, judge.best_of(tactic), house.defined_effects))
        for tactic in read
        if not isinstance(tactic.action, Effect)
    )
    first, targeting = split_targeting(creature.common.targeting)
    usual, by_lot = "weakest" if creature.is_character else "random", targeting is None or bool(first)
    return Tactics(entries, targeting or usual, by_lot, own is None, held_back_by(creature), first)


class _Judge:
    """Weighs what a creature can do by how soon it would drop its foe, if it could be done every turn."""

    def __init__(self, system: System, house: House, creature: Creature, foe: Creature | None) -> None:
        self._system, self._house, self._creature = system, house, creature
        self._foe = None if foe is None or foe.out else foe

    def sensible_tactics(self) -> Iterator[str]:
        creature, effects = self._creature, self._house.defined_effects
        usable = [one for one in creature.usable().values() if one.common.cost not in ("reaction", "part")]
        usable = [one for one in usable if not one.is_played_by_hand()]
        harmful = [one for one in usable if use_of(creature, one, effects).attacks()]
        helpful = [one for one in usable if isinstance(one, CreatureAction) and one not in harmful]
        helpful.sort(key=lambda action: action.cost == "action")
        healing = [action for action in helpful if action.heal is not None]
        yield from (f"{action.name} if ally_down" for action in healing if action.on == "ally")
        # What leaves its action free is always worth doing.
        yield from (action.name + " if hurt" * (action in healing) for action in helpful if action.cost != "action")
        yield from (one.name for one in harmful if one.common.cost == "free")
        for cost in ("action", "extra", "legendary"):
            yield from self._best_first([one for one in harmful if one.common.cost == cost])
        if not any(one.common.cost == "action" and self._is_unlimited(one) for one in harmful):
            yield from (
                action.name + " if ally_hurt" * (action in healing) for action in helpful if action.cost == "action"
            )

    def _best_first(self, choices: list[Usable]) -> Iterator[str]:
        """Each that is better than the one to fall back on, and then that one."""
        done_by_others = {id(entry) for one in choices if self._is_unlimited(one) for entry in self._entries(one)}
        choices = [one for one in choices if id(one) not in done_by_others or not self._is_unlimited(one)]
        if len(choices) < 2 or self._foe is None:
            yield from (one.name for one in choices)
            return
        worth = self._shares(choices, self._foe)
        fallback = max(filter(self._is_unlimited, choices), key=lambda one: worth[one.name], default=None)
        best_first = sorted(worth, key=lambda name: -worth[name])
        yield from (name for name in best_first if fallback is None or worth[name] > worth[fallback.name])
        yield from [fallback.name] if fallback else []

    def best_of(self, tactic: Tactic) -> Usable:
        if not tactic.choices[1:] or self._foe is None:
            return tactic.action
        worth = self._shares(tactic.choices, self._foe)
        return max(tactic.choices, key=lambda one: worth[one.name])

    def _entries(self, one: Usable) -> list[Usable]:
        return [self._creature.usable_named(name) for name in one.does] if isinstance(one, CreatureAction) else []

    def _is_unlimited(self, one: Usable) -> bool:
        entries = self._entries(one)
        is_always_there = not (one.common.needs or one.common.target_if)
        return (
            is_always_there and one == one.common.unlimited() and (not entries or any(map(self._is_unlimited, entries)))
        )

    def _shares(self, choices: Sequence[Usable], foe: Creature) -> Mapping[str, float]:
        """The worth of each, where the best has 1."""
        rates = [self._rate(one, foe) for one in choices]
        # If any is past the limits of exact odds, they are all weighed by damage.
        exact = all(rate is not None for rate, _ in rates)
        logs = [max(rate, HARMLESS + damage) if exact and rate is not None else damage for rate, damage in rates]
        best = max(*logs, 2 * HARMLESS)
        return {one.name: round(10 ** (log - best), 9) for one, log in zip(choices, logs, strict=True)}

    def _rate(self, one: Usable, foe: Creature) -> tuple[float | None, float]:
        """The foes like this one that it drops in a round, and its mean damage, as powers of ten."""
        creature, damage = self._creature, -math.inf
        tireless = creature.but(attacks={name: attack.common.unlimited() for name, attack in creature.attacks.items()})
        try:
            odds = AttackOdds(Duel(self._system, self._house, tireless, one.common.unlimited(), foe))
            damage = log10_of(odds.damage.mean)
            rounds = odds.rounds_to_drop
        except RosterError:  # The foe lacks a field that it needs. If that is so for all, the odds will say so.
            return damage, damage
        except LimitError:
            return None, damage
        return log10_of(1 - rounds.never) - log10_of(rounds.mean or rounds.median or len(rounds.cdf)), damage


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
