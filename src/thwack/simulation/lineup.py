"""From the names and options that a user gives to a battle."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from thwack.engine import Choice, Creature, House, System, Whole
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.edits import FieldChange, changed, usable_to_use
from thwack.engine.rules.keys import Keys, split_sign
from thwack.engine.rules.system import SETTINGS, Ground
from thwack.engine.rules.tactics import TARGETINGS, split_targeting
from thwack.errors import FieldError, LimitError, RosterError, inside, nearest, quoted
from thwack.simulation.battle import Battle, Side
from thwack.simulation.copies import numbered, original_name, read_members

MOST_FIGHTERS = 200
MOST_ROUNDS = 10_000
USUAL_ROUND_LIMIT = 100
ATTACK_CHOICES = ("best", "first")
ORDERS = ("drawn", "listed")

Sides = Sequence[Sequence[str]] | Mapping[str, Sequence[str]]
"""Each side is a list of names, or text such as `a,b` or `heroes=a,b`. A table names the sides too."""
Members = list[tuple[str, int]]
"""Creatures' names, each with its number of copies."""


class BattleOptions(TypedDict, total=False):
    """How a battle is fought. `targeting` and `choose` override the roster."""

    targeting: str | Sequence[str] | None
    """`focus`, `random`, `weakest` or `nearest`: one for all, or one for each side."""
    choose: str | None
    """`best` has Thwack write everyone's tactics, and `first` has each use its first attack."""
    order: str | None
    """`drawn` afresh for each fight (the default), or as `listed`. A fight in progress keeps its own."""
    rounds: int
    """The round after which a fight is a draw."""
    field: str | None
    """`close`, `room`, `open` or `none`, in place of the roster's setting."""


class UnderWay(NamedTuple):
    """Where a fight in progress stands. The present turn has had its start."""

    order: Sequence[str]
    turn: str | None
    round: int
    had_turn: Collection[str]
    players: str | None = None


