"""The league: it keeps every AI server supplied with matches, and enters their results."""

import math
from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np

from sparring.data.model_file import ModelFile
from sparring.league.matchmaking import opponent_odds, opponent_share
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Clock
from sparring.transport.wire.coordinator_pb2 import Job, Report
from sparring.transport.wire.league_pb2 import Contestant, Match, Tally

from .best import Best
from .evaluator import Evaluation
from .fixtures import Fixtures, Pairing, Purpose
from .guests import Gathered
from .opening import OpenRun
from .pool import OpponentPool

_SAVE_S = 2.0


class League:
    """`step`, `offer` and `save` raise OSError if the folder cannot take a file."""

    def __init__(self, run: OpenRun, gathered: Gathered, best: Best, store: BlobStore, clock: Clock) -> None:
        self._config, self._progress, self._best = run.config, run.progress, best
        self._store, self._clock = store, clock
        self._teams = run.progress.spec.team_count
        self._pool = OpponentPool(run.config.league, run.folder, gathered, clock())
        self.table = self._pool.table
        self._fixtures = Fixtures()
        self._random = np.random.default_rng((run.config.seed, run.progress.last_serial))
        self._evaluation: Evaluation | None = None
        self._evaluated_at = self._saved_at = clock()
        self._unsaved = self._rating_is_next = self._no_test_is_owed = False
        self._snapshot_wanted = self._evaluation_wanted = False
        self._evaluates = bool(run.config.eval.against and run.config.league.rating_share)
        if not self._evaluates or set(run.progress.evaluation.get("eval", ())) != set(
            run.config.eval.against
        ):
            run.progress.evaluation = {}
        self._stock_shelf()

    def heartbeat(self, report: Report, job: Job, new_episodes: float) -> list[Match]:
        """An AI server's matches. It has enough to last two heartbeats, in pieces that keep opponents few."""
        for pairing, tally in self._fixtures.hear(report.id, job.serial, report.matches):
            if tally.episodes:
                self._enter(pairing, tally)
        settings = self._config.league
        for trains, share in ((True, opponent_share(settings)), (False, settings.rating_share)):
            demand = share * max(job.envs, 2 * new_episodes)
            while self._fixtures.unstarted(report.id, trains) < demand:
                if not (found := self._next_opponent() if trains else self._next_test()):
                    break
                self._fixtures.give(report.id, found[0], self._match(found[0], min(found[1], demand / 2)))
        return self._fixtures.of(report.id)

    def step(self, servers: Collection[str]) -> None:
        self._fixtures.keep_only(servers)
        self._no_test_is_owed = False
        if (done := self._evaluation) and done.is_complete():
            self._progress.evaluation = figures = done.figures()
            self._evaluation = None
            self._stock_shelf()
            self._best.offer(done.policy.data(), figures["eval_score"], done.standard_error())
        self._snapshot_wanted = self._pool.wants_snapshot(self._clock())
        self._evaluation_wanted = self._evaluation_is_due()
        if self._unsaved and self._clock() - self._saved_at >= _SAVE_S:
            self.save()

    def wants_policy(self) -> bool:
        return self._snapshot_wanted or self._evaluation_wanted

    def offer(self, file: ModelFile) -> None:
        """Takes the policy of a checkpoint as a snapshot, or for evaluation, if either is wanted."""
        if not self.wants_policy():
            return
        now, policy, header = self._clock(), Blob.of(file.encode()), file.header
        if self._snapshot_wanted:
            self._pool.admit(policy, header, now)
            present = {"", *self.table.players}
            self._fixtures.call_off(lambda pairing: not {pairing.home, pairing.away} <= present)
        if self._evaluation_wanted:
            self._evaluation = Evaluation(self._config.eval, policy, header.steps_trained)
            self._evaluated_at = now
        self._snapshot_wanted = self._evaluation_wanted = False
        self._stock_shelf()

    def figures(self) -> dict[str, Any]:
        elo, snapshots = round(self.table.latest_elo, 1), len(self.table.snapshots())
        return {"elo": elo, "snapshots": snapshots, **self._progress.evaluation}

    def save(self) -> None:
        self._saved_at, self._unsaved = self._clock(), False
        self._pool.save()

    def _enter(self, pairing: Pairing, tally: Tally) -> None:
        self._unsaved = True
        if pairing.purpose is Purpose.TRAINING:
            self.table.record_latest(pairing.away, tally.points, tally.episodes)
        elif pairing.purpose is Purpose.RATING:
            self.table.record(pairing.home, pairing.away, tally.points, tally.episodes)
        elif self._evaluation:
            self._evaluation.add(pairing.away, tally)

    def _next_opponent(self) -> tuple[Pairing, float] | None:
        if not (members := self._pool.members()):
            return None
        for player in members:  # Among many, a newcomer might wait long to be drawn.
            pairing = Pairing(Purpose.TRAINING, player.name)
            if player.episodes + self._fixtures.pending[pairing] < self._config.league.pair_episodes:
                return pairing, math.inf
        odds = opponent_odds(np.array([player.our_score for player in members]), self._config.league)
        return Pairing(Purpose.TRAINING, members[self._random.choice(len(members), p=odds)].name), math.inf

    def _next_test(self) -> tuple[Pairing, float] | None:
        """A match that trains nobody, and how many episodes it lacks. Rating and evaluation take turns."""
        if self._no_test_is_owed:  # Finding that out visits every pair, and a fleet asks often.
            return None
        owed = self._evaluation.owed() if self._evaluation else {}
        evaluations = {Pairing(Purpose.EVALUATION, name): episodes for name, episodes in owed.items()}
        ratings = {
            Pairing(Purpose.RATING, away, home): episodes
            for home, away in combinations([player.name for player in reversed(self.table.rated())], 2)
            if (episodes := self._config.league.pair_episodes - self.table.between(home, away)[1]) > 0
        }
        self._rating_is_next = not self._rating_is_next
        for wanted in (ratings, evaluations) if self._rating_is_next else (evaluations, ratings):
            lacking = {
                pairing: episodes - self._fixtures.pending[pairing] for pairing, episodes in wanted.items()
            }
            if (most := max(lacking.items(), key=lambda item: item[1], default=None)) and most[1] > 0:
                return most
        self._no_test_is_owed = True
        return None

    def _match(self, pairing: Pairing, episodes: float) -> Match:
        home, home_teams = Contestant(), self._teams // 2
        if pairing.purpose is Purpose.RATING:
            home = self._pool.contestant(pairing.home)
        elif pairing.purpose is Purpose.EVALUATION and self._evaluation:
            home, home_teams = Contestant(blob=self._evaluation.policy.name), 1
        whole_rotations = math.ceil(episodes / self._teams) * self._teams
        away = self._pool.contestant(pairing.away)
        return Match(home=home, away=away, episodes=whole_rotations, home_teams=home_teams)

    def _evaluation_is_due(self) -> bool:
        waited = self._clock() - self._evaluated_at
        return self._evaluates and not self._evaluation and waited >= self._config.eval.every_s

    def _stock_shelf(self) -> None:
        blobs = [*self._pool.blobs.values(), *([self._evaluation.policy] if self._evaluation else [])]
        self._store.shelf = {blob.name: blob for blob in blobs}
