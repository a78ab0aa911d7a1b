"""A tree as notation, which reads back as the same tree in the same dialect, or in words."""

from collections.abc import Callable

from thwack.dice.arithmetic import COMPARISONS, final_rounding
from thwack.dice.tree import (
    CLAMPING,
    FUDGE,
    SELECTING,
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
from thwack.display.text import listed, plain

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2}  # comparisons are 0
_SIGNED, _LABELLED, _ATOM = 3, 4, 5
_ONES = (Number(1), Call("-", (Number(1),)))
_SIDES = {FUDGE: "F", TENS: "%"}
_ACTIONS = {
    "keep": ("k", "keep {}"),
    "drop": ("d", "drop {}"),
    "explode": ("!", "add a die for {}, again and again"),
    "explode_once": ("xo", "add one die for {}"),
    "explode_one": ("ra", "add a single die if there is {}"),
    "compound": ("!!", "roll again and add into the same die for {}, again and again"),
    "penetrate": ("!p", "add a die worth 1 less for {}, again and again"),
    "reroll": ("rr", "reroll {} until clear"),
    "reroll_once": ("ro", "reroll {} once"),
    "raise": ("min", "raise any lower die to {}"),
    "cap": ("max", "cap each die at {}"),
    "mark_critical": ("cs", "mark {} as a critical"),
    "mark_fumble": ("cf", "mark {} as a fumble"),
}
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
_PICKS = {
    "=": "any {}",
    "<=": "any of {} or less",
    ">=": "any of {} or more",
    "highest": "the highest {}",
    "lowest": "the lowest {}",
    "top": "any top face",
}
_KINDS = {FUDGE: "Fudge {} (-1, 0 or 1)", TENS: "percentile {} (0, 10 ... 90)"}


def spell_expression(expression: Expression) -> str:
    text = spell(expression.root, expression.dialect)
    return f"{text} # {expression.comment}" if expression.comment else text


def spell(node: Node, dialect: str | None = None, instead: Callable[[Node], str | None] | None = None) -> str:
    """The notation for `node`. `instead` may give other text for any part of it."""

    def part(child: Node, binds: int = 0) -> str:
        text = spell(child, dialect, instead)
        return f"({text})" if _precedence(child) < binds else text

    if instead and (text := instead(node)) is not None:
        return text
    match node:
        case Number(digits, decimals):
            whole, fraction = divmod(digits, 10**decimals)
            return f"{whole}.{fraction:0{decimals}}" if decimals else str(whole)
        case Dice(amount, sides):
            left = str(amount) if isinstance(amount, int) else f"({part(amount)})"
            right = _SIDES.get(sides, str(sides)) if isinstance(sides, int) else f"({part(sides)})"
            return f"{left}d{right}{spell_suffix(node, dialect)}"
        case Group():
            return f"{{{', '.join(map(part, node.items))}}}{spell_suffix(node, dialect)}"
        case Operations():
            binds = _precedence(node) + 1
            text, before = part(node.first, binds), node.first
            for name, operand in node.rest:
                written = part(operand, binds)
                like_half_die = name == "/" and before in _ONES and written.startswith("2d")
                text += f" {name} ({written})" if like_half_die else f" {name} {written}"
                before = operand
            return text
        case Call("-", arguments):
            return f"-{part(arguments[0], _LABELLED)}"
        case Call(name, arguments):
            return f"{name}({', '.join(map(part, arguments))})"
        case Labelled():
            return f"{part(node.node, _LABELLED)}[{node.label}]"


def _precedence(node: Node) -> int:
    if isinstance(node, Operations):
        return _PRECEDENCE.get(node.rest[0][0], 0)
    return _SIGNED if isinstance(node, Call) and node.name == "-" else _ATOM


