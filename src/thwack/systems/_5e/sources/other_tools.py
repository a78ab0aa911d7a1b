"""Files that Thwack does not read. Each is named for what it is, with what to do instead."""

import re
from typing import Any, NoReturn

from thwack.errors import RosterError

_COPY_IT = "which Thwack does not read. Show the stat block in that tool, copy its text, and import that."
_A_ROSTER = "a Thwack roster already, so it needs no importing. Use it as it is, or `include` it in another."

_BY_TEXT = {
    r"^[> ]*(?:```|~~~) ?statblock|^statblock: ?(?:true|inline)|^stats: ?\[ ?\d+,": (
        f"a note for Obsidian's Fantasy Statblocks, {_COPY_IT}"
    ),
    r"<(?:compendium|pc|monster)\b[^<>]{0,200}>\s*+<\w": f"XML for Fight Club or Game Master 5, {_COPY_IT}",
    r"<root\b[^<>]{0,200}>\s*+<(?:npc|character|reference|library)\b": f"XML for Fantasy Grounds, {_COPY_IT}",
    r"\A\s*+<\?xml(?![^<]*+<(?:!DOCTYPE )?html)": f"XML from another tool, {_COPY_IT}",
    r"\A(?:%PDF-|\{\\rtf)": "a PDF or a word processor's file. Open it, copy the stat block's text, and import that.",
    r"^system ?= ?[\"']": _A_ROSTER,
    r"\A\s*+https?://\S++\s*+\Z": "a link, and Thwack fetches nothing. Copy the stat block's text, and import that.",
    r"\A\"?name\"?[,;\t].{0,300}\b(?:ac|hp|armor class)\b": (
        "a spreadsheet. Use it as a roster, or turn it into one with `thwack convert`."
    ),
}
_BY_KEYS = {
    "system creatures": _A_ROSTER,
    "HP AC Abilities": f"from Improved Initiative, {_COPY_IT}",
    "StatBlock CurrentHP": f"from Improved Initiative, {_COPY_IT}",
    "name ac hp stats": f"from Obsidian's Fantasy Statblocks, {_COPY_IT}",
    "hpText strPoints": f"from Tetra-cube's stat block generator, {_COPY_IT}",
    "flavor stats": f"from CritterDB, {_COPY_IT}",
    "name creatures": f"from CritterDB, {_COPY_IT}",
    "schema_version character": f"from Roll20, {_COPY_IT}",
    "schema_version attribs": f"from Roll20, {_COPY_IT}",
    "type system items": "a Foundry actor, but neither a character nor a monster. Export one of those.",
    "type system effects": "a Foundry item. Export the actor that has it.",
    "success message": "a reply from D&D Beyond with no character in it. Make the character public, and save it again.",
    "success build": "from Pathbuilder, which is for another game.",
}


def refuse_other_text(text: str) -> None:
    for pattern, what in _BY_TEXT.items():
        if re.search(pattern, text, re.M | re.I):
            raise RosterError(f"It is {what}")


def refuse_other_json(first: dict[str, Any]) -> NoReturn:
    """A file is from one tool, so its first entry tells."""
    if any(re.match(r"(?:ImprovedInitiative|Creatures|PersistentCharacters)\.", key) for key in first):
        raise RosterError(f"It is from Improved Initiative, {_COPY_IT}")
    if str(first.get("model")).startswith("api_v2."):
        raise RosterError(
            "It is from the repository of Open5e's version 2, which keeps a creature's actions in other files. "
            "Import what its API gives at /v2/creatures/ instead."
        )
    for keys, what in _BY_KEYS.items():
        if first.keys() >= set(keys.split()):
            raise RosterError(f"It is {what}")
    if "url" in first and first.keys() <= {"index", "name", "url"}:
        raise RosterError("It is an API's list of names, with no figures. Import what it gives for each monster.")
    raise RosterError(
        "It is JSON, but has no creature in a form that Thwack reads: that of Foundry, D&D Beyond, 5etools, "
        "dnd5eapi.co or Open5e. Copy the stat block's text, and import that."
    )
