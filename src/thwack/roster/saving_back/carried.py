"""What a creature carries from a fight back to the file that it came from."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from thwack.engine import Creature, Effect, Record
from thwack.engine.fields.names import fold
from thwack.engine.rules.checks import effects_named_by
from thwack.engine.rules.creature import UNSEEN
from thwack.engine.rules.effects import ActiveEffect
from thwack.engine.rules.table import NOBODY
from thwack.roster import Roster

R = TypeVar("R", bound=Record)

OF_ONE_FIGHT = ("side", "initiative", "hidden", "count")


class Earlier(NamedTuple):
    """A creature as its roster had it when the fight started, and as this fight last saved it."""

    started: Creature | None = None
    saved: Creature | None = None


def carried(now: Creature, earlier: Earlier, in_file: Creature | None, fight: Roster, file: Roster) -> dict[str, Any]:
    """The creature as a roster should now hold it, in full.

    Its state is the fight's. Its stats are the file's, which may have been edited since, unless the fight changed them.
    """
    stored = now.as_stored()
    if in_file is not None:
        in_file, started = in_file.as_stored(), (earlier.started or in_file).as_stored()
        saved = (earlier.saved or started).as_stored()
        stored = _with_stats_kept(stored, started, saved, in_file)
        for part in ("attacks", "roster_actions"):
            usables = _usables_kept(*(getattr(one, part) for one in (now, started, saved, in_file)))
            stored = stored.but(**{part: usables})
    limited = {*stored.common.counters}
    for usable in (*stored.usable().values(), *now.held_features.values()):
        limited |= {usable.uses_key} if usable.common.uses else set()
        limited |= {usable.recharge_key} if usable.common.recharge else set()
    table = stored.but(used_up={key: used for key, used in now.used_up.items() if key in limited}).to_dict()
    for name, field in now.fields.items():
        if field.out_of in table and table[field.out_of] != (most := vars(now.as_stored()).get(field.out_of, 0)):
            # Its maximum has been edited. If it was unhurt, it still is.
            left = table.pop(name)
            table |= {name: left} if left < min(most, table[field.out_of]) and not field.derive else {}
    if features := _features_given(stored, fight, file):
        table["features"] = features
    if now.active_effects and "effects" not in now._replaced:
        given = {name: _as_given(active, file) for name, active in now.active_effects.items()}
        is_plain = not any(given.values()) and given.keys() <= file.house.defined_effects.keys()
        table["effects"] = list(given) if is_plain else given
    return table


def _features_given(creature: Creature, fight: Roster, file: Roster) -> dict[str, Any]:
    """None, unless the fight defines one that the file does not. That is then written out on the creature."""
    given = creature.common.features
    lacking = [
        name for name in given if name in fight.house.defined_features and name not in file.house.defined_features
    ]
    written = {
        name: creature.held_features[name].to_dict(defaults=False) for name in lacking if name in creature.held_features
    }
    return {**given, **written} if written else {}


def definitions_needed(creature: Creature, fight: Roster, file: Roster) -> dict[str, Any]:
    """The effects that its attacks, actions and effects refer to, where the file has no definition."""
    waiting = [name for usable in creature.usable().values() for name in usable.effects_named()]
    waiting += (name for one in creature.held_features.values() for name in effects_named_by(fight.system, one))
    waiting += (name for one in creature.active_effects.values() for name in effects_named_by(fight.system, one.effect))
    needed: dict[str, Any] = {}
    for name in waiting:
        if name not in needed and name not in file.house.defined_effects:
            effect = fight.house.defined_effects[name]
            needed[name] = effect.to_dict(defaults=False)
            waiting += effects_named_by(fight.system, effect)
    return needed


def _usables_kept(now: dict[str, R], started: dict[str, R], saved: dict[str, R], in_file: dict[str, R]) -> dict[str, R]:
    """The file's, without those that the fight has lost and with those that it has gained."""
    kept = {name: one for name, one in in_file.items() if name in now or not (name in started or name in saved)}
    for name, one in now.items():
        if name in started and name in in_file:
            kept[name] = _with_stats_kept(one, started[name], saved.get(name, started[name]), in_file[name])
        elif name not in started or name not in saved:
            kept[name] = one
    return kept


def _with_stats_kept(now: R, started: R, saved: R, in_file: R) -> R:
    def is_kept(name: str) -> bool:
        if name == "hidden" and _secrecy(now) > _secrecy(in_file):  # Or the next fight would show it to players.
            return False
        of_one_fight = name in OF_ONE_FIGHT and now.stored[name].in_every_system
        # If the file has what this fight last saved, nobody has edited it there.
        has_been_edited = vars(in_file).get(name) != vars(saved).get(name)
        return of_one_fight or (has_been_edited and vars(now).get(name) == vars(started).get(name))

    kept = {name for name, field in now.stored.items() if not field.state and is_kept(name)}
    values = {name: value for name, value in vars(now).items() if name not in kept}
    return type(now)(**values, **{name: vars(in_file)[name] for name in kept if in_file.has(name)})


def _secrecy(record: Record) -> int:
    hidden = record.common.hidden if isinstance(record, Creature) else None
    return bool(hidden) + (hidden == UNSEEN)


def with_sources_among(creature: Creature, names: Iterable[str]) -> Creature:
    """An effect whose source is not there ends if it needs one, and otherwise goes on without."""
    present, effects = {fold(name): name for name in names}, dict[str, ActiveEffect]()
    for name, active in creature.active_effects.items():
        each = [
            one._replace(source=present.get(fold(one.source), NOBODY))
            for one in active.by_source()
            if fold(one.source) in present or one.source == NOBODY or not _needs_its_source(one.effect)
        ]
        effects |= {name: joined} if (joined := ActiveEffect.joined(each)) else {}
    if effects == creature.active_effects:
        return creature
    return creature.with_effects(effects).within_maximums(creature.stored)


def _needs_its_source(effect: Effect) -> bool:
    return effect.sustained or effect.common.ends_with_source


def _as_given(active: ActiveEffect, file: Roster) -> Any:
    """An effect that the file does not define is written out on its bearer, so that nothing is left once it ends."""
    if active.others:
        return [_as_given(one, file) for one in active.by_source()]
    effect, defined = active.effect, file.house.defined_effects.get(active.effect.name)
    if defined is not None and defined != file.system.effects_by_name.get(effect.name):
        given = dict(effect.adjustments or {})
        lasts = defined.edit(given).lasts
    else:
        usual, lasts = defined or file.system.effect(), effect.lasts
        values = {name: effect.dump(name) for name in effect.fields if effect.dump(name) != usual.dump(name)}
        given = {name: "none" if value is None else value for name, value in values.items()}
    given |= {} if active.source == NOBODY else {"source": active.source}
    return given | ({"left": active.left} if active.left and lasts and active.left < lasts else {})
