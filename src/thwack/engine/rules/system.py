"""How a game declares itself to the engine."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple, TypeVar

from thwack.dice.formula import Formula
from thwack.engine.fields.damage import Damage
from thwack.engine.fields.distances import Distance
from thwack.engine.fields.kinds import Choice, Whole
from thwack.engine.fields.names import fold
from thwack.engine.fields.records import Record, stat
from thwack.engine.rules.actions import Attack, CreatureAction, Outcome
from thwack.engine.rules.bestiary import Bestiary, ReadBlock
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.effects import Effect, check_changes
from thwack.engine.rules.moments import IN_EVERY_SYSTEM, MOMENTS
from thwack.engine.rules.table import Table, lower, plus
from thwack.errors import FieldError, RuleError, inside, nearest


class Size(NamedTuple):
    """In squares."""

    length: int
    width: int
    apart: int
    ceiling: int


SETTINGS = {"close": Size(8, 8, 2, 0), "room": Size(16, 12, 6, 0), "open": Size(48, 24, 24, 12)}


class Ground(Record):
    """The roster's `[field]`. Its distances are in the game's unit, and replace the setting's."""

    setting: str = stat(Choice(*SETTINGS, "none"), "What sort of place it is, or `none` for no field.", default="room")
    length: int | None = stat(Distance(1), "From one side's end to the other's.", default=None)
    width: int | None = stat(Distance(1), "Across it.", default=None)
    apart: int | None = stat(Distance(1), "Between the front ranks, as the battle starts.", default=None)
    ceiling: int | None = stat(Distance(), "How high a flyer can climb.", default=None)


class House(Record):
    """A table's house rules. A system's subclass declares them."""

    defined_effects: Mapping[str, Effect] = {}
    """The effects that its roster defines, and the system's own, by folded name."""
    ground: Ground | None = None
    """Its roster's `[field]`."""
    defined_features: Mapping[str, Effect] = {}
    """Those that its roster defines."""


class Rule(NamedTuple):
    """One entry of the rule reference.

    Its `basis` is the published page that the system follows, the wider game, or a ruling of ours.
    `rulings` says which parts we decided.
    """

    id: str
    text: str
    basis: str = "page"
    rulings: str = ""


class RollName(NamedTuple):
    """A roll that players can enter. An attacker's is made once, however many targets there are.

    Without `by`, it is the attacker's if its name speaks of attacking or damage, and otherwise each target's own.
    """

    name: str
    about: str
    by: Literal["attacker", "target", ""] = ""
    secret: bool = False

    @property
    def is_shared(self) -> bool:
        return self.by == "attacker" if self.by else _sounds_like_the_attackers(self.name)

    @property
    def is_attackers(self) -> bool:
        """Whether the attacker picks up the dice. It does for an `attack` that is made afresh for each target, too."""
        return self.is_shared or self.name.partition("_")[0] == "attack"


@lru_cache(maxsize=256)
def _sounds_like_the_attackers(name: str) -> bool:
    return bool(re.search(r"attack|(?<![a-z])hit(?!_points)|damage|dmg|crit|offen[cs]e|strike|weapon|heal", name))


TURN_ROLLS = (
    RollName("initiative", "For turn order.", "target"),
    RollName("damage", "The damage of an attack, an effect or a hazard.", "attacker"),
    RollName("heal", "The healing of an action or an effect.", "attacker"),
    RollName("recharge", "A d6 for each thing that is waiting to recharge, as listed.", "target"),
    RollName("feature", "The dice that a feature adds to a roll, or takes off damage.", "target"),
    RollName("lot", "When Thwack picks among equals: a die with a face for each, in order of name.", "attacker"),
)
"""Every system has these, unless it declares a roll of the same name."""


TURN_EFFECTS = {"surprised": {"loses_action": True, "lasts": 1}}
"""Every system has these, unless it declares an effect of the same name."""


