"""Whom to play, when to admit a snapshot, and which one to retire."""

from collections.abc import Sequence

import numpy as np

from sparring.config.schema import League
from sparring.data.layout import Array
from sparring.league.ratings import expected_score
from sparring.league.table import Player, Table

# The newest snapshots are the likeliest to beat us, and the least known.
_NEVER_RETIRED = 2


def opponent_share(settings: League) -> float:
    """Of training games, those against the pool rather than the latest policy itself."""
    return 1 - settings.latest / (settings.latest + settings.uniform + settings.prioritized)


def opponent_odds(our_scores: Array, settings: League) -> Array:
    """Uniform history, mixed with prioritised fictitious self-play (Vinyals et al. 2019).

    Args:
        our_scores: [M] the latest policy's against each member of the pool.
    """
    uniform = np.full(len(our_scores), 1 / len(our_scores))
    hardness = (1 - our_scores) ** 2
    prioritized = hardness / hardness.sum() if hardness.sum() > 0 else uniform
    mixed: Array = settings.uniform * uniform + settings.prioritized * prioritized
    return mixed / mixed.sum() if mixed.sum() > 0 else uniform


def is_mastered(pool: Sequence[Player], settings: League) -> bool:
    """Whether every member has had its share of episodes, and is beaten."""
    return all(
        player.episodes >= settings.pair_episodes and player.our_score >= settings.admit_score
        for player in pool
    )


def most_redundant(table: Table) -> Player:
    """The snapshot whose results are most like those of a player who stays. Of two alike, the older goes."""
    players = table.rated()
    elo = np.array([player.elo for player in players])
    points, episodes = table.matrix()
    # One made-up episode fills in, from the ratings, for pairs that have not met.
    scores = (points + expected_score(elo[:, None] - elo)) / (episodes + 1)
    squares = np.square(scores).sum(axis=1)
    distances = squares[:, None] + squares - 2 * scores @ scores.T
    candidates = [number for number, player in enumerate(players) if player.kind == "snapshot"]
    np.fill_diagonal(distances, np.inf)
    return players[min(candidates[:-_NEVER_RETIRED], key=lambda number: round(distances[number].min(), 9))]
