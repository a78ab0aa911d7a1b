"""What each option of many choices is worth, learned from fights in which they all vary at once.

A set of options is taken to be worth the sum of its parts. Options are then tried as often as they may yet prove the
best, which is Thompson sampling. So every fight tells something of every choice, and poor options are soon left alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thwack.engine.batch.column import Array

USUAL_GAIN, DOUBT = 0.12, 0.05
"""Before any is tried: how much options differ, and by how much each is worse than the first of its choice. Both are
shares of how much single fights differ."""
KEPT = 0.07
"""What the first trials count for by the last round, since the other choices have moved on."""
SHARE_VARIED = (0.5, 1.2)
"""Of the choices, in one trial. With them all varied every time, a side may lose whatever it chooses."""
SWEEPS = 2
LEAST_SPREAD = 0.01


class Gain(NamedTuple):
    mean: float
    error: float

    def after(self, differences: Array) -> float:
        """The likeliest gain, once it has also made these differences to some fights."""
        doubt = float(differences.var()) / len(differences)
        return (self.mean * doubt + float(differences.mean()) * self.error**2) / (doubt + self.error**2)


class Estimates:
    def __init__(self, sizes: Sequence[int], doubts: Sequence[float], rounds: int, seed: int = 0) -> None:
        """Each choice has so many options, and those but its first are doubted so many times more than usual."""
        exists = np.arange(max(sizes)) < np.array(sizes)[:, None]
        self._prior = np.where(exists, -DOUBT * np.array(doubts)[:, None], -1e6)
        self._prior[:, 0] = 0
        self._means, self._errors = self._prior.copy(), np.where(exists, USUAL_GAIN, 0.0)
        self._tried, self._weights = np.zeros((0, len(sizes)), dtype=np.int64), np.zeros(0)
        self._scores, self._groups = np.zeros(0), np.zeros(0, dtype=np.int64)
        self._spread, self._kept = LEAST_SPREAD, KEPT ** (1 / rounds)
        self._luck = np.random.Generator(np.random.PCG64(seed))

    def to_try(self, how_many: int) -> Array:
        """A row of options for each trial."""
        guesses = self._means + self._errors * self._luck.standard_normal((how_many, *self._means.shape))
        varies = self._luck.random((how_many, len(self._means))) < self._luck.uniform(*SHARE_VARIED, (how_many, 1))
        options: Array = np.where(varies, guesses.argmax(axis=2), self._means.argmax(axis=1))
        return options

    def best(self) -> tuple[list[int], dict[int, Gain]]:
        """An option for each choice, and what each gains that is not the first."""
        options, errors = self._means.argmax(axis=1).tolist(), np.hypot(self._errors, self._errors[:, :1])
        gains = self._means - self._means[:, :1]
        return options, {
            choice: Gain(gains[choice, option] * self._spread, errors[choice, option] * self._spread)
            for choice, option in enumerate(options)
            if option
        }

    def learn(self, tried: Array, scores: Array) -> None:
        """`scores` are by group, trial and fight. The trials of a group have had the same dice."""
        groups, trials, fights = scores.shape
        # Trials that are all hopeless, or have grown alike, would show too little of it.
        self._spread = max(float((scores - scores.mean(axis=1, keepdims=True)).std()), self._spread)
        self._tried = np.concatenate([self._tried, tried])
        self._scores = np.concatenate([self._scores, scores.mean(axis=2).ravel()])
        self._groups = np.concatenate([self._groups, len(self._groups) + np.repeat(np.arange(groups), trials)])
        # A trial's score also strays by whatever is not a sum of its parts, however many fights it has.
        weights = np.full(len(tried), 1 / (1 / fights + USUAL_GAIN**2))
        self._weights = np.concatenate([self._weights * self._kept, weights])
        self._fit()

    def _fit(self) -> None:
        """Least squares, a choice at a time, drawn towards what was expected."""
        choices, width = self._means.shape
        unexplained = self._scores / self._spread - self._means[np.arange(choices), self._tried].sum(axis=1)
        in_group = np.maximum(np.bincount(self._groups), 1)
        for _ in range(SWEEPS):
            unexplained -= (np.bincount(self._groups, unexplained) / in_group)[self._groups]
            for choice, tried in enumerate(self._tried.T):
                unexplained += self._means[choice, tried]
                certainty = np.bincount(tried, self._weights, width) + USUAL_GAIN**-2
                total = np.bincount(tried, self._weights * unexplained, width) + self._prior[choice] * USUAL_GAIN**-2
                self._means[choice] = total / certainty
                self._errors[choice] = certainty**-0.5
                unexplained -= self._means[choice, tried]
