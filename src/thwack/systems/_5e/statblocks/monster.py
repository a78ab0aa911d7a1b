"""A creature's tables while they are being filled in, with an account of what is left out of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from thwack.engine.fields.kinds import LONGEST_NOTES
from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import LONGEST_NAME
from thwack.systems._5e.data import Fields, read_data
from thwack.systems._5e.statblocks.afflictions import Affliction
from thwack.systems._5e.statblocks.attacks import Reading
from thwack.systems._5e.statblocks.entries import Entry
from thwack.systems._5e.statblocks.rewording import PlainEntry
from thwack.systems._5e.statblocks.vocabulary import cue

BY_HAND = {"by_hand": True}
"""For what only the game master can tell the time for."""


def narrow(attack: Fields, *ways: str) -> None:
    """Have Thwack pick only targets for which one of these holds too."""
    before = attack.get("target_if", [""])
    both = [" and ".join(filter(None, pair)) for pair in product([before] if isinstance(before, str) else before, ways)]
    attack["target_if"] = both if both[1:] else both[0]


@dataclass
class Monster:
    fields: Fields = field(default_factory=dict)
    modifiers: dict[str, int] = field(default_factory=dict)
    spells: dict[str, Fields] = field(default_factory=dict)
    attacks: dict[str, Fields] = field(default_factory=dict)
    actions: dict[str, Fields] = field(default_factory=dict)
    effects: dict[str, Fields] = field(default_factory=dict)
    features: dict[str, Fields] = field(default_factory=dict)
    thrown: dict[str, str] = field(default_factory=dict)
    """The name that each melee attack has when it is made at range."""
    barred: list[str] = field(default_factory=list)
    """The attacks that it cannot make on one whom it has grappled."""
    sources: dict[str, Entry] = field(default_factory=dict)
    """The entry that each attack, action and single spell comes from."""
    used_traits: list[Entry] = field(default_factory=list)
    """Those that are played as part of an attack."""
    colour: list[Entry] = field(default_factory=list)
    """Those that could not change a fight, or that its figures already include."""
    left: dict[Entry, list[str]] = field(default_factory=dict)
    """Each entry that is not played in full, and what is left out of it. If that is empty, all of it is."""

    def add(self, entry: PlainEntry, reading: Reading, suffix: str = "") -> str:
        """Add an attack or action, and return the name that it gets."""
        name = self.free_name(entry, f"{entry.name[:LONGEST_NAME]} {suffix[:LONGEST_NAME]}")
        table = reading.table | entry.limits
        if notes := ", ".join(dict.fromkeys(reading.notes + entry.notes)):
            table["notes"] = notes[:200]
        (self.actions if table.keys() & {"does", "heal", "temp_hp"} else self.attacks)[name] = table
        self.effects |= reading.effects
        self._name_immunity(name, table)
        if "immunity" in table:
            narrow(table, f"not target has {fold(table['immunity'])}")
        self.note_source(name, entry)
        self.barred += reading.bars
        if reading.holds_one:
            again = ["target has my grappled"] * ("bonus" in table and reading.holds_one == "grappled")
            narrow(table, f"not anyone has my {reading.holds_one}", *again)
        if reading.not_played or entry.not_played:
            self.leave(entry.printed, reading.not_played + entry.not_played)
        if reading.needs_game_master or entry.not_played:
            table |= BY_HAND
        return name

    def add_feature(self, name: str, feature: Fields, attacks: Sequence[str] = ()) -> bool:
        """With `attacks`, it is for those alone. Returns False if it makes an attack that the creature lacks."""
        feature = dict(feature)
        if "does" in feature:
            own = {attack.rstrip("s"): attack for attack in self.attacks}
            feature["does"] = [own.get(attack.rstrip("s")) for attack in feature["does"]]
            if not all(feature["does"]):
                return False
        if attacks:
            ways = [" and ".join(filter(None, (fold(attack), feature.get("if")))) for attack in attacks]
            feature["if"] = ways if ways[1:] else ways[0]
        if "grants" in feature:
            granted = Affliction.of(feature["grants"])
            feature["grants"] = granted.name
            self.effects |= granted.effects()
        name = name[:LONGEST_NAME]
        # Under the name of one of the game's own features, it would keep any field of that which it does not give.
        is_safe = feature.keys() >= read_data("features").get(fold(name), {}).keys()
        while not is_safe or self.has(name) or fold(name) in map(fold, self.features):
            name, is_safe = f"{name} trait", True
        self._name_immunity(name, feature.get("attack", {}))
        self.features[name] = feature
        return True

    def _name_immunity(self, name: str, attack: Fields) -> None:
        """Until now, its `immunity` has only said when that comes."""
        for table in (attack, attack.get("rider", {})):
            if when := table.get("immunity"):
                immune = table["immunity"] = f"immune to {name[:LONGEST_NAME]}"
                self.effects[immune] = {"ends_at_long_rest": True}
                if "effect ends" in when and (effect := self.effects.get(table.get("inflicts", ""))):
                    table["inflicts"] = f"{table['inflicts'][:50]} by {name[:40]}"
                    self.effects[table["inflicts"]] = effect | {"leaves": immune}

    def note_source(self, name: str, entry: PlainEntry) -> None:
        self.sources[name], entry.played_as = entry.printed, entry.played_as or name
        if entry.short_rest:
            self.fields.setdefault("short_rest", []).append(name)

    @property
    def usable(self) -> dict[str, Fields]:
        return self.attacks | self.actions | self.spells

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.usable)

    def free_name(self, entry: PlainEntry, wanted: str) -> str:
        name = base = " ".join(wanted.replace(":", " ").split())
        if self.has(name) and entry.section in ("bonus", "legendary"):
            name = base = f"{entry.section} {name}"
        copies = 1
        while self.has(name):
            copies += 1
            name = f"{base} {copies}"
        return name

    def leave(self, entry: Entry, gaps: Sequence[str] = ()) -> None:
        self.left.setdefault(entry, []).extend(gaps)

    def leave_text(self, label: str, text: str, *gaps: str) -> None:
        """For what is not an entry, such as a line of the header."""
        self.leave(Entry("other", label, text), gaps)

    def creature(self) -> Fields:
        names = [
            entry.name[:LONGEST_NAME] + (f" ({'; '.join(list(dict.fromkeys(gaps))[:4])})" if gaps else "")
            for entry, gaps in sorted(self.left.items(), key=lambda left: not cue("matters_most").search(left[0].text))
        ]
        notes = "\n".join(f"{entry.title}. {entry.text}" for entry in (*self.left, *self.colour))
        tables = {
            "not_played": list(dict.fromkeys(names)),
            "notes": notes if len(notes) <= LONGEST_NOTES else notes[: LONGEST_NOTES - 1] + "…",
            "spells": self.spells if any(self.spells.values()) else list(self.spells),
            "features": self.features,
            "attacks": self.attacks,
            "actions": self.actions,
        }
        return self.fields | {key: value for key, value in tables.items() if value}
