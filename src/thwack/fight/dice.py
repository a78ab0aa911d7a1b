"""The dice of one command: those typed in, those kept from when it was last played, and chance for the rest.

A command that stops to ask for a roll, or is played again with a feature, must come to the same dice. So each roll is
kept under its place in the command.
"""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple, TypedDict, TypeVar

from thwack.dice.tree import faces_of
from thwack.engine import Creature, RollName, System, spoken
from thwack.engine.play.entered import Ask, Key
from thwack.engine.play.roller import CHANCE, Rolled, Roller, Seed, declared_roll
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.rolls import Die, Pool, RollRequest
from thwack.errors import DiceError

T = TypeVar("T")


class KeptRoll(TypedDict):
    dice: str
    faces: list[list[int]]
    """Each die's sides and face. Beside a `total` they are only faces that would make it, for when dice are added."""
    total: int | None


Kept = dict[str, KeptRoll]
"""By place."""


class NeededRoll(NamedTuple):
    """The next roll that a command needs."""

    roll: str
    dice: str
    creature: str
    """Whom the rule is about. For an attacker's roll, that is the first target."""
    key: str
    """Add its faces to `dice`, or its total to `totals`, under this key, after any that are there."""
    takes_total: bool
    entered: list[int]
    """The faces that it already has, when more are due."""
    suggested: list[int]
    """Random faces that would complete it."""
    suggested_total: int | None = None
    """What it would then come to, if it is a sum."""


class DueRoll(NamedTuple):
    """A roll that the rules have come to."""

    place: str
    declared: RollName
    request: RollRequest[Any]
    words: str
    """What its rule calls it, if it says."""
    bonus: int | None
    """What its rule adds to it, if it says."""
    target: str
    user: str | None
    using: str | None

    @property
    def is_the_users(self) -> bool:
        return self.declared.is_attackers or self.declared.name == "feature"

    @property
    def rolled_by(self) -> str | None:
        """Whoever picks up the dice. Nobody does for the damage of an effect or a hazard."""
        return self.user if self.is_the_users else self.target


class RollNeededError(BaseException):
    """Not an `Exception`, so that no rule can swallow it."""

    def __init__(self, due: DueRoll, needed: NeededRoll) -> None:
        self.due, self.needed = due, needed

    def left_to_chance(self) -> KeptRoll:
        return kept_faces(self.due.request, self.needed.entered, roll_rest=True)


class KeepingRoller(Roller):
    """It keeps each roll in `made`, and stops at one that it `waits_for` unless that is entered or kept in full."""

    def __init__(
        self,
        system: System,
        names: Sequence[str],
        *,
        kept: Kept | None = None,
        waits_for: Callable[[DueRoll], bool] | None = None,
        **entered: Any,
    ) -> None:
        super().__init__(system, names, **entered)
        self.kept, self._waits_for = dict(kept or {}), waits_for
        self.made: Kept = {}
        self.is_replay = False
        """If so, what is entered is only for dice that are new."""
        self._turns_at: Counter[str] = Counter()

    def is_entered(self, name: str) -> bool:
        return super().is_entered(name) or any(f"{self._step}|{self._target}|{name}|" in place for place in self.kept)

    @property
    def has_entries(self) -> bool:
        return bool(self._left)

    def _why_unused(self, key: Key) -> str:
        was_kept = any(f"{key[0]}|{key[1]}|" in place for place in self.made if place in self.kept)
        return "was already made" if was_kept else super()._why_unused(key)

    def _is_spent_on_another_target(self, key: Key) -> bool:
        return self._waits_for is None and super()._is_spent_on_another_target(key)

    def _make(self, name: str, roll: RollRequest[Any], key: Key | None) -> Rolled:
        if not roll.has_dice:
            return super()._make(name, roll, key)
        declared = declared_roll(self.system, name)
        owner = "" if declared.is_shared and not (key and key[0]) else self._about(name)
        where = f"{self._step}|{owner}|{name}|{self.announced[0]}"
        self._turns_at[where] += 1
        place = f"{where}|{self._turns_at[where]}"
        typed = list(self._left[key]) if key else []
        if self.is_replay and place in self.kept:
            rolled, made, typed = self._from_kept(name, roll, self.kept[place], key)
        elif key and (typed or not (self._waits_for or self._tops_up)):
            self._tops_up |= self._waits_for is not None
            rolled = super()._make(name, roll, key)
            made = kept_total(roll, rolled.value) if rolled.faces is None else kept_faces(roll, rolled.faces)
        else:
            rolled, made, typed = self._from_kept(name, roll, self.kept.get(place), None)
        if self._waits_for and (suggested := (rolled.faces or [])[len(typed) :]):
            words, bonus = self.announced
            due = DueRoll(place, declared, roll, words, bonus, *self._parties(name))
            # Dice that were added to a kept roll, by a feature or a secret effect, are Thwack's to roll.
            if self.kept.get(place, made)["dice"] == made["dice"] and self._waits_for(due):
                owner = key[0] if key else owner
                written = f"{owner}.{name}" if owner else name
                takes_total = roll.is_sum and key not in self._entered.faces
                total = rolled.value if roll.is_sum else None
                needed = NeededRoll(name, str(roll), self._target, written, takes_total, typed, suggested, total)
                raise RollNeededError(due, needed)
        self.made[place] = made
        return rolled

    def _parties(self, roll: str) -> tuple[str, str | None, str | None]:
        """The target, and who uses what on it. A rule that is given a use is given its user before its target."""
        names = [one.name for one in self.arguments if isinstance(one, Creature)]
        if self.feature and (roll == "feature" or self.feature[1].common.attack):
            return self._about(roll), self.feature[0], spoken(self.feature[1].name)
        using = next((one.name for one in self.arguments if isinstance(one, Usable)), None)
        return (self._target, names[0], using) if names and using else (self._target, None, None)

    def _from_kept(
        self, name: str, roll: RollRequest[Any], kept: KeptRoll | None, key: Key | None
    ) -> tuple[Rolled, KeptRoll, list[int]]:
        """The roll, the same to keep, and those of its faces that were known. Added dice may be entered under `key`."""
        dice = str(roll)
        if kept and kept["total"] is not None and kept["dice"] == dice:
            return Rolled(name, roll, kept["total"], None), kept, []
        left: dict[int, deque[int]] = {}
        for sides, face in kept["faces"] if kept else ():
            left.setdefault(sides, deque()).append(face)
        drawn: list[list[int]] = []
        reused: list[int] = []

        def draw(sides: int) -> int:
            if left.get(sides):
                reused.append(face := left[sides].popleft())
            elif key and key in self._entered.faces and self._left[key]:
                face = super(KeepingRoller, self)._make(name, Pool((1, Die(sides))), key).value
            else:
                face = self._chance(sides)
            drawn.append([sides, face])
            return face

        rolled = Rolled(name, roll, roll.play(draw), [face for _, face in drawn])
        return rolled, KeptRoll(dice=dice, faces=drawn, total=None), reused


