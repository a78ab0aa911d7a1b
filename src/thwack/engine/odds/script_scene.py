"""A scene that plays the turn by writing down its steps, and rolls nothing.

Whatever is the same in every state is settled as it is written, so a round with nothing special in it is short.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from thwack.engine.batch.rule_needs import StartOver
from thwack.engine.odds.duel import ATTACKER, TARGET, DuelEncounter
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import Creature, is_a_mark
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import House, System
from thwack.engine.rules.table import Identity, ManyValued, StatusName, Table, is_sustained
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.limits import Use
from thwack.engine.turn.scene import Pick, Scene, Tactics
from thwack.engine.turn.status import Status, Test, WhichEffects
from thwack.engine.turn.targets import is_standing

BETWEEN_TURNS = -1


class Step(NamedTuple):
    """One call on the scene: `play`, `play_on_target`, `play_on_both`, `strike` or `use_up`."""

    kind: str
    actor: int
    target: int
    turn: int
    rule: Any
    args: tuple[Any, ...] = ()


class If(NamedTuple):
    """Lines for the states in which one of the two passes a test."""

    who: int
    turn: int
    test: Test
    args: tuple[Any, ...]
    lines: list["Step | If"]


Line = Step | If


def written(similar: SimilarDuels, tactics: Tactics, play: Callable[[Scene, Scene], None]) -> list[Line]:
    """Writing shows which effects and limits may come up, and with those more of the turn may apply."""
    while True:
        slots, notes = similar.slot_count, _Notes(similar, tactics)
        lines: list[Line] = []
        play(_Writer(notes, lines, ATTACKER, TARGET, ATTACKER), _Writer(notes, lines, TARGET, TARGET, TARGET))
        if similar.slot_count == slots:
            return list(_without_empty(lines))


def _without_empty(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        if isinstance(line, Step):
            yield line
        elif inner := list(_without_empty(line.lines)):
            yield line._replace(lines=inner)


class _Notes:
    """What the writers of one script share. While the attacker never changes, its part is played and not written."""

    def __init__(self, similar: SimilarDuels, tactics: Tactics) -> None:
        self.similar, self.tactics, self.layouts = similar, tactics, similar.layouts
        attacker, target = similar.creatures
        own = {name: one for name, one in target.held_features.items() if not one.common.does}
        self.actors = attacker, target.but(attacks={}, roster_actions={}, held_features=own)
        """The target uses nothing, so it has nothing to get back."""
        self.attackers = [attacker]
        self.effects = self._effects_on(ATTACKER), self._effects_on(TARGET)
        """Those that each may have. If writing shows more, the script is written again."""
        if not similar.attacker_changes:
            others = {
                id(duel.attacker): duel.attacker for duel in similar.duels if duel.attacker is not similar.duel.attacker
            }
            self.attackers += [attacker.but(battle_place=ATTACKER) for attacker in others.values()]
            gets_something_back = attacker.has_features and attacker.used_up
            if gets_something_back or any(map(_has_a_clock_or_bites, self.effects[ATTACKER])):
                similar.follow_attacker()
        self.paid: dict[str, int] = {}
        self.under_way: list[tuple[object, ...]] = []

    def _effects_on(self, part: int) -> list[Effect]:
        if part in self.layouts:
            return [slots.effect for slots in self.layouts[part].effects]
        return [active.effect for active in self.attackers[0].active_effects.values()]

    def encounter(self, attacker: Creature, turn: int) -> Encounter:
        return DuelEncounter((attacker, self.similar.creatures[TARGET]), self.similar.duel, turn)


def _has_a_clock_or_bites(effect: Effect) -> bool:
    return bool(effect.lasts is not None or effect.damage or effect.heal or effect.minds_its_source)


@dataclass(slots=True)
class _Writer(Scene):
    _notes: _Notes
    _lines: list[Line]
    _actor: int
    _target: int
    _turn: int

    @property
    def system(self) -> System:
        return self._notes.similar.duel.system

    @property
    def house(self) -> House:
        return self._notes.similar.duel.house

    @property
    def actor(self) -> Creature:
        return self._notes.actors[self._actor]

    @property
    def tactics(self) -> Tactics:
        return self._notes.tactics

    @property
    def legendary(self) -> Sequence[Creature]:
        """Only a question about the attacker's tactics includes these."""
        similar = self._notes.similar
        has_one = similar.duel.by_tactics and any(use.cost == "legendary" for _, use in self.tactics.entries)
        return [similar.creatures[ATTACKER]] if has_one and self._actor == TARGET else []

    def _status(self, who: int) -> Status:
        return (_Possibly if who in self._notes.layouts else _Steady)(self._notes, who, self._turn)

    def _if(self, who: int, test: Test, args: tuple[Any, ...], actor: int, target: int) -> Self | None:
        passes, lines = test(self._status(who), *args), self._lines
        if passes is MAYBE:
            lines = []
            self._lines.append(If(who, self._turn, test, args, lines))
        elif not passes:
            return None
        return type(self)(self._notes, lines, actor, target, self._turn)

    def where(self, test: Test, *args: Any) -> Self | None:
        return self._if(self._actor, test, args, self._actor, self._target)

    def part(self, label: object) -> Self:
        return self

    def choose(self, pick: Pick) -> Iterator[Self]:
        if pick.group in ("foes", "target") and pick.eligible is not is_standing:
            if self._actor == ATTACKER and (
                scene := self._if(ATTACKER, _has_target, (pick.eligible,), ATTACKER, TARGET)
            ):
                yield scene
        elif pick.group in ("foes", "target"):
            if self._actor == ATTACKER:
                yield replace(self, _target=TARGET)
        elif pick.group == "legendary":
            yield replace(self, _target=ATTACKER)
        elif scene := self._if(self._actor, pick.eligible, (), self._actor, self._actor):
            yield scene

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> Iterator[Self]:
        for who in (ATTACKER, TARGET):
            source = self._actor if from_actor else None
            if self._notes.effects[who] and (scene := self._if(who, _bears, (which, source), self._actor, who)):
                yield scene

    def foe_has(self, *moments: str) -> bool:
        target = self._notes.similar.creatures[TARGET]
        features = (*target.held_features.values(), *self._notes.effects[TARGET])
        return self._actor == ATTACKER and any(not {*moments}.isdisjoint(one.common.moments) for one in features)

    def foes_with(self, moment: str) -> Iterator[Self]:
        yield replace(self, _target=TARGET)

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        if scene := self._if(self._target, test, (), self._target, self._actor):
            yield scene

    def effects(self) -> Iterable[Effect]:
        return self._notes.effects[self._actor]

    def has_conditional_features(self) -> bool:
        around = self._notes.encounter(self._notes.attackers[0], self._turn)
        return around.has_auras or Scene.has_conditional_features(self)

    def call(self, part: Callable[..., None], *args: Any) -> None:
        """A feature cannot start again while it is under way, so its part need not be written within itself."""
        if not (features := [id(arg) for arg in args if isinstance(arg, Effect)]):
            part(self, *args)
        elif (key := (self._actor, *features)) not in self._notes.under_way:
            self._notes.under_way.append(key)
            part(self, *args)
            self._notes.under_way.pop()

    def _write(self, kind: str, rule: Any, args: tuple[Any, ...] = ()) -> None:
        self._lines.append(Step(kind, self._actor, self._target, self._turn, rule, args))

    def play(self, rule: Any, *args: Any) -> None:
        notes = self._notes
        if self._actor == ATTACKER and rule in (self.system.start_turn, self.system.turn):
            rule = _UnlessItHarms(rule)
        elif self._actor == ATTACKER and args[:1] in ((self.system.start_turn,), (self.system.turn,)):
            args = (_UnlessItHarms(args[0]), *args[1:])
        if self._actor in notes.layouts:
            self._write("play", rule, args)
            return
        for attacker in notes.attackers:
            table = _NoDice(notes.similar, notes.encounter(attacker, self._turn))
            attacker = attacker.but(used_up={**attacker.used_up, **notes.paid}) if notes.paid else attacker
            if (after := rule(table, attacker, *args)) is not attacker and after != attacker:
                notes.similar.follow_attacker()

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        if self._target == ATTACKER:
            self._notes.similar.follow_attacker()
        self._write("play_on_target", rule, args)

    def play_on_both(self, rule: Callable[..., tuple[Creature, Creature]], *args: Any) -> None:
        self._notes.similar.follow_attacker()
        self._write("play_on_both", rule, args)

    def strike(self, attack: Attack) -> None:
        self._write("strike", self._notes.similar.ready_for(attack))

    def use_up(self, change: Callable[..., Mapping[str, Any]], *args: Any) -> None:
        notes = self._notes
        changes = change(self._status(self._actor), *args)
        if self._actor not in notes.layouts:
            notes.paid.update(changes)
            return
        layout = notes.layouts[self._actor]
        keys = [key for key, used in changes.items() if used is MAYBE or used or key in layout.used]
        for key in keys:
            layout.slot_for_used(key)
        if keys:
            self._write("use_up", change, args)

    def pay(self, use: Use) -> None:
        if use.limits or use.once_a_turn or use.once_a_round:
            self._notes.similar.follow_attacker()
            layout = self._notes.layouts[ATTACKER]
            lasting = (limit for limit in use.limits if limit.amount and not is_a_mark(limit.key))
            layout.most_used |= {layout.slot_for_used(limit.key): limit.most for limit in lasting}
        Scene.pay(self, use)

    def close_turn(self) -> None:
        self._turn = BETWEEN_TURNS


