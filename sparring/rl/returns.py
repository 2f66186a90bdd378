"""Advantages and value targets, for unrolls that lie end to end."""

from typing import cast

import torch
from torch import Tensor


def discounted_sums(terms: Tensor, discounts: Tensor, longest: int) -> Tensor:
    """Solves x[i] = terms[i] + discounts[i] * x[i + 1], doubling the span that is summed in each pass.

    Args:
        terms, discounts: [B]. A discount of 0 ends a sum, and the last discount must be 0.
        longest: the most terms in any one sum.
    """
    result, factors = terms.clone(), discounts.to(terms.dtype, copy=True)
    # On a CPU the passes run on NumPy's views of the same memory, whose calls cost a fifth as much.
    sums, reach = (cast(Tensor, each.numpy()) if each.is_cpu else each for each in (result, factors))
    span = 1
    while span < min(longest, len(sums)):
        sums[:-span] += reach[:-span] * sums[span:]
        reach[:-span] = reach[:-span] * reach[span:]
        span *= 2
    return result


def next_values(values: Tensor, bootstraps: Tensor, ends: Tensor, terminated: Tensor) -> Tensor:
    """The value after each step: 0 at a termination, but not at a time limit or an unroll's edge.

    Args:
        values: [B] of each step's own observation.
        bootstraps: [U] of the observation after each end that is no termination.
        ends, terminated: [B] bool.
    """
    return values.roll(-1).masked_scatter_(ends ^ terminated, bootstraps).masked_fill_(terminated, 0)


def gae(
    rewards: Tensor, values: Tensor, following: Tensor, ends: Tensor, gamma: float, lam: float, longest: int
) -> Tensor:
    """Generalised advantage estimation (Schulman et al. 2016). Add `values` to get the value targets.

    Args:
        rewards, values: [B].
        following: [B] from `next_values`.
        ends: [B] bool, true on the last step of each unroll.
        longest: the most steps in any unroll.
    """
    errors = torch.add(rewards - values, following, alpha=gamma)
    return discounted_sums(errors, torch.where(ends, 0.0, gamma * lam), longest)
