"""A system's own actions, such as direct damage and healing, and hazards and rests."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Unpack

from thwack.engine import (
    Action,
    Amount,
    Choice,
    Creature,
    Damage,
    DiceFormula,
    Formula,
    Kind,
    Record,
    RollName,
    System,
    Table,
    TypedDamage,
    Word,
    plus,
    spoken,
)
from thwack.engine.fields.damage import TYPE_FIELDS
from thwack.engine.fields.names import fold, named
from thwack.engine.turn import rests
from thwack.engine.turn.harm import hazard
from thwack.engine.turn.moments import in_force_alone
from thwack.errors import FieldError, RuleError, ThwackError, inside
from thwack.fight.commands import Changes, CommonArguments, Creatures, Given, command
from thwack.fight.entries import Entry, assigned, names_of
from thwack.fight.run import Run
from thwack.fight.state import Names

HowMuch = Annotated[int | str, Given("", "A number, or dice that are rolled once for all.")]
Options = Annotated[Changes | None, Given("", "The system's options for this action.")]
HAZARD_TYPE = Given("--type TYPE", "Make it a hazard of this type: defences, thresholds and all that follows apply.")


@command("")
def act(
    run: Run,
    action: Annotated[str, Given("", "One of the system's `actions`.")],
    name: Creatures,
    target: Annotated[str | None, Given("", "For an action that is taken on another.")] = None,
    *,
    options: Options = None,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Take one of the system's own actions, for one creature or for each of several."""
    return _act(run, action, name, target, {} if options is None else options)


@command("")
def damage(
    run: Run,
    /,
    name: Creatures,
    amount: HowMuch,
    *,
    type: Annotated[str | None, HAZARD_TYPE] = None,
    options: Options = None,
    **more: Any,
) -> Entry:
    """Deal damage that no attack brings. With a type, as in `2d6 fire`, it goes through defences."""
    typed = {} if type is None else {"type": type}
    return _act(run, "damage", name, None, _with_amount(amount, {**(options or {}), **more, **typed}))


@command("")
def heal(run: Run, /, name: Creatures, amount: HowMuch, *, options: Options = None, **more: Any) -> Entry:
    """Heal directly."""
    return _act(run, "heal", name, None, _with_amount(amount, {**(options or {}), **more}))


def _with_amount(amount: int | str, options: Changes) -> Changes:
    if "amount" in options:
        raise FieldError("Give the amount once, beside `options`.", ("options", "amount"))
    return {"amount": amount, **options}


def _act(run: Run, name: str, names: Names, target: str | None, given: Changes) -> Entry:
    state, system = run.state, run.system
    action = named(system.actions_by_name, name, f"In {system.name}, there is no action")
    actors = state.creatures(names)
    targets = actors if target is None else [state.creature(target)]
    title = f"{names_of(actors)}: {spoken(action.name)}"
    if [one.name for one in targets] != [one.name for one in actors]:
        if not action.on_others:
            raise RuleError(f"{names_of(actors)} cannot {spoken(action.name)} on another creature.")
        if actors[1:]:
            raise RuleError(f"Only one creature at a time can {spoken(action.name)} on another.")
        title += f" on {targets[0].name}"
    entry = Entry(kind="action", title=title, actor=None if actors[1:] else actors[0].name, using=action.name)

    if _is_hazard(action, given):
        harm = _read_hazard(run, given)
        for one in targets:
            run.change(one, in_force_alone, one, hazard, system, harm)
        entry.kind, entry.detail = "hazard", str(harm)
        return entry
    options, dice = _read_options(action, given)
    said, rule, is_a_try = options.to_dict(defaults=False), action.run, not isinstance(options, Amount)
    if dice is not None:
        said, rule = said | {"amount": dice}, partial(_with_rolled_amount, action, dice)
        run.system = replace(system, rolls=(*system.rolls, RollName(fold(action.name), "The amount.", "attacker")))
    for actor, before in zip(actors, targets, strict=True):
        run.change(before, in_force_alone, before, _taken, rule, actor, options, is_a_try=is_a_try)
        if action.name not in ("damage", "heal"):  # Those are the game master's doing.
            run.note_acted(actor.name)
    entry.detail = _said(said)
    return entry


