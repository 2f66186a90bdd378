"""The value heads. K: heads, of which the first has every reward term that no other has. B: batch."""

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.nets import devices
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import WHOLE, Part
from sparring.rl.support import Support

_SURPRISE = 4.0  # A batch's root mean square, in deviations.


class ValueHead(nn.Module):
    """Predicts standardised returns, so that the size of a game's rewards does not matter.

    When the statistics move, a regression is rescaled to keep its predictions (PopArt, van Hasselt et al.
    2016). Bins move along with them.
    """

    mix: Tensor  # [K] what each head counts for in the value, and in the advantage.

    def __init__(self, features: int, settings: Net) -> None:
        super().__init__()
        mix = [1.0, *(head.weight for head in settings.value_heads.values())]
        self.register_buffer("mix", torch.tensor(mix), persistent=False)
        self._count, bins = len(mix), 1 if settings.value == "mse" else settings.value_bins
        self.support = Support(bins, settings.value == "hl_gauss") if bins > 1 else None
        # Zeros, so that the first targets have the scale of the rewards and not of random weights.
        self.weight = nn.Parameter(torch.zeros(self._count * bins, features))
        self.bias = nn.Parameter(
            (self.support.first_logits() if self.support else torch.zeros(1)).repeat(self._count)
        )
        self.normalizer = Normalizer((self._count,) if self._count > 1 else ())

    def forward(self, features: Tensor) -> Tensor:
        """[K × bins, B]"""
        return torch.addmm(self.bias[:, None], self.weight, features.T)

    def in_reward_units(self, outputs: Tensor) -> Tensor:
        """[K, B] expected returns."""
        standard = self.support.mean(self._logits(outputs.detach())) if self.support else outputs.detach()
        statistics = self.normalizer
        return torch.addcmul(statistics.mean.float().view(-1, 1), standard, statistics.deviation.view(-1, 1))

    def total(self, each: Tensor) -> Tensor:
        """[B] from [K, B]."""
        return self.mix @ each if self._count > 1 else each[0]

    def scale(self) -> Tensor:
        """The deviation of the total return, or more."""
        deviation = self.normalizer.deviation
        return self.mix @ deviation if self._count > 1 else deviation

    @torch.no_grad()
    def mean(self, features: Tensor) -> Tensor:
        """[B] expected returns, in the env's reward units."""
        return self.total(self.in_reward_units(self.forward(features)))

    def loss(
        self, features: Tensor, outputs: Tensor, targets: Tensor, observe: bool, part: Part = WHOLE
    ) -> Tensor:
        """Against [K, B] returns, summed over the heads: the squared error in deviations, or cross-entropy.

        Args:
            outputs: this head's, for those features.
            observe: first add the returns to the statistics. Returns far from all before, such as the first
                of a sparse reward, are always added.
        """
        standard = self._standardized(targets)
        wanted = None if observe else part.mean(standard.square().mean(1)).max() > _SURPRISE**2
        if wanted is None or devices.may_hold(wanted):
            self._observe(targets, part, wanted)
            outputs, standard = (
                outputs if self.support else self.forward(features),
                self._standardized(targets),
            )
        if self.support:
            log_probs = self._logits(outputs).log_softmax(1)
            return torch.sum(self.support.distribution(standard) * log_probs) / -targets.shape[1]
        loss = nn.functional.mse_loss(outputs, standard)
        return loss * self._count if self._count > 1 else loss

    def _logits(self, outputs: Tensor) -> Tensor:
        return torch.unflatten(outputs, 0, (self._count, -1))

    def _standardized(self, targets: Tensor) -> Tensor:
        return self.normalizer.standardize_(targets.clone().T).T

    @torch.no_grad()
    def _observe(self, targets: Tensor, part: Part, wanted: Tensor | None) -> None:
        statistics = self.normalizer
        mean, deviation = statistics.mean.clone(), statistics.deviation.clone()
        first = statistics.count == 0  # Before that it predicted nothing worth keeping.
        statistics.update(part.own(targets.T.squeeze(1)), part, wanted)
        if not self.support:
            scale = (deviation / statistics.deviation).masked_fill_(first, 1)
            shift = ((mean - statistics.mean) / statistics.deviation).masked_fill_(first, 0)
            self.weight.mul_(scale.view(-1, 1))
            self.bias.mul_(scale).add_(shift)
