"""The value head."""

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.spec import GameSpec
from sparring.nets import devices
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import WHOLE, Part

_SURPRISE = 4.0  # A batch's root mean square, in deviations.


class ValueHead(nn.Module):
    """Predicts standardised returns, so that the size of a game's rewards does not matter.

    When the statistics move, the layer is rescaled to keep its predictions (PopArt, van Hasselt et al. 2016).
    """

    def __init__(self, features: int, spec: GameSpec, settings: Net) -> None:
        super().__init__()
        # Zeros, so that the first targets have the scale of the rewards and not of random weights.
        self.weight = nn.Parameter(torch.zeros(1, features))
        self.bias = nn.Parameter(torch.zeros(1))
        self.normalizer = Normalizer(())

    def forward(self, features: Tensor) -> Tensor:
        """[B] expected returns, in deviations."""
        return nn.functional.linear(features, self.weight, self.bias).view(-1)

    def read(self, outputs: Tensor) -> Tensor:
        """The same from its linear layer's [1, B]."""
        return outputs.view(-1)

    def in_reward_units(self, outputs: Tensor) -> Tensor:
        statistics = self.normalizer
        return torch.addcmul(statistics.mean, outputs.detach(), statistics.deviation)

    @torch.no_grad()
    def mean(self, features: Tensor) -> Tensor:
        """[B] expected returns, in the env's reward units."""
        return self.in_reward_units(self.forward(features))

    def loss(
        self, features: Tensor, outputs: Tensor, targets: Tensor, observe: bool, part: Part = WHOLE
    ) -> Tensor:
        """Mean squared error against [B] returns, in deviations.

        Args:
            outputs: this head's, for those features.
            observe: first add the returns to the statistics. Returns far from all before, such as the first
                of a sparse reward, are always added.
        """
        standard = self.normalizer.standardize_(targets.clone())
        wanted = None if observe else part.mean(torch.dot(standard, standard) / len(standard)) > _SURPRISE**2
        if wanted is None or devices.may_hold(wanted):
            self._observe(targets, part, wanted)
            outputs, standard = self.forward(features), self.normalizer.standardize_(targets.clone())
        return nn.functional.mse_loss(outputs, standard)

    @torch.no_grad()
    def _observe(self, targets: Tensor, part: Part, wanted: Tensor | None) -> None:
        statistics = self.normalizer
        mean, deviation = statistics.mean.clone(), statistics.deviation.clone()
        first = statistics.count == 0  # Before that it predicted nothing worth keeping.
        statistics.update(part.own(targets), part, wanted)
        scale = (deviation / statistics.deviation).masked_fill_(first, 1)
        shift = ((mean - statistics.mean) / statistics.deviation).masked_fill_(first, 0)
        self.weight.mul_(scale)
        self.bias.mul_(scale).add_(shift)
