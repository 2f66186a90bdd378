"""`sparring.Objective`, and what one is given. B: steps, H: action heads, K: value heads."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

from sparring.config.learner import Estimator
from sparring.data.spec import GameSpec
from sparring.nets.action_heads import Tensors
from sparring.nets.cores import Timeline
from sparring.rl.part import Part


@dataclass(frozen=True)
class Steps:
    """A batch on the learner's device. Unrolls lie end to end: step i + 1 follows i unless `ends[i]`."""

    observations: Tensors  # [B, *shape] raw, by leaf name.
    masks: Tensors  # [B, elements, values]
    actions: Tensors  # [B, elements] indices from 0, or draws in which a Box spans -1 to 1.
    used: Tensors  # [B] for each label of a button.
    log_probs: Tensor  # [H, B] under the policy that played.
    advice: Tensors  # A teacher's [B, elements, values] logits, or [B, elements, 2] log deviation and mean.
    rewards: Tensor  # [B] the weighted sum of the terms.
    rewards_by_head: Tensor  # [K, B]
    gammas: Tensor  # [K, 1], or [K, B] and 0 where a head's return ends.
    ends: Tensor  # [B]
    terminated: Tensor  # [B]
    following: Tensors  # [U, ...] the observation after each end that is no termination; empty if U is 0.
    timeline: Timeline | None  # With a core.
    part: Part  # Of the version's whole batch.


@dataclass(frozen=True)
class Outputs:
    """What the network makes of those steps. Those from `values` on carry no gradient."""

    features: Tensor  # [B, features] which the heads read.
    odds: Tensors  # By action leaf. For a discrete one, logits [elements, values, B] before any mask.
    log_probs: Tensor  # [H, B] of the actions taken.
    ratio: Tensor  # [H, B] of their probability now to that in play; [1, B] with `learner.ratio=joint`.
    log_ratio: Tensor  # Its logarithm, which is 0 for a head that does not count.
    used: Tensor | None  # Which ratios count, if some do not.
    values: Tensor  # [B] in reward units.
    targets: Tensor  # [B] the returns that the values are trained toward.
    advantage: Tensor  # [B] standardised over the batch.
    advantage_by: Callable[[Estimator], Tensor]  # The same by any estimator, whatever `learner.returns` is.
    rho: Callable[[], Tensor]  # [B] the ratio of the whole action, cut at 1.


class Objective(nn.Module, ABC):
    """A loss. Its parameters are trained beside the policy's, and checkpoints keep them and its buffers.

    Each role has one of its own. It is made with that role's spec, the width of `Outputs.features`, and its
    `args` as keywords.
    """

    def __init__(self, spec: GameSpec, features: int) -> None:
        super().__init__()

    @abstractmethod
    def loss(self, steps: Steps, outputs: Outputs) -> Tensor:
        """A scalar: the mean over the steps."""
