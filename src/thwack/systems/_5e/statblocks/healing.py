"""An entry that heals or gives temporary hit points, as an action of the roster."""

import re

from thwack.systems._5e.statblocks.attacks import Reading
from thwack.systems._5e.statblocks.damage import AMOUNT, read_amount
from thwack.systems._5e.statblocks.meanings import name_for
from thwack.systems._5e.statblocks.targets import read_targets

_HEALING = re.compile(
    r"(?:self (?:magically )?(?:touches|targets|chooses|licks) (?:itself or )?(?:a|an|one|another) [^.]{1,80}\. )?"
    r"(?P<who>self or (?:one|a) (?:living |willing )?creature[^.]{0,60}?|self|target|one creature[^.]{0,60}?)"
    r" (?:magically )?"
    rf"(?:regains (?P<heal>{AMOUNT}) hp|gains (?P<temp_hp>{AMOUNT}) temporary hp)(?P<rest>$|[.,].*| and .*)"
)


def read_healing(text: str) -> Reading | None:
    found = _HEALING.fullmatch(text)
    if not found:
        return None
    key = "heal" if found["heal"] else "temp_hp"
    amount = read_amount(found[key])
    reading = Reading({key: amount.formula} | ({"on": "self"} if found["who"] == "self" else {}))
    reading.not_played += ["printed average"] * (not amount.agrees)
    if problem := read_targets(text[: found.end("who")]).problem:
        reading.not_played.append(problem)
        reading.needs_game_master = True
    if rest := found["rest"].strip(". "):
        reading.not_played.append("cures" if re.search("freed|removes|cured", rest) else name_for(rest))
    return reading
