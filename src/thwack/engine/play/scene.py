"""The turn in one world, with real dice and a record of all that happens."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from thwack.engine.play.played import Played
from thwack.engine.play.results import AttackResult, changes_between, spending_between
from thwack.engine.play.roller import Roller
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.rolls import Die, Pool
from thwack.engine.rules.system import House, System
from thwack.engine.rules.table import NOBODY, Identity, Table
from thwack.engine.turn.encounter import Encounter
from thwack.engine.turn.features import features_at
from thwack.engine.turn.limits import Use
from thwack.engine.turn.moments import strike
from thwack.engine.turn.picking import RULED_OUT, Candidates, best_place
from thwack.engine.turn.scene import Pick, Scene, Tactics
from thwack.engine.turn.status import Test, WhichEffects


class Happening(NamedTuple):
    """One thing that happened to one creature."""

    actor: str
    before: Creature
    after: Creature
    played: Played[Any] | None = None
    """The rule that did it: an `AttackResult` for an attack. None when the actor only starts on an action."""
    using: Usable | None = None
    starts_use: bool = False
    """Whether the actor starts here on something that is not an entry of another action."""

    @property
    def headline(self) -> str:
        if isinstance(self.played, AttackResult):
            return self.played.headline
        if self.played is None and self.using:
            return ", ".join([f"{self.actor} uses {self.using.name}", *spending_between(self.before, self.after)])
        return f"{self.after.name} {', '.join(changes_between(self.before, self.after)) or 'is unchanged'}"

    @property
    def is_worth_telling(self) -> bool:
        """Not so for a rule that had nothing to do."""
        if self.played is None or isinstance(self.played, AttackResult) or self.using:
            return True
        if self.played.rolled or self.played.features_used or changes_between(self.before, self.after):
            return True
        return any(step.rule != "turn.feature" for step in self.played.steps)  # Not just that it has some feature.


@dataclass
class Playing:
    """What the scenes of one command share."""

    system: System
    house: House
    encounter: Encounter
    roller: Roller
    tactics_of: Callable[[Creature], Tactics] = lambda creature: Tactics()
    happenings: list[Happening] = field(default_factory=list)
    lots: list[Played[int]] = field(default_factory=list)

    def scene(self, actor: Identity) -> "PlayScene":
        return PlayScene(self, actor, step=str(actor))


@dataclass
class PlayScene(Scene):
    playing: Playing
    _actor: Identity
    _target: Identity = NOBODY
    step: str = ""
    """Which part of the turn this is. Dice are shared within one, and in a simulation they follow from it."""
    _using: Usable | None = None

    @property
    def system(self) -> System:
        return self.playing.system

    @property
    def house(self) -> House:
        return self.playing.house

    @property
    def actor(self) -> Creature:
        return self.playing.encounter.get(self._actor)

    @property
    def target(self) -> Creature:
        return self.playing.encounter.get(self._target)

    @property
    def tactics(self) -> Tactics:
        return self.playing.tactics_of(self.actor)

    @property
    def legendary(self) -> Sequence[Creature]:
        return self.playing.encounter.legendary()

    def _but(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    def at(self, target: Identity) -> Self:
        return self._but(_target=target)

    def where(self, test: Test, *args: Any) -> Self | None:
        return self if test(self.playing.encounter.status(self.actor), *args) and not self._is_over() else None

    def _is_over(self) -> bool:
        encounter = self.playing.encounter
        return encounter.before_the_use is None and encounter.is_over()

    def part(self, label: object) -> Self:
        return self._but(step=f"{self.step}/{label}")

    def choose(self, pick: Pick) -> list[Self]:
        encounter, actor = self.playing.encounter, self.actor
        if pick.group == "target":
            group = [] if self._target == NOBODY else [self.target]
        else:
            group = encounter.group(actor, pick.group)
        group = sorted(group, key=lambda one: one.name) if pick.goes_through_by_name else group
        statuses, chosen = (encounter.status(one, actor) for one in group), list[Self]()
        ranks = [(pick.rank(its) if pick.rank else 0) if pick.eligible(its) else RULED_OUT for its in statuses]
        among = _Candidates(ranks, lambda sides: self._lot(sides, len(chosen)))
        while len(chosen) < pick.most and not encounter.is_over():
            if (place := best_place(among, len(group), pick.by_lot)) == NOBODY:
                break
            ranks[place] = RULED_OUT
            chosen.append(self.at(group[place].identity))
        return chosen

    def _lot(self, sides: int, number: int) -> int:
        playing = self.playing
        lot = Played(playing.house, playing.roller, self.actor.name, _draw_lot, sides, step=f"{self.step}/lot{number}")
        playing.lots.append(lot)
        return lot.value

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> list[Self]:
        encounter, source = self.playing.encounter, self._actor if from_actor else None
        return [self.at(one.identity) for one in encounter.with_effects() if encounter.status(one).bears(which, source)]

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        if scene := self._but(_actor=self._target, _target=self._actor, _using=None).where(test):
            yield scene

    def effects(self) -> Iterable[Effect]:
        return [active.effect for active in self.actor.active_effects.values()]

    def has_conditional_features(self) -> bool:
        return self.playing.encounter.has_auras or super().has_conditional_features()

    def foe_has(self, *moments: str) -> bool:
        return bool(self.playing.encounter.with_features_for_others()) and any(map(self.foes_with, moments))

    def foes_with(self, moment: str) -> list[Self]:
        encounter = self.playing.encounter
        having = [
            one
            for one in encounter.with_features_for_others()
            if features_at(one, moment) and not (one.out or one.common.scenery)
        ]
        foes = (one for one in sorted(having, key=lambda one: one.name) if not encounter.are_allies(one, self.actor))
        return [self.at(one.identity) for one in foes]

    def all_at_once(self, targets: Iterable[Self], use_on: Callable[[Self], None], *, several: bool) -> Iterable[Self]:
        encounter = self.playing.encounter

        def as_before(aimed: Self) -> None:
            if encounter.before_the_use is None and not encounter.is_over():
                encounter.before_the_use = {}
            if encounter.before_the_use is not None:
                for one in (aimed.actor, aimed.target):
                    encounter.before_the_use.setdefault(one.identity, one)
                use_on(aimed)

        try:
            return super().all_at_once(targets, as_before, several=several)
        finally:
            encounter.before_the_use = None

    def do(self, change: Callable[..., Any], *args: Any) -> None:
        encounter = self.playing.encounter
        if not self._is_over():
            change(
                encounter.status(self.actor), None if self._target == NOBODY else encounter.status(self.target), *args
            )

    def play_on_both(self, rule: Callable[..., tuple[Creature, Creature]], *args: Any) -> None:
        playing, both = self.playing, (self.actor, self.target)
        if self._is_over():
            return
        played = Played(
            playing.house, playing.roller, both[0].name, rule, *both, *args, around=playing.encounter, step=self.step
        )
        for before, after, told in zip(both[::-1], played.value[::-1], (played, None), strict=True):
            if after is not before:
                playing.encounter.put(after)
            if told or changes_between(before, after):
                playing.happenings.append(Happening(both[1].name, before, after, told))

    def play(self, rule: Callable[..., Creature], *args: Any) -> None:
        self._play(self.actor, rule, self.actor, *args)

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        self._play(self.target, rule, self.actor, self.target, *args, has_target=True)

    def _play(self, before: Creature, rule: Callable[..., Creature], *args: Any, has_target: bool = False) -> None:
        playing, encounter = self.playing, self.playing.encounter
        if self._is_over():
            return
        played = Played(playing.house, playing.roller, before.name, rule, *args, around=encounter, step=self.step)
        if played.value is not before:
            encounter.put(played.value)
        using = self._using if has_target and any(arg is self._using for arg in args) else None
        playing.happenings.append(Happening(self.actor.name, before, played.value, played, using))

    def strike(self, attack: Attack) -> None:
        playing, encounter, attacker, target = self.playing, self.playing.encounter, self.actor, self.target
        if self._is_over():
            return
        arguments = (attacker, attack.for_target(target), target)
        result = AttackResult(
            playing.house, playing.roller, target.name, strike, *arguments, around=encounter, step=self.step
        )
        if result.value.attacker is not None:
            encounter.put(result.value.attacker)
        if result.target is not target:
            encounter.put(result.target)
        playing.happenings.append(Happening(attacker.name, target, result.target, result, result.attack))

    def use_up(self, change: Callable[..., Mapping[str, Any]], *args: Any) -> None:
        encounter, actor = self.playing.encounter, self.actor
        used_up = {**actor.used_up, **change(encounter.status(actor), *args)}
        if (used_up := {key: used for key, used in used_up.items() if used}) != actor.used_up:
            encounter.put(actor.but(used_up=used_up))

    def close_turn(self) -> None:
        self.playing.encounter.turn = NOBODY

    def pay(self, use: Use) -> None:
        before, self._using = self.actor, use.usable
        super().pay(use)
        self.playing.happenings.append(
            Happening(before.name, before, self.actor, None, use.usable, use.cost is not None)
        )
        self.playing.roller.has_several_attacks |= bool(use.entries)


class _Candidates(Candidates):
    def __init__(self, ranks: list[int], lot: Callable[[int], int]) -> None:
        self.ranks, self._lot = ranks, lot

    def lot(self, sides: int) -> int:
        return self._lot(sides)


def _draw_lot(table: Table[Any], sides: int) -> int:
    return table.roll("lot", Pool((1, Die(sides))))
