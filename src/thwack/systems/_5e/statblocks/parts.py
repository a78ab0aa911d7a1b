"""A block's entries in plain wording, each with the limits that apply to it."""

import re
from dataclasses import dataclass, field

from thwack.systems._5e.statblocks.attacks import has_attack_roll
from thwack.systems._5e.statblocks.block import Entry, StatBlock
from thwack.systems._5e.statblocks.harm import Table
from thwack.systems._5e.statblocks.vocabulary import DAMAGE_TYPE
from thwack.systems._5e.statblocks.wording import Wording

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
