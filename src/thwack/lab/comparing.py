"""Comparisons: one attacker's options ranked by exact odds, or variants of a battle ranked by simulation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

from thwack.display import blocks
from thwack.display.blocks import Block
from thwack.display.report import Report
from thwack.display.shapes import shaped
from thwack.display.sheet import csv_text
from thwack.display.text import listed
from thwack.engine.odds.large_numbers import log10_of
from thwack.lab.asking import Using, ask
from thwack.lab.battle_measures import OF_A_CREATURE, OF_A_SIDE
from thwack.lab.battles import BattleQuestion
from thwack.lab.duels import DuelQuestion, ways_to_attack, with_duellists
from thwack.lab.options import battle_options, duel_options, is_never_used, whose_tactics
from thwack.lab.question import Changes, Measure, Question, Reading, Readings, Source, as_json, table_of
from thwack.lab.shapes import ComparisonShape, RankedRow
from thwack.lab.values import check_size, combinations, read_axes
from thwack.roster.matchup import TACTICS, Features
from thwack.simulation.battle import Battle, Side
from thwack.simulation.copies import original_name
from thwack.simulation.lineup import Sides
from thwack.simulation.trials import Sampling
from thwack.simulation.workers import workers_for

MOST_NAMED_IN_A_HEADLINE = 4


class Ranked(NamedTuple):
    """One option against one target. Options that are equally good share a `rank`."""

    target: str
    rank: int
    option: str
    attack: str
    changes: Changes
    readings: Readings


def compare(
    source: Source,
    attacker: str | None = None,
    targets: str | Sequence[str] | None = None,
    *,
    using: Using = None,
    variants: Sequence[Changes] = (),
    vary: Mapping[str, Any] | None = None,
    along: Mapping[str, Any] | None = None,
    tactics: str | Sequence[str] = (),
    sides: Sides | None = None,
    by: str | None = None,
    measures: str | Sequence[str] | None = None,
    set: Changes | None = None,
    features: Features = None,
    **options: Unpack[Sampling],
) -> "Comparison":
    """Rank an attacker's attacks and whole turns, all of them unless `using` names some, against each target.

    Each of `variants` is a set of changes to try beside the attack as written, and each of `tactics` a list to play it
    by: `"fireball, fire bolt"`. `vary` tries every combination of some values, as in a sweep. `by` is the measure to
    rank by. With no attacker, it ranks variants of a battle, and `tactics` are `"wizard: fire bolt"`, or `"wizard"`
    for some that Thwack thinks of.
    """
    is_told_which = bool(using)
    if attacker is not None:
        source = with_duellists(source, attacker, targets)
        using = using or ways_to_attack(source, attacker)
    tried = [{}, *(table_of(each, "variants") for each in ([variants] if isinstance(variants, Mapping) else variants))]
    varied = [key for its in (table_of(vary, "vary"), table_of(along, "along")) for key in its]
    question = ask(source, attacker, targets, sides, using, set, features, varied, options)
    lists = list(map(str, [tactics] if isinstance(tactics, str) else tactics))
    grid = combinations(read_axes(question, vary, along))
    against = question.targets if isinstance(question, DuelQuestion) else [""]
    check_size(len(tried) * len(grid) * (len(getattr(question, "attacks", [""])) + len(lists)) * len(against))
    changes = list({repr(each): each for each in ({**cell, **variant} for variant in tried for cell in grid)}.values())
    if isinstance(question, DuelQuestion):
        found, notes = duel_options(question, changes, lists)
        ranking = question.measure(str(by or "rounds"), found[0].cases[0])
    else:
        assert isinstance(question, BattleQuestion)
        found, notes = battle_options(question, changes, lists), []
        ranking, against = _for_a_battle(question, by, lists)
    cases = [case for one in found for case in one.cases]
    chosen = list({one.name: one for one in [ranking, *question.measures(measures, cases[0]), ranking]}.values())
    with workers_for(options) as workers:
        workers.expect(question.work(len(cases)))
        readings = question.read(cases, chosen, workers)

    rows: list[Ranked] = []
    for place, target in enumerate(against):
        each = zip(found, readings[place :: len(against)], strict=True)
        unranked = [Ranked(target, 0, *option[:3], its) for option, its in each]
        idle = [one.name for one in found if is_never_used(one.cases[place])]
        if 0 < len(idle) < len(found):
            unranked = [row for row in unranked if row.option not in idle]
            notes.append(f"Left out, as useless against {target}: {_listed(idle)}.")
        if isinstance(question, DuelQuestion) and TACTICS in question.attacks and not is_told_which:
            unranked = _without_repeats(unranked, question.in_tactics(target))
        rows += _ranked(unranked, ranking)
    return Comparison(question, chosen, rows, notes, {one.name: one.in_words for one in found})


def _for_a_battle(question: BattleQuestion, by: str | None, tactics: list[str]) -> tuple[Measure, list[str]]:
    """The measure to rank by, and the other sides. What is best for the party's foes is what costs the party most."""
    battle = question.case({})
    party = battle.sides[battle.party or 0]
    measure = question.measure(str(by or "hp_lost"), battle)
    owners = {_side_of(battle, whose_tactics(battle, text)[1][0]).name for text in tactics}
    ours = {party.name} if not owners or party.name in owners else owners
    if owners and (measured := _side_measured(measure, battle)) and measured.name not in ours:
        measure = measure._replace(lower_is_better=not measure.lower_is_better)
    is_for_party = party.name in ours
    return measure, [_listed([side.name for side in battle.sides if (side is party) != is_for_party])]


