"""An attacker, its attack and its targets, with any changes for this once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from thwack.engine import Attack, Creature, House, Record, System
from thwack.engine.kinds import fold, inside, quoted
from thwack.errors import FieldError, nearest

OWNERS = ("attack", "attacker", "target", "house")


class Matchup(NamedTuple):
    system: System
    house: House
    attacker: Creature
    attack: Attack
    targets: tuple[Creature, ...]

    def changed(self, changes: Mapping[str, Any] | None) -> "Matchup":
        """With `changes` as `--set` gives them: a field of the attack, or one behind a prefix from OWNERS."""
        if not changes:
            return self
        if not isinstance(changes, Mapping):
            raise FieldError(f"Changes are a table of fields to values, not {quoted(changes)}.")
        by_owner: dict[str, dict[str, Any]] = {owner: {} for owner in OWNERS}
        for key, value in changes.items():
            owner, field = self.locate(key)
            by_owner[owner][field] = value

        def edited(owner: str, record: Any) -> Any:
            with inside(owner):
                return record.edit(by_owner[owner]) if by_owner[owner] else record

        return Matchup(
            self.system,
            edited("house", self.house),
            edited("attacker", self.attacker),
            edited("attack", self.attack),
            tuple(edited("target", target) for target in self.targets),
        )

    def locate(self, key: object) -> tuple[str, str]:
        """Whose field a key names, and the key without its prefix."""
        prefix, dot, rest = str(key).partition(".")
        if dot and fold(prefix) in OWNERS:
            return fold(prefix), rest
        if fold(prefix) in self.attack.spellings:
            return "attack", str(key)
        if dot and fold(prefix) == fold(self.attack.name):
            return "attack", rest
        creature = self.system.creature
        if dot and fold(prefix) not in (*creature.spellings, *self.system.house.spellings):
            advice = nearest(prefix, [self.attack.name, *OWNERS])
            raise FieldError(f"In {quoted(key)}, {quoted(prefix)} is not the attack in use or a prefix. {advice}")
        records: dict[str, type[Record]] = {"target": creature, "attacker": creature, "house": self.system.house}
        others = [f"{owner}.{name}" for owner, record in records.items() for name in record.spellings]
        meant = [other + dot + rest for other in others if other.partition(".")[2] == fold(prefix)]
        advice = (
            f"Did you mean {' or '.join(meant)}?" if meant else nearest(str(key), [*self.attack.spellings, *others])
        )
        raise FieldError(f"An attack has no field {quoted(key)}. {advice}")
