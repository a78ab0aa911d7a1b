"""What a feature's keys do to the creatures of its moment, or to the damage. Each key is one class."""

from abc import ABC, abstractmethod
from typing import Any, TypeVar

from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.moments import Moment
from thwack.engine.rules.putting_on import put_on
from thwack.engine.rules.table import Table, higher, is_false, lower, plus, spoken, step
from thwack.engine.turn.harm import heal_by
from thwack.engine.turn.status import CreatureStatus

C = TypeVar("C", bound=Creature)


class Key(ABC):
    """One key of one feature. Its methods are rules, so they serve at the table, in the odds and in battles."""

    def __init__(self, feature: Effect, value: Any) -> None:
        self.feature, self.value = feature, value

    @abstractmethod
    def could_do_something(self, table: Table[Any], moment: Moment) -> Any:
        """A feature is neither offered nor spent unless one of its keys could."""

    @abstractmethod
    def use(self, table: Table[Any], moment: Moment) -> Moment: ...

    @abstractmethod
    def in_words(self) -> str:
        """For an offer, after "would"."""


class Reduces(Key):
    def could_do_something(self, table: Table[Any], moment: Moment) -> Any:
        return _total(moment.damage) > 0

    def use(self, table: Table[Any], moment: Moment) -> Moment:
        damage = moment.damage
        by_type = damage if isinstance(damage, dict) else {None: damage}
        if self.value == "half":
            left = {type: amount // 2 for type, amount in by_type.items()}
        else:
            left, to_take = {}, higher(roll_for(table, self.feature, self.value, "takes off"), 0)
            for type, amount in by_type.items():
                taken = lower(amount, to_take)
                left[type], to_take = amount - taken, to_take - taken
        how = ", with each type halved and rounded down" * (self.value == "half" and len(by_type) > 1)
        table.explain(
            "turn.feature",
            lambda: f"The damage goes {_total(damage)} → {_total(left)}{how}.",
            secret=self.feature.secret,
        )
        return moment._replace(damage=left if isinstance(damage, dict) else left[None])

    def in_words(self) -> str:
        return "halve the damage" if self.value == "half" else "lessen the damage"


class Grants(Key):
    def could_do_something(self, table: Table[Any], moment: Moment) -> Any:
        return is_false(moment.owner.bears(self.value))

    def use(self, table: Table[Any], moment: Moment) -> Moment:
        return moment._replace(owner=put_on(table, moment.owner, self.value, moment.owner))

    def in_words(self) -> str:
        return f"give it the effect {spoken(self.value)}"


class Heal(Key):
    def could_do_something(self, table: Table[Any], moment: Moment) -> Any:
        return CreatureStatus(table.around, moment.owner).hurt_at_all

    def use(self, table: Table[Any], moment: Moment) -> Moment:
        return moment._replace(owner=heal_by(table, moment.owner, self.feature))

    def in_words(self) -> str:
        return "heal"


class Inflicts(Key):
    def could_do_something(self, table: Table[Any], moment: Moment) -> Any:
        if (other := moment.other) is None:
            return False
        effect = table.house.defined_effects[self.value]
        lacks_it = not self.feature.runs_out or is_false(other.bears(effect.name))
        return lacks_it & is_false(other.out) & is_false(other.common.ignores(effect))

    def use(self, table: Table[Any], moment: Moment) -> Moment:
        if moment.other is None or moment.sort.before_damage:  # Then the attack puts it on, once it has done its harm.
            return moment
        effect = table.house.defined_effects[self.value]
        return moment._replace(other=inflict(table, moment.other, effect, moment.owner, True))

    def in_words(self) -> str:
        return f"inflict {spoken(self.value)}"


KEYS: dict[str, type[Key]] = {"reduces": Reduces, "grants": Grants, "heal": Heal, "inflicts": Inflicts}
"""In the order that they are carried out. A feature's attacks follow, and then what it does to a roll."""


def keys_of(feature: Effect) -> list[Key]:
    common = feature.common
    return [key(feature, value) for name, key in KEYS.items() if (value := getattr(common, name))]


def roll_for(table: Table[Any], feature: Effect, formula: Any, verb: str) -> int:
    total: int = table.roll("feature", formula)
    table.explain(
        "turn.feature",
        lambda: f"{feature.in_words.capitalize()} {verb} {table.shown('feature')}{plus((formula.flat, ''))} = {total}.",
        when=formula.count,
        secret=feature.secret,
    )
    return total


@step
def inflict(table: Table[Any], target: C, effect: Effect, source: Creature, when: Any) -> C:
    return put_on(table, target, effect, source) if when and not target.out else target


def _total(damage: Any) -> Any:
    return sum(damage.values()) if isinstance(damage, dict) else damage
