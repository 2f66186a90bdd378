"""SOAP (Vyas et al. 2024): Adam, run for each weight matrix in the eigenbases of its gradient's covariances.

A layer's inputs are strongly correlated, so in the plain basis a few directions take up all of Adam's step.
Biases and convolutions get plain Adam.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.data.layout import Array
from sparring.data.model_file import OPTIMIZER_PREFIX
from sparring.training.adam import Adam

_REFRESH_EVERY = 20
_COVARIANCE_RATE = 0.01
# The cost grows with the cube of a side. A matrix with a longer one is left to plain Adam.
_MAX_SIDE = 2048


class _Matrix:
    """Covariances and bases are a pair each: of the rows, and of the columns."""

    def __init__(self, gradient: Tensor, momentum: Tensor, change: Tensor) -> None:
        self._gradient, self._momentum, self._change = gradient, momentum, change
        self.bases = [torch.eye(side, device=gradient.device) for side in gradient.shape]
        self.covariances = [torch.zeros_like(basis) for basis in self.bases]

    def rotate_gradient(self) -> None:
        for covariance, side in zip(self.covariances, (self._gradient, self._gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=1 - _COVARIANCE_RATE, alpha=_COVARIANCE_RATE)
        self._gradient.copy_(self._rotated(self._gradient))

    def unrotate_change(self) -> None:
        self._change.copy_(self._unrotated(self._change))

    def refresh(self) -> None:
        """One round of orthogonal iteration. Once settled the bases move little, so second moments stay."""
        momentum = self._unrotated(self._momentum)
        for basis, covariance in zip(self.bases, self.covariances, strict=True):
            basis.copy_(torch.linalg.qr(covariance @ basis).Q)
        self._momentum.copy_(self._rotated(momentum))

    def _rotated(self, matrix: Tensor) -> Tensor:
        return self.bases[0].T @ matrix @ self.bases[1]

    def _unrotated(self, matrix: Tensor) -> Tensor:
        return self.bases[0] @ matrix @ self.bases[1].T


class Soap(Adam):
    def __init__(self, parameters: Mapping[str, nn.Parameter], max_grad_norm: float) -> None:
        super().__init__(parameters, max_grad_norm)
        self._change = torch.zeros_like(self._weights)
        self._calls = 0  # Of `step`. The count of steps is on the device.
        self._matrices: list[_Matrix] = []
        for name, weight in parameters.items():
            if weight.ndim == 2 and max(weight.shape) <= _MAX_SIDE:
                place = (weight.shape, weight.stride(), int(weight.storage_offset()))
                matrix = _Matrix(
                    *(flat.as_strided(*place) for flat in (self._gradient, self._first, self._change))
                )
                self._matrices.append(matrix)
                for axis in range(2):
                    self._state[f"{OPTIMIZER_PREFIX}basis_{axis}/{name}"] = matrix.bases[axis]
                    self._state[f"{OPTIMIZER_PREFIX}covariance_{axis}/{name}"] = matrix.covariances[axis]

    def step(self, lr: float, skip: Tensor | None = None) -> None:
        """The weights change last and at once, so that a checkpoint after an error is whole."""
        if skip is not None:
            self._gradient.masked_fill_(skip, 0)  # Or it would spoil the covariances.
        for matrix in self._matrices:
            matrix.rotate_gradient()
        self._add_step(self._change.zero_(), lr, skip)
        self._calls += 1
        for matrix in self._matrices:
            matrix.unrotate_change()
            if self._calls % _REFRESH_EVERY == 0:
                matrix.refresh()
        self._weights.add_(self._change)

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        super().load_arrays(arrays)
        self._calls = int(self._steps)
