"""The kinds of creature in some battles. A program is recorded for these."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from thwack.engine import Creature, Record, TableOf, Whole
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn.limits import Use
from thwack.engine.turn.ranges import area_of
from thwack.simulation.battle import BattlePlan

NumberPath = tuple[str | None, str, Any]
"""An attack's name or None, a field's name, and the key of an entry if that field is a table."""


class Likeness(NamedTuple):
    """All that the recording of a kind depends on, apart from its numbers."""

    creature: Creature
    side: int
    entries: tuple[Any, ...]
    held_back: Any
    lacks_something: bool


class Kind:
    """Creatures that differ only in their state."""

    def __init__(self, number: int, plan: BattlePlan, first: int) -> None:
        self.number, self.side, self.plan, self.first = number, plan.side_of[first], plan, first
        self.sample = plan.samples[first].as_stored().but(active_effects={})
        self.entries: Sequence[tuple[Tactic, Use]] = plan.candidates[first]
        self.numbers = dict(_numbers_of(self.sample))
        self.met: dict[int, None] = {}
        """The kinds that are in some battle with it, itself included."""

    def likeness(self) -> Likeness:
        plan, sample = self.plan, self.sample
        attacks = {name: _without_numbers(attack) for name, attack in sample.attacks.items()}
        state = {name: None for name, field in sample.stored.items() if field.state and sample.has(name)}
        blank = _without_numbers(sample)
        vars(blank).update(
            state,
            name="",
            attacks=attacks,
            as_written=None,
            tactics=None,
            hidden=None,
            **dict.fromkeys({"at"} - sample._replaced),
            notes="",
        )
        entries = tuple((tactic.text, use.cost, _marks(plan, use)) for tactic, use in self.entries)
        held_back = plan.held_back[self.first], plan.optional_features(self.first)
        return Likeness(blank, self.side, entries, held_back, plan.lacks_something(self.first))


def _marks(plan: BattlePlan, use: Use) -> list[Any]:
    """What the plan has added to its attacks."""
    kinds = {creature.name: kind for creature, kind in zip(plan.creatures, plan.kinds, strict=True)}
    order = {kind: number for number, kind in enumerate(plan.samples)}
    return [
        (area_of(attack, plan.grid), {order[kinds[foe]]: other.name for foe, other in attack.by_target.items()})
        for attack in use.attacks()
    ]


def _numbers_of(creature: Creature) -> Iterator[tuple[NumberPath, int]]:
    for owner, record in ((None, creature), *creature.attacks.items()):
        for name, value in _whole_stats(record):
            entries = value.items() if isinstance(value, dict) else [(None, value)]
            yield from (((owner, name, key), number) for key, number in entries)


def _whole_stats(record: Record) -> Iterator[tuple[str, Any]]:
    values = vars(record)
    for name, field in record.stored.items():
        kind = field.kind.value if isinstance(field.kind, TableOf) else field.kind
        is_free = not (field.state or field.in_every_system) or name in ("speed", "fly")
        if is_free and isinstance(kind, Whole) and type(values.get(name)) in (int, dict):
            yield name, values[name]


def _without_numbers(record: Any) -> Any:
    blank = copy(record)
    vars(blank).update(
        {name: dict.fromkeys(value, 0) if type(value) is dict else 0 for name, value in _whole_stats(record)}
    )
    return blank


class Cast:
    """The kinds of some encounters, and which of them each creature is."""

    def __init__(self, plans: Sequence[BattlePlan], *, is_a_day: bool) -> None:
        self.plans, self.kinds, self.likenesses = plans, list[Kind](), list[Likeness]()
        self.is_a_day, self.is_under_way = is_a_day, plans[0].battle.had_turn is not None
        self.kind_at: list[list[Kind]] = []
        for plan in plans:
            own = {first: self._kind_of(plan, first) for first in plan.samples}
            self.kind_at.append([own[first] for first in plan.kinds])
            for kind in own.values():
                kind.met |= dict.fromkeys(other.number for other in own.values())

    def _kind_of(self, plan: BattlePlan, first: int) -> Kind:
        kind = Kind(len(self.kinds), plan, first)
        likeness = kind.likeness()
        # An attack that depends on its target knows that by name, so such creatures' foes must stay apart.
        may_merge = not any(one.tells_foes_apart for one in self.plans)
        for other, its in zip(self.kinds, self.likenesses, strict=True):
            if may_merge and other.numbers == kind.numbers and its == likeness:
                return other
        self.kinds.append(kind)
        self.likenesses.append(likeness)
        return kind

    def covers(self, other: "Cast") -> bool:
        """Whether what is recorded for it would do for another, but for their numbers."""
        return self._setting == other._setting and self.is_under_way >= other.is_under_way

    @cached_property
    def _setting(self) -> tuple[object, ...]:
        first, met = self.plans[0], [kind.met for kind in self.kinds]
        return self.is_a_day, len(self.plans), first.battle.system, first.grid, met, self.likenesses, first.battle.house

    @cached_property
    def strikes(self) -> int:
        """About how many there are to record: each attack, on each kind of foe."""
        attacks = ({attack.name for _, use in kind.entries for attack in use.attacks()} for kind in self.kinds)
        return sum(len(its) * len(self.others(kind, foes=True)) for kind, its in zip(self.kinds, attacks, strict=True))

    def others(self, kind: Kind, *, foes: bool) -> list[Kind]:
        return [self.kinds[number] for number in kind.met if (self.kinds[number].side != kind.side) == foes]
