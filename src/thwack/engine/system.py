"""How a game declares itself to the engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from thwack.engine.kinds import Whole
from thwack.engine.pieces import Attack, Creature, House, Outcome
from thwack.engine.records import Record, stat
from thwack.engine.table import Table, lower
from thwack.errors import RuleError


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
    """A roll that players can enter. An attacker's is made once, however many targets there are."""

    name: str
    about: str
    by: Literal["attacker", "target"] = "attacker"
    secret: bool = False


class Amount(Record):
    """The options of direct damage or healing. A system's subclass adds its own."""

    amount: int = stat(Whole(0), "How much.", default=0)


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
    changes: Mapping[str, object]


def unchanged(table: Table[Any], creature: Any) -> Any:
    return creature


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class System:
    """A game's fields and rules."""

    name: str
    title: str
    creature: type[Creature]
    attack: type[Attack]
    resolve: Callable[[Table[Any], Any, Any, Any], Outcome]
    """`resolve(table, attacker, attack, target)` plays one attack."""
    rules: tuple[Rule, ...]
    rolls: tuple[RollName, ...]
    house: type[House] = House
    outcome: type[Outcome] = Outcome
    turn: Callable[[Table[Any], Any], Any] = unchanged
    """What happens to a creature on its own turn, after its action."""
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
    spot_checked: bool = False
    """Whether odds and simulation check their batches against ordinary play. Registering a system sets it."""
    actions_by_name: Mapping[str, Action] = field(init=False)

    def __post_init__(self) -> None:
        actions = {action.name: action for action in (*PLAIN_ACTIONS, *self.actions)}
        object.__setattr__(self, "actions_by_name", actions)

    def __repr__(self) -> str:
        return f"<System {self.name}>"


def _first_pool(creature: Creature) -> tuple[str, int, int]:
    for name, declared in creature.stored.items():
        if declared.out_of:
            if not creature.has(name):
                raise creature.lacks(declared.out_of, "")
            return name, getattr(creature, name), getattr(creature, declared.out_of)
    raise RuleError(f"{creature.name} has no hit points to change.")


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
