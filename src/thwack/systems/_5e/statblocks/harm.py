"""What a hit or a failed save does to its target, and the roster's tables for that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

from thwack.systems._5e.library.sheet import joined

Table = dict[str, Any]

LONGEST_EFFECT_NAME = 90

_HELD = ("swallowed", "engulfed", "attached")
_CANNOT_STAND = {"grappled", "restrained", "incapacitated", "stunned", "paralyzed", "petrified", "unconscious"}


def written(terms: list[str]) -> str:
    """Amounts with no type go last, where they cannot be taken for the type that is named next."""
    return " + ".join(sorted(terms, key=lambda term: " " not in term))


class Duration(NamedTuple):
    """Without `lasts`, it goes on until a `rest`, or until something that the game master judges."""

    lasts: int | None = None
    ends: str = "turn_end"

    def fields(self) -> Table:
        if self.lasts is None:
            return {"ends_at_rest": True} if self.ends == "rest" else {}
        return {"lasts": self.lasts} | ({"ends": self.ends} if self.ends != Duration().ends else {})

    def words(self) -> list[str]:
        if self.lasts is None:
            return ["until rest"] * (self.ends == "rest")
        return [
            f"for {self.lasts} rounds"
            if self.lasts > 1
            else f"until {self.ends.replace('_', ' ')}"
            if self.lasts
            else "this turn"
        ]


@dataclass
class Affliction:
    """Conditions and the like that begin and end together."""

    conditions: list[str] = field(default_factory=list)
    label: str = ""
    damage: list[str] = field(default_factory=list)
    fields: Table = field(default_factory=dict)
    """The effect's other fields."""
    duration: Duration | None = None
    save_ends: str = ""
    ends_on_damage: bool = False
    worsens_to: "Affliction | None" = None

    @classmethod
    def of(cls, effect: Table) -> "Affliction":
        duration = Duration(effect["lasts"], effect.get("ends", "turn_end")) if "lasts" in effect else None
        return cls(fields={key: effect[key] for key in effect if key not in ("lasts", "ends")}, duration=duration)

    def join(self, other: "Affliction") -> None:
        self.conditions = list(dict.fromkeys(self.conditions + other.conditions))
        self.label = self.label or other.label
        self.damage = self.damage + other.damage
        self.fields = joined(self.fields, other.fields)
        self.worsens_to = self.worsens_to or other.worsens_to

    @property
    def ending(self) -> tuple[Duration, str, bool]:
        return self.duration or Duration(), self.save_ends, self.ends_on_damage

    @property
    def has_known_end(self) -> bool:
        return bool(self.duration or self.save_ends or {"prone", "grappled"} & set(self.conditions))

    @property
    def may_await_a_save(self) -> bool:
        """Whether it goes on for many rounds, with no way out known so far."""
        is_brief = self.duration and self.duration.lasts == 1
        return not (is_brief or self.save_ends or {"prone", "grappled"} & set(self.conditions))

    @property
    def name(self) -> str:
        """Made of every figure in it, so that two effects share a name only if they are the same."""
        parts = [*filter(None, [self.label]), *sorted(self.conditions)] or ["ongoing"] * bool(self.damage)
        parts += [term.replace("+", " plus ").replace("-", " less ") for term in self.damage]
        parts += sorted(_in_words(self.fields), key=lambda words: (words[-1].isdigit(), words))
        parts += (self.duration or Duration()).words()
        parts += [f"save {self.save_ends}"] * bool(self.save_ends)
        parts += ["ends on damage"] * self.ends_on_damage
        name = " ".join([*parts, *(["then", self.worsens_to.name] if self.worsens_to else [])])
        return (
            name
            if len(name) <= LONGEST_EFFECT_NAME
            else f"{name[:LONGEST_EFFECT_NAME].rpartition(' ')[0]} {crc32(name.encode()) % 9973}"
        )

    def effects(self) -> dict[str, Table]:
        """Its table and that of what it worsens to. The system has its own effect for a bare condition."""
        if [self.name] == self.conditions:
            return {}
        table = {
            "conditions": sorted(self.conditions),
            "damage": written(self.damage),
            "save_ends": self.save_ends,
            "ends_on_damage": self.ends_on_damage,
            "worsens_to": self.worsens_to and self.worsens_to.name,
            "ends_with_source": self.label in _HELD,
            "cures": ["grappled"] * (self.label == "swallowed"),
            "leaves": "prone" * (self.label == "swallowed"),
        }
        table = {key: value for key, value in table.items() if value} | self.fields
        later = self.worsens_to.effects() if self.worsens_to else {}
        return later | {self.name: table | (self.duration or Duration()).fields()}


def _in_words(fields: Table, before: str = "") -> Iterator[str]:
    """`escape 13`, `speed less 10`, `no healing`."""
    for key, value in fields.items():
        words = before + ("" if key in ("set", "add") else key.removeprefix("attack.").replace("_", " ") + " ")
        if key in ("set", "add", "against"):
            yield from _in_words(value, words)
        else:
            each = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            figure = " ".join(str(one) for one in each if one is not True)
            yield (words + figure.replace("-", "less ")).strip()


@dataclass
class Harm:
    damage: list[str] = field(default_factory=list)
    afflictions: list[Affliction] = field(default_factory=list)
    fields: Table = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.damage or self.afflictions or self.fields)

    def by_ending(self) -> list[Affliction]:
        """One affliction for each way of ending. Prone is apart, and last, unless another keeps its bearer down."""
        groups: dict[object, Affliction] = {}
        prone = [one for one in self.afflictions if one.conditions == ["prone"]]
        for affliction in self.afflictions:
            if affliction.conditions != ["prone"]:
                duration, save_ends, on_damage = affliction.ending
                empty = Affliction(duration=duration, save_ends=save_ends, ends_on_damage=on_damage)
                groups.setdefault(affliction.ending, empty).join(affliction)
        holding = [group for group in groups.values() if _CANNOT_STAND & set(group.conditions)]
        if prone and holding:
            holding[0].join(prone[0])
        each = [*groups.values(), *([] if holding else prone[:1])]
        # Only the first is played, and a condition matters more than a penalty.
        return sorted(each, key=lambda one: not (one.conditions or one.damage))
