"""The actions that a creature gets from Multiattack, and from other entries that only use its attacks."""

import re
from collections.abc import Iterator

from thwack.engine.rules.bestiary import Restriction
from thwack.systems._5e.library.spell_list import look_up_spell
from thwack.systems._5e.statblocks.attacks import Reading
from thwack.systems._5e.statblocks.multiattack import Routine, Routines
from thwack.systems._5e.statblocks.parts import Part
from thwack.systems._5e.statblocks.sheet import Sheet
from thwack.systems._5e.statblocks.variants import FIRST_ROUND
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
    found = Routines(text, names, {name: attack for name, attack in sheet.attacks.items() if name in names.values()})
    if not found.routines:
        return False
    usual = _every_round(sheet, found.routines[0])

    def add(routine: Routine) -> str:
        new = list(dict.fromkeys(name for name in routine if name not in usual)) or list(dict.fromkeys(routine))
        reading = Reading({"does": routine}, not_played=["in part"] * (not found.complete or "spellcasting" in text))
        return sheet.add(part, reading, "" if routine == usual else f"with {' and '.join(new[:2])}")

    def runs_out(routine: Routine) -> list[str]:
        """Once these had run out, the routine would go on being used with an attack missing."""
        return [name for name in routine if name not in usual and _is_limited(sheet, name) and len(routine) > 1]

    def uncertain(routine: Routine) -> list[str]:
        return [name for name in routine if sheet.restrictions.get(name) == Restriction()]

    has_sure_routine = any(not (runs_out(routine) or uncertain(routine)) for routine in found.routines)
    for routine in found.routines:
        plain = _every_round(sheet, routine)
        name = add(plain)
        if runs_out(plain) or uncertain(plain) == plain or (uncertain(plain) and has_sure_routine):
            sheet.restrictions[name] = Restriction()
            sheet.leave(part.entry, [f"with {one}" for one in runs_out(plain) + uncertain(plain)])
        elif all(one in sheet.restrictions for one in plain):
            sheet.restrictions[name] = Restriction(FIRST_ROUND)
        elif name not in sheet.restrictions:
            for form, condition in _forms(sheet, routine, plain):
                sheet.restrictions[add(form)] = Restriction(condition, name)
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


def _every_round(sheet: Sheet, routine: Routine) -> Routine:
    return [name for name in routine if sheet.restrictions.get(name) != Restriction(FIRST_ROUND)] or routine


def _forms(sheet: Sheet, routine: Routine, plain: Routine) -> list[tuple[Routine, str]]:
    """The routine as it is when the creature is hurt, and in the first round, where those differ from `plain`."""
    hurt, opening = (
        {base: name for name, (condition, base) in sheet.restrictions.items() if condition == wanted and base}
        for wanted in ("hurt", FIRST_ROUND)
    )
    weakened = [hurt.get(name, name) for name in plain]
    # Only one of its attacks can follow a charge.
    charged = next((at for at, name in enumerate(routine) if name in opening), None)
    first = [opening[name] if at == charged else name for at, name in enumerate(routine)]
    return [(form, condition) for form, condition in ((weakened, "hurt"), (first, FIRST_ROUND)) if form != plain]
