"""Reading fifth-edition stat blocks into a roster's tables.

`layout` cuts a text into blocks, `wording` rewrites each entry in plain words, and `creature` has each entry read as
an attack, a trait, a routine or a list of spells.
"""

from thwack.engine.rules.bestiary import LONGEST_NAME, ReadBlock
from thwack.errors import LimitError, RosterError, ThwackError
from thwack.systems._5e.statblocks.block import StatBlock
from thwack.systems._5e.statblocks.creature import read_creature

MOST_ENTRIES = 100


def read_block(block: StatBlock) -> ReadBlock:
    name = block.name.lower()[:LONGEST_NAME].strip()
    try:
        if not name:
            raise RosterError("It has no name. In text, that goes on the line above its size and type.")
        if len(block.entries) > MOST_ENTRIES:
            raise LimitError(f"It has more than the limit of {MOST_ENTRIES} traits and actions.")
        sheet = read_creature(block)
    except ThwackError as error:
        return ReadBlock(name, block.place, problem=str(error))
    return ReadBlock(name, block.place, sheet.creature(), sheet.effects)
