"""The errors that bad input raises, and the wording they share."""

from collections.abc import Iterable, Mapping


class ThwackError(Exception):
    """Bad input. The message says where it is, what is wrong and what would work."""


class NotationError(ThwackError):
    """A dice expression that cannot be read, or that people read in more than one way."""


class DiceError(ThwackError):
    """Typed-in faces or totals that the dice cannot show."""


class RosterError(ThwackError):
    """A file, name, field or value that is wrong or missing."""


class NoSuchAttack(RosterError):
    """A creature, with its changes, does not have the attack, action or feature that it was to use."""


class FieldError(RosterError):
    """A wrong key or value, with the keys that lead to it, so that a form can show it beside its field."""

    def __init__(self, problem: str, path: tuple[str, ...] = (), source: str = "") -> None:
        super().__init__(problem, path, source)
        self.problem, self.path, self.source = problem, path, source

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, ".".join(self.path), self.problem)))


class RuleError(ThwackError):
    """An action that the game's rules do not allow."""


class LimitError(ThwackError):
    """Input past a stated limit."""


class FightError(ThwackError):
    """A fight that cannot be opened or saved, or an action that it cannot take."""


class StaleError(FightError):
    """An action that was meant for an earlier revision of a fight."""


class RepeatedError(StaleError):
    """A request that has already been carried out."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice closest to `word`, or lists the choices if none is close."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    copies = [choice for folded, choice in by_folded.items() if folded.rstrip("0123456789") == f"{word.casefold()}-"]
    if len(copies) > 1:
        copies.sort(key=lambda name: (len(name), name))
        return f"Did you mean one of {copies[0]!r} to {copies[-1]!r}?"
    sorts = [repr(choice) for folded, choice in by_folded.items() if word.casefold()[:-1] in folded.split(" ")[:2]]
    if word.endswith("s") and len(sorts) > 1:  # A plural, such as `goblins`, that could be any of several.
        return f"Did you mean one of {', '.join(sorts[:6])}?"
    if close := difflib.get_close_matches(word.casefold()[:80], by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not by_folded:
        return "There are none to choose from."
    shown = list(by_folded.values())
    return f"Choose from {', '.join(shown[:30])}{' and more' if len(shown) > 30 else ''}."


def quoted(raw: object) -> str:
    """A user's value, short and harmless enough for a message."""
    if isinstance(raw, Mapping | list | tuple):
        return "a table" if isinstance(raw, Mapping) else "a list"
    if isinstance(raw, int) and raw.bit_length() > 64:
        return "a huge number"
    text = str(raw).lower() if isinstance(raw, bool) else repr(raw)
    return text if len(text) <= 60 else f"{text[:57]}..."


class inside:
    """A context that adds to any error raised within it where in the roster that happened."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, FieldError) and error.source:  # It is in another file, which it already names.
            return
        if isinstance(error, FieldError):
            raise FieldError(error.problem, (*self._path, *error.path)) from None
        if isinstance(error, ThwackError):
            raise FieldError(str(error), self._path) from None
