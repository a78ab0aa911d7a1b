"""Thwack: explained attacks, tracked fights and exact odds for tabletop role-playing games."""

from importlib import import_module
from typing import TYPE_CHECKING

from thwack.errors import DiceError, FightError, LimitError, NotationError, RosterError, RuleError, ThwackError

if TYPE_CHECKING:
    from thwack.dice.bulk import roll_many
    from thwack.dice.distribution import odds
    from thwack.dice.rolling import roll
    from thwack.fight import Fight
    from thwack.lab import build, compare, day, simulate, sweep, tune
    from thwack.roster import Roster, load
    from thwack.roster.importing import import_stat_blocks
    from thwack.systems import load_system

__all__ = [
    "DiceError",
    "Fight",
    "FightError",
    "LimitError",
    "NotationError",
    "Roster",
    "RosterError",
    "RuleError",
    "ThwackError",
    "build",
    "compare",
    "day",
    "import_stat_blocks",
    "load",
    "load_system",
    "odds",
    "roll",
    "roll_many",
    "simulate",
    "sweep",
    "tune",
]

# Imported on first use, so that a command pays only for the layers it calls.
_HOMES = {
    "Fight": "thwack.fight",
    "Roster": "thwack.roster",
    "build": "thwack.lab",
    "compare": "thwack.lab",
    "day": "thwack.lab",
    "import_stat_blocks": "thwack.roster.importing",
    "load": "thwack.roster",
    "load_system": "thwack.systems",
    "odds": "thwack.dice.distribution",
    "roll": "thwack.dice.rolling",
    "roll_many": "thwack.dice.bulk",
    "simulate": "thwack.lab",
    "sweep": "thwack.lab",
    "tune": "thwack.lab",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'thwack' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__
