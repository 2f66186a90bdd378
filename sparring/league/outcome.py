"""Who sits where, and who has won. G games, P seats, T teams."""

from dataclasses import dataclass

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec


def places(spec: GameSpec, episodes: Array) -> Array:
    """[G, P] each seat's place at the table, from 0 to T - 1. It turns by one with every episode number."""
    turned: Array = (np.array(spec.seat_teams) - episodes[:, None]) % spec.team_count
    return turned


def duels(spec: GameSpec, ranks: Array, returns: Array, draw_margin: float) -> Array:
    """[G, T, T] 1 where the first team outranked the second, 0.5 for a draw, and 0.

    A team has the best rank of its seats. Between two that are not both ranked, mean returns decide.

    Args:
        ranks, returns: [G, P].
    """
    members = [np.array(spec.seat_teams) == team for team in range(spec.team_count)]
    team_ranks = np.stack([np.fmin.reduce(ranks[:, own], axis=1) for own in members], axis=1)
    team_returns = np.stack([returns[:, own].mean(axis=1) for own in members], axis=1)
    rank_lead = team_ranks[:, None, :] - team_ranks[:, :, None]
    ranked = ~np.isnan(rank_lead)
    lead = np.where(ranked, rank_lead, team_returns[:, :, None] - team_returns[:, None, :])
    # Equal sums, added up in another order, differ in their last bits.
    margin = np.where(ranked, 0, draw_margin + 1e-9 * np.abs(team_returns).max(axis=1)[:, None, None])
    results: Array = np.where(np.abs(lead) <= margin, 0.5, lead > 0)
    return results


@dataclass(frozen=True)
class Scores:
    scores: Array  # [G] the share of the other side's teams outranked, draws counting half.
    wins: Array  # [G] whether one of our teams outranked all of theirs.


def score(spec: GameSpec, results: Array, ours: Array, theirs: Array) -> Scores:
    """How one side did against another.

    Args:
        results: [G, T, T] from `duels`.
        ours, theirs: [G, P] bool, with some of each in every game.
    """
    leaders = [spec.seat_teams.index(team) for team in range(spec.team_count)]
    ours, theirs = ours[:, leaders, None], theirs[:, None, leaders]
    pairs = ours & theirs
    unbeaten = ((results == 1) | ~theirs).all(axis=2) & ours[:, :, 0]
    return Scores((results * pairs).sum(axis=(1, 2)) / pairs.sum(axis=(1, 2)), unbeaten.any(axis=1))


def mean_over(values: Array, chosen: Array) -> Array:
    """The mean of [G, P] values over the chosen seats, for each game that has any."""
    if values.shape[1] == 1:  # On the path of every single-player step.
        return np.asarray(values[chosen])
    counts = chosen.sum(axis=1)
    means: Array = np.where(chosen, values, 0).sum(axis=1)[counts > 0] / counts[counts > 0]
    return means
