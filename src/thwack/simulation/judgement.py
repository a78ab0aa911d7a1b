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
FEWEST_FIGHTS, USUAL_FIGHTS, MOST_FIGHTS = 5_200, 10_000, 16_000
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
COST_OF_FOES_LEFT, COST_OF_A_DEATH, COST_OF_A_ROUND, COST_OF_A_MISSED_FIGHT = 0.55, 0.1, 0.002, 0.8
"""The same for the players. What their foes have left tells hopeless fights apart."""
MOST_ROUNDS_COUNTED = 50
WORTH_TO_MONSTERS, WORTH_OF_A_BROKEN_DAY = 0.3, 0.6
"""Of their own win and their own health, beside 1 for the party's health; and of each fight that it never reaches."""
FIGHTS_TO_JUDGE_THE_ODDS = 150
LEAST_GAIN = 0.003
MOST_SLOW_FIGHTS = 50
DICE = key_of(0, purpose=1)


class OpenChoice(NamedTuple):
    stage: int
    kinds: Sequence[int]
    name: Any
    options: Sequence[Any]
    """The one that it has so far comes first."""


Row = Sequence[int]
"""For each open choice, the place of one of its options."""
AllTactics = list[dict[int, Tactics]]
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
        for stage, tactics, chosen in zip(stages, search.tactics, search.decided, strict=True)
    ]


class _TooSlow(Exception):
    pass


