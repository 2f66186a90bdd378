"""Action heads. They work in fp32, with the batch as the last axis, where torch vectorises best."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf

# Far enough down for a probability of exactly 0, and finite, so that 0 * log 0 is 0.
_ILLEGAL = -1e30
_HALF_LOG_TAU = 0.5 * math.log(math.tau)


class ActionHead(nn.Module, ABC):
    """The heads of one action leaf. B: batch, F: features, E: the leaf's elements, H: its heads."""

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        # Zeros make the first policy uniform, whatever the scale of the first observations.
        self.weight = nn.Parameter(torch.zeros(outputs, features))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def _outputs(self, features: Tensor) -> Tensor:
        return nn.functional.linear(features, self.weight, self.bias).T.contiguous()

    @abstractmethod
    def choose(
        self, features: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        """Actions [E, B] and their log-probabilities [H, B]. With no generator, the likeliest actions."""

    @abstractmethod
    def judge(self, features: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [H, B] of actions [E, B], and the batch's mean entropy, summed over heads."""


class CategoricalHead(ActionHead):
    padding: Tensor | None

    def __init__(self, features: int, leaf: Leaf) -> None:
        super().__init__(features, math.prod(leaf.mask_shape))
        self._shape = leaf.mask_shape
        padding = torch.arange(max(leaf.sizes)) >= torch.tensor(leaf.sizes)[:, None]
        self.register_buffer("padding", padding[..., None] if padding.any() else None, persistent=False)

    def _log_probs(self, features: Tensor, mask: Tensor | None) -> Tensor:
        """[E, values, B], given the legal values as [B, E, values]."""
        logits = self._outputs(features).view(*self._shape, -1)
        if self.padding is not None:
            logits = logits.masked_fill(self.padding, _ILLEGAL)
        if mask is not None:
            logits = torch.where(mask.permute(1, 2, 0), logits, _ILLEGAL)
        return logits.log_softmax(1)

    def probabilities(self, features: Tensor, mask: Tensor | None) -> Tensor:
        """[B, E, values]"""
        return self._log_probs(features, mask).exp().permute(2, 0, 1)

    def choose(
        self, features: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        log_probs = self._log_probs(features, mask)
        if generator is None:
            actions = log_probs.argmax(1, keepdim=True)
        else:
            # The first value whose cumulative mass reaches a draw from (0, total]: it always has mass itself.
            mass = log_probs.exp().cumsum(1)
            total = mass[:, -1:]
            actions = (mass < (1 - torch.rand(total.shape, generator=generator)) * total).sum(1, keepdim=True)
        return actions[:, 0], log_probs.gather(1, actions)[:, 0]

    def judge(self, features: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_probs = self._log_probs(features, mask)
        entropy = (log_probs.exp() * log_probs).sum() / -len(features)
        return log_probs.gather(1, actions.long()[:, None]).squeeze(1), entropy


class GaussianHead(ActionHead):
    """Draws in units where a bounded Box spans -1 to 1. Fitting a draw into the Box is the env's side."""

    def __init__(self, features: int, leaf: Leaf) -> None:
        super().__init__(features, leaf.elements)
        self.log_deviation = nn.Parameter(torch.full((leaf.elements, 1), -0.5))

    def _log_deviation(self) -> Tensor:
        # Beyond the Box all draws look alike, so the entropy bonus alone would widen them for ever.
        return self.log_deviation.clamp(-7.0, 1.0)

    @staticmethod
    def _log_prob(noise: Tensor, log_deviation: Tensor) -> Tensor:
        return -0.5 * noise.square().sum(0, keepdim=True) - (log_deviation + _HALF_LOG_TAU).sum()

    def choose(
        self, features: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        mean, log_deviation = self._outputs(features), self._log_deviation()
        noise = torch.zeros_like(mean) if generator is None else torch.randn(mean.shape, generator=generator)
        return mean + noise * log_deviation.exp(), self._log_prob(noise, log_deviation)

    def judge(self, features: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_deviation = self._log_deviation()
        noise = (actions - self._outputs(features)) * (-log_deviation).exp()
        return self._log_prob(noise, log_deviation), (log_deviation + (0.5 + _HALF_LOG_TAU)).sum()


def make_head(features: int, leaf: Leaf) -> ActionHead:
    return CategoricalHead(features, leaf) if leaf.discrete else GaussianHead(features, leaf)
