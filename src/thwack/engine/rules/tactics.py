"""Reading a creature's tactics: `NAME`, `NAME if CONDITION and CONDITION`, or `ATTACK or ATTACK`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from thwack.engine.fields.containers import ListOf
from thwack.engine.fields.kinds import Choice, Kind, Text
from thwack.engine.fields.names import fold, named
from thwack.engine.rules.actions import Attack, Usable
from thwack.engine.rules.conditions import AllOf, read_conditions
from thwack.engine.rules.effects import Effect
from thwack.errors import FieldError, quoted

TARGETINGS = ("focus", "random", "weakest", "nearest")


class Targeting(Kind):
    description = f"one of {', '.join(TARGETINGS)}, or a list of foes to go for first, which may end with one of those"

    def parse(self, raw: object) -> str | tuple[str, ...]:
        if isinstance(raw, str) and not any(sign in raw for sign in ",["):
            return str(Choice(*TARGETINGS).parse(raw))
        if not (names := ListOf(Text()).parse(raw)):
            raise self.refuse(raw)
        return names if names[1:] or fold(names[0]) not in TARGETINGS else fold(names[0])

    def dump(self, value: str | tuple[str, ...]) -> object:
        return value if isinstance(value, str) else list(value)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(TARGETINGS)}, {"type": "array", "items": {"type": "string"}}]}


def split_targeting(targeting: str | tuple[str, ...] | None) -> tuple[tuple[str, ...], str | None]:
    """The foes to go for first, and how to pick among the rest."""
    names = (targeting,) if isinstance(targeting, str) else targeting or ()
    return (names[:-1], fold(names[-1])) if names and fold(names[-1]) in TARGETINGS else (names, None)


class Tactic(NamedTuple):
    text: str
    choices: tuple[Usable, ...]
    """What it uses. Of several attacks, it is whichever is best against the target."""
    conditions: AllOf = ()

    @property
    def action(self) -> Usable:
        return self.choices[0]


def read_tactic(text: str, usable: Mapping[str, Usable]) -> Tactic:
    """`usable` holds the creature's attacks and actions, and any features that its tactics may hold back."""
    if features := {name: one for name, one in usable.items() if isinstance(one, Effect)}:
        usable = {name: one for name, one in usable.items() if fold(name) not in features} | features
    if text in usable:
        return Tactic(text, (usable[text],))
    known = {fold(name) for name in usable}
    words = text.split()
    cuts = [place for place, word in enumerate(words) if word.casefold() == "if"]
    # A name may itself hold "if", "or" or "and".
    cut = next((place for place in (len(words), *cuts[::-1]) if fold(" ".join(words[:place])) in known), None)
    cut = cut or (cuts[0] if cuts else len(words))
    head, tail = " ".join(words[:cut]), " ".join(words[cut + 1 :])
    names = [head] if fold(head) in known else re.split(" or ", head, flags=re.IGNORECASE)
    choices = tuple(named(usable, name, "There is no attack or action") for name in names)
    if choices[1:]:
        _check_alike(text, choices)
    return Tactic(Text().parse(text), choices, read_conditions(tail) if cut < len(words) else ())


def can_stand_for_each_other(first: Usable, other: Usable) -> bool:
    """Whether the choice between two things can wait until the target is picked."""
    alike = (first.common.cost, first.common.targets) == (other.common.cost, other.common.targets)
    return alike and all(isinstance(one, Attack) and one == one.common.unlimited() for one in (first, other))


def _check_alike(text: str, choices: tuple[Usable, ...]) -> None:
    if not all(can_stand_for_each_other(choices[0], other) for other in choices):
        raise FieldError(
            f"In {quoted(text)}, `or` joins attacks with the same cost and targets and no limits. List others apart."
        )
