"""The features and effects that a creature has, and what they make of its stats."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, Self

from thwack.engine.fields.records import Record
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.changes import StatChange, changed_values
from thwack.engine.rules.effects import ActiveEffect, Effect
from thwack.engine.rules.table import NOBODY, Identity, lower

WhichEffects = Callable[[Any], object] | str
"""A test, or a name."""


def is_any(effect: Effect) -> bool:
    return True


class Bearer(Record):
    """Its stats are as its effects make them, so rules need not look for those. `as_stored` takes them off."""

    active_effects: Mapping[str, ActiveEffect] = {}
    """In order of name."""
    stored_stats: Mapping[str, Any] = {}
    """The own value of each stat that an effect has changed. None stands for one that it lacked."""
    held_features: Mapping[str, Effect] = {}
    """Its `features` once the roster has looked them up, after its natural ones."""
    in_force: tuple[tuple[Effect, bool], ...] = ()
    """Features that may count in the attack or save under way, and whether each does."""
    feature_damage: int = 0
    """What features' own attacks have dealt it during the attack under way."""

    def can_be_barred(self, name: str) -> bool:
        """Whether an attack, action, feature or effect of this name can stop working, by `is_barred`."""
        return False

    def is_barred(self, name: str) -> bool:
        return False

    def as_stored(self) -> Self:
        """With its own stats, whatever its effects make them."""
        if not self.stored_stats:
            return self
        stored = self.but(**self.stored_stats, stored_stats={})
        for name, value in self.stored_stats.items():
            if value is None and self.stored[name].default is not None:
                del vars(stored)[name]
        return stored

    def bears(self, which: WhichEffects, source: Identity | None = None) -> bool:
        """Whether it has such an effect, from anyone or from that source."""
        borne: Any = False
        for effect, its_source, is_there in self._each_borne() if self.has_features else ():
            if effect.name == which if isinstance(which, str) else which(effect):
                borne = borne | (is_there if source is None else is_there & (its_source == source))
        flag: bool = borne
        return flag

    def _each_borne(self) -> Iterator[tuple[Effect, Identity, Any]]:
        """Each source's effect, and whether it is there."""
        for active in self.active_effects.values():
            yield active.effect, active.source, True
            yield from ((other.effect, other.source, True) for other in active.others)

    def effects_where(self, which: WhichEffects) -> list[tuple[Any, bool]]:
        """Each such effect that it may have, and whether it does. In play, those are just the ones that it has."""
        effects = (active.effect for active in self.active_effects.values())
        return [(one, True) for one in effects if (one.name == which if isinstance(which, str) else which(one))]

    def most_sources(self, name: str) -> int:
        """How many may have put this effect on it."""
        return len(self.active_effects[name].by_source()) if name in self.active_effects else 0

    def effect_names(self, which: Callable[[Any], object]) -> list[str]:
        """Those that it may have from any source."""
        return list(dict.fromkeys(effect.name for effect, _, _ in self._each_borne() if which(effect)))

    @property
    def has_features(self) -> bool:
        """Whether it may have any feature or effect."""
        return bool(self.held_features or self.active_effects)

    def is_always_changed_by(self, effect: Effect) -> bool:
        return effect.always_holds and not self.can_be_barred(effect.name)

    def lasting_changes(self, *, attacks: bool) -> list[tuple[StatChange, bool]]:
        """What its features and effects do to it, or to its attacks, whatever is going on."""
        each = [*((feature, True) for feature in self.held_features.values()), *self.effects_where(_changes_stats)]
        return [
            (change, borne)
            for effect, borne in each
            if self.is_always_changed_by(effect)
            for change in effect.changes_to(attacks=attacks)
        ]

    def changes_in_force(self) -> list[tuple[StatChange, bool]]:
        return [(change, holds) for feature, holds in self.in_force for change in feature.changes_to(attacks=False)]

    def with_effects(self, effects: Mapping[str, ActiveEffect]) -> Self:
        """With exactly these effects. Rules use `put_on` and `take_off`, which also mind clocks and explain."""
        stored = self.as_stored().but(active_effects=dict(sorted(effects.items())))
        changed = changed_values(stored, [*stored.lasting_changes(attacks=False), *stored.changes_in_force()])
        return stored.but(**changed, stored_stats={name: vars(stored).get(name) for name in changed})

    def effect_at(self, name: str, place: int) -> ActiveEffect | None:
        """The effect as one of its sources put it on. They are counted from 0."""
        each = active.by_source() if (active := self.active_effects.get(name)) else []
        return each[place] if place < len(each) else None

    def with_effect_at(self, name: str, place: int, one: ActiveEffect | None) -> Self:
        """With one source's effect replaced or added. With None, later sources move up."""
        each = had.by_source() if (had := self.active_effects.get(name)) else []
        active = ActiveEffect.joined([*each[:place], *filter(None, [one]), *each[place + 1 :]])
        if active and had and had.effect is active.effect:  # Only a clock has run.
            return self.but(active_effects={**self.active_effects, name: active})
        after = self.without_effect(name)
        return after.with_effects({**after.active_effects, name: active}) if active else after

    def without_effect(self, name: str) -> Self:
        if name not in self.active_effects:
            return self
        return self.with_effects({other: one for other, one in self.active_effects.items() if other != name})

    def with_in_force(self, features: tuple[tuple[Effect, bool], ...]) -> Self:
        if len(features) == len(self.in_force):  # They are only ever added to, or cut back.
            return self
        return self.but(in_force=features).with_effects(self.active_effects)

    def without_feature_damage(self) -> Self:
        return self if type(self.feature_damage) is int and not self.feature_damage else self.but(feature_damage=0)

    def as_affected(self, attack: Attack) -> Any:
        """One of its attacks, as its features and effects always make it."""
        changed = changed_values(attack, self.lasting_changes(attacks=True))
        return attack.but(**changed) if changed else attack

    def within_maximums(self, changed: Container[str]) -> Self:
        """With no pool above one of these maximums, which an effect has just changed."""
        pools = ((pool, most) for pool, most in self._pools.items() if most in changed and self.has(most))
        lowered = {pool: lower(vars(self)[pool], getattr(self, most)) for pool, most in pools if self.has(pool)}
        return self.but(**lowered) if lowered else self


def _changes_stats(effect: Effect) -> bool:
    return bool(effect.set or effect.add)


def as_given(active: ActiveEffect) -> Any:
    """What a roster must say of an effect, besides its name, to put it back as it is."""
    if active.others:
        return [as_given(one) or {} for one in active.by_source()]
    effect = active.effect
    details: dict[str, Any] = {} if active.left == effect.lasts else {"left": active.left}
    details |= {"source": active.source} if active.source != NOBODY and isinstance(active.source, str) else {}
    return {**(effect.adjustments or {}), **details} if details or effect.adjustments is not None else None
