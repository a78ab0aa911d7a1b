"""The search for the value at which a measure crosses a goal, in as few tries as it can."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise
from typing import Any, NamedTuple

from thwack.errors import LimitError
from thwack.lab.goals import CAUTION, ROUNDING, Goal
from thwack.lab.question import Changes, Question, Reading
from thwack.lab.values import MOST_CELLS, Range, Varied, shown
from thwack.simulation.workers import Workers

SPREAD = 32
"""Values that are tried at even steps, to see where the measure rises and falls."""
ROUGH_SPREAD, SIMULATED_SPREAD = 4, 12
"""The same for a battle, at first and at last. Each of its values is slow."""
FOLLOW_THE_ODDS = ("win", "wipe", "loses_someone", "death", "hp_lost", "down", "dead")
"""Measures that move one way as a side gets stronger, unlike the rounds, which peak in an even fight."""
PEAKS_CLIMBED = 4
FIRST_BATCH, LARGEST_BATCH = 32, 2_000
MOST_SIMULATED, MOST_FOLLOWED = 32, 1_000
"""The longest range that is tried value by value, if each needs a simulation or the odds of a whole fight."""
MOST_GUESSED = 64
"""The same, if nobody asked for the range, or a value that will do is known already."""
HIDDEN_RISE = 3
"""In a battle, a peak is climbed only if the goal is within this many times its height above its neighbours."""
USUAL_TRIES = 20
LONGEST_LEAD = 64
PAST_THE_AIM = 1.1
NEIGHBOURS_SHOWN = 2
USUALLY = 0.5


class Tried(NamedTuple):
    value: Any
    reading: Reading
    changes: Changes
    """The value, and those of any fields that move along with it."""
    cut_short_at: int | None = None
    """The number of fights, if a first look was enough to rule it out."""
    wipe: float = 0
    """For a limit on deaths, the share of fights in which that side is wiped out."""
    is_borrowed: bool = False
    """Whether it was fought with tactics that were found for another value."""

    @property
    def level(self) -> float:
        """What is held against the goal. A fight that usually ends in a wipe is not safe, however few die in it."""
        return max(self.reading.value, self.wipe) if self.wipe > USUALLY else self.reading.value

    @property
    def band(self) -> tuple[float, float]:
        """The level, give or take chance."""
        low, high = self.reading.interval or (0, 0)
        return self.level - (high - low) / 2, self.level + (high - low) / 2


class Search:
    """Works outward from the present value in doubling steps, since far values can be slow, then narrows the gap.

    Those steps can pass over a measure that rises and falls again. So before it says that no value will do, it
    climbs each peak that it has seen, and then tries values one by one. A battle is spared most of that.
    """

    def __init__(
        self, question: Question, varied: list[Varied], goal: Goal, workers: Workers, *, open_ended: bool
    ) -> None:
        """`open_ended` values are our guess at a range, which need not be followed to its ends."""
        self._open_ended, (dial, values) = open_ended, varied[0]
        self._question, self._varied, self._goal, self._workers = question, varied, goal, workers
        usual = abs(dial.now) // 4 if open_ended and isinstance(dial.now, int) else values.size // 8
        self._first_stride = max(usual, 1) if goal.measure.sampled else 1
        """In a simulation, the gain from a shorter step would be lost in chance."""
        self._is_a_scale = isinstance(values, Range)
        self.tried: dict[int, Tried] = {}
        self.answer = self._home = values.place_of(dial.now)
        self.met = self._is_rough = False
        self._ends = {-1: 0, 1: values.size - 1}
        """The last place in each direction that is still worth trying."""
        self._refusal: LimitError | None = None

    def run(self) -> None:
        self._workers.expect(self._question.work(1) * USUAL_TRIES)
        if self._goal.measure.sampled:
            self._search_a_battle()
        else:
            self._look_for_the_edge(roughly=False)
            self._try(range(self.answer - NEIGHBOURS_SHOWN, self.answer + NEIGHBOURS_SHOWN + 1))
        self._workers.expect(0)

    def _search_a_battle(self) -> None:
        """Finding tactics is slow, so only the answer has its own. The others borrow those found near it."""
        ends = dict(self._ends)
        self._look_for_the_edge(roughly=True)
        if self._question.settle(self._question.case(self.tried[self.answer].changes), self._workers):
            self.tried, self._ends = {}, ends
        self.tried = {place: one for place, one in self.tried.items() if self._goal.is_settled_by(one.reading)}
        edge = self._look_for_the_edge(roughly=False)
        while self.tried[self.answer].is_borrowed:
            self._read([fought := self.answer], in_full=True)
            if not (edge and self._is_as_near_as_can_be_told(self.answer)):
                edge = self._look_for_the_edge(roughly=False)
            if not self.met and self._miss(self.answer) > self._miss(fought) / 2:
                self.answer = fought  # On borrowed tactics, every other value may look a little nearer than it is.
            if edge and self._goal.relation == "=":  # Chance may have left one beside it nearer still.
                beside = (place for place in self.tried if abs(place - self.answer) <= NEIGHBOURS_SHOWN)
                self.answer = min(beside, key=lambda place: (self._miss(place), place != self.answer))

    def _is_as_near_as_can_be_told(self, place: int, share: float = CAUTION) -> bool:
        """Whether a value that was fought in full meets a goal with `=`, within that share of its interval."""
        one, (low, high) = self.tried[place], self.tried[place].band
        return self._goal.relation == "=" and not one.cut_short_at and self._miss(place) <= share * (high - low) / 2

    def _look_for_the_edge(self, *, roughly: bool) -> list[int] | None:
        self._is_rough = roughly
        self._try([self._home])
        edge = None
        for places in chain([()], self._outward(), self._inward()):
            self._try(places)
            if edge := self._edge():
                break
        self._choose(edge)
        return edge

    def _choose(self, edge: list[int] | None) -> None:
        among = edge or list(self.tried)
        good = [place for place in among if self._goal.holds(self._at(place))]
        self.met = bool(good or edge)
        if self._refusal and not self.met:
            raise self._refusal
        if good:
            self.answer = min(good, key=self._distance)
        else:
            self.answer = min(among, key=lambda place: (self._miss(place), self._distance(place)))

    def _outward(self) -> Iterator[Iterable[int]]:
        """Steps on from whichever end is nearer the goal. Ends that are equally near move together."""
        ends = {-1: self._home, 1: self._home}
        behind = dict(ends)
        while ways := [way for way, end in ends.items() if way * end < way * self._ends[way]]:
            nearest = min(self._miss(ends[way]) for way in ways)
            is_costly = self._goal.measure.sampled
            for way in ways[-1:] if is_costly and len(self.tried) == 1 else ways:
                # A way that starts off well may level out, so the other is never left far behind.
                lagging = max(self._distance(ends[way]), is_costly) * LONGEST_LEAD < self._distance(ends[-way])
                if lagging or self._miss(ends[way]) == nearest:
                    step = way * self._stride(behind[way], ends[way])
                    behind[way], ends[way] = ends[way], min(max(ends[way] + step, self._ends[-1]), self._ends[1])
            yield ends.values()
            for way in ways:
                if ends[way] in self.tried and self._is_lost(ends[way]):
                    self._ends[way] = ends[way]

    def _stride(self, behind: int, end: int) -> int:
        """As far again, or just past where the last step points: twice the answer may be beyond the limits."""
        gone, miss = self._distance(end), self._miss(end)
        gain = self._miss(behind) - miss
        aimed = PAST_THE_AIM * miss / gain * abs(end - behind) if 0 < gain < math.inf else gone
        return max(math.ceil(min(aimed, gone)), gone // 8, 1) if gone else self._first_stride

    def _is_lost(self, end: int) -> bool:
        """Whether every fight has come to go one way, further from the goal. Past that they only get slower."""
        if not (self._open_ended and self._goal.measure.name.partition(".")[0] in ("win", "wipe", "loses_someone")):
            return False
        return self._at(end) in (0, 1) and self._miss(end) > self._miss(self._home)

    def _inward(self) -> Iterator[Iterable[int]]:
        """Looks between the values tried, for a rise and fall that the steps passed over."""
        if not self._goal.measure.sampled:
            yield from chain(self._spread(SPREAD), self._up_the_peaks(), self._one_by_one())
            return
        if self._is_a_scale:
            yield from self._spread(ROUGH_SPREAD)
            bands = [one.band for one in self.tried.values()]
            is_level = max(low for low, _ in bands) <= min(high for _, high in bands)
            if (is_level or self._goal.measure.name.partition(".")[0] in FOLLOW_THE_ODDS) and self._has_kept_one_way():
                return
        yield from chain(self._spread(SIMULATED_SPREAD), self._up_the_peaks())
        if not self._is_a_scale or self._ends[1] - self._ends[-1] < MOST_SIMULATED:
            yield from self._one_by_one()

    def _spread(self, parts: int) -> Iterator[Iterable[int]]:
        """Tries until no two values are further apart than this part of the range."""
        widest = max((self._ends[1] - self._ends[-1]) // parts, 1)
        known = sorted({*self._ends.values(), *filter(self._is_within, self.tried)})
        cuts = ((low, high, math.ceil((high - low) / widest)) for low, high in pairwise(known))
        new = self._untried(low + (high - low) * cut // last for low, high, last in cuts for cut in range(last + 1))
        self._workers.expect(self._question.work(1) * len(new))
        yield new

    def _has_kept_one_way(self) -> bool:
        """Whether the values tried only rise, or only fall, as far as chance lets one tell."""
        bands = [self.tried[place].band for place in sorted(self.tried)]
        return any(
            all(earlier[0] <= later[1] for earlier, later in combinations(ordered, 2))
            for ordered in (bands, bands[::-1])
        )

    def _up_the_peaks(self) -> Iterator[Iterable[int]]:
        """Halves the steps on both sides of each value that comes nearer the goal than those beside it."""
        while not self._goal.holds(self._at(self._home)):
            places = sorted(self.tried)
            rows = zip([places[0], *places], places, [*places[1:], places[-1]], strict=False)
            peaks = [row for row in rows if self._is_peak(*row)]
            peaks.sort(key=lambda row: (self._miss(row[1]), self._distance(row[1])))
            halves = {(a + b) // 2 for row in peaks[:PEAKS_CLIMBED] for a, b in pairwise(row)}
            if not (new := self._untried(halves)):
                return
            self._workers.expect(self._question.work(1) * len(new))
            yield new

    def _is_peak(self, before: int, place: int, after: int) -> bool:
        beside = self._miss(before), self._miss(after)
        if self._goal.measure.sampled:
            (low, high), height = self.tried[place].band, max(beside) - self._miss(place)
            if HIDDEN_RISE * height < self._miss(place) - (high - low) or height < (high - low) / 2:
                return False
        return self._miss(place) <= min(beside) and not math.isclose(self._miss(place), max(beside), rel_tol=ROUNDING)

    def _one_by_one(self) -> Iterator[Iterable[int]]:
        """Every value, nearest first, or as many as can be afforded."""
        measure = self._goal.measure
        most = MOST_FOLLOWED if measure.follows_the_fight else MOST_CELLS
        if self._goal.holds(self._at(self._home)) or (self._open_ended and most < MOST_CELLS):
            most = MOST_GUESSED
        near = range(max(self._home - most, self._ends[-1]), min(self._home + most, self._ends[1]) + 1)
        waiting, batch = sorted(near, key=self._distance)[:most], FIRST_BATCH
        while waiting := [place for place in waiting if place not in self.tried and self._is_within(place)]:
            self._workers.expect(self._question.work(1) * len(waiting))
            yield waiting[:batch]
            batch = min(2 * batch, LARGEST_BATCH)

    def _edge(self) -> list[int] | None:
        """The nearest two values in a row that have the goal between them, if those tried show any."""
        while gaps := [pair for pair in pairwise(sorted(self.tried)) if self._is_open(*pair)]:
            low, high = self._narrowed(*min(gaps, key=lambda pair: abs(sum(pair) - 2 * self._home)))
            if low == high or self._is_open(low, high):
                return [low, high]
        return None

    def _is_open(self, low: int, high: int) -> bool:
        """Whether an answer may lie here. A leap from a number to infinity passes a goal without coming near it."""
        ends = self._at(low), self._at(high)
        leaps = high - low == 1 and not all(map(math.isfinite, ends)) and not any(map(self._goal.holds, ends))
        return self._parts(low, high) and not leaps

    def _narrowed(self, low: int, high: int) -> list[int]:
        """Aims along the line between the two, but halves every third time, in case the measure is not straight."""
        tries = 0
        while high - low > 1:
            tries, rise = tries + 1, self._at(high) - self._at(low)
            part = (self._goal.number - self._at(low)) / rise if tries % 3 and math.isfinite(rise) else 0.5
            middle = min(max(low + round((high - low) * part), low + 1), high - 1)
            self._read([middle])
            if self._goal.measure.sampled and self._is_as_near_as_can_be_told(middle, 0.5):
                return [middle, middle]
            low, high = (low, middle) if self._parts(low, middle) else (middle, high)
        return [low, high]

    def _parts(self, low: int, high: int) -> bool:
        return self._goal.parts(self._at(low), self._at(high))

    def _at(self, place: int) -> float:
        return self.tried[place].level

    def _miss(self, place: int) -> float:
        return self._goal.miss(self._at(place))

    def _distance(self, place: int) -> int:
        return abs(place - self._home)

    def _is_within(self, place: int) -> bool:
        return self._ends[-1] <= place <= self._ends[1]

    def _untried(self, places: Iterable[int]) -> list[int]:
        return sorted({place for place in places if self._is_within(place) and place not in self.tried})

    def _try(self, places: Iterable[int]) -> None:
        """A value past the limits of the odds closes its direction, since the other may still hold an answer."""
        new = self._untried(places)
        try:
            self._read(new)
        except LimitError as error:
            if not self.tried:
                raise
            if new[1:]:
                for place in sorted(new, key=self._distance):
                    self._try([place])
                return
            way = 1 if new[0] > self._home else -1
            self._ends[way] = way * max(way * place for place in self.tried if way * place < way * new[0])
            self._refusal = self._refusal or error

    def _read(self, places: Sequence[int], *, in_full: bool = False) -> None:
        changes = [changes_at(self._varied, place) for place in places]
        key, measure, wipe = self._varied[0][0].key, self._goal.measure, self._goal.wipe
        cases = list(map(self._question.case, changes))
        try:
            is_enough = None if in_full else bool if self._is_rough else self._goal.is_settled_by
            found = self._question.read_until(cases, [measure, *filter(None, [wipe])], is_enough, self._workers)
        except LimitError as error:
            if not self.tried:
                raise
            value, reading, *_ = self.tried[min(self.tried, key=self._miss)]
            closest = f"The closest before that was {shown(value)}, with {measure.show(reading.value)}."
            raise LimitError(f"At {key} = {shown(changes[0][key])}: {error} {closest}") from None
        for place, its, (readings, fights) in zip(places, changes, found, strict=True):
            wiped, is_borrowed = readings[wipe.name].value if wipe else 0, measure.sampled and not in_full
            self.tried[place] = Tried(its[key], readings[measure.name], its, fights, wiped, is_borrowed)


def changes_at(varied: list[Varied], place: int) -> Changes:
    return {dial.key: dial.written(values.at(place)) for dial, values in varied}
