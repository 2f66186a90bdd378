"""Elo: followed match by match for a player that changes, and fitted to all results for those that do not."""

import math

import numpy as np

from sparring.data.layout import Array

K = 32
_NATS = math.log(10) / 400
# Holds a player whose results do not yet connect it to the anchor near its first guess.
_TETHER = 1e-4
_MAX_ROUNDS = 200


def expected_score(lead: Array | float) -> Array:
    """Of a player rated `lead` points above its opponent: 1 / (1 + 10^(-lead / 400))."""
    expected: Array = 0.5 + 0.5 * np.tanh(np.multiply(lead, _NATS / 2))
    return expected


def elo_change(rating: float, opponent: float, score: float) -> float:
    return K * (score - float(expected_score(rating - opponent)))


def fit_ratings(points: Array, episodes: Array, guess: Array, anchor: int) -> Array:
    """The likeliest ratings (Bradley and Terry 1952), by Newton's method, with the anchor at 0.

    The order of the results does not matter, nor how often each pair met. Each player gets one made-up draw,
    spread over its opponents, so that one who has never lost has a finite rating.

    Args:
        points: [M, M] the row's points against the column.
        episodes: [M, M] symmetric.
        guess: [M] where to start.
    """
    met = episodes > 0
    share = met / np.maximum(met.sum(axis=1, keepdims=True), 1)
    draws = (share + share.T) / 2
    points, episodes = points + draws / 2, episodes + draws
    start = guess - guess[anchor]
    ratings: Array = start.astype(float)
    free = np.arange(len(guess)) != anchor
    for _ in range(_MAX_ROUNDS):
        expected = expected_score(ratings[:, None] - ratings)
        slope = (points - episodes * expected).sum(axis=1) - _TETHER * _NATS * (ratings - start)
        weights = episodes * expected * (1 - expected)
        curvature = np.diag(weights.sum(axis=1) + _TETHER) - weights
        step = np.linalg.solve(curvature[free][:, free], slope[free])
        longest = np.abs(step).max(initial=0)
        ratings[free] += step / max(1, longest) / _NATS  # Far from the answer, a whole step overshoots.
        if longest < 1e-5:
            break
    return ratings
