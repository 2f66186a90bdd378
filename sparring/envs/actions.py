"""From what a policy samples to what a game takes."""

import numpy as np

from sparring.data.layout import MAX_MAGNITUDE, Array
from sparring.data.spec import Leaf


class ActionDecoder:
    """Adds a discrete leaf's starts, or stretches a draw over a Box and cuts it at the bounds."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf = leaf
        self.starts = np.array(leaf.starts, np.int64)
        self.low, self.high = np.array(leaf.low), np.array(leaf.high)
        # Games write "no bound" as infinity, or as the largest float.
        bounded = (self.low > -MAX_MAGNITUDE) & (self.high < MAX_MAGNITUDE)
        low, high = np.where(bounded, self.low, -1.0), np.where(bounded, self.high, 1.0)
        self.centre = np.clip((low + high) / 2, self.low, self.high)
        self.reach = (high - low) / 2

    def __call__(self, sampled: Array) -> Array:
        """[B, elements] to a new [B, *shape] array."""
        if self._leaf.discrete:
            values = sampled + self.starts
        else:
            # A NaN observation must not spread to the game.
            draws = np.where(np.isfinite(sampled), sampled, 0)
            values = np.clip(self.centre + self.reach * draws, self.low, self.high)
        decoded: Array = values.astype(self._leaf.dtype, order="C").reshape(-1, *self._leaf.shape)
        return decoded
