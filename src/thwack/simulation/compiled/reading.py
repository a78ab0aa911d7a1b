"""Reading a compiled battle's memory: each answer is a column, which stands for the number in every fight."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from thwack.engine import Creature, Effect, is_false
from thwack.engine.batch.column import Column
from thwack.engine.field import squares
from thwack.engine.recording.recorder import Recorder
from thwack.engine.recording.text import Function, Lines
from thwack.engine.recording.translating import name_of
from thwack.engine.rules.table import NOBODY, StatusName
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.features import features_of, is_an_aura, is_chosen_by, without_overlaps
from thwack.engine.turn.ranges import OnAField
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.status import WhichEffects
from thwack.simulation.arena import GROUPS, LISTS_OF_LISTS
from thwack.simulation.compiled.creatures import Layout, Slot
from thwack.simulation.compiled.kinds import Cast, Kind, NumberPath
from thwack.simulation.compiled.memory import NUMBER, Memory
from thwack.simulation.compiled.possibilities import LARGEST_STATE, Possibilities
from thwack.simulation.luck import Tables

COUNTS = ("first_count", "left", "full", "hurt_at", "entries", "priorities", "never_used", "round")


class ArenaReader(Recorder):
    def __init__(
        self, cast: Cast, possible: Possibilities, data: Sequence[Collection[NumberPath]], capacity: int, exact: bool
    ) -> None:
        super().__init__(cast.plans[0].battle.house, possible.rule_needs, exact_bounds=exact)
        self.cast, self.possible, self.data, self.capacity = cast, possible, data, capacity
        self.grid, self.memory, self.tables = cast.plans[0].grid, Memory(capacity), Tables()
        self.translated: set[Callable[..., Any]] = set()
        self._identities: dict[int, tuple[str, Kind]] = {}
        self._functions: dict[Any, Any] = {}
        self.around = _Around(self)
        self.layouts = [Layout(self, kind) for kind in cast.kinds]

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

    def members(self, group: str, by_name: Any = True) -> Any:
        """The address of the list of one of the actor's groups, by name or else as listed."""
        named, listed = (self.of_creature(name, "a") for name in (GROUPS[group], f"{GROUPS[group]}_as_listed"))
        return self.either(by_name, named, listed) if type(by_name) is Column else named if by_name else listed

    def for_each_of(self, members: Any, function: Function, body: Lines, role: str = "c") -> Lines:
        """A loop in which a role is each of them in turn."""
        at, place, lines = function.variable("i32"), function.variable("i32"), list[Any]()
        lines.append(f"(local.set {at} (i32.wrap_i64 {function.number(members, {}, lines)}))")
        there_is_one = f"(i32.ge_s (local.tee {place} (i32.load (local.get {at}))) (i32.const 0))"
        return [
            *lines,
            f"(if {there_is_one} (then (loop (local.set ${role} (i32.shl (local.get {place}) (i32.const 3)))",
            body,
            f"(local.set {at} (i32.add (local.get {at}) (i32.const {NUMBER})))(br_if 0 {there_is_one}))))",
        ]

    def over(self, group: str, role: str, number: Any, *, is_any: bool) -> Any:
        """The sum of a number about the actor, which is `role`, and each of a group, or whether it is true of any."""
        if type(number) is not Column and not number:
            return False if is_any else 0
        if group == "allies":
            is_another = self.identity("c") != self.identity("a")
            group, number = "side", is_another & number if is_any else is_another * number

        def write() -> str:
            with self.new_function() as function:
                total, body = function.variable(), list[Any]()
                if is_any:
                    body.append(f"(if {function.flag(number, {}, body)} (then (return (i64.const 1))))")
                else:
                    body.append(
                        f"(local.set {total} (i64.add (local.get {total}) {function.number(number, {}, body)}))"
                    )
                function.needs_its_own_variables = True
                lines = [self.for_each_of(self.members(group), function, body), f"(local.get {total})"]
                self.functions.append(function.finished(lines, 1))
                return function.name

        name = self.once(("over", group, self.key_of(number), is_any), write)
        return self.result_of(
            name, [f"(local.get ${role})(local.get $b)"], 0, 1 if is_any else self.capacity, flag=is_any
        )

    def status_field(self, name: str, role: str) -> Any:
        if name == "down":
            return self.of_creature("alive", role) & is_false(self.of_creature("standing", role))
        if name == "hurt":
            is_low = self.of_creature("left", role) <= self.of_creature("hurt_at", role)
            return self.of_creature("alive", role) & is_low
        return self.of_creature(name, role)

    def bears(self, role: str, kinds: Iterable[Kind], which: WhichEffects, source: Any = None) -> Any:
        """An effect's slots are the same for every kind, so this need not know which it is."""
        borne: Any = False
        seen = {
            (name, variant)
            for kind in kinds
            for name, own in self.layouts[kind.number].effects.items()
            for variant in own
        }
        for name, variant in sorted(seen):
            if which(self.possible.variants[name][variant - 1]):
                for place in range(self.possible.sources[name]):
                    its, its_source = (self.slot(("effect", name, place, part), role, NOBODY, 1_000) for part in (0, 2))
                    borne = borne | ((its == variant) & (source is None or its_source == source))
        return borne

    def holds_up(self, role: str, kind: Kind, which: WhichEffects) -> Any:
        def is_given(effect: Effect) -> bool:
            return kind.number in self.possible.givers[effect.name] and which(effect)

        def work_out() -> Any:
            everyone = [self.cast.kinds[number] for number in kind.met]
            return self.over("everyone", role, self.bears("c", everyone, is_given, self.identity("a")), is_any=True)

        return self.once(("holds up", role, kind.number, which), work_out)

    def ask_of(self, role: str, kind: Kind, question: Callable[..., Any], *args: Any) -> Any:
        """`question(creature, *args)`, where the turn cannot branch."""
        creature = self.layouts[kind.number].creature("a" if role == "a" else "b")
        key = ("ask", creature.battle_place.worked_out, self.key_of(question, *args))
        answer = self.once(key, lambda: self.answer(lambda: question(creature, *args)))
        return self.as_seen_from(answer, "(local.get $a)(local.get $c)") if role == "c" else answer

    def as_seen_from(self, number: Any, arguments: str) -> Any:
        """A number about the actor and its target, for two others."""
        if type(number) is not Column:
            return number

        return self.result_of(self.function_giving(number), [arguments], number.low, number.high, flag=number.flag)

    def function_giving(self, number: Any) -> str:
        def write() -> str:
            with self.new_function() as function:
                lines: Lines = []
                lines.append(function.number(number, {}, lines))
                self.functions.append(function.finished(lines, 1))
                return function.name

        name: str = self.once(("number", self.key_of(number)), write)
        return name

    def auras_near(self, kind: Kind) -> list[tuple[Kind, Effect]]:
        return [
            (bearer, aura)
            for bearer in (self.cast.kinds[number] for number in kind.met)
            for aura in (*bearer.sample.held_features.values(), *self.possible.effects_on(bearer.number))
            if is_an_aura(aura) and (aura.common.on == "allies") == (bearer.side == kind.side)
        ]


