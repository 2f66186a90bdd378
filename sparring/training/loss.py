"""The whole loss of a batch: the objectives on its advantages, the value's error and the entropy bonus."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from sparring.config.learner import PPO
from sparring.config.schema import Config
from sparring.data.model_file import OBJECTIVE_PREFIX
from sparring.nets.cell_head import has_choice
from sparring.nets.policy import Policy
from sparring.rl.ppo import label_log_ratios
from sparring.training.estimates import Estimates
from sparring.training.objective import Outputs, Steps
from sparring.training.objectives import Objectives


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
    log_probs, entropy = policy.heads.judge(odds, steps.masks, steps.actions, steps.used)
    log_ratio, used = label_log_ratios(
        log_probs, steps.log_probs, _used_heads(policy, steps), settings.ratio == "joint"
    )
    estimates = Estimates(policy.value, predicted, after, log_ratio, steps, config)
    targets = estimates.targets(settings.returns)
    value_loss = policy.value.loss(features.shared, predicted, targets, observe=measure, part=part)

    ratio, standard = log_ratio.exp(), estimates.advantage(settings.returns)
    outputs = Outputs(
        features=features.shared,
        odds=odds,
        log_probs=log_probs,
        ratio=ratio,
        log_ratio=log_ratio,
        used=used,
        values=policy.value.total(estimates.values),
        targets=policy.value.total(targets),
        advantage=standard,
        advantage_by=estimates.advantage,
        rho=estimates.rho,
    )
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
        means |= {name: each.sum() / len(steps.rewards) for name, each in over_ratios.items()}
        figures = dict(zip(means, part.mean(torch.stack(list(means.values()))).tolist(), strict=True))
        errors = torch.stack([outputs.targets - outputs.values, outputs.targets], 1)
        _, variances = part.moments(part.own(errors.double()))
    unexplained, spread = variances.tolist()
    figures |= {name: figures[name] / (figures["ratios"] or 1) for name in over_ratios}
    del figures["ratios"]
    return loss, figures | {"explained_variance": 1 - unexplained / spread if spread > 0 else 0.0}


def _used_heads(policy: Policy, steps: Steps) -> Tensor | None:
    """[H, B]. A cell with one legal value does not count, or a board's empty cells would drown the KL."""
    per_cell = {leaf.name for leaf in policy.spec.actions if leaf.cells_of is not None and leaf.masked}
    if not steps.used and not per_cell:
        return None
    always, rows = torch.ones_like(steps.ends), []
    for leaf in policy.spec.actions:
        used = steps.used.get(leaf.name, always).expand(leaf.heads, -1)
        rows.append(used & has_choice(steps.masks[leaf.name]) if leaf.name in per_cell else used)
    return torch.cat(rows)
