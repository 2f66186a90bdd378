"""The objectives of one role: PPO's, a teacher's, and those in `learner.objectives`."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.config.learner import BUILT_IN_OBJECTIVES, PPO, TEACHER, Estimator, Term
from sparring.config.schedule import Schedule, value_at
from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.data.model_file import OBJECTIVE_PREFIX, OPTIMIZER_PREFIX
from sparring.data.spec import GameSpec
from sparring.errors import InputError
from sparring.importing import call_with, find_code, short_name
from sparring.nets.arrays import copy_arrays
from sparring.training.built_in import PolicyGradient, Ppo, Teaching
from sparring.training.objective import Objective, Outputs, Steps

GROUP = "sparring.objectives"
_POLICY_GRADIENTS: dict[str, Estimator] = {"impala": "vtrace", "upgo": "upgo"}


class Objectives:
    """They go by their short names, so that their files may move."""

    def __init__(self, config: Config, spec: GameSpec, features: int, device: torch.device) -> None:
        settings = config.learner
        self._weights = {PPO: Term().weight}
        self._each: dict[str, Objective] = {PPO: Ppo(spec, features, settings.clip, settings.dual_clip)}
        for name, term in settings.objectives.items():
            self._weights[short_name(name)] = term.weight
            if name != PPO:
                self._each[short_name(name)] = _make(name, term, spec, features, config.seed).to(device)
        if settings.teacher:
            self.add(TEACHER, Teaching(spec, features), settings.teacher_weight)

    def add(self, name: str, objective: Objective, weight: Schedule) -> None:
        """One without parameters."""
        self._weights[name], self._each[name] = weight, objective

    def losses(self, steps: Steps, outputs: Outputs) -> dict[str, Tensor]:
        losses = {name: objective.loss(steps, outputs) for name, objective in self._each.items()}
        for name, loss in losses.items():
            if not isinstance(loss, Tensor) or loss.ndim:
                raise InputError(f"the loss of {name} must be a tensor of one number, such as a .mean()")
        return losses

    def weights_at(self, steps_trained: int) -> dict[str, float]:
        return {name: value_at(weight, steps_trained) for name, weight in self._weights.items()}

    def parameters(self) -> dict[str, nn.Parameter]:
        return {
            key: parameter
            for name, objective in self._each.items()
            for key, parameter in objective.named_parameters(OBJECTIVE_PREFIX + name)
        }

    def arrays(self) -> dict[str, Array]:
        return {
            key: each.cpu().contiguous().numpy()
            for name in self._each
            for key, each in self._state(name).items()
        }

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        for name in self._each:
            if (state := self._state(name)).keys() & arrays.keys():  # Or else it is new to the run.
                copy_arrays(arrays, state)

    def _state(self, name: str) -> dict[str, Tensor]:
        return self._each[name].state_dict(prefix=f"{OPTIMIZER_PREFIX}{OBJECTIVE_PREFIX}{name}.")


def _make(name: str, term: Term, spec: GameSpec, features: int, seed: int) -> Objective:
    if name in _POLICY_GRADIENTS:
        return PolicyGradient(spec, features, _POLICY_GRADIENTS[name])
    factory = find_code(name, "learner.objectives", GROUP, built_in=BUILT_IN_OBJECTIVES)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # Alike in every learner.
        made = call_with(name, factory, spec, features, arguments=term.args, key="args")
    if not isinstance(made, Objective):
        raise InputError(f"{name} made a {type(made).__name__}, not a sparring.Objective")
    return made
