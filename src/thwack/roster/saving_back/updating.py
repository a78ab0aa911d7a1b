"""Bringing a roster's files up to date with a fight, by the fewest changes to what their author wrote.

What a table means depends on `like`, on shorthand and on how its system settles fields against each other, so each
change is tried by reading the table.
"""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any, Final, NamedTuple

from thwack.engine import Creature, Record, System
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, RosterError
from thwack.roster import Roster, load
from thwack.roster.creatures import REMOVED, Values, key_in, spelling_in, written_over
from thwack.roster.files import SHEETS, read_bytes, read_parts
from thwack.roster.parsing import RosterPart, parse_parts, parse_roster
from thwack.roster.saving_back.carried import Earlier, carried, definitions_needed, with_sources_among
from thwack.roster.saving_back.layout import edited, has_comment
from thwack.roster.writing import briefly, file_content
from thwack.saving import write_file

_USED_UP: Final = ("used_up",)


class _Entry(NamedTuple):
    part: RosterPart
    name: str


def update_roster(
    path: str | os.PathLike[str],
    fight: Roster,
    started: Mapping[str, Creature],
    last_saved: Mapping[str, Creature],
    *,
    party: Collection[str],
    newcomers: Callable[[Roster], Collection[str]],
) -> tuple[list[str], dict[str, list[str]]]:
    """Save those of a `fight`'s creatures that the file has, and add the `newcomers` to what it holds.

    `started` has them as their roster did. Of the creatures in files that it includes, only the `party` is saved,
    since the rest are stock for other fights too. It returns who was saved, and by file who changed.
    """
    files = _Files(read_parts(path))
    if files.roster.system.name != fight.system.name:
        raise RosterError(f"It is a roster for {files.roster.system.name}, and this fight is {fight.system.name}.")
    by_name, saved, may_join = {fold(name): one for name, one in started.items()}, {}, newcomers(files.roster)
    copies: dict[str, list[tuple[Creature, Earlier]]] = {}
    for creature in fight.creatures.values():
        key = fold(creature.name)
        # A copy such as `guard-2` has no entry of its own until it differs from `guard`.
        if key not in (*files.entries, *by_name) and (original := re.sub(r"_\d+$", "", key)) in by_name:
            key = original
        entry = files.entries.get(key)
        if entry is None and creature.name not in may_join:
            continue
        if entry and entry.part is not files.own and not (creature.name in party and files.has_side_of(key, creature)):
            continue
        saved[creature.name] = key, entry
    for name, (key, entry) in saved.items():
        creature = with_sources_among(fight.creatures[name], saved)
        # A copy that is new to the file has been saved, so far, only as its original.
        earlier = Earlier(by_name.get(key), last_saved.get(name) or last_saved.get(entry.name if entry else name))
        if key == fold(name) and key in by_name and by_name[key].common.count > 1:  # It joined beside numbered copies.
            taken = {*by_name, *map(fold, fight.creatures)}
            creature = creature.but(name=next(f"{name}-{n}" for n in count(1) if fold(f"{name}-{n}") not in taken))
        if entry is not None and fold(creature.name) not in files.entries:
            copies.setdefault(key, []).append((creature, earlier))
        else:
            files.put(creature, earlier, fight)
    for key, each in copies.items():
        own = [name for name, (its, _) in saved.items() if its == key]
        has_recruits = len(own) > files.count_of(key) and own[-1] in may_join
        files.put_copies(key, each, fight, original_fought=len(own) > len(each), has_recruits=has_recruits)
    return list(saved), files.write()


