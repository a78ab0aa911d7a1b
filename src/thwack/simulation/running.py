"""Playing one rule in many fights, and storing what it changes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from thwack.engine import Creature, Table
from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.following import Unrepeatable
from thwack.engine.batch.luck import Where
from thwack.engine.batch.paths import ROWS
from thwack.engine.batch.sampled import Disagreement, OneByOne, Sampled, is_same
from thwack.engine.rules.table import NOBODY, UNREPEATABLE, Identity, Sign, Surroundings
from thwack.simulation.fights import SIGNS, Fights
from thwack.simulation.statuses import Copies, Places, take

FEWEST_BATCHED = 4
"""Below this many fights, a rule is quicker to play for each in turn."""

Rule = Callable[..., tuple[Any, ...]]
"""Takes a table and a creature for each part. Returns each as it is afterwards, and then a number to report."""

Key = tuple[int, int | str]
"""A part's place in the rule, and one of its slots or signs."""
REPORTED: Key = (-1, "reported")


class Run(NamedTuple):
    """A rule, and the creatures that play its parts in each of some fights."""

    rule: Rule
    parts: Sequence[Copies]
    keys: Array
    where: Where
    turn: Places = NOBODY
    """Whose turn it is."""
    signs: Sequence[str] = ()
    """Those to work out even if the rule changes nothing."""
    rounds: Any = 0
    """How many have been played."""

    def only(self, rows: Array) -> "Run":
        parts = [part.only(rows) for part in self.parts]
        return self._replace(
            parts=parts, keys=self.keys.take(rows), turn=take(self.turn, rows), rounds=take(self.rounds, rows)
        )


class Change(NamedTuple):
    """New values in some rows, and bounds on them that need not be tight."""

    key: Key
    rows: Any
    values: Any
    low: int
    high: int


