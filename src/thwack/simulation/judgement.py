"""Finding tactics by trying them against each other, on common dice that no reported fight uses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.rules.conditions import AnyOf, Condition
from thwack.engine.turn.scene import Tactics
from thwack.simulation import rounds
from thwack.simulation.battle import BattlePlan
from thwack.simulation.copies import original_name
from thwack.simulation.repertoire import Entry
from thwack.simulation.setting_out import Stage
from thwack.simulation.simulator import Simulator, key_of
from thwack.simulation.totals import Figures
from thwack.simulation.workers import Job, Workers

HEATS = ((48, 0.3), (160, 0.4), (480, 1.0))
"""Every change is tried on so many fights, and that share of them go on to more."""
FINAL = 1_200
USUAL_CREATURES = 10
"""A larger battle gets fewer fights, so that the search takes about as long."""
PASSES_FOR_PLAYERS, PASSES_FOR_OTHERS = 3, 1
LEAST_GAIN = 0.003
MOST_SLOW_FIGHTS = 50

Lineup = list[dict[int, Tactics]]
"""Each kind's tactics, for each encounter."""


class Change(NamedTuple):
    """Something to try for some kinds, in some encounters."""

    whose: object
    """Two changes with the same owner would undo each other."""
    stages: Sequence[int]
    kinds: Sequence[int]
    how: str
    what: object

    def made_to(self, lineup: Lineup, plans: Sequence[BattlePlan]) -> Lineup:
        changed = list(map(dict, lineup))
        for stage in self.stages:
            for kind in self.kinds:
                changed[stage][kind] = _changed(
                    changed[stage][kind], plans[stage].candidates[kind], self.how, self.what
                )
        return changed


def _changed(tactics: Tactics, candidates: Sequence[Entry], how: str, what: Any) -> Tactics:
    if how == "targeting":
        first, targeting = what
        return tactics._replace(first=first, targeting=targeting)
    if how == "feature":
        held = {name: ways for name, ways in tactics.held_back.items() if name != what}
        never = AnyOf((f"{what} if never",), ((Condition("never"),),))
        return tactics._replace(held_back=held if what in tactics.held_back else held | {str(what): never})
    if how == "without":
        return tactics._replace(entries=tuple(entry for entry in tactics.entries if entry[0].text != what))
    if (new := next((entry for entry in candidates if entry[0].text == what), None)) is None:
        return tactics
    lifts = [entry for entry in tactics.entries if _lifts(entry) and entry is not new]
    rest = [entry for entry in tactics.entries if not _lifts(entry) and entry[0].choices != new[0].choices]
    if how == "first" or _lifts(new):
        at = 0
    elif how == "last":
        at = len(rest)
    else:  # Ahead of the rest of its cost, or with "fallback", just ahead of the first of them that never runs out.
        alike = [
            place
            for place, (_, use) in enumerate(rest)
            if use.cost == new[1].cost and (how == "ahead" or not use.limits)
        ]
        at = min(alike, default=len(rest))
    entries = [new, *lifts, *rest] if _lifts(new) else [*lifts, *rest[:at], new, *rest[at:]]
    return tactics._replace(entries=_with_what_follows(entries, new, candidates))


def _lifts(entry: Entry) -> bool:
    return entry[0].text.endswith(" if ally_down")


def _with_what_follows(entries: list[Entry], new: Entry, candidates: Sequence[Entry]) -> tuple[Entry, ...]:
    """A lasting spell comes with what keeps it working on later turns."""
    granted = {name for use in (new[1], *new[1].entries) for name in use.usable.effects_named()}
    for entry in candidates:
        if (
            entry[1].usable.common.needs in granted
            and not entry[0].conditions
            and not any(one is entry for one in entries)
        ):
            entries.insert(next(place for place, one in enumerate(entries) if one is new), entry)
    return tuple(entries)


def judged(plan: BattlePlan, workers: Workers | None = None) -> BattlePlan:
    return plan if plan.is_settled else judged_day([Stage(plan)], workers, is_a_day=False)[0].plan


