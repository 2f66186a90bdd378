"""The weight tree's peers without their games: real workers, servers and relays, many to a process."""

import json
import os
import sys
import threading
import time
from contextlib import closing
from functools import partial

import grpc

from benchmarks.serving import CREDENTIALS
from sparring.data.layout import stamp_of, version_of
from sparring.transport.background import Background
from sparring.transport.blob_service import BlobService
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Role
from sparring.transport.process import ServeOptions, StopFlag
from sparring.transport.relay import follow_weights
from sparring.transport.wire.blobs_pb2 import Chunk, ChunkRequest
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.worker import Worker


class Peer(BlobService):
    def __init__(self, role: Role, coordinator: str, host: str) -> None:
        self.worker = Worker(role, coordinator, ServeOptions(None, 0, CREDENTIALS, False, False), StopFlag())
        super().__init__(self.worker.meter)
        self.worker.identity.host, self.fault = host, ""
        add_BlobsServicer_to_server(self, self.worker.server.grpc)
        self.store = BlobStore()
        self.has_job = threading.Event()
        self._life = Background(self._live)

    def Fetch(self, request: ChunkRequest, context: grpc.ServicerContext) -> Chunk:
        if self.fault == "stalled":  # It answers, but never has anything.
            time.sleep(0.25)
            return Chunk()
        chunk = super().Fetch(request, context)
        if self.fault == "corrupt":
            chunk.data = chunk.data[::-1]
        return chunk

    def publish(self, version: int, size: int) -> None:
        """As a learner."""
        assert self.worker.job
        self.store.publish(blob := Blob.of(os.urandom(size), stamp_of(self.worker.job.serial, version)))
        self.worker.identity.published = blob.stamp

    def close(self) -> None:
        self._life.close()

    def _live(self, done: threading.Event) -> None:
        worker = self.worker
        with closing(worker.server), worker.beating():
            job = next(worker.jobs())
            self.store = self.open(job.run_id)
            self.has_job.set()
            work = partial(follow_weights, worker, job.run_id, self.store)
            work(done) if worker.identity.role == Role.AI_SERVER else done.wait()


def serve(coordinator: str, hosts: list[str]) -> None:
    """One peer for each host named. Each line of input names their faults, and gets their versions."""
    peers = [Peer(Role.AI_SERVER, coordinator, host) for host in hosts]
    for line in sys.stdin:
        for peer in peers:
            peer.fault = json.loads(line).get(peer.worker.id, "")
        versions = [version_of(peer.store.weights.stamp) if peer.store.weights else 0 for peer in peers]
        print(json.dumps(versions), flush=True)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
