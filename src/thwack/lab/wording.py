"""Keys, goals and head counts as a person would say them, for the page, where nobody has typed them."""

from thwack.engine import spoken
from thwack.lab.goals import Goal
from thwack.lab.question import Changes
from thwack.lab.values import shown
from thwack.simulation.lineup import Members

_ABBREVIATIONS = {"hp", "ac", "dc", "cr", "ocv", "dcv", "pd", "ed"}
_RELATIONS = {"=": "", ">=": "at least ", "<=": "at most ", ">": "over ", "<": "under "}


def key_in_words(key: str) -> str:
    """`wyrm's max HP` for `wyrm.max_hp`."""
    who, _, field = key.partition(".") if "." in key else ("", "", key)
    if who and field == "count":
        return f"number of {who}"
    words = (word.upper() if word in _ABBREVIATIONS else word for word in spoken(field.replace(".", " ")).split())
    return " ".join([*([] if who in ("", "house", "attack", "field") else [f"{who}'s"]), *words])


def changes_in_words(changes: Changes) -> str:
    return ", ".join(_change_in_words(key, value) for key, value in changes.items())


def _change_in_words(key: str, value: object) -> str:
    if key[-1:] in "+-":
        return f"{key_in_words(key[:-1])} {key[-1]}{shown(value)}"
    if shown(value) in ("true", "false"):
        return f"{key_in_words(key)} {'on' if shown(value) == 'true' else 'off'}"
    return f"{key_in_words(key)} {spoken(shown(value))}"


def aim_in_words(goal: Goal) -> str:
    """`at least 70%`."""
    return _RELATIONS[goal.relation] + goal.amount


def goal_in_words(goal: Goal) -> str:
    return f"{goal.measure.in_a_sentence} {aim_in_words(goal)}"


def members_in_words(members: Members) -> str:
    return ", ".join(f"{copies} × {name}" if copies > 1 else name for name, copies in members)
