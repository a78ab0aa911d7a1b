"""A duel's round, written down by playing the turn on a scene that only takes notes.

Whatever is the same in every state is settled as it is written, so a round with nothing special in it is short.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from thwack.engine.batch.following import StartOver
from thwack.engine.odds.duel import ATTACKER, TARGET, Family, may_run_out
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Identity, Sign, Table
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn import phases
from thwack.engine.turn.actions import carry_out
from thwack.engine.turn.clocks import is_sustained
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.limits import Limit, Use, cleared, use_of
from thwack.engine.turn.scene import Pick, Scene, Tactics
from thwack.engine.turn.status import Status, Test, WhichEffects

_ASKED = "what_was_asked_about"
BETWEEN_TURNS = -1


class Step(NamedTuple):
    """One call on the scene: `play`, `play_on_target`, `strike` or `use_up`."""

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


class Script(NamedTuple):
    lines: list[Line]
    last_round_told_apart: int
    """Tactics treat all later rounds alike. 0 if they do not look at the round."""


class DuelEncounter(Encounter):
    def group(self, creature: Creature, name: str) -> list[Creature]:
        """The two are foes, whatever their sides."""
        if name == "foes":
            return [self.get(TARGET if creature.identity == ATTACKER else ATTACKER)]
        return [creature] if name in ("self", "side") else []

    def has_foe(self, creature: Creature) -> bool:
        return True  # The duel ends when the target drops.


def write_round(family: Family) -> Script:
    """The attacker's whole turn, the start and end of the target's, and any legendary action after it."""
    tactics = _tactics(family)

    def round_of(attacker: Scene, target: Scene) -> None:
        phases.take_turn(attacker)
        attacker.use_up(cleared, (_ASKED,))
        phases.start_turn(target)
        phases.end_turn(target)
        phases.between_turns(target)

    ranges = [
        condition for tactic, _ in tactics.entries for condition in tactic.conditions if condition.name == "round"
    ]
    last = max((max(each.at_least, (each.at_most or 0) + 1) for each in ranges), default=0)
    if last:
        family.follow_attacker()
    return Script(_written(family, tactics, round_of), last)


def write_one_use(family: Family) -> Script:
    """Only what is asked about, used once."""
    if family.duel.by_tactics:
        return Script(_written(family, _tactics(family), _all_that_it_does), 0)
    use = _asked(family)
    tactics = Tactics((), "focus", by_lot=False)
    return Script(_written(family, tactics, lambda attacker, target: carry_out(attacker, use._replace(cost=None))), 0)


def _all_that_it_does(attacker: Scene, target: Scene) -> None:
    phases.act(attacker)
    if target.legendary:
        phases.forget_turn(attacker)
        phases.between_turns(target)


def _asked(family: Family) -> Use:
    duel = family.duel
    use = use_of(duel.attacker, duel.attack, duel.house.defined_effects, is_entry=True)
    return use._replace(cost="action")


def _tactics(family: Family) -> Tactics:
    """What is asked about, and for a turn in which that cannot be used, the attacker's own tactics."""
    duel, asked = family.duel, _asked(family)
    first = Tactic(duel.attack.name, (duel.attack,))
    if not (duel.falls_back and may_run_out(duel)):
        return Tactics(((first, asked),), "focus", by_lot=False)
    from thwack.engine.planning import tactics_for  # It is above the odds, since it asks them what is best.

    own = tactics_for(duel.system, duel.house, duel.attacker, [duel.target], on_players_side=False).entries
    if duel.by_tactics:
        return Tactics(own, "focus", by_lot=False)
    marks, unless_marked = Limit(_ASKED, 1, 1, ""), Limit(_ASKED, 0, 0, "")
    others = [
        (tactic, use._replace(limits=(*use.limits, unless_marked)))
        for tactic, use in own
        if use.usable.name != first.text
    ]
    return Tactics(((first, asked._replace(limits=(*asked.limits, marks))), *others), "focus", by_lot=False)


def _written(family: Family, tactics: Tactics, play: Callable[[Scene, Scene], None]) -> list[Line]:
    """Writing shows which effects and limits may come up, and with those more of the turn may apply."""
    while True:
        slots, notes = family.slot_count, _Notes(family, tactics)
        lines: list[Line] = []
        play(_Writer(notes, lines, ATTACKER, TARGET, ATTACKER), _Writer(notes, lines, TARGET, TARGET, TARGET))
        if family.slot_count == slots:
            return list(_without_empty(lines))


