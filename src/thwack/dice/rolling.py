"""Single rolls, with every die shown. Their faces come from chance, or from a person who rolled real dice."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import floor
from typing import Any, TypedDict

from thwack.dice.limits import (
    MAX_LISTED_DICE,
    MAX_LISTED_ROLLS,
    MAX_THROWS,
    LimitCheck,
    check_rolls,
    check_throws,
    whole_number,
)
from thwack.dice.parser import parse
from thwack.dice.pool import Throw, Thrown
from thwack.dice.program import PoolShape, Program
from thwack.dice.tree import TENS, Dice, Expression, faces_of
from thwack.dice.wording import spell
from thwack.display.shapes import shaped
from thwack.errors import DiceError


class RollShape(TypedDict):
    total: int
    expression: str
    comment: str
    reading: str
    """The expression in words."""
    faces: list[int]
    """Every face, in the order that `dice` takes them."""
    pools: list[PoolShape]
    text: str
    """The roll as the terminal shows it."""


class Roll:
    """One roll. `str()` shows every die; passing `faces` back as `dice` gives the same roll."""

    __slots__ = ("_program", "_thrown", "faces", "total")

    total: int
    faces: list[int]

    def __init__(self, program: Program, throw: Throw, faces: list[int]) -> None:
        self._program = program
        self._thrown: Thrown = program.throw(throw)
        self.faces = faces
        self.total = program.rounded(program.value(self._thrown))  # type: ignore[assignment]

    @property
    def expression(self) -> str:
        """The expression in its standard spelling."""
        return self._program.notation

    @property
    def comment(self) -> str:
        return self._program.expression.comment

    @property
    def reading(self) -> str:
        """How the expression was read, in words."""
        return self._program.reading

    @property
    def pools(self) -> list[PoolShape]:
        """Each set of dice with its `notation`, `label` and `dice`: their `faces`, `value`, `kept` and `marks`."""
        return list(self._program.records(self._thrown))

    def to_dict(self) -> dict[str, Any]:
        return shaped(RollShape, self, faces=self.faces, pools=self.pools, text=str(self))

    def __int__(self) -> int:
        return self.total

    def __str__(self) -> str:
        return f"{self._program.write(self._thrown)}{self.total}"

    def __repr__(self) -> str:
        return f"<Roll {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self._program.expression, self.faces)


def _replayed(expression: Expression, faces: list[int]) -> Roll:
    return Roll(Program(expression), TypedFaces(faces).throw, faces)


@lru_cache(maxsize=512)
def _program_for(expression: str, dialect: str | None) -> Program:
    return Program(parse(expression, dialect))


def roll(
    expression: str,
    *,
    seed: int | None = None,
    dice: Iterable[int] | str | None = None,
    dialect: str | None = None,
) -> Roll:
    """Roll an expression such as `4d6kh3`: at random, or with the faces given as `dice`."""
    if dice is not None or not isinstance(expression, str):
        return next(rolls(expression, 1, seed=seed, dice=dice, dialect=dialect))
    return at_random(_program_for(expression, dialect), random.random if seed is None else uniform(seed))


def rolls(
    expression: str,
    times: int,
    *,
    seed: int | None = None,
    dice: Iterable[int] | str | None = None,
    dialect: str | None = None,
) -> Iterator[Roll]:
    """Several rolls from one seed or one list of faces. For many totals, `roll_many` is far quicker."""
    program = Program(parse(expression, dialect))
    times = whole_number(times, "The number of rolls")
    check_rolls(times, LimitCheck(program.expression.root).throws, MAX_LISTED_ROLLS, MAX_LISTED_DICE)
    if dice is None:
        chance = uniform(seed)
        return (at_random(program, chance) for _ in range(times))
    entered, made = TypedFaces(dice), []
    for _ in range(times):
        start = entered.used
        made.append(Roll(program, entered.throw, []))
        made[-1].faces = entered.faces[start : entered.used]
    entered.finish()
    return iter(made)


def at_random(program: Program, chance: Callable[[], float]) -> Roll:
    faces: list[int] = []
    return Roll(program, random_throw(chance, faces), faces)


def uniform(seed: int | None) -> Callable[[], float]:
    """Of all that `random` offers, only this function is promised to repeat in every version of Python."""
    return random.random if seed is None else random.Random(whole_number(seed, "A seed")).random


def random_throw(chance: Callable[[], float], seen: list[int]) -> Throw:
    """Throws at random, and adds the faces to `seen`."""

    def throw(sides: int, amount: int) -> list[int]:
        if sides < 0:
            die = faces_of(sides)
            faces = [die[floor(chance() * len(die))] for _ in range(amount)]
        elif amount == 1:
            faces = [floor(chance() * sides) + 1]
        else:
            faces = [floor(chance() * sides) + 1 for _ in range(amount)]
        seen.extend(faces)
        if len(seen) > MAX_THROWS:
            check_throws(len(seen))
        return faces

    return throw


class TypedFaces:
    """Faces that were typed in, handed out in order."""

    def __init__(self, faces: Iterable[int] | str) -> None:
        if isinstance(faces, str):
            faces = [_typed_face(word) for word in faces.replace(",", " ").split()]
        if not isinstance(faces, Iterable):
            raise DiceError("The faces must be a list of whole numbers, such as [3, 5].")
        self.faces = [whole_number(face, "A face", DiceError) for face in faces]
        self.used = 0

    def throw(self, sides: int, amount: int) -> list[int]:
        faces, die = self.faces[self.used : self.used + amount], faces_of(sides)
        for place, face in enumerate(faces, self.used + 1):
            if face not in die:
                shows = "0, 10 ... 90" if sides == TENS else f"{die[0]} to {die[-1]}"
                raise DiceError(f"Face {place} is {face}, but it is for {spell(Dice(1, sides))}, which shows {shows}.")
        if len(faces) < amount:
            needed = spell(Dice(amount - len(faces), sides))
            raise DiceError(f"Too few faces: after the {len(self.faces)} given, {needed} is still to be rolled.")
        self.used += amount
        return faces

    def finish(self) -> None:
        if self.used < len(self.faces):
            raise DiceError(f"Too many faces: {len(self.faces)} were given, and the roll takes {self.used}.")


def _typed_face(word: str) -> int:
    tidy = word.replace("\u2212", "-")
    try:
        return int(tidy + "1" if tidy in ("+", "-") else tidy)  # Fudge dice show a bare sign
    except ValueError:
        raise DiceError(f"{word[:20]!r} is not a face. List whole numbers, as in 3,3,5,6.") from None
