"""Make the fifth-edition bestiary from the monsters of the System Reference Document 5.2.1, as text or Markdown.

python scripts/make_bestiary.py monsters.md
"""

import json
import sys
import textwrap
from importlib import import_module
from typing import Any

import thwack


def effects_named(table: dict[str, Any], defined: dict[str, Any]) -> dict[str, Any]:
    """The effects that a table names, and those that they name in turn."""
    effects: dict[str, Any] = {}
    for value in table.values():
        if isinstance(value, dict):
            effects |= effects_named(value, defined)
        elif isinstance(value, str) and value in defined:
            effects |= effects_named(defined[value], defined) | {value: defined[value]}
    return effects


def main(source: str) -> None:
    imported = thwack.import_stat_blocks(source, system="5e")
    if imported.skipped:
        sys.exit("\n".join(map(str, imported.skipped)))
    lines = textwrap.wrap(imported.roster.system.credit, 120, initial_indent="# ", subsequent_indent="# ")
    lines.append("# Only figures and names are kept. scripts/make_bestiary.py writes this file.")
    for name, creature in sorted(imported.table["creatures"].items()):
        creature.pop("notes", None)  # These hold the document's sentences.
        effects = effects_named(creature, imported.table["effects"])
        lines.append(f"{name}\t{json.dumps([creature, effects], separators=(',', ':'))}")
    data = import_module("thwack.systems._5e.bestiary").DATA
    data.write_text("\n".join(lines) + "\n", "utf-8")
    print(f"Wrote {len(imported.table['creatures'])} monsters to {data}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
