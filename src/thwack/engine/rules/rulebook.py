"""A rule's id and text, kept on the function that plays it, and gathered from there for the reference."""

from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from thwack.engine.rules.system import RollName, Rule
from thwack.errors import RuleError

F = TypeVar("F", bound=Callable[..., Any])


def rule(id: str, basis: str = "page", *, rulings: str = "", text: str = "") -> Callable[[F], F]:
    """Declare the rule that a function plays. Its text is the first paragraph of the function's docstring.

    A function that plays several rules takes this once for each, with the `text` of all but one given here.
    """

    def declare(function: F) -> F:
        words = text or (function.__doc__ or "").partition("\n\n")[0]
        declared = Rule(id, " ".join(words.split()), basis, rulings)
        vars(function)["declared_rules"] = (declared, *vars(function).get("declared_rules", ()))
        return function

    return declare


def rules_in(*places: object) -> tuple[Rule, ...]:
    """The rules declared in these modules, classes and functions, in the order written, for `System(rules=...)`."""
    found: dict[str, Rule] = {}
    for place in places:
        for declared in _rules_of(place):
            if found.setdefault(declared.id, declared) != declared:
                raise RuleError(f"Two rules have the id {declared.id}.")
    return tuple(found.values())


def declared_in(path: Path, rules: tuple[Rule, ...] = ()) -> dict[str, Any]:
    """Arguments for `System` from a TOML file, such as its `effects` and `rolls`. Any `rules` there follow these."""
    import tomllib

    given = tomllib.loads(path.read_text("utf-8"))
    return given | {
        "rolls": tuple(RollName(name, **fields) for name, fields in given.get("rolls", {}).items()),
        "rules": (*rules, *(Rule(**fields) for fields in given.get("rules", ()))),
        "slips": tuple(given.get("slips", ())),
    }


def _rules_of(place: object) -> Iterator[Rule]:
    if isinstance(place, ModuleType):
        members = [each for each in vars(place).values() if getattr(each, "__module__", None) == place.__name__]
    elif isinstance(place, type):
        members = [each.fget if isinstance(each, property) else each for each in vars(place).values()]
    else:
        yield from getattr(place, "declared_rules", ())
        return
    for member in members:
        yield from _rules_of(member)
