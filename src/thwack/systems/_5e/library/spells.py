"""Spells by name: which slot each takes, and which higher slots and other forms are worth having ready."""

import re
from collections.abc import Iterator
from math import ceil

from thwack.engine.fields.names import fold
from thwack.errors import FieldError, inside
from thwack.systems._5e.character import Casting
from thwack.systems._5e.data import Fields, joined, read_data
from thwack.systems._5e.kinds import DAMAGE, HIGHEST_SLOT, slot_counter
from thwack.systems._5e.library.casting import Cast, add_cast, add_unplayed
from thwack.systems._5e.library.sheet import CharacterSheet
from thwack.systems._5e.library.spell_list import find_spell, look_up_spell, stronger

CANTRIP_STEPS = (5, 11, 17)
FEATS_GIVE_UP_TO = 2
USUAL_CROWD = 3
ROUNDS_KEPT_UP = 2


def add_spells(sheet: CharacterSheet) -> None:
    slots, casts = _add_slots(sheet), list[Cast]()
    forms = {word: form for trait in sheet.traits for word, form in trait.part("form").items()}
    for name, casting in sheet.spells.items():
        with inside("spells", name):
            casts += _add_spell(sheet, _without_forms(name, forms)[0], casting, slots)
    in_tactics = (re.split(r" again\b| if ", tactic, maxsplit=1)[0] for tactic in sheet.creature.tactics or ())
    named = [_without_forms(name, forms) for name in (*in_tactics, *sheet.spells)]
    for name, cast, slot in (*_named_with_a_slot([name for name, _ in named], casts), *_higher_slots(casts, slots)):
        if slot in slots and not sheet.is_taken(name):
            casts += _add_spell(sheet, name, Casting(spell=cast.title, level=slot, innate=True), slots)
    wanted = [(cast, [word]) for word, form in forms.items() for cast in best_for(form, casts)]
    wanted += [(cast, words) for name, words in named if words for cast in casts if fold(cast.name) == fold(name)]
    for cast, words in wanted:
        for word in words:
            cast = in_form(cast, word, forms[word])
        if not sheet.is_taken(cast.name):
            add_cast(sheet, cast)
            sheet.add_to("short_rest", [cast.name] * any(forms[word].get("rest") for word in words))
    _add_smiting(sheet, casts)


def _without_forms(name: str, forms: Fields) -> tuple[str, list[str]]:
    words = [word for word in name.casefold().split()[1:] if word in forms]
    return " ".join(word for word in name.split() if word.casefold() not in words) if words else name, words


def _add_slots(sheet: CharacterSheet) -> list[int]:
    """Give it a counter for each level of slot that it has, and return those levels."""
    level = sum(ceil(trait.figures["level"] * trait.gives.get("caster", 0)) for trait in sheet.traits)
    own = dict(enumerate(read_data("tables")["slots"][level - 1], 1)) if level else {}
    pact = dict(zip(sheet.figures("pact_level"), sheet.figures("pact_slots"), strict=True))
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

    price: Fields = {key: value for key in ("uses", "recharge", "spends") if (value := getattr(casting, key))}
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

    lowest, caster_level = spell.figures["level"], sheet.creature.caster_level or sheet.level
    steps = (level or lowest) - lowest if lowest else sum(caster_level >= step for step in CANTRIP_STEPS)
    figures = stronger(spell.figures, steps) | ({"targets": casting.targets} if casting.targets else {})
    if sheet.level and "uses" in price and not casting.uses and lowest > max(ceil(sheet.level / 2), FEATS_GIVE_UP_TO):
        figures["by_hand"] = True
        sheet.not_played.append(f"{name}: it is above its level")
    price["cost"] = casting.cost or figures.get("cost", "action")
    add_cast(sheet, cast := Cast(name, spell.title, figures, steps, price, casting.innate))
    if gap := figures.get("not_played"):
        sheet.not_played.append(f"{spell.title}: {gap}")
    return [cast]


def _paid_for(sheet: CharacterSheet, level: int | None, lowest: int, slots: list[int]) -> tuple[int | None, Fields]:
    """The level that it is cast at, and what that spends. With no such slot, it has one use at its lowest level."""
    if not (slots or sheet.level):
        raise FieldError("Give the creature `slots`, or give this spell `uses` or `at_will = true`.")
    if slot := next((slot for slot in slots if (slot == level if level else slot >= lowest)), None):
        return slot, {"spends": {slot_counter(slot): 1}, "slot": slot}
    return level, {"uses": 1} if level in (None, lowest) else {}


def _named_with_a_slot(names: list[str], casts: list[Cast]) -> Iterator[tuple[str, Cast, int]]:
    for name in names:
        spell = look_up_spell(name) if name[-1:].isdigit() else None
        if spell and spell.level and spell.level > (spell.lowest or HIGHEST_SLOT):
            yield from ((name, cast, spell.level) for cast in casts if cast.title == spell.title)


