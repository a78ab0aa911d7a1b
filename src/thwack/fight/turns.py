"""Passing the turn on. Each creature has one start and one end a round, whatever the order does.

One that gives way before it has done anything has its start taken back, to run with the same dice when its turn comes.
"""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Annotated, Unpack

from thwack.engine.turn import clocks, phases
from thwack.engine.turn.multiattacks import finish_multiattack, with_attacks_to_come
from thwack.errors import FightError
from thwack.fight.commands import CommonArguments, Features, Given, command
from thwack.fight.entries import Entry, Event, change, event, phrases_between
from thwack.fight.run import Occasion, Run
from thwack.fight.secrecy import shown_turn, turn_stops_at
from thwack.fight.state import FightState, Turn
from thwack.fight.stored_records import packed_differences, taken_back


@command("next")
def next(run: Run, **_: Unpack[CommonArguments]) -> Entry:
    """End this turn, and start the next.

    Dice are for both: the bleeding or recovery that ends this turn, and the recharge or burning that starts the next.
    A creature that is out has its start and end as it is passed over, unless players can see that something still
    happens to it. To enter its dice, name it: NAME.ROLL=FACES.
    """
    name = _present(run.state, "end")
    _end(run, name)
    _give_turn(run)
    return Entry(kind="next", title=f"{name} ends its turn", actor=name)


