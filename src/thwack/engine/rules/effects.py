"""Effects and features, which are one declaration. A creature always has a feature, and has an effect for a while."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from operator import mul
from typing import Any, ClassVar, Final, NamedTuple, Self, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import FieldsAsWritten, ListOf, TableOf
from thwack.engine.fields.damage import Damage, TypedDamage
from thwack.engine.fields.distances import Distance
from thwack.engine.fields.kinds import AsWritten, Choice, DiceFormula, EffectName, Flag, Kind, Text, Whole
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record, stat
from thwack.engine.rules.actions import Usable, cost_field
from thwack.engine.rules.changes import ATTACK_PREFIX, Changes, StatChange, check_change
from thwack.engine.rules.conditions import AnyOf, Conditions
from thwack.engine.rules.moments import MOMENTS, Moment, moments_where
from thwack.engine.rules.table import NOBODY, Identity, Table, spoken
from thwack.errors import FieldError, ThwackError, inside

R = TypeVar("R", bound=Record)

ENDINGS = ("turn_end", "turn_start", "source_turn_end", "source_turn_start")
LONGEST_CLOCK = 100_000

ONLY_AT: Final = {
    "reduces": ("taking_damage",),
    "rerolls": moments_where(lambda sort: sort.judged_again),
    "adds_to_roll": moments_where(lambda sort: sort.judged_again),
    "cancels": moments_where(lambda sort: sort.can_be_cancelled),
    "inflicts": tuple(name for name in moments_where(lambda sort: not sort.is_alone) if name != "drops_foe"),
    **dict.fromkeys(("does", "attack", "grants", "uses", "recharge", "spends", "once", "optional"), tuple(MOMENTS)),
}
"""The keys that mean nothing without one of these moments."""


class Reduction(Kind):
    description = '"half", or a formula to take off'
    json_type = ("string", "integer")

    def parse(self, raw: object) -> str | Formula:
        return "half" if fold(raw) == "half" else DiceFormula().parse(raw)

    def dump(self, value: str | Formula) -> object:
        return str(value)


class Moments(ListOf):
    def __init__(self) -> None:
        super().__init__(Choice(*MOMENTS))
        self.description = f"a moment or a list of them: {', '.join(MOMENTS)}"

    def dump(self, value: tuple[str, ...]) -> object:
        return value[0] if len(value) == 1 else list(value)

    def restore(self, dumped: Any) -> tuple[str, ...]:
        return (dumped,) if isinstance(dumped, str) else tuple(dumped)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.item.schema(), super().schema()]}


class Effect(Usable):
    """A system's subclass adds fields of its own, such as conditions, and may override `applies` and `apply`."""

    _read_through_common: ClassVar[tuple[str, ...]] = ("only_if", "moments", "runs_out", "unlimited")

    unspoken: ClassVar[tuple[str, ...]] = ("attack.tags",)
    """Changes that are only for rules and other features to ask about."""

    adjustments: Mapping[str, Any] | None = None
    """For an effect made up or changed on the spot, the fields that were given."""
    is_lent: bool = False
    """Whether an ally's feature is being used for its bearer."""

    set: Mapping[str, Any] = stat(Changes(), "Stats that it replaces.", default={})
    add: Mapping[str, Any] = stat(Changes(), "Stats that it adds to, after every `set`.", default={})
    against: Mapping[str, Any] = stat(Changes(), "What it sets on attacks made against the bearer.", default={})
    damage: Damage | None = stat(TypedDamage(), "Dealt as each of the bearer's turns starts.", default=None)
    heal: Formula | None = stat(DiceFormula(), "Healed at its moment, or else as each turn starts.", default=None)
    loses_action: bool = stat(Flag(), "Whether the bearer takes no actions.", default=False)
    secret: bool = stat(Flag(), "Whether it is kept from players.", default=False)

    lasts: int | None = stat(
        Whole(0, LONGEST_CLOCK),
        "How many turns it lasts, after the one in which it is put on. 0 ends with that turn.",
        default=None,
    )
    ends: str = stat(Choice(*ENDINGS), "The moment that its clock counts.", default="turn_end")
    ends_after: str | None = stat(
        Choice("attacking", "attacked", "used"),
        "It ends once it has counted in such a roll, or been used.",
        default=None,
    )
    ends_with_source: bool = stat(
        Flag(), "Whether it ends when its source is out, loses its actions or leaves.", default=False
    )

    when: tuple[str, ...] = stat(Moments(), "Its moments. Without any, its changes always hold.", default=())
    vars()["if"] = stat(Conditions(), "What must be so for it to count.", default=None)
    cost: str = cost_field("free")
    optional: bool = stat(Flag(), "Whether it is its owner's choice although it costs nothing.", default=False)
    unasked: bool = stat(Flag(), "Whether it is spent without asking, at the table and in the odds.", default=False)
    by_hand: bool = stat(Flag(), "Whether only people use it, and never Thwack.", default=False)
    does: tuple[str, ...] = stat(ListOf(Text()), "Attacks or actions that it uses at its moment.", default=())
    attack: Mapping[str, Any] = stat(
        FieldsAsWritten("a table of an attack's fields"), "An attack that it makes at its moment.", default={}
    )
    grants: str | None = stat(EffectName(), "Put on its owner at its moment.", default=None)
    inflicts: str | None = stat(EffectName(), "Put on the other creature of its moment.", default=None)
    reduces: str | Formula | None = stat(Reduction(), "What it does to the damage being taken.", default=None)
    adds_to_roll: Formula | None = stat(
        DiceFormula(), "Rolled and added to a roll that is judged again. A minus takes from it.", default=None
    )
    rerolls: bool = stat(Flag(), "Whether the roll is made again.", default=False)
    cancels: bool = stat(Flag(), "Whether the use, the hit, the failure or the drop does not happen.", default=False)
    aura: int | None = stat(Distance(), "How far its changes, its moments or its attack reach.", default=None)
    on: str = stat(Choice("allies", "foes"), "Whom its aura is for. Its bearer counts as an ally.", default="allies")

    # What a system may say

    @property
    def in_words(self) -> str:
        """Its name in an explanation."""
        return spoken(self.name)

    @property
    def sustained(self) -> bool:
        """Whether its source must keep it up. A creature keeps up one such effect, and only while it can act."""
        return False

    def counts_as(self, word: str) -> bool:
        """Whether `target has my WORD` means this. A system adds the conditions that it brings."""
        return word == self.name

    @property
    def ends_when_damaged(self) -> bool:
        """If so, Thwack leaves its bearer alone while it has another foe."""
        return False

    @property
    def keeps_from_source(self) -> bool:
        """Whether its bearer will not step nearer to whoever put it on."""
        return False

    @property
    def spares_source(self) -> bool:
        """Whether its bearer will not attack whoever put it on."""
        return False

    @property
    def moves_with_source(self) -> bool:
        """Whether whoever put it on takes its bearer along."""
        return False

    @property
    def shuts_away(self) -> bool:
        """Whether nobody can attack its bearer, who can attack only whoever put it on."""
        return False

    def when_put_on(self, table: Table[Any], before: R, bearer: R) -> R:
        """The bearer after whatever its game makes follow from gaining this."""
        return bearer

    def when_taken_off(self, table: Table[Any], bearer: R) -> R:
        """The bearer after whatever its game makes follow from losing this."""
        return bearer

    def applies(self, table: Table[Any], moment: Moment) -> bool:
        """Whether it can be used now, for what its `if` cannot say."""
        return True

    def apply(self, table: Table[Any], moment: Moment) -> Moment:
        """The moment after whatever a system's subclass adds to its use."""
        return moment

    def could_do(self) -> str:
        """What `apply` may do, for an offer: "take away the energy damage"."""
        return ""

    @property
    def has_a_rule_of_its_own(self) -> bool:
        """Whether `apply` may decide if it works."""
        return type(self).apply is not Effect.apply

    @property
    def explains_itself(self) -> bool:
        """Whether `apply` says all that there is to say of its use."""
        return False

    def added_to_roll(self) -> Formula | None:
        """A subclass may read this from its `add`, where the game has a stat for such dice."""
        return self.common.adds_to_roll

    # What the engine reads

    @property
    def only_if(self) -> AnyOf | None:
        ways: AnyOf | None = getattr(self.common, "if")
        return ways

    @property
    def moments(self) -> tuple[str, ...]:
        common = self.common
        return common.when or (("turn_end",) if common.aura is not None and common.attack else ())

    @property
    def always_holds(self) -> bool:
        """Whether its changes are simply part of its bearer's stats."""
        common = self.common
        return not common.when and common.only_if is None and common.aura is None

    @property
    def serves_allies(self) -> bool:
        """Whether its owner can use it at the moments of allies within its `aura`."""
        common = self.common
        return common.aura is not None and bool(common.when) and common.on == "allies" and not self.makes_attacks

    @property
    def runs_out(self) -> bool:
        common = self.common
        return bool(common.uses or common.spends or common.recharge)

    @property
    def applies_unasked(self) -> bool:
        """At the table, nothing of a person's is spent without their word."""
        return self.common.unasked or (self.counts_unnamed and self.common.cost == "free")

    @property
    def counts_unnamed(self) -> bool:
        """Whether it counts in a lone attack, and in its odds, without being named."""
        common = self.common
        return common.unasked or not (common.optional or common.by_hand or common.runs_out)

    @property
    def counts_source_turns(self) -> bool:
        return bool(self.lasts) and self.ends.startswith("source")

    @property
    def minds_its_source(self) -> bool:
        """Whether it matters to its ending who put it on."""
        return self.counts_source_turns or self.sustained or self.common.ends_with_source

    @property
    def makes_attacks(self) -> bool:
        return bool(self.common.attack or self.common.does)

    @property
    def changes_the_roll(self) -> bool:
        """Whether, at a moment that is judged again, it is there to change the result."""
        common = self.common
        if common.rerolls or common.cancels or self.added_to_roll() is not None:
            return True
        return not (self.makes_attacks or common.inflicts or self.heal)

    @property
    def version(self) -> str:
        """What it does to its bearer. Effects of one name may differ in this, as a weak poison and a strong one do."""
        common = self.common
        return repr((self.set, self.add, common.against, self.damage, self.heal, self.loses_action))

    @property
    def strength(self) -> float:
        """The size of what it deals, heals and adds, by which one version counts before another."""
        formulas = [self.damage.formula if self.damage else None, self.heal]
        for raw in self.add.values():
            with suppress(ThwackError):  # Not all that is added is an amount.
                formulas.append(DiceFormula().parse(raw))
        return sum(abs(sum(map(mul, *formula.chances(1e-9)[:2]))) for formula in formulas if formula is not None)

    def changes_to(self, *, attacks: bool) -> Iterator[StatChange]:
        """Each change to the bearer, or else to its attacks."""
        for verb, changes in (("set", self.set), ("add", self.add)):
            for key, raw in changes.items():
                if key.startswith(ATTACK_PREFIX) == attacks:
                    yield verb, key.removeprefix(ATTACK_PREFIX), raw

    def changes_against(self) -> Iterator[StatChange]:
        return (("set", key.removeprefix(ATTACK_PREFIX), raw) for key, raw in self.common.against.items())

    def settle(self, given: Mapping[str, Any]) -> Self:
        common, moments = self.common, set(self.common.moments)
        for key, possible in ONLY_AT.items():
            if getattr(common, key) and moments.isdisjoint(possible):
                raise FieldError(_never_used(key, possible), (key,))
        if not moments and (common.cost != "free" or common.ends_after == "used"):
            raise FieldError('It could never be used without a moment, such as when = "hit_by".')
        if common.cost in ("legendary", "part"):
            raise FieldError("A feature is free, or costs an action, an extra or a reaction.", ("cost",))
        if self.serves_allies and common.once == "turn":
            raise FieldError('One that is used for allies can be limited by once = "round", or by its cost.', ("once",))
        if common.when:
            self._check_that_its_changes_count()
        return self

    def _check_that_its_changes_count(self) -> None:
        """With a `when`, they hold only for the rest of the attack under way."""
        during = {MOMENTS[moment].of for moment in self.common.when if MOMENTS[moment].is_during_an_attack}
        advice = "For a change that lasts, put it in an effect, which this `grants`."
        for changes, can_count, problem in (
            (self.changes_to(attacks=False), during, "no attack is under way"),
            (self.changes_to(attacks=True), "attacker" in during, "no attack of its owner's is under way"),
            (self.changes_against(), "target" in during, "no attack on its owner is under way"),
        ):
            if not can_count and (change := next(changes, None)):
                when = " or ".join(self.common.when)
                raise FieldError(f"Its change to {change[1]} could never count, since at {when} {problem}. {advice}")


