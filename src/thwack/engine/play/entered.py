"""Dice that were rolled at a real table and typed in."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from thwack.engine.fields.kinds import Whole
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.rolls import RollRequest, Total, Twice
from thwack.engine.rules.system import System
from thwack.errors import DiceError, FieldError, nearest, quoted

Ask = Callable[[str, range], int]
"""Asks a person for one more face, given a prompt and the die's faces."""

Key = tuple[str, str]
"""Whose roll it is (empty for anyone's) and its name."""


class EnteredDice:
    """Faces and totals by roll name. `trooper.endurance` is one creature's roll."""

    def __init__(
        self,
        system: System,
        creatures: Sequence[str],
        dice: Mapping[str, Any] | None = None,
        totals: Mapping[str, Any] | None = None,
    ) -> None:
        self.faces: dict[Key, list[int]] = {}
        self.totals: dict[Key, list[int]] = {}
        for written, faces in _pairs(dice):
            key = self._new_key(system, creatures, written)
            self.faces[key] = whole_numbers(faces, f"a face of the {key[1]} roll")
        for written, total in _pairs(totals):
            key = self._new_key(system, creatures, written)
            self.totals[key] = whole_numbers(total, f"the total of the {key[1]} roll")

    def find(self, creature: str, name: str) -> Key | None:
        """The entry that covers this creature's roll, if any does."""
        for key in ((creature, name), ("", name)):
            if key in self.faces or key in self.totals:
                return key
        return None

    def _new_key(self, system: System, creatures: Sequence[str], written: object) -> Key:
        owner, _, name = str(written).rpartition(".")
        names = system.rolls_by_name
        if fold(name) not in names:
            raise DiceError(f"There is no roll {quoted(name)} in {system.name}. {nearest(name, names)}")
        if owner:
            owner = named({name: name for name in creatures}, owner, f"In {quoted(written)}, there is no target")
        key = (owner, fold(name))
        if key in self.faces or key in self.totals:
            raise DiceError(f"The {key[1]} roll is entered twice. Give its faces or its total, once.")
        return key


def check_total(name: str, roll: RollRequest[Any], total: int) -> None:
    """Refuse a total that the dice cannot make, or that is not enough for the rules to go on."""
    if not roll.is_sum:
        raise DiceError(f"The {name} roll needs each face of {roll}, not only their total.")
    while isinstance(roll, Twice):
        roll = roll.roll
    if isinstance(roll, Total) and roll.formula.plain is not None:
        lowest, highest, possible = roll.formula.minimum, roll.formula.maximum, None
    else:
        from thwack.engine.batch.outcomes import possible_totals  # NumPy is slow to import.

        lowest, highest, possible = possible_totals(roll)
    if (lowest is not None and total < lowest) or (highest is not None and total > highest):
        span = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise DiceError(f"The {name} roll, {roll}, cannot total {total}: its dice come to {span}.")
    if possible and total not in possible:
        closest = min(possible, key=lambda other: abs(other - total))
        raise DiceError(f"The {name} roll, {roll}, cannot total {total}. The nearest it can is {closest}.")


def _pairs(given: object) -> Iterable[tuple[object, Any]]:
    if given is None:
        return ()
    if not isinstance(given, Mapping):
        raise DiceError(f"Entered dice are a table of roll names, such as {{'attack': [14]}}, not {quoted(given)}.")
    return given.items()


def separate(given: object) -> Iterable[Any]:
    """From one value, a list, or text such as `4,7`."""
    if isinstance(given, str):
        return re.sub(r"(?<=[-+]) ", "", given).replace(",", " ").split()
    return given if isinstance(given, Iterable) else [given]


def whole_numbers(given: object, role: str) -> list[int]:
    return [whole_number(number, role) for number in separate(given)]


def whole_number(raw: object, role: str) -> int:
    try:
        return Whole(-(10**12), 10**12).parse(raw)
    except FieldError:
        raise DiceError(f"{quoted(raw)} cannot be {role}: it must be a whole number.") from None
