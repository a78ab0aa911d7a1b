"""Recording a battle's rules: each is a function that reads creatures from memory, rolls, and writes them back."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from thwack.engine import Attack, Creature, RollRequest, Table
from thwack.engine.batch.column import Column
from thwack.engine.field import squares
from thwack.engine.recording.inlining import whole_text
from thwack.engine.recording.paths import Node, Write
from thwack.engine.recording.text import Function, Lines, Scope, calling
from thwack.engine.recording.translating import name_of
from thwack.engine.rules.table import NOBODY
from thwack.engine.turn.harm import harm_done_by
from thwack.engine.turn.moments import strike
from thwack.simulation import rounds
from thwack.simulation.arena import status_fields_on
from thwack.simulation.compiled.kinds import Kind
from thwack.simulation.compiled.memory import Slot
from thwack.simulation.compiled.reading import ArenaReader
from thwack.simulation.luck import Thrower, stream_of

FIRST_STRIKES = 50
"""These record the steps that later ones share, so they would make a battle seem larger than it is."""
ROLES = ("a", "b", "c")
"""The actor, its target, and a candidate in a loop. Each is a variable that holds 8 times a creature's place."""


class RuleRecorder(ArenaReader):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.parts: dict[Any, str] = {}
        """The function for each part of the turn."""
        self.called: set[str] = set()
        """Those that were asked for again, and so must keep their names."""
        self._strikes = 0

    # Rolls

    def _roll(self, name: str, dice: RollRequest[Any]) -> Any:
        return _RecordedThrower(self, stream_of(self.system, name, for_the_record=bool(self.within))).result(dice)

    def give_up(self, reason: str) -> str:
        self.reasons.append(reason)
        address = self.memory.addresses["reason"]
        return f"(i64.store (i32.const {address}) (i64.const {len(self.reasons)}))(unreachable)"

    # Rules

    def rule_function(self, kinds: Sequence[Kind], rule: Callable[..., Any], *args: Any) -> tuple[str, list[bool]]:
        """A function for `rule(table, *creatures, *args)`, which returns each creature and then numbers to tally.

        A tally is for a role, or for an identity. Also says of which of the creatures it may change the status.
        """
        key = ("rule", *(kind.number for kind in kinds), self.key_of(rule, *args))
        found: tuple[str, list[bool]] = self.once(key, lambda: self._record(kinds, rule, args))
        return found

    def _record(self, kinds: Sequence[Kind], rule: Callable[..., Any], args: Sequence[Any]) -> tuple[str, list[bool]]:
        layouts, stored = [self.layouts[kind.number] for kind in kinds], [set[Slot]() for _ in kinds]
        before = [layout.creature(role) for layout, role in zip(layouts, ROLES, strict=False)]

        def run() -> Any:
            after, tallies = rule(self, *before, *args)
            stores = [
                (ROLES[part], *store)
                for part, layout in enumerate(layouts)
                for store in layout.changes(before[part], after[part])
            ]
            return stores, [(name, role, layouts[0].as_number(name, amount)) for name, role, amount in tallies]

        name = self._written(run, stored)
        if rule is striking:
            self._strikes += 1
            self.check_paths(max(self._strikes, FIRST_STRIKES) / max(self.cast.strikes, 1))
        return name, [self.changes_status(kind, slots) for kind, slots in zip(kinds, stored, strict=True)]

    def _written(self, run: Callable[[], Any], stored: Sequence[set[Slot]]) -> str:
        with self.new_function() as function:
            root, ends = self.explore(run)
        for node, (stores, tallies) in ends:
            node.write = self._storing(stores, tallies)
            for role, slot, *_ in stores:
                stored[ROLES.index(role)].add(slot)
        self.write(root, function, {}, lines := list[Any]())
        return self.keep(function.finished(lines))

    def preparing_function(self, kind: Kind) -> str:
        """Rolls what the actor lacks. The rule is given the creature as its roster has it."""
        layout, lacking = self.layouts[kind.number], kind.plan.creatures[kind.first]

        def run() -> Any:
            after = vars(self.system.prepare(self, lacking).as_stored())
            changed = (name for name in layout.kept if after[name] is not vars(lacking.as_stored()).get(name))
            return [
                ("a", ("state", name), layout.as_number(name, after[name]), *layout.bounds(name)) for name in changed
            ], ()

        return self._written(run, [set()])

    def _storing(self, stores: Sequence[Any], tallies: Sequence[Any]) -> Write:
        """Every value is worked out before any is stored, since they read the memory that they replace."""

        def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
            held = []
            for role, slot, value, low, high in stores:
                text = function.held(value, scope, lines)
                if getattr(value, "low", value) < low or getattr(value, "high", value) > high:
                    outside = f"(i64.gt_u (i64.sub {text} (i64.const {low})) (i64.const {high - low}))"
                    problem = self.once(
                        ("outside", slot), partial(self.give_up, f"{slot[1]} goes outside {low:,} to {high:,}")
                    )
                    lines.append(f"(if {outside} (then {problem}))")
                held.append(f"(i64.store offset={self.memory.slot(slot)} (local.get ${role}) {text})")
            for name, who, amount in tallies:
                if type(amount) is Column or amount:
                    place = f"(local.get ${who})" if type(who) is str else _address(function.held(who, scope, lines))
                    where = f"offset={self.memory.addresses[name]} {place}"
                    held.append(
                        f"(i64.store {where} (i64.add (i64.load {where}) {function.held(amount, scope, lines)}))"
                    )
            lines += [*held, "(return)"]

        return write

    def update_function(self, kind: Kind) -> str:
        """Works out the actor's status again."""

        def write() -> str:
            status_fields = {name: self.ask_of("a", kind, read) for name, read in status_fields_on(self.grid).items()}
            with self.new_function() as function:
                lines, scope = list[Any](), dict[int, str]()
                for name, value in status_fields.items():
                    if name != "standing":
                        text = function.number(value, scope, lines)
                        lines.append(f"(i64.store offset={self.memory.addresses[name]} (local.get $a) {text})")
                who = self.identity("a")
                function.number(self.measure(rounds.note_standing, who, status_fields["standing"]), scope, lines)
                if self.grid:
                    function.number(self.measure(squares.note_status, who), scope, lines)
            return self.keep(function.finished(lines))

        name: str = self.once(("update", kind.number), write)
        return name

    def changes_status(self, kind: Kind, slots: Iterable[Slot]) -> bool:
        read = self.once(("read", kind.number), lambda: whole_text(self.functions, self.update_function(kind)))
        return any(f"load offset={self.memory.slot(slot)} " in read for slot in slots)


