"""An attack's odds, as a program asks for them and as a player reads them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, TypedDict

from thwack.display.shapes import shaped
from thwack.display.text import histogram, percent, table, with_bars
from thwack.engine.batch.outcomes import DEEPER, Depth
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.large_numbers import ASTRONOMIC, amount
from thwack.engine.odds.left_out import LeftOut, left_out_in_words, left_out_of
from thwack.engine.odds.one_attack import OneAttack
from thwack.engine.odds.rounds_to_drop import RoundsToDrop
from thwack.engine.odds.similar_duels import similar_groups
from thwack.engine.odds.study import SMALL_PART, Study
from thwack.engine.rules.table import count, spoken
from thwack.errors import LimitError

MAIN_EVENTS = ("hit", "critical", "out")
MOST_ROUNDS_SHOWN = 12
MAIN_LABELS = {"hit": "Hit", "critical": "Critical", "out": "Out in one attack"}


class DamageOdds(NamedTuple):
    """One attack's damage, misses included."""

    mean: float
    pmf: dict[int, float]


class AttackOddsShape(TypedDict):
    """Each chance is from 0 to 1."""

    attacker: str
    attack: str
    target_name: str
    hit: float
    critical: float
    out: float
    """The chance that this one attack puts the target out."""
    chances: dict[str, float]
    """The other chances that its system names."""
    damage: DamageOdds
    rounds_to_drop: RoundsToDrop
    truncated: float
    """The chance of the outcomes that were too rare to follow."""
    left_out: list[LeftOut]
    """The features that do not count in it."""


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
        duel, (mean, pmf) = self.duel, self.damage
        names = {"attacker": duel.attacker.name, "attack": duel.attack.name, "target_name": duel.target.name}
        damage = {"mean": mean, "pmf": dict(zip(map(str, pmf), pmf.values(), strict=True))}
        return shaped(AttackOddsShape, self, **names, damage=damage, rounds_to_drop=self.rounds_to_drop.to_dict())

    def plot(self, path: str | PathLike[str]) -> None:
        """Write the damage and the rounds to drop as a PNG or SVG file."""
        from thwack.display.plot import chance_axes, draw_distributions, figure

        cdf = self.rounds_to_drop.cdf
        shown = [
            0.0,
            *cdf[: max(next(index for index, chance in enumerate(cdf) if chance >= cdf[-1] * 0.999) + 2, 5)],
        ]
        with figure(path, title=title(self), panels=2) as (damage, rounds):
            draw_distributions(damage, {"Damage": self.damage.pmf}, x_label="Damage from one attack, misses included")
            damage.set_title(f"Mean damage {amount(self.damage.mean)}")
            rounds.step(range(len(shown)), shown, where="post", marker="o" if len(shown) < 40 else "", markersize=4)
            rounds.set_title(outlook(self.rounds_to_drop).capitalize())
            chance_axes(rounds, x_label="Round", y_label="Chance to be out by then")

    def __str__(self) -> str:
        sections = [
            headline(self),
            table((), shown_chances(self).items()),
            "Damage\n" + histogram(self.damage.pmf, lowest_apart=0 in self.damage.pmf, certain=self.damage_is_certain),
            _rounds(self),
            "\n".join(left_out_in_words(self.left_out)),
        ]
        return "\n\n".join(filter(None, sections))

    def __repr__(self) -> str:
        return f"<AttackOdds of {title(self)}>"


def _events_of(attack: OneAttack, place: int) -> dict[str, tuple[float, float]]:
    """The weight for and against each event."""
    columns = (part[:, place].tolist() for part in (attack.happens, attack.fails, attack.asked))
    return {name: (yes, no) for name, yes, no, asked in zip(attack.events, *columns, strict=True) if asked}


def _varies(attack: OneAttack, place: int = 0) -> bool:
    return int((attack.chances[:, place] > 0).sum()) > 1


def odds_of_similar(duels: Sequence[Duel]) -> Iterator[tuple[int, AttackOdds]]:
    """Each duel's index and its odds, worked out on first use. Those that differ only in whole numbers share that work.

    They come in the order that lets finished work be forgotten, so ask each all that you need before the next.
    """
    for group in similar_groups(duels):
        study = Study(list(group.values()))
        yield from ((index, AttackOdds(duels[index], study, place)) for place, index in enumerate(group))


# In words


def title(odds: AttackOdds) -> str:
    return f"{odds.duel.attacker.name}'s {odds.duel.attack.name} on {odds.duel.target.name}"


def shown_chances(odds: AttackOdds) -> dict[str, str]:
    """The chance of each thing that can happen, by its label."""
    chances = {"hit": odds.hit, "critical": odds.critical, "out": odds.out} | odds.chances
    shown = {name: percent(chance, certain=odds.is_certain(name)) for name, chance in chances.items()}
    return {
        MAIN_LABELS.get(name) or spoken(name).capitalize(): chance
        for name, chance in shown.items()
        if chance != "0%" or name in ("hit", "out")
    }


def outlook(rounds: RoundsToDrop) -> str:
    if rounds.mean is not None and rounds.mean < ASTRONOMIC:
        return f"drops in {amount(rounds.mean)} rounds on average"
    if rounds.mean is not None:
        average = f"(about {amount(rounds.mean)} rounds on average)"
        if rounds.cdf[-1] < 0.0001:
            return f"practically never drops {average}"
        soon = f"{percent(rounds.cdf[-1], certain=False)} to drop within {count(len(rounds.cdf), 'round')}"
        return f"{soon}, but may last practically for ever {average}"
    if not any(rounds.cdf) and rounds.never == 1:
        return "never drops"
    return f"{percent(rounds.never, certain=False)} never to drop"


def headline(odds: AttackOdds) -> str:
    hit = percent(odds.hit, certain=odds.is_certain("hit"))
    return f"{title(odds)}: {hit} to hit, {amount(odds.damage.mean)} damage an attack, {outlook(odds.rounds_to_drop)}"


def _rounds(odds: AttackOdds) -> str:
    rounds = odds.rounds_to_drop
    median = ""
    if rounds.median:
        is_large = rounds.median >= ASTRONOMIC
        length = f"about {amount(rounds.median)} rounds" if is_large else count(int(rounds.median), "round")
        median = f" (median {length})"
    if rounds.cdf[-1] < 0.0001:
        return f"Rounds to drop{median}\nUnder 0.01% within {count(len(rounds.cdf), 'round')}" if median else ""
    final = 1 - rounds.never if len(rounds.cdf) < 1000 else rounds.cdf[-1]
    first = next(index for index, chance in enumerate(rounds.cdf) if chance >= final / 1000)
    last = next(index for index, chance in enumerate(rounds.cdf) if chance >= final * 0.99)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100) if (last - first) // step < MOST_ROUNDS_SHOWN)
    numbers = range(-(-(first + 1) // step) * step, min(last + step, len(rounds.cdf)) + 1, step)
    chances = [rounds.cdf[number - 1] for number in numbers]
    rows = [
        (
            f"by round {number:>{len(str(numbers[-1]))}}",
            percent(chance, certain=number == 1 and odds.is_certain("out")),
        )
        for number, chance in zip(numbers, chances, strict=True)
    ]
    bars = with_bars([*table((), rows).splitlines(), ""], [*chances, 1.0])[:-1]
    return "\n".join([f"Rounds to drop{median}", *bars])
