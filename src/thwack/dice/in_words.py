"""How an expression was read, in words."""

from thwack.dice.arithmetic import COMPARISONS, final_rounding
from thwack.dice.spelling import spell
from thwack.dice.tree import (
    FUDGE,
    TENS,
    Call,
    Counting,
    Dice,
    Expression,
    Group,
    Labelled,
    Modifier,
    Node,
    Number,
    Operations,
    Pick,
    may_be_fraction,
)
from thwack.display.text import plain

_OPERATORS = {
    "+": "plus {}",
    "-": "minus {}",
    "*": "times {}",
    "/": "divided by {}",
    "//": "divided by {} and rounded down",
    ">=": "at least",
    "<=": "at most",
    ">": "above",
    "<": "below",
    "==": "equal to",
    "!=": "different from",
}
_FUNCTIONS = {
    "-": "the negative of {}",
    "floor": "{} rounded down",
    "ceil": "{} rounded up",
    "round": "{} rounded to the nearest, halves up",
    "abs": "{} without its sign",
    "min": "the lowest of {}",
    "max": "the highest of {}",
}
_ACTIONS = {
    "keep": "keep {}",
    "drop": "drop {}",
    "explode": "add a die for {}, again and again",
    "explode_once": "add one die for {}",
    "explode_one": "add a single die if there is {}",
    "compound": "roll again and add into the same die for {}, again and again",
    "penetrate": "add a die worth 1 less for {}, again and again",
    "reroll": "reroll {} until clear",
    "reroll_once": "reroll {} once",
    "mark_critical": "mark {} as a critical",
    "mark_fumble": "mark {} as a fumble",
}
_PICKS = {
    "=": "any {}",
    "<=": "any of {} or less",
    ">=": "any of {} or more",
    "highest": "the highest {}",
    "lowest": "the lowest {}",
    "top": "any top face",
}
_KINDS = {FUDGE: "Fudge {} (-1, 0 or 1)", TENS: "percentile {} (0, 10 ... 90)"}


def reading(expression: Expression) -> str:
    text = _say(expression.root)
    if may_be_fraction(expression.root):
        way = "towards 0" if final_rounding(expression.dialect) == "trunc" else "down"
        text += f"; round the total {way}"
    comment = f" The words {expression.comment!r} are a comment." if expression.comment else ""
    return plain(f"{text[0].upper()}{text[1:]}.{comment}")


def _say(node: Node) -> str:
    match node:
        case Number():
            return spell(node)
        case Dice():
            return ", ".join([_dice(node), *_steps(node)])
        case Group():
            return ", ".join([f"the totals {_listed(node.items)}", *(_steps(node) or ["add them"])])
        case Operations(first, ((name, second),)) if name in COMPARISONS:
            return f"1 if {_part(first)} is {_OPERATORS[name]} {_part(second)}, or else 0"
        case Operations(first, rest):
            return " ".join([_part(first), *(_OPERATORS[name].format(_part(x)) for name, x in rest)])
        case Call(name, arguments):
            return _FUNCTIONS[name].format(_listed(arguments))
        case Labelled():
            return f"{_part(node.node)} labelled {node.label!r}"


def _part(node: Node) -> str:
    """In brackets, unless it is a single phrase."""
    simple = isinstance(node, Number | Labelled) or (isinstance(node, Dice) and not _steps(node))
    return _say(node) if simple else f"({_say(node)})"


def _listed(nodes: tuple[Node, ...]) -> str:
    *others, last = map(_part, nodes)
    return f"{', '.join(others)} and {last}" if others else last


def _dice(dice: Dice) -> str:
    amount, sides = (part if isinstance(part, int) else f"({_say(part)})" for part in (dice.amount, dice.sides))
    noun = "die" if amount == 1 else "dice"
    if isinstance(sides, int) and sides in _KINDS:
        return f"{amount} {_KINDS[sides].format(noun)}"
    return f"{amount} {noun} of {sides} side{'' if sides == 1 else 's'}"


def _steps(pool: Dice | Group) -> list[str]:
    steps = [_modifier(modifier) for modifier in pool.modifiers]
    steps += [_counting(pool.counting)] if pool.counting else []
    return [f"then {step}" if at else step for at, step in enumerate(steps)]


def _modifier(modifier: Modifier) -> str:
    if modifier.action == "raise":
        return f"raise any lower die to {modifier.picks[0].number}"
    if modifier.action == "cap":
        return f"cap each die at {modifier.picks[0].number}"
    text = _ACTIONS[modifier.action].format(" and ".join(map(_pick, modifier.picks)))
    return f"{text}, with the same rerolls for each new die" if modifier.rerolls else text


def _counting(counting: Counting) -> str:
    scores = [f"1 for {_pick(counting.success)}"] if counting.success else []
    if counting.failure:
        scores.append(f"{counting.failure_score} for {_pick(counting.failure)}")
    elif counting.others_fail:
        scores.append(f"{counting.failure_score} for any other")
    return f"count {' and '.join(scores)}"


def _pick(pick: Pick) -> str:
    return _PICKS[pick.test].format(pick.number)
