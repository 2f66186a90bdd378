"""Value by classification: the bins, and the distributions that a return is turned into."""

import math

import torch
from torch import Tensor, nn

# In deviations of the return. A reward that comes once in 10,000 steps is 100 of them.
_REACH = 100.0
_SIGMA_BINS = 0.75
_SPARE_BINS = 3  # At each end, so that a Gaussian around the furthest target is not cut off.


class Support(nn.Module):
    """Bins of standardised returns, evenly spaced in asinh: fine near the mean, and wide far from it.

    Either kind of distribution has the target as its mean. Any bias would compound through bootstrapping.
    """

    centres: Tensor
    edges: Tensor

    def __init__(self, bins: int, gaussian: bool) -> None:
        super().__init__()
        self._gaussian = gaussian
        width = 2 * math.asinh(_REACH) / (bins - 2 * _SPARE_BINS)
        self._sigma = _SIGMA_BINS * width
        edges = (torch.arange(bins + 1, dtype=torch.float64) - bins / 2) * width
        centres = (edges[1:] - width / 2).sinh()
        if gaussian:  # sinh is convex, so both the Gaussian and rounding to a centre stretch the mean.
            centres /= math.exp(self._sigma**2 / 2) * math.sinh(width / 2) / (width / 2)
        self.register_buffer("centres", centres.float()[:, None], persistent=False)
        self.register_buffer("edges", edges.float()[:, None], persistent=False)

    def first_logits(self) -> Tensor:
        """[bins] of Student's t with 3 degrees. From even odds, the far bins' noise would swamp the mean."""
        return -1.5 * self.centres[:, 0].square().log1p()

    def mean(self, logits: Tensor) -> Tensor:
        """[K, B] from [K, bins, B]."""
        return (logits.softmax(1) * self.centres).sum(1)

    def distribution(self, targets: Tensor) -> Tensor:
        """[K, bins, B] from [K, B]. HL-Gauss and two-hot are both as in Farebrother et al. 2024."""
        targets = targets.clamp(-_REACH, _REACH)[:, None]
        if self._gaussian:
            return ((self.edges - targets.asinh()) / (self._sigma * math.sqrt(2))).erf().diff(dim=1) / 2
        # The mass beyond each centre is the share of the way to the next that the target has gone.
        beyond = ((targets - self.centres[:-1]) / self.centres.diff(dim=0)).clamp_(0, 1)
        return -beyond.diff(dim=1, prepend=torch.ones_like(targets), append=torch.zeros_like(targets))