def _taken(
    table: Table[Any], target: Creature, rule: Callable[..., Creature], actor: Creature, options: Any
) -> Creature:
    return rule(table, target if actor.name == target.name else actor, target, options)


def _is_hazard(action: Action, given: Changes) -> bool:
    if action.name != "damage" or not isinstance(given, Mapping):
        return False
    has_options = any(value is not False for key, value in given.items() if key != "amount")
    if issubclass(action.options, Amount) and not has_options and action.options.means_a_hazard(given.get("amount")):
        return True
    with suppress(ThwackError):
        if TypedDamage().parse(given.get("amount")).types:
            return True
    return "type" in given and "type" not in action.options.spellings


def _read_hazard(run: Run, given: Changes) -> Damage:
    if others := [key for key in given if key not in ("amount", "type") and given[key] is not False]:
        raise FieldError("A hazard takes only an amount and a type. Leave out this, or the type.", (others[0],))
    kind = run.system.effect.fields["damage"].kind
    with inside("amount"):
        harm: Damage = kind.parse(given.get("amount", 0))
        if not harm.formula.count and harm.formula.flat < 0:
            raise FieldError(f"{harm.formula.flat} is too low: damage is 0 or more.")
    with inside("type"):
        types = _damage_types(run.system)
        own = [part.type and types.parse(part.type) for part in harm.parts]
        type = types.parse(given["type"]) if "type" in given else None
        if type and all(own) and type not in own:
            raise FieldError(f"{harm} already has its type. Give it once.")
    typed = (part._replace(type=its or type) for part, its in zip(harm.parts, own, strict=True))
    return replace(harm, parts=tuple(typed))


def _damage_types(system: System) -> Kind:
    """The words that the system's hazards or attacks use, so that a slip in one is refused."""
    if not (of_effects := system.effect.fields["damage"]).in_every_system and isinstance(of_effects.kind, TypedDamage):
        return of_effects.kind.types
    kinds = (system.attack.fields[name].kind for name in ("damage", *TYPE_FIELDS) if name in system.attack.fields)
    words = (kind.types if isinstance(kind, TypedDamage) else getattr(kind, "item", kind) for kind in kinds)
    return next((kind for kind in words if isinstance(kind, Word)), Word())


def _read_options(action: Action, given: Mapping[str, Any]) -> tuple[Record, Formula | None]:
    """The options, and apart from them the amount if it is dice."""
    amount = given.get("amount") if issubclass(action.options, Amount) and isinstance(given, Mapping) else None
    if not (isinstance(amount, str) and re.search(r"[dD][\d%]|\d[dD]|\d *[-+]", amount)):
        return action.options.parse(given), None
    with inside("amount"):
        dice = DiceFormula().parse(amount)
    return action.options.parse({key: value for key, value in given.items() if key != "amount"}), dice


def _with_rolled_amount(
    action: Action, formula: Formula, table: Table[Any], actor: Creature, target: Creature, options: Record
) -> Creature:
    roll = fold(action.name)
    total = table.roll(roll, formula)
    floor = ", which counts as 0" * (total < 0)
    table.explain("amount", lambda: f"Rolled {table.shown(roll)}{plus((formula.flat, ''))} = {total}{floor}.")
    return action.run(table, actor, target, options.edit({"amount": max(total, 0)}))


def _said(options: dict[str, Any]) -> str:
    """`5, nonlethal, steps=2`."""
    amount = [str(options.pop("amount"))] if "amount" in options else []
    others = (spoken(name) if value is True else assigned({name: value}) for name, value in options.items())
    return ", ".join([*amount, *others])


@command("rest", "rest short party", "rest long")
def rest(
    run: Run,
    length: Annotated[str, Given("short|long", "`short` or `long`.")],
    names: Annotated[Names, Given("[NAME]...", "Who rests. By default, everyone.")] = (),
    **_: Unpack[CommonArguments],
) -> Entry:
    """Take a rest: clocks run out, uses and counters come back, and the game's own rule applies."""
    with inside("length"):
        length = Choice("short", "long").parse(length)
    resting = run.state.creatures(names or list(run.state.order))
    for creature in resting:
        run.change(creature, rests.rest, creature, run.system, length == "long")
    return Entry(kind="rest", title=f"{names_of(resting)}: {length} rest", using=f"{length} rest")