class _UnlessItHarms(NamedTuple):
    """One of the game's turn rules, for the attacker.

    The question is how long the target lasts, so the attacker's own wounds, such as bleeding, are taken to be tended.
    """

    rule: Callable[..., Creature]

    def __call__(self, table: Table[Any], attacker: Creature) -> Creature:
        after = self.rule(table, attacker)
        return attacker if after is attacker or after.common.health()[0] < attacker.common.health()[0] else after


def _has_target(one: Status, eligible: Test) -> Any:
    return one.any_of("foes", eligible)


def _bears(one: Status, which: WhichEffects, source: Identity | None) -> Any:
    return one.bears(which, source)


class _NoDice(Table[Any]):
    """An attacker that has dice rolled for it may change."""

    def __init__(self, similar: SimilarDuels, around: Encounter) -> None:
        self.house, self.around, self._similar, self.system = similar.duel.house, around, similar, similar.duel.system

    def _roll(self, name: str, dice: RollRequest[Any]) -> Any:
        self._similar.follow_attacker()
        raise StartOver


class _Maybe(ManyValued):
    """A flag or number that differs between states."""

    def __and__(self, other: object) -> Any:
        return False if other is False else self

    def __or__(self, other: object) -> Any:
        return True if other is True else self

    def _still_unknown(self, other: object) -> Any:
        return self

    __rand__, __ror__ = __and__, __or__
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __add__ = lower = _still_unknown


