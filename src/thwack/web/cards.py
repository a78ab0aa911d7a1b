"""What a page shows of a creature beyond the library's card: its clocks, what it has left and what it can do."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

from thwack.engine import Creature, Effect, House, System, count, spoken
from thwack.engine.fields.records import NO_DEFAULT
from thwack.engine.play.entered import damage_types
from thwack.engine.rules.actions import MOST_TARGETS, CreatureAction, Usable
from thwack.engine.turn.limits import Use, use_of
from thwack.engine.turn.multiattacks import attacks_to_come
from thwack.fight.offers import slot_of_counter
from thwack.fight.shapes import Slot
from thwack.fight.text import clock_text
from thwack.fight.what_is_left import WhatIsLeft, choices_of
from thwack.lab.wording import key_in_words

MOST_DEFENSES = 2
"""Of a system that does not say which stats its cards show."""
UNSAID = {"cost", "uses", "recharge", "spends", "slot", "pool", "notes"}
UNSAID |= {"tags", "needs", "on", "target_if", "by_hand", "once"}


class ShownEffect(TypedDict):
    name: str
    label: str
    """Its name in words."""
    clock: str
    about: str
    """When it ends, in words."""
    explained: str
    """What it changes, in words."""
    conditions: list[str]
    """Those that it gives, in a game that has them."""
    secret: bool


class Limited(TypedDict):
    part: str
    """`counters` or `uses`."""
    name: str
    left: int
    most: int


class Details(TypedDict, total=False):
    """For players, a creature whose numbers are hidden has none of the keys from `effects` on."""

    effects: list[ShownEffect]
    limited: list[Limited]
    facts: list[str]
    """Its other numbers, in words."""
    defenses: dict[str, Any]
    """What attacks on it are judged against, by label."""
    sustaining: list[str]
    """The effects that it keeps up."""
    next_attack: str | None
    """Of a multiattack that it has started."""


class Choice(TypedDict):
    """A field that `set` may change for one use, without the game master's leave."""

    name: str
    values: list[bool | int | str]
    """Those other than its own."""


class PlainOffer(TypedDict):
    name: str
    cost: str
    left: str
    """What is left of its uses and counters, in words."""
    available: bool
    attacks: bool
    """Whether it makes any attack."""
    entries: list[str]
    """Its attacks that can each be aimed with a target of the form `ATTACK:NAME`."""
    targets: int
    """How many it catches when Thwack chooses."""
    rolls_to_hit: bool
    choices: list[Choice]
    deals: str
    """Its first type of damage, if it has any."""
    heals: bool
    part: bool
    """Whether it is only a part of another, or a variant that another choice covers."""
    slots: list[Slot]
    """The levels at which it can be cast, by `set` with a `slot`."""
    only_self: bool
    notes: str


class Offer(PlainOffer):
    """An attack or action of a creature that a seat plays."""

    pool: NotRequired[int]
    """The most that it can heal, if `set` can give it any `heal`."""
    about: str
    """Its numbers, in words."""
    beyond: bool
    """Whether using it now would need the game master's approval."""


class OwnCard(TypedDict):
    stats: dict[str, Any]
    offers: list[Offer]


def details(system: System, house: House, creature: Creature, made: Sequence[str], sustaining: list[str]) -> Details:
    """`made` are its attacks so far in this turn. For players, give a creature that is already without its secrets."""
    now, full = creature.turn_state(), creature.but(used_up={}).turn_state()
    effects: list[ShownEffect] = [
        {
            "name": name,
            "label": creature.active_effects[name].effect.in_words,
            "clock": "" if one["left"] is None else count(one["left"], "turn") if one["left"] else "this turn",
            "about": clock_text(one, creature.name),
            "explained": _explained(system, creature.active_effects[name].effect),
            "conditions": list(one.get("conditions", ())),
            "secret": bool(one.get("secret")),
        }
        for name, one in now["effects"].items()
    ]
    limited: list[Limited] = [
        {"part": part, "name": name, "left": left, "most": full[part][name]}
        for part in ("counters", "uses")
        for name, left in now[part].items()
    ]
    return {
        "effects": effects,
        "limited": limited,
        "facts": _facts(creature),
        "defenses": dict(_defenses(creature)),
        "sustaining": sustaining,
        "next_attack": next((use.usable.name for use in attacks_to_come(creature, house, made)[1].values()), None),
    }


