"""Finding the spell that a name means, and what it gains at higher levels."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from thwack.engine import Damage, DamagePart, DiceFormula, Formula, parse_formula, spoken
from thwack.engine.rules.actions import Usable
from thwack.errors import FieldError, quoted
from thwack.systems._5e.data import Fields, read_data
from thwack.systems._5e.kinds import DAMAGE, slot_counter
from thwack.systems._5e.library.names import key_of, refuse_a_slip

_LEVEL = re.compile(r"(?:_level)?_(\d{1,2})(?:_version)?$")
_PERSON = r"\s*\w+['\u2019]s?\s"


class NamedSpell(NamedTuple):
    title: str
    figures: Fields | None
    """None for a spell that does nothing that Thwack can play."""
    level: int | None
    """The level that its name gives."""
    lowest: int | None = None
    """None for one from another book."""
    is_peaceful: bool = False


@cache
def _played() -> dict[str, str]:
    return {key_of(title): title for title in read_data("spells")}


@cache
def unplayed_spells() -> dict[str, NamedSpell]:
    return {
        key_of(title): NamedSpell(title, None, None, int(level), part == "peaceful")
        for part in ("unplayed", "peaceful")
        for level, titles in read_data("other_spells")[part].items()
        for title in titles
    }


def _without_level(name: str) -> tuple[str, int | None]:
    level = _LEVEL.search(key := key_of(name))
    return _LEVEL.sub("", key), int(level[1]) if level else None


def look_up_spell(name: str) -> NamedSpell | None:
    """From `Fireball`, `fireball 5`, `Fireball (level 5 version)`, or a name that starts with a person's."""
    key, level = _without_level(name)
    if figures := read_data("spells").get(spoken(key)):  # As nearly all are written, which needs no search.
        return NamedSpell(spoken(key), figures, level, figures["level"])
    if key not in _played() and key not in unplayed_spells():
        key = key.partition("_")[2] if re.match(_PERSON, name) else key
        key = key_of(read_data("other_spells")["renamed"].get(spoken(key), key))
    if title := _played().get(key):
        return NamedSpell(title, read_data("spells")[title], level, read_data("spells")[title]["level"])
    return unplayed_spells()[key]._replace(level=level) if key in unplayed_spells() else None


def find_spell(name: str) -> NamedSpell:
    if found := look_up_spell(name):
        return found
    key, level = _without_level(name)
    if spoken(key) not in read_data("other_spells")["not_slips"]:
        refuse_a_slip(spoken(key), (*read_data("spells"), *(one.title for one in unplayed_spells().values())), "spell")
    return NamedSpell(spoken(key), None, level)


def stronger(spell: Fields, steps: int) -> Fields:
    """Its figures this many levels higher, or for a cantrip, this many steps."""
    spell = dict(spell)
    if isinstance(spell.get("damage"), list):
        spell["damage"] = spell["damage"][steps]
    for key, more in spell.get("more", {}).items() if steps else ():
        if key in ("lingering", "burst"):
            part = "effect" if key == "lingering" else key
            spell[part] = spell[part] | {"damage": plus_damage(spell[part]["damage"], more, steps)}
        elif key == "effect":
            continue
        elif key == "damage":
            spell[key] = plus_damage(spell[key], more, steps)
        elif isinstance(more, dict):
            spell[key] = {name: spell[key][name] + amount * steps for name, amount in more.items()}
        elif isinstance(more, str):
            spell[key] = str(_plus(DiceFormula().parse(spell[key]), parse_formula(more), steps))
        else:
            spell[key] = spell.get(key, 1) + more * steps
    return spell


def changes_for_slot(usable: Usable, was: int, slot: int) -> Mapping[str, Any]:
    """What changes in an attack or action that is cast with another slot."""
    changes, name = {"spends": slot_counter(slot)}, usable.name
    spell, more = look_up_spell(name), vars(usable).get("per_slot")
    if more is None and not (spell and spell.figures):
        raise FieldError(f"{quoted(name)} is not the name of a spell, so Thwack cannot tell what another slot changes.")
    title, figures = (spell.title, spell.figures or {}) if spell else (name, {})
    if spell and slot < (spell.lowest or 0):
        raise FieldError(f"It needs a slot of level {spell.lowest} or higher.")
    more = figures.get("more", {}) if more is None else more
    if more.keys() & {"lingering", "burst", "effect"} or (more and "repeats" in figures):
        raise FieldError(f'To cast it with that slot, add "{title} {slot}" to `spells`.')
    if "beams" in more:
        does = vars(usable)["does"]
        return changes | {"does": does[:1] * (len(does) + slot - was)}
    figures = {key: value for key in more if (value := usable.dump(key)) is not None}
    raised = stronger(figures | {"more": {key: more[key] for key in figures}}, slot - was)
    return changes | {key: raised[key] for key in figures}


def plus_damage(damage: str, more: str, times: int) -> str:
    """Each part of `more` joins the part of its type, or with no type the first."""
    parts = list(DAMAGE.parse(damage).parts)
    for extra, type in DAMAGE.parse(more).parts:
        if type and type not in (part.type for part in parts):
            parts.append(DamagePart(Formula(), type))
        place = next((place for place, part in enumerate(parts) if part.type == type), 0)
        parts[place] = DamagePart(_plus(parts[place].formula, extra, times), parts[place].type)
    return str(Damage(tuple(parts)))


def _plus(formula: Formula, extra: Formula, times: int) -> Formula:
    """Like dice are written as one term: 8d6 and twice 1d6 is 10d6."""
    if formula.plain is None:
        return parse_formula(f"{formula}" + f"{'+' if times > 0 else '-'}({extra})" * abs(times))
    dice: Counter[int] = Counter()
    for amount, sides in (*formula.plain, *((amount * times, sides) for amount, sides in extra.plain or ())):
        dice[sides] += amount
    terms = "+".join(f"{amount}d{sides}" for sides, amount in (+dice).items())
    return parse_formula(f"{terms or 0}{formula.flat + extra.flat * times:+}")