class Runner:
    def __init__(self, fights: Fights) -> None:
        self._fights, self._house, self._following = fights, fights.plan.battle.house, fights.plan.following
        self._runs: Counter[tuple[object, ...]] = Counter()

    def play(self, run: Run) -> Iterator[tuple[Run, Change]]:
        """Play it and store its changes. Gives what the rule reported, in each part of the run."""
        for alike in _by_effects(run):
            self._fights.runs += 1
            if len(alike.keys) < FEWEST_BATCHED or self._following.one_world_at_a_time:
                changes = self._one_by_one(alike)
            else:
                with Sampled(self._house, self._following, alike.keys, alike.where) as table:
                    changes = self._all_at_once(table, alike)
                    if self._following.checks_against_play:
                        self._spot_check(table, alike, changes)
            self._store(alike, changes)
            yield from ((alike, change) for change in changes if change.key is REPORTED)

    def _all_at_once(self, table: Sampled, run: Run) -> list[Change]:
        """None of the changes may be stored until all are known, as columns are read only when needed."""
        places = [_column(table, part.places, part.kind.places) for part in run.parts]
        slots = [part.kind.columns(table, part.cells) for part in run.parts]
        for part, its in zip(run.parts, slots, strict=True):
            if (bearing := part.kind.layout.bearing) is not None and bearing < len(its):
                its[bearing] = int(np.ravel(part.kind.read(bearing, part.cells[:1]))[0])
        turn = places[0] if run.turn is run.parts[0].places else _column(table, run.turn, (0, self._fights.size))
        table.around = _Around(run, places, turn, lambda values, most: _column(table, values, (0, most), flag=not most))
        held = [_Held(part, its, place) for part, its, place in zip(run.parts, slots, places, strict=True)]

        changes = []
        for changed, path in table.explore(lambda: self._changes(table, run, held)):
            if not changed:
                continue
            rows = path.masks[0][1].nonzero()[0] if path.masks else slice(None)
            for key, number in changed:
                if type(number) is Column:
                    changes.append(Change(key, rows, number.array()[rows], number.low, number.high))
                else:
                    changes.append(Change(key, rows, number, number, number))
        return changes

    def _changes(self, table: Table[Any], run: Run, held: Sequence["_Held"]) -> list[tuple[Key, Any]]:
        befores = [one.creature() for one in held]
        *afters, reported = run.rule(table, *befores)
        changes: list[tuple[Key, Any]] = [] if is_same(reported, 0) else [(REPORTED, reported)]
        for place, (one, before, after) in enumerate(zip(held, befores, afters, strict=True)):
            slots = one.layout.changes(before, after)
            changes += [((place, slot), number) for slot, number in slots]
            for name in run.signs or (self._fights.signs if slots else ()):
                sign = SIGNS[name][1](after)
                if run.signs or not is_same(sign, one.sign(name, before)):
                    changes.append(((place, name), sign))
        return changes

    def _one_by_one(self, run: Run) -> list[Change]:
        table, count = OneByOne(self._house, self._following, run.keys, run.where), len(run.keys)
        slots = [
            [_listed(part.kind.read(slot, part.cells), count) for slot in range(len(part.kind.lows))]
            for part in run.parts
        ]
        places, turns = [_listed(part.places, count) for part in run.parts], _listed(run.turn, count)
        table.around = around = _Around(run, [], NOBODY, lambda values, most: _listed(values, count)[table.row])
        found: dict[Key, dict[int, int]] = {}
        for row in range(count):
            table.turn_to(row)
            around.places, around.turn = [each[row] for each in places], turns[row]
            held = [
                _Held(part, [slot[row] for slot in its], place)
                for part, its, place in zip(run.parts, slots, around.places, strict=True)
            ]
            for key, number in self._changes(table, run, held):
                found.setdefault(key, {})[row] = number
        return [
            Change(key, np.array(list(by_row)), np.array(numbers := list(by_row.values())), min(numbers), max(numbers))
            for key, by_row in found.items()
        ]

    def _store(self, run: Run, changes: list[Change]) -> None:
        fallen, cells_of = [], {}
        for key, rows, values, low, high in changes:
            if key is REPORTED:
                continue
            part, slot = run.parts[key[0]], key[1]
            if (at := (key[0], id(rows))) not in cells_of:
                cells_of[at] = part.cells[rows]
            if isinstance(slot, int):
                part.kind.write(slot, cells_of[at], values, int(low), int(high))
                continue
            self._fights.signs[slot].ravel()[cells_of[at]] = values
            if slot == "standing" and not low and not run.signs:
                fallen.append(part.fights[rows][values == 0] if high else part.fights[rows])
        if fallen:
            self._fights.end_those_won(np.concatenate(fallen))

    def _spot_check(self, table: Sampled, run: Run, changes: list[Change]) -> None:
        """Play telling rows again with plain numbers, in the 1st, 2nd, 4th, 8th... such run."""
        which = (run.where.step, *(part.kind.first for part in run.parts))
        self._runs[which] += 1
        if self._runs[which].bit_count() > 1:
            return
        batched = self._afterwards(run, changes)
        before = (part.kind.read(slot, part.cells) for part in run.parts for slot in range(len(part.kind.lows)))
        rows = table.telling_rows(*(values for values in before if isinstance(values, np.ndarray)), *batched.values())
        rows = rows.repeat(2)
        few = run.only(rows)
        plainly = self._afterwards(few, self._one_by_one(few))
        if any((values[::2] != values[1::2]).any() for values in plainly.values()):
            raise Unrepeatable(UNREPEATABLE)
        for key in plainly.keys() | batched.keys():
            was = self._before(few, key)
            if not np.array_equal(plainly.get(key, was), batched[key].take(rows) if key in batched else was):
                raise Disagreement

    def _afterwards(self, run: Run, changes: list[Change]) -> dict[Key, Array]:
        values = {change.key: self._before(run, change.key) for change in changes}
        for change in changes:
            values[change.key][change.rows] = change.values
        return values

    def _before(self, run: Run, key: Key) -> Array:
        values, (place, slot) = np.zeros(len(run.keys), dtype=np.int64), key
        if key is not REPORTED:
            part = run.parts[place]
            values[:] = part.kind.read(slot, part.cells) if isinstance(slot, int) else getattr(part, slot)
        return values


