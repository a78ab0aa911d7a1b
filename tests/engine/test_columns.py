"""In many worlds at once, a number behaves as an int does in each."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thwack import LimitError, RuleError
from thwack.engine import House, higher, lower
from thwack.engine.batch.column import array_of
from thwack.engine.batch.exact import Exact, Remembered
from thwack.engine.batch.outcomes import Depth
from thwack.engine.batch.rule_needs import RuleNeeds, SkippedBookkeeping, StartOver
from thwack.systems import find_system

BINARY = [
    *(getattr(operator, name) for name in ("add", "sub", "mul", "lt", "le", "gt", "ge", "eq", "ne")),
    *(operator.and_, operator.or_, operator.xor, higher, lower, max, min),
    lambda a, b: a // b if b else 0,
    lambda a, b: a % b if b else 0,
    lambda a, b: a and b,
    lambda a, b: a if a > b else b - 1,
    lambda a, b: -a + abs(b) + ~(+a),
    lambda a, b: math.floor(a / 2.5) + (b < 2.5) + (Fraction(7, 3) <= b) + (b > -0.5) + (a == 2.0),
    lambda a, b: (10, 20, 30)[a % 3] + {0: 1}.get(b, 2),
    lambda a, b: sum(divmod(20, abs(a) + 1)) + math.floor(Fraction(b, 2)) + (+a).bit_length(),
    lambda a, b: sum(divmod(a, 4)) + round(b) + len(f"{a}"),
]
LEAVES = st.one_of(st.sampled_from(["x", "y"]), st.integers(-3, 3), st.booleans())
TREES = st.recursive(LEAVES, lambda tree: st.tuples(st.sampled_from(BINARY), tree, tree), max_leaves=8)


def evaluate(tree, values):
    if isinstance(tree, tuple):
        return tree[0](evaluate(tree[1], values), evaluate(tree[2], values))
    return values[tree] if isinstance(tree, str) else tree


def in_each_world(function, **rows):
    count = len(next(iter(rows.values())))
    table = Exact(House(), RuleNeeds(find_system("rise")), count, Remembered(Depth()))
    columns = {name: table.column(np.array(row)) for name, row in rows.items()}
    results = np.zeros(count, dtype=int)
    for value, path in table.explore(lambda: function(columns)):
        np.copyto(results, array_of(value), where=path.masks[0][1] if path.masks else True)
    return results.tolist()


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(TREES, st.lists(st.tuples(st.integers(-6, 9), st.integers(-2, 4)), min_size=1, max_size=6))
def test_any_expression_agrees_with_ints(tree, pairs):
    xs, ys = map(list, zip(*pairs, strict=True))
    expected = [evaluate(tree, {"x": x, "y": y}) for x, y in pairs]
    assert in_each_world(lambda values: evaluate(tree, values), x=xs, y=ys) == expected


def test_overflow_is_refused_and_never_wraps():
    with pytest.raises(LimitError, match=r"2\^62"):
        in_each_world(lambda values: values["x"] * 2**40 * 2**40, x=[1, 2])


def test_a_rule_that_does_not_repeat_itself_is_refused():
    limits = iter(range(1, 9))
    with pytest.raises(RuleError, match="something different"):
        in_each_world(lambda values: 1 if values["x"] > next(limits) else 0, x=[0, 9])


def test_bookkeeping_is_carried_until_it_is_read():
    rule_needs = RuleNeeds(find_system("rise"))
    injuries = SkippedBookkeeping("injuries", rule_needs.need)
    assert higher(0, frozenset() | (injuries + 1).anything()) is injuries
    assert not rule_needs.needed
    with pytest.raises(StartOver):
        bool(injuries > 2)
    assert rule_needs.needed == {"injuries"}
