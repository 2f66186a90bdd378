"""Adam over one flat buffer.

`torch.optim.Adam` imports the compiler, which costs over a second at every start, and it has more overhead
per step than a small network has arithmetic. This calls the same fused kernel.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from sparring.data.layout import Array
from sparring.data.model_file import OPTIMIZER_PREFIX


class Adam:
    def __init__(self, model: nn.Module, max_grad_norm: float) -> None:
        """Moves the model's parameters into the buffer, so the model must be on its device already."""
        parameters = dict(model.named_parameters())
        device = next(iter(parameters.values())).device
        # Each starts on a cache line, as separately allocated tensors would.
        sizes = [-(-parameter.numel() // 16) * 16 for parameter in parameters.values()]
        self._weights, self._gradient, self._first, self._second = (
            torch.zeros(sum(sizes), device=device) for _ in range(4)
        )
        self._steps = torch.zeros((), device=device)
        self._max_grad_norm = max_grad_norm
        self._state = {f"{OPTIMIZER_PREFIX}steps": self._steps}
        offset = 0
        for (name, parameter), size in zip(parameters.items(), sizes, strict=True):
            place = (parameter.shape, parameter.stride(), offset)
            parameter.data = self._weights.as_strided(*place).copy_(parameter.data)
            parameter.grad = self._gradient.as_strided(*place)
            self._state[f"{OPTIMIZER_PREFIX}first_moment/{name}"] = self._first.as_strided(*place)
            self._state[f"{OPTIMIZER_PREFIX}second_moment/{name}"] = self._second.as_strided(*place)
            offset += size

    def differentiate(self, loss: Tensor) -> float:
        """Takes the gradient, and returns its norm before clipping."""
        self._gradient.zero_()
        loss.backward()
        norm = math.sqrt(torch.dot(self._gradient, self._gradient).item())
        if norm > self._max_grad_norm:
            self._gradient.mul_(self._max_grad_norm / norm)
        return norm

    def step(self, lr: float) -> None:
        self._add_step(self._weights, lr)

    def _add_step(self, onto: Tensor, lr: float) -> None:
        adam(
            [onto], [self._gradient], [self._first], [self._second], [], [self._steps],
            fused=True, lr=lr, beta1=0.9, beta2=0.999, eps=1e-6,
            weight_decay=0, amsgrad=False, maximize=False,
        )  # fmt: skip

    def arrays(self) -> dict[str, Array]:
        return {name: tensor.cpu().contiguous().numpy() for name, tensor in self._state.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        for name, tensor in self._state.items():
            tensor.copy_(torch.from_numpy(arrays[name]))
