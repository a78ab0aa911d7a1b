"""What the turn is played on.

A scene is one creature's part in some worlds: a single one at the table, every fight of a simulation, and
every possible state for odds. The turn never sees which. It narrows a scene with `where`, and plays rules in it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from thwack.engine.fields.names import fold
from thwack.engine.rules.actions import Attack
from thwack.engine.rules.conditions import AnyOf, Condition
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.system import Grid, House, System
from thwack.engine.rules.tactics import Tactic
from thwack.engine.turn.limits import Use, after_use
from thwack.engine.turn.status import Status, Test, WhichEffects


class Pick(NamedTuple):
    """Whom to choose: up to `most` of a group that are `eligible`, the lowest `rank` first."""

    group: Literal["foes", "side", "self", "target", "legendary", "everyone"]
    eligible: Test
    rank: Callable[[Status], Any] | None = None
    most: int = 1
    by_lot: bool = False
    by_name: bool = False
    """Equals are picked by lot or by name, or else as listed."""

    @property
    def goes_through_by_name(self) -> Any:
        """So does a lot, so that the roster's order changes nothing."""
        return self.by_name or self.by_lot


class Tactics(NamedTuple):
    """How Thwack plays one creature."""

    entries: tuple[tuple[Tactic, Use], ...] = ()
    targeting: str = "focus"
    by_lot: bool = False
    """Whether creatures that are equally good targets are picked by lot, and not as listed."""
    written_by_thwack: bool = False
    held_back: Mapping[str, AnyOf] = {}
    """The features that it uses only on some conditions."""
    first: tuple[str, ...] = ()
    """The foes that it goes for before any others, each by its name or by that of all its copies."""

    @property
    def is_weakest(self) -> bool:
        return self.targeting == "weakest"

    @property
    def is_nearest(self) -> bool:
        return self.targeting == "nearest"

    @property
    def is_content_with_any(self) -> bool:
        """If so, it moves only when no foe is in reach."""
        return self.targeting == "random" and not self.first

    @property
    def picks_foes_by_lot(self) -> bool:
        return self.by_lot or self.targeting in ("random", "nearest")

    @property
    def first_count(self) -> int:
        """The `priority` of a foe that it does not go for first."""
        return len(self.first)

    def priority(self, foe: Any) -> int:
        """The lower, the sooner."""
        return self.priority_of(foe.creature.name) if self.first else 0

    def priority_of(self, name: str) -> int:
        names = fold(name), fold(re.sub(r"-\d+$", "", name))
        return next((place for place, first in enumerate(self.first) if fold(first) in names), len(self.first))

    def never_uses(self, feature: str) -> bool:
        ways = self.held_back.get(feature)
        return ways is not None and all(Condition("never") in way for way in ways.ways)

    def written_targeting(self) -> str | list[str]:
        return [*self.first, self.targeting] if self.first else self.targeting

    def listed(self) -> list[str]:
        """As a roster would hold them."""
        features = (text for ways in self.held_back.values() for text in ways.texts)
        return [*(tactic.text for tactic, _ in self.entries), *features]


