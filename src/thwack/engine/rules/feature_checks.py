"""Looking up a creature's features, and refusing one that could never be used."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from thwack.engine.fields.containers import SetOf
from thwack.engine.fields.damage import TYPE_FIELDS, USUAL_TYPES, Damage
from thwack.engine.fields.kinds import Choice, Flag
from thwack.engine.fields.names import fold, named
from thwack.engine.fields.refusing import inside, quoted
from thwack.engine.rules.conditions import CHOICES, Condition
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.house import House
from thwack.engine.rules.system import System
from thwack.errors import FieldError, nearest

MOST_FEATURES = 100
OF_ANY_ATTACK = ("melee", "ranged", "attack_roll", "save")


def features_held_by(system: System, house: House, creature: Creature) -> dict[str, Effect]:
    """Its natural features and then its listed ones. The roster's come before the game's."""
    wanted = dict(creature.as_stored().natural_features())
    for name, fields in creature.common.features.items():
        wanted[name] = {**wanted.get(name, {}), **fields}
    if len(wanted) > MOST_FEATURES:
        raise FieldError(f"There are {len(wanted)}, and the limit for one creature is {MOST_FEATURES}.", ("features",))
    with inside("features"):
        held = {name: _feature(system, house.defined_features, name, fields) for name, fields in wanted.items()}
    if type(creature).features_for_a_change is Creature.features_for_a_change:
        return held
    borne = (active.effect for active in creature.active_effects.values())
    effects = (*house.defined_effects.values(), *borne, *held.values())
    for key in sorted({key for effect in effects for key in (*effect.set, *effect.add)}):
        for name, fields in creature.features_for_a_change(key).items():
            held.setdefault(name, _feature(system, {}, name, fields))
    return held


def _feature(system: System, defined: Mapping[str, Effect], name: str, fields: Mapping[str, object]) -> Effect:
    known = defined.get(name) or system.feature_named(name)
    if known is None and not fields:
        advice = nearest(name, [*defined, *system.features_as_written])
        raise FieldError(f"There is no feature {quoted(name)}. {advice} Define one under [features.NAME].")
    if known is None:
        return system.read_effect(name, fields)
    if not fields:
        return known
    with inside(name):
        system.check_effect(changed := known.edit(fields))
    return changed


def check_feature_fits(creature: Creature, feature: Effect) -> None:
    with inside("does"):
        for name in feature.common.does:
            named(creature.usable(), name, f"{creature.name} has no attack or action")
    for key in ("lasts", "ends_after", "ends_with_source", "loses_action"):
        if getattr(feature.common, key) not in (None, False):
            raise FieldError("A feature is always there. Put this in an effect, which the feature `grants`.", (key,))


def check_words(system: System, house: House, conditions: Iterable[Condition], creatures: Collection[Creature]) -> None:
    """Refuse a condition that could not hold for any of these creatures, or for any attack of theirs."""
    for condition in conditions:
        word = condition.effect or condition.name
        if not (condition.effect or condition.is_a_word) or word in house.defined_effects:
            continue
        if any(re.fullmatch(pattern, word) for pattern in system.condition_words):
            continue
        if word not in _known_words(system, creatures):
            if condition.effect:
                raise FieldError(f"There is no effect {quoted(word)}. {nearest(word, house.defined_effects)}")
            known = [*CHOICES, *_known_words(system, creatures), *house.defined_effects]
            advice = nearest(word, dict.fromkeys(known))
            raise FieldError(f"There is no condition {quoted(word)}. {advice}")


def _known_words(system: System, creatures: Collection[Creature]) -> Iterator[str]:
    yield from (*OF_ANY_ATTACK, *sorted(USUAL_TYPES))
    for record in (system.creature, system.attack, system.creature_action):
        for name, field in record.spellings.items():
            kind = field.kind.item if isinstance(field.kind, SetOf) else field.kind
            if isinstance(field.kind, Flag):
                yield name
            elif name in ("tags", "kind", *TYPE_FIELDS) and isinstance(kind, Choice):
                yield from kind.choices
    for creature in creatures:
        for usable in creature.usable().values():
            yield fold(usable.name)
            for name, value in vars(usable).items():
                if isinstance(value, Damage):
                    yield from value.types
                elif name in ("tags", *TYPE_FIELDS) and value:
                    yield from (value,) if isinstance(value, str) else value