def _never_used(key: str, possible: tuple[str, ...]) -> str:
    if len(possible) == len(MOMENTS):
        return 'It could never be used without a moment, such as when = "hits".'
    advice = " With any other, give it an `attack` that inflicts this." * (key == "inflicts")
    return f"It could never be used. It needs `when` to be {' or '.join(sorted(possible))}.{advice}"


class ActiveEffect(NamedTuple):
    """An effect on one creature."""

    effect: Effect
    clock: int = 0
    """The moments until it ends, with one more if the turn under way will not count. 0 if it has no end."""
    source: Identity = NOBODY
    others: tuple["ActiveEffect", ...] = ()
    """The same effect from other sources, or weaker, each with its own clock. Only the first changes the bearer."""

    @classmethod
    def joined(cls, each: list["ActiveEffect"]) -> "ActiveEffect | None":
        return each[0]._replace(others=tuple(each[1:])) if each else None

    def by_source(self) -> list["ActiveEffect"]:
        return [self._replace(others=()), *self.others] if self.others else [self]

    def with_sources(self, places: Mapping[str, int]) -> "ActiveEffect":
        """With each source known by its place. One that has none counts as nobody."""
        first, *others = (one._replace(source=places.get(str(one.source), NOBODY)) for one in self.by_source())
        return first._replace(others=tuple(others))

    @property
    def left(self) -> int | None:
        """The moments left as players count them, until the last source's ends."""
        clocks = [one.effect.lasts and min(one.clock, one.effect.lasts) for one in self.by_source()]
        return None if None in clocks else max(clock or 0 for clock in clocks)

    def details(self) -> dict[str, Any]:
        sources = [one.source for one in self.by_source() if isinstance(one.source, str)]
        details: dict[str, Any] = {"left": self.left, "source": sources[0] if sources else None}
        details |= {"sources": sources} if sources[1:] else {}
        return {**details, **self.effect.to_dict(defaults=False), "ends": self.effect.ends}


