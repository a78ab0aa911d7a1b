"""A spreadsheet cell's text as a field's value and back, and the records that are gathered from cells."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from thwack.engine import DiceFormula, Flag, Kind, Record, SetOf, TableOf, Text, TypedDamage
from thwack.engine.fields.damage import TYPE_FIELDS, USUAL_TYPES
from thwack.engine.fields.kinds import LONGEST_NOTES, AsWritten
from thwack.engine.fields.names import fold
from thwack.engine.rules.changes import Changes
from thwack.errors import FieldError, ThwackError, inside, quoted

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


def type_key(attack: type[Record]) -> str:
    """Where a damage type goes: a field, or `TYPE_IN_DAMAGE`. Empty if the system has no place for one."""
    if "damage" not in attack.fields:
        return ""
    otherwise = (
        TYPE_IN_DAMAGE if isinstance(attack.fields["damage"].kind, TypedDamage) else "tags" * ("tags" in attack.fields)
    )
    return next((name for name in TYPE_FIELDS if name in attack.fields), otherwise)


def printed_damage(attack: type[Record], text: str) -> tuple[str, list[str], list[str]]:
    """Damage as stat blocks print it, such as `2d6+4 fire + venom`: its formula, its types and any other words."""
    kind, text = attack.fields["damage"].kind, " ".join(text.split())
    if (span := re.match(r"(\d{1,4}) ?[-–] ?(\d{1,4})(?: [^\W\d]|$)", text)) and int(span[1]) < int(span[2]):
        raise FieldError(f"{quoted(text)} looks like a range of numbers. Write it as dice, such as 2d6 for 2-12.")
    keeps_types = isinstance(kind, TypedDamage)
    if len(text) > 200 or isinstance(kind, Flag | Text) or (not keeps_types and reads(kind, text)):
        return text, [], []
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
        return text, types, riders
    return text, [], types + riders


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


def takes_notes(record: type[Record]) -> bool:
    return "notes" in record.fields and record.fields["notes"].in_every_system


def reads(kind: Kind, text: str) -> bool:
    try:
        kind.parse(text)
    except ThwackError:
        return False
    return True


class SheetColumn(NamedTuple):
    heading: str
    owners: tuple[str, ...]
    """Each of the records that has the field, or else one of `name`, `attack name`, `action name`, `system`,
    `notes`, `other` (kept as notes, under its heading) and `ignored`."""
    key: str = ""
    """The field, or `field.entry` for one entry of a table."""
    group: str = ""
    """Which of a row's attacks or actions it is for, such as `attack 2`."""

    @property
    def owner(self) -> str:
        return self.owners[0]

    @property
    def is_shared(self) -> bool:
        """Whether both creatures and what they use have its field."""
        return len(self.owners) > 1 and "creature" in self.owners


class Cell(NamedTuple):
    place: str
    text: str
    column: SheetColumn = SheetColumn("", ("",))


@dataclass
class Draft:
    record: type[Record]
    name: str = ""
    place: str = ""
    cells: dict[str, Cell] = field(default_factory=dict)
    parts: dict[str, dict[str, "Draft"]] = field(default_factory=dict)
    """Such as `attacks`, each by folded name."""
    notes: dict[str, None] = field(default_factory=dict)
    own_row: str = ""

    def give(self, key: str, cell: Cell) -> None:
        earlier = self.cells.setdefault(key, cell)
        if earlier.text != cell.text and self._parsed(key, earlier) != self._parsed(key, cell):
            problem = f"{quoted(cell.text)} differs from {quoted(earlier.text)} in {earlier.place}. Give it once."
            raise FieldError(problem, (cell.place,))

    def add(self, part: str, draft: "Draft", problem: str) -> None:
        """The `problem`, if its name is taken, goes before the place of the first."""
        if (earlier := self.parts.setdefault(part, {}).setdefault(fold(draft.name), draft)) is not draft:
            raise FieldError(f"{problem} in {earlier.place}. Rename one.", (draft.place,))

    def is_default(self, cell: Cell) -> bool:
        """As an unticked box is."""
        key = cell.column.key
        declared = self.record.fields[key.partition(".")[0]]
        try:
            return "." not in key and declared.has_default and self._parsed(key, cell) == declared.default
        except FieldError:  # It is reported when the whole roster is checked.
            return False

    def _parsed(self, key: str, cell: Cell) -> object:
        name, _, entry = key.partition(".")
        if name not in self.record.fields:
            return fold(cell.text)
        with inside(cell.place):
            value = self._value(key, cell)
            return self.record.fields[name].kind.parse({entry: value} if entry else value)

    def _value(self, key: str, cell: Cell) -> Any:
        declared = self.record.fields.get(key.partition(".")[0])
        with inside(cell.place):
            return cell_value(declared.kind if declared else None, cell.text, is_entry="." in key)

    def table(self) -> dict[str, Any]:
        table: dict[str, Any] = {}
        # A whole table goes before its single entries, which add to it.
        for key in sorted(self.cells, key=lambda key: "." in key):
            (name, _, entry), value = key.partition("."), self._value(key, self.cells[key])
            if not entry or isinstance(self.record.fields[name].kind, TableOf):
                table[key] = value
            elif isinstance(table.setdefault(name, {}), dict):
                table[name][entry] = value
            else:
                raise FieldError(f"{name} is also given whole. Give it one way.", (self.cells[key].place,))
        if self.notes and takes_notes(self.record):
            table["notes"] = "\n".join([*filter(None, [table.get("notes")]), *self.notes])[:LONGEST_NOTES]
        return table | {part: {one.name: one.table() for one in drafts.values()} for part, drafts in self.parts.items()}

    def located(self, error: FieldError) -> FieldError:
        """The same error, with the cell that it comes from in place of its keys."""
        path = error.path
        if len(path) > 1 and (part := self.parts.get(path[0], {}).get(fold(path[1]))):
            return part.located(FieldError(error.problem, path[2:]))
        for key in (".".join(path), *path[:1]):
            for given, cell in self.cells.items():
                if key in (given, given.partition(".")[0]):
                    return FieldError(error.problem, (cell.place,))
        return FieldError(str(error), (self.place,)) if self.place else error
