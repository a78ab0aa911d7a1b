"""What a system's rules turn out to need. A batch starts with little, and starts over when they need more."""

from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

from thwack.engine.batch.column import OPERATOR_NAMES
from thwack.engine.rules.system import System
from thwack.engine.rules.table import ManyValued
from thwack.errors import RuleError

T = TypeVar("T")


class StartOver(BaseException):
    """More must be followed. It is no `Exception`, so that a rule's own `except` lets it by."""


class Unrepeatable(RuleError):
    """A rule that gave two answers for the same dice. Nothing can follow that."""


class RuleNeeds:
    def __init__(self, system: System) -> None:
        self.system = system
        self.needed: set[str] = set()
        """The bookkeeping that rules have turned out to read, and the stats that they have turned out to change."""
        self.one_world_at_a_time = False
        """Set when a system's rules need plain numbers, as for `is True`. It is slower, and as right."""

    def need(self, name: str) -> NoReturn:
        self.needed.add(name)
        raise StartOver

    def until_it_holds(self, work: Callable[[], T]) -> T:
        """Do some work, again whenever it shows that more must be followed."""
        while True:
            known = len(self.needed)
            try:
                result = work()
            except StartOver:
                continue
            except RuleError as error:
                if len(self.needed) > known:
                    continue
                if not self.system.spot_checked or self.one_world_at_a_time or isinstance(error, Unrepeatable):
                    raise
                self.one_world_at_a_time = True
                continue
            if len(self.needed) == known:  # Or else a bare `except` has swallowed the signal.
                return result


class SkippedBookkeeping(ManyValued):
    """Bookkeeping that this run leaves out. Whatever is made from it is left out too, until something reads it."""

    __slots__ = ("_name", "_need")

    def __init__(self, name: str, need: Callable[[str], NoReturn]) -> None:
        self._name, self._need = name, need

    @property
    def waits_for(self) -> str:
        return self._name

    def either(self, yes: Any, no: Any) -> NoReturn:
        self.is_needed()

    def absorb(self, *others: Any, **named: Any) -> Self:
        return self

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def is_needed(self, *others: Any) -> NoReturn:
        self._need(self._name)

    __call__ = __getitem__ = __neg__ = __pos__ = __abs__ = __invert__ = as_flag = absorb
    __bool__ = __index__ = __float__ = __len__ = __iter__ = __contains__ = __format__ = __hash__ = __str__ = is_needed


for _name in OPERATOR_NAMES:
    setattr(SkippedBookkeeping, _name, SkippedBookkeeping.absorb)
