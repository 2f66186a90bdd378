"""Statistics of a batch, of which this process may hold only a part."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor


class Part:
    """This class is the whole batch. Tensors have the steps as their first axis."""

    def total(self, values: Tensor) -> int:
        """The steps of the whole batch."""
        return len(values)

    def own(self, values: Tensor, stride: int = 1) -> Tensor:
        """Those of every `stride`-th step of the whole batch that are here."""
        return values[::stride]

    def mean(self, own_mean: Tensor) -> Tensor:
        """From a mean over the steps here, that over the whole batch."""
        return own_mean

    def moments(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """Mean and variance of all parts' samples together. NaN if there is none."""
        mean = samples.mean(0)
        return mean, (samples - mean).square_().mean(0)


WHOLE = Part()


@dataclass(frozen=True)
class Share(Part):
    """Steps `start` to `start + count` of a batch that is spread over learners, who all make the same calls.

    With a count of 0 its tensors hold a stand-in, which adds nothing to any statistic.
    """

    start: int
    count: int
    steps: int  # Of the whole batch.
    gather: Callable[[Tensor], Tensor]  # Stacks every learner's tensor.

    def total(self, values: Tensor) -> int:
        return self.steps

    def own(self, values: Tensor, stride: int = 1) -> Tensor:
        return values[-self.start % stride : self.count : stride]

    def mean(self, own_mean: Tensor) -> Tensor:
        weighted = own_mean * (self.count / self.steps) if self.count else torch.zeros_like(own_mean)
        return self.gather(weighted).sum(0)

    def moments(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        own = super().moments(samples) if len(samples) else (samples.sum(0), samples.sum(0))
        counts, means, variances = self.gather(
            torch.stack([torch.full_like(own[0], len(samples)), *own]).double()
        ).unbind(1)
        shares = counts / counts.sum(0)
        mean = (shares * means).sum(0)
        variance = (shares * (variances + (means - mean).square())).sum(0)
        return mean.to(samples.dtype), variance.to(samples.dtype)
