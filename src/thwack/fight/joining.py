"""Who is in a fight: starting it, joining it from a roster or the bestiary, and leaving."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Unpack

from thwack.engine import Creature, Effect, Record, Table, Text, Whole, put_on, spoken
from thwack.engine.fields.names import fold, in_full, named
from thwack.engine.rules.creature import MOST_COPIES, PLAYERS_SIDES, UNSEEN
from thwack.engine.rules.keys import Address, Keys
from thwack.engine.turn import clocks
from thwack.errors import FieldError, FightError, LimitError, RosterError, inside, nearest, quoted
from thwack.fight.commands import Changes, CommonArguments, Creatures, Given, Source, command
from thwack.fight.entries import Entry, arrival, event, names_of
from thwack.fight.run import Run
from thwack.fight.state import FightState, Names, several, slot_of
from thwack.fight.stored_records import pack_creature, unpack_creature
from thwack.fight.turn_order import Placing, Scores, SharedInitiative
from thwack.roster import Roster, load
from thwack.roster.files import ENDINGS
from thwack.roster.parsing import MOST_CREATURES
from thwack.roster.saving_back.carried import with_sources_among
from thwack.simulation.copies import numbered, read_members, singular, split_count

SURPRISED = "surprised"


def start(
    run: Run,
    roster: Roster,
    wanted: Names | None,
    sides: Mapping[str, Names] | None,
    players: str | None,
    initiative: Scores | None,
    shared_initiative: bool,
    surprised: Names,
    unseen: Names,
) -> Entry:
    state = run.state
    state.house, state.places, state["included"] = roster.house, {}, roster.included or None
    creatures, copies = _on_sides(roster, sides or {})
    if players is not None:
        known = {creature.side: creature.side for creature in creatures.values() if creature.side}
        players = named(known, players, "There is no side")
    state["players"] = [fold(players)] if players else PLAYERS_SIDES
    _keep_as_templates(state, creatures.values())
    entering = [(one, copies.get(name, one.common.count)) for name, one in creatures.items()]
    if wanted:
        asked = [pair for text in several(wanted) for pair in _asked_for(run, text, creatures)]
        entering = [(one, number or copies.get(one.name, one.common.count) or 1) for one, number in asked]
    hiding = {one.name for text in several(unseen) for one, _ in _asked_for(run, text, creatures)}
    entering = [(one.but(hidden=UNSEEN) if one.name in hiding else one, number) for one, number in entering]
    joining = _bring_in(state, entering)
    _join(
        run,
        joining,
        Placing(run, initiative, shared=shared_initiative),
        state.creatures(surprised) if surprised else (),
    )
    return Entry(kind="start", title=f"The fight starts: {run.system.title}")


@command(
    "add",
    "add trooper x6",
    "add trooper --as captain max_hp=60 initiative=17",
    "add rancor --from pit.toml hidden=unseen",
)
def add(
    run: Run,
    name: Annotated[str, Given("NAME [xN]", "A creature of the fight's roster, or of the system's bestiary.")],
    copies: Annotated[int | None, Given("-n --count N", "How many; the same as xN. By default, its `count`.")] = None,
    *,
    source: Annotated[Source | None, Given("--from ROSTER", "Take it from another roster.")] = None,
    called: Annotated[str | None, Given("--as NAME", "Give it another name.")] = None,
    set: Annotated[Changes | None, Given("[FIELD=VALUE]...", "Fields to change.")] = None,
    shared_initiative: SharedInitiative = False,
    surprised: Annotated[bool, Given("--surprised", "They are surprised.")] = False,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Bring in a fresh creature, or numbered copies of one."""
    state = run.state
    template, written = _template_for(run, name, source if isinstance(source, Roster | None) else load(source))
    if called is not None:
        with inside("name"):
            template = _one_of(template).but(name=Text().parse(called))
    edits = Keys(run.system, [template], subject=Address((0,))).edits(set)
    if (house := edits.house(state.house)).to_dict() != state.house.to_dict():
        raise FieldError("Adding a creature cannot change the house rules. Change them by themselves.")
    if house != state.house:  # A new spell, say, has brought its effect.
        state.house = house
    template = edits.creature(house, 0, template)
    number = (written or template.common.count or 1) if copies is None else (written or 1) * _checked_count(copies)
    joining = _bring_in(state, [(template, _checked_count(number))])
    _join(run, joining, Placing(run, shared=shared_initiative), joining if surprised else ())
    return Entry(kind="add", title=f"Enter {names_of(joining)}")


@command("remove")
def remove(run: Run, names: Creatures, **_: Unpack[CommonArguments]) -> Entry:
    """Take creatures out of the fight. The clocks of effects that they put on others keep running."""
    leaving = run.state.creatures(names)
    for creature in leaving:
        run.state.leave(creature.name)
    for creature in leaving:
        clocks.end_as_source_leaves(run.scene(creature.name))
    run.tell_knock_on()
    return Entry(kind="remove", title=f"Exit {names_of(leaving)}")


def surprise(
    table: Table[Any], bearer: Creature, effect: str | Effect = SURPRISED, source: Creature | None = None
) -> Creature:
    """Surprise comes before the bearer's turn. So a turn that has only just started is the one that it costs."""
    after = put_on(table, bearer, effect, source)
    if (active := after.active_effects.get(SURPRISED)) is None:
        return after
    return after.but(active_effects={**after.active_effects, SURPRISED: active._replace(clock=active.left or 0)})


