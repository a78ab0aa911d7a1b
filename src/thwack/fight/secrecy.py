"""What players may know of a creature and of the turn."""

from collections.abc import Callable, Container
from itertools import takewhile
from typing import Any, TypeVar

from thwack.engine import Creature, Effect, Record
from thwack.engine.play.played import Played
from thwack.engine.rules.effects import ActiveEffect
from thwack.engine.rules.putting_on import without_secret_effects
from thwack.engine.rules.table import NOBODY
from thwack.errors import RosterError
from thwack.fight.dice import KeepingRoller, RollNeededError
from thwack.fight.state import FightState, Turn

R = TypeVar("R", bound=Record)


def as_players_know_it(state: FightState, own: str | None) -> None:
    """Take every secret out of a state that will not be stored. Hidden creatures get the numbers of an open one."""
    unseen = dict(state.names_in("unseen"))
    if state.turn.name in unseen:
        was, state.turn = state.turn, shown_turn(state, unseen)
        if state.turn.round > was.round:
            state.begin_round()
    state.places = {name: score for name, score in state.order.items() if name not in unseen}
    for name in filter(state.has, unseen):
        state.leave(name)
    known = {one.name: without_secret_effects(one) for one in state.everyone()}
    hidden = {name for name, one in known.items() if is_hidden(state, one)}
    model = known[own or next(name for name in known if name not in hidden)].as_stored()
    numbers = {name: value for name, value in vars(model).items() if name in model.stored and name != "side"}
    for name, one in known.items():
        stand_in = one.as_stored().but(**numbers, held_features={}) if name in hidden else one
        state.put(stand_in.with_effects(one.active_effects))


def shown_turn(state: FightState, unseen: Container[str]) -> Turn:
    """During an unseen creature's turn, players are already shown the next one that they will see."""
    turn = Turn(state.turn.round, state.turn.name)
    if turn.name is None or turn.name not in unseen:
        return turn
    following = takewhile(lambda one: one.round <= turn.round + 1, (Turn(*one) for one in state.turns_to_come()))
    seen = (one for one in following if one.name not in unseen and state.has(one.name))
    first = last = next(seen, Turn(turn.round))
    while last.name and (creature := state.get(last.name)).out and not turn_stops_at(state, creature):
        last = next(seen, Turn(turn.round))
    return last if last.name else first


def turn_stops_at(state: FightState, fallen: Creature) -> bool:
    """Whether the turn stops at a creature that is out. Players see where it stops, so only what they know decides.

    It stops at an open creature that a turn's rules still act on, such as one that is dying. At a hidden one, that
    would show that the creature is not dead.
    """
    if is_hidden(state, fallen):
        return False
    known, system = without_secrets(fallen), state.system
    if not known.is_dead and any(one.effect.damage or one.effect.heal for one in known.active_effects.values()):
        return True
    try:
        rules = (
            Played(state.house, KeepingRoller(system, [], waits_for=lambda due: True), known.name, rule, known)
            for rule in (system.start_turn, system.turn)
        )
        return any(played.value != known or played.steps for played in rules)
    except (RollNeededError, RosterError):
        return True


def hidden_summary(creature: Creature) -> str:
    return ", ".join([*noticeable(creature), *["out"] * bool(creature.out)]) or "standing"


def noticeable(creature: Creature, in_words: Callable[[Effect], str] = lambda effect: effect.in_words) -> list[str]:
    """What anyone can see of a hidden creature: what its system calls obvious, and effects that are no secret."""
    shown = without_secret_effects(creature)
    return list(dict.fromkeys([*shown.obvious(), *(in_words(one.effect) for one in shown.active_effects.values())]))


def is_hidden(state: FightState, creature: Creature) -> bool:
    # A secret with no default cannot be masked, and may show in any summary.
    return state.hides(creature) or not secret_fields(creature) <= vars(type(creature)()).keys()


def without_secrets(creature: Creature, unseen: Container[object] = ()) -> Creature:
    """With no notes, secret effects or secret state, so that no words made from the creature can give one away."""

    def as_known(one: ActiveEffect) -> ActiveEffect:
        return one._replace(effect=_without_notes(one.effect), source=NOBODY if one.source in unseen else one.source)

    creature = without_secret_effects(creature)
    defaults = vars(type(creature)())
    plain: dict[str, Any] = {name: defaults[name] for name in secret_fields(creature) if name in defaults}
    for part in ("attacks", "roster_actions", "held_features"):
        plain[part] = {name: _without_notes(usable) for name, usable in getattr(creature, part).items()}
    plain["active_effects"] = {
        name: ActiveEffect.joined([as_known(one) for one in active.by_source()])
        for name, active in creature.active_effects.items()
    }
    return _without_notes(creature).but(**plain)


def _without_notes(record: R) -> R:
    return record.but(notes="") if vars(record.common).get("notes") else record


def secret_fields(creature: Creature) -> set[str]:
    return {name for name, field in creature.stored.items() if field.secret}
