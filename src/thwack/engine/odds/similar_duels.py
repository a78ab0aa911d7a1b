"""Duels that differ only in whole numbers, laid side by side so that one run of a rule serves them all."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import Paths
from thwack.engine.batch.rule_needs import RuleNeeds, StartOver
from thwack.engine.batch.states import Layout
from thwack.engine.fields.containers import TableOf
from thwack.engine.fields.kinds import Whole
from thwack.engine.fields.records import Record
from thwack.engine.odds.duel import ATTACKER, TARGET, Duel, may_run_out
from thwack.engine.rules.creature import Creature
from thwack.engine.turn.scene import Tactics

Place = tuple[str, Any]
"""A field's name, and the key of one entry if it is a table."""


def numbers_of(record: Record) -> dict[Place, int]:
    """A record's whole numbers, which can differ within a batch."""
    values = vars(record.as_stored() if isinstance(record, Creature) else record)
    numbers: dict[Place, int] = {}
    for name, is_a_table in _may_hold_numbers(cast(Any, type(record))):
        if type(value := values.get(name)) is int:
            numbers[name, None] = value
        elif is_a_table and value:
            numbers.update({(name, key): number for key, number in value.items()})
    return numbers


def all_but_numbers(record: Record, numbers: Collection[Place]) -> Hashable:
    """What duels must share to be in one batch."""
    values = vars(record.as_stored() if isinstance(record, Creature) else record)
    differing = {name for name, _ in numbers}
    rest = (values.get(name) for name in (*record.stored, "active_effects", "held_features") if name not in differing)
    return *numbers, *[(repr(its) if its else None) if isinstance(its, (dict, Record)) else its for its in rest]


@lru_cache(maxsize=64)
def _may_hold_numbers(record: Any) -> list[tuple[str, bool]]:
    """Each such field, and whether it is a table of them."""
    return [
        (name, not field.state and isinstance(field.kind, TableOf) and isinstance(field.kind.value, Whole))
        for name, field in record.stored.items()
        if not (field.bookkeeping or field.in_every_system) and (not field.state or isinstance(field.kind, Whole))
    ]


