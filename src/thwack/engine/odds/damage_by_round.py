"""The mean damage in each round of a fight, as the attacker spends what it has, on a target that never weakens."""

from typing import Any

import numpy as np

from thwack.engine.batch.column import Array
from thwack.engine.batch.outcomes import Depth
from thwack.engine.odds.duel import TARGET, Duel
from thwack.engine.odds.phase_moves import Rounds
from thwack.engine.odds.phases import End, PhasePlay
from thwack.engine.odds.script import write_round
from thwack.engine.odds.similar_duels import SimilarDuels
from thwack.engine.rules.creature import Creature
from thwack.errors import RosterError

STURDY = 100_000
"""In each of the target's pools, so that no blow empties one."""


def damage_by_round(duel: Duel, last: int) -> list[float]:
    """It is what the target's first pool loses, so riders and lasting damage count, and so do its defences."""
    similar = SimilarDuels([duel])
    similar.creatures[TARGET] = _sturdy(similar.creatures[TARGET])  # Tactics are still chosen for the real one.
    rounds = Rounds(similar, write_round, Depth())
    return rounds.work_out(lambda: _follow(rounds, last))


def _sturdy(target: Creature) -> Creature:
    if not (pools := target.gauges()):
        raise RosterError(f"{target.name} has no hit points by which to count damage. Measure `rounds` instead.")
    most = {target.fields[name].out_of: STURDY for name in pools}
    return target.edit(most | dict.fromkeys(pools, STURDY))


def _follow(rounds: Rounds, last: int) -> list[float]:
    similar = rounds.similar
    full, unhurt = similar.creatures[TARGET].common.health()[0], similar.starts[: len(similar.layouts[TARGET].names), 0]

    def end(play: PhasePlay) -> End:
        """Its wounds are taken away after every roll, so that all the ways to deal them lead to one state."""
        lost: Any = full - play.target.common.health()[0]
        return End(False, [*unhurt.tolist(), *play.numbers()[len(unhurt) :], lost])

    states, means = similar.starts, []
    chances: Array = np.ones(1)
    for _ in range(last):
        means.append(0.0)
        for run in rounds.runs():
            table, ends = rounds.explore(run, states, end)
            with table:
                moves = rounds.moves(table, ends)
            reached = np.bincount(moves.ends, chances.repeat(moves.ways) * moves.chances, moves.states.shape[1])
            means[-1] += float(reached @ moves.states[-1])
            states, which = np.unique(moves.states[:-1], axis=1, return_inverse=True)
            chances = np.bincount(which.ravel(), reached)
    return means