def _side_of(battle: Battle, place: int) -> Side:
    return next(side for side in battle.sides if place in side.members)


def _side_measured(measure: Measure, battle: Battle) -> Side | None:
    """The side for which a measure's better end is better. Rounds and draws have none."""
    kind, _, who = measure.name.partition(".")
    if kind in OF_A_SIDE:
        usual = battle.sides[0 if kind == "win" else battle.party or 0]
        return next((side for side in battle.sides if side.name == who), usual)
    who = who if kind in OF_A_CREATURE else who.rpartition(".")[0]
    places = (place for place, one in enumerate(battle.creatures) if who in (one.name, original_name(one.name)))
    return next((_side_of(battle, place) for place in places), None)


def _without_repeats(rows: list[Ranked], in_tactics: list[str]) -> list[Ranked]:
    """The attacker's own tactics are left out if, with every variant, they only come to one thing that they list."""
    figures: dict[str, list[float]] = {}
    for row in rows:
        if "attacker.tactics" not in row.changes:
            figures.setdefault(row.attack, []).extend(one.value for one in row.readings.values())
    own = figures.pop(TACTICS, [])
    alone = (figures.get(name, []) for name in in_tactics)
    if any(len(its) == len(own) and all(map(math.isclose, its, own)) for its in alone):
        return [row for row in rows if row.attack != TACTICS or "attacker.tactics" in row.changes]
    return rows


def _ranked(rows: list[Ranked], by: Measure) -> list[Ranked]:
    def badness(row: Ranked) -> float:
        """As a power of ten, which even rounds too many for a float have."""
        return log10_of(row.readings[by.name].value) * (1 if by.lower_is_better else -1)

    ranked: list[Ranked] = []
    for place, row in enumerate(sorted(rows, key=lambda row: round(badness(row), 10)), 1):
        tied = ranked and math.isclose(badness(row), badness(ranked[-1]), rel_tol=0, abs_tol=4e-10)
        ranked.append(row._replace(rank=ranked[-1].rank if tied else place))
    return ranked


def _listed(names: Sequence[str]) -> str:
    return listed(names, MOST_NAMED_IN_A_HEADLINE)


