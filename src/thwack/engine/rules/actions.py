"""What a creature can do on its turn: its attacks, and the actions that its roster gives it."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import ListOf, TableOf
from thwack.engine.fields.declaring import stat
from thwack.engine.fields.kinds import Choice, DiceFormula, EffectName, Notes, Text, Whole, Word
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record
from thwack.engine.rules.table import Table, higher
from thwack.engine.rules.wording import plus
from thwack.errors import FieldError, RosterError

COSTS = ("action", "extra", "free", "reaction", "legendary")
MOST_TARGETS = 200


class Spending(TableOf):
    """A table of counters to amounts, where a name alone means one."""

    def __init__(self) -> None:
        super().__init__(Word(), Whole(1))
        self.description = "a counter's name, or a table of counters to amounts"

    def parse(self, raw: object) -> dict[Any, Any]:
        is_name = isinstance(raw, str) and not any(sign in raw for sign in "=:{")
        return super().parse({raw: 1} if is_name else raw)

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": ["object", "string"]}


class Usable(Record):
    """An attack or an action, with what it costs and how often it can be used."""

    _read_through_common: ClassVar = ("called", "unlimited")
    _reserved: ClassVar = ("common",)

    name: str = ""

    cost: str = stat(
        Choice(*COSTS, spelled=dict.fromkeys(("bonus", "bonus_action", "swift", "minor"), "extra")),
        "A turn has one `action`, one `extra` (or `bonus`, `swift`, `minor`) and any number that are `free`. A"
        " `reaction` is used only when the game master says, and `legendary` between turns.",
        default="action",
    )
    legendary_uses: int = stat(Whole(1, 100), "How many it takes, if it costs `legendary`.", default=1)
    uses: int | None = stat(Whole(1), "Times that it can be used between rests.", default=None)
    recharge: int | None = stat(
        Whole(1, 6), "Once used, it comes back when a d6 at the start of its user's turn reaches this.", default=None
    )
    spends: Mapping[str, int] = stat(Spending(), "What it takes from its user's counters.", default={})
    targets: int = stat(Whole(1, MOST_TARGETS), "How many it catches when Thwack chooses.", default=1)
    notes: str = stat(Notes(), "For the game master.", default="")

    @property
    def uses_key(self) -> str:
        """Where its user's `used_up` counts its uses."""
        return fold(self.name)

    @property
    def recharge_key(self) -> str:
        return f"{self.uses_key}_recharge"

    def is_played_by_hand(self) -> bool:
        """Whether what it does is up to the game master, so that Thwack never chooses it."""
        return False

    def unlimited(self) -> Self:
        """The same, as if it could be used every turn."""
        limits: dict[str, Any] = {"uses": None, "recharge": None, "spends": {}}
        return self.but(**{name: none for name, none in limits.items() if name not in self._replaced})


class Called(NamedTuple):
    """What a player has called out for one attack, modifiers included, in place of its dice."""

    to_hit: int | None = None
    hit: bool = False
    critical: bool = False
    damage: int | None = None
    """Before the target's defences. A critical is already in it."""

    @property
    def settles_hit(self) -> bool:
        """Whether there is no attack roll left to make."""
        return self.hit or self.critical or self.to_hit is not None

    def hits(self, needed: int) -> bool:
        return self.hit or self.critical or (self.to_hit is not None and self.to_hit >= needed)

    def verdict(self, against: str, needed: int) -> str:
        """`Attack called as 27 against defense 16: a hit.`"""
        result = "a critical hit" if self.critical else "a hit" if self.hits(needed) else "a miss"
        if self.to_hit is None:
            return f"The attack is called as {result}."
        return f"Attack called as {self.to_hit} against {against} {needed}: {result}."


class Attack(Usable):
    """A system's subclass declares how it hits and what it deals."""

    called: Called = Called()
    one_of: int = 1
    """How many attacks there are in the action that it is part of."""
    by_target: Mapping[str, "Attack"] = {}
    """The attack that tactics use in its place, by the name of the foe."""

    inflicts: str | None = stat(EffectName(), "Put on each target that it hits and leaves standing.", default=None)

    def for_target(self, target: Any) -> "Attack":
        return self.by_target.get(target.name, self)

    def does_harm(self) -> bool:
        """False if its `damage` only measures an effect, and so does not count as dealt in a battle."""
        return True

    def as_inflicted(self, effect: Any) -> Any:
        """An effect as this attack puts it on. A system's subclass may fill in a difficulty, say."""
        return effect

    def lacks(self, field: str, rule: str) -> RosterError:
        return RosterError(f"The attack {super().lacks(field, rule)}")


class CreatureAction(Usable):
    """An action from a roster. A system's subclass may add other ways to help, or roll healing its own way."""

    heal_is_called: bool = False
    """Whether `heal` is a total that a player has called out, so that nothing more is added to it."""

    does: tuple[str, ...] = stat(ListOf(Text()), "Attacks or actions, used in order for this one cost.", default=())
    heal: Formula | None = stat(DiceFormula(), "Rolled once, and healed by each target.", default=None)
    grants: str | None = stat(EffectName(), "Put on each target.", default=None)
    on: str = stat(Choice("ally", "self"), "Whom it heals or helps. Its user counts as an ally.", default="ally")

    @property
    def helps(self) -> bool:
        """Whether it does something for its user's side, besides what it `does`."""
        return self.heal is not None or self.grants is not None

    def roll_healing(self, table: Table[Any], user: Any) -> int:
        assert self.heal is not None
        formula, total = self.heal, table.roll("heal", self.heal)
        table.explain(
            "turn.heal",
            lambda: f"Healing {table.shown('heal')}{plus((formula.flat, ''))} = {total}.",
            when=formula.count,
        )
        return higher(total, 0)

    def help(self, table: Table[Any], user: Any, target: Any) -> Any:
        """The target after whatever a system's subclass adds to `heal` and `grants`."""
        return target

    def settle(self, given: Mapping[str, Any]) -> Self:
        if not (self.does or self.helps):
            raise FieldError("An action needs `does`, `heal` or `grants`. One that deals damage goes under `attacks`.")
        return self