class Amount(Record):
    """The options of direct damage or healing. A system's subclass adds its own."""

    amount: int = stat(Whole(0), "How much.", default=0)

    @classmethod
    def means_a_hazard(cls, amount: object) -> bool:
        """Whether damage that is written so, with no type and no option, must meet defences."""
        return False


class Action(NamedTuple):
    """Something that happens to a creature apart from attacks and turns.

    `run(table, actor, target, options)` returns the target as it is afterwards. The target is the actor
    itself unless the action is `on_others`.
    """

    name: str
    about: str
    run: Callable[[Table[Any], Any, Any, Any], Creature]
    options: type[Record] = Record
    on_others: bool = False


class Afterthought(NamedTuple):
    """A change to an attack's fields that may be declared after its dice are rolled."""

    name: str
    about: str
    changes: Mapping[str, object] = {}
    """With none, it stands for the attacker's feature of the same name."""
    if_told: str = ""
    """The page offers it only on a result that has these words in its steps."""
    if_a_choice: bool = False
    """And only after an attack that has it among its `chosen_each_time`."""


class BookRating(NamedTuple):
    """How hard a game's own rulebook says that an encounter is."""

    verdict: str
    cost: int
    """What the foes are worth together."""
    budgets: Mapping[str, int]
    """The most that they may be worth for each verdict, easiest first."""
    unit: str = "XP"

    def __str__(self) -> str:
        budgets = ", ".join(f"{verdict} {most:,}" for verdict, most in self.budgets.items())
        return f"{self.verdict} ({self.cost:,} {self.unit}; budgets: {budgets})"


class Grid(NamedTuple):
    """How a game measures a field."""

    unit: str
    square: int
    """The side of a square, in that unit."""
    speed: int
    """For a creature that gives none."""
    cone_degrees: int = 90
    leaving_provokes: bool = False
    """Whether leaving a foe's reach lets it make one melee attack as its reaction."""
    may_withdraw: bool = False
    """Whether one who moves at half speed gives no such attack."""

    def in_words(self, squares: int) -> str:
        distance = squares * self.square
        return f"{distance} {self.unit.removesuffix('s') if distance == 1 else self.unit}"


def unchanged(table: Table[Any], creature: Any, *details: Any) -> Any:
    return creature


