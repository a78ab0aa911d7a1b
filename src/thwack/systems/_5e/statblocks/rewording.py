"""A block's entries in plain wording, each with the limits that apply to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from thwack.engine.rules.bestiary import LONGEST_NAME
from thwack.systems._5e.data import Fields
from thwack.systems._5e.statblocks.attacks import attack_roll
from thwack.systems._5e.statblocks.entries import Entry, Section, StatBlock
from thwack.systems._5e.statblocks.vocabulary import any_of, cue, meaning_of, pattern, rewritten, word_list

LONGEST_ENTRY = 4_000
MOST_NAMES = 30

_COSTS = {"bonus": "extra", "legendary": "legendary", "reaction": "reaction"}


@dataclass(eq=False)
class PlainEntry:
    printed: Entry
    text: str
    limits: Fields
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
        return self.printed.name.lower()

    @property
    def section(self) -> Section:
        return self.printed.section

    @property
    def is_used_in_turn(self) -> bool:
        return self.section in ("action", "bonus", "legendary")

    @property
    def runs_out(self) -> bool:
        return bool(self.limits.keys() & {"uses", "recharge"})


def plain_entries(block: StatBlock) -> list[PlainEntry]:
    has = {f"requires {printed.name.lower()}" for printed in block.entries if printed.section == "trait"}
    own_name = _own_name(block)
    entries = [_reworded(printed, own_name, has) for printed in block.entries]
    for trait in entries:
        if types := pattern(r"choice\): ($DAMAGE_TYPE(?:,(?: or)? $DAMAGE_TYPE)+)").search(trait.text):
            chosen = f"damage of the type chosen for the {trait.name} trait"
            for entry in entries:
                entry.text = entry.text.replace(chosen, f"{types[1]} damage")
    return list(_with_limits_handed_down(entries))


def _reworded(printed: Entry, own_name: re.Pattern[str], known_to_hold: set[str]) -> PlainEntry:
    strayed = found[0] if (found := cue("strayed_limit").match(printed.text)) else ""
    text = printed.text[len(strayed) : LONGEST_ENTRY]
    text = own_name.sub(lambda name: name["other"] or ("self's" if name["owns"] else "self"), text).lower()
    text, is_once_a_round = cue("once_a_round").subn("", rewritten("entry", text).strip())
    cost = "extra" if text.startswith("as a bonus action") else _COSTS.get(printed.section)
    entry = PlainEntry(printed, text.strip(), {"cost": cost} if cost else {})
    if is_once_a_round:
        entry.limits["recharge"] = 1  # A d6 always reaches that.
    brackets = f"{printed.title.removeprefix(printed.name).lstrip(' -')}, {strayed}".lower()
    for words in filter(None, (words.strip(" .:") for words in re.split(r"[()\[\];,]", brackets))):
        limit: Fields | None = {"note": words} if words in known_to_hold else meaning_of("limit", words)
        if limit is None:
            entry.not_played.append("limit on use")
            continue
        entry.limits |= limit.get("fields", {})
        entry.notes += [limit["note"]] if "note" in limit else []
        entry.spell_level = limit.get("spell_level", entry.spell_level)
        if "uses" in limit.get("fields", ()):
            entry.short_rest = bool(re.search("short|(?:/|per) ?rest", words))
    if printed.section != "legendary":
        entry.limits.pop("legendary_uses", None)
    entry.not_played += ["too long"] * (len(printed.text) > LONGEST_ENTRY)
    return entry


def _with_limits_handed_down(entries: list[PlainEntry]) -> Iterator[PlainEntry]:
    """An entry such as Breath Weapons has one limit for the options after it. Each gets a copy of that."""
    parent, stem, options = None, "", 0
    for entry in entries:
        last_word = entry.name.rpartition(" ")[2]
        if parent and entry.section == parent.section and not entry.runs_out:
            stem = stem if options else last_word * (last_word[:3] in parent.name)
            if last_word == stem or not (stem or attack_roll(entry.text)):
                unread = parent.not_played + entry.not_played + ["shared limit"] * bool(options and parent.runs_out)
                unread += ["chosen at random"] * bool(cue("chance").search(parent.text))
                limits, notes = parent.limits | entry.limits, parent.notes + entry.notes
                yield PlainEntry(entry.printed, entry.text, limits, parent.short_rest, notes, unread)
                options += 1
                continue
        is_parent = (
            entry.section != "trait" and cue("choice").search(entry.text) and not re.search(r"\bdc \d|cast", entry.text)
        )
        parent, options = entry if is_parent else None, 0
        if not (parent and cue("only_a_choice").fullmatch(entry.text)):
            yield entry


def _own_name(block: StatBlock) -> re.Pattern[str]:
    """Matches what the block calls its monster, and as `other` the names that only resemble that: Wand of Orcus."""
    name = block.name.lower().partition("(")[0].strip()[:LONGEST_NAME]
    texts = [entry.text[:LONGEST_ENTRY] for entry in block.entries]
    # It may go by something that is not in its name at all.
    subjects = [found[1].lower() for text in texts if (found := cue("surely_the_monster").match(text))]
    words = [*re.findall(r"[\w'-]+", " ".join([name, *subjects])), *name.split("-")]
    kind = re.findall(r"[a-z]+", block.header.get("kind", "").lower())[1:2]
    endings = filter(name.endswith, re.findall(r"\b[Tt]he ([a-z]{4,20})\b", " ".join(texts)))  # A Warhorse's "horse"

    full, noun = _one_of([name]), _one_of([*words, *kind, *endings])
    proper = _one_of(word for word in words if word not in word_list("never_a_proper_name"))
    entries = _one_of(one.name.lower() for one in block.entries if re.search(rf"\b{proper}\b", one.name.lower()))
    ways = (
        rf"\b(?:the|this) {noun}(?: (?:of )?{noun}){{0,4}}",
        rf"(?:^|(?<=\. )|(?<=\bof |\bby )|(?<=from ))(?:an? )?{full}",
        rf"(?:^|(?<=\. )|\b(?-i:(?=[A-ZÀ-Þ]))){any_of([full, proper])}(?: (?:of |the )*{noun}){{0,6}}",
    )
    return re.compile(
        rf"(?i)\b(?P<other>{entries}\b(?!'s| makes)|(?-i:{cue('names_a_thing').pattern}))|{any_of(ways)}"
        r"(?P<owns>'s?(?!\w)|s(?= next turn| turn| space| choice))?(?![\w-])(?! damage)"
    )


def _one_of(names: Iterable[str]) -> str:
    longest_first = sorted({*names} - {"", *word_list("never_the_monster")}, key=lambda name: (-len(name), name))
    return any_of(map(re.escape, longest_first[:MOST_NAMES] or ["self"]))
