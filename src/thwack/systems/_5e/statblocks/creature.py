"""Putting a block's header, traits and actions together as one creature of a roster."""

import re

from thwack.engine.rules.bestiary import Restriction
from thwack.systems._5e.statblocks.attacks import has_attack_roll, read_attack
from thwack.systems._5e.statblocks.block import Entry, StatBlock
from thwack.systems._5e.statblocks.defences import read_defences
from thwack.systems._5e.statblocks.header import read_header
from thwack.systems._5e.statblocks.healing import read_healing
from thwack.systems._5e.statblocks.parts import Part, parts_of
from thwack.systems._5e.statblocks.routines import add_routines
from thwack.systems._5e.statblocks.sheet import Sheet
from thwack.systems._5e.statblocks.spellcasting import add_casting, add_spell_list, pay_for_printed_spells
from thwack.systems._5e.statblocks.traits import MAGICAL_ATTACKS, read_trait
from thwack.systems._5e.statblocks.variants import Variant, charge_from_trait, split_variants
from thwack.systems._5e.statblocks.vocabulary import CONDITIONS, NUMBER, number
from thwack.systems._5e.statblocks.wording import wording_for

_DEFENCES = {"vulnerable": "Vulnerabilities", "resists": "Resistances", "immune": "Immunities"}
_USUAL_LEGENDARY_USES = 3
_USES_OTHER_ATTACKS = re.compile(rf"self (?:can )?makes? (?:{NUMBER}|an?) [^.]{{0,60}}attack")


def read_creature(block: StatBlock) -> Sheet:
    fields, modifiers, unread = read_header(block.header)
    sheet = Sheet(fields, modifiers)
    for name, text in unread.items():
        label, _, case = name.rstrip(")").partition(" (")
        sheet.leave(Entry("other", label, text), [case] * bool(case))
    _add_defences(sheet, block)
    wording = wording_for(block)
    parts = parts_of(block, wording)
    traits = [part for part in parts if part.entry.section == "trait"]
    # Routines name attacks and spells that are printed after them, and traits change attacks, so those come last.
    waiting = [part for part in parts if _is_playable(part) and not _add_own_effect(sheet, part, traits)]
    waiting = [part for part in waiting if not add_spell_list(sheet, part)]
    waiting = [part for part in waiting if not add_casting(sheet, part)]
    pay_for_printed_spells(sheet, parts)
    for part in parts:
        if part in waiting and (_add_trait(sheet, part) if part in traits else add_routines(sheet, part, parts)):
            continue
        if part in waiting or not _is_playable(part):
            sheet.leave(part.entry)
    _add_legendary_uses(sheet, wording(block.loose_text.get("legendary", "")[:1000]))
    for section, loose in block.loose_text.items():
        if section != "legendary" and re.search(
            r"\d ?d\d|DC ?\d|to hit|^uses: |\bonly\b.*\b(?:use|action)|\b(?:use|action).*\bonly\b", loose[:1000]
        ):
            sheet.leave(Entry("other", "Unnamed text", loose))
    return sheet


def _is_playable(part: Part) -> bool:
    return part.entry.section not in ("reaction", "other")


def _add_defences(sheet: Sheet, block: StatBlock) -> None:
    traits = {entry.name.lower() for entry in block.entries}
    for key, label in _DEFENCES.items():
        entries, unread = read_defences(block.header.get(key, ""))
        if key != "immune":  # The rules have no resistance to a condition.
            unread += [entry for entry in entries if entry in (*CONDITIONS, "exhaustion")]
            entries = [entry for entry in entries if entry not in unread]
        if entries:
            sheet.fields[key] = entries
        if unread := [phrase for phrase in unread if phrase not in traits]:
            sheet.leave(Entry("other", label, ", ".join(unread)), ["in some cases"])


def _add_own_effect(sheet: Sheet, part: Part, traits: list[Part]) -> bool:
    """Add an entry that harms or heals by itself. One with an attack roll is an action even under no heading."""
    if _USES_OTHER_ATTACKS.match(part.text) and not has_attack_roll(part.text):
        return False
    if part in traits and not re.match(r"(?:melee|ranged) [\w ]{0,25}attack", part.text):
        return False
    text, variants = split_variants(part.text)
    reading = read_attack(text) or read_healing(text)
    if reading is None:
        return False
    name = sheet.add(part, reading)
    for variant in variants:
        if not _add_variant(sheet, name, part, variant) or not (variant.when or variant.optional):
            sheet.leave(part.entry, [variant.suffix])
    for trait in traits:
        if "bonus" in reading.table and (charge := charge_from_trait(trait.text, name, text)):
            added = _add_variant(sheet, name, part, charge, trait.entry)
            sheet.used_traits += [trait.entry] * added
    return True


def _add_variant(sheet: Sheet, name: str, part: Part, variant: Variant, trait: Entry | None = None) -> bool:
    reading = read_attack(variant.text) if variant.playable else None
    if reading is None:
        return False
    reading.table |= variant.fields
    if trait and (own := [gap for gap in reading.not_played if gap not in sheet.left.get(part.entry, ())]):
        sheet.leave(trait, own)
        reading.not_played = []
    added = sheet.add(part, reading, variant.suffix)
    sheet.restrictions[added] = Restriction(None if name in sheet.restrictions else variant.when, name)
    return True


def _add_trait(sheet: Sheet, part: Part) -> bool:
    if part.entry in sheet.used_traits:
        return True
    reading = read_trait(part.text, part.limits.fields.get("uses"))
    limited = part.limits.runs_out and not (reading and "legendary_resistance" in reading.table)
    if reading is None or limited or part.limits.not_played or any("form" in note for note in part.limits.notes):
        return False
    if reading.table.pop(MAGICAL_ATTACKS, False):
        for attack in sheet.attacks.values():
            attack |= {"magical": True} if "bonus" in attack else {}
    for key, value in reading.table.items():
        is_list = isinstance(value, list)
        sheet.fields[key] = list(dict.fromkeys(sheet.fields.get(key, []) + value)) if is_list else value
    if reading.not_played:
        sheet.leave(part.entry, reading.not_played)
    return True


def _add_legendary_uses(sheet: Sheet, introduction: str) -> None:
    if any(usable.get("cost") == "legendary" for usable in sheet.usable.values()):
        stated = re.search(rf"uses: ?(\d)\b|\b(?<!only )({NUMBER}) legendary action", introduction)
        sheet.fields["legendary"] = number(stated[1] or stated[2]) if stated else _USUAL_LEGENDARY_USES
