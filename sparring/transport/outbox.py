"""A small queue that collects unrolls into parcels, by size or by deadline."""

import threading
import time
from collections import deque
from dataclasses import dataclass

from sparring.data.flow import Flow
from sparring.transport.core import Clock
from sparring.transport.wire.samples_pb2 import Parcel

DEADLINE_S = 0.1


@dataclass(frozen=True)
class Piece:
    """Whole unrolls."""

    payload: bytes | memoryview
    steps: int
    rows: int
    generated_at: float


class Outbox:
    """It is full as soon as it holds one parcel: those being sent are the only other buffers."""

    def __init__(self, flow: Flow, clock: Clock) -> None:
        self.parcel_rows = flow.parcel_rows
        self._max_rows = flow.max_parcel_rows
        self._clock = clock
        self._pieces: deque[Piece] = deque()
        self._rows = 0
        self._due_at = 0.0
        self._closed = False
        lock = threading.RLock()
        self._room, self._news = threading.Condition(lock), threading.Condition(lock)

    def has_room(self) -> bool:
        return self._rows < self.parcel_rows and not self._closed

    def wait_for_room(self, timeout_s: float) -> bool:
        with self._room:
            return self._room.wait_for(self.has_room, timeout_s)

    def put(self, piece: Piece) -> bool:
        """Takes the piece, with or without room, unless it is closed."""
        with self._news:
            if self._closed:
                return False
            if first := not self._pieces:
                self._due_at = self._clock() + DEADLINE_S
            self._pieces.append(piece)
            self._rows += piece.rows
            if first or not self.has_room():
                self._news.notify()
            return True

    def take(self, timeout_s: float) -> tuple[Parcel, bytes] | None:
        """A parcel's header and its raw rows, once it is full or due."""
        give_up_at = time.monotonic() + timeout_s
        with self._news:
            while not self._pieces or (self.has_room() and self._clock() < self._due_at):
                if (left := give_up_at - time.monotonic()) <= 0:
                    return None
                self._news.wait(min(left, self._due_at - self._clock()) if self._pieces else left)
            pieces, rows = [], 0
            while self._pieces and rows + self._pieces[0].rows <= self._max_rows:
                pieces.append(self._pieces.popleft())
                rows += pieces[-1].rows
            self._rows -= rows
            self._room.notify_all()
            if self._pieces:
                self._news.notify()  # This taker may be kept waiting by its receiver.
        header = Parcel(
            steps=sum(piece.steps for piece in pieces),
            rows=rows,
            generated_at=min(piece.generated_at for piece in pieces),
        )
        return header, b"".join(piece.payload for piece in pieces)

    def close(self) -> int:
        """Returns the steps left in it."""
        with self._news:
            self._closed = True
            steps = sum(piece.steps for piece in self._pieces)
            self._pieces.clear()
            return steps
