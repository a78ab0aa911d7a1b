"""What a rule may use: the table that rolls its dice and hears its reasons, and a few plain helpers.

A rule is ordinary Python. In play its numbers are ints. For odds and simulation each stands for that number
in many worlds at once, and an `if` that they disagree on runs the rule again for the other answer.
"""

import operator
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, Final, Generic, Literal, ParamSpec, TypeVar, overload
from zlib import crc32

from thwack.dice.formula import Formula, parse_formula
from thwack.engine.rules.rolls import RollRequest, Total
from thwack.errors import RuleError

H = TypeVar("H")
T = TypeVar("T")
P = ParamSpec("P")

Identity = str | int
"""Which creature is meant: its name at the table, and its place in odds and simulation."""
NOBODY: Final = -1
FAR: Final = 1_000_000

UNREPEATABLE: Final = (
    "A rule did something different when it was run again with the same dice. It must take all chance from"
    " `table.roll` and keep nothing between runs."
)

StatusName = Literal["standing", "able", "down", "hurt"]
"""`able` is standing with its action, `down` is out and not dead, and `hurt` has half of its first pool or less."""


def is_sustained(effect: Any) -> bool:
    sustained: bool = effect.sustained
    return sustained


class Surroundings:
    """What a rule may ask about the rest of the fight. In this base class, its creatures are alone."""

    named_features: Container[tuple[str, str]] = ()
    """Creatures' names and the features that someone has named for them."""
    has_auras = False
    has_field = False
    grid: Any = None

    def this_round(self) -> int:
        return 1

    def whose_turn(self) -> Identity:
        return NOBODY

    def this_turn(self) -> int:
        """A number above 0 that tells this turn from the others of its round."""
        turn = self.whose_turn()
        return 2 + (crc32(turn.encode(errors="replace")) % 999_000 if isinstance(turn, str) else turn)

    def count(self, creature: Any, group: str, status_name: StatusName) -> int:
        return 0

    def group(self, creature: Any, name: str) -> Sequence[Any]:
        return [creature] if name in ("self", "side") else []

    def has_foe(self, creature: Any) -> bool:
        return self.count(creature, "foes", "standing") > 0

    def holds_up(self, creature: Any, which: Callable[[Any], bool]) -> bool:
        """Whether anyone bears such an effect from this creature."""
        return False

    def is_sustaining(self, creature: Any) -> bool:
        return self.holds_up(creature, is_sustained)

    def auras_on(self, creature: Any) -> Sequence[tuple[Any, bool]]:
        """Each aura that may reach a creature, and whether it does."""
        return ()

    def user_of(self, owner: Any, feature: Any) -> Any:
        """Whose word a feature needs. At the table, that of the ally who lends it."""
        return owner

    def allows(self, owner: Any, feature: Any, situation: Any) -> bool:
        """Whether whoever decides for a creature has it use a feature that it could use now."""
        return bool(feature.applies_unasked)

    # With no field, whatever asks who is near is told yes.

    def measure(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(field, *args)`, for one of those in `engine/field`. There must be a `grid`."""
        raise NotImplementedError

    def distance(self, creature: Any, other: Any) -> int | None:
        return None

    def moved(self, creature: Any) -> int:
        """How far it has moved in this turn."""
        return FAR

    def has_ally_near(self, creature: Any, other: Any) -> bool:
        return self.count(creature, "allies", "able") > 0

    def has_foe_within(self, creature: Any, distance: int) -> bool:
        return self.count(creature, "foes", "able") > 0


class Table(Generic[H]):
    """Where a rule is played. What runs the rule decides what a roll is."""

    house: H
    system: Any
    has_the_best_luck = False
    around: Surroundings = Surroundings()
    keeps_details = True
    """False where nothing reads the keys that a system adds to an attack's outcome."""
    keeps_records = False
    """True in play. Only then need a rule note down details that no rule reads, such as a list of past rolls."""

    @property
    def round(self) -> int:
        return self.around.this_round()

    def allies(self, creature: Any, status_name: StatusName = "standing") -> int:
        """How many others of its side have that status, as they were when this rule began."""
        return self.around.count(creature, "allies", status_name)

    def foes(self, creature: Any, status_name: StatusName = "standing") -> int:
        return self.around.count(creature, "foes", status_name)

    def has_turn(self, creature: Any) -> bool:
        """Whether it is this creature's turn."""
        its_turn: bool = self.around.whose_turn() == creature.identity
        return its_turn

    def is_sustaining(self, creature: Any) -> bool:
        """Whether anyone bears an effect that this creature keeps up."""
        return self.around.is_sustaining(creature)

    @property
    def has_field(self) -> bool:
        return self.around.has_field

    @property
    def has_auras(self) -> bool:
        """Whether a creature with no features of its own may still be reached by another's."""
        return self.around.has_auras

    def has_foe_within(self, creature: Any, distance: int) -> bool:
        """Whether a foe that can act is so near, in the game's unit. With no field, any is."""
        return self.around.has_foe_within(creature, distance)

    @contextmanager
    def with_the_best_luck(self) -> Iterator[None]:
        """To see whether something could work: no dice are rolled, each counts as its highest, and nothing is told."""
        before, self.has_the_best_luck = self.has_the_best_luck, True
        try:
            yield
        finally:
            self.has_the_best_luck = before

    def note_offer(self, owner: Any, feature: Any, text: Callable[[], str]) -> None:
        """A feature could have mattered, and waits for its owner's word."""

    def note_use(self, owner: Any, feature: Any) -> None:
        """A feature is being used."""

    def note_failure(self, feature: Any, when: Any) -> None:
        """A feature that was used has come to nothing."""

    def note_strike(self, attacker: Any, attack: Any, target: Any, outcome: T) -> T:
        """A feature has made an attack."""
        return outcome

    def is_entered(self, name: str) -> bool:
        """Whether someone at the table has typed in this roll, and so has chosen to make it."""
        return False

    @overload
    def roll(self, name: str, dice: Formula | str) -> int: ...
    @overload
    def roll(self, name: str, dice: RollRequest[T]) -> T: ...
    def roll(self, name: str, dice: Formula | str | RollRequest[Any]) -> Any:
        """Ask for the roll that players know as `name`. A formula gives its total, flat part included."""
        if isinstance(dice, RollRequest):
            return dice.as_if(highest=True) if self.has_the_best_luck else self._roll(name, dice)
        if not isinstance(dice, Formula):
            dice = parse_formula(dice)
        return self.roll(name, Total(dice.dice)) + dice.flat

    def announce(self, words: str, bonus: int | None = None) -> None:
        """Say what the next roll is, such as "Dexterity save", and what will be added to it.

        A player who is asked for it is told those words, and may then call the total with that `bonus` in it.
        """

    def explain(
        self,
        rule: str,
        text: Callable[[], str],
        *,
        when: object = True,
        ruling: object = False,
        house: str = "",
        secret: bool = False,
    ) -> None:
        """Give the reason for a step, `when` it changed something.

        `text` is called only if someone reads it, and no step is shown if it is empty.
        Say if a `ruling` of ours, or which `house` rule, decided
        the step, and whether it is a `secret` from players.
        """

    def shown(self, name: str, written: str = "") -> str:
        """The latest roll of this name and its faces, `2d8 [4, 7]`, for explanations only.

        `written` replaces the `2d8`, where a game has its own way to write it.
        """
        raise RuleError("A rule may look at a roll's faces only inside an explanation.")

    def faces(self, name: str) -> Sequence[int]:
        """The faces of the latest roll of this name. For explanations only."""
        raise RuleError("A rule may look at a roll's faces only inside an explanation.")

    def _roll(self, name: str, dice: RollRequest[T]) -> T:
        raise NotImplementedError

    def _stage(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        return rule(self, *args, **kwargs)

    def _step(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        return rule(self, *args, **kwargs)

    def _bookkeeping(self, rule: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        return rule(self, *args, **kwargs)


def step(rule: Callable[Concatenate[Table[H], P], T]) -> Callable[Concatenate[Table[H], P], T]:
    """Mark a part of a rule that a simulation should record by itself. It must read only its arguments.

    It changes no answer. The ways through a step are joined again as it returns, so that the costs of successive
    branches add and do not multiply.
    """

    @wraps(rule)
    def run(table: Table[H], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return table._step(rule, args, kwargs)

    return run


def stage(rule: Callable[Concatenate[Table[H], P], T]) -> Callable[Concatenate[Table[H], P], T]:
    """Mark a `step` whose dice matter only through what it returns: a value, or a tuple of them.

    It changes no answer. Odds merge the worlds that return the same, so that the costs of successive rolls
    add and do not multiply.
    """

    @wraps(rule)
    def run(table: Table[H], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return (table._step if table.has_the_best_luck else table._stage)(rule, args, kwargs)

    return run


def bookkeeping(rule: Callable[Concatenate[Table[H], P], T]) -> Callable[Concatenate[Table[H], P], T]:
    """Mark a part of a rule whose result is reported but seldom decides a fight.

    It changes no answer. Rounds to drop and simulation skip it, unless a rule turns out to depend on its result.
    One that is named after a `bookkeeping` field is skipped for just as long as that field is.
    """

    @wraps(rule)
    def run(table: Table[H], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return table._bookkeeping(rule, args, kwargs)

    return run


class ManyValued:
    """A number in many worlds at once."""

    __slots__ = ()

    def as_flag(self) -> Any:
        """Whether it is true, in each world."""
        raise NotImplementedError

    def either(self, yes: Any, no: Any) -> Any:
        return yes if self else no

    def only_if(self, formula: Formula) -> Formula | None:
        """A formula that counts where this flag holds, or None if that is nowhere."""
        return formula if self else None

    def higher(self, other: Any) -> int:
        raise NotImplementedError

    def lower(self, other: Any) -> int:
        raise NotImplementedError


def higher(a: int, b: int) -> int:
    """`max`, in one step for all worlds. The builtin gives the same answers, more slowly."""
    if isinstance(a, ManyValued):
        return a.higher(b)
    return b.higher(a) if isinstance(b, ManyValued) else b if b > a else a


def lower(a: int, b: int) -> int:
    """`min`, in one step for all worlds. The builtin gives the same answers, more slowly."""
    if isinstance(a, ManyValued):
        return a.lower(b)
    return b.lower(a) if isinstance(b, ManyValued) else b if b < a else a


def either(flag: object, yes: T, no: T) -> T:
    """`yes if flag else no`, which a simulation records without a branch where it can."""
    chosen: T = flag.either(yes, no) if isinstance(flag, ManyValued) else yes if flag else no
    return chosen


def is_false(flag: object) -> bool:
    """`not`, in one step for all worlds."""
    false: bool = operator.eq(flag, 0) if isinstance(flag, ManyValued) else not flag
    return false


def newly(now: bool, *, was: bool) -> bool:
    """Whether something is so now that was not so before, in one step for all worlds."""
    return now & is_false(was)


_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")


def count(number: int, noun: str, *, spelled: bool = False) -> str:
    """`2 steps`, or if `spelled`, `two steps`."""
    amount = _WORDS[number] if spelled and 0 <= number < len(_WORDS) else f"{number:,}"
    return f"{amount} {noun}{'' if number == 1 else 's'}"


def plus(*terms: tuple[int, str]) -> str:
    """` + 3 Strength - 2 condition`, leaving out the terms that are 0."""
    return "".join(f" {'-' if amount < 0 else '+'} {abs(amount)} {why}".rstrip() for amount, why in terms if amount)


def spoken(name: str) -> str:
    """A field or choice as it is said aloud."""
    return name.replace("_", " ")


def said(value: object) -> str:
    """A value from a roster, in running text."""
    if isinstance(value, Mapping):
        value = [f"{key} {said(item)}" for key, item in value.items()]
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(said, value))}]"
    return str(value).lower() if isinstance(value, bool | None) else str(value)