class Lineup:
    """Creatures drawn up in sides. `battle` applies any changes, so that a sweep reads the sides only once."""

    def __init__(
        self,
        system: System,
        house: House,
        creatures: Mapping[str, Creature],
        sides: Sides | None,
        using: Mapping[str, str] | None,
        options: BattleOptions,
        under_way: UnderWay | None = None,
    ) -> None:
        self.system, self.house, self._creatures, self._under_way = system, house, creatures, under_way
        listed = _by_side_field(creatures) if sides is None else self._read_sides(sides)
        if len(listed) < 2:
            raise RosterError(
                "A battle needs two sides or more. Name each: --side party --side NAME. Or give creatures a `side`."
            )
        if not isinstance(using, Mapping | None):
            raise RosterError("In a battle, say whose each attack is: CREATURE=ATTACK.")
        self._members = [members for _, members in listed]
        self._using, self._side_names = using or {}, self._name_sides(listed)
        self._targetings = _targetings(options.get("targeting"), len(listed))
        self._choose = _optional("choose", Choice(*ATTACK_CHOICES), options.get("choose"))
        self._order = _optional("order", Choice(*ORDERS), options.get("order"))
        self._round_limit = option("rounds", Whole(1, MOST_ROUNDS), options.get("rounds", USUAL_ROUND_LIMIT))
        setting = options.get("field")
        self._ground = self._usual_ground() if setting is None else ground_named(system, house, setting)
        self._usual = self._draw_up({})
        self.sides, self.keys = self._usual.battle.sides, self._usual.keys

    def battle(self, *changes: Mapping[str, Any] | None, with_orders: bool = True) -> Battle:
        """Each table has keys such as `boss.max_hp`, `boss.claw.damage`, `wolf.count` and `house.wild_die`."""
        ground, changes = changed_ground(self.system, self._ground, changes, self._creatures)
        counts = self._counts(changes)
        battle, keys = self._draw_up(counts) if counts else self._usual
        edits = keys.edits(*changes)
        house = edits.house(self.house)
        creatures = tuple(edits.creature(house, place, creature) for place, creature in enumerate(battle.creatures))
        _check_targeting(creatures, self._creatures)
        has_field = ground.setting != "none" and self.system.grid is not None
        using = {
            place: usable_to_use(creatures[place], name).name for place, name in battle.using.items() if with_orders
        }
        return battle._replace(
            house=house.but(ground=None), creatures=creatures, using=using, ground=ground if has_field else None
        )

    def _usual_ground(self) -> Ground:
        if self._under_way is None:
            return self.house.ground or Ground()
        is_joined = self._under_way.round > 1 and self.system.grid
        return Ground(setting="close", apart=self.system.grid.square if is_joined and self.system.grid else None)

    def is_of_the_field(self, key: str) -> bool:
        return _is_of_the_field(key, self._creatures)

    def ground(self, *changes: Mapping[str, Any] | None) -> Ground:
        """With each distance filled in from its setting."""
        return _in_full(self.system, changed_ground(self.system, self._ground, changes, self._creatures)[0])

    def head_count(self, key: str, *changes: Mapping[str, Any] | None) -> tuple[tuple[str, ...], int] | None:
        """If a key is a `count`, whose it is, and how many of the first of them there are after these changes."""
        if not (names := tuple(self._counts([{key: 1}]))):
            return None
        usual = sum(copies for members in self._members for name, copies in members if name == names[0])
        return names, self._counts(changes).get(names[0], usual)

    def _counts(self, changes: Sequence[Mapping[str, Any] | None]) -> dict[str, int]:
        """The head counts that these changes set. They decide whom the other changes reach."""
        if "count" not in self.system.creature.fields or not self.system.creature.fields["count"].in_every_system:
            return {}
        tables = [
            {key: value for key, value in table.items() if fold(split_sign(key)[0]).endswith(".count")}
            for table in changes
            if isinstance(table, Mapping)
        ]
        if not any(tables):
            return {}
        copies = Counter[str]()
        for name, number in (member for members in self._members for member in members):
            copies[name] += number
        originals = [self._creatures[name].but(count=number) for name, number in copies.items()]
        edits = Keys(self.system, originals).edits(*tables)
        return {originals[at].name: edits.creature(self.house, at, originals[at]).count for at in edits.places}

    def _draw_up(self, counts: Mapping[str, int]) -> "_DrawnUp":
        left, sides, originals = dict(counts), [], list[str]()
        for side, members, targeting in zip(self._side_names, self._members, self._targetings, strict=True):
            start = len(originals)
            for name, copies in members:
                originals += [name] * min(left.pop(name, 0) if name in counts else copies, MOST_FIGHTERS + 1)
            if len(originals) == start:
                raise RosterError(f"The side {quoted(side)} has nobody: it has 0 copies of each creature.")
            sides.append(Side(side, range(start, len(originals)), targeting))
        if len(originals) > MOST_FIGHTERS:
            raise LimitError(f"A simulated battle holds at most {MOST_FIGHTERS} creatures.")
        names = _numbered(originals, self._creatures)
        creatures = tuple(
            self._creatures[original].but(name=name) for name, original in zip(names, originals, strict=True)
        )

        # A name may mean a side, all of a creature's copies, or one copy.
        owners: dict[str, list[int]] = {fold(name): [] for members in self._members for name, _ in members}
        for place, original in enumerate(originals):
            owners[fold(original)].append(place)
        owners = {fold(side.name): list(side.members) for side in sides} | owners
        owners |= {fold(name): [place] for place, name in enumerate(names)}
        using = {
            place: attack
            for owner, attack in self._using.items()
            for place in named(owners, owner, "The battle has no creature")
        }
        battle = Battle(self.system, self.house, creatures, tuple(sides), using, self._choose, self._round_limit)
        return _DrawnUp(self._in_order(battle, originals), Keys(self.system, creatures, groups=owners))

    def _in_order(self, battle: Battle, originals: list[str]) -> Battle:
        places = range(len(originals))
        if self._order is not None or self._under_way is None:
            return battle._replace(order=tuple(places)) if self._order == "listed" else battle
        names, turn, round, had_turn, players = self._under_way
        ranks = {name: rank for rank, name in enumerate(names)}
        order = tuple(sorted(places, key=lambda place: ranks[originals[place]]))
        now = next((place for place in order if originals[place] == turn), None)
        gone = frozenset(place for place in order if originals[place] in had_turn or place == now)
        return battle._replace(order=order, had_turn=gone, first_turn=now, first_round=round, players=players)

    def _read_sides(self, sides: Sides) -> list[tuple[str | None, Members]]:
        if isinstance(sides, str) or not isinstance(sides, Mapping | Sequence):
            raise RosterError(f"Sides are a list of lists of names, not {quoted(sides)}.")
        listed = []
        for name, side in sides.items() if isinstance(sides, Mapping) else [(None, side) for side in sides]:
            if not isinstance(side, Sequence) or not side:
                raise RosterError(f"Each side needs at least one creature. {nearest('', self._creatures)}")
            if name is None and isinstance(side, str) and "=" in side and fold(side) not in map(fold, self._creatures):
                name, side = (part.strip() for part in side.split("=", 1))
            listed.append((name and str(name), read_members(side, self._creatures)))
        return listed

    def _name_sides(self, listed: list[tuple[str | None, Members]]) -> list[str]:
        names: list[str] = []
        shared = [{self._creatures[member].side for member, _ in members} for _, members in listed]
        alone = [members[0][0] if [copies for _, copies in members] == [1] else None for _, members in listed]
        everyone = [member for _, members in listed for member, copies in members for _ in range(min(copies, 2))]
        numbered_names = iter(_numbered(everyone, self._creatures))
        for number, (given, members) in enumerate(listed):
            first, *_ = [next(numbered_names) for _, copies in members for _ in range(min(copies, 2))] or [""]
            others = {side for other, on in enumerate(shared) if other != number for side in on}
            own = next(iter(shared[number] - others), None) if len(shared[number]) == 1 else None
            if given and fold(given) in map(fold, names):
                raise RosterError(f"Two sides are called {quoted(given)}. Give each its own name.")
            names.append(given or (first if alone[number] else own) or f"side {number + 1}")
        return names