class _Search:
    """Improves one side's tactics at a time, with the others' held as they are."""

    def __init__(self, stages: Sequence[Stage], workers: Workers, is_a_day: bool) -> None:
        self._plans, self._simulator = [stage.plan for stage in stages], Simulator(stages, is_a_day=is_a_day)
        self._side, self._choices, self._worth_of_a_win = 0, list[OpenChoice](), WORTH_OF_A_CLOSE_WIN
        self._workers, self._slow, self._fought = workers, Counter[str](), 0
        self._made: dict[object, Tactics] = {}
        self.tactics: AllTactics = [dict(plan.tactics) for plan in self._plans]
        self.decided: Decided = [
            {kind: dict(plan.chosen.get(kind, {})) for kind in plan.samples} for plan in self._plans
        ]
        self._scale = USUAL_CREATURES / sum(len(plan.creatures) for plan in self._plans) * len(stages) ** 0.5

    def improve(self, side: int, effort: float) -> None:
        self._side, self._choices = side, list(self._choices_of(side))
        if not self._choices or self._simulator.cannot_be_compiled:
            return
        self._simulator.get_ready()
        self._worth_of_a_win = self._what_a_win_is_worth()
        searches, fights = self._budget(effort)
        found: list[Row] = [[0] * len(self._choices)]
        for number in range(searches):
            row = self._confirmed(self._estimates(fights, number), self._fresh(fights * SHARE_TO_CONFIRM))
            if number and self._tactics_from(row) == self._tactics_from(found[-1]):
                break
            found.append(row)
        best = self._best_of(found, fights * SHARE_TO_COMPARE * searches)
        self.tactics = self._tactics_from(best)
        for (stage, kind), chosen in self._changed_by(best).items():
            self.decided[stage][kind] = chosen

    def _choices_of(self, side: int) -> Iterator[OpenChoice]:
        for stage, plan in enumerate(self._plans):
            for kinds, name, options in plan.choices_of(side, is_a_day=self._simulator.is_a_day):
                so_far = self.decided[stage][kinds[0]].get(name, options[0])
                yield OpenChoice(stage, kinds, name, sorted(options, key=lambda option: option != so_far))

    def _what_a_win_is_worth(self) -> float:
        dice = self._fresh(FIGHTS_TO_JUDGE_THE_ODDS * min(self._scale, 1), least=16)
        last = self._figures([self.tactics], dice, lambda done: None)[:, -1]
        wins = max(float(((last[:, rounds.REACHED] == 1) & (last[:, rounds.WINNER] == self._side)).mean()), 0.5)
        return WORTH_OF_A_SURE_WIN + 4 * wins * (1 - wins) * (WORTH_OF_A_CLOSE_WIN - WORTH_OF_A_SURE_WIN)

    def _budget(self, effort: float) -> tuple[int, int]:
        """How many searches to make, and with how many fights each."""
        options = sum(len(choice.options) - 1 for choice in self._choices)
        most = min(MOST_FOR_AN_OPTION * options, MOST_FIGHTS)
        least = min(FEWEST_FIGHTS + FIGHTS_FOR_AN_OPTION * options, most)
        in_all = max(MOST_FIGHTS * self._scale, IN_ALL_FOR_AN_OPTION * options / len(self._plans)) * effort**2
        searches = min(max(int(in_all / least), 1), MOST_SEARCHES)
        fights = max(min(in_all / searches, USUAL_FIGHTS, most), least)
        return searches, round(fights * effort * min(self._scale, 1))

    def _estimates(self, fights: int, seed: int) -> Estimates:
        # Going for foes of its own seldom pays, and trying it often would hide what the side gains by agreeing.
        doubts = [3 if choice.name in FOR_ITSELF else 1 for choice in self._choices]
        in_a_round = GROUPS_IN_A_ROUND * IN_A_GROUP
        its_rounds = max(round(fights / FIGHTS_IN_A_TRIAL / in_a_round), FEWEST_ROUNDS)
        estimates = Estimates([len(choice.options) for choice in self._choices], doubts, its_rounds, seed)
        for _ in range(its_rounds):
            tried = estimates.to_try(in_a_round)
            if (tried == tried[0]).all():
                break
            groups = tried.reshape(GROUPS_IN_A_ROUND, IN_A_GROUP, -1).tolist()
            with_dice = [(rows, self._fresh(fights / its_rounds / in_a_round, least=2)) for rows in groups]
            estimates.learn(tried, np.array(self._scores(with_dice)))
        return estimates

    def _confirmed(self, estimates: Estimates, dice: range) -> Row:
        """The best options, but for those that make no difference. Leaving one out, on the same dice, shows that."""
        row, gains = estimates.best()
        if not gains:
            return row
        [[scores]] = self._scores([([row], dice)])
        for at, expected in sorted(gains.items(), key=lambda each: each[1].mean):
            if expected.mean < SURE * expected.error:
                [[without]] = self._scores([([shorter := [*row[:at], 0, *row[at + 1 :]]], dice)])
                if expected.after(scores - without) < LEAST_GAIN:
                    row, scores = shorter, without
        return row

    def _best_of(self, rows: list[Row], fights: float) -> Row:
        """The first is what the side has already, and it stays unless another does better."""
        if not any(map(any, rows)):
            return rows[0]
        dice = self._fresh(fights)
        means = [scores.mean() for scores in self._scores([([row], dice) for row in rows])]
        means[0] += LEAST_GAIN
        return rows[means.index(max(means))]

    # Trying options

    def _changed_by(self, row: Row) -> dict[tuple[int, int], dict[Any, Any]]:
        """All the options of each encounter's kinds for which it changes any."""
        changed: dict[tuple[int, int], dict[Any, Any]] = {}
        for (stage, kinds, name, options), option in zip(self._choices, row, strict=True):
            for kind in kinds if option else ():
                if (stage, kind) not in changed:
                    changed[stage, kind] = dict(self.decided[stage][kind])
                changed[stage, kind][name] = options[option]
        return changed

    def _tactics_from(self, row: Row) -> AllTactics:
        tactics = list(map(dict, self.tactics))
        for (stage, kind), chosen in self._changed_by(row).items():
            # The same options must give the very same object, which is how a `Machine` knows what it has loaded.
            if (key := (stage, kind, frozenset(chosen.items()))) not in self._made:
                self._made[key] = self._plans[stage].tactics_for(kind, chosen)
            tactics[stage][kind] = self._made[key]
        return tactics

    def _fresh(self, fights: float, least: int = 32) -> range:
        """The numbers of so many fights that have not been fought."""
        first, self._fought = self._fought, self._fought + max(round(fights), least)
        return range(first, self._fought)

    def _scores(self, groups: Sequence[tuple[Sequence[Row], range]]) -> list[Array]:
        """For each group, what each of its rows scores in each of its fights."""

        def scores(each: Sequence[AllTactics], fights: range, report: Callable[[int], None]) -> Array:
            return self._worth(self._figures(each, fights, report)).reshape(len(each), -1)

        jobs = [Job(partial(scores, list(map(self._tactics_from, rows)), fights), 0) for rows, fights in groups]
        return self._workers.here().run(jobs)

    def _figures(self, each: Sequence[AllTactics], fights: range, report: Callable[[int], None]) -> Array:
        batches = []
        for tactics in each:
            for rows in self._simulator.rows(DICE, fights, self._slow, tactics):
                if self._slow.total() > MOST_SLOW_FIGHTS:
                    raise _TooSlow
                batches.append(rows.copy())
                report(0)
        return np.concatenate(batches)

    def _worth(self, rows: Array) -> Array:
        """A win, less what it costs. A draw saves nothing."""
        worth, side, party = np.zeros(len(rows)), self._side, self._plans[0].battle.party
        for number, plan in enumerate(self._plans):
            its, figures = rows[:, number], Figures(plan, rows[:, number])
            left, won = figures.of_sides(rounds.AFTER) / rounds.WHOLE, its[:, rounds.WINNER] == side
            own, others = left[:, side] * won, (left.sum(axis=1) - left[:, side]) / (left.shape[1] - 1)
            if party in (side, None):
                fought = self._worth_of_a_win * won + own - COST_OF_FOES_LEFT * others
                fought -= COST_OF_A_DEATH * figures.of_sides(rounds.LOSES_SOMEONE)[:, side]
                fought -= COST_OF_A_ROUND * its[:, rounds.ROUNDS].clip(0, MOST_ROUNDS_COUNTED)
                missed = -COST_OF_A_MISSED_FIGHT
            else:
                fought, missed = WORTH_TO_MONSTERS * won + WORTH_TO_MONSTERS * own - others, WORTH_OF_A_BROKEN_DAY
            worth += np.where(its[:, rounds.REACHED] == 1, fought, missed)
        return worth