def sustained(bearers: Iterable[Creature], *, secret_too: bool) -> dict[object, list[str]]:
    """The effects that each creature keeps up."""
    kept_up: dict[object, dict[str, None]] = {}
    for bearer in bearers:
        for one in (one for active in bearer.active_effects.values() for one in (active, *active.others)):
            if one.effect.sustained and (secret_too or not one.effect.secret):
                kept_up.setdefault(one.source, {})[one.effect.name] = None
    return {source: list(names) for source, names in kept_up.items()}


def offers(creature: Creature, house: House) -> list[PlainOffer]:
    """Its attacks and actions, each with what is left of it."""
    return [offer for _, offer in _uses_and_offers(creature, house)]


def _uses_and_offers(creature: Creature, house: House) -> list[tuple[Use, PlainOffer]]:
    left = creature.turn_state()["uses"]
    uses = [use_of(creature, usable, house.defined_effects) for usable in creature.usable().values()]
    return [(use, _offer(creature, use, left.get(use.usable.name))) for use in uses if not use.lacks(creature)]


def own_card(what_is_left: WhatIsLeft) -> OwnCard:
    """What its player sees besides, from a creature that is already without its secrets."""
    creature = what_is_left.creature
    stats = {
        name: creature.dump(name)
        for name, field in creature.stored.items()
        if not (field.state or field.secret or field.in_every_system)
        and creature.has(name)
        and not (field.has_default and getattr(creature, name) == field.default)
    }
    return {
        "stats": stats,
        "offers": [_for_its_player(what_is_left, *one) for one in _uses_and_offers(creature, what_is_left.house)],
    }


def _for_its_player(what_is_left: WhatIsLeft, use: Use, offer: PlainOffer) -> Offer:
    creature = what_is_left.creature
    cheapest = next(({"slot": slot["level"]} for slot in offer["slots"] if slot["left"]), {})
    own = cast(Offer, offer)
    if pool := vars(use.usable).get("pool"):
        own["pool"], cheapest = creature.left_of(pool), {"heal": 1}
    own["about"] = _about(what_is_left, use)
    own["beyond"] = bool(what_is_left.lacking_for(use.usable, 1, cheapest))
    own["part"] |= any(one.is_a_variant_for(creature) for one in (use.usable, *use.attacks()))
    return own


def _about(what_is_left: WhatIsLeft, use: Use) -> str:
    """Its numbers, in words."""
    usable, effects = use.usable, what_is_left.house.defined_effects

    def in_words(key: str, value: Any) -> str:
        if key == "does":
            parts = Counter(_about(what_is_left, entry) for entry in use.entries)
            return ", then ".join(f"{times} times: " * (times > 1) + part for part, times in parts.items())
        if key == "grants" and isinstance(value, str) and value in effects:
            return _explained(what_is_left.system, effects[value]).removesuffix(".")
        if key == "heal" and (str(value) == "0" or vars(usable).get("pool")):
            return ""
        return f"{_signed(value)} to hit" if key == "bonus" else _in_words(key, value)

    secret = {name for name in usable.effects_named() if name in effects and effects[name].secret}
    fields = usable.to_dict(defaults=False).items()
    said = (in_words(key, value) for key, value in fields if key not in UNSAID and not _mentions(value, secret))
    return " · ".join(filter(None, said))


def _choices(use: Use) -> Iterator[Choice]:
    """With the values that would change anything."""
    for name, values in choices_of(use).items():
        kind, usual = use.attacks()[0].fields[name].kind, {getattr(one, name) for one in use.attacks()}
        if others := [value for value in values if {kind.parse(value)} != usual]:
            yield {"name": name, "values": others}


def _offer(creature: Creature, use: Use, uses_left: int | None) -> PlainOffer:
    usable, common = use.usable, use.usable.common
    slots = list(_slots(creature, usable))
    words = [f"{spoken(name)}: {max(creature.left_of(name), 0)} left" for name in common.spends]
    if common.uses:
        words.append(f"{uses_left} of {common.uses} left")
    elif common.recharge:
        words.append("charged" if uses_left else f"recharges on {common.recharge}+")
    is_single = all(not entry.entries and entry.usable.common.targets == 1 for entry in use.entries)
    return {
        "name": usable.name,
        "cost": common.cost,
        "left": ", ".join(words),
        "available": not use.run_out(creature) or any(slot["left"] for slot in slots),
        "attacks": bool(use.attacks()),
        "entries": [entry.usable.name for entry in use.entries if is_single and entry.attacks()],
        "targets": MOST_TARGETS if common.shape else common.targets,
        "rolls_to_hit": any(attack.matches("attack_roll") for attack in use.attacks()),
        "choices": list(_choices(use)),
        "deals": next((type for attack in use.attacks()[:1] for type in damage_types(attack)), ""),
        "heals": isinstance(usable, CreatureAction) and usable.heal is not None,
        "part": common.cost == "part" or _is_upcast(creature, usable),
        "slots": slots,
        "only_self": isinstance(usable, CreatureAction) and usable.on == "self" and not use.attacks(),
        "notes": common.notes,
    }


