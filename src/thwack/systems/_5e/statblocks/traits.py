"""Traits and reactions, as a creature's fields or as its features."""

import re

from thwack.systems._5e.kinds import DAMAGE_TYPES
from thwack.systems._5e.statblocks.attacks import Reading, read_attack
from thwack.systems._5e.statblocks.header import read_defences
from thwack.systems._5e.statblocks.monster import Monster
from thwack.systems._5e.statblocks.rewording import PlainEntry
from thwack.systems._5e.statblocks.vocabulary import meaning_of, pattern, phrases_at, rewritten, sentences

_SECOND_TRIGGER = re.compile(r"\. (?=a creature that (?:touches|hits) self)")
_DEFENCE = re.compile(r"(?:in addition, )?(?:self|it) is (immune|resistant) to (.*)")


def add_trait(monster: Monster, entry: PlainEntry) -> bool:
    """Returns whether the entry is a trait or reaction that is understood, at least in part."""
    reading = _read(entry.text.rstrip(". ")) if entry.section != "legendary" else None
    if reading and not (reading.table or reading.features or reading.not_played):
        monster.colour.append(entry.printed)
        return True
    if reading is None or entry.not_played or any("form" in note for note in entry.notes):
        return False
    if features := reading.features:
        # One that always holds cannot have a cost or a limit.
        if entry.section == "action" or (entry.limits and not all("when" in one for one in features.values())):
            return False
        monster.effects |= reading.effects
        if not all(
            monster.add_feature(f"{entry.name} {word}".strip(), features[word] | entry.limits) for word in features
        ):
            return False
    elif "legendary_resistance" in reading.table and "uses" in entry.limits:
        reading.table["legendary_resistance"] = entry.limits["uses"]
    elif "legendary_resistance" in reading.table or entry.runs_out:
        return False
    for key, value in reading.table.items():
        if key == "magical":  # That is a field of its attacks.
            for attack in monster.attacks.values():
                attack |= {key: value} if "bonus" in attack else {}
        else:
            monster.fields[key] = (
                list(dict.fromkeys(monster.fields.get(key, []) + value)) if isinstance(value, list) else value
            )
    if reading.not_played:
        monster.leave(entry.printed, reading.not_played)
    return True


def _read(text: str) -> Reading | None:
    for meaning, found in phrases_at("trait", text, before=r"$|\.|(?<=,) and"):
        reading = Reading({}, features={"": meaning["feature"]} if "feature" in meaning else {})
        later = (
            meaning_of(meaning["then"], one) if "then" in meaning else None for one in sentences(text[found.end() :])
        )
        for said in (meaning, *(one or {"not_played": "other effects"} for one in later)):
            reading.table |= said.get("creature", {})
            reading.not_played += [said["not_played"]] if "not_played" in said else []
            if types := pattern("$DAMAGE_TYPE").findall(said.get("stopped_by", "")):
                reading.table["regeneration_stopped_by"] = types
        return reading
    return _defences(text) or _triggered(text)


def _triggered(text: str) -> Reading | None:
    """Auras, death bursts and what hurts those who hit it. One trait may have several."""
    reading = Reading({})
    for piece in _SECOND_TRIGGER.split(rewritten("trigger", text)):
        meaning, found = next(phrases_at("trigger", piece, before=""), ({}, None))
        if not found:
            reading.not_played.append("other effects")
            continue
        feature, piece = meaning["feature"], meaning.get("means", "") + piece[found.end() :]
        if "when" not in feature:  # An aura comes before its victim's turn, and not as that starts.
            piece = piece.replace("until the start of its next turn", "until the end of its next turn")
        attack = read_attack(piece)
        if attack is None or attack.needs_game_master or (feature.get("aura") and "shape" not in attack.table):
            reading.not_played.append("other effects")
            continue
        if feature.get("aura"):
            feature["aura"] = int(attack.table.pop("shape").split()[1])
            attack.table.setdefault("spares_allies", False)
        reading.features["again" * len(reading.features)] = feature | {"attack": attack.table}
        reading.effects |= attack.effects
        reading.not_played += attack.not_played
    return reading if reading.features else None


def _defences(text: str) -> Reading | None:
    """For books that give resistances and immunities as a trait."""
    fields: dict[str, list[str]] = {}
    for clause in re.split(r"\. |,? and (?=it is )", text):
        found = _DEFENCE.fullmatch(clause)
        entries, unread = read_defences(found[2]) if found else ([], [clause])
        key = "immune" if found and found[1] == "immune" else "resists"
        if unread or (key == "resists" and not all(entry.split()[0] in DAMAGE_TYPES for entry in entries)):
            return None
        fields.setdefault(key, []).extend(entries)
    return Reading(fields)
