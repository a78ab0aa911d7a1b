"""What each modifier does to a set of dice, and what has happened to each die."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, TypedDict, cast

from thwack.dice.arithmetic import Value
from thwack.dice.tree import (
    ADDING,
    CHAINING,
    EXPLODING,
    MARKING,
    REROLLING,
    SELECTING,
    Counting,
    Dice,
    Group,
    Modifier,
    Pick,
)

Picker = Callable[[Sequence[Value], list[int]], list[int]]
# Gives the next faces of some dice, from their sides and how many they are.
Throw: TypeAlias = Callable[[int, int], list[int]]
# Applies a modifier to a pool. One that needs more dice pauses before each handful, for other pools' turns.
Step: TypeAlias = Callable[["DiceInPlay", Throw], Iterator[None] | None]
# How each event is written after a die's first face.
_MARKS = {
    "rerolled": "->{}",
    "exploded": "!",
    "compounded": "+{}",
    "penetrated": "-1",
    "clamped": " as {}",
    "critical": "*",
    "fumble": "f",
    "success": "*",
    "failure": "f",
}


def matcher(picks: Sequence[Pick], top: int = 0) -> Callable[[Value], bool]:
    """A test of one die's value against the picks that go by value. `top` is the die's highest face."""
    tests = [_test(pick, top) for pick in picks if not pick.by_rank]
    return tests[0] if len(tests) == 1 else lambda value: any(test(value) for test in tests)


def _test(pick: Pick, top: int) -> Callable[[Value], bool]:
    number = top if pick.test == "top" else pick.number
    if pick.test == "<=":
        return lambda value: value <= number
    if pick.test == ">=":
        return lambda value: value >= number
    return lambda value: value == number


def matching_faces(picks: Sequence[Pick], faces: range) -> int:
    """How many of `faces` are picked, found without visiting each."""
    if len(picks) == 1 and picks[0].test == ">=":  # as in nearly every count of successes
        return len(faces) - bisect_left(faces, picks[0].number)
    start = max((bisect_right(faces, pick.number) for pick in picks if pick.test == "<="), default=0)
    stop = min((bisect_left(faces, pick.number) for pick in picks if pick.test == ">="), default=len(faces))
    named = {faces[-1] if test == "top" else number for test, number in picks if test in ("=", "top")}
    between = faces[start:stop]
    return len(faces) - len(between) + sum(face in between for face in named)


def picker(picks: Sequence[Pick], top: int = 0) -> Picker:
    """A function from the dice's values, and the positions still in play, to the positions picked."""
    if len(picks) > 1:
        each = [picker([pick], top) for pick in picks]
        return lambda values, live: sorted({at for one in each for at in one(values, live)})
    test, number = picks[0]
    if picks[0].by_rank:
        highest = test == "highest"
        return lambda values, live: sorted(sorted(live, key=values.__getitem__, reverse=highest)[:number])
    matches = matcher(picks, top)
    return lambda values, live: [at for at in live if matches(values[at])]


def scorer(counting: Counting, top: int = 0) -> Callable[[Value], int]:
    succeeds = matcher([counting.success] if counting.success else [], top)
    penalty = counting.failure_score
    if counting.failure is None:
        otherwise = penalty if counting.others_fail else 0
        return lambda value: 1 if succeeds(value) else otherwise
    fails = matcher([counting.failure], top)
    if counting.failure_overrides:
        return lambda value: penalty if fails(value) else int(succeeds(value))
    return lambda value: succeeds(value) + penalty * fails(value)


def clamp(modifier: Modifier, value: Value) -> Value:
    return (max if modifier.action == "raise" else min)(value, modifier.picks[0].number)


class ModifierSteps:
    """The modifiers of some dice or a group, ready to apply over and over."""

    __slots__ = ("counts_failures", "in_order", "score")

    def __init__(self, node: Dice | Group, sides: int = 0, top: int = 0) -> None:
        self.in_order = [_step(modifier, sides, top) for modifier in node.modifiers]
        self.score = scorer(node.counting, top) if node.counting else None
        self.counts_failures = node.counting is not None and node.counting.success is None


class DieShape(TypedDict):
    faces: list[int]
    """Each face that it showed, if it was rerolled or compounded."""
    value: int
    kept: bool
    marks: list[str]


