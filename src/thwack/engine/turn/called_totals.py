"""Called totals for a system whose rule does not read them.

They go by three names that it declares: the roll `attack`, and an attack's fields `bonus` and `damage`. The rule is
played once, and the call is refused if it turns out to need more than those.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import SetOf
from thwack.engine.fields.damage import TYPE_FIELDS, Damage, DamagePart, TypedDamage
from thwack.engine.fields.kinds import DiceFormula, Whole
from thwack.engine.fields.records import Record
from thwack.engine.rules.actions import Attack, Called, Outcome
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Table
from thwack.errors import RuleError

T = TypeVar("T")
R = TypeVar("R", bound=Record)

SURE_TO_HIT = 10_000
ORDINARY_ROLL = 10
"""What the dice of a called total are taken to show, if a rule reads `bonus` before it says which they are."""


def declares_usual_names(system: System) -> bool:
    fields = system.attack.stored
    has_damage = "damage" in fields and isinstance(fields["damage"].kind, TypedDamage | DiceFormula)
    return has_damage and "bonus" in fields and "attack" in system.rolls_by_name


def resolve_as_called(table: Table[Any], attacker: Creature, attack: Attack, target: Creature) -> Outcome:
    called, attack, system = attack.called, attack.but(called=Called()), table.system
    if not declares_usual_names(system):
        raise _refusal(system, "has no roll `attack` with a `bonus` and a `damage`")
    if called.damage is not None:
        attack = dealing(attack, DamagePart(Formula(flat=called.damage)))
    has_modifiers_in_it = called.to_hit is not None or called.damage is not None
    by = _without_modifiers(system, attacker) if has_modifiers_in_it else attacker
    attack = _without_modifiers(system, attack) if has_modifiers_in_it else attack
    if called.hit or called.critical:
        table.explain("turn.called", lambda: called.verdict("", 0))
        outcome = resolve_as_a_hit(table, by, attack, target, critical=called.critical)
    elif called.to_hit is not None:
        table.explain("turn.called", lambda: f"The attack is called as {called.to_hit} to hit.")
        outcome = _resolve_with_total(table, by, attack, target, called.to_hit)
    else:
        outcome = system.resolve(table, by, attack, target)
    if outcome.critical and called.damage is not None and outcome.damage > called.damage:
        raise _refusal(system, "would add a critical to a called damage, which has it already")
    if outcome.attacker is None or by is attacker:
        return outcome
    changes = {name: value for name, value in vars(outcome.attacker).items() if name != "worked_out_later"}
    return outcome.but(attacker=attacker.but(**changes))


def resolve_as_a_hit(
    table: Table[Any], attacker: Creature, attack: Attack, target: Creature, *, critical: bool = False
) -> Outcome:
    """The attack dice show their middle faces, or their highest for a critical, and no `bonus` could be higher."""
    settled = _WithAttackRoll(table, lambda dice: dice.as_if(highest=critical))
    outcome: Outcome = table.system.resolve(settled, attacker, attack.but(bonus=SURE_TO_HIT), target)
    if bool(outcome.critical) != critical or not outcome.hit:
        raise _refusal(
            table.system, f"needs more than a high roll for {'a critical' if critical else 'an ordinary'} hit"
        )
    return outcome


def _resolve_with_total(table: Table[Any], attacker: Creature, attack: Attack, target: Creature, total: int) -> Outcome:
    """The attack dice show their middle faces, and `bonus` makes up the total."""
    settled: dict[str, Any] = {}

    def roll(dice: RollRequest[Any]) -> int:
        rolled, highest = settled.setdefault("roll", dice.as_if(highest=False)), dice.as_if(highest=True)
        if type(highest) is not int or rolled > highest:
            raise _refusal(table.system, "has an attack roll that cannot stand for a total")
        return int(rolled)

    attack = _worked_out_later(attack, {"bonus": lambda _: total - settled.setdefault("roll", ORDINARY_ROLL)})
    outcome: Outcome = table.system.resolve(_WithAttackRoll(table, roll), attacker, attack, target)
    if outcome.critical:
        raise _refusal(table.system, "takes an ordinary roll for a critical")
    return outcome


def dealing(attack: Attack, part: DamagePart) -> Attack:
    """The attack with this as its `damage`. A part with no type takes the attack's."""
    if isinstance(attack.stored["damage"].kind, TypedDamage):
        own = vars(attack).get("damage")
        return attack.but(damage=Damage((part._replace(type=part.type or next(iter(own.types if own else ()), None)),)))
    typed = next((attack.stored[name] for name in TYPE_FIELDS if name in attack.stored), None)
    if part.type and typed:
        type = [part.type] if isinstance(typed.kind, SetOf) else part.type
        attack = attack.but(**{typed.name: typed.kind.parse(type)})
    return attack.but(damage=part.formula)


def _without_modifiers(system: System, record: R) -> R:
    """A called total has its modifiers in it, so the rule may read no number of the attacker's but `bonus`."""

    def refuse(record: Record) -> NoReturn:
        raise _refusal(system, "reads a number besides `bonus` that may be in the total already")

    kept = {"bonus", *(field.out_of for field in record.stored.values())}
    numbers = (name for name, field in record.stored.items() if isinstance(field.kind, Whole) and name not in kept)
    own = (name for name in numbers if not (record.stored[name].in_every_system or record.stored[name].out_of))
    return _worked_out_later(record, dict.fromkeys(filter(vars(record).get, own), refuse))


def _worked_out_later(record: R, fields: Mapping[str, Callable[[Record], object]]) -> R:
    """With these fields worked out as they are read."""
    copy = record.but()
    vars(copy)["worked_out_later"] = {**vars(record).get("worked_out_later", {}), **fields}
    for name in fields:
        vars(copy).pop(name, None)
    return copy


class _WithAttackRoll(Table[Any]):
    """The table that it is given, but with the attack roll settled and unmentioned."""

    def __init__(self, table: Table[Any], settle: Callable[[RollRequest[Any]], object]) -> None:
        self.house, self.around, self.system = table.house, table.around, table.system
        self._table, self._settle, self._mentioned = table, settle, False

    def _roll(self, name: str, dice: RollRequest[T]) -> Any:
        return self._settle(dice) if name == "attack" else self._table._roll(name, dice)

    def explain(self, rule: str, text: Callable[[], str], **details: Any) -> None:
        def unless_of_the_roll() -> str:
            self._mentioned = False
            words = text()
            return "" if self._mentioned else words

        if not self.has_the_best_luck:
            self._table.explain(rule, unless_of_the_roll, **details)

    def note_offer(self, owner: Any, feature: Any, text: Callable[[], str]) -> None:
        if not self.has_the_best_luck:
            self._table.note_offer(owner, feature, text)

    def note_use(self, owner: Any, feature: Any) -> None:
        if not self.has_the_best_luck:
            self._table.note_use(owner, feature)

    def shown(self, name: str, written: str = "") -> str:
        self._mentioned |= name == "attack"
        return "" if name == "attack" else self._table.shown(name, written)

    def faces(self, name: str) -> Sequence[int]:
        return () if name == "attack" else self._table.faces(name)


def _refusal(system: System, cause: str) -> RuleError:
    return RuleError(
        f"The attack rule of {system.name} {cause}. For called totals, enter the dice, or have it read"
        " `attack.called` and set `takes_called_totals`. For hazards, give its System a `hazard` rule."
    )
