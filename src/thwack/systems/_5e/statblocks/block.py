"""A stat block cut into its parts, whatever layout or API it came in."""

import re
from dataclasses import dataclass, field
from typing import Literal

from thwack.errors import LimitError

MOST_ENTRIES = 100

Section = Literal["trait", "action", "bonus", "reaction", "legendary", "other"]
"""`other` holds lair, mythic and villain actions and the like, which are never played."""


@dataclass(eq=False)
class Entry:
    """One named paragraph. The `title` keeps what follows in brackets, as in `Fire Breath (Recharge 5-6)`."""

    section: Section
    title: str
    text: str

    def __post_init__(self) -> None:
        if self.title.startswith("Variant:"):
            self.section = "other"

    @property
    def name(self) -> str:
        return re.split(r"[(\[]| (?=\d ?/ ?\w|Recharges? (?:\d|after))", self.title)[0].strip(" ,-") or "Unnamed"


@dataclass
class StatBlock:
    name: str
    place: str
    """Where it is in its file, for messages."""
    header: dict[str, str] = field(default_factory=dict)
    """The text after each label, by its key in `wording.toml`, with `kind` and `abilities` besides."""
    entries: list[Entry] = field(default_factory=list)
    loose_text: dict[Section, str] = field(default_factory=dict)
    """What each section says outside any entry, such as how many legendary actions there are."""


def check_entries(number: int) -> None:
    if number > MOST_ENTRIES:
        raise LimitError(f"It has more than the limit of {MOST_ENTRIES} traits and actions.")
