"""Systems that are not built in: running their files, and saying where their code went wrong."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from thwack.engine.system import System, unchanged
from thwack.errors import RuleError, ThwackError

MODULE_PREFIX = "thwack_system_file_"

packages: set[str] = set()
"""The top-level modules that other systems have come from."""


def guarded(system: System) -> System:
    """The system, with crashes in its rules reported as messages and its batches checked against play."""
    packages.update({rule.__module__.partition(".")[0] for rule in (system.resolve, system.creature)} - {"thwack"})

    def guard(rule: Callable[..., Any]) -> Callable[..., Any]:
        return rule if rule is unchanged else partial(_call, rule)

    return replace(
        system,
        resolve=guard(system.resolve),
        turn=guard(system.turn),
        prepare=guard(system.prepare),
        actions=tuple(action._replace(run=guard(action.run)) for action in system.actions),
        spot_checked=True,
    )


def _call(rule: Callable[..., Any], *args: Any) -> Any:
    try:
        return rule(*args)
    except Exception:
        with blaming_foreign_code(also=str(rule.__module__)):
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
    with blaming_foreign_code(even_for=Exception):
        exec(code, vars(module))
    cloudpickle.register_pickle_by_value(module)
    return module


@contextmanager
def blaming_foreign_code(also: str = "", even_for: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Turn a crash in another system's code into a message that names its line. Our own crashes pass through."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ThwackError) and not isinstance(error, even_for):
            raise
        from traceback import walk_tb

        for frame, line in reversed(list(walk_tb(error.__traceback__))):
            module = str(frame.f_globals.get("__name__"))
            if module == also or module.startswith(MODULE_PREFIX) or module.partition(".")[0] in packages:
                code = frame.f_code
                where = f"{code.co_filename}, line {line}" + f", in {code.co_name}" * code.co_name.isidentifier()
                what = error if isinstance(error, ThwackError) else f"{type(error).__name__}: {error}"
                raise RuleError(f"{where}: {what}") from error
        raise
