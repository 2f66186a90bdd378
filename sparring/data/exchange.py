"""The rules by which pool and learner share a ring: when it is full, and which record is served next."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparring.config.schema import Pool
from sparring.data.doorbell import Doorbell
from sparring.data.flow import Flow
from sparring.data.layout import Array
from sparring.data.ring import Ring, RingBusyError

log = logging.getLogger(__name__)


def quota(number: int, reuse: float) -> int:
    """How often record `number` is served. Whole numbers, with `reuse` as their mean."""
    return math.floor((number + 1) * reuse) - math.floor(number * reuse)


def choose(entries: Array, full: bool, newest_first: bool) -> int | None:
    """The entry to serve: the least used, and among those the first by generation time.

    Repeats wait until the ring is full, which puts a ring's worth of other steps between two uses.
    """
    uses = entries["uses"]
    candidates = np.flatnonzero(uses < entries["quota"] if full else uses == 0)
    if not len(candidates):
        return None
    age_order = entries["generated_at"][candidates] * (-1 if newest_first else 1)
    return int(candidates[np.lexsort((age_order, uses[candidates]))[0]])


class Taken(NamedTuple):
    payload: Array
    first_use: bool
    steps: int  # As its parcel's header said.


class Level(NamedTuple):
    unused_steps: int
    fill: float  # At 1 the ring takes no more.


def _pending(entries: Array) -> int:
    return int(entries["steps"][entries["uses"] < entries["quota"]].sum())


class Exchange:
    """One side's handle on the ring. The pool calls `put`, and the learner `take`.

    While the other side is frozen with the lock, there is no room and no record.
    """

    def __init__(self, path: Path, settings: Pool, flow: Flow, row_bytes: int) -> None:
        self._ring = Ring(path)
        self._reuse = settings.reuse
        self._overwrite = settings.when_full == "overwrite"
        self.full_steps = flow.ring_steps  # The pool's value counts, from its next `put`.
        self._max_record_bytes = flow.max_parcel_rows * row_bytes
        self.filled = Doorbell(path.with_name("filled"))
        self.drained = Doorbell(path.with_name("drained"))

    def put(self, payload: bytes, steps: int, generated_at: float) -> int | None:
        """Stores a record and returns how many unused steps it overwrote, or None if there is no room."""
        overwritten = 0
        try:
            with self._locked():
                self._ring.full_steps = self.full_steps
                self._ring.release_spent()
                while self._is_full(self._ring.entries()):
                    if not self._overwrite:
                        return None
                    overwritten += self._ring.pop_oldest()
                self._ring.append(payload, steps, generated_at, quota(self._ring.head, self._reuse))
        except RingBusyError:
            return None
        self.filled.ring()
        return overwritten

    def take(self) -> Taken | None:
        try:
            with self._locked():
                entries = self._ring.entries()
                full = self._is_full(entries)
                if (index := choose(entries, full, newest_first=self._overwrite)) is None:
                    return None
                payload = self._ring.use(self._ring.tail + index)
                self._ring.release_spent()
        except RingBusyError:
            return None
        if full:
            self.drained.ring()
        return Taken(payload, bool(entries["uses"][index] == 0), int(entries["steps"][index]))

    def level(self) -> Level:
        """Raises RingBusyError, as does `clear`."""
        with self._locked():
            entries = self._ring.entries()
            if not len(entries):  # Before the first `put`, the ring does not know when it is full.
                return Level(0, 0.0)
            fill = 1.0 if self._is_full(entries) else _pending(entries) / self._ring.full_steps
        return Level(int(entries["steps"][entries["uses"] == 0].sum()), fill)

    def clear(self) -> int:
        """Empties the ring, and returns how many of its steps were never used."""
        with self._locked():
            return sum(self._ring.pop_oldest() for _ in range(self._ring.tail, self._ring.head))

    def close(self) -> None:
        self._ring.close()
        self.filled.close()
        self.drained.close()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._ring.locked():
            if not self._ring.is_sound():
                log.warning("something else has written to the ring; its records are lost")
                self._ring.reset()
            yield

    def _is_full(self, entries: Array) -> bool:
        """Both sides see the same answer, so whenever the pool cannot write, the learner can read."""
        return _pending(entries) >= self._ring.full_steps or not self._ring.fits(self._max_record_bytes)
