from pathlib import Path

import pytest
from click.testing import CliRunner

from thwack.cli import main
from thwack.fight import Fight


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def roster_of():
    return lambda system: str(Path(__file__).with_name("scripts") / f"{system}.toml")


@pytest.fixture
def start(roster_of):
    """Starts the current fight from a system's scripted roster."""
    return lambda system, **options: Fight.start(roster_of(system), seed=1, **options)


@pytest.fixture
def run():
    """Runs `thwack fight`, checks its exit status and returns what it printed."""

    def run(*words, status=0):
        result = CliRunner().invoke(main, ["fight", *map(str, words)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run
