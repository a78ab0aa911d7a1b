"""Putting effects on and taking them off by hand."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Unpack

from thwack.engine import Creature, Effect, EffectName, Table, Whole, put_on, spoken, take_off
from thwack.engine.fields.names import fold
from thwack.engine.rules.checks import MOST_EFFECTS_BORNE, adjusted_effect
from thwack.engine.rules.effects import ENDINGS
from thwack.engine.rules.keys import refuse_leading_plus, split_sign
from thwack.engine.turn import clocks
from thwack.errors import FieldError, FightError, LimitError, inside, nearest, quoted
from thwack.fight.commands import Changes, Creatures, Given, Shared, command
from thwack.fight.entries import Entry, assigned, names_of
from thwack.fight.run import Run

SURPRISED = "surprised"


@command(
    "effect",
    "effect trooper cover",
    "effect party inspired attack.bonus+=2 --lasts 1 --ends source_turn_start --source knight",
    "effect trooper burning damage=1d6 --lasts 3",
    "effect trooper cover --remove",
)
def effect(
    run: Run,
    names: Creatures,
    effect: Annotated[str, Given("EFFECT", "One of the roster's or the system's, or any word.")],
    changes: Annotated[
        Changes | None,
        Given("[KEY+=N]...", "`defense+` adds to a stat and `defense` sets it. `damage` and `heal` come each turn."),
    ] = None,
    *,
    lasts: Annotated[int | None, Given("--lasts N", "How many turns, after this one. 0 ends with this turn.")] = None,
    ends: Annotated[str | None, Given("--ends WHEN", f"The moment that counts: {', '.join(ENDINGS)}.")] = None,
    source: Annotated[str | None, Given("--source NAME", "Who puts it on.")] = None,
    secret: Annotated[bool, Given("--secret", "Keep it from players.")] = False,
    remove: Annotated[bool, Given("--remove", "Take it off.")] = False,
    **_: Unpack[Shared],
) -> Entry:
    """Put an effect on creatures, or take it off. Each source's has its own clock."""
    state, bearers = run.state, run.state.creatures(names)
    with inside("effect"):
        name = EffectName().parse(effect)
    options = {"lasts": lasts, "ends": ends, "secret": secret or None}
    fields = _fields(run, name, changes) | {key: value for key, value in options.items() if value is not None}
    if remove:
        if fields or source is not None:
            raise FieldError("To take an effect off, give only the creatures and its name.", ("remove",))
        return _take_off(run, bearers, name)

    with inside(name):
        made = adjusted_effect(run.system, state.house, name, fields)
        if "ends" in fields and made.lasts is None:
            made = adjusted_effect(run.system, state.house, name, fields | {"lasts": 1})
    giver = None if source is None else state.creature(source)
    if giver and made.sustained:
        clocks.end_sustained(run.scene(giver.name))
        run.tell_knock_on()
    for bearer in (state.get(one.name) for one in bearers):
        if len({*bearer.active_effects, name}) > MOST_EFFECTS_BORNE:
            raise LimitError(f"{bearer.name} already has {MOST_EFFECTS_BORNE} effects, which is the limit.")
        is_surprise = name == SURPRISED and not state.turn.acted
        run.change(bearer, surprise if is_surprise else put_on, bearer, made, giver)
    if name not in state.house.defined_effects and not made.to_dict(defaults=False).keys() - options.keys():
        close = nearest(name, state.house.defined_effects)
        run.notes.append(f"{spoken(name).capitalize()} is only a label. {close * close.startswith('Did')}".strip())
    title = f"{names_of(bearers)}: {spoken(name)}"
    entry = Entry(kind="effect", title=title, detail=assigned(made.adjustments or {}), using=name, secret=made.secret)
    return replace(entry, actor=giver.name) if giver else entry


def surprise(
    table: Table[Any], bearer: Creature, effect: str | Effect = SURPRISED, source: Creature | None = None
) -> Creature:
    """Surprise comes before the bearer's turn. So a turn that has only just started is the one that it costs."""
    after = put_on(table, bearer, effect, source)
    if (active := after.active_effects.get(SURPRISED)) is None:
        return after
    return after.but(active_effects={**after.active_effects, SURPRISED: active._replace(clock=active.left or 0)})


def _take_off(run: Run, creatures: list[Creature], name: str) -> Entry:
    if not (bearers := [one for one in creatures if name in one.active_effects]):
        advice = nearest(name, [other for one in creatures for other in one.active_effects])
        raise FightError(f"There is no effect {quoted(name)} on {names_of(creatures)}. {advice}")
    for bearer in bearers:
        run.change(bearer, take_off, bearer, name)
    is_secret = any(one.active_effects[name].effect.secret for one in bearers)
    using = f"{spoken(name)} ends"
    return Entry(kind="effect", title=f"{names_of(bearers)}: {using}", using=using, secret=is_secret)


def _fields(run: Run, name: str, changes: Changes | None) -> dict[str, Any]:
    """The effect's fields for `defense+=2`, `size=large` and `damage=1d6`. Its other stat changes are kept."""
    if not isinstance(changes, Mapping | None):
        raise FieldError(f"Changes are a table of fields to values, not {quoted(changes)}.")
    defined, system = run.state.house.defined_effects.get(name), run.system
    fields: dict[str, Any] = {}
    for written, raw in (changes or {}).items():
        key, sign = split_sign(written)
        if (
            not sign
            and fold(key) in system.effect.spellings
            and (fold(key) not in system.creature.spellings or fold(key) == "notes")
        ):
            fields[fold(key)] = raw
            continue
        if not sign:
            with inside(key):
                refuse_leading_plus(Whole(), key, raw)
        verb = "add" if sign else "set"
        value = _negated(raw) if sign < 0 else raw
        value = int(value) if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,9}", value) else value
        fields[verb] = {**fields.get(verb, getattr(defined, verb, {})), ".".join(map(fold, key.split("."))): value}
    return fields


def _negated(raw: object) -> str:
    text = str(raw).strip().removeprefix("+")
    if re.match(r"(?>.*?[dD]\d).*[-+]", text):
        return f"-({text})"
    return text[1:] if text.startswith("-") else f"-{text}"
