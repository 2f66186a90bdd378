"""The policy side of dual-clip PPO."""

import torch
from torch import Tensor


def dual_clip_objective(ratio: Tensor, advantage: Tensor, clip: float, dual_clip: float) -> Tensor:
    """PPO's surrogate, bounded below where the advantage is negative (Ye et al. 2020).

    A stale sample can have a huge ratio; without the bound, one of them outweighs the batch. For either sign
    of the advantage, the paper's nested minimum and maximum come down to one clamp of the ratio.

    Args:
        ratio: [H, B] current over behaviour probability, for each action head.
        advantage: [B] shared by the heads.
    """
    if dual_clip <= 1:
        raise ValueError(f"dual_clip must be above 1, but is {dual_clip}")
    negative = advantage < 0
    lowest = torch.where(negative, 1 - clip, 0.0)
    highest = torch.where(negative, dual_clip, 1 + clip)
    return advantage * ratio.clamp(lowest, highest)


def standardize(advantage: Tensor, resolution: Tensor) -> Tensor:
    """Gives [B] advantages mean 0 and deviation 1. Differences below `resolution`, mere noise, stay small."""
    centred = advantage - advantage.mean()
    return centred / (centred.square().mean().sqrt() + resolution)
