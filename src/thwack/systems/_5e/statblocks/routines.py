"""The actions that a creature gets from Multiattack, and from other entries that only use its attacks."""

import re
from collections.abc import Iterator

from thwack.systems._5e.library.spell_list import look_up_spell
from thwack.systems._5e.statblocks.attacks import Reading
from thwack.systems._5e.statblocks.multiattack import Routine, Routines
from thwack.systems._5e.statblocks.parts import Part
from thwack.systems._5e.statblocks.sheet import BY_HAND, Sheet
from thwack.systems._5e.statblocks.vocabulary import NUMBER


def add_routines(sheet: Sheet, part: Part, parts: list[Part]) -> bool:
    """Add an action for each routine that the entry allows. Returns whether there is any."""
    text = part.text
    if heads := next(filter(None, (re.match(rf"(?:self )?has ({NUMBER}) heads", other.text) for other in parts)), None):
        text = re.sub(r"as many ([\w ]{1,30} attacks) as it has heads", rf"{heads[1]} \1", text)
    others = [other for other in parts if other is not part and other.entry.section in ("trait", "action")]
    names = {other.name: sheet.name_of(other.entry) for other in others}
    names = {other.name: names[other.name] for other in others if other.entry.section == "action" or names[other.name]}
    bonus = [other for other in parts if other is not part and other.entry.section == "bonus" and other.name in text]
    names = {other.name: sheet.name_of(other.entry) for other in bonus} | names
    if "spellcasting to cast " in text:
        text = text.replace("spellcasting to cast ", "")
        names |= dict(_spells_by_name(sheet))
    own = {*names.values(), *(sheet.thrown[name] for name in names.values() if name in sheet.thrown)}
    found = Routines(text, names, {name: attack for name, attack in sheet.attacks.items() if name in own})
    if not found.routines:
        return False
    routines = sorted(found.routines, key=lambda routine: any(_is_by_hand(sheet, name) for name in routine))
    usual = routines[0]
    if "any combination" in text:  # One attack may be enough to inflict its effect, and the rest do more harm.
        inflicting = [one[0] for one in found.routines if len(set(one)) == 1 and _inflicts(sheet, one[0])]
        routines += [[name, *usual[1:]] for name in inflicting if len(set(usual)) == 1 and name not in usual]
    for routine in found.routines:
        thrown = [sheet.thrown.get(name, name) for name in routine]
        if thrown not in routines and all(sheet.usable[name].get("ranged") for name in thrown):
            routines.append(thrown)

    def uncertain(routine: Routine) -> list[str]:
        """Without these, the routine would go on being used with an attack missing."""
        runs_out = [name for name in routine if name not in usual and _is_limited(sheet, name) and len(routine) > 1]
        return runs_out + [name for name in routine if _is_by_hand(sheet, name)]

    has_sure_routine = not all(map(uncertain, routines))
    for routine in routines:
        new = list(dict.fromkeys(name for name in routine if name not in usual)) or list(dict.fromkeys(routine))
        new += usual[:1] * (len(set(routine)) > 1 and [new[0]] * len(routine) in routines and usual[0] not in new)
        reading = Reading({"does": routine}, not_played=["in part"] * (not found.complete or "spellcasting" in text))
        if uncertain(routine) and (has_sure_routine or set(uncertain(routine)) == set(routine)):
            reading.needs_game_master = True
            reading.not_played += [f"with {one}" for one in uncertain(routine)]
        sheet.add(part, reading, "" if routine == usual else f"with {' and '.join(new[:2])}")
    return True


def _spells_by_name(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Each listed spell as a Multiattack names it, with the roster's name if it is played and needs no slot."""
    for name, casting in sheet.spells.items():
        found = look_up_spell(name)
        if found and name not in sheet.sources:
            version = f" (level {casting['level']} version)" if "level" in casting else ""
            yield name + version, name if found.figures and casting.keys() & {"at_will", "uses"} else ""


def _is_limited(sheet: Sheet, name: str) -> bool:
    return bool(sheet.usable[name].keys() & {"uses", "recharge", "spends"})


def _is_by_hand(sheet: Sheet, name: str) -> bool:
    return sheet.usable[name].items() >= BY_HAND.items()


def _inflicts(sheet: Sheet, name: str) -> bool:
    return "inflicts" in sheet.usable[name] | sheet.usable[name].get("rider", {})
