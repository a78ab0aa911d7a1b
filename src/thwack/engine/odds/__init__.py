"""Exact odds: of one attack, and of how many rounds of it drop the target."""

from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

from thwack.engine.batch.exact import Remembered
from thwack.engine.batch.outcomes import DEEPEST, Depth
from thwack.engine.odds import report
from thwack.engine.odds.chain import find_chain
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.one_attack import OneAttack, weigh_attack
from thwack.engine.odds.rounds import Rounds
from thwack.engine.odds.waiting import wait_for_drop

__all__ = ["AttackOdds", "DamageOdds", "Duel", "RoundsToDrop"]

MAIN_EVENTS = ("hit", "critical", "out")
LONGEST_SHALLOW_FIGHT = 1e6
"""Past this many rounds, the tails that are usually cut could be a good part of all the harm done."""


class DamageOdds(NamedTuple):
    """One attack's damage, misses included."""

    mean: float
    pmf: dict[int, float]


class RoundsToDrop(NamedTuple):
    """A round is the attack, then the target's turn. `cdf[i]` is the chance that it is out after i + 1."""

    mean: float | None
    median: int | None
    cdf: list[float]
    never: float


class AttackOdds:
    """Everything that an attack could do. Rounds to drop are worked out when first asked for."""

    def __init__(self, duel: Duel) -> None:
        self.duel = duel
        self._remembered: Remembered = {}
        self._attack = weigh_attack(duel, Depth(), self._remembered)
        events = {name: event.chance for name, event in self._attack.events.items()}
        self.hit, self.critical, self.out = (events.pop(name) for name in MAIN_EVENTS)
        self.chances: dict[str, float] = events
        """The chance of each other thing that the system's players would ask about."""

    @cached_property
    def damage(self) -> DamageOdds:
        damages, chances = self._attack.damages, self._attack.chances
        return DamageOdds(float(damages @ chances), dict(zip(damages.tolist(), chances.tolist(), strict=True)))

    @property
    def rounds_to_drop(self) -> RoundsToDrop:
        return self._rounds[0]

    @property
    def truncated(self) -> float:
        """At most this much of a round's probability was left out, by cutting explosions and far tails short."""
        return max(self._attack.left_out, self._rounds[1])

    def is_certain(self, event: str) -> bool:
        """Whether the event's chance is truly 0 or 1, and does not merely round to it."""
        if self._attack.events[event].in_doubt:
            return False
        return not (self._attack.left_out and self._far_attack.events[event].in_doubt)

    @cached_property
    def _far_attack(self) -> OneAttack:
        return weigh_attack(self.duel, Depth(far=True), {})

    @cached_property
    def _rounds(self) -> tuple[RoundsToDrop, float]:
        if self.duel.target.out:
            return RoundsToDrop(1.0, 1, [1.0], 0.0), 0.0
        answer, left_out = self._follow(Depth(), self._remembered)
        if not left_out:
            return answer, left_out
        if answer.mean is None:
            if self._follow(Depth(far=True), {})[0].never < answer.never - 1e-9:
                return self._follow(DEEPEST, {})
        elif answer.mean > LONGEST_SHALLOW_FIGHT:
            return self._follow(Depth(Depth().cutoff / answer.mean), {})
        return answer, left_out

    def _follow(self, depth: Depth, remembered: Remembered) -> tuple[RoundsToDrop, float]:
        rounds = Rounds(self.duel, depth, remembered)
        never, mean, median, cdf = wait_for_drop(find_chain(rounds))
        return RoundsToDrop(mean, median, cdf, never), rounds.left_out

    def to_dict(self) -> dict[str, Any]:
        return {
            "attacker": self.duel.attacker.name,
            "attack": self.duel.attack.name,
            "target_name": self.duel.target.name,
            "hit": self.hit,
            "critical": self.critical,
            "out": self.out,
            "chances": dict(self.chances),
            "damage": {
                "mean": self.damage.mean,
                "pmf": {str(damage): p for damage, p in self.damage.pmf.items()},
            },
            "rounds_to_drop": self.rounds_to_drop._asdict(),
            "truncated": self.truncated,
        }

    def plot(self, path: str | PathLike[str]) -> None:
        """Write the damage and the rounds to drop as a PNG or SVG file."""
        report.plot(self, path)

    def __str__(self) -> str:
        return report.report(self)

    def __repr__(self) -> str:
        return f"<AttackOdds of {report.title(self)}>"