MAYBE = _Maybe()


class _Possibly(Status):
    """What can be known beforehand of a creature that changes."""

    has_foe = is_actor = True
    grid = None

    def __init__(self, notes: _Notes, who: int, turn: int) -> None:
        self._notes, self._who, self._turn, self.has_turn = notes, who, turn, who == turn

    def __getattr__(self, name: str) -> Any:
        return self.holds_up(is_sustained) if name == "sustaining" else MAYBE

    @property
    def alive(self) -> Any:
        """Nothing counts once the target has dropped."""
        return self._who == TARGET or MAYBE

    @property
    def chooser(self) -> Status:
        return self

    @property
    def this_turn(self) -> int:
        return self._notes.encounter(self._notes.attackers[0], self._turn).this_turn()

    def holds_up(self, which: WhichEffects) -> Any:
        return any(map(which, self._notes.effects[ATTACKER] + self._notes.effects[TARGET])) and MAYBE

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        return self.anything

    def says(self, word: str, used: Any, other: Status | None) -> Any:
        return self.anything

    def used(self, key: str) -> Any:
        return MAYBE if key in self._notes.layouts[self._who].used else 0

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        return any(map(which, self._notes.effects[self._who])) and MAYBE

    def count(self, group: str, status_name: StatusName) -> Any:
        return MAYBE

    def any_of(self, group: str, test: Test) -> Any:
        return MAYBE


class _Steady(_Possibly):
    """The attacker, while it never changes. It was able to attack, and so it always is."""

    able = standing = alive = True

    def __getattr__(self, name: str) -> Any:
        if (value := super().__getattr__(name)) is MAYBE:
            self._notes.similar.follow_attacker()
        return value

    def used(self, key: str) -> Any:
        return self._notes.paid.get(key, 0)

    def any_of(self, group: str, test: Test) -> Any:
        self._notes.similar.follow_attacker()