class _Held:
    """The creature that plays one part. Unless a label splits the rows, it is the same on every path."""

    def __init__(self, part: Copies, slots: list[Any], place: Any) -> None:
        self.layout, self._slots, self._place = part.kind.layout, slots, place
        self._signs: dict[str, Any] = {}
        self._is_split = any(type(slots[slot]) is Column for slot in self.layout.labels)
        self._creature = None if self._is_split else self.layout.creature(slots, {"battle_place": place})

    def creature(self) -> Any:
        return self._creature or self.layout.creature(self._slots, {"battle_place": self._place})

    def sign(self, name: str, creature: Creature) -> Any:
        """The sign as it stood. A sign that is still the very same column need not be stored."""
        if name not in self._signs or self._is_split:
            self._signs[name] = SIGNS[name][1](creature)
        return self._signs[name]


class _Around(Surroundings):
    def __init__(self, run: Run, places: list[Any], turn: Any, as_number: Callable[[Any, int], Any]) -> None:
        """`as_number` gives a rule an array of counts up to some most, or with 0, of flags."""
        self._parts, self.places, self.turn, self._as_number = run.parts, places, turn, as_number
        self._rounds = run.rounds
        self._answers: dict[tuple[object, ...], Any] = {}

    def whose_turn(self) -> Identity:
        turn: Identity = self.turn
        return turn

    def this_round(self) -> Any:
        played = self._as_number(self._rounds, int(np.max(self._rounds)) + 1)
        return played + self._parts[0].batch.plan.battle.first_round

    def count(self, creature: Creature, group: str, sign: Sign) -> Any:
        return self._answer(creature, (group, sign), lambda part: part.count(group, sign), 255)

    def allows(self, owner: Any, feature: Any, situation: Any) -> bool:
        return not feature.by_hand

    def is_sustaining(self, creature: Creature) -> Any:
        return self._answer(creature, (), lambda part: part.sustaining, 0)

    def _answer(self, creature: Creature, details: tuple[str, ...], read: Callable[[Copies], Any], most: int) -> Any:
        part = next(
            (part for part, at in zip(self._parts, self.places, strict=True) if is_same(at, creature.battle_place)),
            None,
        )
        if part is None:  # Such as the attacker that stands in for a hazard.
            return 0
        if (key := (id(part), *details)) not in self._answers:
            self._answers[key] = read(part)
        return self._as_number(self._answers[key], most)


def _column(table: Sampled, values: Any, span: Sequence[int], *, flag: bool = False) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    if (key := (_column, id(values))) not in table.memo:
        table.memo[key] = Column(table, ROWS, span[0], span[-1] or 1, flag, values)
    return table.memo[key]


def _listed(values: Any, count: int) -> list[Any]:
    listed: list[Any] = values.tolist() if isinstance(values, np.ndarray) else [values] * count
    return listed


def _by_effects(run: Run) -> Iterator[Run]:
    """Split the rows so that each part has the same effects in all, since effects change its stats."""
    codes: Any = 0
    for part in run.parts:
        if (slot := part.kind.layout.bearing) is not None and slot < len(part.kind.highs):
            codes = codes * (part.kind.highs[slot] + 1) + part.kind.read(slot, part.cells)
    groups = list(rows_by_code(codes)) if isinstance(codes, np.ndarray) else []
    yield from (run.only(rows) for _, rows in groups) if groups[1:] else [run]


def rows_by_code(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each small whole number that occurs, and the rows that have it."""
    counts = np.bincount(codes)
    present = counts.nonzero()[0].tolist()
    if len(present) <= 6:
        yield from ((code, (codes == code).nonzero()[0]) for code in present)
        return
    order, stops = codes.astype(np.uint16 if len(counts) < 2**16 else np.int64).argsort(kind="stable"), counts.cumsum()
    yield from ((code, order[stops[code] - counts[code] : stops[code]]) for code in present)
