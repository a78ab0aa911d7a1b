"""What a creature can do on its turn: its attacks and actions, and the outcome of an attack."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from thwack.dice.formula import Formula
from thwack.engine.fields.containers import ListOf, TableOf
from thwack.engine.fields.damage import TYPE_FIELDS, Damage
from thwack.engine.fields.distances import LONGEST_DISTANCE, Bands, Distance, Shape, ShapeKind
from thwack.engine.fields.kinds import Choice, DiceFormula, EffectName, Flag, Notes, Text, Whole, Word
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record, stat
from thwack.engine.rules.changes import StatChange, changed_values
from thwack.engine.rules.conditions import AnyOf, Conditions
from thwack.engine.rules.table import Table, higher, plus
from thwack.errors import FieldError, RosterError

COSTS = ("action", "extra", "free", "reaction", "legendary", "part")
MOST_TARGETS = 200


class Spending(TableOf):
    """A table of counters to amounts, where a name alone means one."""

    is_replaced_whole = True

    def __init__(self) -> None:
        super().__init__(Word(), Whole(1))
        self.description = "a counter's name, or a table of counters to amounts"

    def parse(self, raw: object) -> dict[Any, Any]:
        is_name = isinstance(raw, str) and not any(sign in raw for sign in "=:{")
        return super().parse({raw: 1} if is_name else raw)

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": ["object", "string"]}


def cost_field(default: str) -> Any:
    return stat(
        Choice(*COSTS, spelled=dict.fromkeys(("bonus", "bonus_action", "swift", "minor"), "extra")),
        "A turn has one `action`, one `extra` (or `bonus`, `swift`, `minor`) and any number that are `free`. A round"
        " has one `reaction`. What is `legendary` is used between turns, and a `part` only by what `does` it.",
        default=default,
    )


class Usable(Record):
    """An attack, an action or a feature, with what it costs and how often it can be used."""

    _read_through_common: ClassVar[tuple[str, ...]] = ("called", "unlimited")
    _reserved: ClassVar = ("common",)

    name: str = ""

    cost: str = cost_field("action")
    legendary_uses: int = stat(Whole(1, 100), "How many it takes, if it costs `legendary`.", default=1)
    uses: int | None = stat(Whole(1), "Times that it can be used between rests.", default=None)
    recharge: int | None = stat(
        Whole(1, 6), "Once used, it comes back when a d6 at the start of its user's turn reaches this.", default=None
    )
    spends: Mapping[str, int] = stat(Spending(), "What it takes from its user's counters.", default={})
    targets: int = stat(Whole(1, MOST_TARGETS), "How many it catches when Thwack chooses.", default=1)
    once: str | None = stat(Choice("turn", "round"), "It can be used only once in each.", default=None)
    needs: str | None = stat(Word(), "An effect that its user must have.", default=None)
    target_if: AnyOf | None = stat(Conditions(), "What must be so of a target for Thwack to pick it.", default=None)
    reach: int | None = stat(Distance(), "How far it reaches in melee, or by touch. Usually one square.", default=None)
    range: tuple[int, ...] | None = stat(Bands(), "How far it carries: a distance, or the game's bands.", default=None)
    shape: Shape | None = stat(ShapeKind(), "The area that it fills on a field.", default=None)
    spares_allies: bool = stat(Flag(), "Whether its area passes over its user's side.", default=False)
    notes: str = stat(Notes(), "For the game master.", default="")

    @property
    def uses_key(self) -> str:
        """Where its user's `used_up` counts its uses."""
        return fold(self.name)

    @property
    def recharge_key(self) -> str:
        return f"{self.uses_key}_recharge"

    @property
    def is_melee(self) -> bool:
        """Whether its user must be within `reach`. A system's subclass says what its game counts as melee."""
        return self.common.reach is not None

    def matches(self, word: str) -> bool | None:
        """Whether a word in an `if` is true of it: its name, a flag, a tag or a damage type. None if it cannot say."""
        values = vars(self)
        if (field := self.spellings.get(word)) and isinstance(field.kind, Flag):
            flag: bool = values.get(field.name, False)
            return flag
        if word == self.uses_key:
            return True
        for name in ("tags", "kind", *TYPE_FIELDS):
            if (words := values.get(name)) and word in ((words,) if isinstance(words, str) else words):
                return True
        parts = damage.parts if isinstance(damage := values.get("damage"), Damage) else ()
        there = [part.formula.is_there for part in parts if part.type == word]
        return sum(there) > 0 if there else None

    @property
    def pays_as_an_entry(self) -> bool:
        """Whether it takes its own `cost` even in an action that `does` it."""
        return False

    def is_played_by_hand(self) -> bool:
        """Whether what it does is up to the game master, so that Thwack never chooses it."""
        return False

    def is_a_variant_for(self, user: Any) -> bool:
        """Whether its user has another way to the same, such as an offer after a hit. A phone leaves it out."""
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
    by_type: tuple[tuple[str | None, int], ...] = ()
    """The same damage in parts, if their types were called."""
    miss: bool = False
    """It misses whatever the defence. A rule that does not ask sees a `to_hit` of 0."""

    @property
    def settles_hit(self) -> bool:
        """Whether there is no attack roll left to make."""
        return self.hit or self.critical or self.to_hit is not None

    def hits(self, needed: int) -> bool:
        return self.hit or self.critical or (self.to_hit is not None and self.to_hit >= needed and not self.miss)

    def verdict(self, against: str, needed: int) -> str:
        """`Attack called as 27 against defense 16: a hit.`"""
        result = "a critical hit" if self.critical else "a hit" if self.hits(needed) else "a miss"
        if self.to_hit is None or self.miss:
            return f"The attack is called as {result}."
        return f"Attack called as {self.to_hit} against {against} {needed}: {result}."