class _FaceNeededError(Exception):
    pass


def kept_faces(roll: RollRequest[Any], faces: Sequence[int], *, roll_rest: bool = False) -> KeptRoll:
    """They may be too few, but not too many."""
    drawn: list[list[int]] = []

    def draw(sides: int) -> int:
        if len(drawn) >= len(faces) and not roll_rest:
            raise _FaceNeededError
        face = faces[len(drawn)] if len(drawn) < len(faces) else CHANCE.choice(faces_of(sides))
        if face not in faces_of(sides):
            raise DiceError(f"No die of {roll} shows {face}.")
        drawn.append([sides, face])
        return face

    with suppress(_FaceNeededError):
        roll.play(draw)
    if len(drawn) < len(faces):
        raise DiceError(f"That is too many faces for {roll}.")
    return KeptRoll(dice=str(roll), faces=drawn, total=None)


def kept_total(roll: RollRequest[Any], total: int) -> KeptRoll:
    """With faces that come to it, where its dice are simply added."""
    drawn: list[list[int]] = []
    chance = Random(0)

    def draw(sides: int) -> int:
        drawn.append([sides, chance.choice(faces_of(sides))])
        return drawn[-1][1]

    short = total - roll.play(draw)
    for die in drawn:
        possible = faces_of(die[0])
        moved = min(max(die[1] + short, possible[0]), possible[-1])
        short, die[1] = short - (moved - die[1]), moved
    faces = deque(face for _, face in drawn)
    with suppress(IndexError):
        if roll.play(lambda _: faces.popleft()) == total:
            return KeptRoll(dice=str(roll), faces=drawn, total=total)
    return KeptRoll(dice=str(roll), faces=[], total=total)


class CommandDice:
    def __init__(
        self,
        dice: Mapping[str, Any] | None = None,
        totals: Mapping[str, Any] | None = None,
        seed: Seed = None,
        ask: Ask | None = None,
        *,
        roll_rest: bool = False,
        kept: Kept | None = None,
        waits_for: Callable[[DueRoll], bool] | None = None,
    ) -> None:
        if not isinstance(seed, Seed):
            raise DiceError(f"A seed is a whole number, not {seed!r}.")
        self._given = {"dice": dice, "totals": totals, "tops_up": roll_rest, "kept": kept, "waits_for": waits_for}
        self._ask = ask
        self.random = seed if isinstance(seed, Random) else CHANCE if seed is None and not ask else Random(seed)
        self._answers: list[int] = []

    def roller(self, system: System, names: Sequence[str], entered: Mapping[str, Any] | None = None) -> KeepingRoller:
        """Older formats kept an attack's dice as they would be `entered`."""
        answers = iter(self._answers)

        def answered(prompt: str, faces: range) -> int:
            if (face := next(answers, None)) is None:
                raise _FaceNeededError(prompt, faces)
            return face

        given: Any = self._given | ({**entered, "tops_up": True} if entered else {})
        return KeepingRoller(system, names, seed=self.random, ask=answered if self._ask else None, **given)

    def run(self, command: Callable[[], T]) -> T:
        """Run a command that rolls these dice.

        When a person at the terminal must be asked for a face, the command is dropped and then run again with the
        same luck, so that the fight is not locked while they look for their dice.
        """
        if not self._ask:
            return command()
        luck = self.random.getstate()
        while True:
            try:
                return command()
            except _FaceNeededError as needed:
                self._answers.append(self._ask(*needed.args))
                self.random.setstate(luck)
