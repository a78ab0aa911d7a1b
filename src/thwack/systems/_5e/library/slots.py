"""Spell slots."""

from math import ceil

from thwack.errors import FieldError
from thwack.systems._5e.kinds import HIGHEST_SLOT, slot_counter
from thwack.systems._5e.library.sheet import CharacterSheet, joined, read_data

__all__ = ["add_slots", "slot_counter"]

# A full caster's, by level. Each digit is the slots of one spell level.
SLOTS = (
    *("2", "3", "42", "43", "432", "433", "4331", "4332", "43331", "43332", "433321", "433321", "4333211"),
    *("4333211", "43332111", "43332111", "433321111", "433331111", "433332111", "433332211"),
)


def add_slots(sheet: CharacterSheet) -> list[int]:
    """Give it a counter for each level of slot that it has, and return those levels."""
    own, pact = _by_class(sheet), dict(zip(sheet.figures("pact_level"), sheet.figures("pact_slots"), strict=True))
    slots = {level: own.get(level, 0) + pact.get(level, 0) for level in sorted({*own, *pact})}
    if (given := sheet.creature.slots) is not None:
        if len(given) > HIGHEST_SLOT:
            raise FieldError(f"There are only {HIGHEST_SLOT} levels of spell slot.", ("slots",))
        slots = {level: amount for level, amount in enumerate(given, 1) if amount}
    sheet.counters = {slot_counter(level): amount for level, amount in slots.items()} | sheet.counters
    if pact and not own:
        sheet.add_to("short_rest", [*map(slot_counter, slots)])
    elif pact:
        back = {slot_counter(level): amount for level, amount in pact.items() if level in slots}
        sheet.stats = joined(sheet.stats, {"short_rest_gives": back})
    return list(slots)


def _by_class(sheet: CharacterSheet) -> dict[int, int]:
    shares = {"full": 1, "half": 0.5, None: 0}
    level = sum(ceil(level * shares[read_data("classes")[name].get("slots")]) for name, level in sheet.classes.items())
    return dict(enumerate(map(int, SLOTS[level - 1]), 1)) if level else {}
