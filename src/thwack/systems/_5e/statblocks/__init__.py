"""Reading fifth-edition stat blocks into a roster's tables.

`layout` cuts a text into blocks, and `parts` rewrites each entry in the plain words of `wording.toml`. It is then read
as an attack, a list of spells, a trait or a routine, by what `phrases.toml` says its phrases mean.
"""

import re

from thwack.engine.rules.bestiary import LONGEST_NAME, ReadBlock
from thwack.errors import RosterError, ThwackError
from thwack.systems._5e.statblocks.entries import StatBlock, check_entries
from thwack.systems._5e.statblocks.header import add_header
from thwack.systems._5e.statblocks.multiattack import add_routines
from thwack.systems._5e.statblocks.parts import Part, parts_of
from thwack.systems._5e.statblocks.sheet import Sheet, narrow
from thwack.systems._5e.statblocks.spellcasting import add_casting, add_spell_list, pay_for_printed_spells
from thwack.systems._5e.statblocks.traits import add_trait
from thwack.systems._5e.statblocks.variants import add_attack
from thwack.systems._5e.statblocks.vocabulary import number, pattern

_USUAL_LEGENDARY_USES = 3
_STATES_A_RULE = r"\d ?d\d|DC ?\d|to hit|^uses: |\bonly\b.*\b(?:use|action)|\b(?:use|action).*\bonly\b"


def read_block(block: StatBlock) -> ReadBlock:
    name, sheet = block.name.lower()[:LONGEST_NAME].strip(), Sheet()
    try:
        if not name:
            raise RosterError("It has no name. In text, that goes on the line above its size and type.")
        check_entries(len(block.entries))
        add_header(sheet, block)
        _add_entries(sheet, parts_of(block))
        _add_loose_text(sheet, block)
    except ThwackError as error:
        return ReadBlock(name, block.place, problem=str(error))
    return ReadBlock(name, block.place, sheet.creature(), sheet.effects)


def _add_entries(sheet: Sheet, parts: list[Part]) -> None:
    traits = [part for part in parts if part.section == "trait"]
    # Routines name attacks and spells that are printed after them, and traits change attacks, so those come last.
    waiting = [part for part in parts if part.section != "other" and not add_attack(sheet, part, traits)]
    # A creature has one DC for its spells, so the list with slots comes before an innate one.
    lists = [part for part in sorted(waiting, key=lambda part: "slot" not in part.text) if add_spell_list(sheet, part)]
    waiting = [part for part in waiting if part not in lists and not add_casting(sheet, part)]
    pay_for_printed_spells(sheet, parts)
    for name in sheet.attacks.keys() & sheet.barred:
        narrow(sheet.attacks[name], "not target has my grappled")
    if any("out_of_reach" in effect.get("set", ()) for effect in sheet.effects.values()):
        for attack in sheet.attacks.values():
            narrow(attack, "not target has out_of_reach")
    for part in parts:
        if part in waiting and part.entry not in sheet.used_traits:
            if not (add_trait(sheet, part) or (part.is_used_in_turn and add_routines(sheet, part, parts))):
                sheet.leave(part.entry)
        elif part.section == "other":
            sheet.leave(part.entry)


def _add_loose_text(sheet: Sheet, block: StatBlock) -> None:
    if any(usable.get("cost") == "legendary" for usable in sheet.usable.values()):
        introduction = block.loose_text.get("legendary", "")[:1000].lower()
        stated = pattern(r"uses: ?(\d)\b|\b(?<!only )($NUMBER) legendary action").search(introduction)
        sheet.fields["legendary"] = number(stated[1] or stated[2]) if stated else _USUAL_LEGENDARY_USES
    for section, loose in block.loose_text.items():
        if section != "legendary" and re.search(_STATES_A_RULE, loose[:1000]):
            sheet.leave_text("Unnamed text", loose)