class Attack(Usable):
    """A system's subclass declares how it hits and what it deals."""

    called: Called = Called()
    beyond_the_call: tuple[StatChange, ...] = ()
    """The changes of features that needed their owner's word, which a called damage does not include."""
    one_of: int = 1
    """How many attacks there are in the action that it is part of."""
    by_target: Mapping[str, "Attack"] = {}
    """The attack that tactics use in its place, by the name of the foe."""

    has_no_choice: bool = False
    """Whether its user has nothing but areas, and so may have to catch a friend."""
    harms_no_friend: bool = False
    by_feature: bool = False
    by_reaction: bool = False
    """Whether it is a feature's own `attack`, and whether a reaction makes it."""
    features_under_way: tuple[str, ...] = ()
    """Those whose attacks have led to this one. The last is its maker's, the one before its target's, and so on."""

    inflicts: str | None = stat(EffectName(), "Put on each target that it hits and leaves standing.", default=None)
    pushes: int = stat(
        Distance(-LONGEST_DISTANCE), "How far a hit pushes its target on a field. A minus pulls.", default=0
    )
    distance: int | None = stat(Distance(), "How far off its target is. A field says so by itself.", default=None)

    @property
    def is_melee(self) -> bool:
        common = self.common
        return common.reach is not None or (common.range is None and common.shape is None)

    @property
    def in_words(self) -> str:
        """Its name as a part of an action."""
        return self.name

    @property
    def deals_damage(self) -> bool:
        return self.does_harm() and ("damage" not in self.stored or vars(self).get("damage") is not None)

    def matches(self, word: str) -> bool | None:
        if word == "melee" or (word == "ranged" and "ranged" not in self.stored):
            return self.is_melee == (word == "melee")
        if word in ("attack_roll", "save"):
            return (vars(self).get("save") is not None) == (word == "save")
        return super().matches(word)

    @property
    def is_for_several(self) -> bool:
        """Whether one use is meant to catch several targets, so that one called damage must serve for all."""
        return self.common.targets > 1 or self.common.shape is not None

    def chosen_each_time(self) -> dict[str, list[Any]]:
        """The fields that its user chooses for one use, with their values. A player needs no leave for these."""
        edges = ("advantage", "disadvantage") if self.matches("attack_roll") else ()
        return {name: [True] for name in edges if name in self.fields and isinstance(self.fields[name].kind, Flag)}

    def for_target(self, target: Any) -> "Attack":
        return self.by_target.get(target.name, self)

    def does_harm(self) -> bool:
        """False if its `damage` only measures an effect, and so does not count as dealt in a battle."""
        return True

    def left_to_roll(self, **nothing: Any) -> Self:
        """With only the damage that goes on top of a called one. `nothing` has its damage fields at zero."""
        bare = self.but(**nothing)
        return bare.but(**changed_values(bare, [(change, True) for change in self.beyond_the_call]))

    def effects_left(self, defined: Mapping[str, Any]) -> list[Any]:
        """Each effect that it may put on a target, as it would be put on. It saves a simulation recording twice."""
        return [self.as_inflicted(defined[name]) for name in self.effects_named()]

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


class Outcome(Record):
    """What one attack did. A system's subclass declares the keys that its results add."""

    target: Any = None
    attacker: Any = None
    """The attacker afterwards, if the attack changed it."""

    damage_back: int = 0
    """What the target's features dealt to the attacker."""
    pushes: int = 0
    """How far the game's rule moves the target away on a field, besides the attack's own `pushes`."""

    hit: bool = stat(Flag(), "Whether the attack hit.", default=False)
    critical: bool = stat(Flag(), "Whether it was a critical.", default=False)
    damage: int = stat(Whole(0), "The damage dealt.", default=0)

    def leaves_its_effect(self) -> bool:
        """Whether the attack's `inflicts` goes on the target."""
        return self.hit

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