def plain_initiative(table: Table[Any], creature: Any, formula: Formula) -> int:
    total = table.roll("initiative", formula)
    table.explain(
        "turn.initiative", lambda: f"Initiative {table.shown('initiative')}{plus((formula.flat, ''))} = {total}."
    )
    return total


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class System:
    """A game's fields and rules."""

    name: str
    title: str
    creature: type[Creature]
    attack: type[Attack]
    resolve: Callable[[Table[Any], Any, Any, Any], Outcome]
    """`resolve(table, attacker, attack, target)` plays one attack."""
    rules: tuple[Rule, ...] = ()
    rolls: tuple[RollName, ...] = ()
    house: type[House] = House
    outcome: type[Outcome] = Outcome
    effect: type[Effect] = Effect
    creature_action: type[CreatureAction] = CreatureAction
    effects: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The game's own effects, such as conditions, written as in a roster."""
    features: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The game's own features, written as in a roster."""
    features_for_anyone: tuple[str, ...] = ()
    """Those of them, each `by_hand`, that a person may name in an attack for a creature that does not list them."""
    moments: tuple[str, ...] = ()
    """Those that its rules offer, besides the ones that every system has."""
    condition_words: tuple[str, ...] = ()
    """Words for an `if` that its creatures and attacks know, besides their flags. Each is a regular expression."""
    grid: Grid | None = None
    """Without one, its battles have no field."""
    start_turn: Callable[[Table[Any], Any], Any] = unchanged
    """What happens to a creature as its turn starts, after its effects' damage and healing."""
    before_acting: Callable[[Table[Any], Any], Any] = unchanged
    """What a creature that Thwack plays does ahead of its tactics, such as trying to shake off a stun."""
    turn: Callable[[Table[Any], Any], Any] = unchanged
    """What happens to a creature as its turn ends."""
    hazard: Callable[[Table[Any], Any, Damage], Any] | None = None
    """`hazard(table, target, damage)` rolls damage that no attack brings, and returns the target afterwards.
    Without it, a hazard is a sure hit, or if attacks have no `bonus` and `damage`, goes to the action `damage`."""
    first_aid: Callable[[Table[Any], Any, Any], Any] | None = None
    """`first_aid(table, helper, patient)` is one try, after a battle, to save the dying. It returns the patient."""
    after_moving: Callable[[Table[Any], Any, int], Any] = unchanged
    """`after_moving(table, creature, squares)` is what comes of moving on a field, of its own will."""
    rest: Callable[[Table[Any], Any, bool], Any] = unchanged
    """`rest(table, creature, long)` gives back what the game's rests do, besides counters and uses."""
    takes_called_totals: bool = False
    """Whether `resolve` reads `attack.called`. If not, they go in its fields `bonus` and `damage`."""
    usual_call: tuple[int, int] = (17, 9)
    """A total to hit and a damage that sound right in this game, for the page's examples."""
    initiative_die: Formula | None = None
    """What an initiative bonus such as `+3` is added to."""
    initiative: Callable[[Table[Any], Any, Formula], int] = plain_initiative
    """Rolls a creature's initiative formula."""
    prepare: Callable[[Table[Any], Any], Any] = unchanged
    """Rolls what a creature lacks when it joins a fight or is edited there."""
    actions: tuple[Action, ...] = ()
    """Unless it declares its own, a system also has `damage` and `heal`, on a creature's first pool."""
    afterthoughts: tuple[Afterthought, ...] = ()
    out_when: str = ""
    credit: str = ""
    slips: tuple[str, ...] = ()
    """Mistakes and gaps in the published page that a reader of both should know about."""
    starter: Path | None = None
    """A commented roster for `thwack new`."""
    other_starters: Mapping[str, Path] = field(default_factory=dict)
    """More of them, by name, such as ready-made parties."""
    known_names: Callable[[], Mapping[str, Iterable[str]]] = dict
    """Lists of names that its shorthand knows, such as spells, for the reference."""
    bestiary: Bestiary | None = None
    read_stat_blocks: Callable[[str], Iterable[ReadBlock]] | None = None
    """Reads each stat block in a text, for `thwack import`."""
    rate_encounter: Callable[[Sequence[Any], Sequence[Any]], BookRating | None] | None = None
    """`rate_encounter(party, foes)`, with every copy listed. It gives None if they lack the figures that it needs."""
    spot_checked: bool = False
    """Whether odds and simulation check their batches against ordinary play. Registering a system sets it."""

    def __post_init__(self) -> None:
        if unknown := [moment for moment in self.moments if moment not in MOMENTS]:
            raise RuleError(f"There is no moment {unknown[0]!r}. {nearest(unknown[0], MOMENTS)}")

    @cached_property
    def actions_by_name(self) -> Mapping[str, Action]:
        return {action.name: action for action in (*PLAIN_ACTIONS, *self.actions)}

    @cached_property
    def rolls_by_name(self) -> Mapping[str, RollName]:
        own = {roll.name: roll for roll in self.rolls}
        return own | {roll.name: roll for roll in TURN_ROLLS if roll.name not in own}

    @cached_property
    def effects_by_name(self) -> Mapping[str, Effect]:
        return {fold(name): self.read_effect(name, given) for name, given in {**TURN_EFFECTS, **self.effects}.items()}

    @cached_property
    def features_as_written(self) -> Mapping[str, Mapping[str, Any]]:
        return {fold(name): fields for name, fields in self.features.items()}

    def feature_named(self, name: str) -> Effect | None:
        """One of the game's own. Each is read when it is first needed."""
        if name not in self._features and (title := next((one for one in self.features if fold(one) == name), None)):
            self._features[name] = self.read_effect(name, self.features[title])
        return self._features.get(name)

    @cached_property
    def _features(self) -> dict[str, Effect]:
        return {}

    def check_effect(self, effect: Effect) -> None:
        check_changes(effect, self.creature, self.attack)
        offered = (*IN_EVERY_SYSTEM, *self.moments)
        if lacking := [moment for moment in effect.common.when if moment not in offered]:
            advice = nearest(lacking[0], offered)
            raise FieldError(f"The rules of {self.name} have no moment {lacking[0]!r}. {advice}", ("when",))

    def read_effect(self, name: str, given: object) -> Effect:
        with inside(name):
            effect = self.effect.parse(given, name=fold(name))
            self.check_effect(effect)
        return effect

    def __repr__(self) -> str:
        return f"<System {self.name}>"


