"""Draws batches from as much of a library as fits in memory, and keeps renewing that."""

from collections.abc import Iterator

import numpy as np

from sparring.data.batch import Batch, finished
from sparring.data.layout import Layout, Rows
from sparring.episodes.library import Library

WINDOW_BYTES = 256 << 20
# Files of no use that one draw may read. Other learners wait for it only for `learner.timeout_s`.
_MOST_BARREN = 16


def as_batch(layout: Layout, pieces: list[Rows]) -> Batch:
    """For a recurrent policy, each piece is a seat's episode from its start."""
    return finished(layout, layout.columns(np.concatenate(pieces)), [len(piece) for piece in pieces])


class Window:
    """Of one role. A recurrent policy gets whole episodes, since no file knows its states."""

    def __init__(self, library: Library, role: str, random: np.random.Generator, reuse: float) -> None:
        """`reuse`: how many steps are drawn for each that comes in."""
        self._library, self._role, self._random, self._reuse = library, role, random, reuse
        self._layout = library.layouts[role]
        self._room = max(1, WINDOW_BYTES // self._layout.row_bytes)
        self._episodes: list[Rows] = []
        self._steps = self._layout.allocate(0 if self._layout.state_width else self._room)
        self._held, self._credit, self._overflowed = 0, 0.0, False
        self._supply = self._arrivals()

    def fill(self) -> None:
        while not self._overflowed and (rows := next(self._supply, None)) is not None:
            self._take(rows)
        self._credit = 0

    def draw(self, steps: int) -> Batch | None:
        """None until an episode with this role has been found."""
        barren = 0
        while (
            self._credit < steps and barren < _MOST_BARREN and (rows := next(self._supply, None)) is not None
        ):
            barren += not len(rows)
            self._take(rows)
        if not self._held:
            return None
        pieces = [] if self._episodes else [self._steps[self._random.integers(self._held, size=steps)]]
        while (drawn := sum(map(len, pieces))) < steps:
            pieces.append(self._episodes[self._random.integers(len(self._episodes))])
        self._credit -= drawn
        return as_batch(self._layout, pieces)

    def _take(self, rows: Rows) -> None:
        if not len(rows):
            return
        self._credit += self._reuse * len(rows)
        self._overflowed |= self._held + len(rows) > self._room
        if self._layout.state_width:
            while self._episodes and self._held + len(rows) > self._room:
                self._held -= len(self._episodes.pop(self._random.integers(len(self._episodes))))
            self._episodes.append(rows)
            self._held += len(rows)
        else:
            fitting, others = rows[: self._room - self._held], rows[self._room - self._held :]
            self._steps[self._held : self._held + len(fitting)] = fitting
            self._steps[self._random.integers(self._room, size=len(others))] = others
            self._held += len(fitting)

    def _arrivals(self) -> Iterator[Rows]:
        """Each episode as it is read, and then again and again, unless the window holds them all.

        A file that has nothing for this role gives no rows.
        """
        places, taken = self._library.training[self._role], 0
        while taken < len(places) or self._library.read_next():
            if taken < len(places):
                yield self._library.rows(self._role, places[taken])
                taken += 1
            else:
                yield self._layout.allocate(0)
        while self._overflowed:
            for number in self._random.permutation(len(places)):
                yield self._library.rows(self._role, places[number])
