"""SOAP (Vyas et al. 2024): Adam, run for each weight matrix in the eigenbases of its gradient's covariances.

A layer's inputs are strongly correlated, so in the plain basis a few directions take up all of Adam's step.
"""

import torch
from torch import Tensor, nn

from sparring.data.model_file import OPTIMIZER_PREFIX
from sparring.training.adam import Adam

_REFRESH_EVERY = 20
_COVARIANCE_RATE = 0.01
# The cost grows with the cube of a side. A matrix with a longer one is left to plain Adam.
_MAX_SIDE = 2048


class _Matrix:
    """Covariances and bases are a pair each: of the rows, and of the columns."""

    def __init__(self, weight: nn.Parameter, momentum: Tensor) -> None:
        assert weight.grad is not None
        self._weight, self._gradient, self._momentum = weight.data, weight.grad, momentum
        self._held = torch.empty_like(self._weight)
        self.bases = [torch.eye(side, device=weight.device) for side in weight.shape]
        self.covariances = [torch.zeros_like(basis) for basis in self.bases]

    def enter(self) -> None:
        """Rotates the gradient, and clears the weight, so that Adam leaves only its step there."""
        for covariance, side in zip(self.covariances, (self._gradient, self._gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=1 - _COVARIANCE_RATE, alpha=_COVARIANCE_RATE)
        self._gradient.copy_(self._rotated(self._gradient))
        self._held.copy_(self._weight)
        self._weight.zero_()

    def leave(self) -> None:
        self._weight.copy_(self._unrotated(self._weight).add_(self._held))

    def refresh(self) -> None:
        """One round of orthogonal iteration. It moves the bases little, so second moments stay valid."""
        momentum = self._unrotated(self._momentum)
        for basis, covariance in zip(self.bases, self.covariances, strict=True):
            basis.copy_(torch.linalg.qr(covariance @ basis).Q)
        self._momentum.copy_(self._rotated(momentum))

    def _rotated(self, matrix: Tensor) -> Tensor:
        return self.bases[0].T @ matrix @ self.bases[1]

    def _unrotated(self, matrix: Tensor) -> Tensor:
        return self.bases[0] @ matrix @ self.bases[1].T


class Soap(Adam):
    def __init__(self, model: nn.Module, max_grad_norm: float) -> None:
        super().__init__(model, max_grad_norm)
        self._matrices: list[_Matrix] = []
        for name, weight in model.named_parameters():
            if weight.ndim == 2 and max(weight.shape) <= _MAX_SIDE:
                matrix = _Matrix(weight, self._state[f"{OPTIMIZER_PREFIX}first_moment/{name}"])
                self._matrices.append(matrix)
                for axis in range(2):
                    self._state[f"{OPTIMIZER_PREFIX}basis_{axis}/{name}"] = matrix.bases[axis]
                    self._state[f"{OPTIMIZER_PREFIX}covariance_{axis}/{name}"] = matrix.covariances[axis]

    def step(self, lr: float) -> None:
        for matrix in self._matrices:
            matrix.enter()
        super().step(lr)
        refreshes = self._steps.item() % _REFRESH_EVERY == 0
        for matrix in self._matrices:
            matrix.leave()
            if refreshes:
                matrix.refresh()
