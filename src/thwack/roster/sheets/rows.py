"""Reading the rows under a spreadsheet's header into creatures, with their attacks and actions, or into effects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thwack.engine import Record, SetOf, System, Text
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside, quoted
from thwack.roster.parsing import MOST_CREATURES
from thwack.roster.sheets.cells import (
    BLANKS,
    TYPE_IN_DAMAGE,
    Cell,
    Draft,
    cell_value,
    printed_damage,
    reads,
    type_key,
    with_type,
)
from thwack.roster.sheets.columns import USABLES, SheetColumn, records
from thwack.roster.sheets.worksheets import Misread, plain_number

UNNAMED_ATTACK = "attack"
OFTEN_PROSE = ("speed", "fly", "at", "features", "reach", "range", "shape", "distance")
LONGEST_REACH = 5
"""A range such as `5 ft.` is how a sheet says that an attack is melee."""
_UNFIT_FOR_NOTES = re.compile(rf"(?![\n\t]){Text.UNPRINTABLE}")


class Row(NamedTuple):
    place: str
    cells: list[str]


Filled = list[tuple[SheetColumn, Cell]]


def is_remark(cells: Sequence[str]) -> bool:
    """Whether they start with #, but not as `#2` or a spreadsheet's `#REF!` does."""
    return bool(re.match(r"#(?!\d|N/A|[A-Z/0]+[!?])", next(filter(None, cells), "")))


