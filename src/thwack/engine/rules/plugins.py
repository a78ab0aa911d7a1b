"""Systems that are not built in: running their files, and saying where their code went wrong."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

from thwack.engine.rules.actions import Outcome
from thwack.engine.rules.creature import Creature
from thwack.engine.rules.system import System, unchanged
from thwack.errors import RuleError, ThwackError

MODULE_PREFIX = "thwack_system_file_"

packages: set[str] = set()
"""The top-level modules that other systems have come from."""


def guarded(system: System) -> System:
    """The system, with crashes in its rules reported as messages and its batches checked against play."""
    packages.update({system.creature.__module__.partition(".")[0]} - {"thwack", "__main__"})

    if system.creature.out is Creature.out:
        raise RuleError(f"The creatures of {system.name} need an `out` property, to say when one can no longer fight.")

    def guard(rule: Any, result: type = Creature) -> Any:
        return rule if rule is None or rule is unchanged else partial(_checked, rule, result)

    rules = ("start_turn", "before_acting", "turn", "prepare", "hazard", "rest", "after_moving", "first_aid")
    call(lambda: system.effects_by_name)
    return replace(
        system,
        **{name: guard(getattr(system, name)) for name in rules},
        resolve=guard(system.resolve, Outcome),
        actions=tuple(action._replace(run=guard(action.run)) for action in system.actions),
        spot_checked=True,
    )


def _checked(rule: Callable[..., Any], result: type, *args: Any) -> Any:
    returned = call(rule, *args, home=rule.__module__)
    creatures = [returned]
    if isinstance(returned, Outcome):
        creatures = [returned.target] if returned.attacker is None else [returned.target, returned.attacker]
    if not (isinstance(returned, result) and all(isinstance(creature, Creature) for creature in creatures)):
        wanted = (
            "an Outcome with its `target`, and any `attacker`, as creatures" if result is Outcome else "the creature"
        )
        raise RuleError(f"The rule {getattr(rule, '__name__', rule)} must return {wanted}, on every path.")
    if isinstance(returned, Outcome) and isinstance(returned.damage, float):
        raise RuleError(f"A rule set damage to {returned.damage}, and it must be a whole number. Divide with //.")
    return returned


def call(rule: Callable[..., Any], *args: Any, home: str = "") -> Any:
    """`rule(*args)`, with any crash in another system's code raised as a message."""
    try:
        return rule(*args)
    except (ThwackError, MemoryError):
        raise
    except Exception as error:
        if blamed := blame(error, home):
            raise blamed from error
        raise


def call_back(function: Callable[..., Any], *args: Any) -> Any:
    """Call a program's own function, such as one that shows progress. No rule is blamed for an error in it."""
    return function(*args)


def run_file(path: str | os.PathLike[str]) -> ModuleType:
    """Run a user's Python file as a module, which travels to worker processes with the work that needs it."""
    import cloudpickle

    try:
        source = Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise ThwackError(f"The system file {path} cannot be read: {getattr(error, 'strerror', error)}.") from None
    module = ModuleType(f"{MODULE_PREFIX}{sum(name.startswith(MODULE_PREFIX) for name in [*sys.modules])}")
    module.__file__ = str(Path(path).resolve())
    sys.modules[module.__name__] = module
    try:
        code = compile(source, path, "exec")
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise RuleError(f"{path}{line} is not valid Python: {getattr(error, 'msg', error)}.") from None
    try:
        exec(code, vars(module))
    except Exception as error:
        raise blame(error) or error from None
    if any(map(_is_chance, vars(module).values())):
        raise RuleError(f"{path} imports a source of chance. Odds can follow only what comes from `table.roll`.")
    for name, value in vars(module).items():
        # A cache would keep a number that stands for many worlds, and hand it back in another. Without it, only
        # speed is lost.
        if hasattr(value, "cache_info") and hasattr(value, "__wrapped__"):
            vars(module)[name] = value.__wrapped__
    cloudpickle.register_pickle_by_value(module)
    return module


def _is_chance(value: object) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in ("random", "secrets", "numpy.random")
    return isinstance(getattr(value, "__self__", value), Random)


def blame(error: Exception, home: str = "") -> RuleError | None:
    """A message that names the line of another system's code where a crash began, if it passed through any."""
    from traceback import walk_tb

    frames = list(walk_tb(error.__traceback__))
    if any(frame.f_code is call_back.__code__ for frame, _ in frames):
        return None
    for frame, line in reversed(frames):
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if module == home or module.startswith(MODULE_PREFIX) or module.partition(".")[0] in packages:
            where = f"{code.co_filename}, line {line}" + f", in {code.co_name}" * code.co_name.isidentifier()
            what = error if isinstance(error, ThwackError) else f"{type(error).__name__}: {error}"
            return RuleError(f"{where}: {what}")
    return None
