"""The game master's direct edits: fields, effects, who is hidden, and the house rules."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Unpack

from thwack.engine import Creature, EffectName, House, Whole, put_on, spoken, take_off
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.checks import MOST_EFFECTS_BORNE, adjusted_effect
from thwack.engine.rules.creature import LEGENDARY_USES, UNSEEN
from thwack.engine.rules.edits import refuse_leading_plus
from thwack.engine.rules.effects import ENDINGS
from thwack.engine.rules.keys import Address, Keys, split_sign
from thwack.engine.turn import clocks
from thwack.errors import FieldError, FightError, LimitError, inside, nearest, quoted
from thwack.fight.commands import Changes, CommonArguments, Creatures, Given, command
from thwack.fight.entries import Entry, assigned, differences, edit_headline, event, names_of
from thwack.fight.joining import SURPRISED, settle_sides, surprise
from thwack.fight.run import Run
from thwack.fight.state import FightState, Names, is_unseen
from thwack.fight.turn_order import Placing

_AMOUNT_LEFT = re.compile(r"(?:(.+)\.)??(counters|uses)\.(.+)", re.IGNORECASE)


class _AmountLeft(NamedTuple):
    """A change to what is left of a counter, or of something's uses."""

    part: str
    name: str
    sign: int
    value: Any


@command(
    "set",
    "set trooper hp=12 resistance.energy=5",
    "set knight defense+=2 saber.bonus=11",
    "set party hp=max",
    "set trooper counters.grenades=2 uses.medpac=1",
    "set knight.hp-=5 foes.defense+=1",
)
def edit(
    run: Run,
    names: Annotated[Names, Given("[NAME]...", "Creatures, sides or patterns. None, if every key names its own.")],
    changes: Annotated[Changes, Given("FIELD=VALUE...", "Such as `hp`, `defense+`, `saber.bonus` or `trooper.hp`.")],
    **_: Unpack[CommonArguments],
) -> Entry:
    """Edit creatures' fields directly. += adds to one, and -= takes from it.

    counters.NAME and uses.NAME are what is left, and max_counters.NAME is a counter's maximum.
    """
    if not changes:
        raise FieldError("Say what to change, as FIELD=VALUE.")
    if not isinstance(changes, Mapping):
        raise FieldError(f"Changes are a table of fields to values, not {quoted(changes)}.")
    state = run.state
    chosen = state.creatures(names) if names or not any("." in str(key) for key in changes) else []
    fields, amounts = _split_amounts_left(state, chosen, changes)
    groups = {word: meant for key in fields for word in _owners(str(key), chosen) if (meant := _meant(state, word))}
    reached = [*chosen, *(one for meant in groups.values() for one in meant), *map(state.get, amounts)]
    within_reach = list({one.name: one for one in reached or state.everyone()}.values())
    place_of = {one.name: place for place, one in enumerate(within_reach)}
    places = {fold(word): [place_of[one.name] for one in meant] for word, meant in groups.items()}
    edits = Keys(run.system, within_reach, subject=Address(tuple(range(len(chosen)))), groups=places).edits(fields)
    detail = _change_house(state, house := edits.house(state.house))
    if not (edited := sorted({*edits.places, *map(place_of.__getitem__, amounts)})):
        return _house_entry(detail)

    placing, moved = Placing(run), []
    for place in edited:
        before = within_reach[place]
        given = edits.creature(house, place, before)
        if given.common.count != 1:
            raise FieldError(
                "In a fight, each copy is a creature of its own. Add more, or remove some.", (before.name, "count")
            )
        for amount in amounts.get(before.name, ()):
            with inside(before.name, amount.part):
                given = _with_amount_left(given, amount)
        played = run.play(before.name, run.system.prepare, given)
        state.put(after := played.value)
        told = event(after, edit_headline(before, after), played)
        if edits.sets(place, "initiative"):
            placing.score(after, told)
        run.tell(before, after, told)
        moved += [after] * edits.sets(place, "side")
    if any(edits.sets(place, "initiative") for place in edited):
        placing.finish()
    settle_sides(run, moved)
    return Entry(kind="edit", title=f"Edit {names_of([within_reach[place] for place in edited])}", detail=detail)


@command("hide")
def hide(
    run: Run,
    names: Creatures,
    *,
    numbers: Annotated[bool, Given("--numbers", "Hide only their numbers.")] = False,
    **_: Unpack[CommonArguments],
) -> Entry:
    """Make creatures unseen: players learn nothing of them until they are revealed, or attack."""
    return _set_hidden(run, [(one, True if numbers else UNSEEN) for one in run.state.creatures(names)])


@command("reveal")
def reveal(run: Run, names: Creatures, **_: Unpack[CommonArguments]) -> Entry:
    """Show players one step more: that an unseen creature is there, or else its numbers."""
    return _set_hidden(run, [(one, is_unseen(one)) for one in run.state.creatures(names)])


@command("house")
def edit_house(
    run: Run,
    changes: Annotated[Changes, Given("[RULE=VALUE]...", "House rules to change.")],
    **_: Unpack[CommonArguments],
) -> Entry:
    """Change the fight's house rules."""
    edits = Keys(run.system, [], subject=Address(None)).edits(changes)
    return _house_entry(_change_house(run.state, edits.house(run.state.house)))


