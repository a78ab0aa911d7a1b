"""Run Thwack from a clone, with nothing but Python installed. The first run sets up `.venv`.

python3 run.py demo          an attack and its odds
python3 run.py test [ARGS]   the tests; with no ARGS for pytest, those that need no browser
python3 run.py thwack ARGS   any Thwack command; likewise ruff, mypy or lint-imports
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

# An older Python must get this far: it runs nothing below, but has to parse it all.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Thwack needs Python 3.11 or later, and this is {sys.version_info[0]}.{sys.version_info[1]}.")

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
DEMO = ["thwack", "attack", str(ROOT / "src/thwack/systems/sagas/starter.toml"), "knight", "trooper"]


def set_up(*, for_development: bool) -> None:
    """Install the project, unless it was installed from this same pyproject.toml."""
    stamp = ENVIRONMENT / ("installed-dev.toml" if for_development else "installed.toml")
    project = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not (PROGRAMS / ("pip.exe" if os.name == "nt" else "pip")).exists():
        venv.create(ENVIRONMENT, with_pip=True)
    call("python", "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[dev]" if for_development else str(ROOT))
    stamp.write_bytes(project)


def call(program: str, *arguments: str, folder: Path | None = None) -> None:
    status = subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder)
    if status:
        sys.exit(status)


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in ("demo", "test", "thwack", "ruff", "mypy", "lint-imports"):
        sys.exit(__doc__)
    set_up(for_development=arguments[0] not in ("demo", "thwack"))
    if arguments[0] == "demo":
        call(*DEMO, "--dice", "attack=14")
        print(flush=True)
        call(*DEMO, "--odds")
    elif arguments[0] == "test":
        # Many tests start a process. Where Python is told to write no bytecode, each would compile everything again.
        call("python", "-m", "compileall", "-q", "src", folder=ROOT)
        call("pytest", "-q", "-n", "2", *(arguments[1:] or ["-m", "not browser"]), folder=ROOT)
    else:
        call(*arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