class _DrawnUp(NamedTuple):
    battle: Battle
    keys: Keys


def ground_named(system: System, house: House, setting: str) -> Ground:
    """A setting that a command names replaces the roster's whole field, unless it is the same."""
    with inside("field"):
        ground = Ground(setting=Ground.fields["setting"].kind.parse(setting))
    if ground.setting != "none":
        _check_has_distances(system)
    return house.ground if house.ground is not None and house.ground.setting == ground.setting else ground


def changed_ground(
    system: System, ground: Ground, changes: Sequence[Mapping[str, Any] | None], creatures: Collection[str]
) -> tuple[Ground, tuple[Any, ...]]:
    """The field with the changes that are to it, and the other changes."""
    others = []
    for table in changes:
        own = (
            {key: table[key] for key in table if _is_of_the_field(key, creatures)} if isinstance(table, Mapping) else {}
        )
        for key, value in own.items():
            written, sign = split_sign(key)
            with inside("field"):
                name = ground.field(written.partition(".")[2]).name
                ground = ground.but(**{name: getattr(_in_full(system, ground), name)}) if sign else ground
                ground = changed(ground, [FieldChange(name, sign, value, written)])
            if ground.setting != "none":
                _check_has_distances(system)
        others.append({key: value for key, value in table.items() if key not in own} if own and table else table)
    return ground, tuple(others)


def _is_of_the_field(key: object, creatures: Collection[str]) -> bool:
    return fold(key).startswith("field.") and "field" not in map(fold, creatures)


def _in_full(system: System, ground: Ground) -> Ground:
    if system.grid is None or ground.setting not in SETTINGS:
        return ground
    usual = SETTINGS[ground.setting]._asdict()
    return ground.but(**{name: n * system.grid.square for name, n in usual.items() if getattr(ground, name) is None})


def _check_has_distances(system: System) -> None:
    if system.grid is None:
        raise FieldError(f"{system.title} has no distances, so its battles have no field.", ("field",))


def _check_targeting(fighting: Sequence[Creature], roster: Mapping[str, Creature]) -> None:
    """A list of foes to go for first may name any creature of the roster, since not all are in every battle."""
    for creature in fighting:
        for name in split_targeting(creature.common.targeting)[0]:
            known = [*roster, *(one.name for one in fighting), *(original_name(one.name) for one in fighting)]
            if fold(name) not in map(fold, known):
                advice = nearest(name, dict.fromkeys([*known, *TARGETINGS]))
                raise FieldError(f"There is no creature {quoted(name)}. {advice}", (creature.name, "targeting"))


def option(name: str, kind: Choice | Whole, given: object) -> Any:
    with inside(name):
        return kind.parse(given)


def _optional(name: str, kind: Choice, given: object) -> Any:
    return None if given is None else option(name, kind, given)


def _targetings(given: str | Sequence[str] | None, sides: int) -> list[str | None]:
    each = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if len(each) not in (1, sides):
        raise FieldError(f"Give one for all, or one for each of the {sides} sides.", ("targeting",))
    return [_optional("targeting", Choice(*TARGETINGS), one) for one in each] * (sides // len(each))


def _by_side_field(creatures: Mapping[str, Creature]) -> list[tuple[str | None, Members]]:
    sides: dict[str, tuple[str | None, Members]] = {}
    for name, creature in creatures.items():
        if creature.side:
            sides.setdefault(fold(creature.side), (creature.side, []))[1].append((name, creature.common.count))
    if sides and (sideless := [name for name, one in creatures.items() if not one.side and one.common.count]):
        raise RosterError(f"{sideless[0]} has no `side`. Give it one, or name each side's creatures.")
    return list(sides.values())


def _numbered(originals: list[str], taken: Mapping[str, Creature]) -> list[str]:
    """A name for each. One that comes twice is numbered, as in a tracked fight."""
    repeated = [name for name, times in Counter(originals).items() if times > 1]
    in_use = set(map(fold, taken)) if repeated else set()
    copies = {name: numbered(name, lambda copy: fold(copy) in in_use) for name in repeated}
    return [next(copies[name]) if name in copies else name for name in originals]
