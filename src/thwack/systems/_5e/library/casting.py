"""The attacks, actions, features and effects that one way of casting a spell becomes."""

from typing import NamedTuple

from thwack.engine import parse_formula
from thwack.engine.fields.names import fold
from thwack.errors import FieldError
from thwack.systems._5e.data import Fields, filled, read_data
from thwack.systems._5e.kinds import slot_counter
from thwack.systems._5e.library.names import key_of
from thwack.systems._5e.library.sheet import CharacterSheet
from thwack.systems._5e.library.spell_list import NamedSpell, plus_damage

_AIM = ("targets", "range", "reach", "shape", "spares_allies", "target_if")
_HARM = (
    *("save", "half", "half_on_miss", "more_against", "damage", "works_up_to", "kills_up_to"),
    *("only", "unaffected", "slays", "stopped_by", "up_to_size", "pushes", "drains", "leeches"),
    *("if_saved", "dispels"),
)
_HELP = ("on", "heal", "temp_hp", "cures", "stabilizes", "revives")
_KEPT_UP = {"concentration": True, "ends_at_rest": True}


class Cast(NamedTuple):
    name: str
    title: str
    figures: Fields
    """As they are at its level."""
    steps: int
    """How many levels above the spell's own that is."""
    price: Fields
    innate: bool

    @property
    def slot(self) -> int:
        slot: int = self.price.get("slot", 0)
        return slot

    @property
    def as_a_whole(self) -> Fields:
        """The fields of the attack or action by which it is cast."""
        tags = ["spell", *["cantrip"] * (self.figures["level"] == 0), *self.figures.get("tags", ())]
        by_hand = {"by_hand": True} if self.figures.keys() & {"by_hand", "when"} else {}
        return self.price | by_hand | {"tags": tags, "innate": self.innate, "per_slot": self.figures.get("more", {})}


class Spellcasting(NamedTuple):
    dc: int
    bonus: int
    modifier: int


def add_unplayed(sheet: CharacterSheet, name: str, spell: NamedSpell, price: Fields) -> None:
    """It can still be cast at the table, for its slot and its concentration."""
    fields = price | {"by_hand": True, "tags": ["spell", *["cantrip"] * (spell.lowest == 0)], "per_slot": {}}
    fields |= {"cost": "extra"} if spell.title in read_data("other_spells")["quick"] else {}
    if spell.title in read_data("other_spells")["kept_up"]:
        sheet.effects["concentrating"] = _KEPT_UP
        fields |= {"grants": "concentrating", "on": "self"}
    if spell.lowest != 0:
        sheet.add_action(name, **fields)


def add_cast(sheet: CharacterSheet, cast: Cast) -> None:
    spell, effect = cast.figures, _add_effect(sheet, cast)
    if "when" in spell:
        _add_feature(sheet, cast, effect)
    if "when" in spell and cast.innate and cast.steps:
        return
    if "on" in spell:
        _add_help(sheet, cast, effect)
    elif "with_a_weapon" in spell:
        _add_weapon_strike(sheet, cast)
    elif spell.keys() & {"beams", "burst"}:
        _add_parts(sheet, cast, effect)
    elif spell.keys() & {"repeats", "marks"}:
        _add_lasting(sheet, cast, effect)
    elif "cancels" not in spell:
        sheet.add_attack(cast.name, **_attack(sheet, cast, effect) | cast.as_a_whole)


def _add_effect(sheet: CharacterSheet, cast: Cast) -> str | None:
    """Returns the name of what it inflicts or grants. One that differs between casters has their figures in that."""
    name, effect = key_of(cast.title), cast.figures.get("effect")
    if not isinstance(effect, dict):
        return effect
    if cast.steps and cast.figures.get("more", {}).keys() & {"lingering", "effect"}:
        name += f"_{cast.figures['level'] + cast.steps}"
    own = {key: max(getattr(_spellcasting(sheet), key), 0) for key in ("dc", "modifier") if f"{{{key}}}" in str(effect)}
    name += "".join(f"_dc_{figure}" if key == "dc" else f"_for_{figure}" for key, figure in own.items())
    sheet.effects[name] = filled(effect, own | {"fives": 5 + 5 * cast.steps}) | {"spell_level": cast.figures["level"]}
    return name


def _picked(spell: Fields, *keys: str) -> Fields:
    return {key: spell[key] for key in keys if key in spell}


def _add_help(sheet: CharacterSheet, cast: Cast, effect: str | None) -> None:
    spell, fields = cast.figures, _picked(cast.figures, *_AIM, *_HELP) | cast.as_a_whole
    if spell.get("adds_modifier"):
        fields["heal"] = f"{fields['heal']}{_spellcasting(sheet).modifier:+}"
    if "heal" in fields and cast.slot and (beyond := sheet.figures("heals_beyond_its_slot")):
        fields["heal"] = plus_damage(fields["heal"], str(beyond[0] + cast.slot), 1)
        fields["per_slot"] = fields["per_slot"] | {"heal": f"{fields['per_slot'].get('heal', 0)}+1"}
    if "heal" in fields and sheet.figures("heals_its_most"):
        more = {key: str(parse_formula(value).maximum) for key, value in fields["per_slot"].items() if key == "heal"}
        fields |= {"heal": str(parse_formula(fields["heal"]).maximum), "per_slot": fields["per_slot"] | more}
    if "cures" in spell and not (effect or "heal" in spell):
        fields["target_if"] = [f"target has {condition}" for condition in spell["cures"]]
    sheet.add_action(cast.name, **fields, grants=effect)


