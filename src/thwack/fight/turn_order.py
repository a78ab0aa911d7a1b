"""The turn order: initiative scores, and the place that each gives."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Unpack

from thwack.engine import Creature, Whole
from thwack.engine.fields.kinds import THOUSANDTHS, InitiativeKind, score_of
from thwack.engine.rules.edits import refuse_leading_plus
from thwack.engine.rules.keys import split_sign
from thwack.engine.turn.rounds import NO_SCORE, rank, roll_initiative
from thwack.errors import FieldError, FightError, ThwackError, inside, quoted
from thwack.fight.commands import CommonArguments, Creatures, Given, command
from thwack.fight.entries import Entry, Event, event
from thwack.fight.run import Run
from thwack.fight.state import FightState, Score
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
    for word, sign, raw in sorted(keys, key=lambda key: not state.group(key[0])):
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
