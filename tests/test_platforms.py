"""Setting up and testing on other computers, each imitated."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(script):
    return subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)


def test_an_old_python_is_told_what_it_needs_before_any_function_is_defined():
    tree = ast.parse((ROOT / "run.py").read_text("utf-8"), feature_version=(3, 7))
    # Defining a function evaluates its annotations, which an old Python cannot do.
    tree.body = tree.body[: [isinstance(node, ast.FunctionDef) for node in tree.body].index(True)]
    done = python(f"import sys, venv; sys.version_info = (3, 9, 6)\n{ast.unparse(tree)}")
    assert (done.returncode, done.stderr) == (1, "Thwack needs Python 3.11 or later, and this is 3.9.\n")


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {
        re.match(r"[\w-]+", one)[0] for one in project["dependencies"] + project["optional-dependencies"]["dask"]
    }
    imported = {
        module.partition(".")[0]
        for path in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for module in ([node.module] if isinstance(node, ast.ImportFrom) else [name.name for name in node.names])
    }
    owners = packages_distributions()
    needed = {owners[module][0].lower().replace("_", "-") for module in imported - {"thwack", *sys.stdlib_module_names}}
    assert "click" in needed
    assert needed <= declared


@pytest.mark.skipif(sys.platform == "win32", reason="It is Windows.")
def test_the_tests_can_be_collected_without_what_windows_lacks():
    # Libraries that choose by platform are imported before anything is taken away.
    done = python(
        "import os, signal, sys, pytest\n"
        "import distributed, httpx, playwright.sync_api, psutil, schemathesis, uvicorn\n"
        "del signal.SIGKILL, signal.SIGXFSZ, signal.SIGHUP, signal.SIGALRM, signal.pthread_sigmask\n"
        "del os.killpg, os.openpty, os.fork, os.geteuid\n"
        "sys.modules.update(dict.fromkeys(['fcntl', 'pty', 'pwd', 'resource', 'termios']))\n"
        "sys.exit(pytest.main(['--collect-only', '-qq', '--assert=plain', '-p', 'no:timeout']))"
    )
    assert done.returncode == 0, done.stdout + done.stderr
