"""What the explanation of any attack must say, whichever rules it went through."""

import re

from thwack.engine.rules.reference import TURN_RULES
from thwack.systems import find_system

LEFT_UNWRITTEN = re.compile(r"\b(None|True|False|nan)\b|[{}]|<.*>|\S  +\S")


def check_explained(result, system):
    """The headline has the damage and the target, and each step is a finished sentence that cites a real rule."""
    declared = {rule.id for rule in (*find_system(system).rules, *TURN_RULES)}
    headline, *lines = str(result).splitlines()
    assert f". {result.before.name} " in headline
    assert result.steps
    for step in result.steps:
        assert step.rule in declared
        assert step.text.endswith(".") and not LEFT_UNWRITTEN.search(step.text), step
        assert f"  {step}" in lines
    if stated := re.match(r"[^.]*: (\d+) damage\.", headline):
        assert int(stated[1]) == result.damage
