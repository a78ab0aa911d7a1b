"""Whether the `if` of a feature or a tactic holds."""

from typing import Any, NamedTuple

from thwack.engine.field import squares
from thwack.engine.rules.actions import Usable
from thwack.engine.rules.conditions import AllOf, AnyOf, Condition
from thwack.engine.rules.table import lower
from thwack.engine.turn.ranges import area_of
from thwack.engine.turn.status import CountsAs, Named, Status


class Situation(NamedTuple):
    """Whose conditions they are, and the other creature and the attack or action, where there are any."""

    own: Status
    other: Status | None = None
    used: Usable | None = None
    effect: str = ""
    """The name of the effect whose `if` it is."""


def any_holds(ways: AnyOf | None, situation: Situation) -> Any:
    held: Any = ways is None
    for way in ways.ways if ways else ():
        held = held | all_hold(way, situation)
    return held


def all_hold(conditions: AllOf, situation: Situation) -> Any:
    held: Any = True
    for condition in conditions:
        holds = _holds(condition, situation)
        if (held := held & (holds == 0 if condition.negated else holds)) is False:
            break
    return held


def _holds(condition: Condition, situation: Situation) -> Any:
    own, other, used, effect = situation
    match condition.name:
        case "never":
            return False
        case "hurt":
            return own.hurt
        case "ally_hurt":
            return own.hurt | (own.count("allies", "hurt") > 0)
        case "ally_down":
            return own.count("allies", "down") > 0
        case "foe_near":
            return own.grid is None or own.measure(squares.has_foe_within, own.identity, 1)
        case "foes" | "round" | "moved" | "catches":
            number = _number(condition.name, own, used)
            reached = number >= condition.at_least
            return reached if condition.at_most is None else reached & (number <= condition.at_most)
        case "target_hurt":
            return other is not None and other.hurt
        case "target_has":
            return other is not None and other.has(condition.effect)
        case "target_has_my":
            return other is not None and other.bears(CountsAs(condition.effect), own.identity)
        case "anyone_has_my":
            return own.holds_up(CountsAs(condition.effect))
        case "ally_near_target":
            return other is not None and own.has_ally_near(other)
        case "from_source":
            return other is not None and own.bears(Named(effect), other.identity)
    if (answer := own.says(condition.name, used, other)) is not None:
        return answer
    if used is not None and (answer := used.matches(condition.name)) is not None:
        return answer
    return own.has(condition.name)


def _number(name: str, own: Status, used: Usable | None) -> Any:
    if name in ("round", "moved"):
        return getattr(own, name)
    if name == "foes":
        return own.count("foes", "standing")
    if used is not None and (area := area_of(used, own.grid)):
        return area.foes_caught(own)
    return lower(own.count("foes", "standing"), 1 if used is None else used.common.targets)
