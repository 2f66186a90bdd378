"""The objectives that Sparring brings along."""

from torch import Tensor

from sparring.config.learner import Estimator
from sparring.data.spec import GameSpec
from sparring.nets.heads import CategoricalHead
from sparring.rl.ppo import dual_clip_objective
from sparring.training.objective import Objective, Outputs, Steps


class Ppo(Objective):
    def __init__(self, spec: GameSpec, features: int, clip: float, dual_clip: float | None) -> None:
        super().__init__(spec, features)
        self._clips = clip, dual_clip

    def loss(self, steps: Steps, outputs: Outputs) -> Tensor:
        objective = dual_clip_objective(outputs.ratio, outputs.advantage, *self._clips)
        return (objective if outputs.used is None else objective * outputs.used).sum() / -len(steps.rewards)


class PolicyGradient(Objective):
    """ρ·A·∇log π: IMPALA's on V-trace's advantage, and AlphaStar's second term on UPGO's."""

    def __init__(self, spec: GameSpec, features: int, estimator: Estimator) -> None:
        super().__init__(spec, features)
        self._estimator: Estimator = estimator

    def loss(self, steps: Steps, outputs: Outputs) -> Tensor:
        return -(outputs.rho() * outputs.advantage_by(self._estimator) * outputs.log_ratio.sum(0)).mean()


class Teaching(Objective):
    """KL(teacher ‖ policy) among the legal actions, summed over the heads that count."""

    def __init__(self, spec: GameSpec, features: int) -> None:
        super().__init__(spec, features)
        self._leaves = spec.actions

    def loss(self, steps: Steps, outputs: Outputs) -> Tensor:
        totals = []
        for leaf in self._leaves:
            ours, theirs = outputs.odds[leaf.name], steps.advice[leaf.name].float().permute(1, 2, 0)
            mask, used = steps.masks.get(leaf.name), steps.used.get(leaf.name)
            each = _categorical_kl(theirs, ours, mask) if leaf.discrete else _gaussian_kl(theirs, ours)
            totals.append((each if used is None else each * used).sum())
        return sum(totals[1:], totals[0]) / len(steps.rewards)


def _categorical_kl(theirs: Tensor, ours: Tensor, mask: Tensor | None) -> Tensor:
    """[E, B] from logits [E, values, B]."""
    theirs, ours = (CategoricalHead.log_probs(each, mask) for each in (theirs, ours))
    return (theirs.exp() * (theirs - ours)).sum(1)


def _gaussian_kl(theirs: Tensor, ours: Tensor) -> Tensor:
    """[E, B] from [E, 2, B] and [E, 1 + B], each the logarithm of the deviation and then the means."""
    log_ratio, distance = theirs[:, 0] - ours[:, :1], (theirs[:, 1] - ours[:, 1:]) * (-ours[:, :1]).exp()
    return ((2 * log_ratio).exp() + distance.square() - 1) / 2 - log_ratio
