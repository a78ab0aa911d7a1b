"""Walks a tree, and picks the quickest exact method for each set of dice."""

from collections.abc import Sequence
from itertools import pairwise
from math import gcd, log2, prod
from typing import TypeAlias

from thwack.dice.arithmetic import UNARY, Span, Value, hull, value_of
from thwack.dice.exact.die import Die, PoolRules, die_of
from thwack.dice.exact.independent import independent_total, one_die, rolled_size_total
from thwack.dice.exact.mixture import MixedPool, trend
from thwack.dice.exact.ranked import best_total, middle_die, middle_total
from thwack.dice.exact.weights import (
    BY_ORDER,
    Weights,
    apply,
    certain,
    combine,
    mix,
    repeat,
    repeat_run,
    union,
)
from thwack.dice.exact.work import MAX_WORK, Postponed, Size, Work
from thwack.dice.limits import check_pool
from thwack.dice.pool import ModifierSteps, group_of, matching_faces
from thwack.dice.tree import (
    ADDING,
    SELECTING,
    Call,
    Counting,
    Dice,
    Group,
    Modifier,
    Node,
    Number,
    Operations,
    Pick,
    children,
    faces_of,
    operators,
    walk,
)

Known: TypeAlias = dict[int, Weights]  # by the id of a node

_QUICK_WORK = 200_000_000  # done on a first look
_UNKNOWN = Size()


def solve(root: Node, cutoff: float, budget: float = MAX_WORK) -> Weights:
    """The chances of each value of `root`, with at most `cutoff` left out by cutting explosions short."""
    if isinstance(root, Dice) and isinstance(root.amount, int) and isinstance(root.sides, int):
        return _pool(root, root.amount, root.sides, cutoff, Work(budget))
    root = _gathered(root)
    pools = max(1, sum(isinstance(node, Dice) for node in walk(root)))
    known: Known = {}
    _first_look(root, cutoff / pools, Work(budget), _QUICK_WORK / pools, known)
    return _solve(root, cutoff / pools, Work(budget), known)


def _gathered(node: Node) -> Node:
    """A sum with its like terms as one pool: `2d6! + 1 + 2d6!` is `4d6! + 1`."""
    if not isinstance(node, Operations) or node.rest[0][0] not in ("+", "-"):
        return node
    amounts: dict[tuple[str, Dice], int] = {}
    others: list[tuple[str, Node]] = []
    for sign, term in (("+", node.first), *node.rest):
        match term:
            case Dice(int(amount), int(), modifiers) if not any(map(_interacts, modifiers)):
                kind = sign, term._replace(amount=1)
                amounts[kind] = amounts.get(kind, 0) + amount
            case _:
                others.append((sign, term))
    pools = [(sign, dice._replace(amount=amount)) for (sign, dice), amount in amounts.items()]
    return Operations(Number(0), (*others, *pools))


def _first_look(node: Node, cutoff: float, work: Work, allowance: float, known: Known) -> Weights | Size:
    """Solve what is quick, into `known`, and only pay for the rest, so that a refusal never follows a long wait."""
    parts = [_first_look(child, cutoff, work, allowance, known) for child in children(node)]
    solved = [part for part in parts if isinstance(part, Weights)]
    if len(solved) < len(parts):
        return _foreseen(node, [part.size if isinstance(part, Weights) else part for part in parts], work)
    work.postpone_below = work.left - allowance
    try:
        known[id(node)] = _from_parts(node, solved, cutoff, work)
    except Postponed as step:
        return _foreseen(node, [part.size for part in solved], Work(), step.size)
    return known[id(node)]


def _foreseen(node: Node, sizes: list[Size], work: Work, otherwise: Size = _UNKNOWN) -> Size:
    """Pay for what is sure to be needed to put together tables of these sizes, and give the size of the result."""
    if (names := _operators(node)) is None:
        if isinstance(node, Group) and any(pick.by_rank for modifier in node.modifiers[:1] for pick in modifier.picks):
            work.ranking(max(sizes).values, max(sizes).values)
        return otherwise
    size = sizes[0]
    for name, other in zip(names, sizes[1:], strict=True):
        if name in ("+", "-"):
            shorter = min(size.values, other.values)
            size = Size(size.values + other.values - 1, size.bits + other.bits)
            if shorter > 1:
                work.product(*size, shorter)
        elif name in BY_ORDER:
            work.in_order(size, other)
            size = _UNKNOWN
        else:
            work.every_pair(size, other, fractions=name == "/")
            size = _UNKNOWN
    return size


