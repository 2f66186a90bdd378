"""The core of a learner that is one of several. All decide together when to step and when to stop."""

import logging
import threading
import time
import zlib
from concurrent.futures import Future
from importlib import import_module

import numpy as np
import safetensors.numpy

from sparring.data.layout import Array
from sparring.data.model_file import decode
from sparring.training.group import Group, open_store, visit_store
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.member import LONG_WAIT_S
from sparring.transport.meter import Meter
from sparring.transport.rpc import join_address, split_address
from sparring.transport.wire.coordinator_pb2 import Job, Report

from .core import Learner

log = logging.getLogger(__name__)
# Equal gradients give equal weights, except on unequal hardware.
_COMPARE_EVERY = 128
# While one waits for its own pool the others wait for it. So it waits a tenth of the drought so far.
_LEAST_WAIT_S, _MOST_WAIT_S = 0.001, 0.05


def allot(ready: Array, batch: int) -> Array:
    """How many steps each learner gives: equal shares, as far as their [learners] ready steps allow."""
    shares = np.zeros_like(ready)
    for done, rank in enumerate(ready.argsort(kind="stable")):
        shares[rank] = min(ready[rank], (batch - shares.sum()) // (len(ready) - done))
    return shares


class LockstepLearner(Learner):
    def __init__(self, job: Job, meter: Meter, store: BlobStore, checkpoint: Blob | None, host: str) -> None:
        super().__init__(job, meter, store, checkpoint)
        import_module("torch._dynamo")  # DDP would, while the others wait. It takes seconds.
        self._host, self._timeout_s = host, self.config.learner.timeout_s
        self._group: Group | None = None
        self._arrival: Future[Group] | None = None
        self._ended: str | None = None
        self._meeting, self._meeting_point = None, ""
        if job.rank == 0:
            self._meeting, port = open_store(host, self._timeout_s)
            self._meeting_point = join_address(host, port)
        self._stepped_at = self._agreed_at = time.monotonic()
        self._compare_at = 0

    def step(self) -> bool:
        if self.job.rank == 0:
            self._publisher.offer(self._trainer, self._stamp())
        try:
            group = self._group or self._meet()
            if group and self._step_together(group, leaving=self.budget_spent()):
                return True
        except RuntimeError as error:
            log.warning("the learners' group has broken: %s", error)
            self._ended = str(error).partition("\n")[0] or type(error).__name__
        if self._ended is not None:
            self._hang_up()
        return False

    def wait(self) -> None:
        drought_s = time.monotonic() - self._stepped_at
        if self._group:
            self._feed.wait(min(max(drought_s / 10, _LEAST_WAIT_S), _MOST_WAIT_S))
        else:
            time.sleep(0.02)

    def describe(self, report: Report) -> None:
        super().describe(report)
        report.meeting_point = self._meeting_point
        if self._ended is not None:
            report.group_ended = self._ended

    def waiting_for(self) -> str:
        is_polling = self._group and time.monotonic() - self._agreed_at < LONG_WAIT_S
        return super().waiting_for() if is_polling or self.budget_spent() else "the other learners"

    def close(self) -> None:
        if self._group:
            try:
                self._step_together(self._group, leaving=True)
            except RuntimeError as error:
                log.debug("no farewell: %s", error)
        self._hang_up()
        super().close()

    def _meet(self) -> Group | None:
        """In a thread that can be abandoned: torch waits for a frozen store beyond any time-out."""
        if self._ended is not None or not (self._assignment and self._assignment.meeting_point):
            return None
        if self._arrival is None:
            self._arrival, self._stepped_at = Future(), time.monotonic()
            arguments = (self._arrival, self._assignment.meeting_point)
            threading.Thread(target=self._go_to_meeting, args=arguments, daemon=True).start()
        if self._arrival.done():
            self._group = self._arrival.result()
            self._trainer.join(self._group)
            log.info("training as learner %d of %d", self.job.rank, self.job.learners)
        elif time.monotonic() - self._stepped_at > self._timeout_s:
            raise RuntimeError(f"not all came to {self._assignment.meeting_point} in time")
        return self._group

    def _go_to_meeting(self, arrival: Future[Group], place: str) -> None:
        job = self.job
        try:
            store = self._meeting or visit_store(*split_address(place), self._timeout_s)
            device = self._trainer.device
            arrival.set_result(Group(store, job.rank, job.learners, self._host, device, self._timeout_s))
        except RuntimeError as error:
            arrival.set_exception(RuntimeError(str(error)))  # Its traceback would keep the connections open.

    def _step_together(self, group: Group, leaving: bool) -> bool:
        batch, began = self.config.learner.batch, time.monotonic()
        # Each reads ahead only by its share, and then by what the others lack.
        wanted = -(-batch // group.size)
        while True:
            own = 0 if leaving else self._feed.fill(wanted, self._stamp())
            ready, satisfied, leaves = group.gather_numbers([own, own >= wanted, leaving]).T
            self._agreed_at = time.monotonic()
            if leaves.any():
                self._ended = ""
                return False
            if (lacking := batch - int(ready.sum())) <= 0:
                break
            if not satisfied.any():
                self.meter.add(idle_seconds=time.monotonic() - began)
                return False
            wanted = own + lacking
        if self._trainer.version >= self._compare_at:
            self._compare_weights(group)
        self._train(int(allot(ready, batch)[group.rank]))
        self._stepped_at = time.monotonic()
        return True

    def _compare_weights(self, group: Group) -> None:
        self._compare_at = self._trainer.version + _COMPARE_EVERY
        digests = group.gather_numbers([zlib.crc32(safetensors.numpy.save(self._trainer.weights()))])
        if (digests != digests[0]).any():
            state = group.broadcast(self._trainer.checkpoint(self.job.serial).encode())
            self._trainer.load(decode(state, "learner 0's state"))
            self.meter.add(realignments=1)

    def _hang_up(self) -> None:
        """Closes the connections, which frees whoever still waits for this learner."""
        self._trainer.join(None)
        self._group = self._arrival = self._meeting = None
