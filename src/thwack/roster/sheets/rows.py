"""Reading the rows under a spreadsheet's header into creatures, with their attacks and actions, or into effects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thwack.engine import Damage, Record, SetOf, System, Text
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside, quoted
from thwack.roster.parsing import MOST_CREATURES
from thwack.roster.sheets.cells import (
    BLANKS,
    TYPE_IN_DAMAGE,
    Cell,
    Draft,
    SheetColumn,
    cell_value,
    printed_damage,
    reads,
    type_key,
)
from thwack.roster.sheets.columns import USABLES, records
from thwack.roster.sheets.worksheets import Misread, plain_number

OFTEN_PROSE = ("speed", "fly", "at", "features", "reach", "range", "shape", "distance")
LONGEST_REACH = 5
"""A range such as `5 ft.` is how a sheet says that an attack is melee."""
_UNFIT_FOR_NOTES = re.compile(rf"(?![\n\t]){Text.UNPRINTABLE}")


class Row(NamedTuple):
    place: str
    cells: list[str]


def is_remark(cells: Sequence[str]) -> bool:
    """Whether they start with #, but not as `#2` does."""
    return bool(re.match(r"#(?!\d)", next(filter(None, cells), "")))


class RowReader:
    def __init__(self, system: System, *, includes_others: bool) -> None:
        self._system, self._includes_others = system, includes_others
        self.house = Draft(system.house)
        self.creatures: dict[str, Draft] = {}
        self.roster = Draft(Record, parts={"creatures": self.creatures})
        self.other_headings: dict[str, None] = {}
        self.unplayed: list[Cell] = []
        """The words in damage that were kept only as notes."""
        self.unreadable: list[FieldError] = []
        """The cells that could not be read. One that a field would take for a value is kept with a ? before it."""

    def read_effects(self, section: str, columns: dict[int, SheetColumn], body: Sequence[Row]) -> None:
        for row in body:
            if is_remark(row.cells) or not (cells := self._filled(columns, row)):
                continue
            if not (name := _name_in(cells, "name")):
                raise FieldError(f"This {section[:-1]} has no name.", (row.place,))
            effect = Draft(
                self._system.effect, name, row.place, {cell.column.key: cell for cell in cells if cell.column.key}
            )
            self._note(effect, cells, effect)
            self.roster.add(section, effect, f"The {section[:-1]} {name} is already")

    def read_creatures(self, columns: dict[int, SheetColumn], body: Sequence[Row]) -> None:
        creature = None
        for row in _without_remarks(columns, body):
            cells = list(self._with_prose_as_notes(self._filled(columns, row)))
            for cell in _owned_by(cells, "house"):
                self.house.give(cell.column.key, cell)
            if all(cell.column.owner in ("house", "notes") for cell in cells):
                continue
            if name := _name_in(cells, "name"):
                creature = self.creatures.setdefault(fold(name), Draft(self._system.creature, name, row.place))
            elif creature is None or not (_name_in(cells, "attack name") or _name_in(cells, "action name")):
                problem = "It has no name. Only a further attack of the creature above may omit it."
                raise FieldError(problem, (row.place,))
            if len(self.creatures) > MOST_CREATURES:
                raise FieldError(f"The limit is {MOST_CREATURES:,} creatures.", (row.place,))
            self._read_row(creature, row.place, cells)

    def _filled(self, columns: dict[int, SheetColumn], row: Row) -> list[Cell]:
        cells = []
        for index, text in enumerate(row.cells):
            if text in BLANKS:
                continue
            if index not in columns:
                problem = f"{quoted(text)} is in column {index + 1}, which has no heading."
                raise FieldError(f"{problem} In a CSV file, put quotes round a cell that holds a list.", (row.place,))
            column = columns[index]
            place = f"{row.place}, column {quoted(column.heading)}"
            if isinstance(text, Misread) and column.owner not in ("notes", "other", "ignored", "system"):
                self.unreadable.append(FieldError(text, (place,)))
                text = f"? {text.shown}"
            elif isinstance(text, Misread):
                text = text.shown
            if column.key == "initiative":  # Where the decimal mark is a comma.
                text = re.sub(r"(?<=\d),(?=\d{1,2}$)", ".", text)
            if text and column.owner not in ("ignored", "system"):
                cells.append(Cell(place, text if column.key in ("", "like", "notes") else plain_number(text), column))
        return cells

    def _with_prose_as_notes(self, cells: list[Cell]) -> Iterator[Cell]:
        """Stat blocks fill a column such as Speed or Features with words that are no value of the field."""
        columns = (cell.column for cell in cells if cell.column.key not in OFTEN_PROSE)
        armed = {column.group for column in columns if column.owner.removesuffix(" name") in USABLES}
        for cell in cells:
            is_prose = cell.column.key in OFTEN_PROSE and not self._is_played(cell, is_armed=cell.column.group in armed)
            yield cell._replace(column=cell.column._replace(owners=("other",))) if is_prose else cell

    def _is_played(self, cell: Cell, *, is_armed: bool) -> bool:
        system = self._system
        field = records(system)[cell.column.owner].fields[cell.column.key]
        if not field.in_every_system:
            return True
        try:
            value = field.kind.parse(cell_value(field.kind, cell.text))
        except FieldError:
            return False
        if cell.column.key == "features":
            unknown = value.keys() - self.roster.parts.get("features", {}).keys() - system.features_as_written.keys()
            return self._includes_others or all(value[name] for name in unknown)
        unit = re.search(r"\d[- ]?([fms'])", cell.text.casefold())
        if unit and not (system.grid and system.grid.unit.startswith(unit[1].replace("'", "f"))):
            return False
        is_only_reach = cell.column.key == "range" and unit and value <= (LONGEST_REACH,)
        return not is_only_reach and (is_armed or cell.column.owner == "creature")

    def _read_row(self, creature: Draft, place: str, cells: list[Cell]) -> None:
        groups: dict[str, list[Cell]] = {}
        for cell in cells:
            groups.setdefault(cell.column.group, []).append(cell)
        plain = groups.pop("", [])
        own = _owned_by(plain, "creature")
        either = [cell for cell in plain if cell.column.is_shared]
        usables = self._usables(creature, place, [cell for cell in plain if "creature" not in cell.column.owners])
        if usables and either and (own or not creature.own_row):
            key, cell = either[0].column.key, either[0]
            problem = f"Both creatures and attacks have this field. Head the column 'creature.{key}' or 'attack.{key}'."
            raise FieldError(problem, (cell.place,))
        if usables:
            self._fill(usables[0], either)
        elif creature.own_row and (own or not groups):
            problem = f"{creature.name} already has {creature.own_row}. Give each creature its own name."
            raise FieldError(problem, (place,))
        else:
            creature.own_row, own = place, own + either
        for cell in own:
            creature.give(cell.column.key, cell)
        # Notes are the creature's on its first row, and on a further row they are that attack's.
        self._note(usables[0] if usables and creature.place != place else creature, plain, creature)
        for group, its in groups.items():
            self._note(next(iter(self._usables(creature, place, its, group)), creature), its, creature)

    def _usables(self, creature: Draft, place: str, cells: list[Cell], group: str = "") -> list[Draft]:
        """The attack or action in some cells of a row. It has one of each only if it names both."""
        kinds, names = records(self._system), {owner: _name_in(cells, f"{owner} name") for owner in USABLES}
        fields = [cell for cell in cells if cell.column.owner in USABLES]
        if all(names.values()):
            for cell in (cell for cell in fields if cell.column.owners[1:]):
                advice = f"Head it 'attack.{cell.column.key}' or 'action.{cell.column.key}', or give each a row."
                raise FieldError(f"This row has both an attack and an action. {advice}", (cell.place,))
            return [self._add(creature, place, owner, names[owner], _owned_by(fields, owner)) for owner in USABLES]
        # Unticked boxes in the attack's columns do not make an attack.
        given = [cell for cell in fields if not Draft(kinds[cell.column.owner]).is_default(cell)]
        if not (given or any(names.values())):
            return []
        of_action, of_attack = ([cell for cell in given if not _has(kinds[other], cell)] for other in USABLES)
        if of_action and of_attack:
            problem = f"This is for an action, and {of_attack[0].place} for an attack. Give each a row."
            raise FieldError(problem, (of_action[0].place,))
        owner = "action" if of_action or (names["action"] and not of_attack) else "attack"
        name = names["attack"] or names["action"] or group or owner
        return [self._add(creature, place, owner, name, [cell for cell in fields if _has(kinds[owner], cell)])]

    def _add(self, creature: Draft, place: str, owner: str, name: str, fields: list[Cell]) -> Draft:
        usable = Draft(records(self._system)[owner], name, place)
        creature.add(f"{owner}s", usable, f"{creature.name} already has the {owner} {quoted(name)},")
        self._fill(usable, fields)
        return usable

    def _fill(self, usable: Draft, fields: list[Cell]) -> None:
        usable.cells |= {cell.column.key: cell for cell in fields}
        type = usable.cells.pop(TYPE_IN_DAMAGE, None)
        if type and "damage" not in usable.cells:
            raise FieldError("This type has no damage beside it.", (type.place,))
        if not any(cell.column.key == "damage" for cell in fields):
            return
        cell, field, kind = usable.cells["damage"], type_key(usable.record), usable.record.fields["damage"].kind
        try:
            with inside(cell.place):
                damage, types, unplayed = printed_damage(usable.record, cell.text)
                if type:  # It is that of each part that names none.
                    parts = (
                        one if one.type else kind.parse(f"{one.formula} {type.text}").parts[0]
                        for one in kind.parse(damage).parts
                    )
                    damage = str(Damage(tuple(parts)))
        except FieldError as error:
            self.unreadable.append(error)
            if reads(kind, cell.text):
                usable.cells["damage"] = cell._replace(text=f"? {cell.text}")
            return
        usable.cells["damage"] = cell._replace(text=damage)
        if types:
            is_list = isinstance(usable.record.fields[field].kind, SetOf)
            others = [usable.cells.pop(field).text] if is_list and field in usable.cells else []
            usable.give(field, cell._replace(text=", ".join([*others, *types])))
        if unplayed:
            usable.notes[f"Damage: {cell.text}"] = None
            self.unplayed += (cell._replace(text=words) for words in unplayed)

    def _note(self, draft: Draft, cells: list[Cell], creature: Draft) -> None:
        for cell in (*_owned_by(cells, "notes"), *_owned_by(cells, "other")):
            text = _UNFIT_FOR_NOTES.sub(" ", "\n".join(cell.text.splitlines()))
            if cell.column.owners == ("other",):
                self.other_headings[cell.column.heading] = None
                text = f"{' '.join(re.sub(Text.UNPRINTABLE, ' ', cell.column.heading).split())}: {text}"
            if text not in creature.notes:
                draft.notes[text] = None


def _has(record: type[Record], cell: Cell) -> bool:
    return cell.column.key.partition(".")[0] in record.fields


def _owned_by(cells: list[Cell], owner: str) -> list[Cell]:
    return [cell for cell in cells if cell.column.owners == (owner,)]


def _name_in(cells: list[Cell], owner: str) -> str:
    for cell in _owned_by(cells, owner):
        with inside(cell.place):
            return Text().parse(" ".join(cell.text.split()))
    return ""


def _without_remarks(columns: dict[int, SheetColumn], body: Sequence[Row]) -> Iterator[Row]:
    """A creature that is commented out takes its further attacks with it."""

    def text(row: Row, *owners: str) -> str:
        places = (at for at in names if columns[at].owner in owners)
        return "".join(cell for at in places for cell in row.cells[at : at + 1] if cell not in BLANKS)

    names = [at for at, column in columns.items() if column.owner.endswith("name")]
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
