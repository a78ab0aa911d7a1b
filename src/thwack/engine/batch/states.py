"""A creature's state as a list of whole numbers, so that it can differ from world to world."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress, repeat
from operator import is_not
from typing import Any, Final, NamedTuple

from thwack.engine.batch.column import Column
from thwack.engine.batch.rule_needs import RuleNeeds, SkippedBookkeeping
from thwack.engine.fields.kinds import Flag, Whole
from thwack.engine.fields.records import Record
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import ActiveEffect, Effect
from thwack.errors import RuleError

ABSENT: Final = -2
"""The source of an effect that a creature does not have."""

_HELD_APART = ("used_up", "active_effects", "stored_stats", "battle_place", "in_force", "feature_damage")


class EffectSlots(NamedTuple):
    effect: Effect
    clock: int
    source: int


class Layout:
    """Which of a creature's values are followed, and the slot of each in the list.

    A value that is not a number or a flag is a label: its slot holds its place among those met so far. Slots for
    `used_up` and for effects are added as they first come up.
    """

    def __init__(self, creature: Creature, rule_needs: RuleNeeds) -> None:
        self._rule_needs, stored = rule_needs, creature.as_stored()
        values, declared = vars(stored), creature.stored
        state = [name for name, field in declared.items() if field.state and name in values and name != "used_up"]
        # Nobody has marked the bookkeeping in most users' systems. A count that nothing reads would have no end.
        is_unmarked = rule_needs.system.spot_checked
        skipped = [name for name in state if declared[name].bookkeeping or (is_unmarked and not declared[name].out_of)]
        self.left_out = {name: values[name] for name in skipped if name not in rule_needs.needed}
        self._stats = [name for name in sorted(rule_needs.needed) if name in values and name not in state]
        self.names = [name for name in state if name not in self.left_out] + self._stats
        self.flags = [type(values[name]) is bool and _is_always(Flag, declared.get(name)) for name in self.names]
        numbers = (
            flag or _is_always(Whole, declared.get(name)) for name, flag in zip(self.names, self.flags, strict=True)
        )
        self.labels: dict[int, list[Any]] = {slot: [] for slot, is_one in enumerate(numbers) if not is_one}
        self._label_places: dict[tuple[int, str], int] = {}
        self._blank = stored.but(
            **{name: SkippedBookkeeping(name, rule_needs.need) for name in self.left_out}, active_effects={}
        )
        self._may_change = {*self.names, *self.left_out, *_HELD_APART}
        self.start: list[int] = [self._number(slot, values[name]) for slot, name in enumerate(self.names)]
        self.used: dict[str, int] = {}
        self.most_used: dict[int, int] = {}
        """The limits of some of those slots, where they are known."""
        self.effects: list[EffectSlots] = []
        self._effect_set_slot: int | None = None
        """The slot that says which of `_effect_sets` it has, once it may have any effect."""
        self._effect_sets: list[tuple[EffectSlots, ...]] = [()]
        for slot, number in self._used_changes({}, stored.used_up) + self._effect_changes({}, stored.active_effects):
            self.start[slot] = number

    @property
    def effect_slots(self) -> list[int | None]:
        return [self._effect_set_slot, *(slot for slots in self.effects for slot in slots[1:])]

    def start_of(self, other: Any) -> list[int]:
        """The slots of a creature that differs from this one only in its numbers."""
        values = vars(other.as_stored())
        return [
            *(self._number(slot, values[name]) for slot, name in enumerate(self.names)),
            *self.start[len(self.names) :],
        ]

    def bounds(self, slot: int) -> tuple[int, int] | None:
        """How far a slot can go, if it is a flag, a field's number or something with limited uses."""
        if slot < len(self.names) and slot not in self.labels:
            kind = self._blank.stored[self.names[slot]].kind
            return (kind.minimum, kind.maximum) if isinstance(kind, Whole) else (0, 1)
        return (0, self.most_used[slot]) if slot in self.most_used else None

    def start_with(self, active: ActiveEffect) -> list[int]:
        """The start, which must have no effects, with this one."""
        changes = dict(self._effect_changes({}, {active.effect.name: active}))
        return [changes.get(slot, number) for slot, number in enumerate(self.start)]

    def slot_for_used(self, key: str) -> int:
        if key not in self.used:
            self.used[key] = self._new_slot(0)
        return self.used[key]

    def slots_for_effect(self, effect: Effect, taken: Collection[tuple[int, int]] = ()) -> EffectSlots:
        """Slots that are not `taken` by the same effect from another source."""
        for slots in self.effects:
            is_alike = slots.effect is effect or (slots.effect.name == effect.name and slots.effect == effect)
            if is_alike and slots[1:] not in taken:
                return slots
        if self._effect_set_slot is None:
            self._effect_set_slot = self._new_slot(0)
        self.effects.append(EffectSlots(effect, self._new_slot(0), self._new_slot(ABSENT)))
        return self.effects[-1]

    def _new_slot(self, start: int) -> int:
        self.start.append(start)
        self.flags.append(False)
        return len(self.start) - 1

    def creature(self, numbers: Sequence[Any], others: Mapping[str, Any]) -> Any:
        """The creature with these slots, and with other values. Call it inside `explore`: labels split the worlds."""
        numbers = [*numbers, *self.start[len(numbers) :]]  # Some slots may have been added since.
        values = dict(zip(self.names, numbers, strict=False), **others)
        for slot, labels in self.labels.items():
            values[self.names[slot]] = labels[numbers[slot]]
        if self.used:
            values["used_up"] = {key: numbers[slot] for key, slot in self.used.items()}
        effect_set = 0 if self._effect_set_slot is None else int(numbers[self._effect_set_slot])
        if not (effect_set or self._blank.held_features):
            return self._blank.but(**values)
        active: dict[str, ActiveEffect] = {}
        for effect, clock, source in self._effect_sets[effect_set]:
            one = ActiveEffect(effect, numbers[clock], numbers[source])
            first = active.get(effect.name)
            active[effect.name] = first._replace(others=(*first.others, one)) if first else one
        return self._blank.but(**values).with_effects(active)

    def changes(self, before: Creature, after: Creature) -> list[tuple[int, Any]]:
        """Each slot that a rule has changed, and its new column or plain number."""
        if after is before:
            return []
        changes = []
        if after.active_effects is not before.active_effects:
            changes += self._effect_changes(before.active_effects, after.active_effects)
        if after.used_up is not before.used_up:
            changes += self._used_changes(before.used_up, after.used_up)
        if after.stored_stats is not before.stored_stats or self._stats:
            before, after = before.as_stored(), after.as_stored()
        was, now = vars(before), vars(after)
        earlier = was.values() if list(was) == list(now) else map(was.get, now, repeat(self))
        for name in compress(now, map(is_not, earlier, now.values())):
            if name in self.names:
                slot = self.names.index(name)
                changes.append((slot, self._number(slot, now[name])))
            elif name not in self._may_change:
                self._check_unchanged(name, was, now[name])
        return changes

    def _check_unchanged(self, name: str, was: Mapping[str, Any], value: Any) -> None:
        if name in was and made_plain(value) == made_plain(was[name]):
            return
        if name in vars(self._blank) and name not in self._rule_needs.needed:
            self._rule_needs.need(name)
        if name not in was and value == getattr(type(self._blank), name):
            return
        raise RuleError(f"A rule sets {name}, which {self._blank.name} starts without. Give that field a default.")

    def _number(self, slot: int, value: Any) -> Any:
        if slot not in self.labels:
            return _checked_number(self.names[slot], value)
        label, met = made_plain(value), self.labels[slot]
        # Tables cannot be hashed, and equal sets need not list their items in one order.
        key = slot, repr(sorted(map(repr, label)) if isinstance(label, frozenset) else label)
        if self._label_places.setdefault(key, len(met)) == len(met):
            met.append(label)
        return self._label_places[key]

    def _used_changes(self, was: Mapping[str, Any], now: Mapping[str, Any]) -> list[tuple[int, Any]]:
        changed = [key for key in {**was, **now} if was.get(key, 0) is not now.get(key, 0)]
        return [(self.slot_for_used(key), _checked_number(key, now.get(key, 0))) for key in changed]

    def _effect_changes(
        self, was: Mapping[str, ActiveEffect], now: Mapping[str, ActiveEffect]
    ) -> list[tuple[int, Any]]:
        if not (was or now):
            return []
        old, new = self._by_slots(was), self._by_slots(now)
        changes: list[tuple[int, Any]] = []
        for clock, source in old.keys() - new.keys():
            changes += (clock, 0), (source, ABSENT)
        for (clock, source), active in new.items():
            if old.get((clock, source)) is not active:
                changes += (clock, active.clock), (source, active.source)
        if list(old) != list(new):
            assert self._effect_set_slot is not None
            changes.append((self._effect_set_slot, self._effect_set_of(list(new))))
        return changes

    def _by_slots(self, effects: Mapping[str, ActiveEffect]) -> dict[tuple[int, int], ActiveEffect]:
        by_slots: dict[tuple[int, int], ActiveEffect] = {}
        for one in (one for active in effects.values() for one in active.by_source()):
            by_slots[self.slots_for_effect(one.effect, by_slots)[1:]] = one
        return by_slots

    def _effect_set_of(self, slots: list[tuple[int, ...]]) -> int:
        for place, effect_set in enumerate(self._effect_sets):
            if [each[1:] for each in effect_set] == slots:
                return place
        by_slots = {each[1:]: each for each in self.effects}
        self._effect_sets.append(tuple(by_slots[clock, source] for clock, source in slots))
        return len(self._effect_sets) - 1


def _is_always(kind: type, field: Any) -> bool:
    return field is not None and isinstance(field.kind, kind) and field.default is not None


def _checked_number(name: str, value: Any) -> Any:
    if type(value) is SkippedBookkeeping:
        value.is_needed()
    if type(value) is not Column and not isinstance(value, int):
        raise RuleError(f"A rule set {name} to {value!r}, and it must be a whole number or a flag.")
    return value


def made_plain(value: Any) -> Any:
    """The value with a plain number for every column in it, however deep. Each splits the worlds."""
    if type(value) is Column:
        return value.value()
    if type(value) is SkippedBookkeeping:
        value.is_needed()
    if isinstance(value, dict):
        return {made_plain(key): made_plain(item) for key, item in value.items()}
    if isinstance(value, Record):
        return value.but(**made_plain(vars(value)))
    if isinstance(value, tuple | list | set | frozenset):
        return getattr(value, "_make", type(value))(map(made_plain, value))
    return value