def _without_empty(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        if isinstance(line, Step):
            yield line
        elif inner := list(_without_empty(line.lines)):
            yield line._replace(lines=inner)


class _Notes:
    """What the writers of one script share. While the attacker never changes, its part is played and not written."""

    def __init__(self, family: Family, tactics: Tactics) -> None:
        self.family, self.tactics, self.layouts = family, tactics, family.layouts
        self.attackers = [family.creatures[ATTACKER]]
        if not family.attacker_changes:
            others = {
                id(duel.attacker): duel.attacker for duel in family.duels if duel.attacker is not family.duel.attacker
            }
            self.attackers += [attacker.but(battle_place=ATTACKER) for attacker in others.values()]
            if self.attackers[0].active_effects and any(map(_has_a_clock_or_bites, self.effects(ATTACKER))):
                family.follow_attacker()
        self.paid: dict[str, int] = {}

    def effects(self, part: int) -> list[Effect]:
        if part in self.layouts:
            return [slots.effect for slots in self.layouts[part].effects]
        return [active.effect for active in self.attackers[0].active_effects.values()]

    def encounter(self, attacker: Creature, turn: int) -> Encounter:
        return DuelEncounter((attacker, self.family.creatures[TARGET]), turn, roster=self.family.duel.roster)


def _has_a_clock_or_bites(effect: Effect) -> bool:
    return bool(effect.lasts is not None or effect.damage or effect.heal or effect.sustained)


@dataclass(slots=True)
class _Writer(Scene):
    _notes: _Notes
    _lines: list[Line]
    _actor: int
    _target: int
    _turn: int

    @property
    def system(self) -> System:
        return self._notes.family.duel.system

    @property
    def actor(self) -> Creature:
        creature = self._notes.family.creatures[self._actor]
        # The target uses nothing, so it has nothing to get back.
        return creature if self._actor == ATTACKER else creature.but(attacks={}, roster_actions={})

    @property
    def tactics(self) -> Tactics:
        return self._notes.tactics

    @property
    def legendary(self) -> Sequence[Creature]:
        """Only a question about the attacker's tactics includes these."""
        family = self._notes.family
        has_one = family.duel.by_tactics and any(use.cost == "legendary" for _, use in self.tactics.entries)
        return [family.creatures[ATTACKER]] if has_one and self._actor == TARGET else []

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
        if pick.group == "foes":
            yield replace(self, _target=TARGET)
        elif pick.group == "legendary":
            yield replace(self, _target=ATTACKER)
        elif scene := self._if(self._actor, pick.eligible, (), self._actor, self._actor):
            yield scene

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> Iterator[Self]:
        for who in (ATTACKER, TARGET):
            if scene := self._if(who, _bears, (which, self._actor if from_actor else None), self._actor, who):
                yield scene

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        if scene := self._if(self._target, test, (), self._target, self._target):
            yield scene

    def effects(self) -> Iterable[Effect]:
        return self._notes.effects(self._actor)

    def _write(self, kind: str, rule: Any, args: tuple[Any, ...] = ()) -> None:
        self._lines.append(Step(kind, self._actor, self._target, self._turn, rule, args))

    def play(self, rule: Any, *args: Any) -> None:
        notes = self._notes
        if self._actor == ATTACKER and rule in (self.system.start_turn, self.system.turn):
            rule = _UnlessItHarms(rule)
        if self._actor in notes.layouts:
            self._write("play", rule, args)
            return
        for attacker in notes.attackers:
            table = _NoDice(notes.family, notes.encounter(attacker, self._turn))
            attacker = attacker.but(used_up={**attacker.used_up, **notes.paid}) if notes.paid else attacker
            if (after := rule(table, attacker, *args)) is not attacker and after != attacker:
                notes.family.follow_attacker()

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        if self._target == ATTACKER:
            self._notes.family.follow_attacker()
        self._write("play_on_target", rule, args)

    def strike(self, attack: Attack) -> None:
        attack, defined = (
            attack.for_target(self._notes.family.duel.target),
            self._notes.family.duel.house.defined_effects,
        )
        for name in attack.effects_named():
            if defined[name].sustained:
                self._notes.family.follow_attacker()
            self._notes.layouts[TARGET].slots_for_effect(defined[name])
        self._write("strike", attack)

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
        if use.limits:
            self._notes.family.follow_attacker()
            layout = self._notes.layouts[ATTACKER]
            layout.most_used |= {layout.slot_for_used(key): most for key, amount, most, _ in use.limits if amount}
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


def _bears(one: Status, which: WhichEffects, source: Identity | None) -> Any:
    return one.bears(which, source)


class _NoDice(Table[Any]):
    """An attacker that has dice rolled for it may change."""

    def __init__(self, family: Family, around: Encounter) -> None:
        self.house, self.around, self._family = family.duel.house, around, family

    def _roll(self, name: str, dice: RollRequest[Any]) -> Any:
        self._family.follow_attacker()
        raise StartOver


class _Maybe:
    """A flag or number that differs between states."""

    def __and__(self, other: object) -> Any:
        return False if other is False else self

    def __or__(self, other: object) -> Any:
        return True if other is True else self

    def _still_unknown(self, other: object) -> Any:
        return self

    __rand__, __ror__ = __and__, __or__
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __add__ = _still_unknown


MAYBE = _Maybe()


class _Possibly(Status):
    """What can be known beforehand of a creature that changes."""

    has_foe = is_actor = True

    def __init__(self, notes: _Notes, who: int, turn: int) -> None:
        self._notes, self._who, self.has_turn = notes, who, who == turn

    def __getattr__(self, name: str) -> Any:
        if name in ("sustaining", "may_be_sustaining"):
            return (
                any(is_sustained(effect) for who in (ATTACKER, TARGET) for effect in self._notes.effects(who)) and MAYBE
            )
        return MAYBE

    def used(self, key: str) -> Any:
        return MAYBE if key in self._notes.layouts[self._who].used else 0

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        return any(map(which, self._notes.effects(self._who))) and MAYBE

    def count(self, group: str, sign: Sign) -> Any:
        return MAYBE

    def any_of_side(self, test: Test) -> Any:
        return MAYBE


class _Steady(_Possibly):
    """The attacker, while it never changes. It was able to attack, and so it always is."""

    able = standing = alive = True

    def __getattr__(self, name: str) -> Any:
        if (value := super().__getattr__(name)) is MAYBE:
            self._notes.family.follow_attacker()
        return value

    def used(self, key: str) -> Any:
        return self._notes.paid.get(key, 0)

    def any_of_side(self, test: Test) -> Any:
        self._notes.family.follow_attacker()
