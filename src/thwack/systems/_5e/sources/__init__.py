"""Telling which tool a file is from, and handing it to the reader of that tool's files."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from thwack.engine.rules.bestiary import MOST_BLOCKS, ReadBlock, check_blocks
from thwack.errors import LimitError, RosterError, ThwackError
from thwack.systems._5e.sources.beyond import beyond_character
from thwack.systems._5e.sources.foundry_actor import Actor
from thwack.systems._5e.sources.foundry_character import foundry_character
from thwack.systems._5e.sources.other_tools import refuse_other_json, refuse_other_text
from thwack.systems._5e.sources.values import table, words

_JSON_START = re.compile(r'(?:\s*+(?:```|//).*+)*+\s*+(?=\{\s*+["}]|\[\s*+[{\]])')
"""It may be pasted with a code fence round it, or a comment above it."""


def read_source(text: str) -> Iterator[ReadBlock]:
    if not text.strip():
        raise RosterError("It is empty.")
    if start := _JSON_START.match(text):
        creatures = _creatures_in(text[start.end() :].rstrip().removesuffix("```"))
        check_blocks(len(creatures))
        return (_read(table(creature), f"entry {number}") for number, creature in enumerate(creatures, 1))
    refuse_other_text(text)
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
    except ValueError as error:
        raise RosterError(
            f"It starts as JSON does, but is not JSON: {error}. If it was cut short, save it again."
        ) from None
    if isinstance(content, dict):
        content = next((content[key] for key in ("results", "monsters", "monster") if key in content), [content])
    creatures = content if isinstance(content, list) else []
    if not any(map(_tool_of, map(table, creatures))):
        refuse_other_json(table(creatures[0]) if creatures else {})
    return creatures


def _tool_of(creature: dict[str, Any]) -> str:
    if "items" in creature and creature.keys() & {"system", "data"} and creature.get("type") in ("character", "npc"):
        return "foundry"
    if "baseHitPoints" in _unwrapped(creature):
        return "beyond"
    if "_copy" in creature or (isinstance(creature.get("hp"), dict) and "ac" in creature and "str" in creature):
        return "5etools"
    has_figures = _unwrapped(creature).keys() & {"armor_class", "hit_points"}
    return "api" if has_figures and not str(creature.get("model")).startswith("api_v2.") else ""


def _unwrapped(creature: dict[str, Any]) -> dict[str, Any]:
    return next((creature[key] for key in ("fields", "data", "character") if table(creature.get(key))), creature)


def _read(creature: dict[str, Any], place: str) -> ReadBlock:
    try:
        return _read_from(_tool_of(creature), creature, place)
    except ThwackError as error:
        return ReadBlock(words(creature.get("name"))[:70].lower(), place, problem=str(error))


def _read_from(tool: str, creature: dict[str, Any], place: str) -> ReadBlock:
    if tool == "beyond":
        return beyond_character(_unwrapped(creature)).read(place)
    if tool == "foundry" and creature["type"] == "character":
        return foundry_character(Actor(creature)).read(place)
    from thwack.systems._5e.sources.apis import api_block
    from thwack.systems._5e.sources.fivetools import fivetools_block
    from thwack.systems._5e.sources.foundry_monster import foundry_block
    from thwack.systems._5e.statblocks import read_block

    if tool == "foundry":
        return read_block(foundry_block(Actor(creature), place))
    return read_block(fivetools_block(creature, place) if tool == "5etools" else api_block(_unwrapped(creature), place))
