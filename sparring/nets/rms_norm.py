"""RMS normalisation. On a CPU torch's is built from parts, whose backward pass is several times longer."""

from typing import Any

import torch
from torch import Tensor, nn

RMS_EPSILON = 1e-6


class _RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Any:
        values = values.float()
        squares = torch.linalg.vector_norm(values, dim=1, keepdim=True).square_()
        scale = squares.div_(values.shape[1]).add_(RMS_EPSILON).rsqrt_()
        context.save_for_backward(normal := values * scale, scale)
        return normal

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        """Less its part along the output, which could only change the length."""
        normal, scale = context.saved_tensors
        along = (result := gradient * normal).mean(1, keepdim=True)
        return torch.addcmul(gradient, normal, along, value=-1, out=result).mul_(scale)


class RmsNorm(nn.Module):
    """Scales each row of [B, width] to a mean square of 1, in fp32."""

    def forward(self, values: Tensor) -> Tensor:
        return _RmsNorm.apply(values)  # type: ignore[no-any-return]
