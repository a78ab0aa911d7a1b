"""Telling which tool a file is from, and handing it to the reader of that tool's files."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from thwack.engine.rules.bestiary import MOST_BLOCKS, ReadBlock, check_blocks
from thwack.errors import LimitError, RosterError
from thwack.systems._5e.sources.unread import refuse_other_json, refuse_other_text
from thwack.systems._5e.sources.values import listed, table


def read_source(text: str) -> Iterator[ReadBlock]:
    if re.match(r'\s*+(?:\{\s*+["}]|\[\s*+[{\]])', text):
        creatures = _creatures_in(text)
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
        raise RosterError(f"It starts as JSON does, but is not JSON: {error}.") from None
    if isinstance(content, dict):
        content = next((content[key] for key in ("results", "monsters") if key in content), [content])
    creatures = listed(content)
    refuse_other_json([table(creature) for creature in creatures])
    return creatures


def _read(creature: dict[str, Any], place: str) -> ReadBlock:
    from thwack.systems._5e.sources.apis import api_block
    from thwack.systems._5e.statblocks import read_block

    return read_block(api_block(table(creature.get("fields", creature)), place))
