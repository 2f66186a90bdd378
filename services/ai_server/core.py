"""The AI server's core: many games, one batched forward pass for each player and step."""

import logging
import random
import time

import numpy as np
import safetensors.numpy

from sparring.acting.actors import PolicyActor, Student
from sparring.acting.play import HOME, Endings, Play
from sparring.acting.recorder import Recorder
from sparring.data.layout import MAX_MAGNITUDE, version_of
from sparring.envs.find import find_game, make_env
from sparring.errors import InputError
from sparring.league.outcome import mean_over
from sparring.nets.roles import load_policies, make_policies
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import PATIENCE_S, Clock
from sparring.transport.meter import INFO, INFO_COUNT, Meter, term_counters
from sparring.transport.outbox import Piece
from sparring.transport.sender import SendingCore
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Peer, Report
from sparring.transport.wire.samples_pb2 import Parcel

from .bench import Bench
from .matches import Matches

log = logging.getLogger(__name__)
_WARN_EVERY_S = 10.0


class AiServer(SendingCore):
    def __init__(self, job: Job, meter: Meter, store: BlobStore, clock: Clock = time.monotonic) -> None:
        super().__init__(job, meter, clock)
        self.parent = Peer()
        self._store = store
        self._loaded: Blob | None = None
        self._warn_at = 0.0
        self._draining = False

        # No two jobs share a serial, so no two servers, and no restart, share a random stream.
        seeds = np.random.SeedSequence((self.config.seed, job.serial))
        env_seeds, actor_seeds, global_seeds, bench_seeds, match_seeds = seeds.spawn(5)
        find_game(self.config)  # Importing it may seed the global generators, alike on every server.
        np.random.seed(global_seed := int(global_seeds.generate_state(1)[0]))
        random.seed(global_seed)
        self._env = make_env(self.config, job.envs)
        if difference := self.spec.difference(self._env.spec):
            meter.refuse("other_game")
            self._env.close()
            raise InputError(f"{self.config.game} is not the game that this run trains: {difference}")
        self._env.reset(env_seeds)
        self._env.stagger()
        self._policies = make_policies(self.spec, self.config, self.config.precision)
        latest = PolicyActor(self._policies, actor_seeds, temperature=self.config.rollout.temperature)
        self._student = Student(latest)
        self.bench = Bench(self.config, self._env, self._student, store, bench_seeds)
        seats, length = job.envs * self.spec.seats, self.config.rollout.length
        self._recorder = Recorder(self.spec, seats, length, self.layout.state_width, bool(job.teacher))
        self._play = Play(self._env, self.bench.actors, self._recorder)
        self._matches = Matches(self.spec, self.config.league, self._play, self.bench, match_seeds)

    def step(self) -> bool:
        """Plays one step of every game, if there are weights and room."""
        if (newest := self._store.weights) is None or not self.outbox.has_room() or self._draining:
            return False
        if self.job.teacher and not self._student.teacher:
            if (teacher := self._store.teacher) is None or self.lacks_teacher():
                return False
            self._student.teacher = self.bench.actor_of(teacher)
        if newest is not self._loaded:
            load_policies(self._policies, safetensors.numpy.load(newest.data()))
            self._loaded, self._recorder.stamp = newest, newest.stamp
        endings = self._play.step()
        self._count(endings)
        if endings and self.spec.team_count > 1:
            self._matches.turn_over(endings)
        self._queue_complete()
        return True

    def lacks_teacher(self) -> bool:
        held = self._store.teacher
        return bool(self.job.teacher) and (held is None or held.name != self.job.teacher)

    def begin_draining(self) -> bool:
        self._draining = True
        self.meter.drop("shutdown", self._recorder.cut())
        self._queue_complete()
        return True

    def outgoing(self, timeout_s: float) -> Parcel | None:
        if (taken := self.outbox.take(timeout_s)) is None:
            return None
        parcel, raw = taken
        rows, culprit = self.layout.drop_non_finite(self.layout.from_bytes(raw))
        if culprit:
            steps = self.layout.count_steps(rows)
            self.meter.drop("non_finite", parcel.steps - steps)
            parcel.steps, parcel.rows, raw = steps, len(rows), rows.tobytes()
            if time.monotonic() >= self._warn_at:
                self._warn_at = time.monotonic() + _WARN_EVERY_S
                log.warning("the game gave NaN or infinity in %s; such unrolls are dropped", culprit)
        parcel.payload = raw
        return parcel if parcel.steps else None

    def wait(self) -> None:
        if self._store.weights is None:
            self._store.wait_for_weights(PATIENCE_S)
        elif self.lacks_teacher():
            super().wait()
        else:
            self.outbox.wait_for_room(PATIENCE_S)

    def follow(self, assignment: Assignment) -> None:
        super().follow(assignment)
        self.parent = assignment.weights_from
        self._matches.follow(assignment.matches)

    def describe(self, report: Report) -> None:
        report.matches.extend(self._matches.progress())
        if self._loaded:
            report.version = version_of(self._loaded.stamp)

    def waiting_for(self) -> str:
        if self._store.weights is None:
            return f"weights from {self.parent.id or 'a learner'}"
        if self.lacks_teacher():
            return "the teacher from the coordinator"
        if self.outbox.has_room():
            return "its games to finish a step"
        return self.room_at_receivers() if self.receivers else "a dispatcher"

    def close(self) -> None:
        self._count(None)  # The game may have raised in the middle of a step.
        complete = sum(map(self.layout.count_steps, self._recorder.take_complete()))
        self.meter.drop("shutdown", self.outbox.close() + complete + self._recorder.open_steps())
        self._env.close()

    def _count(self, endings: Endings | None) -> None:
        self.meter.add(steps_generated=self._recorder.take_step_count())
        if endings:
            if crashes := int(endings.crashed.sum()):
                self.meter.add(games_crashed=crashes)
                self.meter.drop("game_crashed", self._recorder.take_abandoned_count())
            ours = (endings.players == HOME) & np.isfinite(endings.returns).all(axis=1, keepdims=True)
            returns, lengths = mean_over(endings.returns, ours), mean_over(endings.lengths, ours)
            self.meter.add(
                episodes=len(returns), return_sum=float(returns.sum()), episode_steps=float(lengths.sum())
            )
            for name, values in self._env.take_infos(endings.games).items():
                if len(given := values[ours & (np.abs(values) < MAX_MAGNITUDE)]):
                    self.meter.add(**{INFO + name: float(given.sum()), INFO_COUNT + name: len(given)})
            if len(self.spec.reward_terms) > 1:
                for number, term in enumerate(np.moveaxis(endings.terms, 2, 0)):
                    amounts = (float(mean_over(each, ours).sum()) for each in (term, np.abs(term)))
                    self.meter.add(**dict(zip(term_counters(number), amounts, strict=True)))

    def _queue_complete(self) -> None:
        for complete in self._recorder.take_complete():
            for rows in self.layout.split(complete, self.flow.parcel_rows):
                self.outbox.put(Piece(rows.data, self.layout.count_steps(rows), len(rows), time.time()))
