"""What the turn asks about a creature, answered from a compiled battle's memory."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from thwack.engine import Creature, Grid
from thwack.engine.field import squares
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.table import FAR, Identity, StatusName, is_sustained
from thwack.engine.turn.status import Status, Test, WhichEffects
from thwack.simulation.arena import STATUS_FIELDS
from thwack.simulation.compiled import reading
from thwack.simulation.compiled.kinds import Kind


class Roles(NamedTuple):
    """The kind that is acting, and those that its target may be of."""

    recorder: reading.ArenaReader
    actor: Kind
    targets: Sequence[Kind]
    grid: Grid | None

    def kinds_in(self, group: str) -> Sequence[Kind]:
        cast = self.recorder.cast
        if group in ("self", "target"):
            return [self.actor] if group == "self" else self.targets
        if group in ("everyone", "legendary"):
            return [
                kind
                for number in self.actor.met
                if (kind := cast.kinds[number]).sample.common.legendary or group == "everyone"
            ]
        return [kind for kind in cast.others(self.actor, foes=group == "foes") if not kind.sample.common.scenery]

    def status_of(self, role: str, group: str) -> "InMemory":
        return InMemory(self, role, self.kinds_in(group))


class InMemory(Status):
    """The creature in one role, which is of one of some kinds."""

    def __init__(self, roles: Roles, role: str, kinds: Sequence[Kind], *, is_the_actor: bool = False) -> None:
        self._roles, self._recorder, self.role, self.kinds = roles, roles.recorder, role, kinds
        self.grid, self.identity = roles.grid, roles.recorder.identity(role)
        self.is_actor = is_the_actor or role == "a" or self.identity == roles.recorder.identity("a")

    def __getattr__(self, name: str) -> Any:
        if name not in STATUS_FIELDS:
            raise AttributeError(name)
        return self._recorder.of_creature(name, self.role)

    @property
    def chooser(self) -> Status:
        return self._roles.status_of("a", "self")

    @property
    def has_turn(self) -> Any:
        return self._recorder.around.whose_turn() == self.identity

    @property
    def this_turn(self) -> Any:
        return self._recorder.around.this_turn()

    @property
    def round(self) -> Any:
        return self._recorder.around.this_round()

    @property
    def has_foe(self) -> Any:
        return self._recorder.of_arena("is_tending", 0, 1) == 0

    @property
    def sustaining(self) -> Any:
        return self.holds_up(is_sustained)

    @property
    def moved(self) -> Any:
        if (grid := self._recorder.grid) is None:
            return FAR * (self.round == 1)
        return self.measure(squares.moved, self.identity) * grid.square

    def used(self, key: str) -> Any:
        layouts = [layout for kind in self.kinds if key in (layout := self._recorder.layouts[kind.number]).used]
        lows, highs = zip(*(layout.bounds_of_used(key) for layout in layouts), (0, 0), strict=True)
        return self._recorder.slot(("used", key), self.role, min(lows), max(highs)) if layouts else 0

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        return self._recorder.bears(self.role, self.kinds, which, source)

    def holds_up(self, which: WhichEffects) -> Any:
        return self._by_kind(lambda kind: self._recorder.holds_up(self.role, kind, which))

    def count(self, group: str, status_name: StatusName) -> Any:
        return reading.count(self._recorder, self.role, group, status_name)

    def any_of(self, group: str, test: Test) -> Any:
        recorder = self._recorder
        passes = test(self._roles.status_of("c", group))
        return recorder.over(group, self.role, passes, is_any=True)

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        return self._by_kind(lambda kind: self._recorder.ask_of(self.role, kind, question, *args))

    def _by_kind(self, flag_of: Callable[[Kind], Any]) -> Any:
        flags, recorder = [flag_of(kind) for kind in self.kinds], self._recorder
        if all(flag is flags[0] for flag in flags):
            return flags[0] if flags else False
        joined: Any = False
        for kind, flag in zip(self.kinds, flags, strict=True):
            joined = joined | (recorder.of_creature("kind", self.role) == kind.number) & flag
        return joined

    def says(self, word: str, used: Usable | None, other: Status | None) -> Any:
        recorder, (kind,) = self._recorder, self.kinds
        own = recorder.layouts[kind.number].creature("a")
        if not isinstance(other, InMemory):
            is_known = recorder.ask_of("a", kind, _knows, word, used, None)
            return None if is_known is False else recorder.ask_of("a", kind, _meets, word, used, None)
        if not any(recorder.ask_of("c", its, _is_known_of, own, word, used) is not False for its in other.kinds):
            return None
        return other.ask(_is_met_by, own, word, used)

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._recorder.measure(function, *args)

    def has_ally_near(self, other: Status) -> Any:
        if self._recorder.grid is None:
            return super().has_ally_near(other)
        return self.measure(squares.has_ally_near, self.identity, other.identity)


def _knows(creature: Creature, word: str, used: Usable | None, other: Creature | None) -> bool:
    return creature.meets(word, used, other) is not None


def _meets(creature: Creature, word: str, used: Usable | None, other: Creature | None) -> Any:
    return False if (answer := creature.meets(word, used, other)) is None else answer


def _is_known_of(other: Creature, creature: Creature, word: str, used: Usable | None) -> bool:
    return _knows(creature, word, used, other)


def _is_met_by(other: Creature, creature: Creature, word: str, used: Usable | None) -> Any:
    return _meets(creature, word, used, other)