def _solve(node: Node, cutoff: float, work: Work, known: Known) -> Weights:
    if id(node) in known:
        return known[id(node)]
    return _from_parts(node, [_solve(child, cutoff, work, known) for child in children(node)], cutoff, work)


def _from_parts(node: Node, parts: list[Weights], cutoff: float, work: Work) -> Weights:
    """`parts` are the node's children, solved."""
    match node:
        case Dice(int(amount), int(sides)):
            return _pool(node, amount, sides, cutoff, work)
        case Dice():
            return _computed_pool(node, parts, cutoff, work)
        case Number():
            return certain(value_of(node))
        case Call(name) if name in UNARY:
            return apply(name, parts[0])
        case Group() if _operators(node) is None:
            return _group(node, parts, work)
    result = parts[0]
    for name, operand in zip(_operators(node) or (), parts[1:], strict=True):
        result = combine(name, result, operand, work)
    return result


def _operators(node: Node) -> list[str] | None:
    """What stands between each of the node's children and the next, if it is as simple as that."""
    match node:
        case Group(items, (), None):
            return ["+"] * (len(items) - 1)
        case Group(items, (Modifier("keep", (Pick("highest" | "lowest" as test, 1),)),), None):
            return ["max" if test == "highest" else "min"] * (len(items) - 1)
        case Group() | Dice() | Call(_, (_,)):
            return None
    return operators(node)


def _pool(dice: Dice, amount: int, sides: int, cutoff: float, work: Work) -> Weights:
    faces, modifiers = faces_of(sides), dice.modifiers
    if not amount:
        return certain(0)
    if not modifiers:
        return _unmodified(dice, amount, faces, work)
    if len(modifiers) == 1 and modifiers[0].action == "compound" and not dice.counting:
        modifiers = (modifiers[0]._replace(action="explode"),)  # the same total, by a quicker way
    # Any die may be cut short at any modifier, and each modifier may double the dice.
    cutoff /= check_pool(dice, amount, sides) * 3 ** len(modifiers)
    rules = PoolRules(dice, faces, cutoff, work)
    die = rules.fresh
    while modifiers and not _interacts(modifiers[0]) and modifiers[0].action not in (*ADDING, *SELECTING):
        die, modifiers = rules.changed(die, modifiers[0]), modifiers[1:]
    if not any(map(_interacts, modifiers)):
        return independent_total(rules, amount, die, modifiers).completed()
    if total := _simple_keep(rules, amount, die, modifiers):
        return total
    return _mixed(MixedPool(rules, [(die, amount)]), modifiers).completed()


