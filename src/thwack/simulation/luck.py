"""How a simulated fight makes each kind of roll from its streams, the same in play and when compiled."""

from functools import lru_cache
from itertools import combinations_with_replacement
from random import Random
from typing import Any, NamedTuple

from thwack.engine import Formula, Pool, RollRequest, System, Tally, Total, Twice, higher, lower
from thwack.engine.batch.outcomes import Depth, outcomes_of
from thwack.engine.play.roller import Rolled, Roller, declared_roll
from thwack.engine.recording.formulas import pieces_of
from thwack.simulation import streams
from thwack.simulation.arena import Arena


class Results(NamedTuple):
    """A roll's table, as `streams.draw_place` reads it."""

    entries: list[int]
    parts: list[tuple[int, int, bool]]
    """The bounds of each number that a result is made of, and whether it is a flag."""
    pack: Any


@lru_cache(maxsize=512)
def results_of(roll: RollRequest[Any]) -> Results:
    parts, chances, _, pack = outcomes_of(roll, Depth())
    size = len(chances)
    results = [list(map(int, each)) for each in zip(*(part.tolist() for part in parts), strict=True)]
    shares, aliases = (chances * size / chances.sum()).tolist(), list(range(size))
    short = [slot for slot, share in enumerate(shares) if share < 1]
    long = [slot for slot, share in enumerate(shares) if share >= 1]
    while short and long:
        slot = short.pop()
        aliases[slot] = long[-1]
        shares[long[-1]] -= 1 - shares[slot]
        if shares[long[-1]] < 1:
            short.append(long.pop())
    entries = [size, len(parts)]
    for slot, (share, alias) in enumerate(zip(shares, aliases, strict=True)):
        entries += round(share * 2**32), *results[slot], *results[alias]
    return Results(entries, [(int(part.min()), int(part.max()), part.dtype == bool) for part in parts], pack)


class Tables:
    """Those of some rolls, one after another."""

    def __init__(self) -> None:
        self.entries: list[int] = []
        self._starts: dict[RollRequest[Any], int] = {}

    def start_of(self, roll: RollRequest[Any]) -> int:
        if roll not in self._starts:
            self._starts[roll] = len(self.entries)
            self.entries += results_of(roll).entries
        return self._starts[roll]


def shared_rolls(system: System) -> list[str]:
    return [name for name, roll in system.rolls_by_name.items() if roll.is_shared and name != "lot"]


def stream_of(system: System, name: str, *, for_the_record: bool) -> int:
    """What is rolled only for the record has a stream of its own, so that leaving it out moves no other dice."""
    is_shared = declared_roll(system, name).is_shared and name != "lot"
    if for_the_record:
        return streams.FOR_THE_RECORD
    return streams.FIRST_SHARED + shared_rolls(system).index(name) if is_shared else streams.OWN


class Thrower:
    """A subclass has the arena's numbers, or stands for them."""

    def __init__(self, tables: Tables, stream: int) -> None:
        self._tables, self._stream = tables, stream

    def draw(self, function: Any, args: tuple[Any, ...], low: Any, high: Any, *, flag: bool = False) -> Any:
        """`function(arena, *args)`, for one of those in `streams`. The result lies within these bounds."""
        raise NotImplementedError

    def result(self, roll: RollRequest[Any]) -> Any:
        if isinstance(roll, Twice) and roll.is_sum:
            return (higher if roll.better else lower)(self.result(roll.roll), self.result(roll.roll))
        if isinstance(roll, Total):
            pieces = pieces_of(roll.formula)
            flat = sum(is_there * formula.flat for is_there, formula in pieces)
            terms = [(is_there, term) for is_there, formula in pieces for term in formula.dice_terms()]
            return sum([self._term(is_there, term) for is_there, term in terms], flat)
        if isinstance(roll, Pool):
            return sum([
                self._totals(count, Pool((1, die))) if die.explodes or die.rerolls else self._dice(count, die.sides)
                for count, die in roll.groups
            ])  # fmt: skip
        _, parts, pack = results_of(roll)
        place = self.draw(streams.draw_place, (self._stream, self._tables.start_of(roll)), 0, 2**31)
        numbers = [
            self.draw(streams.table_entry, (place + at,), low, high, flag=flag)
            for at, (low, high, flag) in enumerate(parts)
        ]
        return pack(numbers) if pack else numbers[0]

    def _term(self, is_there: Any, term: Formula) -> Any:
        if term.plain is None:
            return self._totals(is_there * 1, Total(term))
        ((count, sides),) = term.plain
        return self._dice(is_there * count, sides)

    def _dice(self, count: Any, sides: int) -> Any:
        if type(count) is int and count == 1:
            return self.draw(streams.roll_die, (self._stream, sides), 1, sides)
        return self.draw(streams.roll_dice, (self._stream, count, sides), *_bounds_of_a_sum(count, 1, sides))

    def _totals(self, count: Any, roll: RollRequest[int]) -> Any:
        ((low, high, _),) = results_of(roll).parts
        arguments = (self._stream, count, self._tables.start_of(roll))
        return self.draw(streams.draw_total, arguments, *_bounds_of_a_sum(count, low, high))


def _bounds_of_a_sum(count: Any, low: int, high: int) -> tuple[int, int]:
    corners = [
        times * each for times in (getattr(count, "low", count), getattr(count, "high", count)) for each in (low, high)
    ]
    return min(corners), max(corners)


class _PlainThrower(Thrower):
    def __init__(self, arena: Arena, tables: Tables, stream: int) -> None:
        super().__init__(tables, stream)
        self._arena = arena

    def draw(self, function: Any, args: tuple[Any, ...], low: Any, high: Any, *, flag: bool = False) -> Any:
        number = function(self._arena, *args)
        return bool(number) if flag else number


class StreamRoller(Roller):
    """For play: the results that a compiled fight gets. That draws only totals, so those are what it has."""

    def __init__(self, system: System, arena: Arena) -> None:
        super().__init__(system, [])
        self._arena, self._tables = arena, Tables()
        arena.tables, arena.shared_streams = self._tables.entries, len(shared_rolls(system))

    def roll(self, name: str, roll: RollRequest[Any]) -> Rolled:
        stream = stream_of(self.system, name, for_the_record=bool(self.within))
        value = _PlainThrower(self._arena, self._tables, stream).result(roll)
        if roll.is_sum:
            return Rolled(name, roll, value, None if roll.has_dice else [])
        return Rolled(name, roll, value, _faces_giving(roll, value, Random(self._arena.streams[streams.OWN])))


def _faces_giving(roll: RollRequest[Any], value: object, luck: Random) -> list[int]:
    """For a roll that has no total to show: any faces that come to this result."""
    if isinstance(roll, Twice):
        return _faces_giving(roll.roll, value, luck) + _faces_giving(roll.roll, value, luck)
    assert isinstance(roll, Tally)
    scored = dict(enumerate(zip(*roll.scores, strict=True), 1))
    lowest = _lowest_faces_giving(roll, value)
    faces = [luck.choice([other for other in scored if scored[other] == scored[face]]) for face in lowest]
    return luck.sample(faces, len(faces))


@lru_cache(maxsize=4096)
def _lowest_faces_giving(roll: Tally[Any], value: object) -> list[int]:
    distinct = {scored: face for face, scored in reversed(list(enumerate(zip(*roll.scores, strict=True), 1)))}
    for faces in combinations_with_replacement(sorted(distinct.values()), roll.count):
        if roll.read(*(sum(score[face - 1] for face in faces) for score in roll.scores)) == value:
            return list(faces)
    raise AssertionError(f"{roll} cannot give {value}.")
