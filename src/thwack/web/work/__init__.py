"""The functions that workers run. Nothing here imports the web framework, so a worker starts quickly."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from thwack.systems import load_system

MODULES = ("dice", "attacks", "editor", "lab")


def prepare(system_files: Sequence[Path]) -> None:
    """Get a new worker ready, before its first question arrives."""
    for module in MODULES:
        import_module(f"{__name__}.{module}")
    for path in system_files:
        load_system(path)