@command("auto")
def auto(
    run: Run,
    *,
    features: Features = (),
    everyone: Annotated[bool, Given("--everyone", "Decide on the features of the players' side too.")] = False,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Play the rest of this turn by the creature's tactics, as one action to undo.

    It acts and ends its turn, others use their legendary actions, and the next turn starts. If it wins the fight,
    the turn stays with it. Thwack decides on features too, but those of the players' side are only offered.
    """
    name, encounter = _present(run.state, "play"), run.encounter
    run.use_features(features, name)
    encounter.decides_for = lambda one: everyone or not run.state.is_on_players_side(one)
    encounter.is_on_auto, was_won, creature = True, encounter.is_won(), run.state.get(name)
    encounter.stops_when_won = not was_won
    if made := run.state.turn.attacks:
        among = {use.usable.name for _, use in encounter.tactics_of(creature).entries}
        run.state.put(with_attacks_to_come(creature, run.state.house, made, among))
        run.state.turn = run.state.turn._replace(attacks=())
        finish_multiattack(run.scene(name))
    phases.act(run.scene(name))
    encounter.stops_when_won = False
    run.tell_happenings(_part(run.state))
    has_acted = any("using" in told.get("part", ()) for told in run.events)
    run.roller.forget_entries_used()
    if encounter.is_won() and not was_won:
        run.note_acted(name)
        run.notes.append("The fight is over: no more than one side has anyone standing.")
    else:
        _end(run, name, with_legendary=True)
        _give_turn(run, with_legendary=True)
    tactics = "; ".join(encounter.tactics_of(creature).listed()) if has_acted else "does nothing"
    return Entry(kind="auto", title=f"{name} plays its turn", detail=tactics, actor=name)


@command("delay", "delay --after knight")
def delay(
    run: Run,
    after: Annotated[str | None, Given("--after NAME", "Whom to follow. By default, the last in the order.")] = None,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Put this turn off until later in the round. The creature keeps its new place in the order."""
    state = run.state
    name, places = _present(state, "delay"), state.places
    if state.turn.acted:
        raise FightError(f"{name} has already acted, so it cannot delay this turn. Undo that, or end the turn.")
    if not (to_go := [other for other in state.still_to_go() if other != name and state.has(other)]):
        raise FightError(f"{name} is the last to go this round, so there is nobody to wait for.")
    leader = to_go[-1] if after is None else state.creature(after).name
    if leader not in to_go:
        reason = "it is the one that delays" if leader == name else "it has no turn left this round"
        raise FightError(f"{name} cannot wait for {leader}: {reason}. Next to go is {to_go[0]}.")
    del places[name]
    order = list(places.items())
    order.insert(list(places).index(leader) + 1, (name, places[leader]))
    state.places = dict(order)
    state.mark("delayed", name)
    return Entry(kind="delay", title=f"{name} delays its turn", detail=f"until after {leader}", actor=name)


def settle(run: Run) -> None:
    """After any command: end what cannot be kept up, and pass the turn on if its creature has left or gives way."""
    run.check_sustained()
    state, turn = run.state, run.state.turn
    if turn.name is not None and not state.has(turn.name):
        _end(run, turn.name, _part(state))
        _give_turn(run)
    elif turn.name is None or (state.has_changed("order") and not turn.acted and state.still_to_go()[0] != turn.name):
        _take_back_start(run)
        _give_turn(run)
    _drop_places_with_no_clocks(state)


def come_to_shown_turn(run: Run, name: str) -> None:
    """During an unseen creature's turn, players are shown the next one's. If that creature's player acts, it is so.

    The unseen creature goes next, unless it has acted or the round is over.
    """
    state, unseen, run.in_turn_of = run.state, run.state.names_in("unseen"), name
    while (turn := state.turn).name in unseen and (shown := shown_turn(state, unseen)).name == name:
        if turn.acted or shown.round > turn.round:
            run.notes.append(f"A player has taken the next turn, so {turn.name}'s has ended.")
            _end(run, turn.name, _part(state))
            _give_turn(run)
        else:
            run.notes.append(f"A player has taken the next turn, so {turn.name} goes after it.")
            _take_back_start(run)
            _give_turn(run, passing=unseen)


def start_again(run: Run) -> None:
    """Take back the start of the present turn, and run it again."""
    _take_back_start(run, tells=False)
    _start(run, _present(run.state, "start"))


def _present(state: FightState, verb: str) -> str:
    if (name := state.turn.name) is None:
        raise FightError(f"Nobody is in the fight, so there is no turn to {verb}. Add a creature first.")
    return name


def _part(state: FightState) -> Occasion:
    return {"round": state.turn.round, "actor": state.turn.name}


def _give_turn(run: Run, *, with_legendary: bool = False, passing: Container[str] = ()) -> None:
    """Start the turn of the highest who has not had one, and go on past those that it does not stop at."""
    state, may_pass = run.state, None
    if not state.names_in("listed"):
        state.turn = Turn(state.turn.round)
        return
    for round, name in state.turns_to_come(passing):
        if round > state.turn.round:
            state.begin_round()
        state.turn, before = Turn(round, name), state.get(name)
        _start(run, name)
        if state.has(name):
            creature = state.get(name)
            if may_pass is None and creature.out:  # With nobody standing, the turn would go round for ever.
                may_pass = len(state.places) * any(not one.out for one in state.everyone())
            if not (creature.out and may_pass) or turn_stops_at(state, before if before.out else creature):
                if not creature.common.can_act:
                    run.notes.append(f"{name} cannot attack: {creature.why_it_cannot_act()}.")
                return
            may_pass -= 1
        _end(run, name, _part(state), with_legendary=with_legendary)


def _start(run: Run, name: str) -> None:
    if name in run.state.names_in("started"):  # It gave way in a fight of an older format.
        run.state["start"] = None
        return
    run.state.mark("started", name)
    if run.state.has(name):
        with _kept_to_take_back(run, name):
            phases.start_turn(run.scene(name))
    else:
        clocks.run_clocks_as_source(run.scene(name), "start")
    run.tell_happenings(_part(run.state))
    run.roller.forget_entries_used()


def _end(run: Run, name: str, part: Occasion | None = None, *, with_legendary: bool = False) -> None:
    state, scene = run.state, run.scene(name)
    if state.has(name):
        phases.end_turn(scene)
    else:
        clocks.run_clocks(scene, "end")
    for other in list(state.names_in("mid_turn")):
        phases.forget_turn(run.scene(other))
    run.tell_happenings(part)
    run.roller.forget_entries_used()
    if with_legendary and state.has(name):
        run.encounter.stops_when_won = True
        phases.between_turns(scene)
        run.encounter.stops_when_won = False
        run.tell_happenings(_part(state))
        run.roller.forget_entries_used()
    state.mark("started", name, False)
    state.mark("had_turn", name)


def _drop_places_with_no_clocks(state: FightState) -> None:
    if not (departed := state.names_in("departed")):
        return
    borne = (active for name in state.names_in("bearers") for active in state.get(name).active_effects.values())
    if idle := departed.keys() - {active.source for active in borne if active.effect.counts_source_turns}:
        state.places = {name: score for name, score in state.places.items() if name not in idle}
        for name in idle:
            for key in ("departed", "had_turn", "started", "waiting", "delayed"):
                state.mark(key, name, False)


@contextmanager
def _kept_to_take_back(run: Run, name: str) -> Iterator[None]:
    """Keep what the start that is played in this block changes, and its dice."""
    state, roller, dice = run.state, run.roller, dict(run.state["taken_back"] or {})
    if name in dice:
        roller.kept |= dice.pop(name)
        state["taken_back"] = dice
    rolled_before = len(roller.made)
    with state.watching() as before:
        yield
    changed = {
        other: packed_differences(was, now) | {"out": bool(now.out)}
        for other, was in before.items()
        if (now := state.get(other)) != was
    }
    state["start"] = {"changed": changed, "dice": dict(list(roller.made.items())[rolled_before:])}


def _take_back_start(run: Run, *, tells: bool = True) -> None:
    """What has been done to anyone since it ran is kept."""
    state, turn = run.state, run.state.turn
    if turn.name is None or (start := state["start"]) is None:  # Fights of older formats did not keep it.
        return
    for name, changed in start["changed"].items():
        if not state.has(name):
            continue
        now, differences = state.get(name), {key: one for key, one in changed.items() if key != "out"}
        # If it has since dropped or been lifted, that settles its hit points.
        after = taken_back(run.system, now, differences, moves_numbers=bool(now.out) == changed["out"])
        after = after.within_maximums(now.stored)
        state.put(after)
        if tells and phrases_between(now, after):
            told: Event = event(after, change(now, after)) | {"actor": turn.name}
            told["notes"].append(f"{turn.name} gives way, so the start of its turn is taken back until that comes.")
            run.tell(now, after, told, {"round": turn.round, "actor": turn.name})
    if start["dice"]:
        state["taken_back"] = (state["taken_back"] or {}) | {turn.name: start["dice"]}
    state["start"] = None
    state.mark("started", turn.name, False)