class RowReader:
    def __init__(self, system: System, *, includes_others: bool) -> None:
        self._system, self._includes_others = system, includes_others
        self.house = Draft(system.house)
        self.creatures: dict[str, Draft] = {}
        self.defined: dict[str, dict[str, Draft]] = {"effects": {}, "features": {}}
        self.other_headings: dict[str, None] = {}
        self.unplayed: list[Cell] = []
        """The words in damage that were kept only as notes."""
        self.unreadable: list[FieldError] = []
        """The cells that could not be read. One that a field would take for a value is kept with a ? before it."""

    def read_effects(self, section: str, columns: dict[int, SheetColumn], body: Sequence[Row]) -> None:
        for row in (row for row in body if not is_remark(row.cells)):
            if not (filled := _filled(columns, row, self.unreadable)):
                continue
            if not (written := _first(filled, "name")):
                raise FieldError(f"This {section[:-1]} has no name.", (row.place,))
            cells = {column.key: cell for column, cell in filled if column.key}
            effect = Draft(self._system.effect, _name(written), row.place, cells)
            self._note(effect, filled, effect)
            if (earlier := self.defined[section].setdefault(fold(effect.name), effect)) is not effect:
                raise FieldError(
                    f"The {section[:-1]} {effect.name} is already in {earlier.place}. Rename one.", (row.place,)
                )

    def read_creatures(self, columns: dict[int, SheetColumn], body: Sequence[Row]) -> None:
        creature = None
        for row in _without_remarks(columns, body):
            filled = self._with_prose_as_notes(_filled(columns, row, self.unreadable))
            for column, cell in _owned_by(filled, "house"):
                self.house.give(column.key, cell)
            if all(column.owners[0] in ("house", "notes") for column, _ in filled):
                continue
            if written := _first(filled, "name"):
                name = _name(written)
                creature = self.creatures.setdefault(fold(name), Draft(self._system.creature, name, row.place))
            elif creature is None or not (_first(filled, "attack name") or _first(filled, "action name")):
                problem = "It has no name. Only a further attack of the creature above may omit it."
                raise FieldError(problem, (row.place,))
            if len(self.creatures) > MOST_CREATURES:
                raise FieldError(f"The limit is {MOST_CREATURES:,} creatures.", (row.place,))
            self._read_row(creature, row.place, filled)

    def _with_prose_as_notes(self, filled: Filled) -> Filled:
        """Stat blocks fill a column such as Speed or Features with words that are no value of the field."""
        armed = {column.group for column, _ in filled if column.key not in OFTEN_PROSE and _is_of_a_usable(column)}
        return [
            (column._replace(owners=("other",)), cell)
            if column.key in OFTEN_PROSE and not self._is_played(column, cell, is_armed=column.group in armed)
            else (column, cell)
            for column, cell in filled
        ]

    def _is_played(self, column: SheetColumn, cell: Cell, *, is_armed: bool) -> bool:
        system = self._system
        field = records(system)[column.owners[0]].fields[column.key]
        if not field.in_every_system:
            return True
        try:
            value = field.kind.parse(cell_value(field.kind, cell.text))
        except FieldError:
            return False
        if column.key == "features":
            unknown = value.keys() - self.defined["features"].keys() - system.features_as_written.keys()
            return self._includes_others or all(value[name] for name in unknown)
        unit = re.search(r"\d[- ]?([fms'])", cell.text.casefold())
        if unit and not (system.grid and system.grid.unit.startswith(unit[1].replace("'", "f"))):
            return False
        is_only_reach = column.key == "range" and unit and value <= (LONGEST_REACH,)
        return not is_only_reach and (is_armed or column.owners[0] == "creature")

    def _read_row(self, creature: Draft, place: str, filled: Filled) -> None:
        groups: dict[str, Filled] = {}
        for column, cell in filled:
            groups.setdefault(column.group, []).append((column, cell))
        plain = groups.pop("", [])
        own = _owned_by(plain, "creature")
        either = [(column, cell) for column, cell in plain if "creature" in column.owners and column.owners[1:]]
        usables = self._usables(creature, place, [pair for pair in plain if "creature" not in pair[0].owners])
        if usables and either and (own or not creature.own_row):
            key, cell = either[0][0].key, either[0][1]
            problem = f"Both creatures and attacks have this field. Head the column 'creature.{key}' or 'attack.{key}'."
            raise FieldError(problem, (cell.place,))
        if usables:
            self._fill(usables[0], either)
        elif creature.own_row and (own or not groups):
            problem = f"{creature.name} already has {creature.own_row}. Give each creature its own name."
            raise FieldError(problem, (place,))
        else:
            creature.own_row, own = place, own + either
        for column, cell in own:
            creature.give(column.key, cell)
        # Notes are the creature's on its first row, and on a further row they are that attack's.
        self._note(usables[0] if usables and creature.place != place else creature, plain, creature)
        for group, cells in groups.items():
            self._note(next(iter(self._usables(creature, place, cells, group)), creature), cells, creature)

    def _usables(self, creature: Draft, place: str, filled: Filled, group: str = "") -> list[Draft]:
        """The attack or action in some cells of a row. It has one of each only if it names both."""
        system, names = self._system, {owner: _first(filled, f"{owner} name") for owner in USABLES}
        fields = [(column, cell) for column, cell in filled if column.owners[0] in USABLES]
        if all(names.values()):
            for column, cell in fields:
                if column.owners[1:]:
                    advice = f"Head it 'attack.{column.key}' or 'action.{column.key}', or give each a row."
                    raise FieldError(f"This row has both an attack and an action. {advice}", (cell.place,))
            return [self._add(creature, place, owner, names[owner], _owned_by(fields, owner)) for owner in USABLES]
        # Unticked boxes in the attack's columns do not make an attack.
        records = {"attack": system.attack, "action": system.creature_action}
        given = [
            (column, cell)
            for column, cell in fields
            if not Draft(records[column.owners[0]]).is_default(column.key, cell)
        ]
        if not (given or any(names.values())):
            return []
        only = {
            owner: [cell for column, cell in given if not _has(records[other], column)]
            for owner, other in (USABLES, USABLES[::-1])
        }
        if all(only.values()):
            problem = f"This is for an action, and {only['attack'][0].place} for an attack. Give each a row."
            raise FieldError(problem, (only["action"][0].place,))
        owner = "action" if only["action"] or (names["action"] and not only["attack"]) else "attack"
        name = (
            names["attack"] or names["action"] or Cell(place, group or (UNNAMED_ATTACK if owner == "attack" else owner))
        )
        return [self._add(creature, place, owner, name, [pair for pair in fields if _has(records[owner], pair[0])])]

    def _add(self, creature: Draft, place: str, owner: str, name: Cell | None, fields: Filled) -> Draft:
        assert name is not None
        usable = Draft(self._system.attack if owner == "attack" else self._system.creature_action, _name(name), place)
        if (earlier := creature.parts.setdefault(f"{owner}s", {}).setdefault(fold(usable.name), usable)) is not usable:
            problem = f"{creature.name} already has the {owner} {quoted(usable.name)}, in {earlier.place}. Rename one."
            raise FieldError(problem, (place,))
        self._fill(usable, fields)
        return usable

    def _fill(self, usable: Draft, fields: Filled) -> None:
        usable.cells |= {column.key: cell for column, cell in fields}
        type = usable.cells.pop(TYPE_IN_DAMAGE, None)
        if type and "damage" not in usable.cells:
            raise FieldError("This type has no damage beside it.", (type.place,))
        if not any(column.key == "damage" for column, _ in fields):
            return
        cell, field = usable.cells["damage"], type_key(usable.record)
        try:
            with inside(cell.place):
                printed = printed_damage(usable.record, cell.text)
                damage = (
                    with_type(usable.record.fields["damage"].kind, printed.damage, type.text)
                    if type
                    else printed.damage
                )
        except FieldError as error:
            self.unreadable.append(error)
            if reads(usable.record.fields["damage"].kind, cell.text):
                usable.cells["damage"] = cell._replace(text=f"? {cell.text}")
            return
        usable.cells["damage"] = cell._replace(text=damage)
        if printed.types:
            is_list = isinstance(usable.record.fields[field].kind, SetOf)
            others = [usable.cells.pop(field).text] if is_list and field in usable.cells else []
            usable.give(field, cell._replace(text=", ".join([*others, *printed.types])))
        if printed.unplayed:
            usable.notes[f"Damage: {cell.text}"] = None
            self.unplayed += (cell._replace(text=words) for words in printed.unplayed)

    def _note(self, draft: Draft, filled: Filled, creature: Draft) -> None:
        for column, cell in (*_owned_by(filled, "notes"), *_owned_by(filled, "other")):
            text = _UNFIT_FOR_NOTES.sub(" ", "\n".join(cell.text.splitlines()))
            if column.owners == ("other",):
                self.other_headings[column.heading] = None
                text = f"{' '.join(re.sub(Text.UNPRINTABLE, ' ', column.heading).split())}: {text}"
            if text not in creature.notes:
                draft.notes[text] = None


