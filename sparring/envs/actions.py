"""From what a policy samples to what a game takes."""

import numpy as np

from sparring.data.layout import MAX_MAGNITUDE, Array
from sparring.data.spec import Leaf


class ActionDecoder:
    """Adds a discrete leaf's starts, or stretches a draw over a Box and cuts it at the bounds."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf = leaf
        self._starts = np.array(leaf.starts, np.int64)
        self._low, self._high = np.array(leaf.low), np.array(leaf.high)
        # Games write "no bound" as infinity, or as the largest float.
        bounded = (self._low > -MAX_MAGNITUDE) & (self._high < MAX_MAGNITUDE)
        low, high = np.where(bounded, self._low, -1.0), np.where(bounded, self._high, 1.0)
        self._centre = np.clip((low + high) / 2, self._low, self._high)
        self._reach = (high - low) / 2

    def __call__(self, sampled: Array) -> Array:
        """[B, elements] to a new [B, *shape] array."""
        if self._leaf.discrete:
            values = sampled + self._starts
        else:
            # A NaN observation must not spread to the game.
            draws = np.where(np.isfinite(sampled), sampled, 0)
            values = np.clip(self._centre + self._reach * draws, self._low, self._high)
        decoded: Array = values.astype(self._leaf.dtype, order="C").reshape(-1, *self._leaf.shape)
        return decoded
