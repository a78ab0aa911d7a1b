"""A block's entries in plain wording, each with the limits that apply to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from thwack.systems._5e.statblocks.attacks import attack_roll
from thwack.systems._5e.statblocks.entries import Entry, Section, StatBlock
from thwack.systems._5e.statblocks.vocabulary import Table, any_of, cue, meaning_of, pattern, rewritten, word_list

LONGEST_ENTRY = 4_000

_COSTS = {"bonus": "extra", "legendary": "legendary", "reaction": "reaction"}
_ONCE_A_ROUND = re.compile(
    r"(?:failure or success: )?(?:self|it) can't (?:take|use) this (?:legendary )?action again until the start of "
    r"its next turn\.?"
)
_STRAYED_LIMIT = re.compile(
    r"(?:[(\[][^()\[\]]{1,120}[)\]][.:]? ?|(?:recharges?|\d ?/ ?(?:day|rest))\b[^.:]{0,40}[.:] )++", re.I
)
"""A limit that stands at the start of the text, where it belongs after the name."""


@dataclass(eq=False)
class Part:
    entry: Entry
    text: str
    limits: Table
    """The fields for its cost, uses and recharge."""
    short_rest: bool = False
    notes: list[str] = field(default_factory=list)
    not_played: list[str] = field(default_factory=list)
    spell_level: int = 0
    """Some books print a spell as an action. It still takes a slot."""
    played_as: str = ""
    """Its name in the roster, once it has one."""

    @property
    def name(self) -> str:
        return self.entry.name.lower()

    @property
    def section(self) -> Section:
        return self.entry.section

    @property
    def is_used_in_turn(self) -> bool:
        return self.section in ("action", "bonus", "legendary")

    @property
    def runs_out(self) -> bool:
        return bool(self.limits.keys() & {"uses", "recharge"})


def parts_of(block: StatBlock) -> list[Part]:
    has = {f"requires {entry.name.lower()}" for entry in block.entries if entry.section == "trait"}
    own_name = _own_name(block)
    parts = [_part(entry, own_name, has) for entry in block.entries]
    for trait in parts:
        if types := pattern(r"choice\): ($DAMAGE_TYPE(?:,(?: or)? $DAMAGE_TYPE)+)").search(trait.text):
            chosen = f"damage of the type chosen for the {trait.name} trait"
            for part in parts:
                part.text = part.text.replace(chosen, f"{types[1]} damage")
    return list(_with_limits_handed_down(parts))


def _part(entry: Entry, own_name: re.Pattern[str], known_to_hold: set[str]) -> Part:
    strayed = found[0] if (found := _STRAYED_LIMIT.match(entry.text)) else ""
    text = own_name.sub(
        lambda name: "self's" if name["owns"] else "self", entry.text[len(strayed) : LONGEST_ENTRY].lower()
    )
    text, is_once_a_round = _ONCE_A_ROUND.subn("", rewritten("entry", text).strip())
    cost = "extra" if text.startswith("as a bonus action") else _COSTS.get(entry.section)
    part = Part(entry, text.strip(), {"cost": cost} if cost else {})
    if is_once_a_round:
        part.limits["recharge"] = 1  # A d6 always reaches that.
    brackets = f"{entry.title.removeprefix(entry.name).lstrip(' -')}, {strayed}".lower()
    for words in filter(None, (words.strip(" .:") for words in re.split(r"[()\[\];,]", brackets))):
        limit: Table | None = {"note": words} if words in known_to_hold else meaning_of("limit", words)
        if limit is None:
            part.not_played.append("limit on use")
            continue
        part.limits |= limit.get("fields", {})
        part.notes += [limit["note"]] if "note" in limit else []
        part.spell_level = limit.get("spell_level", part.spell_level)
        if "uses" in limit.get("fields", ()):
            part.short_rest = bool(re.search("short|(?:/|per) ?rest", words))
    if entry.section != "legendary":
        part.limits.pop("legendary_uses", None)
    part.not_played += ["too long"] * (len(entry.text) > LONGEST_ENTRY)
    return part


def _with_limits_handed_down(parts: list[Part]) -> Iterator[Part]:
    """An entry such as Breath Weapons has one limit for the options after it. Each gets a copy of that."""
    parent, stem, options = None, "", 0
    for part in parts:
        last_word = part.name.rpartition(" ")[2]
        if parent and part.section == parent.section and not part.runs_out:
            stem = stem if options else last_word * (last_word[:3] in parent.name)
            if last_word == stem or not (stem or attack_roll(part.text)):
                unread = parent.not_played + part.not_played + ["shared limit"] * bool(options and parent.runs_out)
                unread += ["chosen at random"] * bool(cue("chance").search(parent.text))
                limits, notes = parent.limits | part.limits, parent.notes + part.notes
                yield Part(part.entry, part.text, limits, parent.short_rest, notes, unread)
                options += 1
                continue
        is_parent = (
            part.section != "trait" and cue("choice").search(part.text) and not re.search(r"\bdc \d|cast", part.text)
        )
        parent, options = part if is_parent else None, 0
        if not (parent and cue("only_a_choice").fullmatch(part.text)):
            yield part


def _own_name(block: StatBlock) -> re.Pattern[str]:
    """Matches what the block calls its monster: part of its name, its type, or the subject of its Multiattack."""
    name = block.name.lower().partition("(")[0].strip()
    words = re.findall(r"[\w'-]+", name)
    openings = [entry.text.lower().split()[:4] for entry in block.entries]
    called = [*words, *name.split("-"), *re.findall(r"[a-z]+", block.header.get("kind", "").lower())[1:2]]
    called += [start[1] for start in openings if start[:1] == ["the"] and start[2:3] in (["makes"], ["attacks"])]
    for entry in block.entries:
        subject = re.match(r"the ((?:(?!makes|can |attacks|uses)[\w'-]+ ){2,3})makes ", entry.text.lower())
        called += subject[1].split() if subject and entry.name.lower() == "multiattack" else []
    # "The horse" is a Warhorse.
    said = set(re.findall(r"\b[Tt]he ([a-z]{4,20})\b", " ".join(entry.text for entry in block.entries)))
    called += [ending for ending in sorted(said) if name.endswith(ending)]
    word = any_of(
        map(
            re.escape,
            sorted(set(called) - word_list("never_the_monster") - {""}, key=len, reverse=True)[:30] or ["self"],
        )
    )
    proper = {
        name,
        *(start[0] for start in openings if start and start[0] in set(words) - word_list("never_the_monster")),
    }
    bare = any_of(map(re.escape, sorted(proper - {""}, key=len, reverse=True) or ["self"]))
    return re.compile(
        rf"(?:\b(?:the|this) {word}(?: (?:of )?{word}){{0,4}}|(?:^|(?<=\. )|(?<=\bof )|(?<=\bby )"
        rf"|(?<=from ))(?:an? )?{bare})"
        r"(?P<owns>'s?(?!\w)|s(?= next turn| turn| space| choice))?(?![\w-])(?! damage)"
    )
