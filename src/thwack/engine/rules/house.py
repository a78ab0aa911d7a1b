"""A table's own rules, and what its roster says of the field that its battles are fought on."""

from collections.abc import Mapping
from typing import NamedTuple

from thwack.engine.fields.declaring import stat
from thwack.engine.fields.distances import Distance
from thwack.engine.fields.kinds import Choice
from thwack.engine.fields.records import Record
from thwack.engine.rules.effects import Effect


class Size(NamedTuple):
    """In squares."""

    length: int
    width: int
    apart: int
    ceiling: int


SETTINGS = {"close": Size(8, 8, 2, 0), "room": Size(16, 12, 6, 0), "open": Size(48, 24, 24, 12)}


class Ground(Record):
    """The roster's `[field]`. Its distances are in the game's unit, and replace the setting's."""

    setting: str = stat(Choice(*SETTINGS, "none"), "What sort of place it is, or `none` for no field.", default="room")
    length: int | None = stat(Distance(1), "From one side's end to the other's.", default=None)
    width: int | None = stat(Distance(1), "Across it.", default=None)
    apart: int | None = stat(Distance(1), "Between the front ranks, as the battle starts.", default=None)
    ceiling: int | None = stat(Distance(), "How high a flyer can climb.", default=None)


class House(Record):
    """A table's house rules. A system's subclass declares them."""

    defined_effects: Mapping[str, Effect] = {}
    """The effects that its roster defines, and the system's own, by folded name."""
    ground: Ground | None = None
    """Its roster's `[field]`."""
    defined_features: Mapping[str, Effect] = {}
    """Those that its roster defines."""
