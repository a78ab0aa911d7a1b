"""Features to start from: common kinds that suit a game, and the game's own."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from thwack.engine import System, TableOf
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
    own = [_own(name, feature) for name, feature in found.features_as_written.items()]
    return {"common": common, "own": own}


def _own(name: str, feature: Any) -> dict[str, object]:
    return {"name": name, "about": feature.get("notes", ""), "feature": feature}


def _defense(system: System) -> str:
    name = next(iter(defense_stats(system.creature)), "none")
    kind = system.creature.fields[name].kind if name in system.creature.fields else None
    entries = kind.schema().get("propertyNames", {}).get("enum") if isinstance(kind, TableOf) else None
    return f"{name}.{entries[0]}" if entries else name