def judged_day(
    stages: Sequence[Stage], workers: Workers | None = None, *, is_a_day: bool = True, passes: int = PASSES_FOR_PLAYERS
) -> list[Stage]:
    """With the best tactics that are found for each side in turn: the others first, and then the players'."""
    search = _Search(stages, workers or Workers(workers=1), is_a_day)
    party = stages[0].plan.battle.party
    for side in sorted(range(len(stages[0].plan.battle.sides)), key=lambda side: side == party):
        for _ in range(passes if side == party or party is None else PASSES_FOR_OTHERS):
            if not search.improve(side):
                break
    return [stage._replace(plan=stage.plan.with_tactics(its)) for stage, its in zip(stages, search.lineup, strict=True)]


class _TooSlow(Exception):
    pass


class _Search:
    def __init__(self, stages: Sequence[Stage], workers: Workers, is_a_day: bool) -> None:
        self._plans, self._simulator = [stage.plan for stage in stages], Simulator(stages, is_a_day=is_a_day)
        self._workers, self._passes, self._slow = workers, 0, Counter[str]()
        self.lineup: Lineup = [dict(plan.tactics) for plan in self._plans]
        self._scale = min(USUAL_CREATURES / sum(len(plan.creatures) for plan in self._plans) * len(stages) ** 0.5, 1.0)

    def improve(self, side: int) -> bool:
        """Try every change, make the best together, and say whether that gained anything."""
        self._passes += 1
        tried = {_written(self.lineup): None}
        changes = []
        for change in self._changes(side):
            if (written := _written(change.made_to(self.lineup, self._plans))) not in tried:
                tried[written] = None
                changes.append(change)
        if not changes or self._simulator.cannot_be_compiled:
            return False
        try:
            return self._make_the_best(side, self._promising(side, changes))
        except _TooSlow:
            return False

    def _promising(self, side: int, changes: list[Change]) -> list[Change]:
        """Best first."""
        gains, fought = np.zeros(len(changes)), 0
        for fights, kept in HEATS:
            more = range(fought, fought := fought + max(round(fights * self._scale), 8))
            base, *others = self._scores(
                side, [self.lineup, *(one.made_to(self.lineup, self._plans) for one in changes)], more
            )
            gains += [(scores - base).sum() for scores in others]
            # One that changed no fight at all is not worth more of them.
            does_something = [fought < 100 or bool((scores != base).any()) for scores in others]
            best = [
                at
                for at in np.argsort(-gains, kind="stable")
                if does_something[at] and (gains[at] != 0 or not (others[at] == base).all())
            ]
            best = best[: max(round(len(changes) * kept), 6)]
            changes, gains = [changes[at] for at in best], gains[best]
            if not changes:
                break
        return [change for change, gain in zip(changes, gains, strict=True) if gain > LEAST_GAIN * fought]

    def _make_the_best(self, side: int, changes: list[Change]) -> bool:
        """On fresh fights, since those that picked a change may have flattered it."""
        lineups, owners = [self.lineup], set()
        for change in changes:
            if change.whose not in owners:
                owners.add(change.whose)
                lineups.append(change.made_to(lineups[-1], self._plans))
        if not lineups[1:]:
            return False
        # Each together with those before it, and all but the first.
        chosen = [
            change for at, change in enumerate(changes) if all(change.whose != other.whose for other in changes[:at])
        ]
        if chosen[1:]:
            lineups.append(self.lineup)
            for change in chosen[1:]:
                lineups[-1] = change.made_to(lineups[-1], self._plans)
        base, *others = self._scores(side, lineups, range(10_000, 10_000 + max(round(FINAL * self._scale), 16)))
        best = max(range(len(others)), key=lambda at: others[at].sum())
        gains = others[best] - base
        if gains.mean() <= max(LEAST_GAIN, 0.7 * gains.std() / len(gains) ** 0.5):
            return False
        self.lineup = lineups[best + 1]
        return True

    def _scores(self, side: int, lineups: Sequence[Lineup], fights: range) -> list[Array]:
        self._simulator.get_ready()
        jobs = [Job(partial(self._score, side, lineup, fights), 0) for lineup in lineups]
        return self._workers.here().run(jobs)

    def _score(self, side: int, lineup: Lineup, fights: range, report: object) -> Array:
        scores = []
        for rows in self._simulator.rows(key_of(0, self._passes), fights, self._slow, lineup):
            if self._slow.total() > MOST_SLOW_FIGHTS:
                raise _TooSlow
            scores.append(self._worth(side, rows))
            report(0)  # type: ignore[operator]
        return np.concatenate(scores)

    def _worth(self, side: int, rows: Array) -> Array:
        """A win, less what it costs. What the others lose counts for a little, to tell hopeless fights apart."""
        worth, party = np.zeros(len(rows)), self._plans[0].battle.party
        for number, plan in enumerate(self._plans):
            figures, reached = Figures(plan, rows[:, number]), rows[:, number, rounds.REACHED] == 1
            left = figures.of_sides(rounds.AFTER) / rounds.WHOLE
            own, others = left[:, side], (left.sum(axis=1) - left[:, side]) / (left.shape[1] - 1)
            won = rows[:, number, rounds.WINNER] == side
            if side == party or party is None:
                each = won + 0.8 * own - 0.5 * others - 0.15 * figures.of_sides(rounds.LOSES_SOMEONE)[:, side] + 0.65
                worth += reached * (each - 0.002 * rows[:, number, rounds.ROUNDS].clip(0, 50))
            else:
                worth += np.where(reached, 0.5 * won + 0.2 * own - others, 0.7)
        return worth / len(self._plans)

    def _changes(self, side: int) -> Iterator[Change]:
        """In a day, the party keeps one list throughout, or saves something until the last encounter."""
        stages = range(len(self._plans))
        is_carried = side == 0 and len(stages) > 1
        for stage in stages[:1] if is_carried else stages:
            plan = self._plans[stage]
            kinds = sorted(
                (kind for kind in plan.samples if plan.side_of[kind] == side),
                key=lambda kind: plan.creatures[kind].name,
            )
            for kind in kinds:
                for how, what in self._changes_to(plan, kind, self.lineup[stage][kind]):
                    yield Change((stage, kind), stages if is_carried else [stage], [kind], how, what)
                    if is_carried and how in ("without", "feature"):
                        yield Change((stage, kind), stages[:-1], [kind], how, what)
        for stage, plan in enumerate(self._plans):
            free = [kind for kind in plan.samples if plan.side_of[kind] == side and plan.own_targeting(kind) is None]
            if free := [kind for kind in free if plan.is_on_the_players_side(kind)]:
                targetings = list(_targetings(plan, free[0]))
                yield from (Change((stage, "all"), [stage], free, "targeting", each) for each in targetings)
                for kind in (
                    sorted(free, key=lambda kind: plan.creatures[kind].name)
                    if free[1:] and self._has_improved()
                    else ()
                ):
                    yield from (
                        Change((stage, kind, "aim"), [stage], [kind], "targeting", each)
                        for each in targetings
                        if len(each[0]) < 2 and (not each[0] or each[1] == "weakest")
                    )

    def _has_improved(self) -> bool:
        return self._passes > len(self._plans[0].battle.sides)

    def _changes_to(self, plan: BattlePlan, kind: int, tactics: Tactics) -> Iterator[tuple[str, object]]:
        if not plan.repertoires[kind].is_open:
            return
        attacks = [entry for entry in tactics.entries if entry[1].cost == "action" and entry[1].attacks()]
        for tactic, use in plan.candidates[kind]:
            if tactic.text.endswith(" if ally_hurt") and use.attacks() and not self._simulator.is_a_day:
                continue
            if use.cost == "action":
                yield "ahead", tactic.text
                yield from [("fallback", tactic.text)] * bool(use.limits and not tactic.conditions)
            else:
                yield from (
                    (("first", tactic.text), ("last", tactic.text))
                    if use.cost != "legendary"
                    else [("ahead", tactic.text)]
                )
        yield from (("without", entry[0].text) for entry in tactics.entries if [entry] != attacks)
        yield from (("feature", name) for name in plan.optional_features(kind))


def _targetings(plan: BattlePlan, kind: int) -> Iterator[tuple[tuple[str, ...], str]]:
    """Whom to go for first, and how to pick among the rest."""
    foes = plan.foes_of(kind)
    names = sorted({original_name(foe.name) for foe in foes})
    ways = ("weakest", "nearest") if plan.grid else ("weakest",)
    yield from (((), way) for way in ways if foes[1:])
    if names[1:]:
        yield from (((name,), way) for name in names[:8] for way in ways)
    if 2 < len(names) <= 4:
        yield from ((order, "weakest") for order in permutations(names, 2))


def _written(lineup: Lineup) -> tuple[object, ...]:
    return tuple((*its.listed(), its.first, its.targeting) for stage in lineup for its in stage.values())
