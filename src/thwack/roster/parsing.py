"""Turning a table shaped like a roster file into checked creatures."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from thwack.engine import Creature, House, System, Text
from thwack.engine.fields.names import fold
from thwack.engine.rules.checks import check_defined, check_words, checked, effects_named_by
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.system import Ground
from thwack.errors import FieldError, ThwackError, inside, nearest, quoted
from thwack.roster.creatures import Written, as_table, by_name, check_total, pop_part
from thwack.systems import find_system, system_names

SECTIONS = ("system", "include", "house", "field", "effects", "features", "creatures")
MOST_CREATURES = 20_000
MOST_EFFECTS = 5_000
LONGEST_LIKENESS = 20
"""Creatures in a chain, each `like` the next."""
MOST_COPIED = 200_000
"""The attacks, actions, entries and tactics that `like` copies in one roster. Each has to be checked again."""


class SheetTable(dict[str, Any]):
    """A spreadsheet in the shape of a roster file."""

    located: Callable[[FieldError], FieldError]
    """The same error, with the cell that it comes from in place of its keys."""
    notices: list[str]
    """What a user should know of how it was read."""
    unreadable: list[FieldError]
    """Why each cell that could not be read was not."""


class RosterPart:
    """The sections of a roster, or of one that it includes. `table` is as it was read from the file `source`."""

    def __init__(self, table: Any, source: str = "") -> None:
        self.table, self.source = table, source
        self.sections: dict[str, Any] = {}
        with self.inside():
            for key, value in as_table(table, "system, house and creatures").items():
                if key == "$schema":  # Editors look here for the JSON Schema.
                    continue
                if fold(key) not in SECTIONS:
                    raise FieldError(f"A roster has no section {quoted(key)}. {nearest(str(key), SECTIONS)}")
                if fold(key) in self.sections:
                    raise FieldError("It is given twice.", (fold(key),))
                self.sections[fold(key)] = value

    def inside(self, *path: str) -> "_InPart":
        return _InPart(self, path)


class _InPart(NamedTuple):
    """A context that adds to an error its file, and its keys or the cell of a sheet."""

    part: RosterPart
    path: tuple[str, ...]

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.path and isinstance(error, ThwackError) and not isinstance(error, FieldError):
            error = FieldError(str(error))
        if isinstance(error, FieldError) and not error.source:
            error = FieldError(error.problem, (*self.path, *error.path))
            error = self.part.table.located(error) if isinstance(self.part.table, SheetTable) else error
            raise FieldError(error.problem, error.path, self.part.source) from None


def parse_roster(table: object) -> tuple[System, House, dict[str, Creature]]:
    """A roster that arrives as content."""
    part = RosterPart(table)
    if part.sections.get("include"):
        raise FieldError("Only a roster that is read from a file can include others. Copy them in.", ("include",))
    return parse_parts([part])


def parse_parts(parts: Sequence[RosterPart]) -> tuple[System, House, dict[str, Creature]]:
    """The last part is the roster itself, and the others are what it includes."""
    with parts[-1].inside():
        if "system" not in (own := parts[-1].sections):
            raise FieldError(f'It needs a first line such as system = "NAME". {nearest("", system_names())}')
        with inside("system"):
            system = find_system(own["system"])
        with inside("house"):
            house = system.house.parse(own.get("house", {}))
        if "field" in own:
            with inside("field"):
                if system.grid is None:
                    raise FieldError(f"{system.title} has no distances, so its battles have no field.")
                house = house.but(ground=Ground.parse(own["field"]))
    reader = _Reader(system)
    for part in parts:
        with part.inside():
            reader.take_in(part)
    return system, *reader.checked(house)


def notices_on(parts: Sequence[RosterPart], house: House, creatures: Iterable[Creature]) -> Iterator[str]:
    """What a user should know of how a roster was read."""
    for part in parts:
        notices = [*part.table.notices] if isinstance(part.table, SheetTable) else []
        with part.inside("house"):
            if part is not parts[-1] and house.edit(part.sections.get("house", {})) != house:
                notices.append(f"Its house rules are not included. To use them, copy them into {parts[-1].source}.")
        yield from (": ".join(filter(None, (part.source, notice))) for notice in notices)
    for creature in creatures:
        written = creature.as_written.creature
        lost = {
            "used_up": [
                key for key in written.used_up if key not in (*creature.used_up, *map(fold, creature.usable()))
            ],
            "effects": [
                name
                for name in written.effects_to_put_on or ()
                if name not in house.defined_effects and name not in creature.active_effects
            ],
        }
        for field, names in lost.items():
            for name in names:
                yield f"There is no longer any {quoted(name)} for {creature.name}. Delete it from its `{field}`."


class _Given(NamedTuple):
    name: str
    fields: Mapping[Any, Any]
    part: RosterPart


class _Reader:
    def __init__(self, system: System) -> None:
        self._system = system
        self._given: dict[str, _Given] = {}
        self._read: dict[str, Written] = {}
        self._monsters: dict[str, Written] = {}
        self._defined: dict[str, dict[str, tuple[Effect, RosterPart]]] = {"effects": {}, "features": {}}
        self._bestiary_effects: dict[str, Effect] = {}
        self._copied = 0

    def take_in(self, part: RosterPart) -> None:
        system = self._system
        if fold(part.sections.get("system", system.name)) != fold(system.name):
            raise FieldError(f"It is included by a roster for {system.name}, so it must be too.", ("system",))
        for section, own in self._defined.items():
            with inside(section):
                for name, given in by_name(part.sections.get(section, {}), MOST_EFFECTS).items():
                    effect = system.read_effect(name, given)
                    first, other = own.setdefault(effect.name, (effect, part))
                    if first != effect:
                        raise FieldError(f"{other.source} defines it differently. Rename one.", (name,))
                check_total(len(own), MOST_EFFECTS)
        with inside("creatures"):
            for name, given in by_name(part.sections.get("creatures", {}), MOST_CREATURES).items():
                with inside(name):
                    if fold(name) in self._given:
                        source = self._given[fold(name)].part.source
                        raise FieldError(f'It is also in {source}. Rename this one; `like = "{name}"` copies that.')
                    self._given[fold(name)] = _Given(name, as_table(given, "fields"), part)
            check_total(len(self._given), MOST_CREATURES)

    def checked(self, house: House) -> tuple[House, dict[str, Creature]]:
        system, creatures = self._system, {}
        tables = [self._creature(key, ()) for key in self._given]
        expansions = filter(None, (written.creature.expand_shorthand() for written in tables))
        needed = {name: given for expansion in expansions for name, given in expansion.effects.items()}
        added = {name: system.read_effect(name, given) for name, given in needed.items()}
        effects, features = ({name: effect for name, (effect, _) in own.items()} for own in self._defined.values())
        added |= self._bestiary_effects | effects
        house = house.but(defined_effects={**system.effects_by_name, **added} if added else system.effects_by_name)
        house = house.but(defined_features=features) if features else house
        for section, own in self._defined.items():
            for effect, part in own.values():
                with part.inside(section, effect.name):
                    check_defined(house, effects_named_by(system, effect))
                    if ways := effect.common.only_if:
                        with inside("if"):
                            check_words(system, house, ways.conditions(), [one.creature for one in tables])
        for (name, _, part), written in zip(self._given.values(), tables, strict=True):
            with part.inside("creatures", name):
                creatures[name] = written.attached_to(checked(system, house, written.creature))
        return house, creatures

    def _creature(self, key: str, waiting: tuple[str, ...]) -> Written:
        """`waiting` are those that are like it, and cannot be read until it is."""
        if key in self._read:
            return self._read[key]
        name, given, part = self._given[key]
        fields = dict(given)
        with part.inside("creatures", name):
            like = pop_part(self._system, fields, "like")
            with inside("like"):
                like = None if like is None else Text().parse(like)
                base = None if like is None else self._from_bestiary(like, name, waiting)
        if like is not None and base is None:
            base = self._creature(fold(like), (*waiting, name))
        with part.inside("creatures", name):
            if base is not None:
                self._check_room_to_copy(base)
            self._read[key] = Written.read(self._system, name, fields, base)
        return self._read[key]

    def _check_room_to_copy(self, base: Written) -> None:
        like = base.creature
        self._copied += len(like.usable()) + len(like.common.tactics or ())
        self._copied += sum(len(action.does) for action in like.roster_actions.values())
        if self._copied > MOST_COPIED:
            problem = f"`like` copies more than the limit of {MOST_COPIED:,} attacks, actions, entries and tactics."
            raise FieldError(f"{problem} For copies that are all alike, use `count`.", ("like",))
        if len(base.chain) >= LONGEST_LIKENESS:
            raise FieldError(_TOO_LONG, ("like",))

    def _from_bestiary(self, like: str, name: str, waiting: tuple[str, ...]) -> Written | None:
        """None if it is another creature of the roster."""
        chain, bestiary = [*waiting, name], self._system.bestiary
        in_roster = fold(like) in self._given
        # A creature may take the name of the monster that it is like.
        if bestiary and (not in_roster or fold(like) == fold(name)):
            monster = fold(monster_meant(like))
            if monster not in self._monsters and (entry := bestiary.entry(monster)):
                table, effects = entry
                for effect, given in effects.items():
                    self._bestiary_effects[fold(effect)] = self._system.read_effect(effect, given)
                self._monsters[monster] = Written.read(self._system, like, table, None, in_roster=False)
            if monster in self._monsters:
                return self._monsters[monster]
        if not in_roster:
            others = (other.name for other in self._given.values() if other.name != name)
            advice = nearest(monster_meant(like), [*others, *(bestiary.names() if bestiary else ())])
            raise FieldError(f"There is no creature {quoted(like)}. {advice}")
        if fold(like) in map(fold, chain):
            raise FieldError(f"It loops: {' → '.join([*chain, like])}. Give one of them fields of its own instead.")
        if len(chain) >= LONGEST_LIKENESS:
            raise FieldError(_TOO_LONG)
        return None


_TOO_LONG = f"The chain of creatures, each like the next, is longer than the limit of {LONGEST_LIKENESS}."


def monster_meant(like: str) -> str:
    """`bestiary: ogre` is the bestiary's, whatever the roster calls its own creatures."""
    source, colon, name = like.partition(":")
    return name.strip() if colon and fold(source) == "bestiary" else like
