"""A spreadsheet cell's text as a field's value, and back."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from thwack.engine import Damage, DiceFormula, Flag, Kind, Record, SetOf, TableOf, Text, TypedDamage
from thwack.engine.fields.adding import AsWritten
from thwack.engine.fields.damage import TYPE_FIELDS, USUAL_TYPES
from thwack.engine.fields.names import fold
from thwack.engine.fields.refusing import quoted
from thwack.engine.rules.changes import Changes
from thwack.errors import FieldError, ThwackError

BLANKS = frozenset({"", "-", "–", "—", "n/a", "N/A"})
TYPE_IN_DAMAGE = "damage.type"

_WORDS = r"[^\W\d]{3}(?:[^\W\d]|[ '\u2019-](?!plus\b|and\b))*"
_RIDER = re.compile(rf"(?:\+|\bplus\b|\band\b) ?({_WORDS})\.?(?= ?(?:$|[+,]|plus\b|and\b))", re.IGNORECASE)
_USUAL_TYPE = f"(?:{'|'.join(USUAL_TYPES)})"
_LAST_TYPES = re.compile(rf" ({_USUAL_TYPE}(?: ?(?:[/,&]|and) ?{_USUAL_TYPE})*)(?: damage)?\.?$", re.IGNORECASE)
_MODIFIERS = ("str", "dex", "con", "int", "wis", "cha", "mod", "modifier", "bonus", "power", "level", "half_level")


def cell_value(kind: Kind | None, text: str, *, is_entry: bool = False) -> Any:
    """Most kinds read the text itself. What they cannot, such as a list with commas in its items, is JSON."""
    if text.startswith(("[", "{")) and kind and not isinstance(kind, Text):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    if not isinstance(kind, Changes):
        return text
    if is_entry:
        return _as_toml_would_hold_it(text)
    return {key: _as_toml_would_hold_it(raw) for key, raw in TableOf(Text(), AsWritten()).parse(text).items()}


def _as_toml_would_hold_it(text: str) -> object:
    """An effect keeps its changes as written, and must equal the same effect in another file."""
    return int(text) if re.fullmatch(r"[-+]?\d{1,9}", text) else {"yes": True, "no": False}.get(text, text)


def cell_for(kind: Kind, dumped: object) -> object:
    """What a person would type, or else JSON, whichever is first to read back the same."""
    typed = _as_typed(dumped)
    if not isinstance(dumped, list | Mapping):
        return typed
    with suppress(ThwackError):
        if typed not in BLANKS and kind.dump(kind.parse(cell_value(kind, str(typed)))) == dumped:
            return typed
    return json.dumps(dumped, ensure_ascii=False)


def _as_typed(value: object) -> object:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={_as_typed(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return ("yes" if value else "no") if isinstance(value, bool) else value


class PrintedDamage(NamedTuple):
    damage: str
    types: tuple[str, ...] = ()
    """For the attack's `type_key`."""
    unplayed: tuple[str, ...] = ()


def type_key(attack: type[Record]) -> str:
    """Where a damage type goes: a field, or `TYPE_IN_DAMAGE`. Empty if the system has no place for one."""
    if "damage" not in attack.fields:
        return ""
    otherwise = (
        TYPE_IN_DAMAGE if isinstance(attack.fields["damage"].kind, TypedDamage) else "tags" * ("tags" in attack.fields)
    )
    return next((name for name in TYPE_FIELDS if name in attack.fields), otherwise)


def with_type(kind: Kind, text: str, type: str) -> str:
    """Typed damage, with a type for each part that names none."""
    parts = (part if part.type else kind.parse(f"{part.formula} {type}").parts[0] for part in kind.parse(text).parts)
    return str(Damage(tuple(parts)))


def printed_damage(attack: type[Record], text: str) -> PrintedDamage:
    """Take apart damage as stat blocks print it: `15 (3d8 + 2)`, `2d6+4 fire`, `1 + venom`."""
    kind, text = attack.fields["damage"].kind, " ".join(text.split())
    keeps_types = isinstance(kind, TypedDamage)
    if len(text) > 200 or isinstance(kind, Flag | Text) or (not keeps_types and reads(kind, text)):
        return PrintedDamage(text)
    text, types = (text, []) if keeps_types else _without_only_types(text)
    riders = [rider.strip() for rider in _RIDER.findall(text)]
    for rider in riders:
        if fold(rider) in _MODIFIERS or fold(rider).startswith(("strength", "dexterity")):
            raise FieldError(f"In {quoted(text)}, write the number in place of {quoted(rider)}.")
    text = _RIDER.sub("", text).strip()
    if not (keeps_types or types):
        text, types = _without_only_types(text)
    if isinstance(kind, DiceFormula) and not reads(kind, text) and not text.endswith("+"):
        text = _with_types_as_labels(text)
    typed = attack.fields[name].kind if (name := type_key(attack)) in attack.fields else None
    if typed and (isinstance(typed, SetOf) or not types[1:]) and reads(typed, ",".join(types)):
        return PrintedDamage(text, tuple(types), tuple(riders))
    return PrintedDamage(text, (), (*types, *riders))


def _without_only_types(text: str) -> tuple[str, list[str]]:
    """The types at its end are those of all of it, unless it names another before them."""
    found = _LAST_TYPES.search(text)
    if not found or re.search(r"[^\W\d]{3}|\+ ?$", text[: found.start()]):
        return text, []
    return text[: found.start()].rstrip(","), re.findall(rf"\b{_USUAL_TYPE}\b", found[1].casefold())


def _with_types_as_labels(text: str) -> str:
    """A plain formula has no types. As labels, they stop an attack wherever they would matter."""
    damage = TypedDamage().parse(text)
    for word in damage.types:
        if word not in USUAL_TYPES:
            problem = f"In {quoted(text)}, {quoted(word)} is not understood."
            raise FieldError(f"{problem} Put a damage type of your own in a column headed 'damage type'.")
    return "+".join(f"({formula})[{type}]" if type else f"({formula})" for formula, type in damage.parts)


def reads(kind: Kind, text: str) -> bool:
    try:
        kind.parse(text)
    except ThwackError:
        return False
    return True
