"""The memory pool's core: it writes parcels into the ring while the ring has room."""

import threading
import time
from contextlib import ExitStack

from sparring.data.exchange import Exchange
from sparring.data.ring import create_ring
from sparring.data.scratch import Scratch
from sparring.transport.intake import ReceivingCore
from sparring.transport.meter import Meter, steps_held
from sparring.transport.parcels import raw_rows
from sparring.transport.wire.coordinator_pb2 import Job, Report
from sparring.transport.wire.samples_pb2 import Parcel


class MemoryPool(ReceivingCore):
    def __init__(self, job: Job, meter: Meter) -> None:
        super().__init__(job, meter)
        with ExitStack() as stack:
            scratch = Scratch()
            stack.callback(scratch.close)
            self._path = scratch.path / "ring"
            create_ring(self._path, self.flow.ring_bytes)
            self._exchange = Exchange(self._path, self.config.pool, self.flow, self.layout.row_bytes)
            stack.callback(self._exchange.close)
            self._resources = stack.pop_all()
        self._closed = False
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
            self._count_taken(still_here=self._exchange.unused_steps())
        return False

    def describe(self, report: Report) -> None:
        report.ring = str(self._path)

    def waiting_for(self) -> str:
        return "a learner to read its ring" if steps_held(self.meter.totals()) else "unrolls from dispatchers"

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self.meter.drop("shutdown", self._exchange.clear())
            self._count_taken(still_here=0)
            self._resources.close()

    def _count_taken(self, still_here: int) -> None:
        self.meter.add(steps_sent=steps_held(self.meter.totals()) - still_here)
