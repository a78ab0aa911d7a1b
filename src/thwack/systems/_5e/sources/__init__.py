"""Telling which tool a file is from, and handing it to the reader of that tool's files."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from thwack.engine.rules.bestiary import MOST_BLOCKS, ReadBlock, check_blocks
from thwack.errors import LimitError, RosterError, ThwackError
from thwack.systems._5e.data import Fields
from thwack.systems._5e.sources.beyond import BeyondSheet
from thwack.systems._5e.sources.foundry_actor import Actor
from thwack.systems._5e.sources.foundry_character import foundry_character
from thwack.systems._5e.sources.json_values import TOOLS, table, words

_JSON_START = re.compile(r'(?:\s*+(?:```|//).*+)*+\s*+(?=\{\s*+["}]|\[\s*+[{\]])')
"""It may be pasted with a code fence round it, or a comment above it."""
_COPY_IT = "which Thwack does not read. Show the stat block in that tool, copy its text, and import that."
_UNKNOWN_JSON = (
    "JSON, but has no creature in a form that Thwack reads: that of Foundry, D&D Beyond, 5etools, dnd5eapi.co or "
    "Open5e. Copy the stat block's text, and import that."
)


def read_source(text: str) -> Iterator[ReadBlock]:
    if not text.strip():
        raise RosterError("It is empty.")
    if start := _JSON_START.match(text):
        creatures = _creatures_in(text[start.end() :].rstrip().removesuffix("```"))
        check_blocks(len(creatures))
        return (_read(table(creature), f"entry {number}") for number, creature in enumerate(creatures, 1))
    for refused in TOOLS["refused"]:
        if "text" in refused and re.search(refused["text"], text, re.M | re.I):
            raise _refusal(**refused)
    # The reader of stat blocks is imported only where it is needed, since its patterns are slow to compile.
    from thwack.systems._5e.statblocks import read_block
    from thwack.systems._5e.statblocks.layout import find_blocks

    blocks = list(islice(find_blocks(text), MOST_BLOCKS + 1))
    check_blocks(len(blocks))  # Finding them is much quicker than reading them.
    if not blocks:
        raise RosterError("It has no stat block: nothing in it has an armor class and hit points.")
    return map(read_block, blocks)


def _creatures_in(text: str) -> list[Any]:
    """A file holds one creature, a list of them, or a table with such a list."""
    try:
        content = json.loads(text)
    except RecursionError:
        raise LimitError("Its JSON is nested far more deeply than any stat block.") from None
    except json.JSONDecodeError as error:
        raise RosterError(
            f"It starts as JSON does, but is not JSON: {error}. If it was cut short, save it again."
        ) from None
    except ValueError:  # Python reads no number of thousands of digits.
        raise LimitError("Its JSON has a number far longer than any in a stat block.") from None
    if isinstance(content, dict):
        content = next((content[key] for key in ("results", "monsters", "monster") if key in content), [content])
    creatures = content if isinstance(content, list) else []
    if not any(map(_tool_of, map(table, creatures))):
        raise _refusal(**_other_json(table(creatures[0]) if creatures else {}))
    return creatures


def _other_json(first: Fields) -> Fields:
    """A file is from one tool, so its first entry tells."""
    if any(re.match(r"(?:ImprovedInitiative|Creatures|PersistentCharacters)\.", key) for key in first):
        return {"tool": "from Improved Initiative"}
    if str(first.get("model")).startswith("api_v2."):
        return {
            "what": "from the repository of Open5e's version 2, which keeps a creature's actions in other files. "
            "Import what its API gives at /v2/creatures/ instead."
        }
    if "url" in first and first.keys() <= {"index", "name", "url"}:
        return {"what": "an API's list of names, with no figures. Import what it gives for each monster."}
    known = (refused for refused in TOOLS["refused"] if "keys" in refused and first.keys() >= {*refused["keys"]})
    return next(known, {"what": _UNKNOWN_JSON})


def _refusal(tool: str = "", what: str = "", **_: object) -> RosterError:
    return RosterError(f"It is {what or f'{tool}, {_COPY_IT}'}")


def _tool_of(creature: Fields) -> str:
    if "items" in creature and creature.keys() & {"system", "data"} and creature.get("type") in ("character", "npc"):
        return "foundry"
    if "baseHitPoints" in _unwrapped(creature):
        return "beyond"
    if "_copy" in creature or (isinstance(creature.get("hp"), dict) and "ac" in creature and "str" in creature):
        return "5etools"
    has_figures = _unwrapped(creature).keys() & {"armor_class", "hit_points"}
    return "api" if has_figures and not str(creature.get("model")).startswith("api_v2.") else ""


def _unwrapped(creature: Fields) -> Fields:
    return next((creature[key] for key in ("fields", "data", "character") if table(creature.get(key))), creature)


def _read(creature: Fields, place: str) -> ReadBlock:
    tool = _tool_of(creature)
    try:
        if tool == "beyond":
            return BeyondSheet(_unwrapped(creature)).character().read(place)
        if tool == "foundry" and creature["type"] == "character":
            return foundry_character(Actor(creature)).read(place)
        from thwack.systems._5e.sources.foundry_monster import foundry_block
        from thwack.systems._5e.sources.monsters import monster_block
        from thwack.systems._5e.statblocks import read_block

        return read_block(
            foundry_block(Actor(creature), place) if tool == "foundry" else monster_block(_unwrapped(creature), place)
        )
    except ThwackError as error:
        return ReadBlock(words(creature.get("name"))[:70].lower(), place, problem=str(error))
