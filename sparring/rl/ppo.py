"""The policy side of dual-clip PPO."""

import math

import torch
from torch import Tensor

from sparring.rl.part import WHOLE, Part

# Far beyond either clip, and far from overflow.
_MAX_LOG_RATIO = 20.0


def dual_clip_objective(ratio: Tensor, advantage: Tensor, clip: float, dual_clip: float | None) -> Tensor:
    """PPO's surrogate, bounded below where the advantage is negative (Ye et al. 2020).

    A stale sample can have a huge ratio; without the bound, one of them outweighs the batch. For either sign
    of the advantage, the paper's nested minimum and maximum come down to one clamp of the ratio.

    Args:
        ratio: [H, B] current over behaviour probability, for each action head.
        advantage: [B] shared by the heads.
        dual_clip: None for plain PPO.
    """
    if dual_clip is not None and dual_clip <= 1:
        raise ValueError(f"dual_clip must be above 1, but is {dual_clip}")
    negative = advantage < 0
    lowest = torch.where(negative, 1 - clip, 0.0)
    highest = torch.where(negative, dual_clip or math.inf, 1 + clip)
    return advantage * ratio.clamp(lowest, highest)


def label_log_ratios(
    log_probs: Tensor, behaviour: Tensor, used: Tensor | None, joint: bool
) -> tuple[Tensor, Tensor | None]:
    """Logarithms of the ratios to clip, and which of them count: one for each head, or one for all together.

    The joint ratio is clipped as soon as any label has moved, which stops the gradient of all the others.

    Args:
        log_probs, behaviour: [H, B].
        used: [H, B] bool, or None if all heads always count. Any other has a ratio of 1, and no gradient.
    """
    log_ratio = log_probs - behaviour
    if used is not None:
        log_ratio = torch.where(used, log_ratio, 0)
    if joint:
        log_ratio, used = log_ratio.sum(0, keepdim=True), None
    return log_ratio.clamp(max=_MAX_LOG_RATIO), used


def standardize(advantage: Tensor, resolution: Tensor, part: Part = WHOLE) -> Tensor:
    """Gives [B] advantages mean 0 and deviation 1. Differences below `resolution`, mere noise, stay small."""
    mean, variance = part.moments(part.own(advantage))
    return (advantage - mean) / (variance.sqrt() + resolution)
