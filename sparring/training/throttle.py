"""Lowers the learning rate while the policy moves too fast for the lag that it is trained at.

One rate does not suit a whole run: as a policy sharpens, the same step in its weights moves it further.
"""

from collections.abc import Mapping

import numpy as np

from sparring.data.layout import Array
from sparring.data.model_file import OPTIMIZER_PREFIX

_MIN_SHARE = 0.1
_FACTOR = 1.03
_NAME = f"{OPTIMIZER_PREFIX}lr_share"


class Throttle:
    def __init__(self, target_kl: float | None) -> None:
        self._target_kl = target_kl
        self.share = 1.0  # Of `learner.lr`.

    def adapt(self, kl: float) -> None:
        if self._target_kl is not None:
            change = 1 / _FACTOR if kl > self._target_kl else _FACTOR
            self.share = min(1.0, max(_MIN_SHARE, self.share * change))

    def arrays(self) -> dict[str, Array]:
        return {_NAME: np.array(self.share)}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        if self._target_kl is not None:
            self.share = float(arrays[_NAME])
