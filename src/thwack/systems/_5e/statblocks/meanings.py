"""The tables of `phrases.toml`, and short names for what none of them understands."""

import re
import tomllib
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from thwack.systems._5e.statblocks import vocabulary
from thwack.systems._5e.statblocks.harm import Table

_AWAY = "straight|directly|back(?:wards?)?|away|horizontally|in a straight line|from (?:self|itself|it)"
_PATTERNS = {
    **{name: getattr(vocabulary, name) for name in ("CONDITION", "CREATURE_TYPE", "DAMAGE_TYPE", "NUMBER", "SIZE")},
    **{name: getattr(vocabulary, name) for name in ("DICE", "DAMAGE")},
    "ABLE": "(?:isn't|doesn't is|not) incapacitated",
    "AWAY": f"(?: (?:{_AWAY}))",
    "WHERE": f"(?: (?:{_AWAY}|closer|in a random direction|(?:towards?|to) (?:self|itself|it)))",
    # Damage must not pass as part of a remark.
    "TO_THE_END": rf"(?![^;]{{0,300}}\b{vocabulary.DICE}\)? \w+ damage)[^;]{{0,300}}",
}


class Phrase(NamedTuple):
    says: str
    gives: Table

    def meaning(self, found: re.Match[str]) -> Table:
        meaning: Table = _filled(self.gives, found)
        return meaning


def _filled(value: Any, found: re.Match[str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(one, found) for key, one in value.items()}
    if isinstance(value, list):
        return [_filled(one, found) for one in value]
    if not (isinstance(value, str) and "\\" in value):
        return value
    text = re.sub(r"^ and |(?<= ) |(?<=\d) (?=[-+d])|(?<=[-+]) ", "", found.expand(value))
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def _phrase(row: Table) -> Phrase:
    says = Template(re.sub(r"(?:^|\n) {4}", "", row.pop("says"))).safe_substitute(_PATTERNS)
    return Phrase(f"(?:{says})", row)


_TABLES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
CLAUSES, CASES, TRAITS, TRIGGERS = (list(map(_phrase, _TABLES[key])) for key in ("clause", "case", "trait", "trigger"))

_NAMES = {
    r"^self (?:then )?(?:dies|is (?:then )?(?:destroyed|killed|reduced to))": "its own end",
    r"(?:use|take|do) (?:this|it|so)\b.*\b(?:again|once|twice|times|only)|only (?:use|take|be used)|recharge"
    r"|(?:once|twice|times) (?:per|a|each) day|\d/day": "limit on use",
    r"^(?:second|third|subsequent) fail|repeats? the save|repeat the save": "later saves",
    r"by \d+(?: or more|\+)": "failing by 5 or more",
    r"swallow|engulf|regurgitat|total cover": "swallowing",
    r"hp maximum": "hit point maximum",
    r"attache|detach": "attaching",
    r"immune to|can't be affected .{0,80}24 hours": "immunity after a save",
    r"can't regain": "no healing",
    r"\b0 hp|hp or fewer|\bdies?\b": "at low hit points",
    r"regains|temporary hp": "healing",
    r"(?:takes|suffers) (?:any )?(?:damage|harm)|wake": "ending early",
    r"curse": "curse",
    r"disease": "disease",
    r"exhaustion": "exhaustion",
    r"disadvantage": "disadvantage",
    r"advantage": "advantage",
    r"bonus action|one action|one attack": "fewer actions",
    r"another target|other targets": "limit on grapples",
    r"armor|penalty": "penalty",
    r"can't cast": "no spells",
    r"damage": "other damage",
    vocabulary.CONDITION: "other conditions",
}


def name_for(text: str) -> str:
    """A word or two for a clause that is not played."""
    return next((name for pattern, name in _NAMES.items() if re.search(pattern, text)), "other effects")
