"""Adam over one flat buffer.

`torch.optim.Adam` imports the compiler, which costs over a second at every start, and it has more overhead
per step than a small network has arithmetic. This calls the same fused kernel.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.data.layout import Array
from sparring.data.model_file import OPTIMIZER_PREFIX
from sparring.nets import devices
from sparring.nets.arrays import copy_arrays


class Adam:
    def __init__(self, parameters: Mapping[str, nn.Parameter], max_grad_norm: float) -> None:
        """Moves the parameters into the buffer, so they must be on their device already."""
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
            # A clone keeps the order of the axes, but not the gaps of a slice.
            place = (parameter.shape, parameter.data.clone().stride(), offset)
            parameter.data = self._weights.as_strided(*place).copy_(parameter.data)
            parameter.grad = self._gradient.as_strided(*place)
            self._state[f"{OPTIMIZER_PREFIX}first_moment/{name}"] = self._first.as_strided(*place)
            self._state[f"{OPTIMIZER_PREFIX}second_moment/{name}"] = self._second.as_strided(*place)
            offset += size

    def differentiate(self, loss: Tensor) -> Tensor:
        """Takes the gradient, and returns its norm before clipping."""
        self._gradient.zero_()
        loss.backward()
        norm = torch.dot(self._gradient, self._gradient).sqrt_()
        if devices.may_hold(norm > self._max_grad_norm):
            self._gradient.div_((norm / self._max_grad_norm).clamp_(min=1))
        return norm

    def step(self, lr: float, skip: Tensor | None = None) -> None:
        """If the bool `skip` is true, the weights and moments stay as they are."""
        self._add_step(self._weights, lr, skip)

    def _add_step(self, onto: Tensor, lr: float, skip: Tensor | None) -> None:
        self._steps.add_(1 if skip is None else ~skip)
        torch._fused_adam_(
            [onto], [self._gradient], [self._first], [self._second], [], [self._steps],
            lr=lr, beta1=0.9, beta2=0.999, eps=1e-6, weight_decay=0, amsgrad=False, maximize=False,
            found_inf=None if skip is None else skip.float(),
        )  # fmt: skip

    def arrays(self) -> dict[str, Array]:
        return {name: tensor.cpu().contiguous().numpy() for name, tensor in self._state.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        # An objective that is new to the run has none.
        copy_arrays(arrays, {name: tensor for name, tensor in self._state.items() if name in arrays})
