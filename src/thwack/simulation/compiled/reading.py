"""What a recorded rule or turn asks about the others in its battle, such as whether an ally is down."""

from collections.abc import Callable, Iterable
from typing import Any

from thwack.engine import Creature, Effect, is_false
from thwack.engine.batch.column import Column
from thwack.engine.field import squares
from thwack.engine.recording.text import Function, Lines
from thwack.engine.rules.table import NOBODY, StatusName
from thwack.engine.turn.conditions import Situation
from thwack.engine.turn.features import features_of, is_an_aura, is_chosen_by, without_overlaps
from thwack.engine.turn.ranges import OnAField
from thwack.engine.turn.scene import Tactics
from thwack.engine.turn.status import WhichEffects
from thwack.simulation.arena import GROUPS
from thwack.simulation.compiled.creatures import Layout
from thwack.simulation.compiled.kinds import Kind
from thwack.simulation.compiled.memory import NUMBER, MemoryReader


class ArenaReader(MemoryReader):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.around = _Around(self)
        self.layouts = [Layout(self, kind) for kind in self.cast.kinds]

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
