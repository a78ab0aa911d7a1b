"""Called totals for a system whose rule does not read them.

They go by three names that it declares: the roll `attack`, and an attack's fields `bonus` and `damage`.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, TypeVar

from thwack.dice.formula import Formula, faces_of
from thwack.engine.fields.containers import SetOf
from thwack.engine.fields.damage import TYPE_FIELDS, Damage, DamagePart, TypedDamage
from thwack.engine.fields.kinds import DiceFormula, Whole
from thwack.engine.fields.records import Record
from thwack.engine.rules.actions import Attack, Called
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.outcome import Outcome
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import System
from thwack.engine.rules.table import Table
from thwack.errors import RosterError, RuleError

T = TypeVar("T")
R = TypeVar("R", bound=Record)

SURE_TO_HIT = 10_000


def declares_usual_names(system: System) -> bool:
    fields = system.attack.stored
    has_damage = "damage" in fields and isinstance(fields["damage"].kind, TypedDamage | DiceFormula)
    return has_damage and "bonus" in fields and "attack" in system.rolls_by_name


def resolve_as_called(
    table: Table[Any], system: System, attacker: Creature, attack: Attack, target: Creature
) -> Outcome:
    called, attack = attack.called, attack.but(called=Called())
    if not declares_usual_names(system):
        raise _refusal(system, "has no roll `attack` with a `bonus` and a `damage`")
    if called.damage is not None:
        attack = dealing(attack, DamagePart(Formula(flat=called.damage)))
    if called.to_hit is not None or called.damage is not None:
        _check_nothing_is_added(table, system, attacker, attack.but(bonus=SURE_TO_HIT), target)
    if called.hit or called.critical:
        table.explain("turn.called", lambda: called.verdict("", 0))
        outcome = resolve_with_total(table, system, attacker, attack, target, critical=called.critical)
    elif called.to_hit is not None:
        table.explain("turn.called", lambda: f"The attack is called as {called.to_hit} to hit.")
        outcome = resolve_with_total(table, system, attacker, attack, target, called.to_hit)
    else:
        outcome = system.resolve(table, attacker, attack, target)
    if outcome.critical and called.damage is not None and outcome.damage > called.damage:
        raise _refusal(system, "would add a critical to a called damage, which has it already")
    return outcome


def resolve_with_total(
    table: Table[Any],
    system: System,
    attacker: Creature,
    attack: Attack,
    target: Creature,
    total: int = SURE_TO_HIT,
    critical: bool = False,
) -> Outcome:
    """The attack dice show their middle faces, or their highest for a critical, and `bonus` makes up the total."""
    system.resolve(trial := _Trial(table, critical), attacker, attack, target)
    if type(rolled := trial.attack_roll) is not int:
        raise _refusal(system, "has an attack roll that is not a number")
    outcome = system.resolve(_WithAttackRoll(table, rolled), attacker, attack.but(bonus=total - rolled), target)
    if bool(outcome.critical) != critical or (total == SURE_TO_HIT and not outcome.hit):
        raise _refusal(system, f"needs more than a high roll for {'a critical' if critical else 'an ordinary'} hit")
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


def _check_nothing_is_added(
    table: Table[Any], system: System, attacker: Creature, attack: Attack, target: Creature
) -> None:
    """A called total has its modifiers in it, so a hit may read no number of the attacker's but `bonus`."""
    system.resolve(_Trial(table), attacker, attack, target)  # A field that the roster left out is reported as such.
    try:
        system.resolve(_Trial(table), _without_numbers(attacker), _without_numbers(attack, "bonus"), target)
    except RosterError:
        raise _refusal(system, "reads a number besides `bonus` that may be in the total already") from None


def _without_numbers(record: R, *kept: str) -> R:
    bare, needed = record.but(), {*kept, *(field.out_of for field in record.stored.values())}
    for name, field in record.stored.items():
        is_modifier = isinstance(field.kind, Whole) and not (field.in_every_system or field.out_of or name in needed)
        if is_modifier and vars(bare).get(name):
            del vars(bare)[name]
    return bare


class _Trial(Table[Any]):
    """Takes no dice from the real table, and notes what the attack roll comes to."""

    def __init__(self, table: Table[Any], critical: bool = False) -> None:
        self.house, self.around, self._critical = table.house, table.around, critical
        self.system = table.system
        self.attack_roll: object = None

    def _roll(self, name: str, dice: RollRequest[T]) -> T:
        thrown = count()

        def draw(sides: int) -> int:
            faces, number = faces_of(sides), next(thrown)
            if number > 200:  # Dice that explode or are rerolled on that face must still come to rest.
                return faces[number % len(faces)]
            return faces[-1 if self._critical and name == "attack" else len(faces) // 2]

        rolled = dice.play(draw)
        self.attack_roll = rolled if name == "attack" else self.attack_roll
        return rolled


class _WithAttackRoll(Table[Any]):
    """The table that it is given, but with the attack roll settled and unmentioned."""

    def __init__(self, table: Table[Any], result: object) -> None:
        self.house, self.around, self._table, self._result = table.house, table.around, table, result
        self.system = table.system
        self._mentioned = False

    def _roll(self, name: str, dice: RollRequest[T]) -> Any:
        return self._result if name == "attack" else self._table._roll(name, dice)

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
