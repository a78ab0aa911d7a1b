"""What several attacks add up to: the odds of one use of an action, and the mean damage in each round of a fight."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from thwack.engine.batch.arrays import added_up
from thwack.engine.batch.column import Array
from thwack.engine.batch.outcomes import Depth
from thwack.engine.odds.chain import MOST_MOVES, Chain, as_matrix, too_large
from thwack.engine.odds.duel import TARGET, Duel
from thwack.engine.odds.one_attack import AttackEvents, OneAttack
from thwack.engine.odds.phase_moves import Finish, Rounds
from thwack.engine.odds.phases import End, Phase, PhasePlay
from thwack.engine.odds.script import write_one_use, write_round
from thwack.engine.odds.search import StateTable
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.errors import RosterError

MOST_EVENTS = 40
FEWEST_TO_CONVOLVE = 200_000
STURDY = 100_000
"""In each of the target's pools, so that no blow empties one."""
OUT, START = 0, 1
"""The numbers of two states. All in which the target is out are the same, and go nowhere."""


class _Blows(NamedTuple):
    """Moves that also say what the attack in them did."""

    sources: Array
    ends: Array
    chances: Array
    damages: Array
    events: Array
    """A bit for each."""


class _KnownBlows:
    """`finish` gives a state's numbers, and then whether the target is out, the damage and the events."""

    def __init__(self, rounds: Rounds, finish: Finish) -> None:
        self._rounds, self._finish, start = rounds, finish, rounds.similar.starts
        self.table = StateTable(len(start) + 1)
        self.table.place(np.vstack([np.hstack([0 * start, start]), [1, 0]]))
        stay_out = _Blows(*(np.array([value]) for value in (OUT, OUT, 1.0, 0, 0)))
        self._known: dict[int, _Blows] = defaultdict(lambda: stay_out)

    def from_states(self, phase: Phase, states: Array) -> _Blows:
        parts = [self._known[id(phase)]]
        wanted = np.bincount(states, minlength=len(self.table)) > 0
        (new,) = (wanted > np.bincount(parts[0].sources, minlength=len(wanted))).nonzero()
        for chain, ends in self._rounds.play(phase, self.table.states[:-1, new], self._finish):
            found, (damages, events) = ends[:-2], ends[-2:].take(chain.ends, axis=1)
            found[:-1, found[-1] == 1] = 0
            sources, new = new.take(chain.sources()), new[len(chain.ways) :]
            parts.append(_Blows(sources, self.table.place(found).take(chain.ends), chain.chances, damages, events))
        known = self._known[id(phase)] = _Blows(*map(np.concatenate, zip(*parts, strict=True)))
        kept = wanted.take(known.sources)
        return _Blows(*(part[kept] for part in known))


def weigh_action(duel: Duel, depth: Depth) -> OneAttack:
    """Its total damage, and the chance that any of its attacks does each thing."""
    rounds = Rounds(SimilarDuels([duel], keep_books=True), write_one_use, depth)
    return rounds.work_out(lambda: _weigh_action(rounds))


def _weigh_action(rounds: Rounds) -> OneAttack:
    bits = {"hit": 0, "critical": 1, "out": 2}

    def finish(play: PhasePlay) -> End:
        damage, events = AttackEvents.of(*play.struck) if play.struck else (0, {})
        named = list(events.items())[:MOST_EVENTS]
        happened: Any = sum(did * (1 << bits.setdefault(name, len(bits))) for name, did in named)
        numbers = [0] * len(rounds.similar.starts) if play.out is True else play.numbers()
        return End(False, [*numbers, play.out, damage, happened])

    known = _KnownBlows(rounds, finish)
    states, damages, chances = np.array([START]), np.array([0]), np.ones(1)
    happens: dict[int, float] = defaultdict(float)
    not_yet: dict[int, Array] = {}  # For each event, the chance to be in each state without its having happened.
    for phase in rounds.phases:
        blows, size = known.from_states(phase, states), len(known.table)
        at, seen = np.bincount(states, chances), int(np.bitwise_or.reduce(blows.events))
        for bit in (bit for bit in bits.values() if bit in not_yet or seen >> bit & 1):
            flowing = not_yet.get(bit, at).take(blows.sources) * blows.chances
            happening = flowing * (blows.events >> bit & 1)
            happens[bit] += happening.sum()
            not_yet[bit] = np.bincount(blows.ends, flowing - happening, size)
        states, damages, chances = _with_damage(blows, size, states, damages, chances)

    events = np.array([(happens[bit], not_yet.get(bit, chances).sum(), 1) for bit in bits.values()]).T[..., None]
    totals, pmf = added_up(damages, chances / chances.sum())
    return OneAttack(list(bits), events[0], events[1], events[2], totals, pmf[:, None], rounds.left_out)