def spell_suffix(pool: Dice | Group, dialect: str | None) -> str:
    """The modifiers and the counting that follow dice or a group."""
    words = [_modifier(modifier, pick, dialect) for modifier in pool.modifiers for pick in modifier.picks]
    for at, following in enumerate(words[1:]):
        if words[at] == "!" and following.startswith("!"):  # they would run together as !!
            words[at] = "x"
    text = "".join(words)
    if pool.counting is None:
        return text
    counting = _counting(pool.counting, dialect)
    # Roll20 counts with a bare comparison, which a modifier with no number would take for its own.
    return counting + text if dialect == "roll20" and text and not text[-1].isdigit() else text + counting


def _modifier(modifier: Modifier, pick: Pick, dialect: str | None) -> str:
    word = _ACTIONS[modifier.action][0]
    if word == "!" and dialect == "avrae" and pick.test != "top":
        word = "e"
    if modifier.action in CLAMPING:
        return f"{word}{pick.number}"
    return word + _pick(pick, bare=modifier.action not in SELECTING)


def _counting(counting: Counting, dialect: str | None) -> str:
    failure = _pick(counting.failure, bare=True) if counting.failure else ""
    if counting.success is None:
        return f"cf{failure}{'df' if counting.failure_score < 0 else ''}"
    deduction = "df" if counting.others_fail or counting.failure_overrides else "f" if failure else ""
    return ("" if dialect == "roll20" else "cs") + _pick(counting.success, bare=False) + deduction + failure


def _pick(pick: Pick, *, bare: bool) -> str:
    if pick.test == "top":
        return ""
    if pick.by_rank:
        return f"{pick.test[0]}{pick.number}"
    return str(pick.number) if bare and pick.test == "=" and pick.number >= 0 else f"{pick.test}{pick.number}"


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
            return ", ".join([_say_dice(node), *_say_steps(node)])
        case Group():
            return ", ".join([f"the totals {_listed(node.items)}", *(_say_steps(node) or ["add them"])])
        case Operations(first, ((name, second),)) if name in COMPARISONS:
            return f"1 if {_phrase(first)} is {_OPERATORS[name]} {_phrase(second)}, or else 0"
        case Operations(first, rest):
            return " ".join([_phrase(first), *(_OPERATORS[name].format(_phrase(x)) for name, x in rest)])
        case Call(name, arguments):
            return _FUNCTIONS[name].format(_listed(arguments))
        case Labelled():
            return f"{_phrase(node.node)} labelled {node.label!r}"


def _phrase(node: Node) -> str:
    """In brackets, unless it is a single phrase."""
    simple = isinstance(node, Number | Labelled) or (isinstance(node, Dice) and not _say_steps(node))
    return _say(node) if simple else f"({_say(node)})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return listed(list(map(_phrase, nodes)), len(nodes))


def _say_dice(dice: Dice) -> str:
    amount, sides = (part if isinstance(part, int) else f"({_say(part)})" for part in (dice.amount, dice.sides))
    noun = "die" if amount == 1 else "dice"
    if isinstance(sides, int) and sides in _KINDS:
        return f"{amount} {_KINDS[sides].format(noun)}"
    return f"{amount} {noun} of {sides} side{'' if sides == 1 else 's'}"


def _say_steps(pool: Dice | Group) -> list[str]:
    def said(*picks: Pick) -> str:
        return " and ".join(_PICKS[pick.test].format(pick.number) for pick in picks)

    steps = []
    for action, picks, rerolls in pool.modifiers:
        step = _ACTIONS[action][1].format(picks[0].number if action in CLAMPING else said(*picks))
        steps.append(f"{step}, with the same rerolls for each new die" if rerolls else step)
    if counting := pool.counting:
        scores = [f"1 for {said(counting.success)}"] if counting.success else []
        if counting.failure or counting.others_fail:
            scores.append(f"{counting.failure_score} for {said(counting.failure) if counting.failure else 'any other'}")
        steps.append(f"count {' and '.join(scores)}")
    return [f"then {step}" if at else step for at, step in enumerate(steps)]
