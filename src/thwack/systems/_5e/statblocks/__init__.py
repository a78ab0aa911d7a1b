"""Reading fifth-edition stat blocks into a roster's tables.

`layout` cuts a text into blocks, and `rewording` rewrites each entry in the plain words of `wording.toml`. It is then
read as an attack, a list of spells, a trait or a routine, by what `phrases.toml` says its phrases mean.
"""

from thwack.engine.rules.bestiary import LONGEST_NAME, ReadBlock
from thwack.errors import RosterError, ThwackError
from thwack.systems._5e.statblocks.entries import StatBlock, check_entries
from thwack.systems._5e.statblocks.header import add_header
from thwack.systems._5e.statblocks.monster import Monster, narrow
from thwack.systems._5e.statblocks.multiattack import add_routines
from thwack.systems._5e.statblocks.rewording import PlainEntry, plain_entries
from thwack.systems._5e.statblocks.spellcasting import add_casting, add_spell_list, pay_for_printed_spells
from thwack.systems._5e.statblocks.traits import add_trait
from thwack.systems._5e.statblocks.variants import add_attack
from thwack.systems._5e.statblocks.vocabulary import cue, number, pattern

_USUAL_LEGENDARY_USES = 3


def read_block(block: StatBlock) -> ReadBlock:
    name, monster = block.name.lower()[:LONGEST_NAME].strip(), Monster()
    try:
        if not name:
            raise RosterError("It has no name. In text, that goes on the line above its size and type.")
        check_entries(len(block.entries))
        add_header(monster, block)
        _add_entries(monster, plain_entries(block))
        _add_loose_text(monster, block)
    except ThwackError as error:
        return ReadBlock(name, block.place, problem=str(error))
    return ReadBlock(name, block.place, monster.creature(), monster.effects)


def _add_entries(monster: Monster, entries: list[PlainEntry]) -> None:
    traits = [entry for entry in entries if entry.section == "trait"]
    # Routines name attacks and spells that are printed after them, and traits change attacks, so those come last.
    waiting = [entry for entry in entries if entry.section != "other" and not add_attack(monster, entry, traits)]
    # A creature has one DC for its spells, so the list with slots comes before an innate one.
    slots_first = sorted(waiting, key=lambda entry: "slot" not in entry.text)
    lists = [entry for entry in slots_first if add_spell_list(monster, entry)]
    waiting = [entry for entry in waiting if entry not in lists and not add_casting(monster, entry)]
    pay_for_printed_spells(monster, entries)
    for name in monster.attacks.keys() & monster.barred:
        narrow(monster.attacks[name], "not target has my grappled")
    if any("out_of_reach" in effect.get("set", ()) for effect in monster.effects.values()):
        for attack in monster.attacks.values():
            narrow(attack, "not target has out_of_reach")
    for entry in entries:
        if entry in waiting and entry.printed not in monster.used_traits:
            if not (add_trait(monster, entry) or (entry.is_used_in_turn and add_routines(monster, entry, entries))):
                monster.leave(entry.printed)
        elif entry.section == "other":
            monster.leave(entry.printed)


def _add_loose_text(monster: Monster, block: StatBlock) -> None:
    if any(usable.get("cost") == "legendary" for usable in monster.usable.values()):
        introduction = block.loose_text.get("legendary", "")[:1000].lower()
        stated = pattern(r"uses: ?(\d)\b|\b(?<!only )($NUMBER) legendary action").search(introduction)
        monster.fields["legendary"] = number(stated[1] or stated[2]) if stated else _USUAL_LEGENDARY_USES
    for section, loose in block.loose_text.items():
        if section != "legendary" and cue("states_a_rule").search(loose[:1000]):
            monster.leave_text("Unnamed text", loose)
