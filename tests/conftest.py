import os
from pathlib import Path

import pytest

# Whoever runs the tests must not decide how output is wrapped, nor have their own system or token used.
for name in ("COLUMNS", "NO_COLOR", "THWACK_SYSTEM_FILE", "THWACK_TOKEN"):
    os.environ.pop(name, None)
    os.unsetenv(name)  # Readline sets COLUMNS without telling Python.

RELEASED = Path(__file__).with_name("released") / "d20.py"


@pytest.fixture
def d20(tmp_path, monkeypatch):
    """`d20(old, new, ...)` loads the tutorial's system as the first release printed it, with some text replaced."""
    from thwack import systems

    monkeypatch.setattr(systems, "_registered", {})
    monkeypatch.setattr(systems, "loaded_files", [])

    def load(*changes):
        code = RELEASED.read_text("utf-8")
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in code
            code = code.replace(old, new)
        (tmp_path / "d20.py").write_text(code, "utf-8")
        return systems.load_system(tmp_path / "d20.py")

    return load


@pytest.fixture
def moments(monkeypatch):
    """Registers the game that offers every moment."""
    import feature_game

    from thwack import systems

    monkeypatch.setattr(systems, "_registered", {})
    return systems.register(feature_game.SYSTEM)