def _first_pool(creature: Creature) -> tuple[str, int, int]:
    for pool, most in creature._pools.items():
        if not creature.has(pool):
            raise creature.lacks(most, "")
        return pool, getattr(creature, pool), getattr(creature, most)
    raise RuleError(
        f"{creature.name} has no hit points to change. A game with none, such as one with a wound track, says what an"
        " amount of harm or healing does in two `actions` of its System, named `damage` and `heal`."
    )


def _damage(table: Table[Any], actor: Creature, target: Creature, options: Amount) -> Creature:
    name, now, _ = _first_pool(target)
    return target.but(**{name: now - options.amount})


def _heal(table: Table[Any], actor: Creature, target: Creature, options: Amount) -> Creature:
    name, now, maximum = _first_pool(target)
    return target.but(**{name: lower(now + options.amount, maximum)})


PLAIN_ACTIONS = (
    Action("damage", "Take hit points off directly.", _damage, Amount),
    Action("heal", "Give hit points back, up to the maximum.", _heal, Amount),
)


F = TypeVar("F", bound=Callable[..., Any])


def rule(id: str, basis: str = "page", *, rulings: str = "", text: str = "") -> Callable[[F], F]:
    """Declare the rule that a function plays. Its text is the first paragraph of the function's docstring.

    A function that plays several rules takes this once for each, with the `text` of all but one given here.
    """

    def declare(function: F) -> F:
        words = text or (function.__doc__ or "").partition("\n\n")[0]
        declared = Rule(id, " ".join(words.split()), basis, rulings)
        vars(function)["declared_rules"] = (declared, *vars(function).get("declared_rules", ()))
        return function

    return declare


def rules_in(*places: object) -> tuple[Rule, ...]:
    """The rules declared in these modules, classes and functions, in the order written, for `System(rules=...)`.

    A module may be given by name, so a game in one file says `rules_in(__name__)`.
    """
    found: dict[str, Rule] = {}
    for place in places:
        for declared in _rules_of(import_module(place) if isinstance(place, str) else place):
            if found.setdefault(declared.id, declared) != declared:
                raise RuleError(f"Two rules have the id {declared.id}.")
    return tuple(found.values())


def declared_in(path: Path, rules: tuple[Rule, ...] = ()) -> dict[str, Any]:
    """Arguments for `System` from a TOML file, such as its `effects` and `rolls`. Any `rules` there follow these."""
    import tomllib

    given = tomllib.loads(path.read_text("utf-8"))
    return given | {
        "rolls": tuple(RollName(name, **fields) for name, fields in given.get("rolls", {}).items()),
        "rules": (*rules, *(Rule(**fields) for fields in given.get("rules", ()))),
        "slips": tuple(given.get("slips", ())),
    }


def _rules_of(place: object) -> Iterator[Rule]:
    if isinstance(place, ModuleType):
        members = [each for each in vars(place).values() if getattr(each, "__module__", None) == place.__name__]
    elif isinstance(place, type):
        members = [each.fget if isinstance(each, property) else each for each in vars(place).values()]
    else:
        yield from getattr(place, "declared_rules", ())
        return
    for member in members:
        yield from _rules_of(member)