def _with_damage(blows: _Blows, size: int, states: Array, damages: Array, chances: Array) -> tuple[Array, Array, Array]:
    """The chance of each state together with each total of damage, one phase later."""
    chain = Chain.in_order(np.bincount(blows.sources, minlength=size), blows.ends, blows.chances, np.zeros(size))
    taken = chain.ways.take(states)
    if taken.sum() > FEWEST_TO_CONVOLVE and 4 * len(states) > np.count_nonzero(chain.ways) * damages.max() > 0:
        return _convolved(blows, size, states, damages, chances)
    if taken.sum() > 2 * MOST_MOVES:
        raise too_large()
    then = blows.sources.argsort(kind="stable").take(chain.moves_from(states))
    totals = damages.repeat(taken) + blows.damages.take(then)
    pairs, chances = added_up(totals * size + blows.ends.take(then), chances.repeat(taken) * blows.chances.take(then))
    return pairs % size, pairs // size, chances


def _convolved(blows: _Blows, size: int, states: Array, damages: Array, chances: Array) -> tuple[Array, Array, Array]:
    """As `_with_damage`, where a state says little about the damage so far, and so comes with many totals."""
    pairs, pair = np.unique(blows.sources * size + blows.ends, return_inverse=True)
    width, more = int(damages.max()) + 1, int(blows.damages.max()) + 1
    if size * (width + more) + len(pairs) * more > 2 * MOST_MOVES:
        raise too_large()
    before, after = as_matrix(states, damages, chances, size, width), np.zeros((size, width + more - 1))
    dealt = as_matrix(pair, blows.damages, blows.chances, len(pairs), more)
    for (source, end), its_damage in zip(np.column_stack(divmod(pairs, size)).tolist(), dealt, strict=True):
        after[end] += np.convolve(before[source], its_damage)
    ends, totals = after.nonzero()
    return ends, totals, after[ends, totals]


def damage_by_round(duel: Duel, last: int) -> list[float]:
    """The mean in each round, as the attacker spends what it has, on a target that never weakens.

    It is what the target's first pool loses, so riders and lasting damage count, and so do its defences.
    """
    similar = SimilarDuels([duel])  # Its tactics are chosen for the real target.
    target = similar.creatures[TARGET]
    if not (pools := list(target.gauges())):
        raise RosterError(f"{target.name} has no hit points by which to count damage. Measure `rounds` instead.")
    target = target.edit(dict.fromkeys([*(target.fields[name].out_of for name in pools), *pools], STURDY))
    similar.creatures[TARGET], full = target, target.common.health()[0]
    rounds = Rounds(similar, write_round, Depth())

    def finish(play: PhasePlay) -> End:
        """Its wounds are taken away after every roll, so that all the ways to deal them lead to one state."""
        unhurt = similar.starts[: len(similar.layouts[TARGET].names), 0].tolist()
        return End(False, [*unhurt, *play.numbers()[len(unhurt) :], 0, full - play.target.common.health()[0], 0])

    def follow() -> list[float]:
        known, means = _KnownBlows(rounds, finish), [0.0] * last
        at: Array = np.eye(START + 1)[START]
        for number in range(last):
            for phase in rounds.phases:
                blows = known.from_states(phase, at.nonzero()[0])
                flowing = at.take(blows.sources) * blows.chances
                means[number] += float(flowing @ blows.damages)
                at = np.bincount(blows.ends, flowing)
        return means

    return rounds.work_out(follow)
