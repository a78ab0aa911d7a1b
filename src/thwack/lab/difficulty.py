"""How hard an encounter should be: `hard, but under 10% to lose anyone`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from thwack.errors import FieldError, quoted
from thwack.lab.goals import NUMBER, Goal, read_goal
from thwack.lab.question import Measure, Reading, Readings


class Level(NamedTuple):
    least_lost: int
    most_lost: int
    most_wipes: int
    """All in percent."""


LEVELS = {"easy": Level(10, 25, 1), "medium": Level(25, 40, 5), "hard": Level(40, 60, 15), "deadly": Level(60, 90, 50)}
MEASURES = ("win", "loses_someone", "death", "wipe", "hp_lost", "rounds", "draw")
MOST_CONDITIONS = 10
NEAR = 0.1
"""`=` is met within this part of its number, and for a chance within `NEAR_A_CHANCE` if that is more."""
NEAR_A_CHANCE = 0.03
MOST_TO_SPARE = 0.01

_RISKS = ("win", "wipe", "loses_someone")
_RELATIONS = {
    "<": "under|below|less than|fewer than",
    "<=": "at most|no more than|up to",
    ">": "over|above|more than",
    ">=": "at least",
    "=": "about|around|roughly",
}
_SUBJECTS = {
    r"los(e|es|ing) (any|some) ?(one|body)": "loses_someone",
    r"deaths?|dies?|dying": "loses_someone",
    r"wiped?|tpk": "wipe",
    r"wins?|winning": "win",
    r"rounds?": "rounds",
    r"hit points|hp|health|strength": "hp_lost",
}


def verdict(hp_lost: float, wipe: float) -> str:
    if 100 * hp_lost < LEVELS["easy"].least_lost and 100 * wipe <= LEVELS["easy"].most_wipes:
        return "trivial"
    fitting = (name for name, its in LEVELS.items() if 100 * hp_lost <= its.most_lost and 100 * wipe <= its.most_wipes)
    return next(fitting, "overwhelming")


class Difficulty:
    """Conditions that must all hold."""

    def __init__(self, given: str | Sequence[str], measure_named: Callable[[str], Measure]) -> None:
        self.text = ", ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        parts = [part for part in re.split(r",|;|\bbut\b|\band\b|\bwith\b", self.text[:500].lower()) if part.strip()]
        if not 0 < len(parts) <= MOST_CONDITIONS or len(self.text) > 500:
            raise FieldError(f"A goal has from 1 to {MOST_CONDITIONS} parts, such as hard or win>=90%.", ("goal",))
        self.conditions = [read_goal(text, measure_named) for part in parts for text in _spelled_out(part.strip())]
        if others := [name for name in self.names if name not in MEASURES and not name.startswith(("down.", "dead."))]:
            choices = f"{', '.join(MEASURES)}, down.NAME and dead.NAME"
            raise FieldError(f"An encounter is built for {choices}, and not for {others[0]}.", ("goal",))
        limits = [goal for goal in self.conditions if goal.wipe]
        if limits and not {*_RISKS} & {*self.names}:  # Or else a party that is soon wiped out would pass.
            self.conditions.append(limits[0]._replace(measure=measure_named("wipe")))
        for name in self.names:
            spans = [_span(goal) for goal in self.conditions if goal.measure.name == name]
            if max(low for low, _ in spans) > min(high for _, high in spans):
                both = " and ".join(str(goal) for goal in self.conditions if goal.measure.name == name)
                raise FieldError(f"Nothing can have {both}.", ("goal",))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(goal.measure.name for goal in self.conditions))

    @property
    def likely_loss(self) -> float:
        """A guess at the share of its strength that the party loses in such a fight."""
        on_loss = [goal.number for goal in self.conditions if goal.measure.name == "hp_lost"]
        risks = [_hardness(goal, goal.number) for goal in self.conditions if goal.measure.name in _RISKS]
        return max(fmean(on_loss or [0.45 + max(risks, default=0) * 0.5]), 0.05)

    def bounds(self, way: int) -> bool:
        """Whether a fight can be too hard for it (1), or too easy (-1)."""
        return any(goal.relation == "=" or _way_out(goal) == way for goal in self.conditions)

    def misses(self, readings: Readings) -> list[float]:
        """For each condition that fails, by how much: above 0 if the fight is too hard, and below if too easy."""
        misses = (_miss(goal, readings[goal.measure.name], with_some_to_spare=False) for goal in self.conditions)
        return [miss for miss in misses if miss]

    def unmet(self, readings: Readings) -> list[Goal]:
        """Those that fail, or hold too narrowly to be trusted."""
        return [goal for goal in self.conditions if _miss(goal, readings[goal.measure.name], with_some_to_spare=True)]


def _level_named(word: str) -> Level | None:
    return LEVELS.get("medium" if word == "moderate" else word)


def _spelled_out(part: str) -> Iterator[str]:
    if level := _level_named(part):
        yield from (f"hp_lost>{level.least_lost}%", f"hp_lost<={level.most_lost}%", f"wipe<={level.most_wipes}%")
        return
    if re.fullmatch(r"[^<>=≥≤]+[<>=≥≤].*", part):
        yield part
        return
    relations = (sign for sign, words in _RELATIONS.items() if re.search(rf"(?<!no )\b({words})\b", part))
    subjects = (name for words, name in _SUBJECTS.items() if re.search(rf"\b({words})\b", part))
    number, name = re.search(NUMBER, part), next(subjects, None)
    if not (number and name):
        advice = f"Write {', '.join(LEVELS)}, or a part such as win>=90% or 'under 10% to lose anyone'."
        raise FieldError(f"{quoted(part)} is not a goal. {advice}", ("goal",))
    signed = re.match(r"[<>]=?", part)
    yield f"{name}{signed[0] if signed else next(relations, '=')}{number[0]}"


def one_condition(goal: object) -> object:
    """Words such as `under 10% to lose anyone` as a measure, a sign and a number. Anything else is left as it is.

    A level such as `hard` is the middle of the health that it costs.
    """
    if level := _level_named(str(goal).lower().strip()):
        return f"hp_lost={(level.least_lost + level.most_lost) / 2:g}%"
    with suppress(FieldError):
        if " " in str(goal) and not re.match(r"[^<>=≥≤]+[<>=≥≤]", str(goal)):
            return next(_spelled_out(str(goal)[:500].lower().strip()))
    return goal


def _span(goal: Goal) -> tuple[float, float]:
    near = max(NEAR * goal.number, NEAR_A_CHANCE * goal.measure.is_chance)
    if goal.relation == "=":
        return goal.number - near, goal.number + near
    open_end = 1e-9 * ("=" not in goal.relation)
    return (goal.number + open_end, float("inf")) if ">" in goal.relation else (0, goal.number - open_end)


def _hardness(goal: Goal, value: float) -> float:
    return 1 - value if goal.measure.name == "win" else value


def _way_out(goal: Goal) -> int:
    return 1 if ("<" in goal.relation) != (goal.measure.name == "win") else -1


def _miss(goal: Goal, reading: Reading, with_some_to_spare: bool) -> float:
    """With some to spare, another run of fights should meet it too."""
    (low, high), value = _span(goal), reading.value
    least, most = (
        reading.interval if reading.interval and with_some_to_spare and value not in (0, 1) else (value, value)
    )
    least, most = max(least, value - MOST_TO_SPARE), min(most, value + MOST_TO_SPARE)
    over = most - high if most > high else least - low if least < low else 0
    scale = 1 if goal.measure.is_chance else max(goal.number, 1)
    return over / scale * (-1 if goal.measure.name == "win" else 1)
