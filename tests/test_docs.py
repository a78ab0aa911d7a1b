"""The examples in the README and docs, run page by page in an empty folder."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import thwack

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=\"(.+?)\")?\n(.*?)^```$", re.M | re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(kind, title, text) for kind, title, text in blocks if title or kind in ("console", "pycon")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("THWACK_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "100")
    names = {}
    if "../examples/" in page.read_text("utf-8"):
        shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    for kind, title, text in examples(page):
        if title.endswith(", in part"):
            assert text in Path(title.removesuffix(", in part")).read_text("utf-8")
        elif title:
            Path(title).write_text(text, "utf-8")
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, name(page), None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        else:
            for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                run = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                printed = run.stdout.decode()
                assert doctest.OutputChecker().check_output(expected, printed, FLAGS), f"$ {command}\n{printed}"
                # Only an example that shows its error may fail, so that `...` cannot hide one.
                assert run.returncode == (2 if re.search("^Error: ", expected, re.M) else 0), f"$ {command}\n{printed}"


@pytest.mark.parametrize(
    ("attacker", "using", "target", "features", "dice", "headline"),
    [
        (
            "guard",
            "longsword",
            "imp",
            ["guard.sweep"],
            {"attack": [12], "damage": [5, 3], "save": [4]},
            "Hit: 14 damage. imp 60 → 46 hp, prone",
        ),
        (
            "guard",
            "haft",
            "imp",
            ["guard.good_fortune"],
            {"attack": [2, 15], "damage": [3]},
            "Hit: 7 damage. imp 60 → 53 hp",
        ),
        ("imp", "spark", "witch", ["witch.drink_the_elements"], {}, "Hit: 10 damage. witch 32 → 22 hp"),
        ("witch", "grave_bell", "imp", [], {"save": [3], "damage": [7, 8]}, "Failed save: 15 damage. imp 60 → 45 hp"),
    ],
)
def test_a_recipe_does_what_it_says(attacker, using, target, features, dice, headline):
    [recipes] = [text for _, title, text in examples(ROOT / "docs" / "recipes.md") if title]
    result = thwack.load(tomllib.loads(recipes)).attack(attacker, target, using=using, features=features, dice=dice)
    assert str(result).startswith(headline)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not heading or heading in anchors(target), f"{file}#{heading}"


def test_the_architecture_names_files_that_exist():
    files = [f"/{name(path)}" for folder in ("src", "tests") for path in (ROOT / folder).rglob("*.py")]
    named = set(re.findall(r"`([\w/]+\.py)`", prose(ROOT / "docs" / "architecture.md")))
    assert "engine/turn/phases.py" in named
    assert [path for path in named if not any(file.endswith(f"/{path}") for file in files)] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_example_redirects_to_a_file_as_windows_powershell_would_write_utf_16(page):
    assert re.findall(r"thwack [^`\"\n]* >>? ?[\w-]+\.\w+", page.read_text("utf-8")) == []
