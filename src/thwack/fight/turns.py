"""The turn order, and passing the turn on. Each creature has one start and one end a round, whatever the order does.

One that gives way before it has done anything has its start taken back, to run with the same dice when its turn comes.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Unpack

from thwack.engine import Creature, Whole
from thwack.engine.fields.kinds import THOUSANDTHS, InitiativeKind, score_of
from thwack.engine.rules.edits import refuse_leading_plus
from thwack.engine.rules.keys import split_sign
from thwack.engine.turn import clocks, phases
from thwack.engine.turn.multiattacks import finish_multiattack, with_attacks_to_come
from thwack.engine.turn.rounds import NO_SCORE, rank, roll_initiative
from thwack.errors import FieldError, FightError, ThwackError, inside, quoted
from thwack.fight.commands import CommonArguments, Creatures, Features, Given, command
from thwack.fight.entries import Entry, Event, change, event, phrases_between
from thwack.fight.packing import packed_differences, taken_back
from thwack.fight.players import shown_turn, turn_stops_at
from thwack.fight.run import Occasion, Run
from thwack.fight.state import FightState, Score, Turn
from thwack.simulation.copies import original_name

Scores = Mapping[str, int | float | str]
SharedInitiative = Annotated[bool, Given("--shared-initiative", "Copies of a creature share one initiative roll.")]


@command("initiative", "initiative knight=18 smuggler=15.5 'trooper-*=12'", "initiative knight+=2")
def initiative(
    run: Run,
    scores: Annotated[Scores | None, Given("[NAME=N]...", "Scores by creature, side or pattern. `NAME+` adds.")] = None,
    *,
    shared_initiative: SharedInitiative = False,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Enter initiative scores, or with none, roll them all again."""
    placing = Placing(run, scores, shared=shared_initiative)
    rolling = (one for one in map(run.state.get, run.state.order) if one.common.initiative is not None)
    if not (creatures := [*map(run.state.get, placing.typed)] or [*rolling]):
        raise FightError("No creature has an `initiative` formula to roll. Give each a score instead.")
    for creature in creatures:
        told = event(creature, "")
        told["headline"] = f"{creature.name} has initiative {placing.score(creature, told)}"
        run.tell(creature, creature, told)
    placing.finish()
    return Entry(kind="initiative", title="The turn order is set by initiative")


@command("order")
def reorder(run: Run, names: Creatures, **_: Unpack[CommonArguments]) -> Entry:
    """Set the turn order by hand, and drop all scores. Anyone not named follows."""
    first = [creature.name for creature in run.state.creatures(names)]
    _set_places(run.state, dict.fromkeys([*first, *run.state.places]), set(first))
    return Entry(kind="order", title=f"The turn order now starts {', '.join(first)}")


class Placing:
    """Gathers new scores, and then puts their creatures in the order."""

    def __init__(self, run: Run, given: Scores | None = None, *, shared: bool = False) -> None:
        self._run, self._shared = run, shared
        self.typed = _typed_scores(run.state, given)
        self._sharing: dict[tuple[str, str], tuple[Score, list[str]]] = {}
        """Each new score, and those who take one place with it."""

    def score(self, creature: Creature, told: Event) -> Score:
        """The one that was typed, or else its own. Any roll is added to the event that tells of it."""
        name, typed = creature.name, self.typed.get(creature.name)
        key = (
            original_name(name) if self._shared else name,
            str(creature.common.initiative if typed is None else typed),
        )
        if key not in self._sharing:
            self._sharing[key] = (self._roll(creature, told) if typed is None else typed, [])
        self._sharing[key][1].append(name)
        return self._sharing[key][0]

    def _roll(self, creature: Creature, told: Event) -> Score:
        if creature.common.initiative is None:
            return None
        played = self._run.play(creature.name, roll_initiative, creature, self._run.system, step=creature.name)
        self._run.roller.forget_entries_used()
        told["rolls"] |= played.rolls
        told["totals"] |= played.totals
        told["steps"] += [step.to_dict() for step in played.steps]
        return score_of(played.value)

    def finish(self) -> None:
        """A tie falls by lot once, and then stands."""
        state, places = self._run.state, self._run.state.places
        moving = [
            (score, [name for name in names if places.get(name, ...) != score])
            for score, names in self._sharing.values()
        ]
        moved = {name for _, names in moving for name in names}
        by_score: dict[Score, list[Sequence[str]]] = {}
        for name, score in places.items():
            if name not in moved:
                by_score.setdefault(score, []).append([name])
        for score, names in moving:
            tied = by_score.setdefault(score, [])
            by_lot = names and tied and score is not None
            tied.insert(self._run.dice.random.randint(0, len(tied)) if by_lot else len(tied), names)
        for name in moved:
            state.mark("delayed", name, False)
        ranks = {
            name: (rank(self, NO_SCORE if score is None else round(score * THOUSANDTHS), len(tied) - place), score)
            for score, tied in by_score.items()
            for place, names in enumerate(tied)
            for name in names
        }
        _set_places(state, {name: ranks[name][1] for name in sorted(ranks, key=lambda name: -ranks[name][0])}, moved)


def _set_places(state: FightState, places: dict[str, Score], moved: Container[str]) -> None:
    """A newcomer waits for the next round while it is above the present turn, unless nothing has happened yet."""
    turn, known, is_above = state.turn, state.places, True
    has_begun = turn.name is not None and (turn.round > 1 or turn.acted or state.names_in("had_turn"))
    for name in places:
        is_above = is_above and name != turn.name
        if name not in known or (name in moved and name in state.names_in("waiting")):
            state.mark("waiting", name, has_begun and is_above)
    state.places = places


def _typed_scores(state: FightState, given: Scores | None) -> dict[str, Score]:
    """Each creature's new score. One that is named itself takes that score, and not its side's."""
    if not isinstance(given, Mapping | None):
        raise FieldError(f"Initiative scores are a table of names to numbers, not {quoted(given)}.")
    keys = [(*split_sign(key), raw) for key, raw in (given or {}).items()]
    if keys:
        state.creatures([word for word, _, _ in keys])  # Refuses a name that is given twice.
    places, scores = state.places, dict[str, Score]()
    for word, sign, raw in sorted(keys, key=lambda key: state.has(key[0])):
        for creature in state.creatures(word):
            with inside(creature.name, "initiative"):
                if sign and places.get(creature.name) is None:
                    raise FieldError("It has no value yet to add to or take from. Set it with = first.")
                if not sign:
                    refuse_leading_plus(Whole(), word, raw)
                so_far = round((places[creature.name] or 0) * THOUSANDTHS) if sign else 0
                scores[creature.name] = score_of(so_far + (sign or 1) * _thousandths(raw))
    return scores


def _thousandths(raw: Any) -> int:
    with suppress(ThwackError):
        if not (score := InitiativeKind().parse(raw)).formula.count:
            return score.formula.flat * THOUSANDTHS + score.thousandths
    raise FieldError(f"{quoted(raw)} is not a score. Give a number with up to three decimals, such as 15 or 15.5.")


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
    run.roller.forget_entries_used()
    if encounter.is_won() and not was_won:
        run.note_acted(name)
        run.notes.append("The fight is over: no more than one side has anyone standing.")
    else:
        _end(run, name, with_legendary=True)
        _give_turn(run, with_legendary=True)
    tactics = "; ".join(encounter.tactics_of(creature).listed())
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
                    run.notes.append(f"{name} cannot attack: {creature.summary()}.")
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
