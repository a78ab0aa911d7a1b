"""What a system with ready-made creatures, or with a reader of stat blocks, gives the rest of Thwack."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from thwack.errors import LimitError

if TYPE_CHECKING:
    from fractions import Fraction

LONGEST_NAME = 70
MOST_BLOCKS = 5_000


def check_blocks(number: int) -> None:
    if number > MOST_BLOCKS:
        raise LimitError(f"There are more than the limit of {MOST_BLOCKS:,} stat blocks. Import fewer at once.")


class Listing(NamedTuple):
    """One line of a bestiary's index."""

    name: str
    type: str
    challenge: "Fraction"
    figures: Mapping[str, object]
    """The other columns, by heading."""
    habitats: frozenset[str] = frozenset()
    """Where it is met. An encounter is built from creatures that share one, or if they have none, a type."""
    is_a_usual_foe: bool = True
    """If not, as with a shark or a cat, an encounter has it only when asked."""


class Bestiary(Protocol):
    """A system's ready-made creatures, for `like`."""

    credit: str

    def names(self) -> Iterable[str]: ...

    def entry(self, name: str) -> tuple[Mapping[str, Any], Mapping[str, Any]] | None:
        """A creature's table and a table of the effects that it needs, as a roster would hold them."""

    def index(self) -> Iterable[Listing]: ...


class ReadBlock(NamedTuple):
    """One stat block as a roster's tables, or the `problem` that kept it from being read."""

    name: str
    place: str
    creature: Mapping[str, Any] = {}
    effects: Mapping[str, Any] = {}
    problem: str = ""
