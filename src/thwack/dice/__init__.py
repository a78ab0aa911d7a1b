"""Dice notation: single rolls, rolls in bulk and exact odds, all from one syntax tree."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thwack.dice.bulk import roll_many
    from thwack.dice.distribution import Distribution, odds
    from thwack.dice.rolling import Roll, roll, rolls

__all__ = ["Distribution", "Roll", "odds", "roll", "roll_many", "rolls"]

# Imported on first use: a single roll needs neither NumPy nor FLINT.
_HOMES = {
    "Distribution": "distribution",
    "Roll": "rolling",
    "odds": "distribution",
    "roll": "rolling",
    "roll_many": "bulk",
    "rolls": "rolling",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'thwack.dice' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"thwack.dice.{_HOMES[name]}"), name)
        return value