def _set_hidden(run: Run, wanted: list[tuple[Creature, bool | str]]) -> Entry:
    for before, hidden in wanted:
        run.state.put(after := before.but(hidden=hidden))
        seen = "unseen" if hidden == UNSEEN else "seen, with its numbers hidden" if hidden else "in the open"
        run.tell(before, after, event(after, f"{after.name} is {seen}"))
    return Entry(kind="edit", title=f"Edit {names_of([creature for creature, _ in wanted])}")


def _change_house(state: FightState, house: House) -> str:
    """Store the house rules, and say what changed."""
    before, state.house = state.house, house
    return ", ".join(differences(before, house))


def _house_entry(detail: str) -> Entry:
    return Entry(kind="house", title="Edit the house rules", detail=detail or "unchanged")


def _owners(key: str, chosen: list[Creature]) -> Iterator[str]:
    """Each start of a key that might name other creatures. Looking for a side reads everyone, so few are tried."""
    first = fold(key.partition(".")[0])
    is_their_own = any(first in (*one.spellings, *map(fold, one.usable()), "attacks", "actions") for one in chosen[:1])
    if not is_their_own:
        yield from (key[: dot.start()] for dot in re.finditer(r"\.", key[:500]))


def _meant(state: FightState, word: str) -> list[Creature]:
    name = word if fold(word) == "house" else state.name_in_full(word)
    return [state.creature(name)] if state.has(name) else state.group(word)


def _split_amounts_left(
    state: FightState, chosen: list[Creature], changes: Changes
) -> tuple[dict[str, Any], dict[str, list[_AmountLeft]]]:
    """The changes to fields, and by creature the changes to what is left."""
    fields, amounts = {}, dict[str, list[_AmountLeft]]()
    for written, value in changes.items():
        key, sign = split_sign(written)
        found = _AMOUNT_LEFT.fullmatch(key[:500])
        field = found and state.system.creature.spellings.get(fold(found[2]))
        if not found or (field and not field.in_every_system):
            fields[re.sub(r"(^|\.)max[-_ ]counters\.", r"\1counters.", str(written))] = value
            continue
        for creature in state.creatures(found[1] or [one.name for one in chosen]):
            amounts.setdefault(creature.name, []).append(_AmountLeft(fold(found[2]), found[3], sign, value))
    return fields, amounts


def _with_amount_left(creature: Creature, amount: _AmountLeft) -> Creature:
    part, written, sign, raw = amount
    now, full = (one.turn_state()[part] for one in (creature, creature.but(used_up={})))
    missing = "There is no counter" if part == "counters" else "Nothing with limited uses is called"
    name = named({name: name for name in now}, written, f"{creature.name}: {missing}")
    with inside(name):
        if not sign:
            refuse_leading_plus(Whole(), f"{part}.{name}", raw)
        left = (
            full[name] if fold(raw) == "max" and not sign else Whole().parse(raw) * (sign or 1) + now[name] * abs(sign)
        )
        if not 0 <= left <= full[name]:
            maximum = (
                f"max_counters.{name}" if part == "counters" else f"{name}.uses" if name in creature.usable() else name
            )
            raise FieldError(f"What is left must be from 0 to {full[name]}, not {left}. {maximum} is the maximum.")
    used = {name if part == "counters" else LEGENDARY_USES: full[name] - left}
    if part == "uses" and (usable := creature.usable().get(name)):
        used = {usable.uses_key: full[name] - left} if usable.common.uses else {}
        used[usable.recharge_key] = int(bool(usable.common.recharge) and not left)
    return creature.but(used_up={key: spent for key, spent in {**creature.used_up, **used}.items() if spent})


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
    **_: Unpack[CommonArguments],
) -> Entry:
    """Put an effect on creatures, or take it off. Each source's has its own clock, and the strongest counts."""
    state, bearers = run.state, run.state.creatures(names)
    with inside("effect"):
        name = EffectName().parse(effect)
    options = {"lasts": lasts, "ends": ends, "secret": secret or None}
    fields = _effect_fields(run, name, changes) | {key: value for key, value in options.items() if value is not None}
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
    if any(one.bears(name) and one is state.get(one.name) and not one.common.ignores(made) for one in bearers):
        run.notes.append("To shorten an effect, take it off first with --remove.")
    if name not in state.house.defined_effects and not made.to_dict(defaults=False).keys() - options.keys():
        close = nearest(name, state.house.defined_effects)
        run.notes.append(f"{spoken(name).capitalize()} is only a label. {close * close.startswith('Did')}".strip())
    title, detail = f"{names_of(bearers)}: {spoken(name)}", assigned(made.adjustments or {})
    return Entry(
        kind="effect", title=title, detail=detail, actor=giver.name if giver else None, using=name, secret=made.secret
    )


def _take_off(run: Run, creatures: list[Creature], name: str) -> Entry:
    if not (bearers := [one for one in creatures if name in one.active_effects]):
        advice = nearest(name, [other for one in creatures for other in one.active_effects])
        raise FightError(f"There is no effect {quoted(name)} on {names_of(creatures)}. {advice}")
    for bearer in bearers:
        run.change(bearer, take_off, bearer, name)
    is_secret = any(one.active_effects[name].effect.secret for one in bearers)
    using = f"{spoken(name)} ends"
    return Entry(kind="effect", title=f"{names_of(bearers)}: {using}", using=using, secret=is_secret)


def _effect_fields(run: Run, name: str, changes: Changes | None) -> dict[str, Any]:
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
