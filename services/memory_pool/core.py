"""The memory pool's core: it writes parcels into the ring while the ring has room."""

import logging
import threading
import time
from contextlib import ExitStack, closing

from sparring.data.exchange import Exchange
from sparring.data.ring import RingBusyError, create_ring
from sparring.data.scratch import Scratch
from sparring.transport.intake import ReceivingCore
from sparring.transport.meter import Meter, steps_held
from sparring.transport.parcels import raw_rows
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Report
from sparring.transport.wire.samples_pb2 import Parcel

log = logging.getLogger(__name__)
_FROZEN_READER_S = 4.0
# A ring fills and empties many times between two scrapes. This averages over a few seconds.
_FILL_SMOOTHING = 0.1


class MemoryPool(ReceivingCore):
    def __init__(self, job: Job, meter: Meter) -> None:
        super().__init__(job, meter)
        self._open_ring()
        self._closed, self._fill = False, 0.0
        self._lock = threading.Lock()  # Keeps the counters in step with the ring.

    def offer(self, parcel: Parcel, timeout_s: float) -> bool:
        raw = raw_rows(parcel, self)
        give_up_at = time.monotonic() + timeout_s
        with self._lock:
            while not self._closed:
                if (overwritten := self._exchange.put(raw, parcel.steps, parcel.generated_at)) is not None:
                    self.meter.add(steps_received=parcel.steps)
                    self.meter.drop("overwritten", overwritten)
                    return True
                if (left := give_up_at - time.monotonic()) <= 0:
                    break
                self._exchange.drained.wait(left)
        return False

    def step(self) -> bool:
        """Only keeps the books: the learner takes records without telling the pool."""
        with self._lock:
            try:
                level = self._exchange.level()
                self._count_taken(still_here=level.unused_steps)
                self._fill += _FILL_SMOOTHING * (level.fill - self._fill)
                self._free_at = time.monotonic()
            except RingBusyError:
                if time.monotonic() - self._free_at > _FROZEN_READER_S:
                    log.warning("a frozen learner holds the ring, so there is now a new one")
                    self._close_ring()
                    self._open_ring()
        return False

    def follow(self, assignment: Assignment) -> None:
        self._exchange.full_steps = assignment.ring_steps

    def describe(self, report: Report) -> None:
        report.ring = str(self._path)

    def gauges(self) -> dict[str, float]:
        return {"ring_fill": self._fill}

    def waiting_for(self) -> str:
        return "a learner to read its ring" if steps_held(self.meter.totals()) else "unrolls from dispatchers"

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._close_ring()

    def _open_ring(self) -> None:
        with ExitStack() as stack:
            scratch = stack.enter_context(closing(Scratch()))
            create_ring(path := scratch.path / "ring", self.flow.ring_bytes)
            self._exchange = Exchange(path, self.config.pool, self.flow, self.layout.row_bytes)
            stack.callback(self._exchange.close)
            self._path, self._resources, self._free_at = path, stack.pop_all(), time.monotonic()

    def _close_ring(self) -> None:
        with self._resources:
            try:
                self.meter.drop("shutdown", self._exchange.clear())
            except RingBusyError:  # Its learner may yet wake and take them.
                self.meter.add(steps_in_doubt=steps_held(self.meter.totals()))
            self._count_taken(still_here=0)

    def _count_taken(self, still_here: int) -> None:
        self.meter.add(steps_sent=steps_held(self.meter.totals()) - still_here)