def _add_weapon_strike(sheet: CharacterSheet, cast: Cast) -> None:
    if not sheet.main_attack:
        sheet.not_played.append(f"{cast.name}: it has no weapon")
        return
    weapon = sheet.attacks[sheet.main_attack[0]]
    change = _spellcasting(sheet).modifier - sheet.weapon_modifiers[sheet.main_attack[0]]
    damage = plus_damage(plus_damage(weapon["damage"], str(change), 1), f"{cast.figures['damage']} radiant", 1)
    whole = cast.as_a_whole
    tags = [tag for tag in (*weapon["tags"], *whole["tags"]) if tag != "strength"]
    own = {"bonus": weapon["bonus"] + change, "damage": damage.removesuffix(" + 0 radiant"), "tags": tags}
    sheet.add_attack(cast.name, **weapon | whole | own)


def _add_parts(sheet: CharacterSheet, cast: Cast, effect: str | None) -> None:
    spell = cast.figures
    part = f"{cast.name} {'beam' if 'beams' in spell else 'attack'}"
    as_a_part = {"cost": "part", "innate": cast.innate, "tags": cast.as_a_whole["tags"]}
    sheet.add_attack(part, **_attack(sheet, cast, effect) | as_a_part)
    does = [part] * spell.get("beams", 1)
    sheet.beams |= {part} if does[1:] else set()
    if "burst" in spell:
        does.append(f"{cast.name} burst")
        sheet.add_attack(does[-1], **_attack(sheet, cast._replace(figures=spell["burst"]), None) | as_a_part)
    sheet.add_action(cast.name, does=does, **cast.as_a_whole)


def _add_lasting(sheet: CharacterSheet, cast: Cast, effect: str | None) -> None:
    """Casting it makes the attack `NAME again`, which its caster can then repeat for as long as the spell lasts."""
    spell, key = cast.figures, key_of(cast.title)
    if "marks" in spell:
        # It concentrates on the mark itself, and so moves that only once its bearer has fallen.
        casting, again = f"casting_{key}", f"{cast.title} again"
        sheet.effects[casting] = {"ends_if_distracted": True, "ends_at_rest": True}
        sheet.features[key] = {"if": f"attack_roll and target has my {key}", "add": {"attack.damage": spell["marks"]}}
        repeat: Fields = {"cost": "extra"}
    else:
        casting, again = f"casting_{key_of(cast.name)}", f"{cast.name} again"
        sheet.effects[casting] = {"concentration": True, **spell["repeats"]}
        repeat = {"cost": spell.get("again", "free"), "once": "turn", "by_hand": "again" not in spell}
        sheet.not_played += [f"{cast.title}: later turns"] * ("again" not in spell)
    repeat |= {"needs": casting, "innate": cast.innate, "tags": cast.as_a_whole["tags"]}
    if not sheet.is_taken(again):
        sheet.add_attack(again, **_attack(sheet, cast, effect) | repeat)
    sheet.add_action(cast.name, does=[again], grants=casting, on="self", **cast.as_a_whole)


def _add_feature(sheet: CharacterSheet, cast: Cast, effect: str | None) -> None:
    spell, attack = cast.figures, {} if "on" in cast.figures else _attack(sheet, cast, effect) | {"tags": ["spell"]}
    feature: Fields = (
        {"spends": {}}
        | _picked(spell, "when", "if", "cancels", "spares_the_slot", "by_hand")
        | _picked(cast.price, "cost", "spends", "uses", "recharge")
    )
    if "on" in spell:
        feature["grants"] = effect
    elif spell.get("joins_a_hit"):
        feature["add"] = {f"attack.{key}": attack.pop(key) for key in ("damage", "more_against") if key in attack}
        feature |= {"attack": attack} if effect else {}
    else:
        feature |= {"attack": attack} | _picked(spell, "range")
    if cast.innate and cast.steps and cast.price["cost"] == "reaction":
        ways = spell["if"].split(" or ") if "if" in spell else [""]
        feature["if"] = [" and ".join(filter(None, (way, f"no {slot_counter(cast.slot - 1)}"))) for way in ways]
    sheet.features[fold(cast.name)] = feature


def _attack(sheet: CharacterSheet, cast: Cast, effect: str | None) -> Fields:
    spell = cast.figures
    attack: Fields = _picked(spell, *_AIM, *_HARM) | {"magical": True} | ({"inflicts": effect} if effect else {})
    if "attack" in spell:
        attack |= {"bonus": _spellcasting(sheet).bonus, "ranged": spell["attack"] == "ranged"}
    elif "save" in spell or "save_ends" in spell.get("effect", {}):
        attack["dc"] = _spellcasting(sheet).dc
    if not spell.keys() & {"attack", "save"}:
        attack["ranged"] = True  # It is no melee attack, so it cannot knock out.
    if "only" in spell:
        attack["target_if"] = [f"target is {type}" for type in spell["only"]]
    if spell.get("adds_modifier"):
        attack["damage"] = plus_damage(attack["damage"], str(_spellcasting(sheet).modifier), 1)
    return attack


def _spellcasting(sheet: CharacterSheet) -> Spellcasting:
    """What is not given follows from what is."""
    creature = sheet.creature
    dc, bonus = creature.spell_dc, creature.spell_bonus
    abilities = sheet.figures("casts_with") or ["int", "wis", "cha"] * bool(sheet.level)
    ability = creature.casts_with or max(abilities, key=sheet.modifier, default=None)
    modifier = creature.modifiers.get(ability or "", 0 if sheet.level else None)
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
