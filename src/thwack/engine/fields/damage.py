"""Damage as stat blocks print it: `2d10+6 piercing + 1d6 fire`, `2d10+6[piercing]` or `17 (2d10 + 6) piercing`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from thwack.dice.formula import Formula, parse_formula
from thwack.dice.limits import MAX_DICE
from thwack.engine.fields.kinds import LONGEST_TEXT, DiceFormula, Kind, Text, Word
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside, quoted

_JOINING_WORDS = re.compile(r"\b(?:plus|and)\b|,", re.IGNORECASE)
_TYPE = re.compile(r"\[([^\[\]]*)\]|\b(?![dD][fF]\b)([^\W\d]{2,}(?:[ -][^\W\d]{2,})*)\b")
_BETWEEN_TYPES = re.compile(r"(?<=[^\W\d]{2})( ?(?:,? and |[,/&]) ?)", re.IGNORECASE)
_WITH_AVERAGE = re.compile(r"(\d{1,7}) ?\(([^()]*[dD][^()]*)\)")

TYPE_FIELDS = ("type", "damage_type", "types", "damage_types")
"""What systems call the field of an attack that holds its damage type."""
_USUAL_TYPES = (
    "acid arcane blunt bludgeoning chaos cold corrosive crushing cutting divine electric electrical electricity energy"
    " explosive fire force frost heat holy ice impaling ion kinetic laser lightning magic magical mental necrotic"
    " negative physical piercing plasma poison positive psychic radiant radiation shadow shock slashing sonic spirit"
    " stun thunder toxic unholy vitality void"
)
USUAL_TYPES = frozenset(_USUAL_TYPES.split())
"""Words that name a damage type in many games, to tell one from a word that only describes."""

PHYSICAL_OR_ENERGY = {
    **dict.fromkeys(("physical", "bludgeoning", "piercing", "slashing", "crushing", "falling", "kinetic"), "physical"),
    **dict.fromkeys(("energy", "blaster", "fire", "burning", "heat", "cold", "acid"), "energy"),
    **dict.fromkeys(("electricity", "lightning", "ion", "radiation", "sonic"), "energy"),
}
"""Common damage types, for a game whose defences come in only these two sorts."""
_KNOWN_WORDS = {*USUAL_TYPES, *PHYSICAL_OR_ENERGY, "ki", "and", "plus", "damage"}


class DamagePart(NamedTuple):
    formula: Formula
    type: str | None = None


@dataclass(frozen=True)
class Damage:
    """Some formulas in the order written, each with its damage type if it names one."""

    parts: tuple[DamagePart, ...]

    @property
    def formula(self) -> Formula:
        """All of it, whatever the types."""
        total: Formula = reduce(add, (part.formula for part in self.parts))
        return total

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(part.type for part in self.parts if part.type))

    def by_type(self) -> tuple[DamagePart, ...]:
        """Its parts if it has several types, and otherwise all of it as one."""
        return self.parts if self.types[1:] else (DamagePart(self.formula, next(iter(self.types), None)),)

    def __add__(self, other: "Damage") -> "Damage":
        return Damage(self.parts + other.parts)

    def __str__(self) -> str:
        # An untyped part would take the type that is named next, if it were not marked.
        last_typed = max((place for place, part in enumerate(self.parts) if part.type), default=0)
        written = (
            f"{formula}{_after_dice(type)}" if type else f"{formula}{'[]' * (place < last_typed)}"
            for place, (formula, type) in enumerate(self.parts)
        )
        return " + ".join(written).replace(" + -", " - ")


def _after_dice(type: str) -> str:
    """In brackets, unless it would be read back as one word."""
    word = _TYPE.fullmatch(type)
    return f" {type}" if word and word[2] else f"[{type}]"


class TypedDamage(Kind):
    """`types` reads each damage type. Dice and numbers belong to the type that is named next."""

    description = "damage such as 2d6+3 slashing + 1d6 fire"
    json_type = ("string", "integer")
    zero = Damage(())

    def __init__(self, types: Kind | None = None) -> None:
        self.types = types or Word()

    def parse(self, raw: object) -> Damage:
        if isinstance(raw, Damage):
            return raw
        if not isinstance(raw, str):
            return Damage((DamagePart(DiceFormula().parse(raw)),))
        text = " ".join(Text().parse(raw).split())
        if re.search(r" or \(?d?\d", text, re.IGNORECASE):
            raise FieldError(f"{quoted(raw)} is a choice. Make each an attack of its own.")
        text = _JOINING_WORDS.sub("+", re.sub(r" damage\b", "", text, flags=re.IGNORECASE))
        text = without_averages(text)
        parts, start = [], 0
        for word in _TYPE.finditer(text):
            if not (amount := text[start : word.start()].strip(" +")):
                raise FieldError(f"In {quoted(raw)}, {word[0]!r} has no dice or number before it.")
            type = (word[1] or word[2] or "").strip()
            is_named = fold(type) not in ("", "and", "plus", "damage")
            parts.append(DamagePart(DiceFormula().parse(amount), self.types.parse(type) if is_named else None))
            start = word.end()
        if rest := text[start:].strip(" +."):
            parts.append(DamagePart(DiceFormula().parse(rest)))
        if not parts:
            raise self.refuse(raw)
        if sum(part.formula.count for part in parts) > MAX_DICE:
            raise FieldError(f"{quoted(raw)} has more than the limit of {MAX_DICE:,} dice.")
        if len(str(damage := Damage(tuple(parts)))) > LONGEST_TEXT:  # Or it could be saved and not read again.
            raise FieldError(f"Written out in full, {quoted(raw)} is past the limit of {LONGEST_TEXT} characters.")
        return damage

    def dump(self, value: Damage) -> object:
        return str(value)

    def added(self, value: Any, raw: object, sign: int) -> Any:
        parts = self.parse(raw).parts
        negated = (DamagePart(parse_formula(f"-({formula})"), type) for formula, type in parts)
        return value + Damage(parts if sign > 0 else tuple(negated))


def take_types_off(given: object, types: Kind) -> tuple[Any, list[str]]:
    """An attack's table with its `damage` as a plain formula, and the types that were written after that.

    This is for a game in which types belong to a whole attack. If only some dice have a type, it stays as their label.
    """
    if not isinstance(given, Mapping):
        return given, []
    key = next((key for key in given if fold(key) == "damage"), None)
    if not isinstance(raw := given.get(key), str) or len(raw) > LONGEST_TEXT:  # A plain formula may be longer.
        return given, []
    with inside("damage"):
        text = Text().parse(raw)
        if (last := re.search(r" \[(\w+)\]$", text)) and fold(last[1]) in _KNOWN_WORDS:  # It stands apart from any die.
            text = f"{text[: last.start()]} {last[1]}"
        if not _WITH_AVERAGE.search(text) and not any(word[2] for word in _TYPE.finditer(text)):
            return given, []
        for word in re.findall(r"\b[^\W\d]{2,}\b", re.sub(r"\[[^\[\]]*\]|\b[dD][fF]\b", "", text)):
            # Words such as `drop lowest` or `+ venom` must not pass for types.
            if fold(word) not in _KNOWN_WORDS or re.search(rf"(\+|plus) *{word}", text):
                raise FieldError(
                    f"In {quoted(text)}, {quoted(word)} is not dice, or a usual damage type that follows them."
                    " A type of your own goes in the attack's field for types."
                )
        first, further = _further_types(text.removesuffix(" damage"))
        damage = TypedDamage(types).parse(first)
        named = [*damage.types, *map(types.parse, further)]
    if damage.types[1:]:
        labelled = (f"({formula})[{type}]" if type else f"({formula})" for formula, type in damage.parts)
        return {**given, key: "+".join(labelled)}, named[len(damage.types) :]
    return {**given, key: str(damage.formula)}, named


def _further_types(text: str) -> tuple[str, list[str]]:
    """`1d6 fire`, then `cold` and `acid`, for `1d6 fire, cold and acid`."""
    pieces, further = _BETWEEN_TYPES.split(text), list[str]()
    while pieces[1:] and pieces[-1].isalpha() and pieces[-1][1:]:
        further.insert(0, pieces[-1])
        del pieces[-2:]
    return "".join(pieces), [word for word in further if word != "and"]


def without_averages(text: str) -> str:
    """`3d8 + 2` for `15 (3d8 + 2)`. An average that does not fit its dice means that one of them is mistyped."""

    def dice_alone(printed: re.Match[str]) -> str:
        formula = DiceFormula().parse(printed[2])
        if formula.plain:
            mean = formula.flat + sum(count * (sides + 1) for count, sides in formula.plain) / 2
            if abs(max(mean, 0) - int(printed[1])) > 1:
                raise FieldError(f"{formula} averages {mean:g}, not {printed[1]}. Give the dice alone, or the number.")
        return printed[2]

    return _WITH_AVERAGE.sub(dice_alone, text)
