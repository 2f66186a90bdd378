"""Makes batches from the ring's records, and enforces the lag limit.

Only an unroll's start has a recurrent state, so under a recurrent policy unrolls are taken and dropped whole.
"""

import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparring.data.batch import Batch, gather
from sparring.data.exchange import Exchange, Taken
from sparring.data.inspection import Inspection
from sparring.data.layout import Array, Rows
from sparring.transport.core import PATIENCE_S, Core


@dataclass
class _Record:
    rows: Rows
    steps: Array  # Indices of the step rows that no batch has taken yet.
    oldest_stamp: int
    first_use: bool


class Feed:
    def __init__(self, core: Core) -> None:
        self.ring = ""
        self._core = core
        self._inspection = Inspection(core.spec, core.layout, core.config.rollout.length)
        self._exchange: Exchange | None = None
        self._records: deque[_Record] = deque()

    def attach(self, ring: str) -> None:
        if ring == self.ring:
            return
        self._detach()
        if ring:
            core = self._core
            try:
                self._exchange = Exchange(Path(ring), core.config.pool, core.flow, core.layout.row_bytes)
            except FileNotFoundError:
                return  # The pool has just gone, or its shared memory is not ours.
            self.ring = ring

    def fill(self, wanted: int, stamp: int) -> int:
        """Reads records until it has that many steps for weights at `stamp`. Returns how many it has."""
        oldest = stamp - self._core.config.pool.max_lag
        ready = sum(self._keep_fresh(record, oldest) for record in self._records)
        while ready < wanted and self._exchange and (taken := self._exchange.take()):
            if (record := self._inspect(taken)) and (fresh := self._keep_fresh(record, oldest)):
                ready += fresh
                self._records.append(record)
        return ready

    def take(self, wanted: int) -> tuple[Batch, int]:
        """A batch of steps that `fill` has found, and how many of them are new."""
        pieces, new_steps = list[tuple[Rows, Array]](), 0
        while wanted:
            record = self._records[0]
            count = wanted
            if self._core.layout.state_rows and wanted < len(record.steps):
                count = wanted = _whole_unrolls(record.steps, wanted, at_least_one=not pieces)
            taken, record.steps = record.steps[:count], record.steps[count:]
            if not len(record.steps):
                self._records.popleft()
            if len(taken):
                pieces.append((record.rows, taken))
                wanted -= len(taken)
                new_steps += len(taken) * record.first_use
        return gather(self._core.layout, pieces), new_steps

    def wait(self, timeout_s: float = PATIENCE_S) -> None:
        if self._exchange:
            self._exchange.filled.wait(timeout_s)
        else:
            time.sleep(min(timeout_s, 0.05))

    def close(self) -> None:
        self._core.meter.drop(
            "shutdown", sum(len(record.steps) for record in self._records if record.first_use)
        )
        self._records.clear()
        self._detach()

    def _inspect(self, taken: Taken) -> _Record | None:
        layout, meter, new_steps = self._core.layout, self._core.meter, taken.steps * taken.first_use
        meter.add(steps_received=new_steps)
        if len(taken.payload) % layout.row_bytes == 0:
            steps = self._inspection.steps_of(rows := layout.from_bytes(taken.payload.data))
            if steps is not None and len(steps) == taken.steps:
                return _Record(rows, steps, int(layout.columns(rows)["stamp"][steps].min()), taken.first_use)
        meter.refuse("malformed")
        meter.drop("refused", new_steps)
        return None

    def _keep_fresh(self, record: _Record, oldest: int) -> int:
        """Drops the record's stale steps, and returns how many it has left.

        Stamps never fall within an unroll, so what remains of one is its end, which is an unroll too.
        With a core, an unroll is as old as its first step.
        """
        if record.oldest_stamp < oldest:
            stamps = self._core.layout.columns(record.rows)["stamp"][record.steps]
            if self._core.layout.state_rows:
                starts = _starts(record.steps)
                stamps = stamps[starts][starts.cumsum() - 1]
            fresh = record.steps[stamps >= oldest]
            self._core.meter.drop("stale", (len(record.steps) - len(fresh)) * record.first_use)
            record.steps = fresh
        return len(record.steps)

    def _detach(self) -> None:
        if self._exchange:
            self._exchange.close()
        self._exchange, self.ring = None, ""


def _starts(steps: Array) -> Array:
    """Which of a record's steps begin an unroll."""
    return np.asarray(np.diff(steps, prepend=-2) > 1)


def _whole_unrolls(steps: Array, most: int, at_least_one: bool) -> int:
    """How many of the steps make whole unrolls."""
    edges = np.append(_starts(steps).nonzero()[0], len(steps))
    return int(edges[max(int(edges.searchsorted(most, side="right")) - 1, int(at_least_one))])