def _unmodified(dice: Dice, amount: int, faces: range, work: Work) -> Weights:
    """The commonest dice of all, by the shortest way."""
    if dice.counting is None:
        return repeat_run([1] * len(faces), faces.start, faces.step, amount, work)
    success = dice.counting.success
    if success and dice.counting == Counting(success) and 0 < (hits := matching_faces([success], faces)) < len(faces):
        shared = gcd(hits, len(faces))
        return repeat_run([(len(faces) - hits) // shared, hits // shared], 0, 1, amount, work)
    rules = PoolRules(dice, faces, 1.0, work)
    return repeat(rules.scored(rules.fresh), amount, work)


def _interacts(modifier: Modifier) -> bool:
    """Whether what the modifier does to one die depends on the others."""
    return modifier.action == "explode_one" or any(pick.by_rank for pick in modifier.picks)


def _simple_keep(rules: PoolRules, amount: int, die: Die, modifiers: Sequence[Modifier]) -> Weights | None:
    """The total after keeps and drops by rank, unless a better die can score both more and less."""
    places = range(amount)  # those still in play, from the highest die down
    for action, picks, _ in modifiers:
        if action not in SELECTING or len(picks) > 1 or not picks[0].by_rank:
            return None
        test, number = picks[0]
        cut = number if test == "highest" else max(len(places) - number, 0)
        places = places[:cut] if (test == "highest") == (action == "keep") else places[cut:]
    kept = len(places)
    scored = rules.scored(die)
    if kept in (0, amount):
        return repeat(scored, kept, rules.work, rules.cutoff)
    below, above = amount - places.stop, places.start
    if below and above and kept == 1:
        return rules.scored(middle_die(die, amount, below, above, rules.work))
    if rules.score:
        scores = [rules.score(value) for value, _ in sorted(die)]
        rises = {after > before for before, after in pairwise(scores) if after != before}
        if len(rises) > 1:
            return None
        if False in rises:
            below, above = above, below
    if below and above:
        return None if scored.rest else middle_total(scored, amount, below, above, rules.work)
    if not scored.counts:
        return None
    return best_total(scored, amount, kept, highest=not above, cutoff=rules.cutoff, work=rules.work)


def _mixed(mixture: MixedPool, modifiers: Sequence[Modifier]) -> Weights:
    """After the last modifier that needs the whole pool, each die goes its own way."""
    shared = max((at + 1 for at, modifier in enumerate(modifiers) if _interacts(modifier)), default=0)
    mixture.apply(modifiers[:shared])
    return mixture.total(lambda die: one_die(mixture.rules, die, modifiers[shared:]).completed())


def _computed_pool(dice: Dice, rolled: list[Weights], cutoff: float, work: Work) -> Weights:
    each = iter(rolled)
    amounts, sizes = (
        certain(part) if isinstance(part, int) else apply("floor", next(each)) for part in (dice.amount, dice.sides)
    )
    check_pool(dice, int(amounts.bounds()[0]), int(sizes.bounds()[0]))
    most, largest = int(max(amounts.counts)), int(max(sizes.counts))
    check_pool(dice, most, largest)
    faces, cases = len(faces_of(largest)), len(amounts.counts) * len(sizes.counts)
    plain = largest > 0 and not (dice.modifiers or dice.counting or amounts.rest or sizes.rest)
    if plain and 1 < most < 2 * len(amounts.counts):
        return rolled_size_total(amounts, sizes, work)
    work.spend(cases * 50_000)
    work.table(most * (2 if dice.counting else faces), most * log2(faces), times=cases / 2)
    work.begin()
    parts = []
    nearer: list[Span] = []
    furthest: list[Span] = []
    for amount, amount_count in amounts.counts.items():
        for sides, sides_count in sizes.counts.items():
            part = _pool(dice, int(amount), int(sides), cutoff, work)
            parts.append((amount_count * sides_count, part))
            at_edge = (amounts.rest and amount == most) or (sizes.rest and sides == largest)
            (furthest if at_edge else nearer).append(part.bounds())
    result = mix(parts, amounts.total * sizes.total, work)
    result.rest = union(result.rest, trend(nearer, furthest))
    return result.completed()


def _group(group: Group, items: list[Weights], work: Work) -> Weights:
    """The items are the dice of a pool, each taken as known and then weighed by the chance that it is."""
    rules = PoolRules(group, range(1), 1.0, work)
    known = _mixed(MixedPool(rules, [(die_of(item.counts.items()), 1) for item in items]), group.modifiers)
    if not any(item.rest for item in items):
        return known
    share = prod(item.total - item.missing for item in items)
    result = mix([(share, known)], prod(item.total for item in items), work)
    steps, spans = ModifierSteps(group), [item.bounds() for item in items]
    ends: list[Span] = []
    for at, item in enumerate(items):
        if item.rest:
            corners = zip(*spans[:at], item.rest, *spans[at + 1 :], strict=True)
            totals: list[Value] = [group_of(steps, list(corner)).total() for corner in corners]
            ends.append((min(totals), max(totals)))
    if group.counting or not all(pick.by_rank for modifier in group.modifiers for pick in modifier.picks):
        ends.append(known.bounds())  # a higher item may then give a lower total, so the corners are not enough
    result.rest = hull(*ends)
    return result.completed()
