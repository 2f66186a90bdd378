"""Running statistics, kept as buffers so that they travel with every copy of the weights."""

import torch
from torch import Tensor, nn

from sparring.rl.part import WHOLE, Part

# A quantity that has never varied has no scale; these keep the division finite.
_MIN_DEVIATION = 1e-15
_MIN_RELATIVE_DEVIATION = 1e-12


class Normalizer(nn.Module):
    """Mean and deviation of everything seen so far.

    Args:
        pooled: one deviation for all elements. A pixel that seldom changes is then not blown up.
    """

    count: Tensor
    mean: Tensor
    variance: Tensor
    deviation: Tensor

    def __init__(self, shape: tuple[int, ...], pooled: bool = False) -> None:
        super().__init__()
        self._pooled = pooled
        spread_shape = () if pooled else shape
        self.register_buffer("count", torch.zeros((), dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(shape, dtype=torch.float64))
        self.register_buffer("variance", torch.zeros(spread_shape, dtype=torch.float64))
        self.register_buffer("deviation", torch.ones(spread_shape, dtype=torch.float32))

    def standardize_(self, values: Tensor) -> Tensor:
        """In place, on [B, *shape] values of any floating type."""
        return values.sub_(self.mean.to(values.dtype)).div_(self.deviation)

    def standardize_rows_(self, values: Tensor) -> Tensor:
        """The same on new [B, ..., features] values. Broadcasting along a short last axis would be slow."""
        rows = (values := values.contiguous()).flatten(1)
        repeats = rows.shape[1] // len(self.mean)
        rows.sub_(self.mean.to(values.dtype).repeat(repeats)).div_(self.deviation.repeat(repeats))
        return values

    def update(self, values: Tensor, part: Part = WHOLE, wanted: Tensor | None = None) -> None:
        """Merges [B, *shape] more values in (Chan et al. 1979), each batch counting alike.

        Nothing changes if `wanted` is false, or if the batch is empty or not finite.
        """
        mean, variance = part.moments(values.double())
        taken = variance.sum().isfinite() if wanted is None else variance.sum().isfinite() & wanted
        share = self.count.add_(taken).reciprocal()
        added = variance + (mean - self.mean).square_() * (1 - share)
        variance = self.variance.lerp(added.mean() if self._pooled else added, share)
        mean = self.mean.lerp(mean, share)
        size = mean.abs().max() if self._pooled else mean.abs()
        deviation = torch.maximum(variance.sqrt(), size.mul_(_MIN_RELATIVE_DEVIATION).add_(_MIN_DEVIATION))
        for kept, merged in ((self.mean, mean), (self.variance, variance), (self.deviation, deviation)):
            kept.copy_(merged.where(taken, kept))
