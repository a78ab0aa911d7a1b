"""Playing the last action again with the same dice, and a feature that it did not have."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Unpack

from thwack.engine import Afterthought, Creature, Effect, spoken
from thwack.engine.fields.names import fold, named
from thwack.engine.play.results import AttackResult
from thwack.errors import FightError, RuleError, ThwackError
from thwack.fight.commands import DECLARED, CommonArguments, Given, Level, WhichAttack, command
from thwack.fight.dice import CommandDice
from thwack.fight.encounter import Taken
from thwack.fight.entries import Entry, afterthought_title
from thwack.fight.offers import at_each_level, only_guards, read_features, usable_features
from thwack.fight.run import Run
from thwack.fight.shapes import Offered
from thwack.fight.state import TURN_SLOTS, FightState
from thwack.fight.turns import come_to_shown_turn, settle, start_again


@command("react", "react wizard shield", "react paladin smite --attack 2")
def react(
    run: Run,
    name: Annotated[str, Given("NAME", "Whose feature it is.")],
    feature: Annotated[str, Given("FEATURE", "One that was offered.")],
    *,
    slot: Level = None,
    attack: WhichAttack = None,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Play the last action again with the same dice, and this feature. One undo goes back to the action without it."""
    state, thoughts = run.state, {fold(thought.name): thought for thought in run.system.afterthoughts}
    owner = state.creature(name)
    if fold(feature) in thoughts and fold(feature) not in usable_features(owner):
        return _after_all(run, thoughts[fold(feature)], owner.name)
    if (last := state["last_action"]) is None:
        raise FightError(f"Nothing has happened that {owner.name} could use {spoken(feature)} on.")
    then = state.before(last["first"])
    ((name, feature),) = read_features(then if then.has(owner.name) else state, [f"{owner.name}.{feature}"], None)
    if slot is not None:
        if (chosen := at_each_level(owner, feature).get(slot)) is None:
            raise RuleError(f"{name} cannot use {spoken(feature)} with a slot of level {slot}.")
        feature = chosen.name
    if has_had_a_turn_since(name, state.before(last["number"] + 1), state):
        raise FightError(f"{name}'s turn has started or ended since the last action. Undo back to that first.")
    if [name, feature] in last.get("unnamed", ()) and not run.roller.has_entries:
        raise RuleError(f"The last action already has {name}'s {spoken(feature)}. To change its roll, enter the dice.")
    return _with_feature(run, last, (name, feature) if attack is None else (name, feature, attack))


@command("")
def afterthought(
    run: Run, name: Annotated[str, Given("", "One of the system's `afterthoughts`.")], **_: Unpack[CommonArguments]
) -> Entry:
    """Declare something of the last attack, such as that it was non-lethal, and keep its dice."""
    known = {thought.name: thought for thought in run.system.afterthoughts}
    return _after_all(run, named(known, name, f"In {run.system.name}, an attack cannot be declared"), None)


def has_had_a_turn_since(name: str, then: FightState, now: FightState) -> bool:
    """If so, what it spent or gained would come back or end at the wrong time."""

    def starts_and_ends(state: FightState) -> int:
        return 2 * state.turn.round + 2 * (name in state.names_in("had_turn")) + (name in state.names_in("started"))

    return starts_and_ends(then) != starts_and_ends(now)


def _after_all(run: Run, thought: Afterthought, by: str | None) -> Entry:
    """It changes the attack's fields. With none to change, it is the attacker's feature of that name."""
    last, words = run.state["last_action"], spoken(thought.name)
    if last is None or last["command"] != "do":
        raise FightError(f"There has been no attack to declare {words}.")
    user, changes = last["arguments"]["name"], last["arguments"].get("set") or {}
    if by not in (None, user, *last["touched"]):
        raise RuleError(f"{by} had no part in the last attack.")
    is_declared = [user, fold(thought.name)] in last.get("features", ())
    if is_declared or (thought.changes and thought.changes.items() <= changes.items()):
        raise RuleError(f"The last attack is already {words}.")
    if thought.changes:
        _play_again(run, last, {"set": {**changes, **thought.changes}})
    else:
        _with_feature(run, last, (user, fold(thought.name)))
    attacked = dict.fromkeys(told["target_name"] for told in run.events if "hit" in told and "part" not in told)
    title = afterthought_title(user, thought.name, list(attacked))
    return Entry(kind="afterthought", title=title, actor=user, using=thought.name)


def _with_feature(run: Run, last: Mapping[str, Any], taken: Taken) -> Entry:
    again, (name, feature) = _play_again(run, last, {}, taken), taken[:2]
    used = _check_it_joins(again, last, taken)
    title = f"{name} uses {spoken(feature)}"
    return Entry(kind="react", title=title, actor=name, using=feature, secret=used.secret or again.is_in_secret)


