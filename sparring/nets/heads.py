"""Action heads. They work in fp32, with the batch as the last axis, where torch vectorises best."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf

# Far enough down for a probability of exactly 0, and finite, so that 0 * log 0 is 0.
_ILLEGAL = -1e30
_HALF_LOG_TAU = 0.5 * math.log(math.tau)


class ActionHead(nn.Module, ABC):
    """The heads of one action leaf. B: batch, E: the leaf's elements, H: its heads.

    Its linear layer is computed together with those of the other leaves, and `read` gets the result. The
    other methods get what `read` gave, as `odds`, and the legal values as [B, E, values].
    """

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        # Zeros make the first policy uniform, whatever the scale of the first observations.
        self.weight = nn.Parameter(torch.zeros(outputs, features))
        self.bias = nn.Parameter(torch.zeros(outputs))

    @abstractmethod
    def read(self, outputs: Tensor, keys: Mapping[str, Tensor], temperature: float) -> Tensor:
        """From [outputs, B], and the keys [slots or cells, B, width] of each unit list and board."""

    @abstractmethod
    def choose(
        self, odds: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        """Actions [E, B] and their log-probabilities [H, B]. With no generator, the likeliest actions."""

    @abstractmethod
    def judge(self, odds: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [H, B] of actions [E, B], and [K, B] terms that sum to minus the entropy."""


class CategoricalHead(ActionHead):
    """Its odds are logits [E, values, B]."""

    padding: Tensor | None

    def __init__(self, features: int, leaf: Leaf, outputs: int | None = None) -> None:
        super().__init__(features, outputs or math.prod(leaf.mask_shape))
        self._shape = leaf.mask_shape
        padding = torch.arange(max(leaf.sizes)) >= torch.tensor(leaf.sizes)[:, None]
        self.register_buffer("padding", padding[..., None] if padding.any() else None, persistent=False)

    def read(self, outputs: Tensor, keys: Mapping[str, Tensor], temperature: float) -> Tensor:
        logits = (outputs if temperature == 1 else outputs / temperature).view(*self._shape, -1)
        return logits if self.padding is None else logits.masked_fill(self.padding, _ILLEGAL)

    @staticmethod
    def log_probs(odds: Tensor, mask: Tensor | None) -> Tensor:
        """[E, values, B]"""
        if mask is not None:
            odds = torch.where(mask.permute(1, 2, 0).contiguous(), odds, _ILLEGAL)
        return odds.log_softmax(1)

    def choose(
        self, odds: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        log_probs = self.log_probs(odds, mask)
        if generator is None:
            actions = log_probs.argmax(1, keepdim=True)
        else:
            # The first value whose cumulative mass reaches a draw from (0, total]: it always has mass itself.
            mass = log_probs.exp().cumsum(1)
            total = mass[:, -1:]
            actions = (mass < (1 - torch.rand(total.shape, generator=generator)) * total).sum(1, keepdim=True)
        return actions[:, 0], log_probs.gather(1, actions)[:, 0]

    def judge(self, odds: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_probs = self.log_probs(odds, mask)
        taken = log_probs.gather(1, actions.long()[:, None]).squeeze(1)
        return taken, (log_probs.exp() * log_probs).flatten(0, 1)


class AttentionHead(CategoricalHead):
    """Target attention (Ye et al. 2020): a slot's logit is its unit's key times a query from the features."""

    def __init__(self, features: int, leaf: Leaf, lists: Sequence[Leaf], key_width: int) -> None:
        # Each list has an encoder of its own, and so gets a query of its own.
        super().__init__(features, leaf, len(lists) * key_width)
        self._lists, self._key_width = [each.name for each in lists], key_width

    def read(self, outputs: Tensor, keys: Mapping[str, Tensor], temperature: float) -> Tensor:
        queries = outputs.T.contiguous().split(self._key_width, 1)
        logits = [
            (keys[name].float() * query).sum(2) for name, query in zip(self._lists, queries, strict=True)
        ]
        return super().read(torch.cat(logits), keys, temperature * math.sqrt(self._key_width))


class GaussianHead(ActionHead):
    """Draws in units where a bounded Box spans -1 to 1. Fitting a draw into the Box is the env's side.

    Its odds are [E, 1 + B]: the logarithm of the deviation, and then the means.
    """

    def __init__(self, features: int, leaf: Leaf) -> None:
        super().__init__(features, leaf.elements)
        self.log_deviation = nn.Parameter(torch.full((leaf.elements, 1), -0.5))

    def read(self, outputs: Tensor, keys: Mapping[str, Tensor], temperature: float) -> Tensor:
        # Beyond the Box all draws look alike, so the entropy bonus alone would widen them for ever.
        return torch.cat([self.log_deviation.clamp(-7.0, 1.0) + 0.5 * math.log(temperature), outputs], 1)

    @staticmethod
    def _log_prob(noise: Tensor, log_deviation: Tensor) -> Tensor:
        return -0.5 * noise.square().sum(0, keepdim=True) - (log_deviation + _HALF_LOG_TAU).sum()

    def choose(
        self, odds: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        log_deviation, mean = odds[:, :1], odds[:, 1:]
        noise = torch.zeros_like(mean) if generator is None else torch.randn(mean.shape, generator=generator)
        return mean + noise * log_deviation.exp(), self._log_prob(noise, log_deviation)

    def judge(self, odds: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        log_deviation, mean = odds.split([1, odds.shape[1] - 1], 1)
        noise = (actions - mean) * (-log_deviation).exp()
        entropy = (log_deviation + (0.5 + _HALF_LOG_TAU)).sum()
        return self._log_prob(noise, log_deviation), (-entropy).expand(1, mean.shape[1])
