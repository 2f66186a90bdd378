"""Spends each move's budget on simulations."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import numpy as np

from sparring.acting.search.judge import JudgedPositions
from sparring.acting.search.settings import MAX_SIMULATIONS
from sparring.acting.search.trees import SearchTrees

if TYPE_CHECKING:
    from sparring.acting.search.judge import Judge
    from sparring.acting.search.settings import Search
    from sparring.data.layout import Array

# A wave's simulations learn nothing from each other, so it is only this share of those before it.
_WAVE_SHARE, _LEAST_WAVE, _MOST_WAVE = 0.25, 4, 256
# A wave is planned to take at most this share of the time left, since it may be slower than those before it.
_TIME_SHARE = 0.6
_NODES_AT_ONCE = 1 << 15


class Planner:
    """Counts the `moves` searched, and their `simulations` and `seconds`. A forced move is not searched."""

    roots: JudgedPositions  # Of the latest plan.

    def __init__(self, judge: Judge, search: Search, random: np.random.Generator) -> None:
        self.search = search
        self.moves, self.simulations, self.seconds = 0, 0, 0.0
        self._judge, self._random = judge, random

    def plan(self, states: Array, seats: Array, started: float) -> tuple[Array, Array]:
        """For S seats that must act, each in its state: [S, A] shares of the simulations, and [S] values.

        Args:
            started: when the first move's time began, by `time.perf_counter`.
        """
        roots, own = self._judge.judge(states), (np.arange(len(seats)), seats)
        self.roots, shares, values = roots, roots.priors[own], roots.values[own].sum(1)
        free, most = np.flatnonzero((shares > 0).sum(1) > 1), self.search.simulations or MAX_SIMULATIONS
        # Trees that grow together are quicker, but under a clock each grows alone, as it must in a match.
        together = 1 if self.search.seconds else max(1, _NODES_AT_ONCE // most)
        for first in range(0, len(free), together):
            rows = free[first : first + together]
            part = JudgedPositions(*(column[rows] for column in roots))
            trees = SearchTrees(self._judge, self.search, self._random, part, seats[rows])
            self.simulations += len(rows) * self._grow(trees, most, started)
            shares[rows], values[rows] = trees.findings()
            ended = time.perf_counter()
            self.moves, self.seconds, started = self.moves + len(rows), self.seconds + ended - started, ended
        return shares, values

    def _grow(self, trees: SearchTrees, most: int, started: float) -> int:
        """Returns the simulations that each tree got. The first wave is made whatever the time."""
        done, seconds_each = 0, 0.0
        while True:
            wave = min(max(int(done * _WAVE_SHARE), _LEAST_WAVE), _MOST_WAVE, most - done)
            now = time.perf_counter()
            if self.search.seconds and done:
                wave = min(wave, int(_TIME_SHARE * (started + self.search.seconds - now) / seconds_each))
            if wave < 1:
                return done
            trees.simulate(wave)
            # Walks that meet share their new node, so one wave can be far quicker than the next.
            done, seconds_each = done + wave, max((time.perf_counter() - now) / wave, seconds_each / 2, 1e-9)
