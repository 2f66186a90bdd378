"""The nodes of search trees, as arrays with a row for each."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sparring.acting.search.judge import JudgedPositions

if TYPE_CHECKING:
    from sparring.data.layout import Array


class TreeNodes:
    """The first rows are the roots. Rows beyond `count` are spare."""

    # A position, as in JudgedPositions.
    states: Array
    acting: Array
    priors: Array
    values: Array
    # The step that led to it.
    parents: Array  # [nodes]; -1 at a root.
    actions: Array  # [nodes, P]
    rewards: Array  # [nodes, P, K]
    by_chance: Array  # [nodes]
    arrivals: Array  # [nodes] how often that step was taken, if chance had a part in it.
    # What each seat has found out about its own actions.
    visits: Array  # [nodes, P, A]
    gains: Array  # [nodes, P, A] summed over those visits.

    def __init__(self, roots: JudgedPositions) -> None:
        self.count = 0
        count, no_actions = len(roots.acting), np.zeros(roots.acting.shape, np.int64)
        self.add(roots, np.full(count, -1), no_actions, np.zeros_like(roots.values), np.zeros(count, bool))

    def positions(self, nodes: Array) -> JudgedPositions:
        return JudgedPositions(*(getattr(self, name)[nodes] for name in JudgedPositions._fields))

    def add(
        self, positions: JudgedPositions, parents: Array, actions: Array, rewards: Array, by_chance: Array
    ) -> Array:
        """Returns the new nodes."""
        unvisited = np.zeros_like(positions.priors)
        columns = {
            **positions._asdict(),
            "parents": parents,
            "actions": actions,
            "rewards": rewards,
            "by_chance": by_chance,
            "arrivals": np.ones(len(parents)),
            "visits": unvisited,
            "gains": unvisited,
        }
        first, self.count = self.count, self.count + len(parents)
        for name, rows in columns.items():
            column = getattr(self, name) if first else rows[:0]
            if len(column) < self.count:
                column, filled = np.empty((4 * self.count, *rows.shape[1:]), rows.dtype), column[:first]
                column[:first] = filled
                setattr(self, name, column)
            column[first : self.count] = rows
        return np.arange(first, self.count)
