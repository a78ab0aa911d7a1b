"""Declaring a record's fields: `stat`, `state` and `derived`."""

from collections.abc import Callable
from typing import Any, Final, TypeVar

from thwack.engine.fields.kinds import Kind

T = TypeVar("T")

NO_DEFAULT: Final = ...  # Unlike a new object, it is still itself when a field is sent to another process.


class Field:
    """One declared field. A record holds its own values, so this is reached only for one that it lacks."""

    name: str

    def __init__(
        self,
        kind: Kind,
        about: str,
        *,
        default: object = NO_DEFAULT,
        state: bool = False,
        needed_by: str = "",
        spelled: tuple[str, ...] = (),
        out_of: str = "",
        secret: bool = False,
        bookkeeping: bool = False,
        internal: bool = False,
        each_turn: bool = False,
        derive: Callable[[Any], object] | None = None,
        group: str = "",
        on_card: bool = False,
    ) -> None:
        self.group, self.on_card = group, on_card
        self.kind, self.about, self.state, self.needed_by = kind, about, state, needed_by
        self.spelled, self.out_of, self.secret = spelled, out_of, secret
        self.bookkeeping, self.internal, self.each_turn, self.derive = bookkeeping, internal, each_turn, derive
        self.default = default if default is None or default is NO_DEFAULT else kind.parse(default)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.in_every_system = owner.__module__.startswith("thwack.engine.")

    def __get__(self, record: Any, owner: type) -> Any:
        if record is None:
            return self
        if self.derive:
            return self.derive(record)
        if self.name in (later := record.__dict__.get("worked_out_later", ())):
            return later[self.name](record)
        raise record.lacks(f"{self.out_of} or {self.name}" if self.out_of else self.name, self.needed_by)

    @property
    def has_default(self) -> bool:
        return self.default is not None and self.default is not NO_DEFAULT

    def dump(self, value: object) -> object:
        return None if value is None else self.kind.dump(value)

    def schema(self) -> dict[str, Any]:
        default = {"default": self.dump(self.default)} if self.has_default else {}
        return {**self.kind.schema(), "description": self.about, **default}


def stat(
    kind: Kind,
    about: str,
    *,
    default: object = NO_DEFAULT,
    needed_by: str = "",
    spelled: tuple[str, ...] = (),
    group: str = "",
    on_card: bool = False,
) -> Any:
    """A field that attacks and turns leave alone.

    With no `default` it is needed only once a rule reads it; `needed_by` is that rule's id, for the
    message. `spelled` lists other keys that a roster may use for it. A form shows it under the heading `group`.
    A fight's cards show what is `on_card`, or if nothing is, the stats that have no default.
    """
    return Field(kind, about, default=default, needed_by=needed_by, spelled=spelled, group=group, on_card=on_card)


def state(
    kind: Kind,
    about: str,
    *,
    default: object = NO_DEFAULT,
    needed_by: str = "",
    out_of: str = "",
    secret: bool = False,
    bookkeeping: bool = False,
    internal: bool = False,
    each_turn: bool = False,
) -> Any:
    """A field that attacks and turns change.

    `out_of` names the stat that is its maximum: giving only one of the two sets both. A `secret` is kept
    from players. `bookkeeping` seldom decides a fight, so odds and simulation follow it only if a rule turns out
    to depend on it. An `internal` field is shown and set only through a `derived` one. One marked `each_turn`
    goes back to its default when any turn ends.
    """
    return Field(
        kind,
        about,
        default=default,
        state=True,
        needed_by=needed_by,
        out_of=out_of,
        secret=secret,
        bookkeeping=bookkeeping,
        internal=internal,
        each_turn=each_turn,
    )


def derived(kind: Kind, about: str, *, out_of: str = "") -> Callable[[Callable[[Any], T]], T]:
    """Make a method a state field that follows from the others. `settle` stores a value given for it."""

    def declare(method: Callable[[Any], T]) -> Any:
        return Field(kind, about, state=True, out_of=out_of, derive=method)

    return declare