class Comparison(Report):
    def __init__(
        self, question: Question, measures: list[Measure], rows: list[Ranked], notes: list[str], said: Mapping[str, str]
    ) -> None:
        self._said = said
        self._question, self.measures, self.rows, self.notes = question, measures, rows, notes
        self.by = measures[0]
        self._against: dict[str, list[Ranked]] = {}
        for row in rows:
            self._against.setdefault(row.target, []).append(row)
        self.best = {
            target: [row.option for row in ranked if row.rank == 1 and self._counts(row)]
            for target, ranked in self._against.items()
        }
        """The best options against each target: several if they tie, and none if none does anything by this measure."""

    def _named(self, option: str) -> str:
        return self._said[option] if self.in_words else option

    def _score(self, row: Ranked) -> float:
        return row.readings[self.by.name].value

    def _counts(self, row: Ranked) -> bool:
        return self.by.sampled or log10_of(self._score(row)) != (math.inf if self.by.lower_is_better else -math.inf)

    @property
    def headline(self) -> str:
        """Which is best, in a line."""
        by = self.by.in_a_sentence
        bests = {target: list(map(self._named, best)) for target, best in self.best.items()}
        if len(self.best) == 1:
            ((target, ranked),) = self._against.items()
            if not (best := bests[target]):
                return f"No option is best against {target}: {by} {self.by.show(self._score(ranked[0]))} for all"
            verdict = f"{_listed(best)} {'are equally good' if best[1:] else 'is best'} against {target}"
            others = ranked[len(best) :]
            behind = f", and {self.by.show(self._score(others[0]))} for the next best" if others else ""
            first, second = (
                row.readings[self.by.name].interval for row in (ranked[0], ranked[len(best) % len(ranked)])
            )
            is_close = behind and first and second and first[0] <= second[1] and second[0] <= first[1]
            doubt = " (too close to call)" if is_close else ""
            return f"{verdict}: {by} {self.by.show(self._score(ranked[0]))}{behind}{doubt}"
        options = next(iter(bests.values()))
        if always := [option for option in options if all(option in best for best in bests.values())]:
            return f"{_listed(always)} {'are' if always[1:] else 'is'} best against every target, by {by}"
        targets: dict[str, list[str]] = {}
        for target, best in bests.items():
            targets.setdefault(best[0] if best else "none", []).append(target)
        return f"Best by {by}: " + "; ".join(f"{option} against {_listed(its)}" for option, its in targets.items())

    def to_dict(self) -> dict[str, Any]:
        rows = [shaped(RankedRow, row, measures=as_json(row.readings)) for row in self.rows]
        return shaped(ComparisonShape, self, **self._question.details(), by=self.by.name, rows=rows)

    def to_csv(self) -> str:
        rows = ([row.target, row.rank, row.option, *as_json(row.readings).values()] for row in self.rows)
        return csv_text(["target", "rank", "option", *as_json(self.rows[0].readings)], rows)

    def blocks(self) -> list[Block]:
        labels = [measure.label for measure in self.measures]
        tables = (
            blocks.table(
                f"Against {target}",
                ["", f"Against {target}", *labels],
                (
                    [row.rank, self._named(row.option), *(m.show(row.readings[m.name].value) for m in self.measures)]
                    for row in ranked
                ),
                keys=2,
            )
            for target, ranked in self._against.items()
        )
        return [
            blocks.headline(self.headline),
            *self._bars(self.by),
            *(blocks.only(bars, "plot") for measure in self.measures[1:2] for bars in self._bars(measure)),
            *tables,
            *([blocks.remark("\n".join(f"Note: {note}" for note in self.notes))] if self.notes else []),
            *map(blocks.remark, self._question.remarks(in_words=self.in_words)),
        ]

    def _bars(self, measure: Measure) -> Iterator[Block]:
        points = {row[:3]: measure.point(Reading(row.readings[measure.name].value)) for row in self.rows}
        known = [point.value for point in points.values() if point.value is not None]
        # An endless bar fills the width, so the longest of the others must stop short of it.
        full = max(known, default=0) * (1.3 if len(known) < len(points) else 1) or 1
        better = f"({'shorter' if measure.lower_is_better else 'longer'} is better)"
        for target, ranked in self._against.items():
            its = ((self._named(row.option), *points[row[:3]]) for row in ranked)
            bars = [(option, 1 if value is None else value / full, text) for option, value, text, _ in its]
            title = f"{measure.label}, against {target} {better}"
            yield blocks.ranking(title, bars, panel=f"{measure.label} {better}", name=target)
