"""The dispatcher's core: it joins the parcels of many AI servers and compresses them."""

import time

from sparring.transport.core import Clock
from sparring.transport.intake import ReceivingCore
from sparring.transport.meter import Meter, steps_held
from sparring.transport.outbox import Piece
from sparring.transport.parcels import compress, raw_rows
from sparring.transport.sender import SendingCore
from sparring.transport.wire.coordinator_pb2 import Job
from sparring.transport.wire.samples_pb2 import Parcel


class Dispatcher(ReceivingCore, SendingCore):
    def __init__(self, job: Job, meter: Meter, clock: Clock = time.monotonic) -> None:
        super().__init__(job, meter, clock)

    def offer(self, parcel: Parcel, timeout_s: float) -> bool:
        piece = Piece(raw_rows(parcel, self), parcel.steps, parcel.rows, parcel.generated_at)
        if not (self.outbox.wait_for_room(timeout_s) and self.outbox.put(piece)):
            return False
        self.meter.add(steps_received=parcel.steps, bytes_received=len(piece.payload))
        return True

    def outgoing(self, timeout_s: float) -> Parcel | None:
        if (taken := self.outbox.take(timeout_s)) is None:
            return None
        parcel, raw = taken
        parcel.payload, parcel.compressed = compress(raw), True
        return parcel

    def waiting_for(self) -> str:
        if not self.receivers:
            return "a memory pool with a learner"
        return self.room_at_receivers() if steps_held(self.meter.totals()) else "unrolls from AI servers"

    def close(self) -> None:
        self.meter.drop("shutdown", self.outbox.close())