class _Files:
    def __init__(self, parts: list[RosterPart]) -> None:
        self._parts, self.own, self.roster = parts, parts[-1], Roster(*parse_parts(parts))
        self.entries: dict[str, _Entry] = {}
        for part in parts:
            part.sections = deepcopy(part.sections)  # These are changed, and its `table` stays as it was read.
            self.entries |= {fold(name): _Entry(part, name) for name in part.sections.get("creatures", {})}
        self._in_file = {fold(name): one for name, one in self.roster.creatures.items()}
        self._effects = self.roster.own_effects()
        self._wanted: dict[str, Values] = {}

    def has_side_of(self, key: str, creature: Creature) -> bool:
        """Not so for a foe that has changed sides in the fight."""
        side = self._in_file[key].side
        return side is None or fold(side) == fold(creature.side)

    def count_of(self, key: str) -> int:
        return int(self._in_file[key].common.count)

    def _known_to(self, part: RosterPart) -> Roster:
        """A file that is included must go on loading without what the files after it define."""
        house, later = self.roster.house, self._parts[self._parts.index(part) + 1 :]
        known = {}
        for section, defined in (("effects", house.defined_effects), ("features", house.defined_features)):
            theirs = {fold(name) for one in later for name in one.sections.get(section, {})}
            usual = self.roster.system.effects_by_name if section == "effects" else {}
            known[f"defined_{section}"] = {**usual, **{name: defined[name] for name in defined.keys() - theirs}}
        return Roster(self.roster.system, house.but(**known), {})

    def put(self, creature: Creature, earlier: Earlier, fight: Roster, like: str = "") -> None:
        key = fold(creature.name)
        in_file = self._in_file.get(like or key)
        entry = self.entries.get(like or key, _Entry(self.own, creature.name))
        if needed := definitions_needed(creature, fight, self.roster):
            entry.part.sections.setdefault("effects", {}).update(needed)
            self._effects |= needed
        table = carried(creature, earlier, in_file, fight, self._known_to(entry.part))
        if like and "count" not in creature._replaced:
            table.pop("count", None)
        wanted = self._read({creature.name: table})
        self._wanted[key] = _values_of(wanted)
        if key not in self.entries:
            self.entries[key] = _Entry(entry.part, creature.name)
            brief = {"like": entry.name} if like else briefly(fight.system, wanted)
            entry.part.sections.setdefault("creatures", {})[creature.name] = brief

    def put_copies(
        self,
        key: str,
        copies: list[tuple[Creature, Earlier]],
        fight: Roster,
        *,
        original_fought: bool,
        has_recruits: bool,
    ) -> None:
        """Once they differ, or are more, each is `like` the original, and that many fewer come from its `count`."""
        original = self._in_file[key]
        as_it_is = carried(original, Earlier(), None, fight, self.roster)
        if not has_recruits and all(carried(*each, original, fight, self.roster) == as_it_is for each in copies):
            return
        for copy, earlier in copies:
            self.put(copy, earlier, fight, like=key)
        if "count" not in original._replaced and not original_fought:
            self._wanted[key] = _values_of(original) | {("count",): max(original.count - len(copies), 0)}

    def write(self) -> dict[str, list[str]]:
        """Nothing is written until every file is known to read back rightly."""
        changed: dict[str, None] = {}
        for key in sorted(self.entries, key=lambda key: len(self._chain(key))):
            # One that is `like` a wounded creature must not take on its wounds.
            inherits_changes = any(fold(name) in changed for name in self._chain(key))
            is_rewritten = (inherits_changes or self._differs(key)) and self._rewrite(key)
            if is_rewritten or key not in self._in_file:
                changed[key] = None
        written = {
            part: _content(part) for part in self._parts if any(self.entries[key].part is part for key in changed)
        }
        parts = [
            RosterPart(read_bytes(written[part], part.source)) if part in written else part for part in self._parts
        ]
        after = {fold(name): _values_of(one) for name, one in parse_parts(parts)[2].items()}
        wanted = {key: _values_of(one) for key, one in self._in_file.items()} | self._wanted
        for key, values in wanted.items():
            if wrong := [path for path, value in values.items() if after.get(key, {}).get(path) != value]:
                raise RosterError(f"As it is laid out, {self.entries[key].name} cannot be given its {wrong[0][-1]}.")
        for part, content in written.items():
            write_file(part.source, content, replace=True)
        entries = [self.entries[key] for key in self.entries if key in changed]
        return {part.source: [entry.name for entry in entries if entry.part is part] for part in written}

    def _differs(self, key: str) -> bool:
        """Whether its table, as it stands, gives anything but what is wanted."""
        return key in self._wanted and _reading(self._read, self._chain(key), self._wanted[key]) != self._wanted[key]

    def _rewrite(self, key: str) -> bool:
        (part, name), chain = self.entries[key], self._chain(key)
        wanted = self._wanted.get(key) or _values_of(self._in_file[key])

        def is_commented(field: str) -> bool:
            is_toml = Path(part.source).suffix.lower() not in (".json", *SHEETS)
            path = key_in(part.table, "creatures"), name, field
            return key in self._in_file and is_toml and has_comment(_text(part.source), path)

        after = _with_fewest_changes(
            self.roster.system, chain[name], wanted, lambda table: self._read(chain | {name: table}), is_commented
        )
        part.sections["creatures"][name] = after
        return bool(after != chain[name])

    def _chain(self, key: str) -> dict[str, Any]:
        """Its table, and then those of the creatures that it is like."""
        chain: dict[str, Any] = {}
        while key in self.entries and (entry := self.entries[key]).name not in chain:
            chain[entry.name] = table = entry.part.sections["creatures"][entry.name]
            key = "" if "like" in self.roster.system.creature.spellings else fold(table.get(key_in(table, "like"), ""))
        return chain

    def _read(self, creatures: Mapping[str, Any]) -> Creature:
        """The first of them."""
        roster = {"system": self.roster.system.name, "effects": self._effects, "creatures": creatures}
        roster["features"] = self.roster.own_features()
        return next(iter(parse_roster(roster)[2].values()))


