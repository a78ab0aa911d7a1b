"""Expressions drawn from the notation's grammar, and their odds found by rolling every face in turn."""

import heapq
from collections import Counter
from fractions import Fraction

from hypothesis import HealthCheck, assume, settings
from hypothesis import strategies as st

from thwack import ThwackError
from thwack.dice.parser import parse
from thwack.dice.program import Program
from thwack.dice.rolling import Roll
from thwack.dice.tree import faces_of


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def joined(*parts):
    return st.tuples(*(st.just(p) if isinstance(p, str) else p for p in parts)).map(lambda p: "".join(map(str, p)))


def one_of(words):
    return st.sampled_from(words.split())


def several(part, least, most, between=""):
    return st.lists(part, min_size=least, max_size=most).map(between.join)


TARGET = joined(one_of("= = >= <="), st.integers(1, 4))
RANK = joined(one_of("kh kl dh dl"), st.integers(0, 2))
MODIFIER = st.one_of(
    RANK,
    one_of("x xo !! !p ro rr"),
    joined(one_of("! xo !! !p ro rr ra k d"), TARGET),
    joined(one_of("min max"), st.integers(1, 5)),
)
COUNTING = st.one_of(st.just(""), st.just(""), joined("cs", TARGET), joined("cs", TARGET, "f", TARGET))
POOL = joined(one_of("1 2 2 3 3 (1d2) (1d3-1)"), "d", one_of("2 3 4 4 5 F (1d2+2)"), several(MODIFIER, 0, 3), COUNTING)
SMALL_POOL = joined(one_of("1d2 1d3 2d3 1d4 1dF"), several(MODIFIER, 0, 1))


def _compound(part):
    return st.one_of(
        joined("(", part, " ", one_of("+ + - * / // >= < == != <= >"), " ", part, ")"),
        joined(one_of("- floor ceil round abs"), "(", part, ")"),
        joined(one_of("min max"), "(", part, ", ", part, ")"),
        joined("{", several(part, 2, 3, ", "), "}", several(RANK, 0, 2), COUNTING),
        joined(part, "[fire]"),
    )


EXPRESSION = st.recursive(st.one_of(SMALL_POOL, SMALL_POOL, one_of("0 1 2 3 0.5")), _compound, max_leaves=4)

AVRAE_MODIFIER = st.one_of(
    joined(one_of("k p ro ra"), one_of("h l"), st.integers(0, 2)),
    joined(one_of("k p ro rr ra e"), st.sampled_from(["", "<", ">"]), st.integers(1, 4)),
    joined(one_of("mi ma"), st.integers(1, 5)),
)
ROLL20_MODIFIER = one_of("r1 r2 ro1 ro<2 ro4 !4 !!4 !p4 !>3 cf1 cs4")


def readable(text, dialect=None):
    """Skip an expression that the notation rightly refuses, such as one that never ends."""
    try:
        return parse(text, dialect)
    except ThwackError:
        assume(False)


class _OutOfFaces(Exception):
    pass


def enumerate_rolls(tree, most_rolls=3000):
    """Each total's chance over the likeliest sequences of faces, and the chance of those not reached."""
    prepared, found, waiting = Program(tree), Counter(), [(1, ())]
    for _ in range(most_rolls):
        if not waiting or waiting[0][0] > 10**15:  # far rarer than anything that the odds under test list
            break
        outcomes, faces = heapq.heappop(waiting)
        left = list(faces)

        def throw(sides, amount, left=left):
            if len(left) < amount:
                raise _OutOfFaces(faces_of(sides))
            return [left.pop(0) for _ in range(amount)]

        try:
            found[Roll(prepared, throw, []).total, outcomes] += 1
        except _OutOfFaces as stop:
            for face in stop.args[0]:
                heapq.heappush(waiting, (outcomes * len(stop.args[0]), (*faces, face)))
    chances = Counter()
    for (total, outcomes), ways in found.items():
        chances[total] += Fraction(ways, outcomes)
    return chances, 1 - sum(chances.values())
