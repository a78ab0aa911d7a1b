"""Working out the odds of a duel, or of similar ones together."""

from collections.abc import Sequence
from functools import cached_property

from thwack.engine.batch.outcomes import DEEPER, Depth
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.one_attack import OneAttack
from thwack.engine.odds.phase_moves import Rounds
from thwack.engine.odds.rounds_to_drop import RoundsToDrop, rounds_from_each, rounds_to_drop
from thwack.engine.odds.script import write_round
from thwack.engine.odds.search import StateSearch, search
from thwack.engine.odds.several_attacks import weigh_action
from thwack.engine.odds.similar_duels import FEWEST_TOGETHER, SimilarDuels, stats_of
from thwack.errors import LimitError, ThwackError

MOST_MOVES_TOGETHER = 1_500_000
MOST_MOVES_EACH = 20_000
"""A duel with more than this in each batch of its search is quicker alone, as it can be stepped in a band."""
LONGEST_SHALLOW_FIGHT = 1e6
"""Past this many rounds, the tails that are usually cut could be a good part of all the harm done."""
SMALL_PART = 1e-9
"""Tails have been followed far enough once what is left out is this share of the chance of harm."""


class Study:
    """Each answer is worked out for all its duels when the first asks. If they prove too many, it halves."""

    def __init__(self, duels: Sequence[Duel], depth: Depth = Depth()) -> None:  # noqa: B008
        self._duels, self._depth = duels, depth
        self._rounds = Rounds(SimilarDuels(duels), write_round, depth)
        self._latest_part: dict[int, Study] = {}
        self._quicker_alone = False

    def attack(self, duel: int) -> tuple[OneAttack, int]:
        """The odds of the first attack, and this duel's place in them."""
        if self._attack:
            return self._attack, duel
        if not self._duels[duel].is_one_strike:
            return weigh_action(self._duels[duel], self._depth), 0
        part, place = self._part(duel)
        return part.attack(place)

    def rounds_to_drop(self, duel: int) -> tuple[RoundsToDrop, float]:
        """The answer, and how much of a round's probability it leaves out."""
        if self._duels[duel].target.out:
            return RoundsToDrop(1.0, 1, [1.0], 0.0), 0.0
        if not self._search:
            part, place = self._part(duel)
            return part.rounds_to_drop(place)
        answer, left_out = self._shallow(duel), self._rounds.left_out
        if left_out and answer.mean is None:
            sketched = self._again(duel, Depth(sketch=True))[0]
            if sketched.never == 0 or sketched.never < answer.never == 1:
                for depth in DEEPER:
                    answer, left_out = self._again(duel, depth)
                    if answer.mean and answer.mean * left_out < SMALL_PART:
                        break
        elif left_out and answer.mean and answer.mean > LONGEST_SHALLOW_FIGHT:
            return self._again(duel, Depth(max(Depth().cutoff / answer.mean, DEEPER[-1].cutoff)))
        return answer, left_out

    def _shallow(self, duel: int) -> RoundsToDrop:
        assert self._search
        return self._quick[duel] or rounds_to_drop(*self._search.from_start(duel))

    def _again(self, duel: int, depth: Depth) -> tuple[RoundsToDrop, float]:
        study = Study([self._duels[duel]], depth)
        return study._shallow(0), study._rounds.left_out

    @cached_property
    def _attack(self) -> OneAttack | None:
        if not self._duels[0].is_one_strike:
            return None if self._duels[1:] else weigh_action(self._duels[0], self._depth)
        try:
            return self._rounds.work_out(self._rounds.first_attack)
        except ThwackError:
            if len(self._duels) == 1:
                raise
            return None

    @cached_property
    def _search(self) -> StateSearch | None:
        if len(self._duels) == 1:
            return self._rounds.work_out(lambda: search(self._rounds))
        try:
            if any(moves > min(MOST_MOVES_TOGETHER, worth) for moves, worth in self._moves_at_each_end):
                self._quicker_alone = all(moves > worth for moves, worth in self._moves_at_each_end)
                return None
            # With more batches than duels, as when each state meets very many dice, nothing is gained.
            return self._rounds.work_out(
                lambda: StateSearch(self._rounds, None, 2 * MOST_MOVES_TOGETHER, len(self._duels))
            )
        except ThwackError as error:
            self._quicker_alone = isinstance(error, LimitError)
            return None

    @cached_property
    def _moves_at_each_end(self) -> list[tuple[int, int]]:
        """If every duel were like the first, or like the last: the moves in all, and the most worth taking together."""
        searches = [Study([duel])._search for duel in (self._duels[0], self._duels[-1])]
        variants = len(set(map(stats_of, self._duels)))
        # Dice that meet a varied number cannot be merged before they are spread across the states.
        return [
            (found.move_count(unmerged=variants > 1) * variants, MOST_MOVES_EACH * found.batches * len(self._duels))
            for found in searches
            if found
        ]

    @cached_property
    def _quick(self) -> list[RoundsToDrop | None]:
        assert self._search
        return rounds_from_each(self._search.in_order(), self._search.starts) if len(self._duels) > 1 else [None]

    @cached_property
    def _part_size(self) -> int:
        count = len(self._duels)
        return 1 if self._quicker_alone or count < 2 * FEWEST_TOGETHER else (count + 1) // 2

    def _part(self, duel: int) -> tuple["Study", int]:
        """Only the latest part is kept, since each may hold a large chain."""
        place = duel % self._part_size
        if (first := duel - place) not in self._latest_part:
            self._latest_part = {first: Study(self._duels[first : first + self._part_size])}
        return self._latest_part[first], place
