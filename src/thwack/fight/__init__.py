"""Fights: an encounter saved in one file, with a log, undo and a view for players."""

from thwack.errors import FightError, RepeatedError, StaleError
from thwack.fight.dice import NeededRoll
from thwack.fight.entries import Entry
from thwack.fight.fight import Fight
from thwack.fight.folder import current_fight, data_folder, list_fights, set_current_fight
from thwack.fight.questions import Question
from thwack.fight.snapshot import Snapshot

__all__ = [
    "Entry",
    "Fight",
    "FightError",
    "NeededRoll",
    "Question",
    "RepeatedError",
    "Snapshot",
    "StaleError",
    "current_fight",
    "data_folder",
    "list_fights",
    "set_current_fight",
]
