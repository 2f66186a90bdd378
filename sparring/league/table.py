"""All that a league knows: its players, their results against each other, and their ratings."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

import numpy as np

from sparring.data.layout import Array
from sparring.league.ratings import elo_change, fit_ratings

# The latest policy changes, so its older results fade.
_REMEMBERED_EPISODES = 200
# A cycle is named only if each of its leads is this many standard errors above an even score.
_CYCLE_ERRORS = 2.0


@dataclass
class Player:
    name: str
    kind: Literal["bot", "policy", "snapshot"]
    source: str  # A bot's name or script; otherwise a file in `snapshots/`.
    steps: int = 0  # That a snapshot was trained on.
    rated: bool = True  # Whether it is in the matrix.
    elo: float = 0.0
    # Against the latest policy: episodes in all, and that policy's fading points and episodes.
    episodes: int = 0
    recent_points: float = 0.0
    recent_episodes: float = 0.0

    @property
    def our_score(self) -> float:
        """The latest policy's against this player: even, until they have met."""
        return (self.recent_points + 0.5) / (self.recent_episodes + 1)


@dataclass
class Table:
    players: dict[str, Player] = field(default_factory=dict)  # Oldest first.
    # For two names in sorted order: the first one's points, and the episodes.
    results: dict[tuple[str, str], tuple[float, int]] = field(default_factory=dict)
    anchor: str = ""
    latest_elo: float = 0.0
    admitted: int = 0  # Snapshots so far, retired ones included.

    def rated(self) -> list[Player]:
        return [player for player in self.players.values() if player.rated]

    def snapshots(self) -> list[Player]:
        return [player for player in self.players.values() if player.kind == "snapshot"]

    def between(self, first: str, second: str) -> tuple[float, int]:
        """The first one's points, and the episodes."""
        points, episodes = self.results.get((min(first, second), max(first, second)), (0.0, 0))
        return points if first < second else episodes - points, episodes

    def record(self, first: str, second: str, points: float, episodes: int) -> None:
        if first > second:
            first, second, points = second, first, episodes - points
        before = self.between(first, second)
        self.results[first, second] = (before[0] + points, before[1] + episodes)

    def record_latest(self, opponent: str, points: float, episodes: int) -> None:
        player = self.players[opponent]
        kept = min(1, max(0, _REMEMBERED_EPISODES - episodes) / max(player.recent_episodes, 1))
        player.recent_points = player.recent_points * kept + points
        player.recent_episodes = player.recent_episodes * kept + episodes
        player.episodes += episodes
        self.latest_elo += elo_change(self.latest_elo, player.elo, points / episodes)

    def remove(self, name: str) -> None:
        del self.players[name]
        self.results = {pair: result for pair, result in self.results.items() if name not in pair}

    def matrix(self) -> tuple[Array, Array]:
        """Points of the row against the column, and episodes: [M, M] each, in the order of `rated`."""
        index = {player.name: number for number, player in enumerate(self.rated())}
        points, episodes = np.zeros((2, len(index), len(index)))
        for (first, second), (won, played) in self.results.items():
            if first in index and second in index:
                row, column = index[first], index[second]
                points[row, column], points[column, row] = won, played - won
                episodes[row, column] = episodes[column, row] = played
        return points, episodes

    def newcomer(self) -> Player | None:
        """The newest snapshot, while it has yet to meet someone. It keeps the rating it was admitted with.

        Its first results are few, and mostly quick wins over the weak, which would put it hundreds too low.
        """
        for newest in self.snapshots()[-1:]:
            others = (player.name for player in self.rated() if player is not newest)
            if not all(self.between(newest.name, other)[1] for other in others):
                return newest
        return None

    def refit(self) -> None:
        players, (points, episodes) = self.rated(), self.matrix()
        snapshots = [number for number, player in enumerate(players) if player.kind == "snapshot"]
        waiting = [last for last in snapshots[-1:] if players[last] is self.newcomer()]
        for array in (points, episodes):
            array[waiting] = array[:, waiting] = 0
        before = np.array([player.elo for player in players])
        anchor = [player.name for player in players].index(self.anchor)
        changes = fit_ratings(points, episodes, before, anchor) - before
        # The latest policy was rated mostly against the newest snapshots, and moves with them.
        change = changes[waiting] = changes[[anchor, *snapshots][-1 - len(waiting)]]
        self.latest_elo += float(change)
        for player, elo in zip(players, (before + changes).tolist(), strict=True):
            player.elo = elo

    def cycles(self, most: int = 5) -> list[tuple[str, str, str]]:
        """Threes in which each clearly beats the next and the last beats the first; the clearest first."""
        points, episodes = self.matrix()
        errors = ((2 * points - episodes) / np.sqrt(np.maximum(episodes, 1))).tolist()
        found = [
            (clearness, a, b, c)
            for three in combinations(range(len(errors)), 3)
            for a, b, c in (three, three[::-1])
            if (clearness := min(errors[a][b], errors[b][c], errors[c][a])) > _CYCLE_ERRORS
        ]
        names = [player.name for player in self.rated()]
        return [(names[a], names[b], names[c]) for _, a, b, c in sorted(found, reverse=True)[:most]]
