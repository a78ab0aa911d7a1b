"""Features to start from: common kinds that suit a game, and the game's own."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from thwack.engine import System, TableOf, spoken
from thwack.engine.turn.feature_words import changes_in_words
from thwack.errors import ThwackError
from thwack.roster import load
from thwack.systems import find_system
from thwack.web.cards import defense_stats


def recipes(system: str, attack: str) -> object:
    """`attack` is one that the creature has, for a feature that makes one."""
    found = find_system(system)
    text = Path(__file__).with_suffix(".toml").read_text("utf-8")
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