def _is_of_a_usable(column: SheetColumn) -> bool:
    return column.owners[0].removesuffix(" name") in USABLES


def _has(record: type[Record], column: SheetColumn) -> bool:
    return column.key.partition(".")[0] in record.fields


def _owned_by(filled: Filled, owner: str) -> Filled:
    return [(column, cell) for column, cell in filled if column.owners == (owner,)]


def _first(filled: Filled, owner: str) -> Cell | None:
    return next((cell for _, cell in _owned_by(filled, owner)), None)


def _name(cell: Cell) -> str:
    with inside(cell.place):
        return Text().parse(" ".join(cell.text.split()))


def _without_remarks(columns: dict[int, SheetColumn], body: Sequence[Row]) -> Iterator[Row]:
    """A creature that is commented out takes its further attacks with it."""

    def text(row: Row, *owners: str) -> str:
        places = (at for at in names if columns[at].owners[0] in owners)
        return "".join(cell for at in places for cell in row.cells[at : at + 1] if cell not in BLANKS)

    names = [at for at, column in columns.items() if column.owners[0].endswith("name")]
    above, remark = "", None  # the latest creature, and a remark since then that may be another
    for row in body:
        name = text(row, "name")
        if is_remark(row.cells) or is_remark([name]):
            remark = row if fold(name.lstrip("#")) not in ("", above) else remark
        elif name:
            above, remark = fold(name), None
            yield row
        elif remark is None or not text(row, "attack name", "action name"):
            yield row
        elif not any(re.search(r"\d", cell) for cell in remark.cells if cell != text(remark, "name")):
            problem = f"This attack may belong to {remark.place}, which starts with #."
            raise FieldError(f"{problem} Name its creature, or start it with # too.", (row.place,))


def _filled(columns: dict[int, SheetColumn], row: Row, unreadable: list[FieldError]) -> Filled:
    filled = []
    for index, text in enumerate(row.cells):
        if text in BLANKS:
            continue
        if index not in columns:
            problem = f"{quoted(text)} is in column {index + 1}, which has no heading."
            raise FieldError(f"{problem} In a CSV file, put quotes round a cell that holds a list.", (row.place,))
        column = columns[index]
        place = f"{row.place}, column {quoted(column.heading)}"
        if column.owners[0] in ("ignored", "system"):
            continue
        if isinstance(text, Misread) and column.owners[0] not in ("notes", "other"):
            unreadable.append(FieldError(text, (place,)))
            text = f"? {text.shown}"
        if text := text.shown if isinstance(text, Misread) else text:
            filled.append(
                (column, Cell(place, plain_number(text) if column.key not in ("", "like", "notes") else text))
            )
    return filled
