"""Looking up the effects, features, counters and actions that a creature names, and refusing what cannot be used."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import SetOf, TableOf
from thwack.engine.fields.damage import TYPE_FIELDS, USUAL_TYPES, Damage
from thwack.engine.fields.kinds import Choice, DiceFormula, Flag, Kind, Text, Whole, Word
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.actions import Attack, CreatureAction, Usable
from thwack.engine.rules.changes import ATTACK_PREFIX
from thwack.engine.rules.conditions import CHOICES, Condition
from thwack.engine.rules.creature import LEGENDARY_USES, Creature, is_a_mark
from thwack.engine.rules.effects import ActiveEffect, Effect
from thwack.engine.rules.system import House, System
from thwack.engine.rules.table import NOBODY
from thwack.engine.rules.tactics import read_tactic
from thwack.errors import FieldError, RuleError, inside, nearest, quoted

C = TypeVar("C", bound=Creature)

DEEPEST_NESTING = 5
MOST_ENTRIES_DONE = 100
MOST_EFFECTS_BORNE = 50
MOST_FEATURES = 100
OF_ANY_ATTACK = ("melee", "ranged", "attack_roll", "save")


def checked(system: System, house: House, creature: C) -> C:
    """A creature that a user has written or edited, with the effects that they named put on."""
    creature = creature.knowing_of(house.defined_features)
    if (held := features_held_by(system, house, creature)) or creature.held_features:
        creature = _with_features(system, house, creature, held)
    common, usable = creature.common, creature.usable()
    if common.initiative and common.initiative.is_bonus and system.initiative_die is None:
        problem = f"{system.title} has no initiative roll for a bonus to join. Give a formula, or a score with no sign."
        raise FieldError(problem, ("initiative",))
    keys = _limited_keys(creature, usable)
    creature = _with_uses_on_their_counters(house, creature, usable, keys)
    creature = _with_what_it_can_use_up(house, creature, keys)
    for name, one in usable.items():
        with inside("actions" if isinstance(one, CreatureAction) else "attacks", name):
            _check_what_it_names(house, creature, one)
    _check_actions(creature.roster_actions, usable)
    with inside("tactics"):
        for text in common.tactics or ():
            check_words(system, house, read_tactic(text, creature.nameable_in_tactics()).conditions, [creature])
    with inside("short_rest"):
        restorable = {**common.counters, **usable, **creature.held_features}
        for name in sorted(common.short_rest):
            named(restorable, name, "There is no counter, attack or action")
    had_effects = creature.active_effects or creature.effects_to_put_on or common.features
    changed = {*creature.stored_stats}
    if creature.effects_to_put_on is not None:
        with inside("effects"):
            creature = _with_named_effects(system, house, creature, creature.effects_to_put_on)
    return _within_maximums(creature, changed - creature.stored_stats.keys()) if had_effects else creature


def _with_features(system: System, house: House, creature: C, held: Mapping[str, Effect]) -> C:
    """A creature that is unhurt stays so when a feature raises its maximum."""
    for name, feature in held.items():
        with inside("features", name):
            check_defined(house, effects_named_by(system, feature))
            _check_what_it_names(house, creature, feature)
            check_feature_fits(creature, feature)
    before = creature.gauges()
    after = creature.as_stored().but(held_features=held).with_effects(creature.active_effects)
    filled = {name: most for name, (now, most) in after.gauges().items() if now == before[name][1] != most}
    return after.but(**{name: most for name, most in filled.items() if name in after.stored})


def effects_named_by(system: System, effect: Effect) -> dict[str, str]:
    """The other effects that an effect refers to, and where."""
    changes = (change for change in effect.changes_to(attacks=True) if change[1] in system.attack.spellings)
    own_attack = system.attack.parse(effect.common.attack).effects_named() if effect.common.attack else {}
    return (
        effect.effects_named()
        | {name: f"attack.{field}" for name, field in own_attack.items()}
        | {
            name: f"{verb}.{ATTACK_PREFIX}{key}"
            for verb, key, raw in changes
            if (kind := system.attack.field(key).kind).names_effects
            for name in kind.effects_named(kind.parse(raw))
        }
    )


def check_defined(house: House, places: Mapping[str, str]) -> None:
    """`places` has the field in which each effect is named."""
    for effect, field in places.items():
        if effect not in house.defined_effects:
            raise FieldError(unknown_effect(house, effect), tuple(field.split(".")))


def _check_what_it_names(house: House, creature: Creature, usable: Usable) -> None:
    check_defined(house, usable.effects_named())
    check_defined(house, {needs: "needs"} if (needs := usable.common.needs) else {})
    counters = creature.common.counters
    for counter, amount in usable.common.spends.items():
        if counter not in counters and not creature.most_of(counter):
            advice = nearest(counter, counters) if counters else f"Add it to its `counters`, with at least {amount}."
            raise FieldError(f"{creature.name} has no counter {quoted(counter)}. {advice}", ("spends",))


def unknown_effect(house: House, name: str) -> str:
    advice = nearest(name, house.defined_effects)
    return f"There is no effect {quoted(name)}. {advice} An empty [effects.NAME] table makes a label."


def adjusted_effect(system: System, house: House, name: str, given: Mapping[str, Any]) -> Effect:
    """A defined effect with some fields replaced, or else a new one made of them."""
    effect = house.defined_effects.get(fold(name)) or system.effect(name=fold(name))
    if given or fold(name) not in house.defined_effects:
        effect = effect.edit(given)
        dumped = {effect.field(key).name: effect.dump(effect.field(key).name) for key in given}
        effect = effect.but(adjustments={name: "none" if value is None else value for name, value in dumped.items()})
        system.check_effect(effect)
        check_defined(house, effects_named_by(system, effect))
    return effect


def _limited_keys(creature: Creature, usable: Mapping[str, Usable]) -> list[str]:
    """Counters and limited uses are counted under their names, so no two may share one."""
    attacks = {fold(name) for name in creature.attacks}
    if shared := [name for name in creature.roster_actions if fold(name) in attacks]:
        raise FieldError("It is also the name of an attack. Rename one.", ("actions", shared[0]))
    # A feature shares the uses of an attack or action of its name.
    names = set(map(fold, usable))
    limited = (*usable.values(), *(one for name, one in creature.held_features.items() if name not in names))
    keys = [*creature.common.counters, LEGENDARY_USES]
    keys += [one.uses_key for one in limited if one.common.uses]
    keys += [one.recharge_key for one in limited if one.common.recharge]
    if marks := list(filter(is_a_mark, keys)):
        raise FieldError(f"Thwack needs the name {marks[0]!r} for itself.", ("counters",))
    if len(set(keys)) < len(keys):
        raise FieldError(f"{max(keys, key=keys.count)!r} also names something with limited uses.", ("counters",))
    return keys


def _with_uses_on_their_counters(house: House, creature: C, usable: Mapping[str, Usable], keys: Collection[str]) -> C:
    """What had uses of its own when the roster was saved may now share a counter with others."""
    used_up, counters = dict(creature.used_up), creature.common.counters
    for one in usable.values() if used_up else ():
        effect = house.defined_effects.get(key := one.uses_key)
        if key in used_up and one.common.spends and key not in keys and not (effect and effect.common.uses):
            used = used_up.pop(key)
            for counter in one.common.spends.keys() & counters.keys():
                used_up[counter] = min(used_up.get(counter, 0) + used, counters[counter])
    return creature if used_up == creature.used_up else creature.but(used_up=used_up)


def _with_what_it_can_use_up(house: House, creature: C, keys: Collection[str]) -> C:
    """Counters come and go with shorthand, such as a level. Without any, one that it lacks is more likely a slip."""
    spent = (key for key, used in creature.used_up.items() if used and not is_a_mark(key))
    if not (lost := [key for key in spent if key not in keys and key not in house.defined_effects]):
        return creature
    if creature.as_stored().expand_shorthand():
        return creature.but(used_up={key: used for key, used in creature.used_up.items() if key not in lost})
    advice = nearest(lost[0], (key for key in keys if key != LEGENDARY_USES))
    problem = f"{creature.name} has no counter or limited use {quoted(lost[0])}. {advice}"
    raise FieldError(f"{problem} If it has lost that one, delete this.", ("used_up",))


def _check_actions(actions: Mapping[str, CreatureAction], usable: Mapping[str, Usable]) -> None:
    """What each action `does` must exist, and come to an end. Each is followed once, however many others use it."""
    by_folded, does = {fold(name): one for name, one in usable.items()}, dict[str, list[Usable]]()
    for name, action in actions.items():
        with inside("actions", name, "does"):
            does[name] = [
                by_folded.get(fold(entry)) or named(usable, entry, "There is no attack or action")
                for entry in action.does
            ]
    sizes: dict[str, tuple[int, int]] = {}

    def size_of(name: str, within: tuple[str, ...]) -> tuple[int, int]:
        """How many entries it comes to, and how many actions deep it goes."""
        if name in within:
            raise FieldError(f"It loops: {' → '.join((*within, name))}. Take one of these out.")
        if name not in sizes:
            own = does.get(name, [])
            inner = [size_of(entry.name, (*within, name)) for entry in own if isinstance(entry, CreatureAction)]
            sizes[name] = len(own) + sum(entries for entries, _ in inner), 1 + max((d for _, d in inner), default=0)
        entries, depth = sizes[name]
        if depth > DEEPEST_NESTING:
            raise FieldError(f"{name} nests actions more deeply than the limit of {DEEPEST_NESTING}.")
        if entries > MOST_ENTRIES_DONE:
            raise FieldError(f"{name} comes to more than the limit of {MOST_ENTRIES_DONE} entries.")
        return entries, depth

    for name in actions:
        with inside("actions", name, "does"):
            size_of(name, ())


def _within_maximums(creature: C, no_longer_changed: Container[str]) -> C:
    """A pool follows a maximum down when effects lower it, but may not be given above what they make it."""
    for pool, most in creature._pools.items():
        if creature.has(most) and most not in no_longer_changed:
            now, maximum = vars(creature)[pool], vars(creature)[most]
            if now > max(maximum, creature.stored_stats.get(most) or maximum):
                raise FieldError(f"{now} is above {most}, which is {maximum}.", (pool,))
    return creature.within_maximums(creature.stored)


def _with_named_effects(system: System, house: House, creature: C, wanted: Mapping[str, Any]) -> C:
    if len(wanted) > MOST_EFFECTS_BORNE:
        raise FieldError(f"There are {len(wanted)}, and the limit for one creature is {MOST_EFFECTS_BORNE}.")
    borne = {}
    for name, given in wanted.items():
        if given is None and name in creature.active_effects:
            borne[name] = creature.active_effects[name]
            continue
        # A table makes an effect on the spot, unless it only says how much is left of one, or whose it is.
        is_made = given is not None and not (isinstance(given, Mapping) and given and {*given} <= {"left", "source"})
        if name not in house.defined_effects and not is_made:
            if given and "source" in given and creature.has_shorthand:  # Its source has lost it, as with a new level.
                continue
            raise FieldError(f"{unknown_effect(house, name)} If it has ended, delete it.")
        with inside(name):
            each = [_as_borne(system, house, name, one) for one in (given if isinstance(given, list) else [given])]
        if (active := ActiveEffect.joined(each[:MOST_EFFECTS_BORNE])) and not creature.common.ignores(active.effect):
            borne[name] = active
    return creature.but(effects_to_put_on=None).with_effects(borne)


def _as_borne(system: System, house: House, name: str, given: object) -> ActiveEffect:
    if not isinstance(given, Mapping | None):
        raise FieldError(f"{quoted(given)} is not a table of fields.")
    fields = dict(given or {})
    left, source = fields.pop("left", None), fields.pop("source", None)
    effect = adjusted_effect(system, house, name, fields)
    clock = effect.lasts or 0
    with inside("left"):
        clock = clock if left is None else Whole(min(clock, 1), clock).parse(left)
    with inside("source"):
        return ActiveEffect(effect, clock, NOBODY if source is None else Text().parse(source))


# Features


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
            kind = _kind_of_words(field.kind)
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


# Labels


def check_labels(attack: Attack, target: Creature) -> None:
    """Refuse damage such as `1d8[piercing]+1d6[fire]` where the rules would pass over its types.

    A plain formula is one total to its rules, and its labels only describe. That is harmless unless a label names a
    damage type that the target treats differently from the attack's own.
    """
    for name in _formula_fields(cast(Any, type(attack))):
        formula = vars(attack).get(name)
        for label in formula.labels if isinstance(formula, Formula) else ():
            if cause := _why_it_matters(fold(label), attack, target):
                raise RuleError(
                    f"The {name} of {attack.name} is {formula}, and {cause}. This system gives a whole attack the same"
                    f" type, so [{label}] would be ignored. Write one type after all the dice, as in `2d6 {label}`, or"
                    " give each type an attack of its own and join them with `does`."
                )


@lru_cache(maxsize=64)
def _formula_fields(attack: Any) -> list[str]:
    return [name for name, field in attack.stored.items() if isinstance(field.kind, DiceFormula)]


def _why_it_matters(label: str, attack: Attack, target: Creature) -> str:
    """Empty if it does not."""
    field = next((attack.stored[name] for name in TYPE_FIELDS if name in attack.stored), None)
    given = vars(attack).get(field.name) if field else None
    own: set[str] = set(given) if isinstance(given, frozenset) else {given} if isinstance(given, str) else set()
    kind = _kind_of_words(field.kind) if field else None
    choices = kind.choices if isinstance(kind, Choice) else ()
    singled_out = dict(words_in_stats(target))
    types = {word for word in (*USUAL_TYPES, *choices, *singled_out, *own) if f"_{word}_" in f"_{label}_"}
    if not types or types == own:
        return ""
    if word := next((word for word in sorted(types ^ own) if word in singled_out), None):
        return f"{target.name}'s {singled_out[word]} has {word}"
    # Where the types are a fixed list, the rules themselves tell them apart.
    return f"its type is {', '.join(sorted(own)) or 'not given'}" if (types - own) & {*choices} else ""


def words_in_stats(target: Creature) -> Iterator[tuple[str, str]]:
    """Each word in its resistances and the like, with the field that holds it."""
    for name, field in target.stored.items():
        kind = _kind_of_words(field.kind)
        if not field.in_every_system and isinstance(kind, Word | Choice) and (value := vars(target).get(name)):
            words = [value] if isinstance(value, str) else value
            yield from ((word, name) for word in words if isinstance(kind, Word) or word in USUAL_TYPES)


def _kind_of_words(kind: Kind) -> Kind:
    return kind.item if isinstance(kind, SetOf) else kind.key if isinstance(kind, TableOf) else kind