class DiceInPlay:
    """Dice on the table. A group's totals are handled as dice too, and those may be fractions."""

    __slots__ = ("events", "faces", "live", "sized_by", "steps", "values")

    sized_by: "dict[int, Thrown]"  # only where the count or the sides are computed: the dice thrown for each node

    def __init__(self, steps: ModifierSteps, faces: list[Any]) -> None:
        self.steps = steps
        self.faces = faces  # what each die showed first
        self.values = faces.copy()  # what it is worth now
        self.live = list(range(len(faces)))  # the positions that are not dropped
        self.events: list[tuple[int, str, object]] = []  # a position, what happened there, and a number

    def settle(self, throw: Throw) -> Iterator[None]:
        for step in self.steps.in_order:
            if (pauses := step(self, throw)) is not None:
                yield from pauses

    def total(self) -> Any:
        values = self.values
        kept = values if len(self.live) == len(values) else [values[at] for at in self.live]
        return sum(map(self.steps.score, kept) if self.steps.score else kept)

    def all_events(self) -> Iterator[tuple[int, str, object]]:
        """With each success and each failure, where the dice are counted."""
        yield from self.events
        for at in self.live:
            if self.steps.score and (scored := self.steps.score(self.values[at])):
                yield at, "failure" if scored < 0 or self.steps.counts_failures else "success", None

    def records(self) -> list[DieShape]:
        """What became of each die."""
        each: list[DieShape] = [
            {"faces": [face], "value": value, "kept": False, "marks": []}
            for face, value in zip(self.faces, self.values, strict=True)
        ]
        for at, event, number in self.all_events():
            each[at]["faces"] += [cast(int, number)] if event in ("rerolled", "compounded") else []
            each[at]["marks"] += [] if event in each[at]["marks"] else [event]
        for at in self.live:
            each[at]["kept"] = True
        return each

    def marked(self, texts: Sequence[str] = ()) -> list[str]:
        """Each die as text: `~1~` dropped, `1->4` rerolled, `6!` exploded, `5*` a success, `1f` a failure."""
        shown = list(texts) if texts else [f"{face}" for face in self.faces]
        for at, event, number in self.all_events() if self.steps.score else self.events:
            shown[at] += _MARKS[event].format(number)
        if len(self.live) < len(shown):
            for at in set(range(len(shown))).difference(self.live):
                shown[at] = f"~{shown[at]}~"
        return shown


# What each set of dice in an expression came to. Dice with no modifiers need no more than their faces.
Thrown: TypeAlias = list[DiceInPlay | list[int]]


def group_of(steps: ModifierSteps, totals: list[Any]) -> DiceInPlay:
    """A group's totals after its keeps and drops."""
    pool = DiceInPlay(steps, totals)
    list(pool.settle(lambda sides, amount: []))  # a group throws no dice of its own
    return pool


def _step(modifier: Modifier, sides: int, top: int) -> Step:
    action, pick = modifier.action, picker(modifier.picks, top)
    if action in (*REROLLING, *EXPLODING):
        return _rolling_more(modifier, pick, sides, top)

    def select(pool: DiceInPlay, throw: Throw) -> None:
        picked = pick(pool.values, pool.live)
        pool.live = picked if action == "keep" else sorted(set(pool.live).difference(picked))

    def mark(pool: DiceInPlay, throw: Throw) -> None:
        pool.events += [(at, action.removeprefix("mark_"), None) for at in pick(pool.values, pool.live)]

    def limit(pool: DiceInPlay, throw: Throw) -> None:
        for at in pool.live:
            if (value := clamp(modifier, pool.values[at])) != pool.values[at]:
                pool.values[at] = value
                pool.events.append((at, "clamped", value))

    return select if action in SELECTING else mark if action in MARKING else limit


def _rolling_more(modifier: Modifier, pick: Picker, sides: int, top: int) -> Step:
    action, matches = modifier.action, matcher(modifier.picks, top)
    adds, chains = action in ADDING, action in CHAINING
    rerolls = ModifierSteps(Dice(1, sides, modifier.rerolls), sides, top) if modifier.rerolls else None

    def roll_more(pool: DiceInPlay, throw: Throw) -> Iterator[None]:
        due = pick(pool.values, pool.live)
        if action == "explode_one":
            del due[1:]
        while due:
            yield
            again, faces = [], throw(sides, len(due))
            replacements: dict[int, list[Any]] = {}
            if rerolls:
                handful = DiceInPlay(rerolls, faces)
                yield from handful.settle(throw)
                for place, _, number in handful.events:
                    replacements.setdefault(place, []).append(number)
            for place, at in enumerate(due):
                face = faces[place]
                if adds:
                    pool.events.append((at, "exploded", None))
                    at = len(pool.faces)
                    pool.faces.append(face)
                    pool.values.append(face)
                    pool.live.append(at)
                elif action == "compound":
                    pool.values[at] += face
                    pool.events += [(at, "exploded", None), (at, "compounded", face)]
                else:
                    pool.values[at] = face
                    pool.events.append((at, "rerolled", face))
                for replacement in replacements.get(place, ()):
                    pool.values[at] += replacement - face
                    pool.events.append((at, "rerolled", face := replacement))
                if action == "penetrate":
                    pool.values[at] -= 1
                    pool.events.append((at, "penetrated", None))
                if chains and matches(face):
                    again.append(at)
            due = again

    return roll_more
