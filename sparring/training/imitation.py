"""The loss on recorded play."""

from collections.abc import Callable

import torch
from torch import Tensor

from sparring.config.schema import Config
from sparring.data.batch import Batch
from sparring.data.spec import Leaf
from sparring.episodes.demonstration import NO_LABEL
from sparring.episodes.window import Window
from sparring.nets.policy import Policy
from sparring.training.objective import Objective, Outputs, Steps


def labelled(leaf: Leaf, steps: Steps) -> Tensor:
    """[heads, B] bool."""
    if leaf.discrete:
        return steps.actions[leaf.name].T != NO_LABEL
    return steps.used.get(leaf.name, torch.ones_like(steps.ends))[None]


def imitation_loss(policy: Policy, steps: Steps, temperature: float) -> tuple[Tensor, dict[str, Tensor]]:
    """Minus the log-probability of a step's labels, on average; and the policy's odds."""
    odds = policy.heads(policy.unroll(steps.observations, steps.following, steps.timeline)[0], temperature)
    actions = {
        leaf.name: steps.actions[leaf.name].clamp(min=0) if leaf.discrete else steps.actions[leaf.name]
        for leaf in policy.spec.actions
    }
    log_probs, _ = policy.heads.judge(odds, steps.masks, actions, steps.used)
    counts = torch.cat([labelled(leaf, steps) for leaf in policy.spec.actions])
    return log_probs.where(counts, 0).sum() / -len(steps.ends), odds


class Imitation(Objective):
    """Beside each batch of play, it judges the policy on a batch of recorded steps."""

    def __init__(
        self, config: Config, window: Window, policy: Policy, upload: Callable[[Batch], Steps]
    ) -> None:
        super().__init__(policy.spec, policy.width)
        self._batch = config.imitation.batch
        # In a closure, so that the policy's parameters do not count as this module's.
        self._loss_of: Callable[[Batch], Tensor] = lambda batch: imitation_loss(
            policy, upload(batch), config.rollout.temperature
        )[0]
        self._window = window

    def loss(self, steps: Steps, outputs: Outputs) -> Tensor:
        batch = self._window.draw(self._batch)
        return self._loss_of(batch) if batch else steps.rewards.new_zeros(())
