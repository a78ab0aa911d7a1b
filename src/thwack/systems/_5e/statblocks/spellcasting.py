"""Spell lists, and entries that cast a spell, as a creature's `spells`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thwack.engine.fields.names import fold
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import slot_counter
from thwack.systems._5e.library.spell_list import look_up_spell
from thwack.systems._5e.statblocks.entries import Entry
from thwack.systems._5e.statblocks.monster import BY_HAND, Monster
from thwack.systems._5e.statblocks.rewording import LONGEST_ENTRY, PlainEntry
from thwack.systems._5e.statblocks.vocabulary import cue, pattern

_HEADING = pattern(
    r"(?:cantrips?(?: \(at[ -]will\))?|at[ -]will|([1-9]) ?/ ?day( each| ea\.?)?"
    r"|(?:$ORDINAL ?- ?)?$ORDINAL[ -]level"
    r" ?\((\d)(?: \w{3}-level)? slots?\)) ?:"
)


class _Named(NamedTuple):
    title: str
    raised: Fields
    """The field for the level that it is cast at, if that is above its own."""
    is_known: bool
    lowest: int | None
    """The spell's own level, or None if Thwack cannot play it."""
    aside: str


def add_spell_list(monster: Monster, entry: PlainEntry) -> bool:
    """Returns whether the entry is a list of spells."""
    text = entry.printed.text[:LONGEST_ENTRY].lower()
    headings = list(_HEADING.finditer(text))
    if not (headings and re.search("spell|cast", entry.name + text)):
        return False
    # Such as the spells that a coven has only while it is together.
    opening, slots_return = cue("slots_return").subn("", text[: headings[0].start()])
    if re.search(r"\b(?:if|while|when)\b", opening) or entry.not_played or not _add_power(monster, text):
        return False
    problems = ["other spells"] * bool(re.search(r"can cast (?!the following)", opening))
    printed = {name for name, source in monster.sources.items() if name == source.name.lower() and _is_spell(source)}
    for heading, stop in zip(headings, [*(later.start() for later in headings[1:]), len(text)], strict=True):
        uses, each, _, level, slots = heading.groups()
        if slots and 1 <= int(level) <= 9:
            held = monster.fields.setdefault("slots", [])
            held += [0] * (int(level) - len(held))
            held[int(level) - 1] = int(slots)
            if slots_return:
                monster.fields.setdefault("short_rest", []).append(slot_counter(int(level)))
        spells = list(_spells(re.split(r"\.(?![^()]{0,200}\))", text[heading.end() : stop])[0]))
        problems += ["shared limit"] * bool(uses and not each and len(spells) > 1)
        for spell in spells:
            paid = {} if slots and "slots" in monster.fields else {"uses": int(uses)} if uses else {"at_will": True}
            if spell.title in printed:
                monster.usable[spell.title].update({"uses": int(uses)} if uses else {})
            elif not spell.is_known or monster.has(spell.title):
                problems += [spell.title[:40]] * (spell.title not in monster.spells)
            else:
                monster.spells[spell.title] = spell.raised | (paid if spell.lowest or uses else {})
                problems += [f"limits on {spell.title}"] * bool(spell.aside and spell.lowest is not None)
    if entry.runs_out:
        problems.append("limit on use")
    if problems:
        monster.leave(entry.printed, problems)
    return True


