"""Pooling over the slots of a unit list."""

from typing import Any

import torch
from torch import Tensor

# Added to whatever an empty slot offers. It is finite, so that a list with no unit gives no NaN.
EMPTY = -1e30


class _MaxOfFilled(torch.autograd.Function):
    """torch's own gradient is far slower."""

    @staticmethod
    def forward(context: Any, values: Tensor, empty: Tensor) -> Tensor:
        lowered = values + empty.to(values.dtype).mul_(EMPTY)
        highest = lowered.amax(0).relu_()
        context.save_for_backward(lowered, highest)
        return highest

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        lowered, highest = context.saved_tensors
        winners = torch.eq(lowered, highest, out=torch.empty_like(lowered))
        return winners.mul_(gradient / winners.sum(0).clamp_(min=1)), None


def max_of_filled(values: Tensor, empty: Tensor) -> Tensor:
    """Over the filled slots of [slots, ..., width], or 0 if that is higher. `empty` is [slots, ..., 1]."""
    return _MaxOfFilled.apply(values, empty)  # type: ignore[no-any-return]
