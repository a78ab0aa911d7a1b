"""What every game has: creatures, their attacks, house rules and an attack's outcome."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.kinds import DiceFormula, Flag, Text, Whole, fold, quoted
from thwack.engine.records import Record, stat
from thwack.errors import RosterError, nearest

T = TypeVar("T")

LONGEST_TRACK = 20


def named(things: Mapping[str, T], name: object, missing: str) -> T:
    """The thing that a user means by `name`, whatever its letter case. `missing` starts the error."""
    if isinstance(name, str) and name in things:
        return things[name]
    wanted = fold(name)
    for key, thing in things.items():
        if fold(key) == wanted:
            return thing
    raise RosterError(f"{missing} {quoted(name)}. {nearest(str(name), things)}")


class House(Record):
    """A table's house rules."""


class Attack(Record):
    name: str = ""

    def lacks(self, field: str, rule: str) -> RosterError:
        return RosterError(f"The attack {super().lacks(field, rule)}")


class Creature(Record):
    name: str = ""
    attacks: Mapping[str, Any] = {}

    side: str | None = stat(Text(), "The side it fights on.", default=None)
    initiative: Formula | None = stat(DiceFormula(), "Rolled for turn order, highest first.", default=None)
    hidden: bool | None = stat(Flag(), "Whether its numbers are kept from players.", default=None)

    @property
    def out(self) -> bool:
        """Whether it can no longer fight."""
        raise NotImplementedError

    @property
    def loses_action(self) -> bool:
        """Whether it must spend this turn on something other than an attack."""
        return False

    def attack_named(self, name: str | None) -> Any:
        """One of its attacks, which need not be named if it is the only one."""
        if not self.attacks:
            raise RosterError(f"{self.name} has no attacks.")
        if name is not None:
            return named(self.attacks, name, f"{self.name} has no attack")
        if len(self.attacks) > 1:
            raise RosterError(f"{self.name} has several attacks, so say which. {nearest('', self.attacks)}")
        return next(iter(self.attacks.values()))

    def afflictions(self) -> list[str]:
        """A word or two for each thing that ails it, beyond its hit points."""
        return [name for name, value in self.state().items() if value is True and name != "out"]

    def obvious(self) -> list[str]:
        """The afflictions that players see even when its numbers are hidden."""
        return []

    def gauges(self) -> dict[str, tuple[int, int]]:
        """Each of its pools, such as hit points, as (now, maximum)."""
        return {
            name: (getattr(self, name), getattr(self, field.out_of))
            for name, field in self.fields.items()
            if field.out_of and self.has(field.out_of)
        }

    def tracks(self) -> dict[str, tuple[int, int]]:
        """Each short scale that it moves along, such as a condition track, as (steps taken, last step)."""
        return {
            name: (getattr(self, name), field.kind.maximum)
            for name, field in self.fields.items()
            if field.state and field.has_default and isinstance(field.kind, Whole)
            if field.kind.minimum == 0 and field.kind.maximum <= LONGEST_TRACK
        }

    def summary(self) -> str:
        """Its state in a line: `16/40 hp, stunned`."""
        pools = [f"{now}/{most} {name}" for name, (now, most) in self.gauges().items()]
        return ", ".join([*pools, *self.afflictions(), *["out"] * bool(self.out)]) or "unhurt"

    def changes_since(self, before: Self) -> list[str]:
        """A phrase for each change that players at the table would call out."""
        was = before.gauges()
        pools = [
            f"{was[name][0]} → {now} {name}"
            for name, (now, _) in self.gauges().items()
            if name in was and was[name][0] != now
        ]
        return pools + [word for word in self.afflictions() if word not in before.afflictions()]

    def state(self) -> dict[str, Any]:
        """Every state field as JSON holds it, and `out`."""
        values = {name: self.dump(name) for name, field in self.fields.items() if field.state}
        return values | {"out": bool(self.out)}

    def to_dict(self, *, defaults: bool = True) -> dict[str, Any]:
        attacks = {name: attack.to_dict(defaults=defaults) for name, attack in self.attacks.items()}
        return super().to_dict(defaults=defaults) | ({"attacks": attacks} if attacks else {})


class Outcome(Record):
    """What one attack did. A system's subclass declares the keys that its results add."""

    target: Any = None

    hit: bool = stat(Flag(), "Whether the attack hit.", default=False)
    critical: bool = stat(Flag(), "Whether it was a critical.", default=False)
    damage: int = stat(Whole(0), "The damage dealt.", default=0)

    def chances(self, before: Any) -> dict[str, bool]:
        """Each event whose chance players would ask for, and whether it happened."""
        return {}

    def remarks(self, house: Any, faces: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        """Result keys that only describe the dice and change nothing, so that odds need not follow them."""
        return {}

    def verdict(self) -> str:
        """The start of the headline: `Critical hit: 31 damage`."""
        if not self.hit:
            return f"Miss: {self.damage} damage" if self.damage else "Miss"
        return f"{'Critical hit' if self.critical else 'Hit'}: {self.damage or 'no'} damage"

    def effects(self) -> list[str]:
        """Phrases for the headline about what the target's state does not show."""
        return []
