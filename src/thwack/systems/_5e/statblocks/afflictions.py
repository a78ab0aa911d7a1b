"""What a hit or a failed save does to its target, and the roster's tables for that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from zlib import crc32

from thwack.systems._5e.data import Fields, joined

LONGEST_EFFECT_NAME = 90

_HELD = ("swallowed", "engulfed", "attached")
_CANNOT_STAND = {"grappled", "restrained", "incapacitated", "stunned", "paralyzed", "petrified", "unconscious"}


def written(terms: list[str]) -> str:
    """Amounts with no type go last, where they cannot be taken for the type that is named next."""
    return " + ".join(sorted(terms, key=lambda term: " " not in term))


@dataclass(eq=False)
class Affliction:
    """Conditions and the like that begin and end together."""

    conditions: list[str] = field(default_factory=list)
    label: str = ""
    damage: list[str] = field(default_factory=list)
    fields: Fields = field(default_factory=dict)
    """The effect's other fields."""
    clock: Fields | None = None
    """The fields for when it ends: none if the game master judges that, and None until the text has said."""
    save_ends: str = ""
    ends_on_damage: bool = False
    worsens_to: "Affliction | None" = None

    @classmethod
    def of(cls, effect: Fields) -> "Affliction":
        fields = dict(effect)
        label, damage = fields.pop("label", ""), fields.pop("damage", [])
        clock: Fields = {key: fields.pop(key) for key in ("lasts", "ends") if key in fields}
        return cls([], label, damage, fields, clock if clock or label else None)

    def join(self, other: "Affliction") -> None:
        self.conditions = list(dict.fromkeys(self.conditions + other.conditions))
        self.label = self.label or other.label
        self.damage = self.damage + other.damage
        self.fields = joined(self.fields, other.fields)
        self.worsens_to = self.worsens_to or other.worsens_to

    @property
    def has_known_end(self) -> bool:
        return self.clock is not None or bool(self.save_ends or {"prone", "grappled"} & set(self.conditions))

    @property
    def may_await_a_save(self) -> bool:
        """Whether it goes on for many rounds, with no way out known so far."""
        is_brief = self.clock and self.clock.get("lasts") == 1
        return not (is_brief or self.save_ends or {"prone", "grappled"} & set(self.conditions))

    @property
    def name(self) -> str:
        """Made of every figure in it, so that two effects share a name only if they are the same."""
        parts = [*filter(None, [self.label]), *sorted(self.conditions)] or ["ongoing"] * bool(self.damage)
        parts += [term.replace("+", " plus ").replace("-", " less ") for term in self.damage]
        parts += sorted(_in_words(self.fields), key=lambda words: (words[-1].isdigit(), words))
        parts += _clock_in_words(self.clock or {})
        parts += [f"save {self.save_ends}"] * bool(self.save_ends)
        parts += ["ends on damage"] * self.ends_on_damage
        name = " ".join([*parts, *(["then", self.worsens_to.name] if self.worsens_to else [])])
        if len(name) <= LONGEST_EFFECT_NAME:
            return name
        return f"{name[:LONGEST_EFFECT_NAME].rpartition(' ')[0]} {crc32(name.encode()) % 9973}"

    def effects(self) -> dict[str, Fields]:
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
        return later | {self.name: table | (self.clock or {})}


def _clock_in_words(clock: Fields) -> list[str]:
    if "lasts" not in clock:
        return ["until rest"] if clock else []
    if clock["lasts"] == 1:
        return [f"until {clock.get('ends', 'turn_end').replace('_', ' ')}"]
    return [f"for {clock['lasts']} rounds" if clock["lasts"] else "this turn"]


def _in_words(fields: Fields, before: str = "") -> Iterator[str]:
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
class Inflicted:
    damage: list[str] = field(default_factory=list)
    afflictions: list[Affliction] = field(default_factory=list)
    fields: Fields = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.damage or self.afflictions or self.fields)

    def by_ending(self) -> list[Affliction]:
        """One affliction for each way of ending. Prone is apart, and last, unless another keeps its bearer down."""
        groups: dict[str, Affliction] = {}
        prone = [one for one in self.afflictions if one.conditions == ["prone"]]
        for one in self.afflictions:
            if one.conditions != ["prone"]:
                ending = Affliction(clock=one.clock or {}, save_ends=one.save_ends, ends_on_damage=one.ends_on_damage)
                groups.setdefault(ending.name, ending).join(one)
        holding = [group for group in groups.values() if _CANNOT_STAND & set(group.conditions)]
        if prone and holding:
            holding[0].join(prone[0])
        each = [*groups.values(), *([] if holding else prone[:1])]
        # Only the first is played, and a condition matters more than a penalty.
        return sorted(each, key=lambda one: not (one.conditions or one.damage))
