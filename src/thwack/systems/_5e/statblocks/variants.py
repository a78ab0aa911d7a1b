"""Attacks that are printed as one but deal different harm in different cases, as one plain text for each case."""

import re
from typing import NamedTuple

from thwack.systems._5e.statblocks.vocabulary import AMOUNT, DAMAGE, DAMAGE_TYPE

CHARGE, THROWN = "charge", "at range"


class Variant(NamedTuple):
    case: str
    """The words that say when it holds, or a name for one of the cases below."""
    text: str
    is_a_choice: bool = False
    """Whether the monster is free not to use it, so that nothing is lost by leaving it out of a simulation."""


_MOVED = (
    r"(?:self|it) move[sd] (?:at least )?(?P<feet>\d+)\+? ft(?: ?\+| or more)? (?:straight |directly "
    r"|in a straight line )?towards? "
    r"(?:it|target|a creature)"
)
_CHOICES = {
    r"(?:if |when )?(?:used|wielded|held|using it|wielding it) (?:with|in) (?:two|both) hands(?: to make a melee "
    r"attack| in melee)?"
    r"|with two hands|(?:if |when )?(?:used |wielded )?two-handed": "two-handed",
    r"at range|(?:if|when) thrown": THROWN,
}
_USUAL_CASE = r"(?: in melee| (?:if |when )?(?:used |wielded )?(?:one-handed|(?:with|in) one hand))?"
_OTHER_DAMAGE = re.compile(
    rf"({DAMAGE}){_USUAL_CASE}(?:,? (or|plus)|,| \((or)) ({DAMAGE}|{AMOUNT}) "
    rf"({'|'.join(_CHOICES)}|(?:if|when|while|with|in|against) [^,.;()]{{1,80}}?)(?(3)\))(?=,|\.|$| plus| and)"
)
_OTHER_TYPE = re.compile(
    rf"({AMOUNT}) ({DAMAGE_TYPE})((?:, {DAMAGE_TYPE}){{0,4}},? or {DAMAGE_TYPE}) damage(?: \([\w' ]{{1,40}} choice\))?"
)
_CHARGE = re.compile(
    rf"if (?:(?P<kind>target is [^,.]{{1,60}}) and )?{_MOVED} (?:immediately )?before the (?:hit|attack),? "
    r"(?P<harm>[^.]{1,250})\.?"
)
_CHARGE_INSTEAD = re.compile(rf"if {_MOVED} immediately before the hit")
_CHARGE_TRAIT = re.compile(
    rf"if {_MOVED},? and (?:then )?hits (?:it |target )?with (?:an? |its )?(?P<attack>[\w ]{{1,30}}?)(?: attack)? "
    r"(?:on|in|during) the same turn,? (?P<harm>.*)"
)


class Charge(NamedTuple):
    feet: int
    harm: str
    """What it adds to a hit."""


def split_variants(text: str) -> tuple[str, list[Variant], Charge | None]:
    """The text of the ordinary case, and the others."""
    changes: list[tuple[str, bool, str, str]] = []  # Each with a phrase of the ordinary text, and what replaces that.
    while (found := _OTHER_DAMAGE.search(text)) and len(changes) < 4:
        text = text.replace(found[0], found[1], 1)
        other = found[4] + (re.sub(AMOUNT, "", found[1], count=1) if re.fullmatch(AMOUNT, found[4]) else "")
        choice = next((name for pattern, name in _CHOICES.items() if re.fullmatch(pattern, found[5])), "")
        other = f"{found[1]} plus {other}" if found[2] == "plus" else other
        changes.append((choice or found[5], bool(choice), found[1], other))
    if found := _OTHER_TYPE.search(text):
        first = f"{found[1]} {found[2]} damage"
        text = text.replace(found[0], first, 1)
        changes += [(kind, True, first, f"{found[1]} {kind} damage") for kind in re.findall(DAMAGE_TYPE, found[3])]
    charge = None
    if found := _CHARGE.search(text):
        text = text.replace(found[0], "", 1)
        charge = Charge(int(found["feet"]), f"if {found['kind']}, {found['harm']}" if found["kind"] else found["harm"])
    return text, [Variant(case, text.replace(old, new, 1), choice) for case, choice, old, new in changes], charge


def feet_charged(case: str) -> int:
    found = _CHARGE_INSTEAD.fullmatch(case)
    return int(found["feet"]) if found else 0


def charge_from_trait(trait: str, attack: str) -> Charge | None:
    """What a trait such as Charge or Pounce adds to an attack, if this is one that names it."""
    found = _CHARGE_TRAIT.fullmatch(trait)
    return Charge(int(found["feet"]), found["harm"]) if found and found["attack"].rstrip("s") in attack else None
