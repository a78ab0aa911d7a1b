"""Weapons by name: `longbow`, `longsword +1 two handed`, `silvered dagger off hand`, `thrown javelin`."""

import re
from typing import NamedTuple

from thwack.engine import parse_formula, spoken
from thwack.errors import FieldError, inside, nearest
from thwack.systems._5e.data import Fields, filled, read_data
from thwack.systems._5e.library.names import key_of, refuse_a_slip
from thwack.systems._5e.library.sheet import CharacterSheet
from thwack.systems._5e.library.spell_list import plus_damage

UNARMED = "unarmed strike"
HEAVY = 13
"""The score that a heavy weapon needs."""
_WAYS = re.compile(r"\b(?:two handed|off hand|thrown|silvered|adamantine|magical)\b")
_ENCHANTMENT = re.compile(r"\+ ?([1-3])\b")
_NEEDS = {"two handed": "versatile", "off hand": "light", "thrown": "thrown"}


class Weapon(NamedTuple):
    kind: str
    figures: Fields
    ways: set[str]
    """How it is made and held."""
    enchantment: int

    def has(self, property: str) -> bool:
        return property in self.figures["is"]

    @property
    def is_melee(self) -> bool:
        return not self.has("ranged") and "thrown" not in self.ways


def add_weapons(sheet: CharacterSheet) -> None:
    names = list({key_of(name): name for name in reversed(sheet.creature.weapons)}.values())[::-1]
    if sheet.figures("martial_arts"):
        names = [*(name for name in names if key_of(name) != key_of(UNARMED)), UNARMED]
    mastered = _mastered(sheet)
    for name in names:
        with inside("weapons"):
            if weapon := _read(name):
                _add_weapon(sheet, name, weapon, weapon.kind in mastered)
            else:
                sheet.not_played.append(name)
    _add_pairs(sheet)


def _add_pairs(sheet: CharacterSheet) -> None:
    """The off hand strikes only after the other, so Thwack uses the two together."""
    melee = [name for name, one in sheet.attacks.items() if "reach" in one and "cost" not in one]
    first = next((name for name in melee if "light" in sheet.attacks[name]["tags"]), sheet.melee_weapon)
    for name, attack in sheet.attacks.items():
        if first and "off_hand" in attack["tags"]:
            several = (one["does"] for title, one in sheet.actions.items() if title.startswith(f"{first} x"))
            sheet.add_action(f"{first} and {name}", does=[*next(several, [first]), name])
            attack["by_hand"] = True


def add_fists(sheet: CharacterSheet) -> None:
    """For a character with nothing else that it can always attack with."""
    limits = {"spends", "uses", "needs", "by_hand"}
    attacks = (*sheet.attacks.values(), *(one for one in sheet.actions.values() if "does" in one))
    attacks = tuple(one for one in attacks if one.get("cost", "action") == "action")
    if sheet.creature.class_levels and all(one.keys() & limits for one in attacks) and (fists := _read(UNARMED)):
        sheet.add_attack(UNARMED, **_attack_with(sheet, fists), innate=True)


def _mastered(sheet: CharacterSheet) -> set[str]:
    kinds = set()
    for name in sheet.creature.masteries:
        with inside("masteries"):
            if not (weapon := _read(name)):
                advice = nearest(name, map(spoken, read_data("weapons")))
                raise FieldError(f"List the weapons that it has mastered, and {name!r} is not one. {advice}")
        kinds.add(weapon.kind)
    return kinds


def _add_weapon(sheet: CharacterSheet, name: str, weapon: Weapon, is_mastered: bool) -> None:
    own, is_first = weapon.figures.get("mastery") if is_mastered else None, not sheet.main_attack
    sheet.weapon_modifiers[name] = sheet.modifier(_ability(sheet, weapon))
    _add_mastered(sheet, name, weapon, own)
    if "off hand" in weapon.ways:
        return
    extra = [*sheet.figures("attacks"), *sheet.figures("melee_attacks") * weapon.is_melee]
    times = 1 if weapon.has("loading") else sheet.creature.attacks_per_action or max(extra, default=1)
    if times > 1:
        sheet.add_action(f"{name} x{times}", does=[name] * times)
    if sheet.main_attack and weapon.is_melee != (sheet.main_attack[0] == sheet.melee_weapon):
        sheet.other_attack = sheet.other_attack or [name] * times
    sheet.melee_weapon = sheet.melee_weapon or name * weapon.is_melee
    sheet.main_attack = sheet.main_attack or [name] * times
    for other in (one for some in sheet.figures("other_masteries") for one in some if own and is_first and one != own):
        _add_mastered(sheet, f"{name} {other}", weapon, other, by_hand=True, innate=True)
        sheet.add_action(f"{name} {other} x{times}", does=[f"{name} {other}"] * times, by_hand=True)