def _higher_slots(casts: list[Cast], slots: list[int]) -> Iterator[tuple[str, Cast, int]]:
    """For each level of slot, the best way to spend it on one foe and on several, and spells that are `ready`."""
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
        chosen += [cast for cast in lower if slot - cast.slot <= cast.figures.get("ready", 0)]
        listed = {cast.title for cast in casts if cast.slot == slot}
        yield from ((f"{cast.title} {slot}", cast, slot) for cast in chosen if cast.title not in listed)


def _add_smiting(sheet: CharacterSheet, casts: list[Cast]) -> None:
    """Features go in order, so the highest smite is put first. A form of its first melee weapon smites unasked."""
    smites = sorted((cast for cast in casts if "smiting" in cast.figures and cast.slot), key=lambda cast: -cast.slot)
    for cast in smites:
        sheet.features[fold(cast.name)] = sheet.features.pop(fold(cast.name))
    if not (smites and (weapon := sheet.melee_weapon)):
        return
    names = [cast.name for cast in smites if cast.name in sheet.attacks]
    sheet.add_attack(f"{weapon} smiting", **sheet.attacks[weapon], smites=names, by_hand=True, innate=True)
    if several := next((name for name in sheet.actions if name.startswith(f"{weapon} x")), None):
        does = [f"{weapon} smiting"] * len(sheet.actions[several]["does"])
        sheet.add_action(f"{several} smiting", does=does, by_hand=True)


# Other forms of a spell, such as `fireball quickened`. A trait gives each as its `form`.


def worth(cast: Cast, slot: int) -> float:
    """A rough figure for its damage with that slot."""
    figures = stronger(cast.figures, slot - cast.slot) if slot > cast.slot else cast.figures
    dice = (formula for formula, _ in DAMAGE.parse(figures.get("damage", 0)).parts)
    mean = sum(one.flat + sum(amount * (sides + 1) / 2 for amount, sides in one.plain or ()) for one in dice)
    times: int = figures.get("beams", 1) * min(figures.get("targets", 1), USUAL_CROWD)
    return mean * times * (ROUNDS_KEPT_UP if "again" in figures else 1)


def best_for(form: Fields, casts: list[Cast]) -> Iterator[Cast]:
    """In each range of slots, the spell that gains most. Every spell in every form would only slow a battle down."""
    for lowest, highest in form.get("slots", [(1, 9)]):
        fitting = [cast for cast in casts if lowest <= cast.slot <= highest and _fits(form, cast)]
        if "damage" in form["has"]:
            yield from sorted(fitting, key=lambda cast: -worth(cast, cast.slot))[:1]
        else:
            yield from sorted(fitting, key=lambda cast: (cast.innate, -cast.slot))[:1]


def _fits(form: Fields, cast: Cast) -> bool:
    has = {*cast.figures, *(f"more {key}" for key in cast.figures.get("more", ()))}
    is_plain = cast.price["cost"] == "action" and has.isdisjoint(("repeats", "by_hand", "with_a_weapon", "when"))
    is_paid_for = bool(cast.slot) == bool(cast.figures["level"]) and not (form.get("no_slot") and cast.steps)
    return is_plain and is_paid_for and has.issuperset(form["has"]) and has.isdisjoint(form.get("lacks", ()))


def in_form(cast: Cast, word: str, form: Fields) -> Cast:
    price = {key: value for key, value in cast.price.items() if key != "slot"} | form.get("price", {})
    price["spends"] = ({} if form.get("no_slot") else cast.price.get("spends", {})) | form.get("spends", {})
    for counter in cast.price.get("spends", {}).keys() & form.get("spends", {}).keys():
        price["spends"][counter] += cast.price["spends"][counter]
    figures = cast.figures | form.get("set", {})
    figures |= {"tags": [*figures.get("tags", ()), word], "targets": figures.get("targets", 1) + form.get("targets", 0)}
    if "range" in figures:
        figures["range"] *= form.get("range_times", 1)
    if "damage" in figures and "damage" in form:
        figures["damage"] = _changed_damage(figures["damage"], form["damage"])
    return cast._replace(name=f"{cast.name} {word}", figures=figures, price=price, innate=True)


def _changed_damage(damage: str, how: str) -> str:
    if how == "maximum":
        return " + ".join(f"{formula.maximum} {type}" for formula, type in DAMAGE.parse(damage).parts)
    if how == "rerolled":
        return re.sub(r"d(\d+)", lambda die: f"{die[0]}ro<={int(die[1]) // 3}", damage, count=1)
    return re.sub("acid|cold|fire|lightning|poison|thunder", how, damage)
