"""The table for odds: a roll is every result at once, each with its chance."""

import math
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter, is_not
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.arrays import Numbering
from thwack.engine.batch.column import Array, Column
from thwack.engine.batch.outcomes import Depth, outcomes_of
from thwack.engine.batch.paths import MOST_WORLDS, Factor, Option, Path, Paths, TooManyWorlds, joint_lengths
from thwack.engine.batch.rule_needs import RuleNeeds
from thwack.engine.batch.stages import Argument, ReadsPools, Returned, Shape, as_given, sort_ends, with_pools_hidden
from thwack.engine.rules.rolls import RollRequest
from thwack.engine.rules.system import House
from thwack.engine.rules.table import Surroundings, Table
from thwack.errors import LimitError

Args = tuple[Any, ...]

MOST_AXES = 30
MOST_BYTES = 600_000_000
"""In all the arrays that one run makes, since its paths keep theirs until it ends."""
FEWEST_TO_COUNT = 50_000
FEWEST_TO_THIN = 1_000
MOST_TO_MERGE_ACROSS = 32
_FEWER_ROLLS = "Join the features that add dice, or simulate it. In a system of your own, mark some rolls as a `stage`."


class Merged(NamedTuple):
    """The distinct things that a stage returns in one shape, and their chances in each world outside it."""

    shape: Shape
    numbers: Array
    """A row for each number returned, and a column for each distinct result."""
    axes: int
    chances: Array
    left_out: float


class Remembered:
    """What the runs of one question, which all follow the dice to one `depth`, have found out about its stages."""

    def __init__(self, depth: Depth) -> None:
        self.depth = depth
        self.stages: dict[tuple[Any, ...], tuple[list[Merged], object]] = {}
        """Those that were given only plain values, and so come out the same in every run."""
        self.reading_pools: set[Callable[..., Any]] = set()


