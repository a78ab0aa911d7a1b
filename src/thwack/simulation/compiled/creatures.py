"""A creature as a recording sees it: its state is in memory, and each effect that it may have is a flag.

A stat that effects change is worked out only when a rule reads it, as its own value plus each flag's change. So the
cost of a recording grows with the number of effects, and not with their mixes.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, Self

from thwack.engine import Creature, Effect, Whole
from thwack.engine.batch.column import Column
from thwack.engine.batch.rule_needs import SkippedBookkeeping
from thwack.engine.batch.states import made_plain
from thwack.engine.recording.paths import GiveUp, TooWide
from thwack.engine.rules.bearer import WhichEffects, is_any
from thwack.engine.rules.changes import changed_values, field_changed_by
from thwack.engine.rules.creature import PUSHED
from thwack.engine.rules.effects import LONGEST_CLOCK, ActiveEffect
from thwack.engine.rules.table import NOBODY, Identity
from thwack.errors import RuleError
from thwack.simulation.compiled.kinds import Kind
from thwack.simulation.compiled.memory import MemoryReader
from thwack.simulation.compiled.possibilities import LARGEST_STATE, is_a_label

NONE = -LARGEST_STATE
"""In the slot of a number that may be None."""
SMALL = 1_000
"""A field that is declared within a range of this size is trusted to stay there."""
MOST_LABELS = 64
EMPTY = (0, 0, NOBODY)
"""One source's slots for an effect: which variant it is, its clock and its source."""

Store = tuple[Any, ...]
"""A slot, its new value, and the bounds that readers rely on."""


