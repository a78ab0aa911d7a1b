"""Spells by name: which slot each takes, and which higher slots are worth having ready."""

import re
from collections.abc import Iterator
from math import ceil

from thwack.engine.fields.names import fold
from thwack.engine.fields.refusing import inside
from thwack.errors import FieldError
from thwack.systems._5e.character import Casting
from thwack.systems._5e.kinds import HIGHEST_SLOT, slot_counter
from thwack.systems._5e.library.casting import Cast, add_cast, add_unplayed
from thwack.systems._5e.library.forms import of_a_master, with_metamagic, worth
from thwack.systems._5e.library.sheet import CharacterSheet, Fields
from thwack.systems._5e.library.slots import add_slots
from thwack.systems._5e.library.spell_list import NamedSpell, find_spell, look_up_spell, stronger

CANTRIP_STEPS = (5, 11, 17)
HIGHEST_SMITE = 5
FEATS_GIVE_UP_TO = 2


def add_spells(sheet: CharacterSheet) -> None:
    slots, casts = add_slots(sheet), []
    for name, casting in sheet.spells.items():
        with inside("spells", name):
            casts += _add_spell(sheet, name, casting, slots)
    for name, cast, slot in (*_named_by_tactics(sheet, casts), *_higher_slots(casts, slots)):
        if slot in slots and not sheet.is_taken(name):
            casts += _add_spell(sheet, name, Casting(spell=cast.title, level=slot, innate=True), slots)
    for cast in (*with_metamagic(sheet, casts), *of_a_master(sheet, casts)):
        add_cast(sheet, cast)
    _add_smiting(sheet, casts)


def _add_spell(sheet: CharacterSheet, name: str, casting: Casting, slots: list[int]) -> list[Cast]:
    spell = find_spell(casting.spell or name)
    lowest, level = spell.lowest, casting.level or spell.level
    if level and lowest == 0:
        raise FieldError("A cantrip has no level of its own. It follows `caster_level`.")
    if level and not (lowest or 1) <= level <= HIGHEST_SLOT:
        raise FieldError(f"It can be cast at levels {lowest or 1} to {HIGHEST_SLOT}, not at {level}.")
    if spell.figures is None and not spell.is_peaceful:
        sheet.not_played.append(name)
    if sheet.is_taken(name) or (spell.figures is None and not (slots or sheet.level)):
        return []

    price: Fields = {key: value for key in ("uses", "recharge") if (value := getattr(casting, key))}
    if (lowest or level) and not (price or casting.at_will):
        if not (slots or sheet.level or spell.figures is None or spell.figures.keys() & {"damage", "heal"}):
            sheet.not_played.append(f"{name}: it has no slots or uses")
            return []
        level, price = _paid_for(sheet, level, lowest or level or 1, slots)
        if not price:
            return []
    if spell.figures is None:
        add_unplayed(sheet, name, spell, price)
        return []
    cast = _cast(sheet, name, spell, casting, level, price)
    if (
        sheet.level
        and "uses" in price
        and not casting.uses
        and (lowest or 0) > max(ceil(sheet.level / 2), FEATS_GIVE_UP_TO)
    ):
        cast = cast._replace(figures=cast.figures | {"by_hand": True})
        sheet.not_played.append(f"{name}: it is above its level")
    add_cast(sheet, cast)
    if gap := spell.figures.get("not_played"):
        sheet.not_played.append(f"{spell.title}: {gap}")
    return [cast]


def _paid_for(sheet: CharacterSheet, level: int | None, lowest: int, slots: list[int]) -> tuple[int | None, Fields]:
    """The level that it is cast at, and what that spends. With no such slot, it has one use at its lowest level."""
    if not (slots or sheet.level):
        raise FieldError("Give the creature `slots`, or give this spell `uses` or `at_will = true`.")
    if slot := next((slot for slot in slots if (slot == level if level else slot >= lowest)), None):
        return slot, {"spends": {slot_counter(slot): 1}, "slot": slot}
    return level, {"uses": 1} if level in (None, lowest) else {}


def _cast(
    sheet: CharacterSheet, name: str, spell: NamedSpell, casting: Casting, level: int | None, price: Fields
) -> Cast:
    assert spell.figures
    lowest, caster_level = spell.figures["level"], sheet.creature.caster_level or sheet.level
    steps = (level or lowest) - lowest if lowest else sum(caster_level >= step for step in CANTRIP_STEPS)
    figures = stronger(spell.figures, steps) | ({"targets": casting.targets} if casting.targets else {})
    price = price | {"cost": casting.cost or figures.get("cost", "action")}
    return Cast(name, spell.title, figures, steps, price, casting.innate)


def _named_by_tactics(sheet: CharacterSheet, casts: list[Cast]) -> Iterator[tuple[str, Cast, int]]:
    for tactic in sheet.creature.tactics or ():
        name = re.split(r" again\b| if ", tactic, maxsplit=1)[0]
        if (spell := look_up_spell(name)) and spell.level and spell.level > (spell.lowest or HIGHEST_SLOT):
            yield from ((name, cast, spell.level) for cast in casts if cast.title == spell.title)


def _higher_slots(casts: list[Cast], slots: list[int]) -> Iterator[tuple[str, Cast, int]]:
    """For each level of slot, the best way to spend it on one foe and on several. Every spell at every level would
    only slow a battle down.
    """
    casts = [cast for cast in casts if cast.slot and not cast.figures.get("by_hand")]
    for slot in slots:
        lower = [cast for cast in casts if cast.slot <= slot]
        harmful = [cast for cast in lower if "damage" in cast.figures and "when" not in cast.figures]
        if slot != slots[-1]:  # A spell that lasts is cast once, so with the best slot.
            harmful = [cast for cast in harmful if "repeats" not in cast.figures]
        chosen = [
            max(some, key=lambda cast: worth(cast, slot))
            for is_wide in (False, True)
            if (some := [cast for cast in harmful if (cast.figures.get("targets", 1) > 1) == is_wide])
        ]
        chosen += [cast for cast in lower if cast.title == "divine smite" and slot <= HIGHEST_SMITE]
        # When their own slots run out, these are still worth the next.
        chosen += [
            cast
            for cast in lower
            if cast.slot == slot - 1 and (cast.title == "healing word" or cast.price["cost"] == "reaction")
        ]
        listed = {cast.title for cast in casts if cast.slot == slot}
        yield from ((f"{cast.title} {slot}", cast, slot) for cast in chosen if cast.title not in listed)


def _add_smiting(sheet: CharacterSheet, casts: list[Cast]) -> None:
    """Features go in order, so the highest smite is put first. A form of its first melee weapon smites unasked."""
    smites = sorted((cast for cast in casts if cast.title == "divine smite" and cast.slot), key=lambda cast: -cast.slot)
    for cast in smites:
        sheet.features[fold(cast.name)] = sheet.features.pop(fold(cast.name))
    if not (smites and (weapon := sheet.melee_weapon)):
        return
    names = [cast.name for cast in smites if cast.name in sheet.attacks]
    sheet.add_attack(f"{weapon} smiting", **sheet.attacks[weapon], smites=names, by_hand=True, innate=True)
    if several := next((name for name, one in sheet.actions.items() if name.startswith(f"{weapon} x")), None):
        does = [f"{weapon} smiting"] * len(sheet.actions[several]["does"])
        sheet.add_action(f"{several} smiting", does=does, by_hand=True)