class SimilarDuels:
    """Duels that differ only in whole numbers, so that one run of a rule can serve them all.

    A state is a column of numbers: the target's slots, the attacker's if it changes, the round's own `counts`, and,
    if the duels differ in more than their starts, which variant it is.
    """

    def __init__(self, duels: Sequence[Duel], *, keep_books: bool = False) -> None:
        self.duels, self.duel, self.rule_needs = duels, duels[0], RuleNeeds(duels[0].system)
        self.attacker_changes = False
        """It is taken to stay as it is, until a round shows otherwise."""
        self.counts_rounds = False
        """Whether the first of the round's own numbers says which round it is."""
        self.creatures = _placed(self.duel)
        self.keep_books = keep_books
        """Whether every field is followed. Otherwise bookkeeping is done only for the first attack's own odds."""
        if keep_books:
            self.rule_needs.needed |= {name for name, field in self.duel.target.stored.items() if field.state}
        self._layouts: dict[int, Layout] = {}
        self._needed = -1

    @cached_property
    def own_tactics(self) -> Tactics | None:
        """The attacker's, if it may come to follow them."""
        duel = self.duel
        return duel.plan(duel) if duel.plan and may_run_out(duel) else None

    def follow_attacker(self) -> None:
        if not self.attacker_changes:
            self.attacker_changes = True
            raise StartOver

    @property
    def layouts(self) -> dict[int, Layout]:
        """They keep the slots that they have gained, for as long as the same fields are followed."""
        if self._needed != len(self.rule_needs.needed):
            self._needed, self._layouts = len(self.rule_needs.needed), {}
        for part in (TARGET, ATTACKER) if self.attacker_changes else (TARGET,):
            if part not in self._layouts:
                creature = self.creatures[part]
                self._layouts[part] = Layout(creature, self.rule_needs, self._perhaps_bookkeeping(creature))
        return self._layouts

    def _perhaps_bookkeeping(self, creature: Creature) -> Collection[str]:
        """Nobody has marked the bookkeeping in most systems. A count that nothing reads would have no end."""
        if not self.duel.system.spot_checked:
            return ()
        return [name for name, field in creature.stored.items() if not field.out_of]

    @property
    def slot_count(self) -> int:
        return sum(len(layout.start) for layout in self.layouts.values())

    def lay_out(self, counts: Sequence[int]) -> None:
        """Fix what a state holds. `counts` are the starts of the round's own numbers."""
        self.spans: dict[int, slice] = {}
        for part, layout in self.layouts.items():
            first = sum(span.stop - span.start for span in self.spans.values())
            self.spans[part] = slice(first, first + len(layout.start))
        self.counts = slice(self.slot_count, self.slot_count + len(counts))
        self.varying: list[tuple[int | str, Place, Array]] = []
        if len(self.duels) == 1:
            start = [number for layout in self.layouts.values() for number in layout.start]
            self.starts, self.variants = np.array([*start, *counts], dtype=np.int64).reshape(-1, 1), 1
        else:
            self._lay_out_several(counts)

    def _lay_out_several(self, counts: Sequence[int]) -> None:
        records = [duel.records() for duel in self.duels]
        starts = [
            [*(number for part, layout in self.layouts.items() for number in layout.start_of(each[part])), *counts]
            for each in records
        ]
        self.starts, self.variants = np.array(starts, dtype=np.int64).reshape(len(records), -1).T, 1
        found = []
        for owner in records[0]:
            by_id = {id(each[owner]): each[owner] for each in records}
            numbers = {key: numbers_of(record) for key, record in by_id.items()}
            layout = self.layouts.get(owner) if isinstance(owner, int) else None
            for place in numbers[id(records[0][owner])]:
                if len({each[place] for each in numbers.values()}) > 1 and not (layout and place[0] in layout.names):
                    if layout and place[0] in layout.left_out:
                        self.rule_needs.need(place[0])
                    found.append((owner, place, [numbers[id(each[owner])][place] for each in records]))
        if found:
            variants, which = np.unique([values for _, _, values in found], axis=1, return_inverse=True)
            self.varying = [(owner, place, row) for (owner, place, _), row in zip(found, variants, strict=True)]
            self.starts, self.variants = np.vstack([self.starts, which.ravel()]), variants.shape[1]

    def columns(self, table: Paths, states: Array) -> tuple[list[Any], dict[int | str, dict[str, Any]]]:
        """Each row of these states as a rule should see it, and the fields that vary, by whose they are."""
        flags = [flag for layout in self.layouts.values() for flag in layout.flags]
        flags += [False] * (len(states) - len(flags))
        lows, highs = np.minimum.reduce(states, axis=1).tolist(), np.maximum.reduce(states, axis=1).tolist()
        numbers = [
            table.column(row != 0 if flag and low < high else row, low, high, flag=flag)
            for flag, row, low, high in zip(flags, states, lows, highs, strict=True)
        ]
        varied: dict[int | str, dict[str, Any]] = {}
        for owner, (name, entry), by_variant in self.varying:
            values, fields = by_variant.take(states[-1]), varied.setdefault(owner, {})
            column = table.column(values, int(values.min()), int(values.max()))
            record = self.creatures[owner].as_stored() if isinstance(owner, int) else self.duel.records()[owner]
            fields[name] = column if entry is None else {**fields.get(name, vars(record)[name]), entry: column}
        return numbers, varied

    def creature(self, table: Any, part: int, numbers: list[Any], varied: Mapping[str, Any]) -> Creature:
        """One of the two, in the states that these columns stand for."""
        if self.rule_needs.one_world_at_a_time:
            numbers, varied = table.as_rules_need(numbers), table.as_rules_need(varied)
        if part in self.spans:
            layout = self._layouts[part]
            books = layout.left_out if table.keep_books else {}
            creature: Creature = layout.creature(numbers[self.spans[part]], books, varied)
            return creature
        creature = self.creatures[part]
        return creature.as_stored().but(**varied).with_effects(creature.active_effects) if varied else creature

    def is_of_an_effect(self, row: int) -> bool:
        """Such rows make sense only together."""
        return any(row - span.start in self._layouts[part].effect_slots for part, span in self.spans.items())

    def bounds(self, row: int) -> tuple[int, int] | None:
        """How far a row of a state can go, if it is a number that moves by steps."""
        for part, span in self.spans.items():
            if span.start <= row < span.stop:
                return self._layouts[part].bounds(row - span.start)
        return None


def _placed(duel: Duel) -> list[Creature]:
    """The two, each known by its part. An effect from anyone else counts its bearer's turns."""
    parts = {duel.target.name: TARGET, duel.attacker.name: ATTACKER}
    placed = []
    for part, creature in enumerate((duel.attacker, duel.target)):
        effects = {name: active.with_sources(parts) for name, active in creature.active_effects.items()}
        placed.append(creature.but(battle_place=part, active_effects=effects))
    return placed
