"""The turns and mirror images of a map, under which the rules stay the same."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from sparring.games.lux.orders import FIRST_MOVE, PILLAGE_ACTION
from sparring.games.lux.position import ACROSS, DOWN, Array


class Symmetry:
    """Mirrors the map, and then perhaps swaps x and y. The padding stays where it is.

    Attributes:
        cells: [side²] where each cell of the board lies in the view.
        unit_actions: [worker's actions] what each is called in the view.
    """

    def __init__(self, side: int, width: int, height: int, flip_x: bool, flip_y: bool, swap: bool) -> None:
        self.cells = np.arange(side * side)
        y, x = np.mgrid[:height, :width]
        new_x, new_y = width - 1 - x if flip_x else x, height - 1 - y if flip_y else y
        self.cells[y * side + x] = new_x * side + new_y if swap else new_y * side + new_x
        steps = list(zip(ACROSS, DOWN))[:4]
        mirrored = [(-across if flip_x else across, -down if flip_y else down) for across, down in steps]
        directions = np.array(
            [steps.index((down, across) if swap else (across, down)) for across, down in mirrored]
        )
        directed = [first + directions for first in range(FIRST_MOVE, PILLAGE_ACTION, 4)]
        self.unit_actions = np.concatenate([[0], *directed, [PILLAGE_ACTION, PILLAGE_ACTION + 1]])

    def view(self, board: Array) -> Array:
        """Of [1, side, side, channels]."""
        return board.reshape(len(self.cells), -1)[self.cells.argsort()].reshape(board.shape)

    def restore(self, logits: Array, directed: bool) -> Array:
        """From the view's [side², values] to the map's."""
        return logits[self.cells][:, self.unit_actions[: logits.shape[1]] if directed else slice(None)]


@lru_cache(maxsize=16)
def other_symmetries(side: int, width: int, height: int) -> list[Symmetry]:
    """Seven for a square map, and otherwise three. The half turn comes first."""
    flips = [(True, True), (True, False), (False, True), (False, False)]
    every = [(*flip, swap) for swap in ((False, True) if width == height else (False,)) for flip in flips]
    return [Symmetry(side, width, height, *each) for each in every if any(each)]
