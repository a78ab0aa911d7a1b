"""Spells by name: which slot each takes, and the attacks and actions that it becomes."""

from typing import NamedTuple

from thwack.engine.fields.refusing import inside
from thwack.errors import FieldError
from thwack.systems._5e.character import Casting
from thwack.systems._5e.kinds import HIGHEST_SLOT, slot_counter
from thwack.systems._5e.library.names import key_of
from thwack.systems._5e.library.sheet import CharacterSheet, Fields
from thwack.systems._5e.library.slots import add_slots
from thwack.systems._5e.library.spell_list import find_spell, plus_damage, stronger

CANTRIP_STEPS = (5, 11, 17)
_ATTACK_FIELDS = ("save", "half", "damage", "targets", "works_up_to", "kills_up_to")
_HELP_FIELDS = ("on", "heal", "temp_hp", "targets")


class Spellcasting(NamedTuple):
    dc: int
    bonus: int
    modifier: int


def add_spells(sheet: CharacterSheet) -> None:
    slots = add_slots(sheet)
    for name, casting in sheet.spells.items():
        with inside("spells", name):
            _add_spell(sheet, name, casting, slots)
    _add_smiting(sheet)


def _add_smiting(sheet: CharacterSheet) -> None:
    """A form of its first melee weapon that casts its divine smites, the highest first, so that tactics can."""
    smites = [name for name in sheet.spells if name in sheet.attacks and _is_smite(sheet, name)]
    weapon = sheet.melee_weapon
    if not (smites and weapon):
        return
    smites.sort(key=lambda name: -sheet.attacks[name]["slot"])
    sheet.add_attack(f"{weapon} smiting", **sheet.attacks[weapon], smites=smites, innate=True)
    if (times := len(sheet.actions.get(f"{weapon} x{len(sheet.main_attack)}", {}).get("does", ()))) > 1:
        sheet.add_action(f"{weapon} x{times} smiting", does=[f"{weapon} smiting"] * times)


def _is_smite(sheet: CharacterSheet, name: str) -> bool:
    spell = find_spell(sheet.spells[name].spell or name).figures or {}
    return bool(spell.get("joins_a_hit")) and "slot" in sheet.attacks[name]


def _add_spell(sheet: CharacterSheet, name: str, casting: Casting, slots: list[int]) -> None:
    title, spell, named_level, _, is_peaceful = find_spell(casting.spell or name)
    if spell is None or sheet.is_taken(name):
        sheet.not_played += [name] * (spell is None and not is_peaceful)
        return
    lowest, level = spell["level"], casting.level or named_level
    limits: Fields = {key: value for key in ("uses", "recharge") if (value := getattr(casting, key))}
    if level and not lowest:
        raise FieldError("A cantrip has no level of its own. It follows `caster_level`.")
    if level and not lowest <= level <= HIGHEST_SLOT:
        raise FieldError(f"It can be cast at levels {lowest} to {HIGHEST_SLOT}, not at {level}.")

    if lowest and not (limits or casting.at_will):
        level, limits = _paid_for(sheet, level, lowest, slots)
    caster_level = sheet.creature.caster_level or sheet.level
    steps = (level or lowest) - lowest if lowest else sum(caster_level >= step for step in CANTRIP_STEPS)
    spell = stronger(spell, steps) | ({"targets": casting.targets} if casting.targets else {})
    effect = _add_effects(sheet, title, spell, steps)
    if lowest and not (limits or casting.at_will):
        sheet.not_played.append(f"{name}: no slot for it")
        return

    cost = casting.cost or spell.get("cost", "action")
    _add_usables(
        sheet, name, title, spell, effect, limits | {"cost": cost} | ({"innate": True} if casting.innate else {})
    )
    gaps = [
        spell.get("not_played"),
        "later turns" * ("repeats" in spell),
        "deciding when to cast it" * (cost == "reaction" and not (_is_smite(sheet, name) and sheet.melee_weapon)),
    ]
    if any(gaps):
        sheet.not_played.append(f"{title}: {', '.join(filter(None, gaps))}")