class StartingEffects(Kind):
    """Names, or a table of names to the fields that differ for this creature, or to a list of such for several sources.

    `left` is what remains of a clock, and `source` is who put it on.
    """

    description = "a list of effects, or a table of effects to what differs in each"

    def parse(self, raw: object) -> dict[str, Any]:
        if not isinstance(raw, Mapping):
            return dict.fromkeys(ListOf(EffectName()).parse(raw))
        return TableOf(EffectName(), AsWritten()).parse(raw)

    def dump(self, value: Mapping[str, Any]) -> object:
        if all(given is None for given in value.values()):
            return list(value)
        return {name: given or {} for name, given in value.items()}

    def schema(self) -> dict[str, Any]:
        each = {"type": ["object", "array"]}
        return {"type": ["array", "object"], "items": {"type": "string"}, "additionalProperties": each}


def check_changes(effect: Effect, creature: type[Record], attack: type[Record]) -> None:
    """Refuse a change that no bearer could take, and an attack that could not be made."""
    for verb, key, raw in effect.changes_to(attacks=False):
        with inside(verb, key):
            if (name := key.partition(".")[0]) not in creature.spellings and name in attack.spellings:
                raise FieldError(f"It is a field of attacks. Did you mean '{ATTACK_PREFIX}{key}'?")
            check_change(creature, (verb, key, raw))
    for verb, key, raw in effect.changes_to(attacks=True):
        with inside(verb, ATTACK_PREFIX + key):
            check_change(attack, (verb, key, raw))
    for change in effect.changes_against():
        with inside("against", change[1]):
            check_change(attack, change)
    if effect.common.attack:
        with inside("attack"):
            attack.parse(effect.common.attack, name=effect.name)
