"""All that can come to be so of each kind of creature, so that its slots are known before the first fight."""

from collections.abc import Sequence
from copy import copy
from itertools import permutations
from typing import Any

from thwack.engine import Attack, Choice, Creature, Effect, Whole
from thwack.engine.batch.rule_needs import RuleNeeds
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.checks import effects_named_by
from thwack.engine.rules.creature import (
    CANCELLED,
    HAS_MORE_TO_DO,
    LEGENDARY_USES,
    PAID,
    PUSHED,
    REACTION,
    STOPS_SUSTAINING,
)
from thwack.engine.rules.putting_on import is_told_apart
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.features import IN_DEBT, UNDER_WAY, attack_of, debt_key, waiting_keys
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.moving import DODGING
from thwack.engine.turn.ranges import area_of
from thwack.errors import LimitError
from thwack.simulation.compiled.kinds import Cast, Kind

MOST_SOURCES = 6
"""Of one effect on one creature. A fight in which there are more is played the ordinary way."""
MOST_EFFECTS = 300
LARGEST_STATE = 2**30


class Possibilities:
    """What each kind may bear and use up. They are guessed from the roster, and a recording adds what that missed."""

    def __init__(self, cast: Cast) -> None:
        self.rule_needs = RuleNeeds(cast.plans[0].battle.system)
        self.variants: dict[str, list[Effect]] = {}
        """Each effect as it may be put on. A slot holds its place here, from 1."""
        self.sources: dict[str, int] = {}
        self.givers: dict[str, set[int]] = {}
        self.effects: list[dict[str, list[int]]] = [{} for _ in cast.kinds]
        self.used: list[dict[str, int]] = [{} for _ in cast.kinds]
        """The most that each entry of `used_up` can come to."""
        self.labels: dict[str, list[Any]] = {}
        """The values that have been met of each piece of state that is no number or flag."""
        self.heedless_sides: frozenset[int] = frozenset()
        """Those whose creatures may strike each other."""
        self.changes = 0

    def copy(self) -> "Possibilities":
        other = copy(self)
        other.rule_needs = copy(self.rule_needs)
        other.rule_needs.needed, other.sources = set(self.rule_needs.needed), dict(self.sources)
        for name in ("variants", "givers", "labels"):
            setattr(other, name, {key: copy(each) for key, each in getattr(self, name).items()})
        other.effects = [{name: list(each) for name, each in table.items()} for table in self.effects]
        other.used = list(map(dict, self.used))
        return other

    def may_bear(self, kind: int, effect: Effect, giver: int | None = None) -> int:
        variants = self.variants.setdefault(effect.name, [])
        variant = next((number for number, other in enumerate(variants, 1) if other is effect or other == effect), 0)
        if not variant:
            variants.append(effect)
            variant = len(variants)
        own, givers = self.effects[kind].setdefault(effect.name, []), self.givers.setdefault(effect.name, set())
        self.sources.setdefault(effect.name, 1)
        if variant not in own:
            own.append(variant)
            self.changes += 1
            if len(self.effects[kind]) > MOST_EFFECTS:
                raise LimitError(f"In a battle, a creature can meet at most {MOST_EFFECTS} different effects.")
        if giver is not None and giver not in givers:
            givers.add(giver)
            self.changes += effect.minds_its_source
        return variant

    def may_have_sources(self, name: str, count: int) -> None:
        if (count := min(count, MOST_SOURCES)) > self.sources.get(name, 1):
            self.sources[name] = count
            self.changes += 1

    def may_use(self, kind: int, key: str, most: int = LARGEST_STATE) -> None:
        if self.used[kind].get(key, -1) < most:
            self.used[kind][key] = most
            self.changes += 1

    def label_of(self, name: str, value: Any) -> int:
        met = self.labels.setdefault(name, [])
        if not any(type(other) is type(value) and other == value for other in met):
            met.append(value)
            self.changes += 1
        return next(number for number, other in enumerate(met) if type(other) is type(value) and other == value)

    def effects_on(self, kind: int) -> list[Effect]:
        return [self.variants[name][variant - 1] for name, own in sorted(self.effects[kind].items()) for variant in own]

    def guess(self, cast: Cast) -> None:
        for plan, kinds in zip(cast.plans, cast.kind_at, strict=True):
            for needed in plan.rolled_stats - self.rule_needs.needed:
                self.rule_needs.needed.add(needed)
                self.changes += 1
            for creature, kind in zip(plan.placed, kinds, strict=True):
                self._take_in(creature, kind, kinds)
        while True:
            before = self.changes
            for kind in cast.kinds:
                self._follow(cast, kind)
            for kinds in cast.kind_at[1:]:
                for place in cast.plans[0].battle.sides[0].members:
                    self._share(cast.kind_at[0][place].number, kinds[place].number)
            if self.changes == before:
                break
        for plan, kinds in zip(cast.plans, cast.kind_at, strict=True):
            for name, variants in self.variants.items():
                givers = [kind for kind in kinds if kind.number in self.givers[name]]
                if any(is_told_apart(plan.battle.house, one, kind.sample) for one in variants for kind in {*givers}):
                    self.may_have_sources(name, len(givers) + _is_borne_without_a_source(cast, name))
                self.may_have_sources(name, len({(one.ends, one.version) for one in variants}))

    def _share(self, *kinds: int) -> None:
        """One of a day's party carries what it bears, and has used up, from each encounter to the next."""
        for kind, other in permutations(kinds):
            for effect in self.effects_on(other):
                self.may_bear(kind, effect)
            for key, most in list(self.used[other].items()):
                self.may_use(kind, key, most)

    def _take_in(self, creature: Creature, kind: Kind, kinds: Sequence[Kind]) -> None:
        """As it starts."""
        for name, active in creature.active_effects.items():
            for one in active.by_source():
                self.may_bear(kind.number, one.effect, kinds[int(one.source)].number if one.source != NOBODY else None)
            self.may_have_sources(name, len(active.by_source()))
        for key, used in creature.used_up.items():
            self.may_use(kind.number, key, max(used, 1))
        for name, field in kind.sample.stored.items():
            if (
                field.state
                and is_a_label(kind.sample, name)
                and (not field.bookkeeping or name in self.rule_needs.needed)
            ):
                for value in (
                    *(field.kind.choices if isinstance(field.kind, Choice) else ()),
                    vars(creature).get(name, field.default),
                ):
                    self.label_of(name, value)

    def _follow(self, cast: Cast, kind: Kind) -> None:
        """What it can do to others, and use up, given what it may bear."""
        sample, defined = kind.sample, kind.plan.battle.house.defined_effects
        features = [*sample.held_features.values(), *self.effects_on(kind.number)]
        uses = [use for _, use in kind.entries]
        uses += [use_of(sample, one, defined) for one in features if one.common.moments]
        uses += [use_of(sample, one, defined) for one in sample.usable().values() if getattr(one, "heal", None)]
        for use in uses:
            uses += {id(entry): entry for entry in use.entries}.values()
            self._may_pay(kind.number, use)
            self._follow_usable(cast, kind, use.usable)
        for feature in features:
            self._follow_feature(cast, kind, feature)
        for name in sample.effects_of_rules():
            self.may_bear(kind.number, defined[name])
        for key, most in (*sample.common.counters.items(), *((key, 1) for key in PAID.values())):
            self.may_use(kind.number, key, most)
        if kind.plan.grid:
            self.may_use(kind.number, PUSHED)
            if DODGING in defined:
                self.may_bear(kind.number, defined[DODGING], kind.number)

    def _follow_usable(self, cast: Cast, kind: Kind, usable: Usable) -> None:
        defined = kind.plan.battle.house.defined_effects
        foes, allies = cast.others(kind, foes=True), cast.others(kind, foes=False)
        if isinstance(usable, Attack):
            for attack in (usable, *usable.by_target.values()):
                is_heedless = (area := area_of(attack, kind.plan.grid)) is not None and area.catches_friends
                if is_heedless and kind.side not in self.heedless_sides:
                    self.heedless_sides |= {kind.side}
                    self.changes += 1
                for effect in attack.effects_left(defined):
                    self._may_give(kind, effect, [*foes, *allies] if is_heedless else foes)
        elif not isinstance(usable, Effect):
            for name in usable.effects_named():
                self._may_give(kind, defined[name], [kind] if getattr(usable, "on", "") == "self" else allies)

    def _follow_feature(self, cast: Cast, kind: Kind, feature: Effect) -> None:
        system, defined = kind.plan.battle.system, kind.plan.battle.house.defined_effects
        foes, allies = cast.others(kind, foes=True), cast.others(kind, foes=False)
        if feature.common.attack:
            self._follow_usable(cast, kind, attack_of(system, feature))
        for name, where in effects_named_by(system, feature).items():
            if not where.startswith("attack."):
                bearers = foes if "inflicts" in where else allies if feature.serves_allies else [kind]
                self._may_give(kind, defined[name], bearers)
        for key in waiting_keys(feature):
            self.may_use(kind.number, key, UNDER_WAY)
            self.may_use(kind.number, HAS_MORE_TO_DO, 1)
        for foe in foes if "foe_uses" in feature.common.moments else ():
            self.may_use(foe.number, CANCELLED, 2)
        for ally in allies if feature.serves_allies else ():
            self.may_use(ally.number, IN_DEBT, 1)
            self.may_use(ally.number, debt_key(feature), 1)

    def _may_give(self, giver: Kind, effect: Effect, bearers: Sequence[Kind]) -> None:
        for bearer in bearers:
            self.may_bear(bearer.number, effect, giver.number)
        if effect.sustained:
            self.may_use(giver.number, STOPS_SUSTAINING, 1)

    def _may_pay(self, kind: int, use: Use) -> None:
        for key, _, most, _ in use.limits:
            self.may_use(kind, key, most)
        for key in use.once_a_turn:
            self.may_use(kind, key, 1_000)
        for key in (*use.once_a_round, *[REACTION] * (use.cost == "reaction")):
            self.may_use(kind, key, 1)
        if use.cost == "legendary":
            self.may_use(kind, LEGENDARY_USES, 0)


def _is_borne_without_a_source(cast: Cast, name: str) -> bool:
    borne = (one.active_effects[name] for plan in cast.plans for one in plan.placed if name in one.active_effects)
    return any(one.source == NOBODY for active in borne for one in active.by_source())


def is_a_label(creature: Creature, name: str) -> bool:
    value = vars(creature).get(name, 0)
    return name != "used_up" and not isinstance(creature.stored[name].kind, Whole) and type(value) not in (bool, int)
