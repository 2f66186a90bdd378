"""For `benchmarks.pipe`: a server that does not play, a learner that does not train, and a source of records.

Arguments: ai-server|learner|records FRAMES ADDRESS
"""

import itertools
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import grpc
from sparring.services.learner.feed import Feed

from benchmarks.serving import CREDENTIALS
from sparring.transport.background import background
from sparring.transport.core import PATIENCE_S, Core, Role
from sparring.transport.meter import Meter
from sparring.transport.outbox import Piece
from sparring.transport.process import ServeOptions, service_process
from sparring.transport.rpc import Server
from sparring.transport.sender import Sender, SendingCore
from sparring.transport.wire.blobs_pb2 import Chunk, ChunkRequest
from sparring.transport.wire.blobs_pb2_grpc import BlobsServicer, add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2 import Assignment, Job, Report
from sparring.transport.wire.samples_pb2 import Parcel
from sparring.transport.worker import start_worker

OPTIONS = ServeOptions(None, 0, CREDENTIALS, supervised=False, restarted=False)


class Source(SendingCore):
    def __init__(self, job: Job, meter: Meter, frames: bytes) -> None:
        super().__init__(job, meter, time.monotonic)
        self._pieces = itertools.cycle(
            self.layout.split(self.layout.from_bytes(frames), self.flow.parcel_rows)
        )

    def step(self) -> bool:
        if room := self.outbox.has_room():
            rows = next(self._pieces)
            self.meter.add(steps_generated=(steps := self.layout.count_steps(rows)))
            self.outbox.put(Piece(rows.data, steps, len(rows), time.time()))
        return room

    def wait(self) -> None:
        self.outbox.wait_for_room(PATIENCE_S)

    def outgoing(self, timeout_s: float) -> Parcel | None:
        if taken := self.outbox.take(timeout_s):
            taken[0].payload = taken[1]
        return taken[0] if taken else None

    def waiting_for(self) -> str:
        return "room"

    def close(self) -> None:
        self.outbox.close()


class Sink(Core):
    def __init__(self, job: Job, meter: Meter) -> None:
        super().__init__(job, meter)
        self._feed, self._steps = Feed(self), 0

    def step(self) -> bool:
        if full := self._feed.fill(wanted := self.config.learner.batch, stamp=0) >= wanted:
            self._steps += self._feed.take(wanted)[1]
        return full

    def wait(self) -> None:
        self._feed.wait()

    def follow(self, assignment: Assignment) -> None:
        self._feed.attach(assignment.ring)

    def describe(self, report: Report) -> None:
        report.version, report.steps_trained, report.ring = 0, self._steps, self._feed.ring

    def waiting_for(self) -> str:
        return "steps"

    def close(self) -> None:
        self._feed.close()


class Records(BlobsServicer):
    """Borrows the blob service's messages: `newer_than` is an offset, and `index` a size."""

    def __init__(self, frames: bytes) -> None:
        self._frames = frames

    def Fetch(self, request: ChunkRequest, context: grpc.ServicerContext) -> Chunk:
        return Chunk(data=self._frames[request.newer_than : request.newer_than + request.index])


def main(end: str, frames: bytes, address: str) -> None:
    if end == "records":
        with service_process(OPTIONS) as stop, closing(Server(address, CREDENTIALS, Meter())) as server:
            add_BlobsServicer_to_server(Records(frames), server.grpc)
            server.start()
            while not stop:
                time.sleep(PATIENCE_S)
        return
    with start_worker(Role(end), address, OPTIONS) as worker:
        for job in worker.jobs():
            if end == Role.LEARNER:
                with closing(Sink(job, worker.meter)) as sink:
                    worker.drive(sink)
            else:
                sender = Sender(worker, CREDENTIALS)
                with (
                    closing(Source(job, worker.meter, frames)) as source,
                    background(partial(sender.run, source)),
                ):
                    worker.drive(source)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).read_bytes(), sys.argv[3])