def _add_mastered(sheet: CharacterSheet, name: str, weapon: Weapon, mastery: str | None, **fields: bool) -> None:
    attack: Fields = _attack_with(sheet, weapon) | fields
    modifier = sheet.modifier(_ability(sheet, weapon))
    figures = attack | {"modifier": max(modifier, 0), "dc": 8 + sheet.proficiency + modifier, **weapon.figures}
    gives = filled(read_data("masteries")[mastery], figures) if mastery else {}
    sheet.add_attack(name, **attack)
    sheet.attacks[name] |= gives.get("attack", {}) | (gives.get("off_hand", {}) if "off hand" in weapon.ways else {})
    if mastery and "feature" in gives:
        sheet.attacks[name]["tags"] = [*attack["tags"], mastery]
        sheet.features[mastery] = gives["feature"]
    if "second_attack" in gives:
        damage = plus_damage(attack["damage"], str(-max(modifier, 0)), 1)
        sheet.add_attack(f"{name} {mastery}", **attack | gives["second_attack"] | {"damage": damage, "innate": True})


def _is_monks(sheet: CharacterSheet, weapon: Weapon) -> bool:
    is_light = weapon.has("simple") or weapon.has("light")
    return bool(sheet.figures("martial_arts")) and is_light and not weapon.has("ranged")


def _ability(sheet: CharacterSheet, weapon: Weapon) -> str:
    choices = ["dex"] if weapon.has("ranged") else ["str"]
    choices += ["str", "dex"] * (weapon.has("finesse") or _is_monks(sheet, weapon))
    choices += sheet.figures("weapon_ability") * (weapon.is_melee and weapon.kind != "unarmed_strike")
    return max(choices, key=sheet.modifier)


def _attack_with(sheet: CharacterSheet, weapon: Weapon) -> Fields:
    figures, ways, ability = weapon.figures, weapon.ways, _ability(sheet, weapon)
    modifier, is_unarmed = sheet.modifier(ability), weapon.kind == "unarmed_strike"
    dice = figures["versatile" if "two handed" in ways else "dice"]
    if _is_monks(sheet, weapon):
        dice = max(dice, f"1d{sheet.figures('martial_arts')[0]}", key=lambda one: parse_formula(one).maximum or 0)
    if weapon.is_melee and ("two handed" in ways or weapon.has("two_handed")):
        dice += "".join(sheet.figures("two_handed_dice"))
    is_weaker = "off hand" in ways and not sheet.figures("full_off_hand")
    type, *_ = *sheet.figures("unarmed_type") * is_unarmed, figures["type"]
    tags = {
        "weapon": not is_unarmed,
        "ranged_weapon" if weapon.has("ranged") else "melee_weapon": True,
        "strength" if ability == "str" else "nimble": True,
        "precise": weapon.has("finesse") or weapon.has("ranged"),
        "off_hand": "off hand" in ways,
        "unarmed": is_unarmed,
        "monk": _is_monks(sheet, weapon),
        **{property: weapon.has(property) for property in ("finesse", "heavy", "light")},
        **{metal: metal in ways for metal in ("silvered", "adamantine")},
    }
    attack: Fields = {
        "bonus": sheet.proficiency + modifier + weapon.enchantment,
        "damage": f"{dice}{weapon.enchantment + (min(modifier, 0) if is_weaker else modifier):+} {type}",
        "magical": weapon.enchantment > 0 or "magical" in ways,
        "tags": [tag for tag, applies in tags.items() if applies],
    }
    attack |= (
        {"reach": 10 if weapon.has("reach") else 5} if weapon.is_melee else {"ranged": True, "range": figures["range"]}
    )
    if weapon.has("heavy") and sheet.creature.scores.get("dex" if weapon.has("ranged") else "str", HEAVY) < HEAVY:
        attack["disadvantage"] = True
    return attack | ({"cost": "extra"} if "off hand" in ways else {})


def _read(name: str) -> Weapon | None:
    """None for one from another book."""
    weapons, text = read_data("weapons"), spoken(key_of(name))
    ways, enchantment = set(_WAYS.findall(text)), _ENCHANTMENT.search(text)
    words = _ENCHANTMENT.sub(" ", _WAYS.sub(" ", text), count=1).split()
    kind = next((kind for kind in ("_".join(words), "_".join(words[::-1])) if kind in weapons), None)
    if kind is None:
        refuse_a_slip(" ".join(words), map(spoken, weapons), "weapon")
        return None
    figures = weapons[kind]
    for way in sorted(ways & _NEEDS.keys()):
        if _NEEDS[way] not in (*figures, *figures["is"]):
            raise FieldError(f"A {spoken(kind)} is not a {_NEEDS[way]} weapon, so take {way!r} out of its name.")
    return Weapon(kind, figures, ways, int(enchantment[1]) if enchantment else 0)
