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

from thwack.engine.kinds import Whole
from thwack.engine.pieces import Creature, Outcome
from thwack.engine.system import System, unchanged
from thwack.errors import RuleError, ThwackError

MODULE_PREFIX = "thwack_system_file_"

packages: set[str] = set()
"""The top-level modules that other systems have come from."""


def guarded(system: System) -> System:
    """The system, with crashes in its rules reported as messages and its batches checked against play."""
    packages.update({system.creature.__module__.partition(".")[0]} - {"thwack", "__main__"})

    if system.creature.out is Creature.out:
        raise RuleError(f"The creatures of {system.name} need an `out` property, to say when one can no longer fight.")

    def guard(rule: Callable[..., Any], result: type = Creature) -> Callable[..., Any]:
        return rule if rule is unchanged else partial(_checked, rule, result)

    return replace(
        system,
        resolve=guard(system.resolve, Outcome),
        turn=guard(system.turn),
        prepare=guard(system.prepare),
        actions=tuple(action._replace(run=guard(action.run)) for action in system.actions),
        spot_checked=True,
    )


def _checked(rule: Callable[..., Any], result: type, *args: Any) -> Any:
    returned = call(rule, *args, home=rule.__module__)
    creature = returned.target if isinstance(returned, Outcome) else returned
    if not (isinstance(returned, result) and isinstance(creature, Creature)):
        wanted = "an Outcome with its `target`" if result is Outcome else "the creature"
        raise RuleError(f"The rule {getattr(rule, '__name__', rule)} must return {wanted}, on every path.")
    records: tuple[Any, ...] = (returned, creature)
    for record in records:
        for name, value in vars(record).items():
            # A fight would store it, and then not open.
            if type(value) is float and name in record.stored and isinstance(record.stored[name].kind, Whole):
                raise RuleError(
                    f"A rule set {name} to {value}, and it must be a whole number. Divide with // and not /."
                )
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
    cloudpickle.register_pickle_by_value(module)
    return module


def _is_chance(value: object) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in ("random", "secrets", "numpy.random")
    return isinstance(getattr(value, "__self__", value), Random)


def blame(error: Exception, home: str = "") -> RuleError | None:
    """A message that names the line of another system's code where a crash began, if it passed through any."""
    from traceback import walk_tb

    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if module == home or module.startswith(MODULE_PREFIX) or module.partition(".")[0] in packages:
            where = f"{code.co_filename}, line {line}" + f", in {code.co_name}" * code.co_name.isidentifier()
            what = error if isinstance(error, ThwackError) else f"{type(error).__name__}: {error}"
            return RuleError(f"{where}: {what}")
    return None
