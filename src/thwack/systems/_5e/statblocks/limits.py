"""How often an entry can be used, from the brackets after its name."""

import re
from dataclasses import dataclass, field

from thwack.systems._5e.statblocks.harm import Table

_ONCE_A_ROUND = re.compile(
    r"(?:failure or success: )?(?:self|it) can't (?:take|use) this (?:legendary )?action again until the start of "
    r"its next turn\.?"
)
_ONLY_A_NOTE = re.compile(r"\bforms?\b|shapeshifted|^or .* in lair|^(?:gaze|cantrip|[vsm]|concentration)$")


@dataclass
class Limits:
    fields: Table = field(default_factory=dict)
    short_rest: bool = False
    notes: list[str] = field(default_factory=list)
    not_played: list[str] = field(default_factory=list)
    spell_level: int = 0
    """Some books print a spell as an action. It still takes a slot."""

    @property
    def runs_out(self) -> bool:
        return bool(self.fields.keys() & {"uses", "recharge"})


def read_limits(brackets: str, known_to_hold: set[str]) -> Limits:
    limits = Limits()
    for part in re.split(r"[()\[\];,]", brackets.lower()):
        part = part.strip(" .:")
        if found := re.fullmatch(r"rec[a-z]{4,7}:?(?: on)?(?: an?)? ?([1-6])(?: ?(?:-{1,2}|—|to|or|/)? ?6|\+)?", part):
            limits.fields["recharge"] = int(found[1])
        elif found := re.fullmatch(
            r"([1-9]\d?) ?(?:/|per|x/|times per) ?(day|(?:short|long|or| )*rest)(?: each)?", part
        ):
            limits.fields["uses"] = int(found[1])
            limits.short_rest = "short" in found[2] or found[2] == "rest"
        elif re.fullmatch(r"recharges?(?::| after| on| with| following) (?:an? )?(?:short|long|or|a|/| )*rest", part):
            limits.fields["uses"] = 1
            limits.short_rest = "short" in part
        elif found := re.fullmatch(r"(?:costs? )?([1-9]) (?:legendary )?(?:actions?|uses?)|costs ([1-9])", part):
            limits.fields |= {"legendary_uses": uses} if (uses := int(found[1] or found[2])) > 1 else {}
        elif found := re.fullmatch(r"([1-9])\w\w[ -]level", part):
            limits.spell_level = int(found[1])
        elif re.fullmatch(r"1 ?/ ?(turn|round)", part):
            limits.fields["once"] = part.partition("/")[2].strip()
        elif part == "bonus action":
            limits.fields["cost"] = "extra"
        elif part in known_to_hold or _ONLY_A_NOTE.search(part):
            limits.notes.append(part)
        elif part:
            limits.not_played.append("limit on use")
    return limits


def without_once_a_round(text: str) -> tuple[str, Table]:
    """The text without its sentence on that, and the field for it: a d6 always reaches 1."""
    rest, found = _ONCE_A_ROUND.subn("", text)
    return rest.strip(), {"recharge": 1} if found else {}
