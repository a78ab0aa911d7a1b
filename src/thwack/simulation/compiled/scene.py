"""The turn, played once on a scene that writes down what it does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, Generic, Self, TypeVar

from thwack.engine import Attack, Creature, Effect, Grid, House, System
from thwack.engine.batch.column import Column
from thwack.engine.recording.text import ARGUMENTS, Function, Lines, by_number, conjuncts
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn.limits import Use
from thwack.engine.turn.scene import Pick, Scene
from thwack.engine.turn.status import Test, WhichEffects
from thwack.engine.turn.targets import EVERYONE, is_standing
from thwack.simulation import streams
from thwack.simulation.compiled import rules
from thwack.simulation.compiled.kinds import Kind
from thwack.simulation.compiled.memory import NUMBER
from thwack.simulation.compiled.picked import Picked, Room
from thwack.simulation.compiled.rules import RuleRecorder
from thwack.simulation.compiled.status import InMemory, Roles

S = TypeVar("S", bound="RecordedScene")

SWAP = "(local.get $a)(local.get $b)(local.set $a)(local.set $b)"
USUAL_ATTACKS_IN_AN_ACTION = 8
OF_TACTICS = ("first_count", "is_weakest", "is_nearest", "is_content_with_any", "by_lot", "picks_foes_by_lot")


class _TacticsInMemory:
    def __init__(self, recorder: RuleRecorder) -> None:
        self._recorder = recorder
        vars(self).update({name: recorder.of_creature(name, "a") for name in OF_TACTICS})

    def priority(self, foe: InMemory) -> Any:
        table = f"(i32.load offset={self._recorder.memory.addresses['priorities']} (local.get $a))"
        return self._recorder.reading(f"(i64.load (i32.add {table} (local.get ${foe.role})))", 0, 999)


class RecordedScene(Scene):
    """Its actor is of one kind. Whatever it hands back has lines of its own, inside these."""

    def __init__(
        self, recorder: RuleRecorder, function: Function, kind: Kind, targets: Sequence[Kind], grid: Grid | None
    ) -> None:
        self.recorder, self._function, self._kind, self._targets, self.grid = recorder, function, kind, targets, grid
        self._lines: Lines = []
        self._changed: list[bool] | None = None
        """While a use is being judged, whether it may have changed the actor, and its target."""
        self._room = Room()

    @classmethod
    def function_for(
        cls,
        recorder: RuleRecorder,
        kind: Kind,
        targets: Sequence[Kind],
        grid: Grid | None,
        part: Callable[..., None],
        *args: Any,
    ) -> str:
        key = ("part", kind.number, *(one.number for one in targets), grid is None, recorder.key_of(part, *args))
        if (name := recorder.parts.get(key)) is not None:
            recorder.called.add(name)
            return name
        function = recorder.named_function()
        recorder.parts[key] = function.name  # It has its name before it is written, as it may come to call itself.
        scene = cls(recorder, function, kind, targets, grid)
        part(scene, *args)
        function.needs_its_own_variables = scene._room.size > 0
        function.finished(scene._room.kept_during(scene._lines, recorder))
        if function.name in recorder.called:
            recorder.functions.append(function)
        else:
            recorder.parts[key] = recorder.keep(function)
        return recorder.parts[key]

    # What is the same in every fight

    @property
    def system(self) -> System:
        system: System = self.recorder.system
        return system

    @property
    def house(self) -> House:
        return self.recorder.house

    @property
    def actor(self) -> Creature:
        return self._kind.sample

    @property
    def tactics(self) -> Any:
        return _TacticsInMemory(self.recorder)

    @property
    def legendary(self) -> Sequence[Creature]:
        return [kind.sample for kind in self.roles.kinds_in("legendary")]

    @property
    def roles(self) -> Roles:
        return Roles(self.recorder, self._kind, self._targets, self.grid)

    def effects(self) -> Iterable[Effect]:
        return self.recorder.possible.effects_on(self._kind.number)

    def has_conditional_features(self) -> bool:
        return bool(self.recorder.auras_near(self._kind)) or super().has_conditional_features()

    def foe_has(self, *moments: str) -> bool:
        return bool(self._kinds_with(moments))

    def _kinds_with(self, moments: Sequence[str]) -> list[Kind]:
        def has_one(kind: Kind) -> bool:
            features = (*kind.sample.held_features.values(), *self.recorder.possible.effects_on(kind.number))
            return any(moment in feature.common.moments for feature in features for moment in moments)

        return list(filter(has_one, self.roles.kinds_in("foes")))

    # Narrowing

    def status(self) -> InMemory:
        return self.roles.status_of("a", "self")

    def _number(self, value: Any) -> str:
        return self._function.number(value, {}, self._lines)

    def _inner(self, **changes: Any) -> Self:
        scene = copy(self)
        vars(scene).update(changes, _lines=[])
        return scene

    def _if(self, flag: Any, before: str = "", after: str = "", **changes: Any) -> Self | None:
        if type(flag) is not Column and not flag:
            return None
        scene, scope, tests = self._inner(**changes), dict[int, str](), conjuncts(flag)
        for test in tests:
            self._lines.append(f"(if {self._function.flag(test, scope, self._lines)} (then")
        self._lines += [before, scene._lines, after, "))" * len(tests)]
        return scene

    def where(self, test: Test, *args: Any) -> Self | None:
        return self._if(test(self.status(), *args))

    def as_long_as(self, test: Test) -> Iterator[Self]:
        scene, looping = self._inner(), list[Any]()
        flag = self._function.flag(test(self.status()), {}, looping)
        self._lines += ["(loop", looping, f"(if {flag} (then", scene._lines, "(br 1))))"]
        yield scene

    def part(self, label: object) -> Self:
        return self

    def each_tactic(self, costs: tuple[str, ...]) -> Iterator[tuple[Self, Tactic, Use]]:
        """Its tactics are a list in memory, of places among the entries that it may have, ending in -1."""
        at, entries = self._function.variable("i32"), self._kind.entries
        scenes = [self._inner(_targets=()) for _ in entries]
        if any(use.cost in costs for _, use in entries):
            entry = f"(i64.load (local.get {at}))"
            self._lines += [
                f"(local.set {at} (i32.load offset={self.recorder.memory.addresses['entries']} (local.get $a)))",
                f"(loop (if (i64.ge_s {entry} (i64.const 0)) (then",
                by_number(entry, [scene._lines for scene in scenes]),
                f"(local.set {at} (i32.add (local.get {at}) (i32.const {NUMBER})))(br 1))))",
            ]
        return ((scene, *entry) for scene, entry in zip(scenes, entries, strict=True) if entry[1].cost in costs)

    def choose(self, pick: Pick) -> Iterable[Self]:
        return _Aimed(self, pick, self.roles.kinds_in(pick.group))

    def foes_with(self, moment: str) -> Iterable[Self]:
        return _Aimed(self, Pick("foes", is_standing, most=EVERYONE, by_name=True), self._kinds_with([moment]))

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> Iterable[Self]:
        possible, own = self.recorder.possible, self._kind.number

        def may_be_borne(effect: Effect) -> bool:
            return which(effect) and (not from_actor or own in possible.givers[effect.name])

        kinds = [
            kind for kind in self.roles.kinds_in("everyone") if any(map(may_be_borne, possible.effects_on(kind.number)))
        ]
        if not kinds:
            return ()
        target, looping = self._function.variable("i32"), self._inner()
        self._lines += [
            f"(local.set {target} (local.get $b))",
            self.recorder.for_each_of(self.recorder.members("everyone", False), self._function, looping._lines, "b"),
            f"(local.set $b (local.get {target}))",
        ]
        borne = self.recorder.bears("b", kinds, may_be_borne, self.recorder.identity("a") if from_actor else None)
        return filter(None, [looping._if(borne, _targets=kinds)])

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        """Most targets fail the test, so it comes before finding out which kind this one is."""

        def passes(*kinds: Kind) -> Any:
            return test(InMemory(self.roles, "b", kinds, is_the_actor=True))

        kinds = [kind for kind in self._targets if passes(kind) is not False]
        if kinds and (passing := self._if(passes(*self._targets), _targets=kinds)):
            scenes = {kind.number: self._inner(_kind=kind, _targets=[self._kind]) for kind in kinds}
            passing._by_target(lambda kind: [SWAP, scenes[kind.number]._lines, SWAP])
            yield from scenes.values()

    # Acting

    def call(self, part: Callable[..., None], *args: Any) -> None:
        """It is written for any target among the foes, or the friends, so that one function serves for all of them."""
        cast, side = self.recorder.cast, self._kind.side
        groups = sorted({target.side != side for target in self._targets})
        targets = [kind for are_foes in groups for kind in cast.others(self._kind, foes=are_foes)]
        name = self.function_for(self.recorder, self._kind, targets, self.grid, part, *args)
        self._lines.append(f"(call {name} {ARGUMENTS}){self._stop_if_over()}")

    def _stop_if_over(self) -> str:
        return f"(if (i32.load (i32.const {self.recorder.memory.addresses['is_over']})) (then (return)))"

    def all_at_once(self, targets: Iterable[Self], use_on: Callable[[Self], None], *, several: bool) -> Iterable[Self]:
        changed = [False, False]
        if several:
            self._number(self.recorder.measure(streams.start_sharing))
        for aimed in targets:
            if several:
                aimed._number(self.recorder.measure(streams.next_target))
            aimed._changed = changed
            use_on(aimed)
        if several:
            self._lines.append(f"(i64.store (i32.const {self.recorder.memory.addresses['sharing']}) (i64.const 0))")
        for aimed in targets if changed[1] else ():
            aimed._update_target()
        self._update(actor=changed[0])
        return targets

    def _update(self, *, actor: bool = False) -> None:
        if actor:
            self._lines.append(f"(call {self.recorder.update_function(self._kind)} {ARGUMENTS})")
        self._lines.append(self._stop_if_over())

    def _update_target(self) -> None:
        self._by_target(lambda kind: f"(call {self.recorder.update_function(kind)} (local.get $b)(local.get $a))")

    def _by_target(self, text_for: Callable[[Kind], str | Lines]) -> None:
        texts = {kind.number: text_for(kind) for kind in self._targets}
        first = next(iter(texts.values()), "")
        if all(text is first or (type(text) is str and text == first) for text in texts.values()):
            self._lines.append(first)
        else:
            cases = [texts.get(number, "") for number in range(max(texts) + 1)]
            self._lines.append(by_number(self._number(self.recorder.of_creature("kind", "b")), cases))

    def play(self, rule: Callable[..., Creature], *args: Any) -> None:
        self._play_on_actor(rules.on_actor, rule, args)

    def suffer(self, effect: str, rule: Callable[..., Creature], *args: Any) -> None:
        self._play_on_actor(rules.suffering, effect, rule, args)

    def _play_on_actor(self, rule: Callable[..., Any], *args: Any) -> None:
        name, (changes,) = self.recorder.rule_function([self._kind], rule, *args)
        self._lines.append(f"(call {name} {ARGUMENTS})")
        self._update(actor=changes)

    def _play_on_two(self, rule: Callable[..., Any], *args: Any) -> None:
        changed = self._changed or [False, False]

        def calling(kind: Kind) -> str:
            if rule is rules.striking and kind.side == self._kind.side not in self.recorder.possible.heedless_sides:
                text: str = self.recorder.once("a friend", partial(self.recorder.give_up, "it strikes a friend"))
                return text
            name, changes = self.recorder.rule_function([self._kind, kind], rule, *args)
            changed[:] = [so_far or now for so_far, now in zip(changed, changes, strict=True)]
            return f"(call {name} {ARGUMENTS})"

        self._by_target(calling)
        if self._changed is None:
            if changed[1]:
                self._update_target()
            self._update(actor=changed[0])

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        self._play_on_two(rules.on_target, rule, args)

    def play_on_both(self, rule: Callable[..., tuple[Creature, Creature]], *args: Any) -> None:
        self._play_on_two(rules.on_both, rule, args)

    def strike(self, attack: Attack) -> None:
        """What it is a part of is left in memory, so that one recording serves a multiattack and a reaction too."""
        recorder, at = self.recorder, self.recorder.memory.addresses
        self._add_one(f"(i32.const {at['attacks']})")
        for name in ("one_of", "by_reaction"):
            self._lines.append(f"(i64.store (i32.const {at[name]}) (i64.const {getattr(attack, name):d}))")
        one_of = recorder.of_arena("one_of", 1, max(attack.one_of, USUAL_ATTACKS_IN_AN_ACTION))
        by_reaction = recorder.of_arena("by_reaction", 0, 1) == 1
        self._play_on_two(rules.striking, attack.but(one_of=one_of, by_reaction=by_reaction))

    def _add_one(self, address: str) -> None:
        self._lines.append(f"(i64.store {address} (i64.add (i64.load {address}) (i64.const 1)))")

    def do(self, change: Callable[..., Any], *args: Any) -> None:
        self._number(change(self.status(), self.roles.status_of("b", "target"), *args))

    def use_up(self, change: Callable[..., Mapping[str, Any]], *args: Any) -> None:
        recorder, layout = self.recorder, self.recorder.layouts[self._kind.number]
        for key, value in (changed := change(self.status(), *args)).items():
            if key in layout.used:
                self._lines.append(
                    f"(i64.store offset={recorder.memory.slot(('used', key))} (local.get $a) {self._number(value)})"
                )
            elif type(value) is Column or value:
                recorder.possible.may_use(self._kind.number, key)
        if recorder.changes_status(self._kind, [("used", key) for key in changed if key in layout.used]):
            self._update(actor=True)

    def close_turn(self) -> None:
        self._lines.append(f"(i64.store (i32.const {self.recorder.memory.addresses['turn']}) (i64.const -1))")

    def pay(self, use: Use) -> None:
        super().pay(use)
        if use.usable.common.recharge:
            self._add_one(f"offset={self.recorder.memory.slot(('times', use.usable.name))} (local.get $a)")


class _Aimed(Generic[S]):
    """A scene with a target for each that is picked. Each time that it is gone through, a loop over them is written."""

    def __init__(self, scene: S, pick: Pick, kinds: Sequence[Kind]) -> None:
        recorder, role = scene.recorder, {"self": "a", "target": "b"}.get(pick.group, "c")
        candidate = InMemory(scene.roles, role, kinds)
        is_of_a_kind = kinds == scene.roles.kinds_in(pick.group) or recorder.is_one_of(role, kinds)
        eligible = bool(kinds) and is_of_a_kind & pick.eligible(candidate)
        self._scene, self._kinds = scene, () if eligible is False else kinds
        self._picked = picked = Picked(recorder, scene._function, scene._room)
        if not self._kinds:
            return
        if role == "c":
            scene._lines += picked.taking_the_best(pick, eligible, pick.rank(candidate) if pick.rank else 0)
        else:
            scene._lines += picked.taking(role, eligible)

    def __iter__(self) -> Iterator[S]:
        if self._kinds:
            aimed = self._scene._inner(_targets=self._kinds)
            self._scene._lines += self._picked.with_each_as_the_target(aimed._lines)
            yield aimed
