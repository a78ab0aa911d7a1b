"""A block's entries in plain wording, each with the limits that apply to it."""

import re
from dataclasses import dataclass

from thwack.systems._5e.statblocks.attacks import has_attack_roll
from thwack.systems._5e.statblocks.block import Entry, StatBlock
from thwack.systems._5e.statblocks.limits import Limits, read_limits, without_once_a_round
from thwack.systems._5e.statblocks.vocabulary import DAMAGE_TYPE
from thwack.systems._5e.statblocks.wording import Wording

LONGEST_ENTRY = 4_000

_COSTS = {"bonus": "extra", "legendary": "legendary", "reaction": "reaction"}
_OFFERS_CHOICE = re.compile(
    r"\w of the following(?! spells)|different effect|effect is different|\broll(?:s|ing)? (?:a |1)d\d"
)
_BY_CHANCE = re.compile(r"\brandom|\broll(?:s|ing)? (?:a |1)d\d")
_STRAYED_LIMIT = re.compile(
    r"(?:[(\[][^()\[\]]{1,120}[)\]][.:]? ?|(?:recharges?|\d ?/ ?(?:day|rest))\b[^.:]{0,40}[.:] )++", re.I
)
"""A limit that stands at the start of the text, where it belongs after the name."""
_ONLY_OFFERS_CHOICE = re.compile(r"self (?:uses|chooses|exhales) one of the following[a-z ]{0,30}[.:]?")


@dataclass(eq=False)
class Part:
    entry: Entry
    text: str
    limits: Limits

    @property
    def name(self) -> str:
        return self.entry.name.lower()


def parts_of(block: StatBlock, wording: Wording) -> list[Part]:
    has = {f"requires {entry.name.lower()}" for entry in block.entries if entry.section == "trait"}
    parts = [_part(entry, wording, has) for entry in block.entries]
    for trait in parts:
        if types := re.search(rf"choice\): ({DAMAGE_TYPE}(?:,(?: or)? {DAMAGE_TYPE})+)", trait.text):
            chosen = f"damage of the type chosen for the {trait.name} trait"
            for part in parts:
                part.text = part.text.replace(chosen, f"{types[1]} damage")
    return _with_limits_handed_down(parts)


def _part(entry: Entry, wording: Wording, has: set[str]) -> Part:
    heading = found[0] if (found := _STRAYED_LIMIT.match(entry.text)) else ""
    limits = read_limits(f"{entry.title.removeprefix(entry.name).lstrip(' -')}, {heading}", has)
    text, once_a_round = without_once_a_round(wording(entry.text[len(heading) : LONGEST_ENTRY]))
    cost = "extra" if text.startswith("as a bonus action") else _COSTS.get(entry.section)
    limits.fields = ({"cost": cost} if cost else {}) | once_a_round | limits.fields
    if entry.section != "legendary":
        limits.fields.pop("legendary_uses", None)
    limits.not_played += ["too long"] * (len(entry.text) > LONGEST_ENTRY)
    return Part(entry, text, limits)


def _with_limits_handed_down(parts: list[Part]) -> list[Part]:
    """An entry such as Breath Weapons has one limit for the options after it. Each gets a copy of that."""
    kept: list[Part] = []
    parent, stem, options = None, "", 0
    for part in parts:
        last_word = part.name.rpartition(" ")[2]
        if parent and part.entry.section == parent.entry.section and not part.limits.runs_out:
            stem = stem if options else last_word * (last_word[:3] in parent.name)
            if last_word == stem or not (stem or has_attack_roll(part.text)):
                shared = ["shared limit"] * bool(options and parent.limits.runs_out)
                chance = ["chosen at random"] * bool(_BY_CHANCE.search(parent.text))
                unread = parent.limits.not_played + part.limits.not_played + shared + chance
                fields, notes = parent.limits.fields | part.limits.fields, parent.limits.notes + part.limits.notes
                limits = Limits(fields, parent.limits.short_rest, notes, unread)
                kept.append(Part(part.entry, part.text, limits))
                options += 1
                continue
        parent, options = None, 0
        if (
            part.entry.section != "trait"
            and _OFFERS_CHOICE.search(part.text)
            and not re.search(r"\bdc \d|cast", part.text)
        ):
            parent = part
        if not (parent and _ONLY_OFFERS_CHOICE.fullmatch(part.text)):
            kept.append(part)
    return kept