def _content(part: RosterPart) -> bytes:
    before, ending = part.table, Path(part.source).suffix.lower()
    if ending not in SHEETS:
        after = before | {key_in(before, section): table for section, table in part.sections.items()}
        return edited(_text(part.source), ending, before, after).encode()
    # A sheet can only be written afresh, which loses nothing if that is how it was made.
    with suppress(FieldError):
        if ending == ".csv" and file_content(load(before), ending) == Path(part.source).read_bytes():
            return file_content(load(part.sections), ending)
    raise RosterError(
        f"Writing {part.source} would lose its layout. Keep the party in TOML; `thwack convert` makes it."
    )


def _text(source: str) -> str:
    return Path(source).read_bytes().decode()


def _values_of(creature: Creature) -> Values:
    def fields(record: Record, *path: str) -> Values:
        dumped = ((name, record.dump(name), field.default) for name, field in record.fields.items())
        return {
            (*path, name): "none" if value is None else value
            for name, value, default in dumped
            if value is not None or default is None
        }

    values = fields(creature.as_stored())
    for part, usables in (("attacks", creature.attacks), ("actions", creature.roster_actions)):
        for name, usable in usables.items():
            values |= fields(usable, part, name)
    return values | {_USED_UP: {key: used for key, used in creature.used_up.items() if used}}


def _reading(read: Callable[[Mapping[str, Any]], Creature], table: Mapping[str, Any], wanted: Values) -> Values:
    try:
        values = _values_of(read(table))
    except FieldError:
        return {}
    return {path: values.get(path) for path in wanted}  # It may gain a stat from one that it is like.


def _with_fewest_changes(
    system: System,
    table: Mapping[str, Any],
    wanted: Values,
    read: Callable[[Mapping[str, Any]], Creature],
    is_commented: Callable[[str], bool],
) -> Mapping[str, Any]:
    def reading(edits: Values) -> Values:
        return _reading(read, written_over(system, table, edits), wanted)

    now, fields = reading({}), system.creature.fields
    # State fields and their maximums are settled together, so at first all are given.
    together = {(key,) for name, field in fields.items() if field.state for key in (name, field.out_of)}
    edits = {path: value for path, value in wanted.items() if path in together or now.get(path, value) != value}
    for _ in range(3):
        now = reading(edits)
        edits |= {path: value for path, value in wanted.items() if now.get(path) != value}
        # A table is joined with that of the creature that it is like. Only an empty text leaves those entries out.
        edits |= {path: "" for path in edits if path != _USED_UP and _has_more(now.get(path), wanted[path])}
        if inherited := now.get(_USED_UP, {}).keys() - wanted[_USED_UP].keys():
            edits[_USED_UP] = dict.fromkeys(sorted(inherited), 0) | wanted[_USED_UP]
    # Then each is taken back if it can be, those that the table lacks first.
    given = {
        path: key for path in edits if not path[1:] and (key := spelling_in(system.creature, table, path[0])) in table
    }
    for path in sorted(edits, key=lambda path: path in given):
        without = {other: value for other, value in edits.items() if other != path}
        is_needed = reading(without) != wanted
        # A key that is right as it stands may have been written only to undo the wounds of one that it is like.
        may_go = path in given and fields[path[0]].state and (is_needed or key_in(table, "like") in table)
        if may_go and not is_commented(given[path]) and reading(without | {path: REMOVED}) == wanted:
            edits = without | {path: REMOVED}
        elif not is_needed:
            edits = without
    # So is each entry of a list or a table, since one that shorthand gives would no longer follow the shorthand.
    for path in [path for path in edits if path != _USED_UP and isinstance(edits[path], list | dict)]:
        own = table.get(given.get(path, ""), ())
        for entry in [entry for entry in edits[path] if not isinstance(own, list | dict) or entry not in own]:
            if reading(shorter := edits | {path: _without(edits[path], entry)}) == wanted:
                edits = shorter
    return written_over(system, table, edits)


def _has_more(entries: object, wanted: Any) -> bool:
    return isinstance(entries, list | dict) and any(entry not in wanted for entry in entries)


def _without(entries: Any, entry: object) -> Any:
    if isinstance(entries, dict):
        return {key: value for key, value in entries.items() if key != entry}
    return [one for one in entries if one != entry]