def settle_sides(run: Run, creatures: Sequence[Creature]) -> None:
    """Once the players have a side they keep it. Any other here that sounds like theirs gets a note."""
    state, present = run.state, {fold(one.side) for one in creatures if one.side}
    if first := next((side for side in state["players"] if side in present), None):
        state["players"] = [first]
    for side in dict.fromkeys(fold(one.side) for one in creatures if one.side and one.hidden is None):
        if side in PLAYERS_SIDES and side != state.players_side:
            run.notes.append(
                f"The players' side is {state.players_side}, so the numbers of {side} are hidden from them."
            )


def _asked_for(run: Run, text: str, creatures: Mapping[str, Creature]) -> list[tuple[Creature, int | None]]:
    """A creature with any number written after it, or everyone on a side."""
    on_side = [one for one in creatures.values() if one.side and fold(one.side) == fold(text) and one.common.count]
    if on_side and run.state[slot_of(text, "template")] is None:
        return [(one, None) for one in on_side]
    return [_template_for(run, text)]


def _on_sides(roster: Roster, sides: Mapping[str, Names]) -> tuple[dict[str, Creature], dict[str, int]]:
    """The roster's creatures with their new sides, and how many copies the sides ask for."""
    creatures, copies = dict(roster.creatures), dict[str, int]()
    for side, members in sides.items():
        for name, number in read_members(members, roster.creatures):
            if name in copies and fold(creatures[name].side) != fold(side):
                raise RosterError(f"{name} is put on two sides, {creatures[name].side} and {side}. Choose one.")
            with inside(name):
                creatures[name] = creatures[name].edit({"side": side})
            copies[name] = copies.get(name, 0) + (number and _checked_count(number))
    return creatures, copies


def _one_of(template: Creature) -> Creature:
    return template if template.common.count == 1 else template.but(count=1)


def _bring_in(state: FightState, entering: Sequence[tuple[Creature, int]]) -> list[Creature]:
    if len(state.names_in("listed")) + sum(copies for _, copies in entering) > MOST_CREATURES:
        raise LimitError(f"A fight holds at most {MOST_CREATURES:,} creatures.")
    return [copy for template, copies in entering for copy in _copies(state, _one_of(template), copies)]


def _copies(state: FightState, template: Creature, copies: int) -> Iterator[Creature]:
    """Enter copies, under numbers that no creature in this fight has had."""
    taken = state.has(template.name) or fold(template.name) in map(fold, state.names_in("departed"))
    unused = numbered(template.name, lambda name: state[slot_of(name)] or state[slot_of(name, "template")], 1 + taken)
    for _ in range(copies):
        with inside("name"):
            copy = template.but(name=Text().parse(next(unused))) if taken or copies > 1 else template
        state.enter(copy)
        yield copy


def _join(run: Run, joining: Sequence[Creature], placing: Placing, surprised: Iterable[Creature]) -> None:
    """Surprise comes before initiative, which it may change."""
    unready, arrivals = {creature.name for creature in surprised}, []
    for given in joining:
        here = with_sources_among(given, run.state.names_in("listed")) if given.active_effects else given
        played = run.play(given.name, run.system.prepare, here)
        creature = run.play(given.name, surprise, played.value).value if given.name in unready else played.value
        if creature is not given:
            run.state.put(creature)
        arrivals.append((creature, event(creature, arrival(creature), played)))
    for creature, told in arrivals:
        placing.score(creature, told)
        run.tell(creature, creature, told)
    placing.finish()
    settle_sides(run, joining)


def _keep_as_templates(state: FightState, creatures: Iterable[Creature]) -> None:
    """Keep creatures as their roster had them, so that fresh ones can join later."""
    for creature in creatures:
        state[slot_of(creature.name, "template")] = pack_creature(creature)
        state.mark("templates", creature.name)


def _checked_count(copies: object) -> int:
    with inside("copies"):
        return Whole(1, MOST_COPIES).parse(copies)


def _template_for(run: Run, text: str, source: Roster | None = None) -> tuple[Creature, int | None]:
    """The creature in `trooper` or `trooper x6`, and its number if one is written."""
    state, bestiary = run.state, run.system.bestiary
    is_whole_name = fold(text) in map(fold, source.creatures) if source else state[slot_of(text, "template")]
    name, written = (None if is_whole_name else split_count(text)) or (text, None)
    copies = None if written is None else _checked_count(written)
    if isinstance(name, str) and not is_whole_name:
        own = source.creatures if source else state.names_in("templates")
        name = singular(name, [*(bestiary.names() if bestiary else ()), *own])
    if source is not None:
        return _from_roster(run, source, name), copies
    if packed := state[slot_of(name, "template")]:
        return unpack_creature(run.system, packed), copies
    if bestiary and isinstance(name, str) and bestiary.entry(name):
        monsters = load({"system": run.system.name, "creatures": {name: {"like": name, "side": _foes_side(state)}}})
        return _from_roster(run, monsters, name), copies
    if packed := state[slot_of(in_full(name, state.names_in("templates")), "template")]:
        return unpack_creature(run.system, packed), copies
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
    if run.state[slot_of(creature.name, "template")] is None:  # The fight's own of that name is never replaced.
        _keep_as_templates(run.state, [creature])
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
    return own.with_effects({name: one._replace(effect=one.effect.but(name=name)) for name, one in borne.items()})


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
