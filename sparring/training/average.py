"""A moving average of the weights, which is what a run saves as its policy.

At a constant learning rate the weights jitter around a good policy. Their average lies closer to it.
"""

from collections.abc import Mapping

import torch

from sparring.data.layout import Array
from sparring.data.model_file import OPTIMIZER_PREFIX
from sparring.nets.policy import Policy

# While a run is young it improves quickly, so the average reaches back over no more than this share of it.
_MAX_SHARE = 0.05
_LIVE = f"{OPTIMIZER_PREFIX}live/"


class Average:
    def __init__(self, policy: Policy, versions: int) -> None:
        self._versions = versions
        self._live = dict(policy.named_parameters(remove_duplicate=False)) if versions > 1 else {}
        self._averaged = {name: torch.zeros_like(parameter) for name, parameter in self._live.items()}
        self.restart()

    @torch.no_grad()
    def restart(self) -> None:
        for name, parameter in self._live.items():
            self._averaged[name].copy_(parameter)

    @torch.no_grad()
    def update(self, version: int) -> None:
        rate = 1 / max(1, min(self._versions, _MAX_SHARE * version))
        if self._live:
            torch._foreach_lerp_(list(self._averaged.values()), list(self._live.values()), rate)

    def replace_in(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """For a checkpoint: the average as the policy, and the weights that train beside the optimiser's."""
        averaged = {name: tensor.cpu().contiguous().numpy() for name, tensor in self._averaged.items()}
        return arrays | averaged | {_LIVE + name: arrays[name] for name in averaged}

    def take_from(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """The inverse, whether or not the checkpoint's run averaged."""
        for name, tensor in self._averaged.items():
            tensor.copy_(torch.from_numpy(arrays[name]))
        live = {name.removeprefix(_LIVE): array for name, array in arrays.items() if name.startswith(_LIVE)}
        return {**arrays, **live}
