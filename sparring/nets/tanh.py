"""tanh on a CPU. torch's kernel can be ten times slower, and then takes most of a small network's time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

# NumPy's kernel is the quickest, except on x86 without AVX-512, where torch's sigmoid takes half its time.
_BY_SIGMOID = torch.backends.cpu.get_cpu_capability() == "AVX2"
_WORTH_THREE_CALLS = 1 << 13
_MINUS_ONE = torch.tensor(-1.0)


def _in_place(values: Tensor) -> Tensor:
    if _BY_SIGMOID and values.numel() >= _WORTH_THREE_CALLS:
        return torch.add(_MINUS_ONE, values.add_(values).sigmoid_(), alpha=2, out=values)
    array = values.detach().numpy()
    np.tanh(array, out=array)
    return values


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        context.mark_dirty(values)
        context.save_for_backward(values)
        return _in_place(values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return torch.ops.aten.tanh_backward.default(gradient, *context.saved_tensors)


class Tanh(nn.Module):
    """Overwrites its input."""

    def forward(self, values: Tensor) -> Tensor:
        if not values.is_cpu or torch.compiler.is_exporting() or values.dtype != torch.float32:
            return values.tanh_()
        if not values.requires_grad:
            return _in_place(values)
        return _Tanh.apply(values)  # type: ignore[no-any-return]
