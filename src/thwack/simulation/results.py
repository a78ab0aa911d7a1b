"""What many fights came to."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from os import PathLike
from typing import Any, NamedTuple

from thwack.display.fitting import fitted_table
from thwack.display.sheet import csv_text
from thwack.engine import Whole, count
from thwack.engine.batch.column import Array
from thwack.simulation.battle import Plan
from thwack.simulation.course import DRAW
from thwack.simulation.lineup import option
from thwack.simulation.replay import Replay

MOST_TRIALS = 1_000_000_000
Z = 1.959963984540054
"""95% of a normal distribution lies within this many standard deviations."""


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts of fights. They are whole numbers, so the order of adding them up changes nothing."""

    wins: Array
    downs: Array
    lengths: Counter[int]
    firsts: dict[int, int]
    """The number of the first fight that each side won, and of the first draw."""

    def __add__(self, other: "Tally") -> "Tally":
        """`other` holds later fights."""
        firsts = other.firsts | self.firsts
        return Tally(self.wins + other.wins, self.downs + other.downs, self.lengths + other.lengths, firsts)


class SideResult(NamedTuple):
    name: str
    creatures: list[str]
    targeting: str
    win: float
    interval: tuple[float, float]
    """The 95% confidence interval of `win`."""
    example: int | None
    """The number of a fight that it won, to replay."""


class CreatureResult(NamedTuple):
    name: str
    side: str
    down: float
    """The share of fights that end with it out."""
    interval: tuple[float, float]
    attacks: dict[str, str]
    """The attack that it uses on each foe."""


