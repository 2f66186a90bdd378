"""The loss: dual-clip PPO with one ratio for each action head, on GAE advantages."""

from dataclasses import dataclass

import torch
from torch import Tensor

from sparring.config.schema import Config
from sparring.nets.policy import Policy, Tensors
from sparring.rl.ppo import dual_clip_objective, standardize
from sparring.rl.returns import gae, next_values

# Far beyond either clip, and far from overflow.
_MAX_LOG_RATIO = 20.0
# In deviations of the return: fp32 rounding of the values is well below it.
_ADVANTAGE_RESOLUTION = 1e-5


@dataclass(frozen=True)
class Steps:
    """A Batch as tensors on the learner's device. B steps, H heads."""

    observations: Tensors  # [B, ...]
    masks: Tensors  # [B, elements, values]
    actions: Tensors  # [B, elements]
    log_probs: Tensor  # [H, B]
    rewards: Tensor  # [B, reward terms]
    ends: Tensor  # [B]
    terminated: Tensor  # [B]
    following: Tensors  # [U, ...] the observation after each end that is no termination; empty if U is 0.


def ppo_loss(
    policy: Policy, steps: Steps, config: Config, entropy_weight: float, measure: bool
) -> tuple[Tensor, dict[str, float]]:
    """The loss. With `measure` it also updates the return's statistics, and gives figures to report."""
    settings = config.learner
    features = policy(steps.observations)
    with torch.no_grad():
        rewards = steps.rewards.sum(1)
        if config.reward.clip is not None:
            rewards.clamp_(-config.reward.clip, config.reward.clip)
        values = policy.value.mean(features)
        bootstraps = policy.value.mean(policy(steps.following)) if steps.following else values[:0]
        following = next_values(values, bootstraps, steps.ends, steps.terminated)
        advantage = gae(
            rewards, values, following, steps.ends, settings.gamma, settings.gae_lambda, config.rollout.length
        )
        targets = advantage + values
    value_loss = policy.value.loss(features, targets, observe=measure)

    standard = standardize(advantage, policy.value.normalizer.deviation * _ADVANTAGE_RESOLUTION)
    log_probs, entropy = policy.judge(features, steps.masks, steps.actions)
    log_ratio = (log_probs - steps.log_probs).clamp(max=_MAX_LOG_RATIO)
    ratio = log_ratio.exp()
    policy_loss = dual_clip_objective(ratio, standard, settings.clip, settings.dual_clip).sum() / -len(
        rewards
    )
    loss = policy_loss.add(value_loss, alpha=settings.value_weight).sub(entropy, alpha=entropy_weight)
    if not measure:
        return loss, {}

    with torch.no_grad():
        spread = targets.double().var(correction=0)
        figures = {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": (ratio - 1 - log_ratio).mean(),
            "clip_fraction": ((ratio - 1).abs() > settings.clip).float().mean(),
            "explained_variance": torch.where(
                spread > 0, 1 - advantage.double().var(correction=0) / spread, 0
            ),
        }
    return loss, {name: figure.item() for name, figure in figures.items()}
