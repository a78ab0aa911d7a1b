"""Adding an attack to a creature, with the other cases that are printed as part of it: thrown, two-handed, charging."""

import re
from dataclasses import replace

from thwack.systems._5e.data import Fields
from thwack.systems._5e.kinds import SIZES
from thwack.systems._5e.statblocks.attacks import attack_roll, read_attack, read_healing
from thwack.systems._5e.statblocks.entries import Entry
from thwack.systems._5e.statblocks.monster import BY_HAND, Monster
from thwack.systems._5e.statblocks.rewording import PlainEntry
from thwack.systems._5e.statblocks.vocabulary import cue, meaning_of, pattern

THROWN = "at range"
MOST_CASES = 4

_OTHER_DAMAGE = pattern(
    r"($DAMAGE)(?: in melee| (?:if |when )?(?:used |wielded )?(?:one-handed|(?:with|in) one hand))?"
    r"(?:,? (or|plus)|,| \((or)) ($DAMAGE|$AMOUNT) ((?:if|when|while|with|in|against) [^,.;()]{1,80}?|at range"
    r"|(?:used |wielded )?two-handed|(?:used|wielded|held|using it|wielding it) (?:with|in) (?:two|both) hands[a-z ]*?)"
    r"(?(3)\))(?=,|\.|$| plus| and)"
)
_OTHER_TYPE = pattern(
    r"($AMOUNT) ($DAMAGE_TYPE)((?:, $DAMAGE_TYPE){0,4},? or $DAMAGE_TYPE) damage(?: \([\w' ]{1,40} choice\))?"
)
_CHARGE = pattern(
    r"if (?:(target is [^,.]{1,60}) and )?$MOVED (?:immediately )?before the (?:hit|attack),? ([^.]{1,250})\.?"
)
_CHARGE_TRAIT = pattern(
    r"if $MOVED,? and (?:then )?hits (?:it |target )?with (?:an? |its )?([\w ]{1,30}?)(?: attack)? "
    r"(?:on|in|during) the same turn,? (.*)"
)


def add_attack(monster: Monster, entry: PlainEntry, traits: list[PlainEntry]) -> bool:
    """Add an entry that harms or heals by itself. One with an attack roll is an action even under no heading."""
    if cue("uses_other_attacks").match(entry.text) and not attack_roll(entry.text):
        return False
    if not (entry.is_used_in_turn or (entry in traits and re.match(r"(?:melee|ranged) [\w ]{0,25}attack", entry.text))):
        return False
    text, changes = _without_other_cases(entry.text)
    if charge := _CHARGE.search(text):
        text = text.replace(charge[0], "", 1)
    reading = read_attack(text) or read_healing(text)
    if reading is None:
        return False
    cases = [(case, read_attack(text.replace(old, new, 1))) for case, old, new in changes]
    names = [name := monster.add(entry, reading)]
    thrown = next((other for case, other in cases if case.get("choice") == THROWN), None) or reading
    if thrown.at_range:
        monster.thrown[name] = monster.add(entry, replace(thrown, table=thrown.at_range), THROWN)
        names.append(monster.thrown[name])
    for word, feature in reading.features.items():
        if not monster.add_feature(f"{name} {word}", feature, names):
            monster.leave(entry.printed, ["a further attack"])
    for case, other in cases:
        if case.get("choice") == THROWN:
            continue
        if other and "choice" in case:  # Nothing is lost by leaving it to the game master.
            monster.add(entry, replace(other, table=other.table | BY_HAND), case["choice"])
        elif other and case and other.table.get("damage") != reading.table.get("damage"):
            feature = case["feature"] | {"set": {"attack.damage": other.table["damage"]}}
            monster.add_feature(f"{name} {case['note']}", feature, names)
        else:
            monster.leave(entry.printed, ["other damage"])
    if charge:
        kind, feet, harm = charge.groups()
        _add_charge(monster, name, int(feet), f"if {kind}, {harm}" if kind else harm, entry.printed)
    for trait in traits if "bonus" in reading.table else ():
        if (charge := _CHARGE_TRAIT.fullmatch(trait.text)) and charge[2].rstrip("s") in name:
            _add_charge(monster, name, int(charge[1]), charge[3], trait.printed)
            monster.used_traits.append(trait.printed)
    return True


def _without_other_cases(text: str) -> tuple[str, list[tuple[Fields, str, str]]]:
    """The text of the ordinary case. For each other, its meaning, a phrase of that text, and what replaces it."""
    changes: list[tuple[Fields, str, str]] = []
    while len(changes) < MOST_CASES and (found := _OTHER_DAMAGE.search(text)):
        usual, link, _, other, case = found.groups()
        text = text.replace(found[0], usual, 1)
        other += pattern("$AMOUNT").sub("", usual, count=1) if pattern("$AMOUNT").fullmatch(other) else ""
        changes.append((meaning_of("case", case) or {}, usual, f"{usual} plus {other}" if link == "plus" else other))
    if found := _OTHER_TYPE.search(text):
        usual = f"{found[1]} {found[2]} damage"
        text = text.replace(found[0], usual, 1)
        changes += [
            ({"choice": kind}, usual, f"{found[1]} {kind} damage") for kind in pattern("$DAMAGE_TYPE").findall(found[3])
        ]
    return text, changes


def _add_charge(monster: Monster, name: str, feet: int, harm: str, printed: Entry) -> None:
    own_type = pattern("$DAMAGE_TYPE").findall(monster.attacks[name].get("damage", ""))[:1]
    harm = re.sub(r"(?<=[\d)]) damage", f" {''.join(own_type)} damage", harm) if own_type else harm
    reading = read_attack(f"melee attack roll: +0. hit: {harm}")
    if reading is None or reading.not_played:
        monster.leave(printed, reading.not_played if reading else ["charge"])
    if reading is None:
        return
    more = reading.table
    feature: Fields = {"when": "hits", "if": f"moved >= {feet}", "once": "turn", "optional": True}
    too_large = SIZES[SIZES.index(more.get("up_to_size", SIZES[-1])) + 1 :]
    feature["if"] += "".join(f" and not target is {size}" for size in too_large)
    feature |= {"add": {"attack.damage": more["damage"]}} if "damage" in more else {}
    feature |= {"set": {"attack.pushes": more["pushes"]}} if "pushes" in more else {}
    feature |= {"inflicts": more["inflicts"]} if "inflicts" in more else {}
    feature |= {"attack": more["rider"]} if "rider" in more else {}
    feature |= next(({"does": one["does"]} for one in reading.features.values() if "does" in one), {})
    monster.effects |= reading.effects
    if not monster.add_feature(f"{name} charge", feature, [name]):
        monster.leave(printed, ["charge"])