class _Around(OnAField):
    def __init__(self, recorder: ArenaReader) -> None:
        self._recorder, self.grid = recorder, recorder.grid
        self.has_auras = any(map(recorder.auras_near, recorder.cast.kinds))

    def this_round(self) -> Any:
        return self._recorder.of_arena("round", 1, 2**20)

    def whose_turn(self) -> Any:
        return self._recorder.of_arena("turn", NOBODY, self._recorder.capacity)

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._recorder.measure(function, *args)

    def count(self, creature: Creature, group: str, status_name: StatusName) -> Any:
        found = self._recorder.role_of(creature)
        return 0 if found is None else count(self._recorder, found[0], group, status_name)

    def has_foe(self, creature: Creature) -> Any:
        return self._recorder.of_arena("is_tending", 0, 1) == 0

    def holds_up(self, creature: Creature, which: WhichEffects) -> Any:
        found = self._recorder.role_of(creature)
        return found is not None and self._recorder.holds_up(*found, which)

    def auras_on(self, creature: Creature) -> Any:
        recorder = self._recorder
        if (found := recorder.role_of(creature)) is None:
            return ()
        role, kind = found

        def reaches(bearer: Kind, aura: Effect) -> Any:
            has_it = (recorder.of_creature("kind", "c") == bearer.number) & recorder.of_creature("able", "c")
            near = has_it & recorder.ask_of("c", bearer, _has_aura, aura)
            if self.grid:
                away = recorder.measure(squares.gap, recorder.identity("c"), recorder.identity("a"))
                near = near & (away <= (aura.common.aura or 0) // self.grid.square)
            return recorder.over("everyone", role, near, is_any=True)

        return recorder.once(
            ("auras", role, kind.number),
            lambda: without_overlaps([(aura, reaches(bearer, aura)) for bearer, aura in recorder.auras_near(kind)]),
        )

    def allows(self, owner: Creature, feature: Effect, situation: Situation) -> Any:
        if (found := self._recorder.role_of(owner)) is None:
            return False
        role, kind = found
        own = Tactics(held_back=kind.plan.held_back[kind.first])
        allowed = is_chosen_by(own, feature, situation)
        if feature.name not in (optional := kind.plan.optional_features(kind.first)):
            return allowed
        return allowed & (self._recorder.of_creature("never_used", role) // 2 ** optional.index(feature.name) % 2 == 0)


def count(recorder: ArenaReader, role: str, group: str, status_name: str) -> Any:
    def work_out() -> Any:
        return recorder.over(group, role, recorder.status_field(status_name, "c"), is_any=False)

    return recorder.once(("count", role, group, status_name), work_out)


def _has_aura(creature: Creature, aura: Effect) -> Any:
    return sum(counts for its, counts in features_of(creature, is_an_aura) if its is aura or its == aura) > 0