def is_worth_offering(run: Run, offer: Offered) -> bool:
    """Only a replay shows whether it can be paid for beside one that is taken, or whether a guard would have helped."""
    state, taken = run.state, (offer["name"], offer["feature"])
    last, held = state["last_action"], usable_features(state.get(taken[0])).get(taken[1])
    is_a_guard = held is not None and only_guards(held) and "attacks" not in offer
    if last["first"] > state.number or not (is_a_guard or any(owner == taken[0] for owner, _ in last["features"])):
        return True
    try:
        again = _replayed(Run(state, CommandDice(seed=0)), last, {}, taken)
        _check_it_joins(again, last, taken)
    except ThwackError:
        return False
    return not (is_a_guard and again.roller.made == last["dice"] and _are_no_less(again.attacks(), run.attacks()))


def _are_no_less(attacks: Sequence[AttackResult], others: Sequence[AttackResult]) -> bool:
    def harm(attack: AttackResult) -> object:
        return attack.verdict, attack.damage, attack.target.common.health()

    return len(attacks) == len(others) and all(
        harm(one) == harm(other) and one.target.active_effects.keys() >= other.target.active_effects.keys()
        for one, other in zip(attacks, others, strict=True)
    )


def _check_it_joins(again: Run, last: Mapping[str, Any], taken: Taken) -> Effect:
    (name, feature), spare = taken[:2], +again.encounter.offers_taken
    used = again.features_used().get((name, feature))
    was_taken = any(one[:2] == [name, feature] for one in last.get("taken", ()))
    if [name, feature] in last.get("features", ()) and (not was_taken or any(one[:2] == taken[:2] for one in spare)):
        raise RuleError(f"The last action already has {name}'s {spoken(feature)}.")
    if used is None:
        where = f"attack {taken[-1]}" if taken[2:] else "the last action"
        raise RuleError(f"{name} cannot use {spoken(feature)} on {where}, or it would change nothing there.")
    for owner, earlier in last.get("features", ()):
        if owner == name and (owner, earlier) not in again.features_used():
            raise RuleError(f"{name} cannot use both {spoken(earlier)} and {spoken(feature)}. Undo the first.")
    return used


def _replayed(run: Run, last: Mapping[str, Any], changed: Mapping[str, Any], *taken: Taken) -> Run:
    """The last action, played on the fight as it then was."""
    again = Run(run.state.before(last["first"]), run.dice)
    again.roller = run.roller = run.dice.roller(run.system, list(again.state.places), last.get("entered"))
    again.roller.kept = last["dice"] | again.roller.kept
    # A feature that Thwack has used unasked is named only to enter its dice.
    again.roller.is_replay = not any(list(one[:2]) in last.get("unnamed", ()) for one in taken)
    again.encounter.named_features = frozenset((one[0], one[1]) for one in (*last.get("features", ()), *taken))
    again.encounter.offers_taken.update((*map(tuple, last.get("taken", ())), *taken))
    again.encounter.attack_number = again.attack_number
    if last["command"] is None:
        start_again(again)
    else:
        if last.get("in_turn_of"):
            come_to_shown_turn(again, last["in_turn_of"])
        again.is_in_secret = DECLARED[last["command"]].function(again, **last["arguments"] | changed).secret
    settle(again)
    return again


def _play_again(run: Run, last: Mapping[str, Any], changed: Mapping[str, Any], *taken: Taken) -> Run:
    """Put what comes of playing it again in place of what did."""
    state, again = run.state, _replayed(run, last, changed, *taken)
    left_by_it = state.before(last["number"] + 1)
    attacked = {told["target_name"] for told in again.events if "hit" in told}
    for name in dict.fromkeys([*again.state.touched, *last["touched"]]):
        was, revised, now = (one.get(name) for one in (left_by_it, again.state, state))
        if revised != was or name in attacked:
            if now.but(used_up={}) != was.but(used_up={}) or not state.has(name):
                raise FightError(f"{name} has changed since the last action. Undo back to that first.")
            state.put(_spending_as_well(revised, was, now))
    _take_turn_slots(state, left_by_it, again.state)
    run.take_over(again)
    kept = {key: last[key] for key in ("command", "first", "in_turn_of") if key in last}
    kept["taken"] = [*last.get("taken", ()), *map(list, taken)]
    run.replayable = kept | {"arguments": last["arguments"] | changed, "touched": list(again.state.touched)}
    return again


def _spending_as_well(revised: Creature, was: Creature, now: Creature) -> Creature:
    """With whatever it has spent, or got back, since the action."""
    keys = {**revised.used_up, **now.used_up}
    used = {key: revised.used_up.get(key, 0) + now.used_up.get(key, 0) - was.used_up.get(key, 0) for key in keys}
    return revised.but(used_up={key: amount for key, amount in used.items() if amount > 0})


def _take_turn_slots(state: FightState, left_by_it: FightState, revised: FightState) -> None:
    """The turn may now stop elsewhere, as when a creature no longer drops."""
    if all(state[key] == left_by_it[key] for key in TURN_SLOTS):
        values = revised.changes()
        for key in TURN_SLOTS:
            if (value := values.get(key, revised[key])) != state[key]:
                state[key] = value
    elif (revised.turn.round, revised.turn.name) != (left_by_it.turn.round, left_by_it.turn.name):
        raise FightError("The turn has moved on since the last action. Undo back to that first.")
