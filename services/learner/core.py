"""The learner's core: batches from the ring in, weights and checkpoints out."""

import math
import time

from sparring.data.layout import stamp_of
from sparring.data.model_file import decode
from sparring.training.trainer import Trainer
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import PATIENCE_S, Clock, Core
from sparring.transport.meter import SUM_SUFFIX, Meter
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Report

from .checkpoints import Checkpoints
from .feed import Feed
from .publisher import Publisher


class Learner(Core):
    def __init__(
        self,
        job: Job,
        meter: Meter,
        store: BlobStore,
        checkpoint: Blob | None,
        serial_clock: Clock | None = None,
    ) -> None:
        super().__init__(job, meter)
        self._ends_at = time.monotonic() + job.seconds_left if job.HasField("seconds_left") else math.inf
        self._store = store
        saved = decode(checkpoint.data(), "the checkpoint") if checkpoint else None
        self._trainer = Trainer(self.config, self.spec, saved, job.local_rank)
        if self.config.imitation.episodes:
            self._trainer.imitate_beside_play([self.config.seed, job.serial, job.rank])
        self._feed = Feed(self)
        self._is_serial = serial_clock is not None  # Serial mode has no threads.
        # A GPU would stand idle while its weights are encoded. A CPU has nothing to gain.
        in_thread = self._trainer.device.type == "cuda" and not self._is_serial
        self._publisher = Publisher(store, serial_clock or time.monotonic, self.config, in_thread)
        self._assignment: Assignment | None = None
        self._missing_ring = ""
        self._checkpoints = Checkpoints(store)

    def step(self) -> bool:
        """Trains on one batch if the ring has one; says whether there was work."""
        self._publisher.offer(self._trainer, stamp := self._stamp())
        wanted = self.config.learner.batch
        if self.budget_spent() or self._feed.fill(wanted, stamp) < wanted:
            return False
        self._train(wanted)
        return True

    def wait(self) -> None:
        self._feed.wait(min(PATIENCE_S, self._publisher.seconds_until_due(self._stamp())))

    def follow(self, assignment: Assignment) -> None:
        if self._assignment and assignment.checkpoint_request != self._assignment.checkpoint_request:
            self._checkpoints.offer(self._trainer.checkpoint(self.job.serial), at_once=self._is_serial)
        self._assignment = assignment
        self._feed.attach(assignment.ring)
        self._missing_ring = "" if self._feed.ring else assignment.ring

    def begin_draining(self) -> bool:
        return False

    def describe(self, report: Report) -> None:
        # The checkpoint is read first, so that it is never ahead of the progress reported with it.
        report.MergeFrom(self._checkpoints.offered)
        report.version, report.steps_trained = self._trainer.version, self._trainer.steps_trained
        report.budget_spent, report.remark = self.budget_spent(), self._trainer.remark
        report.published, report.ring = max(0, self._store.stamp), self._feed.ring
        if self._missing_ring:
            report.complaints.append(self._missing_ring)

    def waiting_for(self) -> str:
        if self.budget_spent():
            return "the coordinator to end the run"
        if self._feed.ring:
            return "steps from its memory pool"
        return "a memory pool that shares its memory"

    def close(self) -> None:
        self._feed.close()
        self._checkpoints.offer(self._trainer.checkpoint(self.job.serial), at_once=True)

    def _train(self, steps: int) -> None:
        batch, new_steps = self._feed.take(steps)
        stamp = self._stamp()
        try:
            figures = self._trainer.update(batch, new_steps)
        except RuntimeError:
            self.meter.add(steps_in_doubt=new_steps)  # Another of its group may have completed the version.
            self.meter.drop("interrupted", new_steps)
            raise
        if figures is None:
            self.meter.drop("non_finite_gradient", new_steps)
            return
        self.meter.add(
            versions=self.job.rank == 0,
            steps_trained=new_steps,
            step_uses=len(batch.steps),
            lag_versions=int((stamp - batch.steps["stamp"]).sum()),
        )
        if figures and self.job.rank == 0:
            self.meter.add(measurements=1, **{name + SUM_SUFFIX: figure for name, figure in figures.items()})

    def _stamp(self) -> int:
        return stamp_of(self.job.serial, self._trainer.version)

    def budget_spent(self) -> bool:
        steps = self.config.budget.steps or math.inf
        return self._trainer.steps_trained >= steps or time.monotonic() >= self._ends_at
