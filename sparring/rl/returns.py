"""Advantages and value targets, for unrolls that lie end to end. K: value heads, B: steps."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor


def discounted_sums(terms: Tensor, discounts: Tensor, longest: int) -> Tensor:
    """Solves x[i] = terms[i] + discounts[i] * x[i + 1], doubling the span that is summed in each pass.

    Args:
        terms, discounts: [K, B]. A discount of 0 ends a sum, and the last discount must be 0.
        longest: the most terms in any one sum.
    """
    result, factors = terms.clone(), discounts.to(terms.dtype, copy=True)
    # On a CPU the passes run on NumPy's views of the same memory, whose calls cost a fifth as much.
    sums, reach = (cast(Tensor, each.numpy()) if each.is_cpu else each for each in (result, factors))
    span = 1
    while span < min(longest, terms.shape[1]):
        sums[:, :-span] += reach[:, :-span] * sums[:, span:]
        reach[:, :-span] = reach[:, :-span] * reach[:, span:]
        span *= 2
    return result


def next_values(values: Tensor, bootstraps: Tensor, ends: Tensor, terminated: Tensor) -> Tensor:
    """The value after each step: 0 at a termination, but not at a time limit or an unroll's edge.

    Args:
        values: [K, B] of each step's own observation.
        bootstraps: [K, U] of the observation after each end that is no termination.
        ends, terminated: [B] bool.
    """
    return values.roll(-1, 1).masked_scatter_(ends ^ terminated, bootstraps).masked_fill_(terminated, 0)


@dataclass(frozen=True)
class Errors:
    """One-step errors δ = r + γV′ − V, of which every estimate is a weighted sum.

    Each estimate is [K, B], and relative to the values: add them to get a return.
    """

    deltas: Tensor  # [K, B]
    discounts: Tensor  # [K, B] γ, and 0 on the last step of each unroll, whose δ holds all of its future.
    longest: int  # The most steps in any unroll.

    @classmethod
    def of(
        cls, rewards: Tensor, values: Tensor, following: Tensor, ends: Tensor, gammas: Tensor, longest: int
    ) -> Errors:
        """
        Args:
            rewards, values: [K, B].
            following: [K, B] from `next_values`.
            ends: [B] bool, true on the last step of each unroll.
            gammas: [K, 1] or [K, B].
        """
        return cls(torch.addcmul(rewards - values, gammas, following), gammas * ~ends, longest)

    def gae(self, lam: float) -> Tensor:
        """Generalised advantage estimation (Schulman et al. 2016), which is also TD(λ)'s return less V."""
        return discounted_sums(self.deltas, self.discounts * lam, self.longest)

    def vtrace(self, rho: Tensor, lam: float) -> tuple[Tensor, Tensor]:
        """v − V, and the advantage r + γv′ − V (Espeholt et al. 2018), given [B] ratios cut at 1."""
        corrections = discounted_sums(self.deltas * rho, self.discounts * (lam * rho), self.longest)
        return corrections, torch.addcmul(self.deltas, self.discounts, corrections.roll(-1, 1))

    def upgo(self, mix: Tensor) -> Tensor:
        """Follows the unroll while each next step does no worse than expected (Vinyals et al. 2019).

        Args:
            mix: [K] the heads' weights in judging that.
        """
        no_worse = (mix @ self.deltas >= 0).roll(-1)
        return discounted_sums(self.deltas, self.discounts * no_worse, self.longest)
