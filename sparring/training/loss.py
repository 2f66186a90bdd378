"""The whole loss of a batch: the objectives on GAE advantages, the value's error and the entropy bonus."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from sparring.config.schema import PPO, Config
from sparring.data.model_file import OBJECTIVE_PREFIX
from sparring.nets.policy import Policy
from sparring.rl.ppo import label_log_ratios, standardize
from sparring.rl.returns import gae, next_values
from sparring.training.objective import Outputs, Steps
from sparring.training.objectives import Objectives

# In deviations of the return: fp32 rounding of the values is well below it.
_ADVANTAGE_RESOLUTION = 1e-5


def batch_loss(
    policy: Policy,
    objectives: Objectives,
    steps: Steps,
    config: Config,
    weights: Mapping[str, float],
    entropy_weight: float,
    measure: bool,
) -> tuple[Tensor, dict[str, float]]:
    """The mean loss of these steps. With `measure` it also updates the return's statistics, and gives
    figures of the whole batch."""
    settings, part = config.learner, steps.part
    features, after = policy.unroll(steps.observations, steps.following, steps.timeline)
    odds, predicted = policy.read(features, config.rollout.temperature)
    with torch.no_grad():
        rewards, limit = steps.rewards, config.reward.clip
        rewards = rewards if limit is None else rewards.clamp(-limit, limit)
        values, bootstraps = policy.value.in_reward_units(predicted), policy.value.mean(after)
        following = next_values(values, bootstraps, steps.ends, steps.terminated)
        advantage = gae(
            rewards, values, following, steps.ends, settings.gamma, settings.gae_lambda, config.rollout.length
        )
        targets = advantage + values
    value_loss = policy.value.loss(features.shared, predicted, targets, observe=measure, part=part)

    standard = standardize(advantage, policy.value.normalizer.deviation * _ADVANTAGE_RESOLUTION, part)
    log_probs, entropy = policy.heads.judge(odds, steps.masks, steps.actions, steps.used)
    log_ratio, used = label_log_ratios(
        log_probs, steps.log_probs, _used_heads(policy, steps), settings.ratio == "joint"
    )
    ratio = log_ratio.exp()
    outputs = Outputs(features.shared, odds, log_probs, ratio, used, values, targets, standard)
    losses = objectives.losses(steps, outputs)
    loss = losses[PPO] if weights[PPO] == 1 else losses[PPO] * weights[PPO]
    loss = loss.add(value_loss, alpha=settings.value_weight).sub(entropy, alpha=entropy_weight)
    for name in (others := [name for name in losses if name != PPO]):
        loss = loss.add(losses[name], alpha=weights[name])
    if not measure:
        return loss, {}

    with torch.no_grad():
        means = {"policy_loss": losses[PPO], "value_loss": value_loss, "entropy": entropy}
        means |= {OBJECTIVE_PREFIX + name: losses[name] for name in others}
        over_ratios = {
            "kl": ratio - 1 - log_ratio,
            "clip_fraction": (ratio - 1).abs() > settings.clip,
            "dual_clip_fraction": (ratio > (settings.dual_clip or math.inf)) & (standard < 0),
            "ratios": torch.ones_like(ratio) if used is None else used,
        }
        means |= {name: each.sum() / len(rewards) for name, each in over_ratios.items()}
        figures = dict(zip(means, part.mean(torch.stack(list(means.values()))).tolist(), strict=True))
        _, variances = part.moments(part.own(torch.stack([advantage, targets], 1).double()))
    unexplained, spread = variances.tolist()
    figures |= {name: figures[name] / figures["ratios"] for name in over_ratios}
    del figures["ratios"]
    return loss, figures | {"explained_variance": 1 - unexplained / spread if spread > 0 else 0.0}


def _used_heads(policy: Policy, steps: Steps) -> Tensor | None:
    """[H, B]"""
    if not steps.used:
        return None
    always = torch.ones_like(steps.ends)
    return torch.stack(
        [steps.used.get(leaf.name, always) for leaf in policy.spec.actions for _ in range(leaf.heads)]
    )
