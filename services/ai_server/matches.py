"""Seats the coordinator's matches in games as they start, and keeps their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.acting.play import HOME, Endings, Play
from sparring.config.schema import League
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.league.matchmaking import opponent_share
from sparring.league.outcome import duels, mean_over, places, score
from sparring.transport.wire.league_pb2 import Match, MatchProgress, Tally

from .bench import Bench

_NO_MATCH = 0


@dataclass(eq=False)
class _Bout:
    """A match under way. Its arrays are [episodes, P]."""

    match: Match
    at_home: Array
    ranks: Array
    returns: Array
    players: tuple[int, int] | None = None
    started: int = 0
    ended: int = 0
    called_off: bool = False
    result: Tally | None = None

    @property
    def trains(self) -> bool:
        return self.match.home.WhichOneof("source") is None


class Matches:
    """A game in no match has the latest policy in every seat. Seats change only between episodes."""

    def __init__(
        self, spec: GameSpec, settings: League, play: Play, bench: Bench, seeds: np.random.SeedSequence
    ) -> None:
        self._spec, self._settings, self._play, self._bench = spec, settings, play, bench
        self._random = np.random.default_rng(seeds)
        self._bouts: dict[int, _Bout] = {}
        # For each game: its match, and the number of its episode there.
        self._match_ids, self._numbers = np.zeros((2, len(play.players)), np.int64)

    def follow(self, matches: Sequence[Match]) -> None:
        given = {match.id: match for match in matches}
        for match in matches:
            if match.id not in self._bouts:
                at_home = places(self._spec, np.arange(match.episodes)) < match.home_teams
                self._bouts[match.id] = _Bout(
                    match, at_home, np.zeros(at_home.shape), np.zeros(at_home.shape)
                )
        for match_id, bout in list(self._bouts.items()):
            bout.called_off = match_id not in given
            if bout.called_off and bout.ended == bout.started:
                del self._bouts[match_id]
        open_bouts = [bout for bout in self._bouts.values() if not bout.result]
        self._bench.expect([side for bout in open_bouts for side in (bout.match.home, bout.match.away)])

    def progress(self) -> list[MatchProgress]:
        """Called from another thread."""
        return [
            MatchProgress(id=match_id, started=bout.started, result=bout.result)
            for match_id, bout in self._bouts.copy().items()
        ]

    def turn_over(self, endings: Endings) -> None:
        games = endings.games
        for match_id in set((ended_in := self._match_ids[games]).tolist()) - {_NO_MATCH}:
            bout, own = self._bouts[match_id], ended_in == match_id
            numbers = self._numbers[games[own]]
            bout.ranks[numbers], bout.returns[numbers] = endings.ranks[own], endings.returns[own]
            bout.ended += len(numbers)
            if bout.ended == bout.match.episodes:
                bout.result = self._tally(bout)
        self._match_ids[games], self._play.players[games] = _NO_MATCH, HOME
        self._seat(games, self._settings.rating_share, trains=False)
        self._seat(games[self._match_ids[games] == _NO_MATCH], opponent_share(self._settings), trains=True)

    def _seat(self, games: Array, share: float, trains: bool) -> None:
        """One match at a time fills up, so that few players are at the tables at once."""
        games = games[self._random.random(len(games)) < share]
        for match_id, bout in self._bouts.items():
            if not len(games):
                return
            if bout.trains != trains or bout.called_off or bout.started == bout.match.episodes:
                continue
            bout.players = bout.players or self._bench.call_up(bout.match.home, bout.match.away)
            if bout.players:
                room = bout.match.episodes - bout.started
                taken, games = games[:room], games[room:]
                self._match_ids[taken] = match_id
                self._numbers[taken] = numbers = bout.started + np.arange(len(taken))
                self._play.players[taken] = np.where(bout.at_home[numbers], *bout.players)
                bout.started += len(taken)

    def _tally(self, bout: _Bout) -> Tally:
        sound = np.isfinite(bout.returns).all(axis=1)
        ours, returns = bout.at_home[sound], bout.returns[sound]
        results = duels(self._spec, bout.ranks[sound], returns, self._settings.draw_margin)
        scored = score(self._spec, results, ours, ~ours)
        roles = np.array(self._spec.roles)
        by_role = {role: mean_over(returns, ours & (roles == role)) for role in set(self._spec.roles)}
        return Tally(
            episodes=len(ours),
            points=scored.scores.sum(),
            squared_points=np.square(scored.scores).sum(),
            wins=int(scored.wins.sum()),
            returns=mean_over(returns, ours).sum(),
            returns_by_role={role: own.sum() for role, own in by_role.items()},
            episodes_by_role={role: len(own) for role, own in by_role.items()},
        )