def add_casting(monster: Monster, entry: PlainEntry) -> bool:
    """Returns whether the entry casts a spell by name that Thwack can play."""
    text = entry.printed.text[:LONGEST_ENTRY].lower()
    found = cue("casts").fullmatch(text)
    if not found or re.match(r"(?:if|when|while|after)", text) or entry.not_played:
        return False
    if entry.section == "reaction" and "in response to" not in text:  # Only the spell's own trigger is known.
        return False
    named = list(_spells(found["spells"]))
    playable = [spell for spell in named if spell.lowest is not None]
    # Through its Spellcasting, a spell would use up what that allows.
    limited = "uses spellcasting" in text and any("uses" in monster.spells.get(spell.title, {}) for spell in playable)
    if not playable or limited or not _add_power(monster, text):
        return False
    limits = {key: value for key, value in entry.limits.items() if key in ("cost", "uses", "recharge")}
    problems = [spell.title[:40] for spell in named if spell not in playable]
    problems += ["shared limit"] * (len(playable) > 1 and "recharge" in limits)
    problems += ["its cost"] * ("legendary_uses" in entry.limits)
    problems += ["in part"] * bool(
        cue("manner_of_casting").sub("", found["rest"]) or any(spell.aside for spell in playable)
    )
    if playable[1:] and "uses" in limits:
        counter = fold(entry.name)
        monster.fields.setdefault("counters", {})[counter], limits["spends"] = limits.pop("uses"), counter
    for spell in playable:
        own_name = len(named) > 1 or "spellcasting" in entry.name
        name = monster.free_name(entry, spell.title if own_name else entry.name)
        casting = ({} if name == spell.title else {"spell": spell.title}) | spell.raised | limits
        if entry.section == "action":
            casting.setdefault("cost", "action")
        monster.spells[name] = casting | ({} if entry.runs_out or not spell.lowest else {"at_will": True})
        monster.note_source(name, entry)
    if problems:
        monster.leave(entry.printed, problems)
    return True


def pay_for_printed_spells(monster: Monster, entries: list[PlainEntry]) -> None:
    """A spell that is printed as an action takes a slot, or the uses that the list of spells gives it."""
    slots = monster.fields.get("slots", [])
    for entry in entries:
        level, name = entry.spell_level, entry.played_as
        table = (monster.attacks | monster.actions).get(name)
        if not level or table is None or table.keys() & {"uses", "recharge"}:
            continue
        if any(slots[level - 1 : level]):
            table["spends"] = slot_counter(level)
        else:
            monster.leave(entry.printed, ["limit on use"])
            table |= BY_HAND


def _is_spell(entry: Entry) -> bool:
    return bool(re.search(r"\((?:cantrip|\d\w\w[ -]level)", f"{entry.title} {entry.text[:20]}".lower()))


def _spells(text: str) -> Iterator[_Named]:
    for written in re.split(r"(?:,(?: or| and)?|(?<!create)(?<!animals) or(?= ))(?![^()]{0,200}\))", text):
        name, _, aside = written.partition("(")
        if not (name := " ".join(re.findall(r"[\w'/-]+", name))):
            continue
        # As written, as one word, without the wizard that some books name it for, and without a footnote after it.
        extras = ("$", "[ -]", r"^\w+'s ", *(rf"(?: \S+){{{words}}} casts .*" for words in (1, 2, 3)))
        found = next(filter(None, (look_up_spell(re.sub(extra, "", name)) for extra in extras)), None)
        lowest = found.figures["level"] if found and found.figures else None
        said = pattern(r"(?:level (\d)(?: version)?|(?:as an? |cast at )?$ORDINAL[ -]level(?: \w+)?)\)\W*").fullmatch(
            aside
        )
        level = int(said[1] or said[2]) if said else 0
        raised = {"level": level} if lowest and lowest < level <= 9 else {}
        yield _Named(found.title if found else name, raised, bool(found), lowest, "" if said else aside)


def _add_power(monster: Monster, text: str) -> bool:
    """Note how hard its spells are to resist. Returns False if that is unknown, or differs from its other spells'."""
    patterns = {
        "spell_dc": r"\bdc:? ?(\d{1,2})\b",
        "spell_bonus": r"\+(\d{1,2}) (?:to hit|(?:to )?spell attack)",
        "caster_level": r"$ORDINAL[ -]level spell ?-?caster",
    }
    stated = {key: int(found[1]) for key, says in patterns.items() if (found := pattern(says).search(text))}
    if not 1 <= stated.get("caster_level", 1) <= 20:
        del stated["caster_level"]
    if any(monster.fields.get(key, value) != value for key, value in stated.items() if key != "caster_level"):
        return False
    monster.fields |= {key: value for key, value in stated.items() if key not in monster.fields}
    if monster.fields.keys() & {"spell_dc", "spell_bonus", "casts_with"}:
        return True
    ability = pattern(r"\b$ABILITY\b").search(text)
    if ability and (short := ability[0][:3]) in monster.modifiers:
        monster.fields |= {"casts_with": short, "modifiers": dict(monster.modifiers)}
    return "casts_with" in monster.fields