def _paid_for(sheet: CharacterSheet, level: int | None, lowest: int, slots: list[int]) -> tuple[int | None, Fields]:
    """The level that it is cast at, and what that spends. With no such slot, it has one use at its lowest level."""
    if not (slots or sheet.level):
        raise FieldError("Give the creature `slots`, or give this spell `uses` or `at_will = true`.")
    slot = next((slot for slot in slots if (slot == level if level else slot >= lowest)), None)
    if slot:
        return slot, {"spends": slot_counter(slot), "slot": slot}
    return level, {"uses": 1} if level in (None, lowest) else {}


def _add_effects(sheet: CharacterSheet, title: str, spell: Fields, steps: int) -> str | None:
    """Define the spell's effects. Returns the name of the one that it inflicts or grants."""
    name, effect = key_of(title), spell.get("effect")
    if "repeats" in spell:
        sheet.effects[f"casting_{name}"] = {"concentration": True, **spell["repeats"]}
    if not isinstance(effect, dict):
        return effect
    if steps and "lingering" in spell.get("more", {}):
        name += f"_{spell['level'] + steps}"
    sheet.effects[name] = effect
    return name


def _add_usables(
    sheet: CharacterSheet, name: str, title: str, spell: Fields, effect: str | None, price: Fields
) -> None:
    if "on" in spell:
        help = {key: spell[key] for key in _HELP_FIELDS if key in spell}
        if spell.get("adds_modifier"):
            help["heal"] = f"{help['heal']}{_spellcasting(sheet).modifier:+}"
        sheet.add_action(name, **help, **price, grants=effect)
        return
    attack = _attack(sheet, spell) | {"inflicts": effect}
    if not spell.keys() & {"beams", "burst", "repeats"}:
        sheet.add_attack(name, **attack, **price)
        return
    # A part of a spell costs nothing, so tactics must not pick it. That is what a reaction is.
    part = f"{name} {'again' if 'repeats' in spell else 'hit'}"
    sheet.add_attack(part, **attack, cost="reaction")
    whole: Fields = {"does": [part] * spell.get("beams", 1)}
    if "burst" in spell:
        sheet.add_attack(f"{name} burst", **_attack(sheet, spell["burst"]), cost="reaction")
        whole["does"].append(f"{name} burst")
    if "repeats" in spell:
        whole |= {"grants": f"casting_{key_of(title)}", "on": "self"}
    sheet.add_action(name, **whole, **price)


def _attack(sheet: CharacterSheet, spell: Fields) -> Fields:
    attack: Fields = {key: spell[key] for key in _ATTACK_FIELDS if key in spell} | {"magical": True}
    attack["tags"] = ["spell", *["cantrip"] * (spell.get("level") == 0)]
    if "attack" in spell:
        attack |= {"bonus": _spellcasting(sheet).bonus, "ranged": spell["attack"] == "ranged"}
    elif "save" in spell or "save_ends" in spell.get("effect", {}):
        attack["dc"] = _spellcasting(sheet).dc
    if not spell.keys() & {"attack", "save"}:
        attack["ranged"] = True  # It is no melee attack, so rage adds nothing and it cannot knock out.
    if spell.get("adds_modifier"):
        attack["damage"] = plus_damage(attack["damage"], str(_spellcasting(sheet).modifier), 1)
    return attack


def _spellcasting(sheet: CharacterSheet) -> Spellcasting:
    """What is not given follows from what is."""
    creature = sheet.creature
    dc, bonus = creature.spell_dc, creature.spell_bonus
    abilities = sheet.figures("casts_with") or ["int", "wis", "cha"] * bool(sheet.level)
    ability = creature.casts_with or max(abilities, key=sheet.modifier, default=None)
    modifier = creature.modifiers.get(ability or "", 0 if creature.class_levels else None)
    if dc is None and bonus is not None:
        dc = 8 + bonus
    if dc is None and modifier is not None:
        dc = 8 + sheet.proficiency + modifier
    if dc is None:
        raise FieldError(
            f"Give the creature a `spell_dc`, or `modifiers.{ability or 'int'}`{' and `casts_with`' * (not ability)}."
        )
    return Spellcasting(
        dc, dc - 8 if bonus is None else bonus, dc - 8 - sheet.proficiency if modifier is None else modifier
    )
