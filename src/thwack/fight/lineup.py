"""Who is in a fight: starting it, joining and leaving."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Unpack

from thwack.engine import Creature, Text
from thwack.engine.fields.names import fold, named
from thwack.engine.fields.refusing import inside
from thwack.engine.rules.creature import PLAYERS_SIDES
from thwack.engine.rules.keys import Address, Keys
from thwack.engine.turn import clocks
from thwack.errors import FieldError, LimitError, RosterError
from thwack.fight.declaring import Changes, Creatures, Given, Names, Shared, Source, command
from thwack.fight.effects import surprise
from thwack.fight.entries import Entry, arrival, event, names_of
from thwack.fight.order import Placing, Scores, SharedInitiative
from thwack.fight.running import Run
from thwack.fight.state import FightState, several, slot_of
from thwack.fight.templates import checked_count, keep_as_templates, template_for
from thwack.roster import Roster, load
from thwack.roster.parsing import MOST_CREATURES
from thwack.roster.saving_back.carried import with_sources_among
from thwack.simulation.copies import numbered, read_members


def start(
    run: Run,
    roster: Roster,
    wanted: Names | None,
    sides: Mapping[str, Names] | None,
    players: str | None,
    initiative: Scores | None,
    shared_initiative: bool,
    surprised: Names,
) -> Entry:
    state = run.state
    state.house, state.places = roster.house, {}
    creatures, copies = _on_sides(roster, sides or {})
    if players is not None:
        known = {creature.side: creature.side for creature in creatures.values() if creature.side}
        players = named(known, players, "There is no side")
    state["players"] = [fold(players)] if players else PLAYERS_SIDES
    keep_as_templates(state, creatures.values())
    entering = [(one, copies.get(name, one.common.count)) for name, one in creatures.items()]
    if wanted:
        asked = [pair for text in several(wanted) for pair in _asked_for(run, text, creatures)]
        entering = [(one, number or copies.get(one.name, one.common.count) or 1) for one, number in asked]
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
    **_: Unpack[Shared],
) -> Entry:
    """Bring in a fresh creature, or numbered copies of one."""
    state = run.state
    template, written = template_for(run, name, source if isinstance(source, Roster | None) else load(source))
    if called is not None:
        with inside("name"):
            template = _one_of(template).but(name=Text().parse(called))
    edits = Keys(run.system, [template], subject=Address((0,))).edits(set)
    if (house := edits.house(state.house)).to_dict() != state.house.to_dict():
        raise FieldError("Adding a creature cannot change the house rules. Change them by themselves.")
    if house != state.house:  # A new spell, say, has brought its effect.
        state.house = house
    template = edits.creature(house, 0, template)
    number = (written or template.common.count or 1) if copies is None else (written or 1) * checked_count(copies)
    joining = _bring_in(state, [(template, checked_count(number))])
    _join(run, joining, Placing(run, shared=shared_initiative), joining if surprised else ())
    return Entry(kind="add", title=f"Enter {names_of(joining)}")


@command("remove")
def remove(run: Run, names: Creatures, **_: Unpack[Shared]) -> Entry:
    """Take creatures out of the fight. The clocks of effects that they put on others keep running."""
    leaving = run.state.creatures(names)
    for creature in leaving:
        run.state.leave(creature.name)
    for creature in leaving:
        clocks.end_as_source_leaves(run.scene(creature.name))
    run.tell_knock_on()
    return Entry(kind="remove", title=f"Exit {names_of(leaving)}")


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
    return [template_for(run, text)]


def _on_sides(roster: Roster, sides: Mapping[str, Names]) -> tuple[dict[str, Creature], dict[str, int]]:
    """The roster's creatures with their new sides, and how many copies the sides ask for."""
    creatures, copies = dict(roster.creatures), dict[str, int]()
    for side, members in sides.items():
        for name, number in read_members(members, roster.creatures):
            if name in copies and fold(creatures[name].side) != fold(side):
                raise RosterError(f"{name} is put on two sides, {creatures[name].side} and {side}. Choose one.")
            with inside(name):
                creatures[name] = creatures[name].edit({"side": side})
            copies[name] = copies.get(name, 0) + (number and checked_count(number))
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
