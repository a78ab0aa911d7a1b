"""What the turn reads of a creature, whichever scene it is played on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from thwack.engine.rules.actions import Usable
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.table import Identity, ManyValued, StatusName, Surroundings, is_false

WhichEffects = Callable[[Effect], bool]

Test = Callable[..., Any]
"""Takes a `Status`, and any further arguments, and gives a flag."""


@dataclass(frozen=True)
class Named:
    """A test for the effect of this name."""

    name: str

    def __call__(self, effect: Effect) -> bool:
        return effect.name == self.name


@dataclass(frozen=True)
class CountsAs:
    """A test for the effects that an `if` means by this word."""

    word: str

    def __call__(self, effect: Effect) -> bool:
        return effect.counts_as(self.word)


class Status:
    """Each part is a flag or number that may not be known yet, so join them with & and |.

    A subclass gives `standing`, `able` (standing, with its action) and `alive`; `left`, `full` and `hurt_at`, as in
    `Creature.health`; its `identity`; `is_actor`, `has_turn`, `has_foe` (standing) and `sustaining`; the `round`;
    `this_turn`, a number that tells this turn from the others of its round; and while it is being picked, its
    `chooser`.
    """

    if TYPE_CHECKING:  # Subclasses give these as properties, since each costs work.

        def __getattr__(self, name: str) -> Any: ...

    @property
    def down(self) -> Any:
        return self.alive & (self.standing == 0)

    @property
    def hurt(self) -> Any:
        return self.alive & (self.left <= self.hurt_at)

    @property
    def hurt_at_all(self) -> Any:
        return self.alive & (self.left < self.full)

    def used(self, key: str) -> Any:
        """One entry of its `used_up`."""
        raise NotImplementedError

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        """Whether it has any such effect, from anyone or from that source."""
        raise NotImplementedError

    def holds_up(self, which: WhichEffects) -> Any:
        """Whether anyone bears such an effect from it."""
        raise NotImplementedError

    def count(self, group: str, status_name: StatusName) -> Any:
        """How many of its `allies`, itself left out, or of its `foes` have that status."""
        raise NotImplementedError

    def any_of(self, group: str, test: Test) -> Any:
        """Whether any of its `side`, itself included, or of its `foes` passes the test."""
        raise NotImplementedError

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        """The flag `question(creature, *args)`."""
        raise NotImplementedError

    def has(self, word: str) -> Any:
        """Whether it has the flag, effect or condition of this name."""
        return self.ask(_has, word)

    def says(self, word: str, used: Usable | None, other: "Status | None") -> Any:
        """What its system makes of a word in an `if`, or None."""
        return None

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(field, *args)`, for one of those in `engine/field`. There must be a `grid`."""
        raise NotImplementedError

    def and_then(self, flag: Any, test: Test, *args: Any) -> Any:
        """`flag and test(*args)`, for a test that costs too much to make when it cannot matter."""
        return flag & test(*args) if isinstance(flag, ManyValued) else flag and test(*args)

    def has_ally_near(self, other: "Status") -> Any:
        return self.count("allies", "able") > 0


def _has(creature: Creature, word: str) -> Any:
    return creature.has_word(word)


class CreatureStatus(Status):
    """Read from a creature's record."""

    def __init__(self, around: Surroundings, creature: Creature, actor: Creature | None = None) -> None:
        self._around, self.creature, self._actor = around, creature, actor

    @property
    def identity(self) -> Identity:
        return self.creature.identity

    @property
    def is_actor(self) -> Any:
        return self._actor is None or self.identity == self._actor.identity

    @property
    def chooser(self) -> Status:
        return self if self._actor is None else type(self)(self._around, self._actor)

    @property
    def has_turn(self) -> Any:
        return self._around.whose_turn() == self.identity

    @property
    def this_turn(self) -> Any:
        return self._around.this_turn()

    @property
    def standing(self) -> Any:
        return is_false(self.creature.out)

    @property
    def able(self) -> Any:
        return self.creature.common.can_act

    @property
    def alive(self) -> Any:
        return is_false(self.creature.is_dead)

    @property
    def left(self) -> Any:
        return self.creature.common.health()[0]

    @property
    def full(self) -> Any:
        return self.creature.common.health()[1]

    @property
    def hurt_at(self) -> Any:
        return self.creature.common.health()[2]

    @property
    def has_foe(self) -> Any:
        return self._around.has_foe(self.creature)

    @property
    def sustaining(self) -> Any:
        return self._around.is_sustaining(self.creature)

    @property
    def round(self) -> Any:
        return self._around.this_round()

    @property
    def dying(self) -> Any:
        return self.creature.is_dying

    @property
    def grid(self) -> Any:
        return self._around.grid

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._around.measure(function, *args)

    @property
    def moved(self) -> Any:
        return self._around.moved(self.creature)

    def used(self, key: str) -> Any:
        return self.creature.used_up.get(key, 0)

    def bears(self, which: WhichEffects, source: Identity | None = None) -> Any:
        return self.creature.bears(which, source)

    def holds_up(self, which: WhichEffects) -> Any:
        return self._around.holds_up(self.creature, which)

    def count(self, group: str, status_name: StatusName) -> Any:
        return self._around.count(self.creature, group, status_name)

    def any_of(self, group: str, test: Test) -> Any:
        members = self._around.group(self.creature, group)
        return reduce(or_, (test(type(self)(self._around, one, self.creature)) for one in members), False)

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        return question(self.creature, *args)

    def says(self, word: str, used: Usable | None, other: Status | None) -> Any:
        return self.creature.meets(word, used, other.creature if isinstance(other, CreatureStatus) else None)

    def has_ally_near(self, other: Status) -> Any:
        assert isinstance(other, CreatureStatus)
        return self._around.has_ally_near(self.creature, other.creature)
