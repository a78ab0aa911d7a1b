"""Putting a block's header, traits and actions together as one creature of a roster."""

import re
from dataclasses import replace

from thwack.systems._5e.statblocks.attacks import Reading, has_attack_roll, read_attack, read_case, read_healing
from thwack.systems._5e.statblocks.block import Entry, StatBlock
from thwack.systems._5e.statblocks.defences import read_defences
from thwack.systems._5e.statblocks.harm import Table
from thwack.systems._5e.statblocks.header import read_header
from thwack.systems._5e.statblocks.multiattack import add_routines
from thwack.systems._5e.statblocks.parts import Part, parts_of
from thwack.systems._5e.statblocks.sheet import BY_HAND, Sheet, narrow
from thwack.systems._5e.statblocks.spellcasting import add_casting, add_spell_list, pay_for_printed_spells
from thwack.systems._5e.statblocks.traits import MAGICAL_ATTACKS, read_trait
from thwack.systems._5e.statblocks.variants import (
    CHARGE,
    THROWN,
    Charge,
    Variant,
    charge_from_trait,
    feet_charged,
    split_variants,
)
from thwack.systems._5e.statblocks.vocabulary import CONDITIONS, DAMAGE_TYPE, NUMBER, SIZES, number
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
    waiting = [part for part in parts if part.entry.section != "other" and not _add_own_effect(sheet, part, traits)]
    # A creature has one DC for its spells, so the list with slots comes before an innate one.
    for part in sorted(waiting, key=lambda part: "slot" not in part.text):
        if add_spell_list(sheet, part):
            waiting.remove(part)
    waiting = [part for part in waiting if not add_casting(sheet, part)]
    pay_for_printed_spells(sheet, parts)
    for name in sheet.attacks.keys() & sheet.barred:
        narrow(sheet.attacks[name], "not target has my grappled")
    if any("out_of_reach" in effect.get("set", ()) for effect in sheet.effects.values()):
        for attack in sheet.attacks.values():
            narrow(attack, "not target has out_of_reach")
    for part in parts:
        if part in waiting and (
            _add_trait(sheet, part) or (_is_used_in_turn(part) and add_routines(sheet, part, parts))
        ):
            continue
        if part in waiting or part.entry.section == "other":
            sheet.leave(part.entry)
    _add_legendary_uses(sheet, wording(block.loose_text.get("legendary", "")[:1000]))
    for section, loose in block.loose_text.items():
        if section != "legendary" and re.search(
            r"\d ?d\d|DC ?\d|to hit|^uses: |\bonly\b.*\b(?:use|action)|\b(?:use|action).*\bonly\b", loose[:1000]
        ):
            sheet.leave(Entry("other", "Unnamed text", loose))
    return sheet


def _is_used_in_turn(part: Part) -> bool:
    return part.entry.section in ("action", "bonus", "legendary")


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
    if not _is_used_in_turn(part) and not (
        part in traits and re.match(r"(?:melee|ranged) [\w ]{0,25}attack", part.text)
    ):
        return False
    text, variants, charge = split_variants(part.text)
    reading = read_attack(text) or read_healing(text)
    if reading is None:
        return False
    names = [name := sheet.add(part, reading)]
    other = next((read_attack(variant.text) for variant in variants if variant.case == THROWN), None) or reading
    if other.at_range:
        sheet.thrown[name] = sheet.add(part, replace(other, table=other.at_range), THROWN)
        names.append(sheet.thrown[name])
    for word, feature in reading.features.items():
        if not sheet.add_feature(f"{name} {word}", feature, names):
            sheet.leave(part.entry, ["a further attack"])
    for variant in variants:
        if variant.case != THROWN:
            _add_variant(sheet, names, part, variant)
    if charge:
        _add_charge(sheet, name, charge, part.entry)
    for trait in traits:
        if "bonus" in reading.table and (charge := charge_from_trait(trait.text, name)):
            _add_charge(sheet, name, charge, trait.entry)
            sheet.used_traits.append(trait.entry)
    return True


