"""The tactics that Thwack plays a creature by: its roster's, or sensible ones written here."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from thwack.engine.rules.actions import CreatureAction, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.house import House
from thwack.engine.rules.system import System
from thwack.engine.rules.tactics import Tactic, can_stand_for_each_other, read_tactic, split_targeting
from thwack.engine.turn.features import held_back_by
from thwack.engine.turn.limits import use_of
from thwack.engine.turn.scene import Tactics
from thwack.errors import LimitError, RosterError

ATTACK_CHOICES = ("best", "first")
HARMLESS = -1e6
"""As a power of ten, the worth of an attack that can never drop its target, for each point of its damage."""


class Orders(NamedTuple):
    """What a command says in place of a creature's roster."""

    using: str | None = None
    choose: str | None = None
    """`best` has Thwack write the tactics, and `first` uses the first attack."""
    targeting: str | None = None


def tactics_for(
    system: System,
    house: House,
    creature: Creature,
    foes: Sequence[Creature],
    *,
    on_players_side: bool,
    orders: Orders = Orders(),  # noqa: B008 - it cannot be changed
) -> Tactics:
    usable, own = creature.usable(), creature.common.tactics
    judge = _Judge(system, house, creature, foes)
    if orders.using:
        texts: Sequence[str] = [creature.usable_named(orders.using).name]
    elif orders.choose == "first":
        texts = list(creature.attacks)[:1]
    else:
        texts = list(judge.sensible_tactics()) if own is None or orders.choose else own
    entries = []
    nameable = creature.nameable_in_tactics() if texts is own else usable
    for tactic in (read_tactic(text, nameable) for text in texts):
        if isinstance(tactic.action, Effect):
            continue
        use = use_of(creature, judge.best_for_each_foe(tactic), house.defined_effects)
        # What the command names is used on the creature's own turn, whatever it costs.
        entries.append((tactic, use._replace(cost="action") if orders.using or orders.choose == "first" else use))
    first, targeting = split_targeting(orders.targeting or creature.common.targeting)
    usual, by_lot = "weakest" if on_players_side else "random", targeting is None or bool(first)
    return Tactics(tuple(entries), targeting or usual, by_lot, texts is not own, held_back_by(creature), first)


@lru_cache(maxsize=1024)
def _rates_like(*likeness: object) -> deque[tuple[object, tuple[float | None, float]]]:
    """The latest few that were worked out for such creatures, which cannot be hashed themselves."""
    return deque(maxlen=4)


class _Judge:
    """Weighs what a creature can do by how soon it would drop each foe, if it could be done every turn."""

    def __init__(self, system: System, house: House, creature: Creature, foes: Sequence[Creature]) -> None:
        self._system, self._house, self._creature = system, house, creature
        self._foes = sorted((foe for foe in foes if not foe.out), key=lambda foe: foe.name)
        self._alike: list[Creature] = []
        self._rates: dict[tuple[str, int], tuple[float | None, float]] = {}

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
        if len(choices) < 2 or not self._foes:
            yield from (one.name for one in choices)
            return
        by_foe = [self._shares(choices, foe) for foe in self._foes]
        worth = {one.name: sum(shares[one.name] for shares in by_foe) for one in choices}
        fallback = max(filter(self._is_unlimited, choices), key=lambda one: worth[one.name], default=None)

        def against(one: Usable | None, foes: int) -> float:
            return 0.0 if one is None else worth[one.name] * min(foes, self._catches(one))

        crowds = range(1, len(self._foes) + 1)
        for one in sorted(choices, key=lambda one: -against(one, crowds[-1])):
            better = [foes for foes in crowds if against(one, foes) > against(fallback, foes)]
            if better or fallback is None:
                yield one.name + f" if foes >= {min(better, default=1)}" * (min(better, default=1) > 1)
        if fallback is not None:
            alike = [fallback, *(one for one in choices if can_stand_for_each_other(fallback, one))]
            best = {max(alike, key=lambda one: shares[one.name]).name for shares in by_foe}
            yield " or ".join(dict.fromkeys(one.name for one in alike if one.name in best))

    def best_for_each_foe(self, tactic: Tactic) -> Usable:
        if not tactic.choices[1:]:
            return tactic.action
        best = {}
        for foe in self._foes:
            shares = self._shares(tactic.choices, foe)
            best[foe.name] = max(tactic.choices, key=lambda one: shares[one.name])
        return tactic.action.but(by_target=best)

    def _entries(self, one: Usable) -> list[Usable]:
        return [self._creature.usable_named(name) for name in one.does] if isinstance(one, CreatureAction) else []

    def _is_unlimited(self, one: Usable) -> bool:
        entries = self._entries(one)
        is_always_there = not (one.common.needs or one.common.target_if)
        return (
            is_always_there and one == one.common.unlimited() and (not entries or any(map(self._is_unlimited, entries)))
        )

    def _catches(self, one: Usable) -> int:
        attacks = use_of(self._creature, one, self._house.defined_effects).attacks()
        return min(attack.common.targets for attack in attacks)

    def _shares(self, choices: Sequence[Usable], foe: Creature) -> Mapping[str, float]:
        """The worth of each against one foe, where the best has 1."""
        rates = [self._rate(one, foe) for one in choices]
        # If any is past the limits of exact odds, they are all weighed by damage.
        exact = all(rate is not None for rate, _ in rates)
        logs = [max(rate, HARMLESS + damage) if exact and rate is not None else damage for rate, damage in rates]
        best = max(*logs, 2 * HARMLESS)
        return {one.name: round(10 ** (log - best), 9) for one, log in zip(choices, logs, strict=True)}

    def _rate(self, one: Usable, foe: Creature) -> tuple[float | None, float]:
        """The foes like this one that it drops in a round, and its mean damage, as powers of ten."""
        nameless = foe.but(name="", battle_place=None)
        if nameless not in self._alike:
            self._alike.append(nameless)
        key = (one.name, self._alike.index(nameless))
        if key not in self._rates:
            self._rates[key] = self._remembered_rate(one, foe, nameless)
        return self._rates[key]

    def _remembered_rate(self, one: Usable, foe: Creature, nameless: Creature) -> tuple[float | None, float]:
        """The lab asks about many battles that differ in little, such as a head count."""
        asked = self._house, self._creature.but(name="", battle_place=None), one, nameless
        known = _rates_like(self._system, one.name, self._creature.common.health(), foe.common.health())
        if (rate := next((rate for other, rate in list(known) if other == asked), None)) is None:
            known.append((asked, rate := self._work_out_rate(one, foe)))
        return rate

    def _work_out_rate(self, one: Usable, foe: Creature) -> tuple[float | None, float]:
        from thwack.engine.odds import AttackOdds, Duel  # NumPy is slow to import, and one attack needs no judging.
        from thwack.engine.odds.huge import log10_of

        creature, damage = self._creature, -math.inf
        tireless = creature.but(attacks={name: attack.common.unlimited() for name, attack in creature.attacks.items()})
        try:
            odds = AttackOdds(Duel(self._system, self._house, tireless, one.common.unlimited(), foe, falls_back=False))
            damage = log10_of(odds.damage.mean)
            rounds = odds.rounds_to_drop
        except RosterError:  # The foe lacks a field that it needs. If that is so for all, the fight will say so.
            return damage, damage
        except LimitError:
            return None, damage
        return log10_of(1 - rounds.never) - log10_of(rounds.mean or rounds.median or len(rounds.cdf)), damage
