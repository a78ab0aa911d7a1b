"""The monsters of the System Reference Document 5.2.1, as figures and names."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from thwack.engine.fields.names import fold
from thwack.engine.rules.bestiary import Listing

DATA = Path(__file__).with_name("monsters.tsv")
"""A line for each monster: its name, a tab, and its tables as JSON, which is parsed only for those that are used."""


class Monsters:
    def __init__(self, credit: str) -> None:
        self.credit = credit

    @cached_property
    def _lines(self) -> dict[str, tuple[str, str]]:
        lines = (line.partition("\t") for line in DATA.read_text("utf-8").splitlines() if not line.startswith("#"))
        return {fold(name): (name, tables) for name, _, tables in lines}

    def names(self) -> list[str]:
        return [name for name, _ in self._lines.values()]

    def entry(self, name: str) -> tuple[Mapping[str, Any], Mapping[str, Any]] | None:
        import json

        if fold(name) not in self._lines:
            return None
        creature, effects = json.loads(self._lines[fold(name)][1])
        return creature, effects

    def index(self) -> Iterator[Listing]:
        import tomllib

        habitats = tomllib.loads(DATA.with_name("habitats.toml").read_text("utf-8"))
        usual, everywhere = habitats["usual"], habitats["usual"] | habitats["on_request"]
        for name in self.names():
            creature, _ = self.entry(name) or ({}, {})
            figures = {key: creature[key] for key in ("size", "ac", "max_hp", "xp")}
            figures["not_played"] = creature.get("not_played", [])
            met_in = frozenset(place for place, names in everywhere.items() if name.lower() in names)
            yield Listing(
                name, creature["type"], Fraction(creature["cr"]), figures, met_in, bool(met_in & usual.keys())
            )
