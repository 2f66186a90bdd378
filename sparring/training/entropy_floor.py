"""Raises the entropy bonus while the policy is too sure of itself.

In self-play a sharp policy meets only its own few lines of play, and never learns to answer the others. The
bonus that prevents this in one game would keep the policy of another close to random.
"""

import math
from collections.abc import Mapping

import numpy as np
import torch

from sparring.config.learner import Learner
from sparring.config.schedule import value_at
from sparring.data.layout import Array, mask_column, used_column
from sparring.data.model_file import OPTIMIZER_PREFIX
from sparring.data.spec import GameSpec
from sparring.rl.part import Part

MAX_EXTRA = 0.25
# For each measured batch, times the shortfall as a share of uniform play's entropy.
_GAIN = 0.05
_NAME = f"{OPTIMIZER_PREFIX}extra_entropy"


class EntropyFloor:
    def __init__(self, settings: Learner, spec: GameSpec) -> None:
        self._settings, self._spec = settings, spec
        self._extra = 0.0

    def weight(self, steps_trained: int) -> float:
        return value_at(self._settings.entropy, steps_trained) + self._extra

    def uniform_entropy(self, steps: Array, part: Part) -> float:
        """Of uniform legal play over the whole batch, or 0 if there is no floor."""
        return (
            part.mean(torch.tensor(self._uniform_entropy(steps))).item()
            if self._settings.entropy_floor
            else 0
        )

    def adapt(self, entropy: float, uniform: float) -> None:
        if uniform > 0:
            shortfall = self._settings.entropy_floor - entropy / uniform
            self._extra = min(MAX_EXTRA, max(0.0, self._extra + _GAIN * shortfall))

    def arrays(self) -> dict[str, Array]:
        return {_NAME: np.array(self._extra)} if self._settings.entropy_floor else {}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        if self._settings.entropy_floor:
            self._extra = float(arrays.get(_NAME, 0.0))

    def _uniform_entropy(self, steps: Array) -> float:
        total = 0.0
        entropy: Array | float
        for leaf in self._spec.actions:
            if leaf.restricted:
                choices = np.clip(steps[mask_column(leaf)].sum(axis=2), 1, leaf.sizes)
                entropy = np.log(choices).sum(axis=1)
            else:  # A Box spans -1 to 1.
                entropy = sum(map(math.log, leaf.sizes)) if leaf.discrete else leaf.elements * math.log(2)
            total += float(np.mean(entropy if leaf.button is None else entropy * steps[used_column(leaf)]))
        return total
