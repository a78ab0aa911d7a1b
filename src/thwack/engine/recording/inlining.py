"""Putting recorded functions into their callers, which the compiler does not do. It also drops those never called."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from thwack.engine.recording.text import ARGUMENTS, PARAMETERS, Function

SHORT = 80
"""A function with fewer instructions than this goes into every caller."""
LONG = 1_500
"""One with fewer than this goes into its caller if it has only one. Longer ones would be slow to compile."""
FOR_LOOPS = 3

_CALL = re.compile(rf"\(call (\$\w+\.\w+|\$f\w+)(\)| {re.escape(ARGUMENTS)}\))?")


def _callers(by_name: Mapping[str, Function], entry: str) -> Counter[str]:
    """How many calls there are of each function that this text needs."""
    callers, waiting = Counter[str](), [entry]
    while waiting:
        for name, _ in _CALL.findall(waiting.pop()):
            callers[name] += 1
            waiting += [by_name[name].body] if callers[name] == 1 and name in by_name else []
    return callers


@lru_cache(maxsize=256)
def _length(text: str) -> int:
    """In instructions, roughly. Reading or setting a variable takes none."""
    return text.count("(") - text.count("(local.")


def whole_text(functions: Iterable[Function], name: str) -> str:
    """That of one of them, and of all that it calls."""
    by_name = {function.name: function for function in functions}
    return "".join(by_name[one].body for one in _callers(by_name, f"(call {name})") if one in by_name)


def text_of(functions: Iterable[Function], entry: str) -> str:
    """The functions that the text `entry` needs."""
    by_name = {function.name: function for function in functions}
    callers = _callers(by_name, entry)
    done: dict[str, tuple[str, dict[str, None]] | None] = {}

    def filled_in(name: str) -> tuple[str, dict[str, None]] | None:
        """Its body and its variables. None for one that has come to call itself."""
        if name not in done:
            done[name], variables = None, dict.fromkeys(by_name[name].variables)
            done[name] = _CALL.sub(lambda call: in_place_of(call, name, variables), by_name[name].body), variables
        return done[name]

    def in_place_of(call: re.Match[str], caller: str, variables: dict[str, None]) -> str:
        function, filled = by_name[call[1]], filled_in(call[1])
        short = SHORT if by_name[caller].takes_roles else FOR_LOOPS * SHORT  # The few translated loops are worth more.
        longest = LONG if callers[function.name] == 1 else short
        if callers[caller] > 1 and (length := _length(by_name[caller].body)) < SHORT:  # It is better kept short.
            longest = SHORT - length
        is_in_its_roles = call[2] and (call[2] != ")") == function.takes_roles
        if not (is_in_its_roles and filled and _length(filled[0]) < longest) or function.needs_its_own_variables:
            return call[0]
        variables |= filled[1] | dict.fromkeys(f"(local {name} i64)" for name in function.parameters)
        taken = "".join(f"(local.set {name})" for name in reversed(function.parameters))
        body = filled[0].replace("(return", f"(br {function.name}")
        return f"{taken}(block {function.name} {'(result i64)' * function.results}{body})"

    texts, waiting = dict[str, str](), [entry]
    while waiting:
        for name, _ in _CALL.findall(waiting.pop()):
            if name not in texts and (filled := filled_in(name)):
                function = by_name[name]
                head = "".join(f"(param {one} i64)" for one in function.parameters) + PARAMETERS * function.takes_roles
                own = "(result i64)" * function.results + "(local $c i32)(local $picks i32)" + "".join(filled[1])
                texts[name] = f"(func {name} {head}{own}{filled[0]})"
                waiting.append(filled[0])
    return "".join(texts.values())