class Layout:
    """Where one kind's values are kept, and how to read and write them for the actor, the target or a candidate."""

    def __init__(self, recorder: MemoryReader, kind: Kind) -> None:
        self.recorder, self.kind, self.possible = recorder, kind, recorder.possible
        sample, needed = kind.sample, recorder.rule_needs.needed
        state = [
            name for name, field in sample.stored.items() if field.state and sample.has(name) and name != "used_up"
        ]
        self.left_out = [name for name in state if sample.stored[name].bookkeeping and name not in needed]
        kept = [name for name in state if name not in self.left_out]
        self.kept = kept + sorted(
            name for name in needed if name in sample.stored and sample.has(name) and name not in state
        )
        self.labels = [name for name in self.kept if is_a_label(sample, name)]
        self.optional = [name for name in self.kept if name not in self.labels and sample.stored[name].default is None]
        self.effects = {name: list(own) for name, own in sorted(self.possible.effects[kind.number].items())}
        self._variants = [
            (name, variant, self.possible.variants[name][variant - 1])
            for name, own in self.effects.items()
            for variant in own
        ]
        self._matching: dict[WhichEffects, list[tuple[str, int, Effect]]] = {}
        self._stat_changed = cache(partial(field_changed_by, sample))
        self.used = dict(self.possible.used[kind.number])
        self._creatures: dict[str, Any] = {}
        self._answers: dict[tuple[Any, ...], tuple[Any, object]] = {}

    def bounds(self, name: str) -> tuple[int, int]:
        kind = self.kind.sample.stored[name].kind
        if name in self.labels:
            return 0, MOST_LABELS
        if name in self.optional:
            return NONE, LARGEST_STATE
        if not isinstance(kind, Whole):
            return (0, 1) if type(vars(self.kind.sample)[name]) is bool else (-LARGEST_STATE, LARGEST_STATE)
        is_trusted = kind.maximum - kind.minimum <= SMALL or not self.kind.sample.stored[name].state
        return (kind.minimum, kind.maximum) if is_trusted else (-LARGEST_STATE, LARGEST_STATE)

    def bounds_of_used(self, key: str) -> tuple[int, int]:
        return -LARGEST_STATE * (key == PUSHED or self.used[key] == LARGEST_STATE), max(self.used[key], 1)

    def as_number(self, name: str, value: Any) -> Any:
        if type(value) is SkippedBookkeeping:
            value.is_needed()
        if name in self.labels:
            label = self.possible.label_of(name, made_plain(value))
            if label >= MOST_LABELS:
                raise GiveUp(f"{name} takes more than {MOST_LABELS} different values")
            return label
        if value is None and name in self.optional:
            return NONE
        if type(value) is not Column and not isinstance(value, int):
            raise RuleError(f"A rule set {name} to {value!r}, and it must be a whole number or a flag.")
        return value

    def variant_of(self, effect: Effect, giver: int | None = None) -> int:
        """An effect is kept for later turns, so any number in it that differs between fights is made plain."""
        is_known = any(effect is other for other in self.possible.variants.get(effect.name, ()))
        if not is_known and Column in map(type, vars(effect).values()):
            raise TooWide
        plain = effect if is_known else effect.but(adjustments=made_plain(effect.adjustments))
        return self.possible.may_bear(self.kind.number, plain, giver)

    # Reading

    def matching(self, which: WhichEffects) -> list[tuple[str, int, Effect]]:
        """Each such effect that it may bear, after its name and its variant."""
        if which not in self._matching:
            is_it = (lambda effect: effect.name == which) if isinstance(which, str) else which
            self._matching[which] = [each for each in self._variants if is_it(each[2])]
        return self._matching[which]

    def creature(self, role: str) -> Any:
        if role not in self._creatures:
            self._creatures[role] = self._read(role)
        return self._creatures[role]

    def _read(self, role: str) -> Any:
        recorder, sample = self.recorder, self.kind.sample
        values = vars(self.with_data(sample, None, role)).copy()
        values["attacks"] = {name: self.with_data(attack, name, role) for name, attack in sample.attacks.items()}
        values |= {name: SkippedBookkeeping(name, recorder.rule_needs.need) for name in self.left_out}
        later: dict[str, Callable[[Any], Any]] = {}
        labels = {}
        for name in self.kept:
            is_flag = type(values[name]) is bool and name not in self.optional
            values[name] = recorder.slot(("state", name), role, *self.bounds(name), flag=is_flag)
            if name in self.labels or name in self.optional:
                labels[name], later[name] = values.pop(name), partial(self._label, name)
        stored_stats = {name: values.pop(name, None) for name in self._changed_stats()}
        later |= {name: partial(self._as_affected, name) for name in stored_stats}
        effects = {
            name: tuple(self._effect_slots(name, source, role) for source in range(self.possible.sources[name]))
            for name in self.effects
        }
        values |= {
            "used_up": {key: recorder.slot(("used", key), role, *self.bounds_of_used(key)) for key in self.used},
            "battle_place": recorder.identity(role, self.kind),
            **{"stored_stats": stored_stats, "worked_out_later": later, "recorded_by": self, "as_written": None},
            **{"recorded_labels": labels, "recorded_effects": effects, "in_force": (), "feature_damage": 0},
        }
        values.pop("active_effects", None)
        kind: Any = type(sample)
        creature: Any = object.__new__(_recorded(kind))
        vars(creature).update(values)
        return creature

    def with_data(self, record: Any, owner: str | None, role: str) -> Any:
        """With the numbers that the lab varies read from memory."""
        changes: dict[str, Any] = {}
        for path in self.recorder.data[self.kind.number]:
            if path[0] == owner:
                _, name, key = path
                kind = record.stored[name].kind
                kind = getattr(kind, "value", kind)
                number = self.recorder.slot(("number", path), role, kind.minimum, kind.maximum)
                changes[name] = number if key is None else {**changes.get(name, vars(record)[name]), key: number}
        return record.but(**changes) if changes else record

    def _effect_slots(self, name: str, source: int, role: str) -> tuple[Any, ...]:
        bounds = (0, max(self.effects[name])), (0, LONGEST_CLOCK + 1), (NOBODY, self.recorder.capacity)
        return tuple(
            self.recorder.slot(("effect", name, source, part), role, *each) for part, each in enumerate(bounds)
        )

    def _changed_stats(self) -> list[str]:
        sample = self.kind.sample
        auras = [aura for _, aura in self.recorder.auras_near(self.kind)]
        each = (*sample.held_features.values(), *self.possible.effects_on(self.kind.number), *auras)
        keys = (key for effect in each for _, key, _ in effect.changes_to(attacks=False))
        return list(dict.fromkeys(self._stat_changed(key) for key in keys))

    def _label(self, name: str, creature: Any) -> Any:
        number = creature.recorded_labels[name]
        if name in self.optional:
            return None if number == NONE else number
        for label, value in enumerate(self.possible.labels[name]):
            if number == label:
                return value
        raise GiveUp(f"{name} has a value that was not foreseen")

    def _as_affected(self, name: str, creature: Any) -> Any:
        def work_out() -> Any:
            changes = [*creature.lasting_changes(attacks=False), *creature.changes_in_force()]
            own = [each for each in changes if self._stat_changed(each[0][1]) == name]
            stored = object.__new__(type(self.kind.sample))
            vars(stored)[name] = value = creature.stored_stats[name]
            return changed_values(stored, own).get(name, value)

        value = self.remembered((name, id(creature.in_force), id(creature.stored_stats)), creature, work_out)
        if value is None and creature.stored[name].default is not None:
            raise creature.lacks(name, creature.stored[name].needed_by)
        return value

    def remembered(self, key: tuple[Any, ...], creature: Any, work_out: Callable[[], Any]) -> Any:
        """An answer about a creature's effects, unless it took a branch to find."""
        if (known := self._answers.get(key := (id(creature.recorded_effects), *key))) is not None:
            return known[0]
        decisions, answer = self.recorder.decisions, work_out()
        if decisions == self.recorder.decisions:
            self._answers[key] = answer, creature
        return answer

    # Writing

    def changes(self, before: Any, after: Any) -> Iterator[Store]:
        if after is before:
            return
        if getattr(after, "recorded_by", None) is not self or after.battle_place is not before.battle_place:
            raise GiveUp("it returns another creature than the one that it was given")
        was = vars(before)
        for name, value in [item for item in vars(after).items() if was.get(item[0], self) is not item[1]]:
            if name == "used_up":
                yield from self._used_changes(before.used_up, value)
            elif name == "recorded_effects":
                yield from _effect_changes(before.recorded_effects, value)
            elif name == "recorded_labels":
                changed = (label for label in value if value[label] is not before.recorded_labels[label])
                yield from ((("state", label), value[label], *self.bounds(label)) for label in changed)
            elif name in self.kept and name not in before.stored_stats:
                yield ("state", name), self.as_number(name, value), *self.bounds(name)
            elif name not in (*self.left_out, "in_force", "feature_damage", "stored_stats"):
                self._check_unchanged(name, before, value)

    def _used_changes(self, was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[Store]:
        for key in {**was, **now}:
            if (value := now.get(key, 0)) is not was.get(key, 0):
                if key not in self.used:
                    self.possible.may_use(self.kind.number, key)
                    raise GiveUp("it uses up something that was not foreseen")
                yield ("used", key), self.as_number(key, value), *self.bounds_of_used(key)

    def _check_unchanged(self, name: str, before: Any, value: Any) -> None:
        was = vars(before).get(name, before.stored_stats.get(name, self))
        if was is value or (was is not self and made_plain(value) == made_plain(was)):
            return
        if name in before.stored_stats:
            raise GiveUp(f"it changes {name}, which effects change too")
        if name in before.stored and was is not self:
            self.recorder.rule_needs.need(name)
        raise GiveUp(f"it sets {name}, which {before.name} starts without")


def _effect_changes(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[Store]:
    for name, sources in now.items():
        for source, (old, new) in enumerate(zip(was[name], sources, strict=True)) if sources is not was[name] else ():
            changed = (part for part in range(3) if old[part] is not new[part])
            yield from ((("effect", name, source, part), new[part], -(2**62), 2**62) for part in changed)


class _Recorded(Creature if TYPE_CHECKING else object):  # type: ignore[misc]
    recorded_by: Layout
    recorded_effects: dict[str, tuple[tuple[Any, ...], ...]]
    recorded_labels: dict[str, Any]
    worked_out_later: dict[str, Callable[[Any], Any]]

    def but(self, **changes: Any) -> Self:
        if (labels := self.recorded_labels) and (given := labels.keys() & changes.keys()):
            checked = self._checked({name: changes.pop(name) for name in given})
            changes["recorded_labels"] = labels | {
                name: self.recorded_by.as_number(name, checked[name]) for name in given
            }
        if "active_effects" in changes:
            raise GiveUp("it replaces active_effects, where put_on and take_off would do")
        return super().but(**changes)  # type: ignore[no-any-return]

    def has(self, name: str) -> bool:
        return name in self.__dict__ or name in self.recorded_labels or self.stored_stats.get(name) is not None

    @property
    def active_effects(self) -> Mapping[str, ActiveEffect]:
        return _Borne(self)

    @property
    def has_features(self) -> bool:
        return bool(self.held_features or self.recorded_effects)

    def _each_borne(self) -> Iterator[tuple[Effect, Identity, Any]]:
        for name, variant, effect in self.recorded_by.matching(is_any):
            yield from ((effect, source, its == variant) for its, _, source in self.recorded_effects[name])

    def bears(self, which: WhichEffects, source: Identity | None = None) -> bool:
        def work_out() -> Any:
            borne: Any = False
            for name, variant, _ in self.recorded_by.matching(which):
                for its, _, its_source in self.recorded_effects[name]:
                    borne = borne | ((its == variant) & (source is None or its_source == source))
            return borne

        flag: bool = self.recorded_by.remembered(("bears", which), self, work_out) if source is None else work_out()
        return flag

    def effects_where(self, which: WhichEffects) -> list[tuple[Any, bool]]:
        each = (
            (effect, self.recorded_effects[name][0][0] == variant)
            for name, variant, effect in self.recorded_by.matching(which)
        )
        return [(effect, borne) for effect, borne in each if borne is not False]

    def lasting_changes(self, *, attacks: bool) -> Any:
        return self.recorded_by.remembered(
            ("lasting", attacks), self, partial(super().lasting_changes, attacks=attacks)
        )

    def most_sources(self, name: str) -> int:
        return len(self.recorded_effects.get(name, ()))

    def effect_at(self, name: str, place: int) -> ActiveEffect | None:
        if place >= self.most_sources(name):
            return None
        its, clock, source = self.recorded_effects[name][place]
        if its == 0:
            return None
        *others, (_, _, last) = self.recorded_by.matching(name)
        return ActiveEffect(next((effect for _, variant, effect in others if its == variant), last), clock, source)

    def with_effect_at(self, name: str, place: int, one: ActiveEffect | None) -> Self:
        layout, slots = self.recorded_by, list(self.recorded_effects.get(name, ()))
        if one is None:
            slots[place:] = *slots[place + 1 :], EMPTY
        elif (variant := layout.variant_of(one.effect, layout.recorder.kind_of(one.source))) not in layout.effects.get(
            name, ()
        ):
            raise GiveUp("it puts on an effect that was not foreseen")
        elif place == len(slots):
            raise GiveUp(f"more than {place} sources put {name} on one creature")
        else:
            slots[place] = variant, one.clock, one.source
        return self.but(recorded_effects=self.recorded_effects | {name: tuple(slots)})

    def without_effect(self, name: str) -> Self:
        room = self.most_sources(name)
        return self.but(recorded_effects=self.recorded_effects | {name: (EMPTY,) * room}) if room else self

    def with_in_force(self, features: tuple[tuple[Effect, bool], ...]) -> Self:
        return self if len(features) == len(self.in_force) else self.but(in_force=features)

    def with_effects(self, effects: Mapping[str, ActiveEffect]) -> Self:
        raise GiveUp("it calls with_effects, where put_on and take_off would do")


@cache
def _recorded(kind: type) -> type:
    names = {"__module__": __name__, "__annotations__": _Recorded.__annotations__}
    return type(kind.__name__, (_Recorded, kind), names)


class _Borne(Mapping[str, ActiveEffect]):
    """Looking one up branches on whether it is there."""

    def __init__(self, creature: _Recorded) -> None:
        self._creature = creature

    def __getitem__(self, name: str) -> ActiveEffect:
        active: ActiveEffect | None = self.get(name)
        if active is None:
            raise KeyError(name)
        return active

    def get(self, name: str, default: Any = None) -> Any:
        each = takewhile(bool, (self._creature.effect_at(name, place) for place in count()))
        return ActiveEffect.joined(list(each)) or default  # type: ignore[arg-type]

    def __contains__(self, name: object) -> bool:
        return bool(self._creature.bears(str(name)))

    def __iter__(self) -> Iterator[str]:
        return (name for name, sources in self._creature.recorded_effects.items() if not sources[0][0] == 0)  # noqa: SIM201

    def __bool__(self) -> bool:
        return bool(self._creature.bears(is_any))

    def __len__(self) -> int:
        return sum(1 for _ in self)