def _address(identity: str) -> str:
    return f"(i32.shl (i32.wrap_i64 {identity}) (i32.const 3))"


def on_actor(table: Table[Any], actor: Creature, rule: Callable[..., Creature], args: Sequence[Any]) -> Any:
    return [rule(table, actor, *args)], ()


def suffering(table: Table[Any], actor: Creature, effect: str, rule: Callable[..., Any], args: Sequence[Any]) -> Any:
    source, lost = harm_done_by(effect, actor, after := rule(table, actor, *args))
    return [after], [("taken", "a", lost), *([] if source == NOBODY else [("dealt", source, lost)])]


def on_target(
    table: Table[Any], actor: Creature, target: Creature, rule: Callable[..., Any], args: Sequence[Any]
) -> Any:
    return [actor, rule(table, actor, target, *args)], ()


def on_both(table: Table[Any], actor: Creature, target: Creature, rule: Callable[..., Any], args: Sequence[Any]) -> Any:
    return rule(table, actor, target, *args), ()


def striking(table: RuleRecorder, attacker: Any, target: Creature, attack: Attack) -> Any:
    attack = attack.for_target(target)
    attack = attack if attack.by_feature else attacker.recorded_by.with_data(attack, attack.name, "a")
    outcome = strike(table, attacker, attack, target)
    dealt, back = outcome.damage if attack.does_harm() else 0, outcome.damage_back
    tallies = ("dealt", "a", dealt), ("taken", "b", dealt), ("dealt", "b", back), ("taken", "a", back)
    return [outcome.attacker or attacker, outcome.target], tallies


class _RecordedThrower(Thrower):
    def __init__(self, recorder: RuleRecorder, stream: int) -> None:
        super().__init__(recorder.tables, stream)
        self._recorder = recorder

    def draw(self, function: Any, args: tuple[Any, ...], low: Any, high: Any, *, flag: bool = False) -> Any:
        return self._recorder.ask(function, self._node, function, args, low, high, flag)

    def _node(self, drawing: Any, args: tuple[Any, ...], low: int, high: int, flag: bool) -> Node:
        name, result = self._recorder.new_variable(low, high, flag=flag)
        self._recorder.translated.add(drawing)

        def write(function: Function, scope: Scope, lines: Lines, ways: Sequence[Lines]) -> None:
            arguments = "".join([function.number(each, scope, lines) for each in args])
            lines.append(f"(local.set {name} {calling(name_of(drawing), arguments)})")

        return Node(drawing, [result if low < high else bool(low) if flag else low], write)
