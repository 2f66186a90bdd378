"""Blobs in memory, named by content hash, readable chunk by chunk while they still arrive."""

import hashlib
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from sparring.transport.wire.blobs_pb2 import Chunk, ChunkRequest

CHUNK_BYTES = 1 << 20
# Reading a blob makes it recent, so a download that has started outlives newer weights.
_KEPT_WEIGHTS = 4


@dataclass(eq=False)
class Blob:
    name: str
    stamp: int
    size: int
    chunks: list[bytes] = field(default_factory=list)
    born_at: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, data: bytes, stamp: int = 0) -> Blob:
        chunks = [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]
        return cls(_name(stamp, chunks), stamp, len(data), chunks)

    @property
    def chunk_count(self) -> int:
        return -(-self.size // CHUNK_BYTES)

    @property
    def age_s(self) -> float:
        return time.monotonic() - self.born_at

    def data(self) -> bytes:
        return b"".join(self.chunks)

    def is_sound(self) -> bool:
        return _name(self.stamp, self.chunks) == self.name


def _name(stamp: int, chunks: list[bytes]) -> str:
    # The stamp is covered too: one that was damaged upward would keep all later weights out.
    digest = hashlib.sha256(b"%d" % stamp if stamp else b"")
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


class BlobStore:
    def __init__(self) -> None:
        self.weights: Blob | None = None  # The newest that are whole and verified.
        self.checkpoint: Blob | None = None
        self.teacher: Blob | None = None
        self.shelf: dict[str, Blob] = {}  # Opponents, by blob name.
        self._arriving: Blob | None = None
        self._recent: OrderedDict[str, Blob] = OrderedDict()
        self._news = threading.Condition()

    @property
    def stamp(self) -> int:
        return self.weights.stamp if self.weights else -1

    def add_chunk(self, blob: Blob, data: bytes) -> None:
        with self._news:
            blob.chunks.append(data)
            self._arriving = blob
            self._news.notify_all()

    def abandon_arriving(self) -> None:
        with self._news:
            self._arriving = None
            self._news.notify_all()

    def publish(self, blob: Blob) -> None:
        with self._news:
            self.weights = self._recent[blob.name] = blob
            self._arriving = None
            self._recent.move_to_end(blob.name)
            if len(self._recent) > _KEPT_WEIGHTS:
                self._recent.popitem(last=False)
            self._news.notify_all()

    def wait_for_weights(self, timeout_s: float) -> None:
        with self._news:
            self._news.wait_for(lambda: self.weights, timeout_s)

    def read(self, request: ChunkRequest, timeout_s: float) -> Chunk | None:
        """The chunk; an empty one if it did not come in time; None if it never will."""
        asked_at = time.monotonic()
        with self._news:
            if request.HasField("name"):
                blob = self._named(request.name)
            elif not (blob := self._news.wait_for(lambda: self._newer_than(request.newer_than), timeout_s)):
                return Chunk()
            if blob is None or request.index >= blob.chunk_count:
                return None
            if not self._news.wait_for(lambda: request.index < len(blob.chunks), timeout_s):
                return Chunk()
        data, age_s = blob.chunks[request.index], asked_at - blob.born_at
        return Chunk(name=blob.name, stamp=blob.stamp, size=blob.size, data=data, age_s=age_s)

    def _newer_than(self, stamp: int) -> Blob | None:
        newest = self._arriving or self.weights
        return newest if newest and newest.stamp > stamp else None

    def _named(self, name: str) -> Blob | None:
        if name in self._recent:
            self._recent.move_to_end(name)
            return self._recent[name]
        held = (self._arriving, self.checkpoint, self.teacher, self.shelf.get(name))
        return next((blob for blob in held if blob and blob.name == name), None)
