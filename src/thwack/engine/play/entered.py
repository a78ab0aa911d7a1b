"""What is typed in from a real table: the faces or sums of dice, and the totals that players call out."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from thwack.engine.fields.damage import TYPE_FIELDS, Damage, TypedDamage
from thwack.engine.fields.kinds import Flag, Whole
from thwack.engine.fields.names import fold, named_in_part
from thwack.engine.rules.actions import Attack, Called, CreatureAction, Usable
from thwack.engine.rules.rolls import RollRequest, Total, Twice
from thwack.engine.rules.system import System
from thwack.engine.turn.limits import Use
from thwack.errors import DiceError, FieldError, inside, nearest, quoted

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
            missing = f"In {quoted(written)}, there is no target"
            owner = named_in_part({name: name for name in creatures}, owner, missing)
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


VERDICTS = {
    "hit": Called(hit=True),
    "crit": Called(critical=True),
    "critical": Called(critical=True),
    "miss": Called(0, miss=True),
}
"""What may be called for an attack in place of its total."""


class CalledTotals(TypedDict, total=False):
    """What players call out, modifiers included. For several attacks, list the totals in order."""

    to_hit: int | str | Sequence[int | str] | None
    hit: bool
    critical: bool
    damage: int | str | Sequence[int] | None
    heal: int | str | None


class Calls:
    """The called totals, handed out attack by attack.

    With as many damages as totals to hit, each attack has its own. Otherwise the damages are for those that deal any.
    """

    def __init__(self, called: CalledTotals, *, several: bool) -> None:
        self.are_any = False
        self.damage_by_attack: list[Damage | None] = []
        """Called so, the same attacks would deal the same, even if others then hit or missed."""
        if not called:
            return
        if unknown := called.keys() - CalledTotals.__annotations__.keys():
            raise DiceError(
                f"There is no option {quoted(min(unknown))}. {nearest(min(unknown), CalledTotals.__annotations__)}"
            )
        with inside("hit"):
            hit, critical = (Flag().parse(called.get(flag) or False) for flag in ("hit", "critical"))
        self._for_all = Called(hit=hit, critical=critical)
        self._to_hit = deque(_called_hits(called.get("to_hit")))
        self._damage = deque(_called_damages(called.get("damage")))
        self._has_hits, self._has_damage = bool(self._to_hit), bool(self._damage)
        self._are_paired = None in self._damage or 1 < len(self._damage) == len(self._to_hit)
        if hit and self._has_hits:
            raise DiceError("Call either a hit or a total to hit, not both.")
        self.are_any = hit or critical or self._has_hits or self._has_damage
        for what, given in self._left().items():
            if len(given) > 1 and not several:
                raise DiceError(f"There is one attack, so call one {what}.")

    def _left(self) -> dict[str, Sequence[object]]:
        return {"total to hit": self._to_hit, "damage": self._damage}

    def next(self, attack: Attack) -> Called:
        called = self._for_all
        if self._has_hits:
            if not self._to_hit:
                raise DiceError("There is another attack to make, so call a total to hit for each, in order.")
            own = self._to_hit[0]
            called = called._replace(to_hit=own) if isinstance(own, int) else VERDICTS[own]
        if (damage := next(iter(self._damage), None)) is None:
            return called
        return called._replace(damage=damage.formula.flat, by_type=_by_type(attack, damage))

    def move_on(self, *, dealt: bool) -> None:
        if self._to_hit:
            self._to_hit.popleft()
        takes_one = bool(self._damage) and (dealt or self._are_paired)
        self.damage_by_attack.append(self._damage.popleft() if takes_one else None)
        if dealt and not (takes_one or self._are_paired) and self._has_damage:
            raise DiceError("Another attack deals damage, so call the damage for each, in order.")

    def unused(self) -> list[str]:
        """Notes on the totals that were not needed."""
        if not self.are_any:
            return []
        spare = {what: [str(one) for one in left if one is not None] for what, left in self._left().items()}
        return [f"The called {what} of {', '.join(left)} was not needed." for what, left in spare.items() if left]


def _called_hits(called: object) -> list[int | str]:
    """From `17`, `17,crit` or a list."""
    each = [] if called is None else separate(called)
    totals = (fold(one) if fold(one) in VERDICTS else whole_number(one, "a called total to hit") for one in each)
    with inside("to_hit"):
        return [one if isinstance(one, str) else Whole().parse(one) for one in totals]


def _called_damages(called: object) -> list[Damage | None]:
    """From `9`, `9,12`, `9 slashing + 4 fire` or a list. None in a list leaves that attack's damage to be rolled."""
    if isinstance(called, str):
        called = called.split(",") if re.search(r"[^\W\d]", called) else whole_numbers(called, "a called damage")
    each = [] if called is None else called if isinstance(called, Iterable) else [called]
    with inside("damage"):
        return [None if one is None else _called_damage(one) for one in each]


def _called_damage(called: object) -> Damage:
    damage = TypedDamage().parse(called if isinstance(called, str | Damage) else Whole(0).parse(called))
    if any(part.formula.count or part.formula.flat < 0 for part in damage.parts):
        raise DiceError(f"{quoted(str(called))} cannot be a called damage: it must be a whole number, 0 or more.")
    return damage


def damage_types(attack: Attack) -> list[str]:
    if isinstance(damage := vars(attack).get("damage"), Damage):
        return list(damage.types)
    given = [attack.dump(name) for name in TYPE_FIELDS if name in attack.fields and attack.has(name)]
    return [str(word) for value in given if value for word in (value if isinstance(value, list) else [value])]


def _by_type(attack: Attack, damage: Damage) -> tuple[tuple[str | None, int], ...]:
    """Where a game's attacks deal all of their damage as one, a call may only name the types that it has, if any."""
    if not damage.types:
        return ()
    if isinstance(kind := getattr(attack.fields.get("damage"), "kind", None), TypedDamage):
        with inside("damage"):
            return tuple((part.type, part.formula.flat) for part in kind.parse(str(damage)).parts)
    own = list(map(fold, damage_types(attack)))
    if (own or damage.parts[1:]) and (others := [type for type in damage.types if fold(type) not in own]):
        deals = f"deals {' and '.join(own)}, and not {others[0]!r}" if own else "does not deal its damage in parts"
        raise DiceError(f"{attack.name} {deals}. Call its damage as one number, with no type.")
    return ()


def healing_as_called(usable: Usable, called: object) -> Usable:
    """It is an edit, so that an action that pays for each point pays for these."""
    if called is None or not isinstance(usable, CreatureAction) or usable.heal is None:
        return usable
    with inside("heal"):
        amount = Whole(0).parse(called)
    return usable.edit({"heal": amount}).but(heal_is_called=True)


def with_called_healing(use: Use, called: object) -> Use:
    def with_entries(use: Use) -> Use:
        entries = (
            with_entries(entry._replace(usable=healing_as_called(entry.usable, called))) for entry in use.entries
        )
        return use._replace(entries=tuple(entries))

    if (changed := with_entries(use)) == use and not getattr(use.usable, "heal_is_called", False):
        raise DiceError(f"{use.usable.name} heals nobody, so it takes no called healing.")
    return changed
