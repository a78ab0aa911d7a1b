"""Reading fifth-edition stat blocks into a roster's tables.

`layout` cuts a text into blocks, `wording` rewrites each entry in plain words, and `creature` has each entry read as
an attack, a trait, a routine or a list of spells.
"""

from thwack.engine.rules.bestiary import LONGEST_NAME, ReadBlock
from thwack.errors import RosterError, ThwackError
from thwack.systems._5e.statblocks.block import StatBlock, check_entries
from thwack.systems._5e.statblocks.creature import read_creature


def read_block(block: StatBlock) -> ReadBlock:
    name = block.name.lower()[:LONGEST_NAME].strip()
    try:
        if not name:
            raise RosterError("It has no name. In text, that goes on the line above its size and type.")
        check_entries(len(block.entries))
        sheet = read_creature(block)
    except ThwackError as error:
        return ReadBlock(name, block.place, problem=str(error))
    return ReadBlock(name, block.place, sheet.creature(), sheet.effects)
