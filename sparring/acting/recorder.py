"""Fills an unroll for each seat, with array operations over all seats at once."""

import numpy as np

from sparring.acting.actors import Decision
from sparring.acting.seats import Seats
from sparring.data.layout import BOOTSTRAP, TERMINAL, Array, Layout, Rows, mask_column
from sparring.data.spec import GameSpec


class Recorder:
    """A step is complete only at its seat's next decision or end, so it collects every reward until then."""

    def __init__(self, spec: GameSpec, seats: int, length: int) -> None:
        self.stamp = 0  # Of the weights that decide now.
        self._layout = Layout(spec)
        self._length = length
        self._mask_columns = {leaf.name: mask_column(leaf) for leaf in spec.actions if leaf.masked}
        self._newest = self._layout.allocate(seats)
        self._newest_columns = self._layout.columns(self._newest)
        # Seat s owns the rows from _first[s]; _next[s] is its first free row, and _last[s] is for closing.
        self._rows = self._layout.allocate(seats * (length + 1))
        self._columns = self._layout.columns(self._rows)
        self._first = np.arange(seats) * (length + 1)
        self._next = self._first.copy()
        # The first unrolls differ in length, so that they do not all leave at once ever after.
        self._staggered = self._first + length - np.arange(seats) * length // seats
        self._last = self._staggered.copy()
        self._complete: list[Rows] = []
        self._steps = 0

    def record_decision(self, seats: Seats, decision: Decision) -> None:
        newest = self._newest_columns
        for name, values in (*seats.observations.items(), *decision.actions.items()):
            newest[name] = values
        for name, column in self._mask_columns.items():
            newest[column] = seats.masks[name]
        newest["log_prob"] = decision.log_probs
        newest["stamp"] = self.stamp
        # Written for every seat; the row of one that does not act stays free.
        self._rows[self._next] = self._newest
        full = ((self._next == self._last) & seats.acting).nonzero()[0]
        if len(full):
            # This decision's row closes the old unroll and opens the new one.
            self._close(full, BOOTSTRAP)
            first = self._first[full]
            self._rows[first] = self._newest[full]
            self._last[full] = first + self._length
        self._next += seats.acting
        self._steps += int(np.count_nonzero(seats.acting))

    def record_outcome(self, seats: Seats, ended: Array) -> None:
        # For a seat that has not decided yet this hits its neighbour's last row, which holds no step.
        self._columns["reward"][self._next - 1] += seats.rewards
        if len(ended := ended[self._next[ended] > self._first[ended]]):
            closing = self._next[ended]
            self._rows[closing] = self._newest[ended]
            for name, values in seats.final_observations.items():
                self._columns[name][closing] = values[ended]
            self._close(ended, np.where(seats.terminated[ended], TERMINAL, BOOTSTRAP))
            if 2 * len(ended) > seats.count:  # A shared time limit would put them all in phase again.
                self._last[ended] = self._staggered[ended]

    def take_complete(self) -> list[Rows]:
        complete, self._complete = self._complete, []
        return complete

    def take_step_count(self) -> int:
        """Steps begun since the last call."""
        steps, self._steps = self._steps, 0
        return steps

    def open_steps(self) -> int:
        return int((self._next - self._first).sum())

    def _close(self, seats: Array, kind: Array | int) -> None:
        first, closing = self._first[seats], self._next[seats]
        self._columns["kind"][closing] = kind
        counts = closing - first + 1
        ends = counts.cumsum()
        self._complete.append(self._rows.take(np.arange(ends[-1]) + (first - ends + counts).repeat(counts)))
        self._next[seats] = first
