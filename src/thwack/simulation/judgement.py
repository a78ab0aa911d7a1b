"""Finding tactics by trying them against each other, on common dice that no reported fight uses."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.turn.scene import Tactics
from thwack.simulation import rounds
from thwack.simulation.battle import FOR_ITSELF, BattlePlan
from thwack.simulation.estimates import Estimates
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator, key_of
from thwack.simulation.totals import Figures
from thwack.simulation.workers import Job, Workers

FIGHTS_IN_A_TRIAL, IN_A_GROUP, GROUPS_IN_A_ROUND = 12, 8, 4
"""The trials of a group are fought on the same dice. Many short rounds find more than a few long ones."""
FEWEST_ROUNDS = 4
FEWEST_FIGHTS, MOST_FIGHTS = 5_200, 16_000
FIGHTS_FOR_AN_OPTION, MOST_FOR_AN_OPTION = 60, 450
EFFORT_FOR_OTHERS = 0.3
SHARE_TO_CONFIRM, SURE = 0.007, 5
"""Each option that is found is tried again by itself, unless it gains so many standard errors."""
MOST_SEARCHES, IN_ALL_FOR_AN_OPTION, SHARE_TO_COMPARE = 3, 200, 0.04
"""A search can miss two changes that pay only together, and a longer one misses them as often. So where it is cheap, or
there are many options, it is made again, and the finds are compared."""
USUAL_CREATURES = 10
"""A larger battle gets fewer fights, so that the search takes about as long."""
WORTH_OF_A_SURE_WIN, WORTH_OF_A_CLOSE_WIN = 0.15, 0.7
"""Beside 1 for all of a side's own health. Where it seldom loses, those few fights are mostly luck."""
FIGHTS_TO_JUDGE_THE_ODDS = 150
LEAST_GAIN = 0.003
MOST_SLOW_FIGHTS = 50
DICE = key_of(0, purpose=1)


class Choice(NamedTuple):
    stage: int
    kinds: Sequence[int]
    name: Any
    options: Sequence[Any]
    """The one that it has so far comes first."""


Lineup = list[dict[int, Tactics]]
"""Each kind's tactics, for each encounter."""
Decided = list[dict[int, dict[Any, Any]]]
"""Each kind's options, for each encounter."""


def judged(plan: BattlePlan, workers: Workers | None = None) -> BattlePlan:
    return plan if plan.is_settled else judged_day([Stage(plan)], workers, is_a_day=False)[0].plan


def judged_day(
    stages: Sequence[Stage], workers: Workers | None = None, *, is_a_day: bool = True, effort: float = 1
) -> list[Stage]:
    """With the best tactics that are found for each side in turn: the others first, and then the players'."""
    search, party = _Search(stages, workers or Workers(workers=1), is_a_day), stages[0].plan.battle.party
    for side in reversed(stages[0].plan.battle.sides_in_order()):
        try:
            search.improve(side, effort * (1 if party in (side, None) else EFFORT_FOR_OTHERS))
        except _TooSlow:
            break
    return [
        stage._replace(plan=stage.plan.with_tactics(tactics, chosen))
        for stage, tactics, chosen in zip(stages, search.lineup, search.decided, strict=True)
    ]


class _TooSlow(Exception):
    pass


