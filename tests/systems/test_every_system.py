import importlib.util
import re
from pathlib import Path

import pytest
from generic import check_system

import thwack
from thwack.engine import Choice, Flag
from thwack.engine.rules.reference import as_markdown
from thwack.systems import BUILT_IN, find_system

NAMES = list(BUILT_IN)
ROOT = Path(__file__).parents[2]


def house_rules():
    for name in NAMES:
        yield name, {}
        for field in find_system(name).house.fields.values():
            others = field.kind.choices if isinstance(field.kind, Choice) else ()
            others = (True, False) if isinstance(field.kind, Flag) else others
            yield from ((name, {field.name: other}) for other in others if other != field.default)


@pytest.mark.parametrize(("name", "house"), list(house_rules()), ids=str)
def test_play_and_odds_agree(name, house):
    usual = thwack.load(find_system(name).starter)
    step = 4 if house and name == "5e" else 1  # That starter has dozens of attacks.
    check_system(thwack.load(usual.to_dict() | {"house": house}), step, checked=usual if house else None)


@pytest.mark.parametrize("name", NAMES)
def test_each_rule_has_a_test_named_for_it(name):
    source = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob(f"test_{name}*.py"))
    tests = re.findall(r"^def test_(\w+)", source, re.M)
    for rule in find_system(name).rules:
        assert any(test.startswith(rule.id.partition(".")[2]) for test in tests), rule.id


@pytest.mark.parametrize("name", NAMES)
def test_rules_cite_only_declared_ids_and_all_of_them(name):
    folder = Path(importlib.util.find_spec(BUILT_IN[name]).origin).parent
    source = "".join(path.read_text("utf-8") for path in [*folder.glob("*.py"), *folder.glob("game.toml")])
    cited = re.findall(rf'"({name}\.\w+)"', re.sub(r'@rule\(\s*"', "", source))
    declared = {rule.id for rule in find_system(name).rules if rule.text}
    assert set(re.findall(rf'"({name}\.\w+)"', source)) == declared
    if name != "5e":  # Every rule of these games also shows in some explanation.
        assert set(cited) == declared


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_page_is_current(name):
    page = (ROOT / "docs" / "rules" / f"{name}.md").read_text("utf-8")
    assert page == as_markdown(find_system(name)), f"Run: thwack rules {name} --markdown > docs/rules/{name}.md"


def test_nothing_outside_a_system_knows_its_name():
    package = Path(thwack.__file__).parent
    for path in package.rglob("*.py"):
        if package / "systems" not in path.parent.parents:
            source = path.read_text("utf-8")
            if path.name == "columns.py":  # There, an elemental is a kind of creature.
                source = source.replace(" elemental ", " ")
            assert not re.search(r"sagas|elemental|[\"'.](rise|hero)\b|systems\.d6", source), path
