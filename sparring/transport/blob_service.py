"""Serving and downloading blobs over gRPC."""

import time

import grpc

from sparring.data.limits import MAX_BLOB_BYTES
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import PATIENCE_S
from sparring.transport.credentials import Credentials
from sparring.transport.meter import Meter
from sparring.transport.rpc import Client
from sparring.transport.wire.blobs_pb2 import Chunk, ChunkRequest
from sparring.transport.wire.blobs_pb2_grpc import BlobsServicer, BlobsStub

_CHUNK_TIMEOUT_S = 4.0


class DownloadError(Exception):
    pass


class BlobService(BlobsServicer):
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._run_id, self._store = "", BlobStore()

    def open(self, run_id: str) -> BlobStore:
        """A new, empty store, which is served from now on."""
        self._store = BlobStore()
        self._run_id = run_id
        return self._store

    def Fetch(self, request: ChunkRequest, context: grpc.ServicerContext) -> Chunk:
        if self._run_id not in ("", request.run_id):
            self._meter.refuse("other_run")
            context.abort(grpc.StatusCode.NOT_FOUND, "these blobs belong to another run")
        if (chunk := self._store.read(request, PATIENCE_S)) is None:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such blob here")
        self._meter.add(blob_bytes_served=len(chunk.data))
        return chunk


class Downloader(Client):
    def __init__(self, address: str, credentials: Credentials, run_id: str) -> None:
        super().__init__(address, credentials)
        self._stub = BlobsStub(self.channel)
        self._run_id = run_id

    def named(self, name: str) -> Blob:
        blob = self._complete(self._chunk(name, 0), BlobStore())
        if blob.name != name:
            raise DownloadError(f"{self.address} sent another blob than {name}")
        return blob

    def newer_weights(self, store: BlobStore) -> bool:
        """Brings the store the peer's weights, if they are newer. The store relays them meanwhile."""
        first = self._fetch(ChunkRequest(newer_than=store.stamp))
        if first.name:
            try:
                store.publish(self._complete(first, store))
            except DownloadError:
                store.abandon_arriving()
                raise
        return bool(first.name)

    def _complete(self, first: Chunk, store: BlobStore) -> Blob:
        if not 0 < first.size <= MAX_BLOB_BYTES:
            raise DownloadError(f"{self.address} offers a blob of {first.size:,} bytes")
        blob = Blob(first.name, first.stamp, first.size, born_at=time.monotonic() - first.age_s)
        store.add_chunk(blob, first.data)
        for index in range(1, blob.chunk_count):
            store.add_chunk(blob, self._chunk(blob.name, index).data)
        if not blob.is_sound():
            raise DownloadError(f"a blob from {self.address} does not match its hash")
        return blob

    def _chunk(self, name: str, index: int) -> Chunk:
        give_up_at = time.monotonic() + _CHUNK_TIMEOUT_S
        while time.monotonic() < give_up_at:
            if (chunk := self._fetch(ChunkRequest(name=name, index=index))).name:
                return chunk
        raise DownloadError(f"{self.address} stalled in the middle of a blob")

    def _fetch(self, request: ChunkRequest) -> Chunk:
        request.run_id, asked_at = self._run_id, time.monotonic()
        try:
            chunk: Chunk = self._stub.Fetch(request, timeout=_CHUNK_TIMEOUT_S, metadata=self.auth)
        except grpc.RpcError as error:
            raise DownloadError(f"{self.address}: {error.details()}") from None
        chunk.age_s += time.monotonic() - asked_at
        return chunk
