"""What the editor starts from: monsters of a bestiary or of pasted stat blocks, and recipes for features."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from thwack.engine import System, TableOf, spoken
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import Bestiary, Listing
from thwack.engine.turn.feature_words import changes_in_words
from thwack.errors import RosterError, ThwackError
from thwack.roster import load
from thwack.roster.bestiary import find_monsters
from thwack.roster.importing import import_stat_blocks
from thwack.simulation.copies import singular, split_count
from thwack.systems import find_system, system_with
from thwack.web.cards import defense_stats

MOST_SHOWN = 60


def searched(system: str, search: str) -> object:
    bestiary = system_with("bestiary", "bestiary", system).bestiary
    assert bestiary
    name, copies = split_count(search.strip()) or (search, None)
    if fold(name) in {fold(one.type) for one in bestiary.index()}:  # In `2 undead` the number is a challenge.
        name, copies = search, None
    found = _matching(bestiary, singular(name, bestiary.names()))
    monsters = [_described(one.name, {"type": one.type, "cr": one.challenge, **one.figures}) for one in found]
    shown, more = monsters[:MOST_SHOWN], len(monsters[MOST_SHOWN:])
    return {"monsters": shown, "more": more, "copies": copies, "credit": bestiary.credit}


def _matching(bestiary: Bestiary, search: str) -> list[Listing]:
    """A word such as `giant` may be a type or part of a name, so it finds both. The very name comes first."""
    words = [word for word in search.split() if fold(word) not in ("cr", "challenge")]
    challenge = next((word for word in words if re.fullmatch(r"[\d/.+-]+", word)), None)
    words = [word for word in words if word != challenge]
    types = {fold(one.type) for one in bestiary.index()}.intersection(map(fold, words))
    found: dict[str, Listing] = {}
    for of_types in ((), types):
        with suppress(RosterError):  # Half a word is no mistake while it is being typed.
            name = " ".join(word for word in words if fold(word) not in of_types)
            found |= {one.name: one for one in find_monsters(bestiary, name, [*of_types], challenge)}
    return sorted(found.values(), key=lambda one: fold(one.name) != fold(search))


def pasted(system: str, text: str) -> object:
    read = import_stat_blocks(text=text, system=system)
    return {
        "roster": read.table,
        "monsters": [_described(name, fields) for name, fields in read.table["creatures"].items()],
        "skipped": [f"Skipped {one.name or one.place}: {one.problem}" for one in read.skipped],
    }


def _described(name: str, fields: Mapping[str, Any]) -> dict[str, object]:
    wordings = {"type": "{}", "cr": "challenge {}", "ac": "AC {}", "max_hp": "{} HP"}
    about = [wording.format(fields[key]) for key, wording in wordings.items() if key in fields]
    return {"name": name, "about": " · ".join(about), "not_played": fields.get("not_played", [])}


def recipes(system: str, attack: str) -> object:
    """`attack` is one that the creature has, for a feature that makes one."""
    found = find_system(system)
    text = Path(__file__).with_name("recipes.toml").read_text("utf-8")
    text = text.replace("DEFENSE =", f"{_defense(found)} =").replace('"ATTACK"', json.dumps(attack, ensure_ascii=False))
    common = []
    for name, recipe in tomllib.loads(text).items():
        with suppress(ThwackError):  # This game lacks its moment or its stat.
            load({"system": found.name, "features": {name: recipe["feature"]}})
            common.append({"name": name, **recipe})
    own = [
        {"name": name, "about": _about(found, name), "feature": feature}
        for name, feature in found.features_as_written.items()
    ]
    return {"common": common, "own": own}


def _about(system: System, name: str) -> str:
    """Its rule if it has one, or else its notes, or else what it changes."""
    effect, rules = system.feature_named(name), {rule.id.partition(".")[2]: rule.text for rule in system.rules}
    assert effect
    notes = re.sub(r"See the rule \w+\.(\w+)\.", lambda cited: rules.get(cited[1], ""), effect.notes)
    return rules.get(name) or notes or spoken(", ".join(changes_in_words(effect)))


def _defense(system: System) -> str:
    name = next(iter(defense_stats(system.creature)), "none")
    kind = system.creature.fields[name].kind if name in system.creature.fields else None
    entries = kind.schema().get("propertyNames", {}).get("enum") if isinstance(kind, TableOf) else None
    return f"{name}.{entries[0]}" if entries else name
