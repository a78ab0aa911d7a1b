"""Exact odds: of one attack, and of how many rounds of it drop the target."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

from thwack.engine.batch.outcomes import DEEPER, Depth
from thwack.engine.odds import report
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.left_out import LeftOut, left_out_of
from thwack.engine.odds.one_attack import OneAttack
from thwack.engine.odds.rounds_to_drop import RoundsToDrop
from thwack.engine.odds.study import SMALL_PART, Study
from thwack.errors import LimitError

__all__ = ["AttackOdds", "DamageOdds", "Duel", "RoundsToDrop"]

MAIN_EVENTS = ("hit", "critical", "out")


class DamageOdds(NamedTuple):
    """One attack's damage, misses included."""

    mean: float
    pmf: dict[int, float]


class AttackOdds:
    """Everything that an attack could do. Rounds to drop and an action's totals are worked out on first use."""

    def __init__(self, duel: Duel, study: Study | None = None, place: int = 0) -> None:
        """A duel that is studied with others gives its `place` among them."""
        self.duel, self._study, self._place = duel, study or Study([duel]), place
        if study is None and duel.is_one_strike:
            self._study.attack(place)  # So that a missing field is reported here.

    @property
    def hit(self) -> float:
        return self._chance("hit")

    @property
    def critical(self) -> float:
        return self._chance("critical")

    @property
    def out(self) -> float:
        """The chance that this one attack puts the target out."""
        return self._chance("out")

    @property
    def chances(self) -> dict[str, float]:
        """The chance of each other thing that the system's players would ask about."""
        return {name: self._chance(name) for name in self._events if name not in MAIN_EVENTS}

    @cached_property
    def damage(self) -> DamageOdds:
        attack, place = self._attack
        possible = attack.chances[:, place] > 0
        damages, chances = attack.damages[possible], attack.chances[possible, place]
        return DamageOdds(float(damages @ chances), dict(zip(damages.tolist(), chances.tolist(), strict=True)))

    @property
    def rounds_to_drop(self) -> RoundsToDrop:
        return self._rounds[0]

    @property
    def truncated(self) -> float:
        """At most this much of a round's probability was left out, by cutting explosions and far tails short."""
        return max(self._attack[0].left_out, self._rounds[1])

    @property
    def left_out(self) -> list[LeftOut]:
        """The features that it does not count."""
        return left_out_of(self.duel)

    def is_certain(self, event: str) -> bool:
        """Whether the event's chance is truly 0 or 1, and does not merely round to it."""
        if all(self._events[event]):
            return False
        return not self._tails_show(lambda sketch: all(_events_of(sketch, 0).get(event, (0,))))

    @property
    def damage_is_certain(self) -> bool:
        return len(self.damage.pmf) == 1 and not self._tails_show(_varies)

    def _chance(self, event: str) -> float:
        happens, fails = self._events[event]
        return happens / (happens + fails)

    @cached_property
    def _events(self) -> dict[str, tuple[float, float]]:
        return _events_of(*self._attack)

    @cached_property
    def _attack(self) -> tuple[OneAttack, int]:
        attack, place = self._study.attack(self._place)
        if attack.left_out and not _varies(attack, place) and self._tails_show(_varies):
            with suppress(LimitError):
                for depth in DEEPER:
                    attack, place = Study([self.duel], depth).attack(0)
                    if attack.left_out < SMALL_PART * sum(sorted(attack.chances[:, place])[:-1]):
                        break
        return attack, place

    def _tails_show(self, something: Callable[[OneAttack], bool]) -> bool:
        """Whether it may be so in the tails that were cut off."""
        try:
            return bool(self._study.attack(self._place)[0].left_out) and something(self._sketch)
        except LimitError:
            return True

    @cached_property
    def _sketch(self) -> OneAttack:
        return Study([self.duel], Depth(sketch=True)).attack(0)[0]

    @cached_property
    def _rounds(self) -> tuple[RoundsToDrop, float]:
        return self._study.rounds_to_drop(self._place)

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
            "rounds_to_drop": self.rounds_to_drop.to_dict(),
            "truncated": self.truncated,
            "left_out": [one._asdict() for one in self.left_out],
        }

    def plot(self, path: str | PathLike[str]) -> None:
        """Write the damage and the rounds to drop as a PNG or SVG file."""
        report.plot(self, path)

    def __str__(self) -> str:
        return report.report(self)

    def __repr__(self) -> str:
        return f"<AttackOdds of {report.title(self)}>"


def _events_of(attack: OneAttack, place: int) -> dict[str, tuple[float, float]]:
    """The weight for and against each event."""
    columns = (part[:, place].tolist() for part in (attack.happens, attack.fails, attack.asked))
    return {name: (yes, no) for name, yes, no, asked in zip(attack.events, *columns, strict=True) if asked}


def _varies(attack: OneAttack, place: int = 0) -> bool:
    return int((attack.chances[:, place] > 0).sum()) > 1
