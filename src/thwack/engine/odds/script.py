"""A duel's round as a script: whose turns it holds, and which tactics the attacker follows in it."""

from collections.abc import Iterator
from typing import Any

from thwack.engine.odds.duel import ATTACKER, TARGET, asked_about, may_run_out
from thwack.engine.odds.script_scene import Line, Step, written
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.rules.conditions import Condition
from thwack.engine.rules.creature import MARK
from thwack.engine.rules.table import lower
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn import phases
from thwack.engine.turn.actions import carry_out
from thwack.engine.turn.features import held_back_by
from thwack.engine.turn.limits import Limit, cleared, use_of
from thwack.engine.turn.scene import Scene, Tactics
from thwack.engine.turn.status import Status

_ASKED = f"{MARK}what_was_asked_about"
ROUNDS_OVER = "rounds_that_are_over"
"""The attacker counts them in `used_up`, as far as any condition tells them apart."""


def write_round(similar: SimilarDuels) -> list[Line]:
    """The attacker's whole turn, the start and end of the target's, and any legendary action after it."""
    tactics = _tactics(similar)
    _make_room(similar, tactics)

    def round_of(attacker: Scene, target: Scene) -> None:
        phases.take_turn(attacker)
        attacker.use_up(cleared, (_ASKED,))
        phases.start_turn(target)
        phases.end_turn(target)
        phases.between_turns(target)

    lines = written(similar, tactics, round_of)
    if last := max(map(_last_round_told_apart, _conditions(similar, tactics)), default=0):
        similar.follow_attacker()
        similar.marks(ROUNDS_OVER)
        lines.append(Step("use_up", ATTACKER, ATTACKER, TARGET, _count_a_round, (last,)))
    return lines


def _make_room(similar: SimilarDuels, tactics: Tactics) -> None:
    """For what is likely to come up, since finding it later means starting again."""
    attacker, defined = similar.duel.attacker, similar.duel.house.defined_effects
    for attack in {id(attack): attack for _, use in tactics.entries[:1] for attack in use.attacks()}.values():
        similar.ready_for(attack)
    for feature in attacker.held_features.values():
        if feature.common.once and feature.counts_unnamed:
            similar.follow_attacker()
            use = use_of(attacker, feature, defined)
            for key in (*use.once_a_turn, *use.once_a_round):
                similar.marks(key)


def _count_a_round(one: Status, last: int) -> dict[str, Any]:
    return {ROUNDS_OVER: lower(one.used(ROUNDS_OVER) + 1, last - 1)}


def _conditions(similar: SimilarDuels, tactics: Tactics) -> Iterator[Condition]:
    """All that may be asked in a round."""
    attacker, target = similar.creatures
    effects = (slots.effect for layout in similar.layouts.values() for slots in layout.effects)
    borne = (active.effect for active in attacker.active_effects.values())
    features = (*attacker.held_features.values(), *target.held_features.values(), *effects, *borne)
    usables = (one for _, use in tactics.entries for one in (use.usable, *use.attacks()))
    every = (
        *(feature.common.only_if for feature in features),
        *(usable.common.target_if for usable in usables),
        *(ways for one in similar.creatures for ways in held_back_by(one).values()),
    )
    yield from (condition for tactic, _ in tactics.entries for condition in tactic.conditions)
    yield from (condition for ways in every if ways for condition in ways.conditions())


def _last_round_told_apart(condition: Condition) -> int:
    if condition.name == "round":
        return max(condition.at_least, (condition.at_most or 0) + 1)
    return 2 * (condition.name == "moved")


def write_one_use(similar: SimilarDuels) -> list[Line]:
    """Only what is asked about, used once."""
    if similar.duel.by_tactics:
        return written(similar, _tactics(similar), _all_that_it_does)
    use = asked_about(similar.duel)._replace(cost="free")
    return written(similar, Tactics(), lambda attacker, target: carry_out(attacker, use))


def _all_that_it_does(attacker: Scene, target: Scene) -> None:
    phases.act(attacker)
    if target.legendary:
        phases.forget_turn(attacker)
        phases.between_turns(target)


def _tactics(similar: SimilarDuels) -> Tactics:
    """What is asked about, and for a turn in which that cannot be used, the attacker's own tactics."""
    duel, asked = similar.duel, asked_about(similar.duel)
    first = Tactic(duel.attack.name, (duel.attack,))
    if duel.plan is None or not may_run_out(duel, asked):
        return Tactics(((first, asked),))
    own = similar.own_tactics.entries
    if duel.by_tactics:
        return Tactics(own)
    marks, unless_marked = Limit(_ASKED, 1, 1, ""), Limit(_ASKED, 0, 0, "")
    others = [
        (tactic, use._replace(limits=(*use.limits, unless_marked)))
        for tactic, use in own
        if use.usable.name != first.text
    ]
    return Tactics(((first, asked._replace(limits=(*asked.limits, marks))), *others))