class Exact(Paths):
    has_field = has_auras = False

    def __init__(self, house: House, needs: RuleNeeds, rows: int, known: Remembered, room: int = MOST_WORLDS) -> None:
        super().__init__(house, needs, rows, room)
        self._depth, self._remembered = known.depth, known
        self._asked_of_more = 0
        """Counts questions whose answers depend on more than a stage's arguments. Such a stage is not remembered."""
        self._bytes, self._around = 0, Table.around
        self._summed: dict[tuple[int, ...], tuple[Array, object]] = {}

    def make_room(self, a: Array, b: Array) -> None:
        if a.size * b.size > FEWEST_TO_COUNT:
            super().make_room(a, b)
            self._bytes += math.prod(joint_lengths(a, b)) * max(a.itemsize, b.itemsize)
            if self._bytes > MOST_BYTES:
                limit = f"{MOST_BYTES // 10**6} MB"
                self.stop(
                    TooManyWorlds(
                        f"These dice fall in too many ways that the rules tell apart for the limit of {limit}."
                    )
                )

    def weigh(self, path: Path, keep: int, known: tuple[Factor, ...] = ()) -> Any:
        """The chance of the path's worlds, summed over every axis but those to `keep`.

        Masks that are `known` belong to an enclosing path, which applies them itself.
        """
        masks = [mask for mask in path.masks if not any(mask is other for other in known)] if known else path.masks
        factors = [*path.chances, *masks]
        for axis in range(path.depth - 1, 0, -1):
            bit = 1 << axis
            if keep & bit:
                continue
            axes, arrays, rest = 0, [], []
            for factor in factors:
                if factor[0] & bit:
                    axes |= factor[0]
                    arrays.append(factor[1])
                else:
                    rest.append(factor)
            if arrays:
                key = (axis, *map(id, arrays))
                if key not in self._summed:
                    self._summed[key] = self._sum_out(arrays, axis), arrays
                factors = [*rest, (axes ^ bit, self._summed[key][0])]
        return self._product([array for _, array in factors])

    def _sum_out(self, arrays: list[Array], axis: int) -> Any:
        first, last = arrays[0], arrays[-1]
        if len(arrays) == 2 and first.ndim == last.ndim == axis + 1 and first.size == len(first):
            return (first.ravel() @ last.reshape(len(last), -1)).reshape(last.shape[1:])
        product = self._product(arrays)
        return product.sum(axis=-1 - axis, keepdims=product.ndim > axis + 1)

    def _product(self, arrays: list[Array]) -> Any:
        if not arrays:
            return np.ones(1)
        product, *others = sorted(arrays, key=attrgetter("size")) if len(arrays) > 2 else arrays
        for array in others:
            self.make_room(product, array)
            product = product * array
        return product

    def roll_options(self, name: str, dice: RollRequest[Any]) -> list[Option]:
        path = self.path
        key = (dice, path.depth)
        if key not in self.memo:
            outcomes = outcomes_of(dice, self._depth)
            columns = [self._on_new_axis(part, path) for part in outcomes.parts]
            chances = outcomes.chances.reshape((-1,) + (1,) * path.depth)
            self.memo[key] = (
                outcomes.pack(columns) if outcomes.pack else columns[0],
                chances,
                outcomes.left_out,
            )
        value, chances, left_out = self.memo[key]
        if len(chances) == 1:
            return [(value, path)]
        factors = (*path.chances, (1 << path.depth, chances))
        return [(value, Path(path.masks, factors, path.depth + 1, path.left_out + left_out))]

    def _on_new_axis(self, values: Array, path: Path) -> Any:
        if path.depth > MOST_AXES:
            self.stop(
                LimitError(
                    f"One attack rolls more than {MOST_AXES} sets of dice, the limit for exact odds. {_FEWER_ROLLS}"
                )
            )
        return self.column(values, path.depth)

    def _bookkeeping(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._asked_of_more += 1
        return super()._bookkeeping(rule, args, kwargs)

    @property
    def around(self) -> Surroundings:
        self._asked_of_more += 1
        return self._around

    @around.setter
    def around(self, around: Surroundings) -> None:
        self._around, self.has_auras = around, around.has_auras

    def stage_options(self, rule: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Option]:
        if kwargs or rule.__closure__ or self.has_auras:
            return self._run_stage(rule, args, kwargs, args)
        if rule not in self._remembered.reading_pools and not self.system.spot_checked:
            # Most stages come out the same whatever hit points are left, and then one run serves every state.
            with suppress(ReadsPools):
                return self._recall_stage(rule, args, with_pools_hidden)
            self._remembered.reading_pools.add(rule)
        return self._recall_stage(rule, args, as_given)

    def _recall_stage(self, rule: Callable[..., Any], args: Args, see: Callable[[Any], Argument]) -> list[Option]:
        seen = []
        for arg in reversed(args):  # The target comes last, and is the likeliest to differ between worlds.
            if (known := self.memo.get((see, id(arg)))) is None:
                known = self.memo[see, id(arg)] = see(arg), arg
                self.memo[see, id(known[0].value)] = known  # For the stages within this one.
            if known[0].key is None:
                return self._run_stage(rule, args, {}, args)
            seen.append(known[0])
        key = (rule, *[one.key for one in seen])
        if key in self._remembered.stages:
            return [self._option(merged, self.path, args) for merged in self._remembered.stages[key][0]]
        return self._run_stage(rule, tuple(one.value for one in reversed(seen)), {}, args, key)

    def _run_stage(
        self, rule: Callable[..., Any], seen: Args, kwargs: dict[str, Any], args: Args, key: Args = ()
    ) -> list[Option]:
        """The stage is given `seen`. Where it returns one of those, its caller gets that one of `args`."""
        outer, asked = self.path, self._asked_of_more
        ends = self.explore(lambda: rule(self, *seen, **kwargs), Path(outer.masks, (), outer.depth))
        groups, apart = sort_ends(self, seen, ends)
        if any(map(is_not, seen, args)) and (apart or any(shape.has_a_pool for shape, _ in groups)):
            raise ReadsPools
        outer_axes = (1 << outer.depth) - 1
        merged, unmerged = [], [(value, _nested(outer, inner)) for value, inner in apart]
        for shape, group in groups:
            if not ((key and outer.depth == 1) or _worth_merging(group, outer_axes)):  # Merged, it can be remembered.
                unmerged += [(shape.filled(numbers, args), _nested(outer, inner)) for numbers, inner in group]
            elif (each := self._merge(shape, group, outer)).numbers.shape[1]:
                merged.append(each)
        if key and not unmerged and self._asked_of_more == asked:
            self._remembered.stages[key] = merged, seen
        return unmerged + [self._option(each, outer, args) for each in merged]

    def _merge(self, shape: Shape, ends: list[Returned], outer: Path) -> Merged:
        outer_axes = (1 << outer.depth) - 1
        left_out = max(path.left_out for _, path in ends)
        if not ends[0][0]:
            chances = sum(self.weigh(path, outer_axes, outer.masks) for _, path in ends)
            return Merged(shape, _NO_NUMBERS, _axes_of(chances), np.asarray(chances, dtype=float), left_out)

        numbering = Numbering([numbers for numbers, _ in ends])
        blocks: list[tuple[Array, ...]] = []
        for numbers, path in ends:
            axes, code = numbering.code(numbers, self.make_room)
            blocks.append((self.weigh(path, axes | outer_axes, outer.masks), np.asarray(code)))
        # The axes outside the stage come last. Each way that the dice inside it fall becomes one line.
        padding = (1,) * outer.depth
        shapes = {(padding + array.shape)[-outer.depth :] for block in blocks for array in block}
        beside = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop()
        width = math.prod(beside)
        if width > 1:
            self.check_room(sum(math.prod(weight.shape[: -outer.depth]) for weight, _ in blocks) * width)
            blocks = [
                tuple(np.broadcast_to(a, block[0].shape[: -outer.depth] + beside) for a in block) for block in blocks
            ]
        weights, codes = (np.concatenate([array.ravel() for array in arrays]) for arrays in zip(*blocks, strict=True))
        kept = weights > 0
        if left_out and width == 1 and len(weights) > FEWEST_TO_THIN:
            # Tails that were each followed to the cutoff are far past it where they meet.
            kept = weights > 100 * self._depth.cutoff / len(weights)
            left_out += float(weights[~kept].sum())
        distinct, places = numbering.distinct(codes[kept])
        if width > 1:
            places = places * width + np.tile(np.arange(width), len(kept) // width)[kept]
        chances = np.bincount(places, weights[kept], distinct.shape[1] * width).reshape(-1, *beside)
        return Merged(shape, distinct, _axes_of(chances) & outer_axes, chances, left_out)

    def _option(self, merged: Merged, outer: Path, args: tuple[Any, ...]) -> Option:
        axes, chances, depth = merged.axes, merged.chances, outer.depth
        if not axes:  # It may have been remembered from another depth.
            chances = chances.reshape((-1,) + (1,) * depth)
        if merged.numbers.shape[1] > 1:
            axes, depth = axes | 1 << depth, depth + 1
        elif chances.ndim > depth:
            chances = chances[0]
        masks = outer.masks
        if merged.axes and np.count_nonzero(chances) < chances.size:
            joined, possible, others = self.masks_on(axes, chances, outer)
            masks = (*others, (joined, chances > 0 if possible is None else possible & (chances > 0)))
        value = merged.shape.filled([self._on_new_axis(row, outer) for row in merged.numbers], args)
        return value, Path(masks, (*outer.chances, (axes, chances)), depth, outer.left_out + merged.left_out)


_NO_NUMBERS = np.zeros((0, 1), dtype=np.int64)


def _axes_of(array: Any) -> int:
    return sum([1 << axis for axis, length in enumerate(array.shape[::-1]) if length > 1])


def _worth_merging(ends: list[Returned], outer_axes: int) -> bool:
    columns = [number for numbers, _ in ends for number in numbers if type(number) is Column]
    if any(column.axes & outer_axes for column in columns):  # Merged, each would span all the worlds outside.
        return Numbering([numbers for numbers, _ in ends]).size <= MOST_TO_MERGE_ACROSS
    if len(ends) == len(columns) == 1 and [axes for axes, _ in ends[0][1].chances] == [columns[0].axes]:
        # One roll, with a range wide enough that its results may well all differ.
        return bool(columns[0].high - columns[0].low + 1 < ends[0][1].chances[0][1].size)
    return True


def _nested(outer: Path, inner: Path) -> Path:
    return Path(inner.masks, outer.chances + inner.chances, inner.depth, outer.left_out + inner.left_out)
