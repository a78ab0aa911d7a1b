"""A table's own rules."""

from collections.abc import Mapping

from thwack.engine.fields.records import Record
from thwack.engine.rules.effects import Effect
from thwack.engine.rules.ground import Ground


class House(Record):
    """A table's house rules. A system's subclass declares them."""

    defined_effects: Mapping[str, Effect] = {}
    """The effects that its roster defines, and the system's own, by folded name."""
    ground: Ground | None = None
    """Its roster's `[field]`."""
    defined_features: Mapping[str, Effect] = {}
    """Those that its roster defines."""
