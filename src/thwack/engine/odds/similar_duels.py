"""Duels that differ only in whole numbers, laid side by side so that one run of a rule serves them all."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, zip_longest
from operator import lt
from typing import Any, cast

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.paths import Paths
from thwack.engine.batch.rule_needs import RuleNeeds, StartOver
from thwack.engine.batch.states import Layout
from thwack.engine.fields.containers import TableOf
from thwack.engine.fields.kinds import Whole
from thwack.engine.fields.records import Record
from thwack.engine.odds.duel import ATTACKER, TARGET, Duel, Place, may_run_out
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import PAID, Creature
from thwack.engine.turn.scene import Tactics

FEWEST_TOGETHER = 4
_UNHASHABLE = (dict, Record)


def similar_groups(duels: Sequence[Duel]) -> Iterator[dict[int, Duel]]:
    """The duels that can be worked out together, by their places in the list, and each with its `numbers`."""
    known: dict[int, tuple[dict[Place, int], Hashable]] = {}

    def split(record: Record) -> tuple[dict[Place, int], Hashable]:
        return known.get(id(record)) or known.setdefault(id(record), _numbers_and_the_rest(record))

    groups: dict[Hashable, dict[int, Duel]] = {}
    for index, duel, records in [(index, duel, duel.records()) for index, duel in enumerate(duels)]:
        parts, house = {owner: split(record) for owner, record in records.items()}, split(duel.house)
        # What the attacker falls back on is chosen by its numbers, so those duels cannot share a round.
        alone = index if len(parts) > 3 and duel.attacker.common.tactics is None and may_run_out(duel) else None
        rules = duel.system, id(duel.house.defined_effects), *house[0].values(), house[1], duel.features
        key = (*rules, duel.attack.name, duel.by_tactics, alone, *[(owner, its[1]) for owner, its in parts.items()])
        groups.setdefault(key, {})[index] = duel._replace(numbers={owner: its[0] for owner, its in parts.items()})
    for group in groups.values():
        if len(group) < FEWEST_TOGETHER:
            yield from ({index: duel} for index, duel in group.items())
        else:
            yield dict(sorted(group.items(), key=lambda item: stats_of(item[1])))


def stats_of(duel: Duel) -> tuple[int, ...]:
    """Duels with the same stats follow the same chain from different starts."""
    fixed = [number for (name, _), number in duel.numbers[TARGET].items() if not duel.target.stored[name].state]
    return *fixed, *[one for owner, its in reversed([*duel.numbers.items()]) if owner != TARGET for one in its.values()]


def _numbers_and_the_rest(record: Record) -> tuple[dict[Place, int], Hashable]:
    """Its whole numbers, which can differ within a batch, and what duels must share to be in one."""
    values = vars(record.as_stored() if isinstance(record, Creature) else record).copy()
    numbers: dict[Place, int] = {}
    for name, is_a_table in _may_hold_numbers(cast(Any, type(record))):
        if type(value := values.get(name)) is int:
            numbers[name, None] = values.pop(name)
        elif is_a_table and value:
            numbers.update({(name, key): number for key, number in values.pop(name).items()})
    rest = map(values.get, (*record.stored, "active_effects", "held_features"))
    return numbers, (*numbers, *[(repr(its) if its else None) if isinstance(its, _UNHASHABLE) else its for its in rest])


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

    A state is a column of numbers: the target's slots, the attacker's if it changes, and, if the duels differ in more
    than their starts, which variant it is.
    """

    def __init__(self, duels: Sequence[Duel], *, keep_books: bool = False) -> None:
        self.duels, self.duel, self.rule_needs = duels, duels[0], RuleNeeds(duels[0].system)
        self.attacker_changes = False
        """It is taken to stay as it is, until a round shows otherwise."""
        self.creatures = _placed(self.duel)
        self.keep_books = keep_books
        """Whether every field is followed. Otherwise bookkeeping is done only for the first attack's own odds."""
        if keep_books:
            self.rule_needs.needed |= {name for name, field in self.duel.target.stored.items() if field.state}
        self.layouts: dict[int, Layout] = {}
        self._needed = -1

    @cached_property
    def own_tactics(self) -> Tactics:
        """The attacker's. Choosing them can take the odds of each thing that it does."""
        return self.duel.plan(self.duel) if self.duel.plan else Tactics()

    def follow_attacker(self) -> None:
        if not self.attacker_changes:
            self.attacker_changes = True
            raise StartOver

    def bring_up_to_date(self) -> None:
        """Layouts keep the slots that they have gained, for as long as the same fields are followed."""
        if self._needed != len(self.rule_needs.needed):
            self._needed, self.layouts = len(self.rule_needs.needed), {}
        for part in (TARGET, ATTACKER) if self.attacker_changes else (TARGET,):
            if part not in self.layouts:
                self.layouts[part] = Layout(self.creatures[part], self.rule_needs)

    def ready_for(self, attack: Attack) -> Attack:
        """Make room for the effects that it may leave, and give it as it meets this target."""
        attack = attack.for_target(self.duel.target)
        for effect in attack.effects_left(self.duel.house.defined_effects):
            if effect.minds_its_source:
                self.follow_attacker()
            self.layouts[TARGET].slots_for_effect(effect)
        return attack

    def marks(self, key: str) -> int:
        """Make room for an entry of `used_up` that is the round's own, and say which of the two has it."""
        part = ATTACKER if self.attacker_changes else TARGET
        self.layouts[part].slot_for_used(key)
        return part

    @property
    def slot_count(self) -> int:
        return sum(len(layout.start) for layout in self.layouts.values())

    def lay_out(self) -> None:
        """Fix what a state holds."""
        self.spans: dict[int, slice] = {}
        start: list[int] = []
        for part, layout in self.layouts.items():
            self.spans[part] = slice(len(start), len(start) + len(layout.start))
            start += layout.start
        self.varying: list[tuple[int | str, Place, Array]] = []
        self.starts = np.array(start, dtype=np.int64).reshape(-1, 1)
        if self.duels[1:]:
            self._lay_out_several()

    def _lay_out_several(self) -> None:
        starts = [
            [number for part, layout in self.layouts.items() for number in layout.start_of(two[part])]
            for two in ((duel.attacker, duel.target) for duel in self.duels)
        ]
        self.starts = np.array(starts, dtype=np.int64).reshape(len(starts), -1).T
        found = []
        for owner, places in self.duel.numbers.items():
            layout = self.layouts.get(owner) if isinstance(owner, int) else None
            by_place = zip(*(duel.numbers[owner].values() for duel in self.duels), strict=True)
            for place, values in zip(places, by_place, strict=True):
                if len(set(values)) > 1 and not (layout and place[0] in layout.names):
                    if layout and place[0] in layout.left_out:
                        self.rule_needs.need(place[0])
                    found.append((owner, place, values))
        if found:
            variants, which = np.unique([values for _, _, values in found], axis=1, return_inverse=True)
            self.varying = [(owner, place, row) for (owner, place, _), row in zip(found, variants, strict=True)]
            self.starts = np.vstack([self.starts, which.ravel()])

    def columns(self, table: Paths, states: Array) -> tuple[list[Any], dict[int | str, dict[str, Any]]]:
        """Each row of these states as a rule should see it, and the fields that vary, by whose they are."""
        flags = [flag for layout in self.layouts.values() for flag in layout.flags]
        ends = (states[:, 0],) * 2 if table.rows == 1 else (states.min(axis=1), states.max(axis=1))
        lows, highs = (end.tolist() for end in ends)
        numbers = [bool(low) if flag else low for low, flag in zip_longest(lows, flags[: len(lows)])]
        for row in compress(range(len(lows)), map(lt, lows, highs)):
            numbers[row] = table.column(states[row] != 0 if type(numbers[row]) is bool else states[row])
        varied: dict[int | str, dict[str, Any]] = {}
        for owner, (name, entry), by_variant in self.varying:
            values, fields = by_variant.take(states[-1]), varied.setdefault(owner, {})
            column = table.column(values)
            record = self.creatures[owner].as_stored() if isinstance(owner, int) else self.duel.records()[owner]
            fields[name] = column if entry is None else {**fields.get(name, vars(record)[name]), entry: column}
        return numbers, varied

    def creature(self, table: Any, part: int, numbers: list[Any], all_varied: Mapping[Any, Any]) -> Creature:
        """One of the two, in the states that these `columns` stand for."""
        varied = all_varied.get(part, {})
        if self.rule_needs.one_world_at_a_time:
            numbers, varied = table.as_rules_need(numbers), table.as_rules_need(varied)
        if part in self.spans:
            layout = self.layouts[part]
            books = layout.left_out if table.keep_books else {}
            creature: Creature = layout.creature(numbers[self.spans[part]], {**books, **varied})
            return creature
        creature = self.creatures[part]
        return creature.as_stored().but(**varied).with_effects(creature.active_effects) if varied else creature

    def is_of_an_effect(self, row: int) -> bool:
        """Such rows make sense only together."""
        return any(row - span.start in self.layouts[part].effect_slots for part, span in self.spans.items())

    def bounds(self, row: int) -> tuple[int, int] | None:
        """How far a row of a state can go, if it is a number that moves by steps."""
        for part, span in self.spans.items():
            if span.start <= row < span.stop:
                return self.layouts[part].bounds(row - span.start)
        return None


def _placed(duel: Duel) -> list[Creature]:
    """The two, each known by its part. An effect from anyone else counts its bearer's turns.

    The first round holds the attack that is asked about, even if the attacker has had its action.
    """
    parts = {duel.target.name: TARGET, duel.attacker.name: ATTACKER}
    placed = []
    for part, creature in enumerate((duel.attacker, duel.target)):
        effects = {name: active.with_sources(parts) for name, active in creature.active_effects.items()}
        used_up = {key: used for key, used in creature.used_up.items() if key != PAID["action"]}
        placed.append(creature.but(battle_place=part, active_effects=effects, used_up=used_up))
    return placed
