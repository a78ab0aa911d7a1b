"""Running a rule in play: one world, real faces and an explanation."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from thwack.engine.pieces import Attack, Creature, House, Outcome
from thwack.engine.roller import Rolled, Roller
from thwack.engine.rolls import Roll, Twice
from thwack.engine.system import System
from thwack.engine.table import Table
from thwack.errors import RuleError

T = TypeVar("T")


class Step(NamedTuple):
    """One reason, with the id of its rule and the ruling or house rule that decided it, if one did."""

    rule: str
    text: str
    decided_by: str | None = None
    secret: bool = False

    def __str__(self) -> str:
        return f"{self.text} [{self.rule}{f', {self.decided_by}' if self.decided_by else ''}]"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value}


class _Play(Table[House]):
    def __init__(self, house: House, roller: Roller) -> None:
        self.house, self._roller = house, roller
        self.rolled: list[Rolled] = []

    def _roll(self, name: str, dice: Roll[T]) -> Any:
        self.rolled.append(self._roller.roll(name, dice))
        return self.rolled[-1].value


class _Replay(Table[House]):
    """Plays a rule again with the same rolls, this time listening to its reasons."""

    def __init__(self, house: House, rolled: Iterator[Rolled]) -> None:
        self.house, self._rolled = house, rolled
        self._latest: dict[str, Rolled] = {}
        self.steps: list[Step] = []

    def _roll(self, name: str, dice: Roll[T]) -> Any:
        self._latest[name] = next(self._rolled)
        return self._latest[name].value

    def explain(
        self,
        rule: str,
        text: Callable[[], str],
        *,
        when: object = True,
        ruling: object = False,
        house: str = "",
        secret: bool = False,
    ) -> None:
        if not when or not (words := text()):
            return
        decided_by = "ruling" if ruling else None
        if house and getattr(self.house, house) != self.house.fields[house].default:
            value = self.house.dump(house)
            decided_by = f"house rule {house}" + ("" if isinstance(value, dict) else f" = {str(value).lower()}")
        self.steps.append(Step(rule, words, decided_by, secret))

    def shown(self, name: str, written: str = "") -> str:
        _, roll, value, faces = self._latest[name]
        if faces is None:
            return f"{written or roll} (total {value})"
        once = roll.roll if isinstance(roll, Twice) else roll
        return f"{written or once} {roll.show(faces)}" if faces else written or "0"

    def faces(self, name: str) -> Sequence[int]:
        return self._latest[name].faces or ()


class Played(Generic[T]):
    """A rule that has been played: what it returned, the dice it used, and its reasons."""

    def __init__(self, house: House, roller: Roller, target: str, rule: Callable[..., T], *args: Any) -> None:
        """Play `rule(table, *args)`, with the rolls entered for `target`."""
        table = _Play(house, roller)
        roller.begin(target)
        self.value = rule(table, *args)
        self.notes = roller.end()
        self._house, self._rule, self._args, self._rolled = house, rule, args, table.rolled

    @property
    def rolls(self) -> dict[str, list[int]]:
        """The faces of every roll made."""
        rolls: dict[str, list[int]] = {}
        for rolled in self._rolled:
            if rolled.faces:
                rolls.setdefault(rolled.name, []).extend(rolled.faces)
        return rolls

    @property
    def totals(self) -> dict[str, int]:
        """The rolls that were entered as sums."""
        return {rolled.name: rolled.value for rolled in self._rolled if rolled.faces is None}

    @cached_property
    def steps(self) -> list[Step]:
        table = _Replay(self._house, iter(self._rolled))
        self._rule(table, *self._args)
        return table.steps


class AttackResult(Played[Outcome]):
    """One attack on one target. The keys that its system adds are attributes too."""

    def __init__(
        self,
        system: System,
        house: House,
        roller: Roller,
        attacker: Creature,
        attack: Attack,
        target: Creature,
    ) -> None:
        super().__init__(house, roller, target.name, system.resolve, attacker, attack, target)
        self.attacker, self.attack, self.before = attacker, attack, target

    @property
    def hit(self) -> bool:
        return bool(self.value.hit)

    @property
    def critical(self) -> bool:
        return bool(self.value.critical)

    @property
    def damage(self) -> int:
        return self.value.damage

    @property
    def target(self) -> Any:
        """The target after the attack: a creature of the system, with each state field and `out`."""
        return self.value.target

    def __getattr__(self, name: str) -> Any:
        if "value" not in self.__dict__ or name not in (keys := self._keys()):
            raise AttributeError(f"An attack's result has no attribute {name!r}")
        return keys[name]

    def _keys(self) -> dict[str, Any]:
        outcome = self.value
        own = {name: outcome.dump(name) for name in outcome.fields}
        return {"hit": self.hit, "critical": self.critical} | own | outcome.remarks(self._house, self.rolls)

    @property
    def headline(self) -> str:
        """The answer in one line."""
        changes = [*self.target.changes_since(self.before), *self.value.effects()]
        if self.target.out and not self.before.out:
            changes.append("out")
        return f"{self.value.verdict()}. {self.before.name} {', '.join(changes) or 'is unchanged'}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "attacker": self.attacker.name,
            "attack": self.attack.name,
            "target_name": self.before.name,
            **self._keys(),
            "target": self.target.state(),
            "rolls": self.rolls,
            "totals": self.totals,
            "headline": self.headline,
            "steps": [step.to_dict() for step in self.steps],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = [*map(str, self.steps), *(f"Note: {note}" for note in self.notes)]
        return "\n  ".join([self.headline, *lines])

    def __repr__(self) -> str:
        return f"<AttackResult {self.headline}>"


def check_can_attack(attacker: Creature) -> None:
    if attacker.out:
        raise RuleError(f"{attacker.name} is out of the fight and cannot attack: {attacker.summary()}.")
    if attacker.loses_action:
        raise RuleError(f"{attacker.name} cannot attack this turn: {attacker.summary()}.")


def play_attack(
    system: System,
    house: House,
    roller: Roller,
    attacker: Creature,
    attack: Attack,
    targets: Sequence[Creature],
) -> list[AttackResult]:
    """One attack on each target. Every target meets the attacker as it was before."""
    check_can_attack(attacker)
    results = [AttackResult(system, house, roller, attacker, attack, target) for target in targets]
    results[-1].notes.extend(roller.unused())
    return results