class Length(NamedTuple):
    """Of a fight, in rounds. A draw counts as the round limit."""

    mean: float
    interval: tuple[float, float]
    median: int
    pmf: dict[int, float]


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share, which stays honest near 0 and 1."""
    middle = (successes + Z * Z / 2) / (trials + Z * Z)
    half = Z * math.sqrt(successes * (trials - successes) / trials + Z * Z / 4) / (trials + Z * Z)
    return middle - half if successes else 0.0, middle + half if successes < trials else 1.0


def share(part: float) -> str:
    """A share of sampled fights, which are too few to earn a second decimal."""
    if part in (0, 1):
        return f"{part:.0%}"
    return "<0.1%" if part < 0.001 else ">99.9%" if part > 0.999 else f"{part:.1%}"


class Simulation:
    def __init__(self, plan: Plan, seed: int, tally: Tally) -> None:
        self._plan, self.seed, self.tally = plan, seed, tally
        battle, wins, downs = plan.battle, tally.wins.tolist(), tally.downs.tolist()
        names = [creature.name for creature in battle.creatures]
        self.trials = trials = tally.lengths.total()
        self.round_limit = battle.round_limit
        self.sides = [
            SideResult(
                side.name,
                [names[at] for at in side.members],
                side.targeting,
                won / trials,
                wilson(won, trials),
                tally.firsts.get(number),
            )
            for number, (side, won) in enumerate(zip(battle.sides, wins, strict=True))
        ]
        self.draw: float = (trials - sum(wins)) / trials
        self.draw_interval = wilson(trials - sum(wins), trials)
        self.draw_example = tally.firsts.get(DRAW)
        self.creatures = [
            CreatureResult(
                names[at],
                side.name,
                downs[at] / trials,
                wilson(downs[at], trials),
                {
                    names[foe]: attack.name
                    for foe in battle.foes(number)
                    if (attack := plan.attacks.get((plan.kinds[at], plan.kinds[foe])))
                },
            )
            for number, side in enumerate(battle.sides)
            for at in side.members
        ]
        self.rounds = _length(dict(sorted(tally.lengths.items())), trials)

    @property
    def margin(self) -> float:
        """Half the width of the widest interval of a side's wins."""
        return max(side.interval[1] - side.interval[0] for side in self.sides) / 2

    def replay(self, number: int | str = 1) -> Replay:
        """One of the fights, counted from 1, as a readable log."""
        return Replay(self._plan, self.seed, option("replay", Whole(1, MOST_TRIALS), number))

    @property
    def headline(self) -> str:
        best, second = sorted(self.sides, key=lambda side: -side.win)[:2]
        fights = count(self.trials, "fight")
        if not best.win:
            return f"Nobody wins in {count(self.round_limit, 'round')}: all of {fights} are draws"
        close = " (too close to call)" if best.interval[0] <= second.interval[1] else ""
        draws = f" and {share(self.draw)} are draws" if self.draw >= 0.01 else ""
        length = f"in {self.rounds.mean:.1f} rounds on average"
        return f"{share(best.win)} of {fights} go to {best.name}{close}{draws}, {length}"

    def to_dict(self) -> dict[str, Any]:
        def plainly(result: SideResult | CreatureResult | Length) -> dict[str, Any]:
            return result._asdict() | {"interval": list(result.interval)}

        return {
            "headline": self.headline,
            "trials": self.trials,
            "seed": self.seed,
            "sides": [plainly(side) for side in self.sides],
            "draw": self.draw,
            "draw_interval": list(self.draw_interval),
            "draw_example": self.draw_example,
            "round_limit": self.round_limit,
            "rounds": plainly(self.rounds) | {"pmf": {str(rounds): p for rounds, p in self.rounds.pmf.items()}},
            "creatures": [plainly(creature) for creature in self.creatures],
        }

    def to_csv(self) -> str:
        """A row for each measure, with its 95% interval."""
        rows = [
            *(("win", side.name, side.win, *side.interval) for side in self.sides),
            ("draw", "", self.draw, *self.draw_interval),
            ("rounds", "", self.rounds.mean, *self.rounds.interval),
            *(("down", creature.name, creature.down, *creature.interval) for creature in self.creatures),
        ]
        return csv_text(("measure", "of", "value", "low", "high"), rows)

    def plot(self, path: str | PathLike[str]) -> None:
        """Write the wins, the chances to go down and the fights' lengths as a PNG or SVG file."""
        from thwack.display.charts import draw_shares
        from thwack.display.plot import draw_distributions, figure

        wins = [(f"won by {side.name}", side.win, side.interval) for side in self.sides]
        draws = [("draw", self.draw, self.draw_interval)] if self.draw else []
        downs = [(f"{one.name} goes down", one.down, one.interval) for one in self.creatures]
        with figure(path, title=self.headline, panels=2) as (shares, lengths):
            draw_shares(shares, [wins + draws, downs])
            draw_distributions(lengths, {"Rounds": self.rounds.pmf}, x_label="Length of the fight, in rounds")

    def __str__(self) -> str:
        endings = [(side.name, side.win, side.interval, side.example) for side in self.sides]
        if self.draw:
            endings.append((f"draw after round {self.round_limit:,}", self.draw, self.draw_interval, self.draw_example))
        wins = [
            (name, share(won), _span(interval), f"fight {number}" if number else "")
            for name, won, interval, number in endings
        ]
        downs = [
            (one.name, one.side, share(one.down), ", ".join(dict.fromkeys(one.attacks.values())) or "none")
            for one in self.creatures
        ]
        lengths = self.rounds.pmf
        return "\n\n".join(
            [
                self.headline,
                fitted_table(("Side", "Wins", "95% interval", "Example"), wins),
                fitted_table(("Creature", "Side", "Goes down", "Attack"), downs),
                f"Rounds: median {self.rounds.median}, from {min(lengths)} to {max(lengths)}. Seed: {self.seed}."
                + " --rounds lets drawn fights go on longer." * (self.draw >= 0.01),
            ]
        )

    def __repr__(self) -> str:
        return f"<Simulation: {self.headline}>"


def _span(interval: tuple[float, float]) -> str:
    low, high = interval
    places = 1 if high - low > 0.002 else 2 if high - low > 0.0002 else 4
    return f"{low:.{places}%} to {high:.{places}%}"


def _length(lengths: dict[int, int], trials: int) -> Length:
    mean = sum(rounds * times for rounds, times in lengths.items()) / trials
    spread = sum((rounds - mean) ** 2 * times for rounds, times in lengths.items()) / max(trials - 1, 1)
    half = Z * math.sqrt(spread / trials)
    median = next(
        rounds for rounds, seen in zip(lengths, accumulate(lengths.values()), strict=True) if 2 * seen >= trials
    )
    return Length(
        mean, (mean - half, mean + half), median, {rounds: times / trials for rounds, times in lengths.items()}
    )