class Scene:
    """Whatever a scene hands back is a scene too, and must be finished with before this one is used again."""

    grid: Grid | None = None
    """How its field is measured, if it has one."""

    @property
    def system(self) -> System:
        raise NotImplementedError

    @property
    def house(self) -> House:
        raise NotImplementedError

    @property
    def actor(self) -> Creature:
        """For what it can do, which is the same in every world. Its state is read through `Status`."""
        raise NotImplementedError

    @property
    def tactics(self) -> Tactics:
        raise NotImplementedError

    @property
    def legendary(self) -> Sequence[Creature]:
        """Those in the fight that have legendary uses."""
        raise NotImplementedError

    def where(self, test: Test, *args: Any) -> Self | None:
        """The worlds in which the actor passes a test, if there are any."""
        raise NotImplementedError

    def part(self, label: object) -> Self:
        """The same worlds, for a part of the turn that has dice of its own."""
        raise NotImplementedError

    def choose(self, pick: Pick) -> Iterable[Self]:
        """A scene with a target for each creature picked. All are picked before any is handed back."""
        raise NotImplementedError

    def bearers(self, which: WhichEffects, *, from_actor: bool) -> Iterable[Self]:
        """A scene with a target for each creature that has such an effect."""
        raise NotImplementedError

    def target_as_actor(self, test: Test) -> Iterator[Self]:
        """The worlds in which the target passes a test, with the two changing places."""
        raise NotImplementedError

    def effects(self) -> Iterable[Effect]:
        """All that the actor has in any world, and perhaps more."""
        raise NotImplementedError

    def features(self) -> list[Effect]:
        """The actor's features, and its `effects`."""
        return [*self.actor.held_features.values(), *self.effects()]

    def has_conditional_features(self) -> bool:
        """Whether the actor's stats may change for the length of a rule."""
        return not all(map(self.actor.is_always_changed_by, self.features()))

    def each_tactic(self, costs: tuple[str, ...]) -> Iterator[tuple[Self, Tactic, Use]]:
        """The actor's entries of these costs, in order."""
        entries = enumerate(self.tactics.entries)
        return ((self.part(number), tactic, use) for number, (tactic, use) in entries if use.cost in costs)

    def foe_has(self, *moments: str) -> bool:
        """Whether any of the actor's foes may have a feature with one of these moments."""
        return False

    def foes_with(self, moment: str) -> Iterable[Self]:
        """A scene with a target for each such foe that is standing."""
        raise NotImplementedError

    def all_at_once(self, targets: Iterable[Self], use_on: Callable[[Self], None], *, several: bool) -> Iterable[Self]:
        """Use something on each target, judging all as they were before it, and hand them back.

        If there may be `several`, they share the user's dice.
        """
        done = []
        for aimed in targets:
            use_on(aimed)
            done.append(aimed)
        return done

    def call(self, part: Callable[..., None], *args: Any) -> None:
        """`part(self, *args)`. A scene that records the turn need write it down only once."""
        part(self, *args)

    def do(self, change: Callable[..., Any], *args: Any) -> None:
        """Change the field, by `change(actor's status, target's status, *args)`."""
        raise NotImplementedError

    def on_the_field(self, change: Callable[..., Any], *args: Any) -> None:
        """Change the field, by `change(field, actor's place, *args)`, for one of the functions in `engine/field`."""
        self.do(_for_the_actor, change, *args)

    def as_long_as(self, test: Test) -> Iterator[Self]:
        while scene := self.where(test):
            yield scene

    def play_on_both(self, rule: Callable[..., tuple[Creature, Creature]], *args: Any) -> None:
        """The actor and the target become `rule(table, actor, target, *args)`."""
        raise NotImplementedError

    def play(self, rule: Callable[..., Creature], *args: Any) -> None:
        """The actor becomes `rule(table, actor, *args)`."""
        raise NotImplementedError

    def suffer(self, effect: str, rule: Callable[..., Creature], *args: Any) -> None:
        """As `play`, for the damage of the actor's effect of this name, which a battle counts as its source's."""
        self.play(rule, *args)

    def play_on_target(self, rule: Callable[..., Creature], *args: Any) -> None:
        """The target becomes `rule(table, actor, target, *args)`."""
        raise NotImplementedError

    def strike(self, attack: Attack) -> None:
        """Play `strike`, which may change both creatures, and note what it dealt."""
        raise NotImplementedError

    def use_up(self, change: Callable[..., Mapping[str, Any]], *args: Any) -> None:
        """Replace some entries of the actor's `used_up` with `change(status, *args)`."""
        raise NotImplementedError

    def close_turn(self) -> None:
        """From here until the next start, it is nobody's turn."""
        raise NotImplementedError

    def pay(self, use: Use) -> None:
        """Take what something costs, as the actor starts on it."""
        if use.limits or use.cost or use.once_a_turn or use.once_a_round:
            self.use_up(after_use, use)


def _for_the_actor(one: Status, target: Status | None, change: Callable[..., Any], *args: Any) -> Any:
    return one.measure(change, one.identity, *args)
