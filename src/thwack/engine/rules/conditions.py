"""Reading the `if` of a feature or a tactic: conditions joined by `and`, each with an optional `not`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from thwack.engine.fields.kinds import Kind, Text
from thwack.engine.fields.names import fold
from thwack.errors import FieldError, nearest, quoted

MOST_CONDITIONS = 20

OF_THE_SIDE = ("ally_down", "ally_hurt", "hurt", "foe_near", "never")
COUNTS = ("foes", "round", "moved", "catches")
OF_THE_TARGET = ("target_hurt", "target_has", "target_has_my", "ally_near_target", "from_source")
CHOICES = (
    *OF_THE_SIDE,
    *(f"{name} {sign} N" for name in COUNTS for sign in (">=", "<=")),
    *("target hurt", "target has EFFECT", "target has my EFFECT", "anyone has my EFFECT", "ally near target"),
)


class Condition(NamedTuple):
    """One of the names above, or else a word: a flag, an effect, a tag or a damage type."""

    name: str
    at_least: int = 0
    at_most: int | None = None
    effect: str = ""
    negated: bool = False

    @property
    def is_of_the_target(self) -> bool:
        return self.name in OF_THE_TARGET or self.name.startswith("target_")

    @property
    def is_a_word(self) -> bool:
        return self.name not in (*OF_THE_SIDE, *COUNTS, *OF_THE_TARGET, "anyone_has_my")


AllOf = tuple[Condition, ...]


class AnyOf(NamedTuple):
    """Several ways to meet an `if`, any of which will do."""

    texts: tuple[str, ...]
    ways: tuple[AllOf, ...]

    def conditions(self) -> Iterator[Condition]:
        return (condition for way in self.ways for condition in way)


class Conditions(Kind):
    description = "conditions joined by `and`, or a list of such, any of which will do"

    def parse(self, raw: object) -> AnyOf:
        texts = tuple(map(Text().parse, raw[: MOST_CONDITIONS + 1] if isinstance(raw, list | tuple) else [raw]))
        ways = tuple(read_conditions(way) for text in texts for way in re.split(" or ", text, flags=re.IGNORECASE))
        if not 0 < sum(map(len, ways)) <= MOST_CONDITIONS:
            raise FieldError(f"Give from 1 to {MOST_CONDITIONS} conditions.")
        return AnyOf(texts, ways)

    def dump(self, value: AnyOf) -> object:
        return list(value.texts) if value.texts[1:] else value.texts[0]

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "array"], "items": {"type": "string"}}


def read_conditions(text: str) -> AllOf:
    return tuple(map(_read_condition, re.split(" and ", " ".join(text.split()), flags=re.IGNORECASE)))


def _read_condition(text: str) -> Condition:
    spelled = text.casefold().replace("≥", ">=").replace("≤", "<=")
    if spelled.startswith("not "):
        condition = _read_condition(text[4:])
        return condition._replace(negated=not condition.negated)
    if compared := re.fullmatch(r"(foes|round|moved|catches) ?(>=|<=|==?|>|<) ?(\d{1,5})", spelled):
        name, sign, number = compared[1], compared[2], int(compared[3])
        at_least = 0 if sign[0] == "<" else number + (sign == ">")
        return Condition(name, at_least, None if sign[0] == ">" else number - (sign == "<"))
    if borne := re.fullmatch(r"(target has(?: my)?|anyone has my) (.+)", spelled):
        return Condition(fold(borne[1]), effect=fold(borne[2]))
    if not (word := fold(text)) or word in (*COUNTS, "target_has", "target_has_my") or re.search("[<>=]", spelled):
        raise FieldError(f"There is no condition {quoted(text)}. {nearest(text, CHOICES)}")
    return Condition(word)
