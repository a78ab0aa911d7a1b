"""Other forms of a caster's spells, such as `fireball quickened`. A trait gives each as its `form`."""

import re
from collections.abc import Iterator

from thwack.engine import parse_formula
from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import DAMAGE
from thwack.systems._5e.library.casting import Cast
from thwack.systems._5e.library.spell_list import stronger

USUAL_CROWD = 3
ROUNDS_KEPT_UP = 2


def worth(cast: Cast, slot: int) -> float:
    """A rough figure for its damage with that slot."""
    figures = stronger(cast.figures, slot - cast.slot) if slot > cast.slot else cast.figures
    dice = (parse_formula(str(formula)) for formula, _ in DAMAGE.parse(figures.get("damage", 0)).parts)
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
