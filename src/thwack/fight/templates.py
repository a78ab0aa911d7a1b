"""Where newcomers come from: the fight's own roster, another roster, or the system's bestiary."""

from collections.abc import Iterable, Mapping
from typing import Any

from thwack.engine import Creature, Effect, Record, Whole, spoken
from thwack.engine.fields.names import fold
from thwack.engine.fields.refusing import inside, quoted
from thwack.engine.rules.creature import MOST_COPIES
from thwack.errors import FightError, RosterError, nearest
from thwack.fight.packing import pack_creature, unpack_creature
from thwack.fight.running import Run
from thwack.fight.state import FightState, slot_of
from thwack.roster import Roster, load
from thwack.roster.files import ENDINGS
from thwack.simulation.copies import numbered, split_count


def keep_as_templates(state: FightState, creatures: Iterable[Creature]) -> None:
    """Keep creatures as their roster had them, so that fresh ones can join later."""
    for creature in creatures:
        state[slot_of(creature.name, "template")] = pack_creature(creature)
        state.mark("templates", creature.name)


def checked_count(copies: object) -> int:
    with inside("copies"):
        return Whole(1, MOST_COPIES).parse(copies)


def template_for(run: Run, text: str, source: Roster | None = None) -> tuple[Creature, int | None]:
    """The creature in `trooper` or `trooper x6`, and its number if one is written."""
    state, bestiary = run.state, run.system.bestiary
    is_whole_name = fold(text) in map(fold, source.creatures) if source else state[slot_of(text, "template")]
    name, written = (None if is_whole_name else split_count(text)) or (text, None)
    copies = None if written is None else checked_count(written)
    if source is not None:
        return _from_roster(run, source, name), copies
    if packed := state[slot_of(name, "template")]:
        return unpack_creature(run.system, packed), copies
    if bestiary and isinstance(name, str) and bestiary.entry(name):
        monsters = load({"system": run.system.name, "creatures": {name: {"like": name, "side": _foes_side(state)}}})
        return _from_roster(run, monsters, name), copies
    raise RosterError(
        f"The fight's roster has no creature {quoted(name)}{', nor has the bestiary' * bool(bestiary)}."
        f" {_advice(run, str(name))}"
    )


def _advice(run: Run, name: str) -> str:
    if name.lower().endswith(tuple(ENDINGS)):
        return "For several rosters, name them in one with `include`, or use `fight add NAME --from ROSTER`."
    own, bestiary = run.state.names_in("templates"), run.system.bestiary
    if bestiary is None:
        return nearest(name, own)
    close = nearest(name, [*own, *bestiary.names()])
    return close if close.startswith("Did you mean") else f"{nearest(name, own)} `thwack bestiary WORD` finds others."


def _foes_side(state: FightState) -> str:
    """The first side in the fight's roster that is not the players'."""
    sides = (state[slot_of(name, "template")]["fields"].get("side") for name in state.names_in("templates"))
    return next((side for side in sides if side and fold(side) not in state["players"]), "foes")


def _from_roster(run: Run, source: Roster, name: str) -> Creature:
    if source.system.name != run.system.name:
        raise FightError(f"That roster is for {source.system.name}, and this fight is {run.system.name}.")
    creature = _with_its_effects(run, source, source.creature(name))
    if run.state[slot_of(name, "template")] is None:  # The fight's own creature of that name is never replaced.
        keep_as_templates(run.state, [creature])
    return creature


def _with_its_effects(run: Run, source: Roster, creature: Creature) -> Creature:
    """Define the roster's effects in the fight. Where the fight has another of the same name, they take a number."""
    house, renamed = run.state.house, {}
    defined = dict(house.defined_effects)
    used = {
        name
        for record in (creature, *creature.usable().values(), *creature.held_features.values())
        for name in record.effects_named()
    }
    for name in source.own_effects():
        effect = source.house.defined_effects[name]
        if defined.setdefault(name, effect) != effect and name in {*used, *creature.active_effects}:
            other = renamed[name] = _free_name(defined, effect)
            defined[other] = effect.but(name=other)
            run.notes.append(f"The fight has its own {spoken(name)}, so {creature.name}'s is {spoken(renamed[name])}.")
    run.state.house = house.but(
        defined_effects=defined, defined_features={**source.house.defined_features, **house.defined_features}
    )
    if not renamed:
        return creature
    parts = {
        part: _renamed(getattr(creature, part), renamed) for part in ("attacks", "roster_actions", "held_features")
    }
    borne = {renamed.get(name, name): active for name, active in creature.active_effects.items()}
    own: Creature = _renamed(creature.as_stored(), renamed).but(**parts)
    return own.bearing({name: one._replace(effect=one.effect.but(name=name)) for name, one in borne.items()})


def _free_name(defined: Mapping[str, Effect], effect: Effect) -> str:
    """A numbered name that no other effect has. One that came in before keeps its number."""

    def is_taken(name: str) -> bool:
        return fold(name) in defined and defined[fold(name)] != effect.but(name=fold(name))

    return fold(next(numbered(effect.name, is_taken, 2)))


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    """With new names for the effects that it refers to."""
    if isinstance(value, Record):
        return value.but(**{field: _renamed(vars(value)[field], names) for field in _naming_effects(value)})
    if isinstance(value, Mapping):
        return {key: _renamed(item, names) for key, item in value.items()}
    if isinstance(value, tuple | frozenset):
        return type(value)(_renamed(item, names) for item in value)
    return names.get(value, value) if isinstance(value, str) else value


def _naming_effects(record: Record) -> list[str]:
    return [name for name, field in record.stored.items() if field.kind.names_effects and record.has(name)]
