"""Where a compiled battle keeps its numbers, and reading them.

Each has 8 bytes, and a list has one for each place. A list of lists holds the address of each, and each
ends in -1.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from thwack.engine import Creature, Effect
from thwack.engine.field import squares
from thwack.engine.recording.recorder import Recorder
from thwack.engine.recording.translating import name_of
from thwack.engine.turn.features import is_an_aura
from thwack.simulation.arena import DECLARED, LASTING, LENGTHS, LISTS_OF_LISTS
from thwack.simulation.compiled.kinds import Cast, Kind, NumberPath
from thwack.simulation.compiled.possibilities import LARGEST_STATE, Possibilities
from thwack.simulation.luck import Tables

NUMBER = 8
COUNTS = ("first_count", "left", "full", "hurt_at", "entries", "priorities", "never_used", "round")

Slot = tuple[Any, ...]
"""Names one thing that each creature has, such as `("state", "hp")`."""


class Memory:
    """What lasts comes first. Then the image, copied in afresh for each encounter, which ends in the slots.

    The long lists go after all that, since a low address takes fewer instructions.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity, self.addresses, self.end = capacity, dict[str, int](), NUMBER
        for name in (*LASTING, "streams"):
            self._add(name)
        self.image = self.end
        for name in DECLARED:
            if name not in self.addresses and name not in LENGTHS:
                self._add(name)
        self.first_slot = self.end
        self.slots: dict[Slot, int] = {}

    def _add(self, name: str) -> None:
        self.addresses[name] = self.reserve(1 if DECLARED[name] is int else LENGTHS.get(name, self.capacity))

    def reserve(self, numbers: int) -> int:
        self.end += numbers * NUMBER
        return self.end - numbers * NUMBER

    def slot(self, slot: Slot) -> int:
        """The address of the first creature's. Every kind uses the same one for the same thing."""
        if slot not in self.slots:
            self.slots[slot] = self.reserve(self.capacity)
        return self.slots[slot]


class MemoryReader(Recorder):
    """Each answer is a column, which stands for the number in every fight."""

    def __init__(
        self, cast: Cast, possible: Possibilities, data: Sequence[Collection[NumberPath]], capacity: int, exact: bool
    ) -> None:
        super().__init__(cast.plans[0].battle.house, possible.rule_needs, exact_bounds=exact)
        self.cast, self.possible, self.data, self.capacity = cast, possible, data, capacity
        self.grid, self.memory, self.tables = cast.plans[0].grid, Memory(capacity), Tables()
        self.translated: set[Callable[..., Any]] = set()
        self._identities: dict[int, tuple[str, Kind]] = {}
        self._functions: dict[Any, Any] = {}

    def slot(self, slot: Slot, role: str, low: int, high: int, *, flag: bool = False) -> Any:
        return self.reading(f"(i64.load offset={self.memory.slot(slot)} (local.get ${role}))", low, high, flag=flag)

    def of_creature(self, name: str, role: str) -> Any:
        """One of the arena's lists."""
        text = f"(i64.load offset={self.memory.addresses[name]} (local.get ${role}))"
        if name in COUNTS or name in LISTS_OF_LISTS:
            return self.reading(text, -LARGEST_STATE, LARGEST_STATE)
        is_flag = name not in ("side", "kind")
        return self.reading(text, 0, 1 if is_flag else self.capacity + len(self.cast.kinds), flag=is_flag)

    def of_arena(self, name: str, low: int, high: int) -> Any:
        return self.reading(f"(i64.load (i32.const {self.memory.addresses[name]}))", low, high)

    def identity(self, role: str, kind: Kind | None = None) -> Any:
        """A column of its own for each kind, so that it says whose it is."""
        text = f"(i64.extend_i32_u (i32.shr_u (local.get ${role}) (i32.const 3)))" + " " * (
            kind.number + 1 if kind else 0
        )
        column = self.reading(f"(i64.or {text} (i64.const 0))", 0, self.capacity - 1)
        if kind:
            self._identities[id(column)] = role, kind
        return column

    def is_one_of(self, role: str, kinds: Iterable[Kind]) -> Any:
        return sum(self.of_creature("kind", role) == kind.number for kind in kinds) > 0

    def role_of(self, creature: Creature) -> tuple[str, Kind] | None:
        """None for one that is not in the battle, such as the attacker that stands in for a hazard."""
        return self._identities.get(id(creature.battle_place))

    def kind_of(self, identity: Any) -> int | None:
        return found[1].number if (found := self._identities.get(id(identity))) else None

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        self.translated.add(function)
        is_flag = function.__annotations__["return"] is bool
        return self.result_of(name_of(function), args, 0, 1 if is_flag else squares.FAR, flag=is_flag)

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._functions:
            self._functions[key] = make()
        return self._functions[key]

    def key_of(self, *values: Any) -> Any:
        return self.structures.shape_of(list(values), [])

    def auras_near(self, kind: Kind) -> list[tuple[Kind, Effect]]:
        return [
            (bearer, aura)
            for bearer in (self.cast.kinds[number] for number in kind.met)
            for aura in (*bearer.sample.held_features.values(), *self.possible.effects_on(bearer.number))
            if is_an_aura(aura) and (aura.common.on == "allies") == (bearer.side == kind.side)
        ]
