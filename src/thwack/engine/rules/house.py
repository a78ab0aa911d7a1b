"""A table's own rules."""

from collections.abc import Mapping

from thwack.engine.fields.records import Record
from thwack.engine.rules.effects import Effect


class House(Record):
    """A table's house rules. A system's subclass declares them."""

    defined_effects: Mapping[str, Effect] = {}
    """The effects that its roster defines, and the system's own, by folded name."""
    defined_features: Mapping[str, Effect] = {}
    """Those that its roster defines."""