class _Search:
    def __init__(self, stages: Sequence[Stage], workers: Workers, is_a_day: bool) -> None:
        self._plans, self._simulator = [stage.plan for stage in stages], Simulator(stages, is_a_day=is_a_day)
        self._worth_of_a_win = WORTH_OF_A_CLOSE_WIN
        self._workers, self._slow, self._fought = workers, Counter[str](), 0
        self._tactics: dict[object, Tactics] = {}
        self.lineup: Lineup = [dict(plan.tactics) for plan in self._plans]
        self.decided: Decided = [
            {kind: dict(plan.chosen.get(kind, {})) for kind in plan.samples} for plan in self._plans
        ]
        self._scale = USUAL_CREATURES / sum(len(plan.creatures) for plan in self._plans) * len(stages) ** 0.5

    def improve(self, side: int, effort: float) -> None:
        choices = list(self._choices(side))
        if not choices or self._simulator.cannot_be_compiled:
            return
        self._simulator.get_ready()
        self._worth_of_a_win = self._what_a_win_is_worth(side)
        options = sum(len(choice.options) - 1 for choice in choices)
        fights = min(FEWEST_FIGHTS + FIGHTS_FOR_AN_OPTION * options, MOST_FOR_AN_OPTION * options, MOST_FIGHTS)
        in_all = max(MOST_FIGHTS * self._scale, IN_ALL_FOR_AN_OPTION * options / len(self._plans))
        searches = min(max(int(in_all * effort**2 / fights), 1), MOST_SEARCHES)
        fights = round(fights * effort * min(self._scale, 1))
        found = [[0] * len(choices)]
        for number in range(searches):
            estimates = self._estimates(side, choices, fights, number)
            row = self._confirmed(side, choices, estimates, self._fresh(max(round(fights * SHARE_TO_CONFIRM), 32)))
            if number and self._made(choices, row)[0] == self._made(choices, found[-1])[0]:
                break
            found.append(row)
        best = self._best_of(side, choices, found, max(round(fights * SHARE_TO_COMPARE * searches), 32))
        self.lineup, self.decided = self._made(choices, best)

    def _best_of(self, side: int, choices: Sequence[Choice], rows: list[list[int]], fights: int) -> list[int]:
        """The first is what the side has already, and it stays unless another does better."""
        if not any(map(any, rows)):
            return rows[0]
        dice = self._fresh(fights)
        means = [scores.mean() for scores in self._run(side, [([self._made(choices, row)[0]], dice) for row in rows])]
        means[0] += LEAST_GAIN
        return rows[means.index(max(means))]

    def _what_a_win_is_worth(self, side: int) -> float:
        dice = self._fresh(max(round(FIGHTS_TO_JUDGE_THE_ODDS * min(self._scale, 1)), 16))
        last = self._rows([self.lineup], dice, lambda done: None)[:, -1]
        wins = max(float(((last[:, rounds.REACHED] == 1) & (last[:, rounds.WINNER] == side)).mean()), 0.5)
        return WORTH_OF_A_SURE_WIN + 4 * wins * (1 - wins) * (WORTH_OF_A_CLOSE_WIN - WORTH_OF_A_SURE_WIN)

    def _confirmed(self, side: int, choices: Sequence[Choice], estimates: Estimates, dice: range) -> list[int]:
        """The best options, but for those that make no difference. Leaving one out, on the same dice, shows that."""

        def scores_of(row: list[int]) -> Array:
            scores: Array = self._run(side, [([self._made(choices, row)[0]], dice)])[0][0]
            return scores

        row, gains = estimates.best()
        scores = scores_of(row) if gains else np.zeros(0)
        for at, expected in sorted(gains.items(), key=lambda each: each[1].mean):
            if expected.mean < SURE * expected.error:
                without = scores_of(shorter := [*row[:at], 0, *row[at + 1 :]])
                if expected.after(scores - without) < LEAST_GAIN:
                    row, scores = shorter, without
        return row

    def _estimates(self, side: int, choices: Sequence[Choice], fights: int, seed: int) -> Estimates:
        # Going for foes of its own seldom pays, and trying it often would hide what the side gains by agreeing.
        doubts = [3 if choice.name in FOR_ITSELF else 1 for choice in choices]
        in_a_round = GROUPS_IN_A_ROUND * IN_A_GROUP
        its_rounds = max(round(fights / FIGHTS_IN_A_TRIAL / in_a_round), FEWEST_ROUNDS)
        each = max(round(fights / its_rounds / in_a_round), 2)
        estimates = Estimates([len(choice.options) for choice in choices], doubts, its_rounds, seed)
        for _ in range(its_rounds):
            tried = estimates.to_try(in_a_round)
            if (tried == tried[0]).all():
                break
            lineups = [self._made(choices, row)[0] for row in tried.tolist()]
            heats = [(lineups[at : at + IN_A_GROUP], self._fresh(each)) for at in range(0, len(lineups), IN_A_GROUP)]
            estimates.learn(tried, np.array(self._run(side, heats)))
        return estimates

    def _choices(self, side: int) -> Iterator[Choice]:
        for stage, plan in enumerate(self._plans):
            for kinds, name, options in plan.choices_of(side, is_a_day=self._simulator.is_a_day):
                so_far = self.decided[stage][kinds[0]].get(name, options[0])
                yield Choice(stage, kinds, name, sorted(options, key=lambda option: option != so_far))

    def _made(self, choices: Sequence[Choice], row: Sequence[int]) -> tuple[Lineup, Decided]:
        changes: dict[tuple[int, int], dict[Any, Any]] = {}
        for choice, option in zip(choices, row, strict=True):
            for kind in choice.kinds if option else ():
                changes.setdefault((choice.stage, kind), {})[choice.name] = choice.options[option]
        lineup, decided = list(map(dict, self.lineup)), list(map(dict, self.decided))
        for (stage, kind), changed in changes.items():
            decided[stage][kind] = decided[stage][kind] | changed
            if (key := (stage, kind, frozenset(decided[stage][kind].items()))) not in self._tactics:
                self._tactics[key] = self._plans[stage].tactics_for(kind, decided[stage][kind])
            lineup[stage][kind] = self._tactics[key]
        return lineup, decided

    def _fresh(self, fights: int) -> range:
        self._fought += fights
        return range(self._fought - fights, self._fought)

    def _run(self, side: int, heats: Sequence[tuple[Sequence[Lineup], range]]) -> list[Array]:
        """For each heat, what each of its lineups scores in each of its fights."""
        return self._workers.here().run([Job(partial(self._scores, side, *heat), 0) for heat in heats])

    def _scores(self, side: int, lineups: Sequence[Lineup], fights: range, report: Callable[[int], None]) -> Array:
        return self._worth(side, self._rows(lineups, fights, report)).reshape(len(lineups), -1)

    def _rows(self, lineups: Sequence[Lineup], fights: range, report: Callable[[int], None]) -> Array:
        batches = []
        for lineup in lineups:
            for rows in self._simulator.rows(DICE, fights, self._slow, lineup):
                if self._slow.total() > MOST_SLOW_FIGHTS:
                    raise _TooSlow
                batches.append(rows.copy())
                report(0)
        return np.concatenate(batches)

    def _worth(self, side: int, rows: Array) -> Array:
        """A win, less what it costs. What the others lose tells hopeless fights apart. A draw saves nothing."""
        worth, party = np.zeros(len(rows)), self._plans[0].battle.party
        for number, plan in enumerate(self._plans):
            figures, reached = Figures(plan, rows[:, number]), rows[:, number, rounds.REACHED] == 1
            left, won = figures.of_sides(rounds.AFTER) / rounds.WHOLE, rows[:, number, rounds.WINNER] == side
            own, others = left[:, side] * won, (left.sum(axis=1) - left[:, side]) / (left.shape[1] - 1)
            if party in (side, None):
                each = (
                    self._worth_of_a_win * won
                    + own
                    - 0.55 * others
                    - 0.1 * figures.of_sides(rounds.LOSES_SOMEONE)[:, side]
                )
                worth += np.where(reached, each - 0.002 * rows[:, number, rounds.ROUNDS].clip(0, 50), -0.8)
            else:
                worth += np.where(reached, 0.3 * won + 0.3 * own - others, 0.6)
        return worth