def _is_upcast(creature: Creature, usable: Usable) -> bool:
    """Whether it is only another of its spells at a higher level, as `fireball 4` is."""
    spell, _, level = usable.name.rpartition(" ")
    lower = creature.usable().get(spell)
    return level == str(vars(usable).get("slot")) and any(_slots(creature, lower)) if lower else False


def _slots(creature: Creature, usable: Usable) -> Iterator[Slot]:
    """What has a `slot` spends a counter such as `2nd_slots`, and may spend one of a higher level instead."""
    if (lowest := vars(usable).get("slot")) and isinstance(lowest, int):
        for name in creature.common.counters:
            if (level := slot_of_counter(name)) >= lowest:
                yield {"level": level, "left": max(creature.left_of(name), 0)}


def defense_stats(creature: type[Creature]) -> list[str]:
    """Those that a card shows."""
    stats = {name: field for name, field in creature.stored.items() if not (field.state or field.in_every_system)}
    maximums = {field.out_of for field in creature.fields.values()}
    needed = [name for name, field in stats.items() if field.default is NO_DEFAULT and name not in maximums]
    return [name for name, field in stats.items() if field.on_card] or needed[:MOST_DEFENSES]


def _defenses(creature: Creature) -> Iterator[tuple[str, object]]:
    for name in defense_stats(type(creature)):
        value = creature.as_attacked(name) if creature.has(name) else None
        if isinstance(value, Mapping):
            yield from ((spoken(key), its) for key, its in value.items())
        elif value is not None:
            yield key_in_words(name), value


def _explained(system: System, effect: Effect) -> str:
    """What it does, in a few sentences. Only a game's own notes are given, as a roster's are the game master's."""
    fields, own = effect.to_dict(defaults=False), system.effects_by_name.get(effect.name)
    changes = [
        *(f"{_stat_in_words(key)} {_signed(value)}" for key, value in fields.get("add", {}).items()),
        *(_in_words(_stat_in_words(key), value) for key, value in fields.get("set", {}).items()),
        *(f"attacks on it: {_in_words(key, value)}" for key, value in fields.get("against", {}).items()),
        *(f"{key} {fields[key]} each turn" for key in ("damage", "heal") if key in fields and "when" not in fields),
        *["it takes no actions"] * effect.loses_action,
    ]
    notes = re.sub(r"See the rule \S+ ?", "", own.notes if own else "")
    return " ".join(filter(None, [*(f"{words[0].upper()}{words[1:]}." for words in changes), notes]))


def _stat_in_words(key: str) -> str:
    return f"its attacks' {key_in_words(key)}" if key.startswith("attack.") else key_in_words(key.replace(".", "_"))


def _signed(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{spoken(key)} {_signed(its)}" for key, its in value.items())
    return str(value) if str(value)[:1] in "+-" else f"+{', '.join(value) if isinstance(value, list) else value}"


def _in_words(name: str, value: Any) -> str:
    """A field as a player would read it: `damage 8d6 fire`, `magical`."""
    if isinstance(value, bool):
        return spoken(name) if value else f"not {spoken(name)}"
    if isinstance(value, dict):
        return f"{spoken(name)} ({', '.join(_in_words(*pair) for pair in value.items())})"
    return spoken(f"{key_in_words(name)} {', '.join(map(str, value)) if isinstance(value, list) else value}")


def _facts(creature: Creature) -> list[str]:
    """The numbers of its state that nothing else on its card gives, such as a shield or a countdown."""
    shown = {*creature.gauges(), *creature.tracks()}
    numbers = {name: value for name, value in creature.own_state().items() if type(value) is int and name not in shown}
    return [f"{spoken(name)} {value}" for name, value in numbers.items() if value and not _is_told(creature, name)]


def _is_told(creature: Creature, name: str) -> bool:
    """Whether an affliction, such as "bleeding 2", gives this number. If so, another number changes its words."""
    value = getattr(creature, name)
    return isinstance(value, int) and creature.but(**{name: value + 1}).afflictions() != creature.afflictions()


def _mentions(value: Any, names: set[str]) -> bool:
    if isinstance(value, dict | list):
        return any(_mentions(one, names) for one in (value.values() if isinstance(value, dict) else value))
    return value in names