def _add_variant(sheet: Sheet, names: list[str], part: Part, variant: Variant) -> None:
    """A choice is a second attack, for the game master. Other damage in a known case is a feature."""
    reading, case = read_attack(variant.text), read_case(variant.case)
    if feet := feet_charged(variant.case):
        case = {"feature": _charging(feet), "note": CHARGE}
    if reading and variant.is_a_choice:
        sheet.add(part, replace(reading, table=reading.table | BY_HAND), variant.case)
    elif reading and case and reading.table.get("damage") != sheet.attacks[names[0]].get("damage"):
        feature = case["feature"] | {"set": {"attack.damage": reading.table["damage"]}}
        sheet.add_feature(f"{names[0]} {case['note']}", feature, names)
    else:
        sheet.leave(part.entry, ["other damage"])


def _charging(feet: int) -> Table:
    return {"when": "hits", "if": f"moved >= {feet}", "once": "turn", "optional": True}


def _add_charge(sheet: Sheet, name: str, charge: Charge, entry: Entry) -> None:
    own_type = re.findall(DAMAGE_TYPE, sheet.attacks[name].get("damage", ""))[:1]
    harm = re.sub(r"(?<=[\d)]) damage", f" {''.join(own_type)} damage", charge.harm) if own_type else charge.harm
    reading = read_attack(f"melee attack roll: +0. hit: {harm}")
    if reading is None or reading.not_played:
        sheet.leave(entry, reading.not_played if reading else [CHARGE])
    if reading is None:
        return
    more, feature = reading.table, _charging(charge.feet)
    too_large = SIZES[SIZES.index(more.get("up_to_size", SIZES[-1])) + 1 :]
    feature["if"] += "".join(f" and not target is {size}" for size in too_large)
    feature |= {"add": {"attack.damage": more["damage"]}} if "damage" in more else {}
    feature |= {"set": {"attack.pushes": more["pushes"]}} if "pushes" in more else {}
    feature |= {"inflicts": more["inflicts"]} if "inflicts" in more else {}
    feature |= {"attack": more["rider"]} if "rider" in more else {}
    feature |= next(({"does": one["does"]} for one in reading.features.values() if "does" in one), {})
    sheet.effects |= reading.effects
    if not sheet.add_feature(f"{name} {CHARGE}", feature, [name]):
        sheet.leave(entry, [CHARGE])


def _add_trait(sheet: Sheet, part: Part) -> bool:
    if part.entry in sheet.used_traits:
        return True
    limits = part.limits
    reading = read_trait(part.text, limits.fields.get("uses")) if part.entry.section != "legendary" else None
    if reading and not (reading.table or reading.features or reading.not_played):
        sheet.colour.append(part.entry)
        return True
    if reading is None or limits.not_played or any("form" in note for note in limits.notes):
        return False
    if reading.features:
        return _add_features(sheet, part, reading)
    if limits.runs_out and "legendary_resistance" not in reading.table:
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


def _add_features(sheet: Sheet, part: Part, reading: Reading) -> bool:
    """A feature that always holds cannot have a cost or a limit."""
    limits = part.limits.fields
    if part.entry.section == "action" or (limits and not all("when" in one for one in reading.features.values())):
        return False
    sheet.effects |= reading.effects
    if not all(
        sheet.add_feature(f"{part.name} {word}".strip(), one | limits) for word, one in reading.features.items()
    ):
        return False
    if reading.not_played:
        sheet.leave(part.entry, reading.not_played)
    return True


def _add_legendary_uses(sheet: Sheet, introduction: str) -> None:
    if any(usable.get("cost") == "legendary" for usable in sheet.usable.values()):
        stated = re.search(rf"uses: ?(\d)\b|\b(?<!only )({NUMBER}) legendary action", introduction)
        sheet.fields["legendary"] = number(stated[1] or stated[2]) if stated else _USUAL_LEGENDARY_USES
