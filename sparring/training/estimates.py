"""A batch's returns and advantages, by whichever estimators its settings and objectives ask for."""

import torch
from torch import Tensor

from sparring.config.learner import Estimator
from sparring.config.schema import Config
from sparring.nets.value import ValueHead
from sparring.rl.ppo import standardize
from sparring.rl.returns import Errors, next_values
from sparring.training.objective import Steps

# In deviations of the return: fp32 rounding of the values is well below it.
_ADVANTAGE_RESOLUTION = 1e-5


class Estimates:
    """K: value heads, B: steps. Nothing here carries a gradient."""

    @torch.no_grad()
    def __init__(
        self, head: ValueHead, outputs: Tensor, after: Tensor, log_ratio: Tensor, steps: Steps, config: Config
    ) -> None:
        """
        Args:
            outputs: the head's, for the steps.
            after: [U, features] of `steps.following`.
            log_ratio: [H, B] and 0 where a head does not count.
        """
        self._head, self._part, self._lambda = head, steps.part, config.learner.gae_lambda
        self._log_ratio = log_ratio.detach()
        self.values = head.in_reward_units(outputs)  # [K, B]
        rewards, limit = steps.rewards_by_head, config.reward.clip
        rewards = rewards if limit is None else rewards.clamp(-limit, limit)
        following = next_values(self.values, head.in_reward_units(head(after)), steps.ends, steps.terminated)
        self._errors = Errors.of(
            rewards, self.values, following, steps.ends, steps.gammas, config.rollout.length
        )
        self._made: dict[Estimator, tuple[Tensor, Tensor]] = {}

    def rho(self) -> Tensor:
        """[B] the whole action's probability now over that in play, cut at 1."""
        return self._log_ratio.sum(0).clamp_(max=0).exp_()

    def targets(self, estimator: Estimator) -> Tensor:
        """[K, B]"""
        return self.values + self._estimate(estimator)[0]

    def advantage(self, estimator: Estimator) -> Tensor:
        """[B] of all heads together, standardised over the batch. No ratio of its own step is in it."""
        total = self._head.total(self._estimate(estimator)[1])
        return standardize(total, self._head.scale() * _ADVANTAGE_RESOLUTION, self._part)

    def _estimate(self, estimator: Estimator) -> tuple[Tensor, Tensor]:
        if estimator not in self._made:
            if estimator == "vtrace":
                self._made[estimator] = self._errors.vtrace(self.rho(), self._lambda)
            else:
                sums = (
                    self._errors.upgo(self._head.mix)
                    if estimator == "upgo"
                    else self._errors.gae(self._lambda)
                )
                self._made[estimator] = sums, sums
        return self._made[estimator]
