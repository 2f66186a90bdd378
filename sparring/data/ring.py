"""Storage: a ring of variable-length records in one shared, memory-mapped file.

Every access holds a file lock. The kernel frees it when its holder dies, and taking it orders memory on any
CPU. A record appears by one last store to `head` and leaves by one store to `tail`, so a process killed at
any point leaves whole records only. A frozen holder does not free it, so nobody waits long for it.
"""

import fcntl
import mmap
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sparring.data.layout import Array
from sparring.errors import InputError

SLOTS = 1024
_ENTRY = np.dtype(
    [
        ("start", "int64"),  # In bytes ever written; the file position is this modulo the capacity.
        ("size", "int64"),
        ("steps", "int64"),
        ("generated_at", "float64"),
        ("uses", "int64"),
        ("quota", "int64"),
    ]
)
_HEAD, _TAIL, _FULL_STEPS = range(3)
_LOCK_PATIENCE_S = 0.1
_MAX_QUOTA = 64  # As `pool.reuse`.
_ENTRIES_AT = 64
_DATA_AT = _ENTRIES_AT + SLOTS * _ENTRY.itemsize


class RingBusyError(Exception):
    pass


def create_ring(path: Path, capacity: int) -> None:
    size, free = _DATA_AT + capacity, shutil.disk_usage(path.parent).free
    if size > free:
        raise InputError(
            f"the ring needs {size:,} bytes in {path.parent.parent}, which has {free:,} free. Make it larger "
            "(Docker: --shm-size), point SPARRING_SHM_DIR at a larger folder, or lower learner.batch"
        )
    with path.open("xb") as file:
        if sys.platform == "linux":
            # Without real pages behind it, a write to a full file system is a SIGBUS.
            os.posix_fallocate(file.fileno(), 0, size)
        else:
            file.truncate(size)


class Ring:
    """Records are numbered from 0 as they arrive. Call every method but `close` inside `locked()`."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("r+b")
        memory = mmap.mmap(self._file.fileno(), 0)
        self._header = np.frombuffer(memory, np.int64, 3)
        self._entries = np.frombuffer(memory, _ENTRY, SLOTS, _ENTRIES_AT)
        self._data = np.frombuffer(memory, np.uint8, offset=_DATA_AT)
        self._threads = threading.Lock()  # Threads share the file lock, so it does not keep them apart.

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._threads:
            self._lock_file()
            try:
                yield
            finally:
                fcntl.flock(self._file, fcntl.LOCK_UN)

    @property
    def head(self) -> int:
        return int(self._header[_HEAD])

    @property
    def tail(self) -> int:
        return int(self._header[_TAIL])

    @property
    def full_steps(self) -> int:
        """Set by the pool, and kept here so that both sides agree on it."""
        return int(self._header[_FULL_STEPS])

    @full_steps.setter
    def full_steps(self, steps: int) -> None:
        self._header[_FULL_STEPS] = steps

    def is_sound(self) -> bool:
        """Whether the header and the entries are such as `append` writes. Only a stray write spoils them."""
        if not (0 <= self.tail <= self.head <= self.tail + SLOTS and self.head < 1 << 62):
            return False
        end, capacity = None, len(self._data)
        for start, size, steps, _, uses, quota in (entries := self.entries().tolist()):
            counts_fit = size > 0 and 0 < steps < 1 << 32 and 0 <= uses <= quota <= _MAX_QUOTA
            if end not in (None, start) or not counts_fit:
                return False
            end = start + size
        return end is None or (0 <= entries[0][0] < 1 << 62 and end - entries[0][0] <= capacity)

    def reset(self) -> None:
        self._header[_HEAD] = self._header[_TAIL] = 0

    def entries(self) -> Array:
        """A copy of the entries of records `tail` to `head - 1`."""
        return self._entries.take(np.arange(self.tail, self.head) % SLOTS)

    def fits(self, size: int) -> bool:
        if self.head - self.tail == SLOTS:
            return False
        used = self._end() - self._entries["start"][self.tail % SLOTS] if self.head > self.tail else 0
        return bool(used + size <= len(self._data))

    def append(self, payload: bytes, steps: int, generated_at: float, quota: int) -> None:
        if not self.fits(len(payload)):
            raise ValueError(f"no room for {len(payload)} bytes")
        start, source = self._end(), np.frombuffer(payload, np.uint8)
        first, second = self._spans(start, len(payload))
        first[:], second[:] = source[: len(first)], source[len(first) :]
        self._entries[self.head % SLOTS] = (start, len(payload), steps, generated_at, 0, quota)
        self._header[_HEAD] += 1

    def use(self, number: int) -> Array:
        """Copies a record's bytes out, and counts the use."""
        entry = self._entries[number % SLOTS]
        payload = np.concatenate(self._spans(int(entry["start"]), int(entry["size"])))
        entry["uses"] += 1
        return payload

    def pop_oldest(self) -> int:
        """Removes the oldest record. Returns its steps if nobody ever used it, or else 0."""
        entry = self._entries[self.tail % SLOTS]
        self._header[_TAIL] += 1
        return 0 if entry["uses"] else int(entry["steps"])

    def release_spent(self) -> None:
        while self.tail < self.head:
            entry = self._entries[self.tail % SLOTS]
            if entry["uses"] < entry["quota"]:
                return
            self.pop_oldest()

    def close(self) -> None:
        self._file.close()

    def _lock_file(self) -> None:
        waited_s, pause_s = 0.0, 2e-5
        while True:
            try:
                return fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if waited_s > _LOCK_PATIENCE_S:
                    raise RingBusyError from None
            time.sleep(pause_s)
            waited_s, pause_s = waited_s + pause_s, 1.5 * pause_s

    def _end(self) -> int:
        if self.head == self.tail:
            return 0
        last = self._entries[(self.head - 1) % SLOTS]
        return int(last["start"] + last["size"])

    def _spans(self, start: int, size: int) -> tuple[Array, Array]:
        """A record's bytes: those up to the end of the file, and those that wrap around."""
        first = self._data[start % len(self._data) :][:size]
        return first, self._data[: size - len(first)]
