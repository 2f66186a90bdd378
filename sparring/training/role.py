"""What trains one role: its network, its optimiser and its learning rate."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sparring.config.learner import IMITATION
from sparring.config.schedule import value_at
from sparring.config.schema import Config
from sparring.data.batch import Batch
from sparring.data.layout import Array, advice_column, mask_column, used_column
from sparring.data.spec import GameSpec
from sparring.episodes.window import Window
from sparring.nets.cores import Timeline
from sparring.nets.hardware import choose_dtype
from sparring.nets.policy import Policy
from sparring.rl.part import WHOLE, Part
from sparring.training.adam import Adam
from sparring.training.average import Average
from sparring.training.entropy_floor import EntropyFloor
from sparring.training.group import Group, Replica
from sparring.training.imitation import Imitation, imitation_loss
from sparring.training.loss import batch_loss
from sparring.training.objective import Steps
from sparring.training.objectives import Objectives
from sparring.training.soap import Soap
from sparring.training.throttle import Throttle
from sparring.training.transfers import Transfers


class RoleTrainer:
    def __init__(self, config: Config, spec: GameSpec, device: torch.device, transfers: Transfers) -> None:
        self._config, self._transfers = config, transfers
        self.policy = Policy(spec, config.net).to(device)
        self.policy.dtype = choose_dtype(config.precision, self.policy, device)
        optimizer = Soap if config.learner.optimizer == "soap" else Adam
        self._objectives = Objectives(config, spec, self.policy.width, device)
        self._parameters = dict(self.policy.named_parameters()) | self._objectives.parameters()
        self._optimizer = optimizer(self._parameters, config.learner.max_grad_norm)
        self._throttle = Throttle(config.learner.target_kl)
        self._floor = EntropyFloor(config.learner, spec)
        self._average = Average(self.policy, config.learner.average)
        self._terms_by_head = np.array(config.net.terms_by_head(spec.reward_terms))
        self._endings_by_head = np.array(config.net.endings_by_head(spec.reward_terms))
        self._gammas = np.array(config.net.gammas_by_head(config.learner.gamma), np.float32)[:, None]
        self._advised = spec.actions if config.learner.teacher else ()
        self._uniform_entropy = self._lr = 0.0
        self._figures: dict[str, float] = {}
        self._has_statistics = False
        self._replica: Replica | None = None

    def restart_average(self) -> None:
        self._average.restart()

    def imitate_beside_play(self, window: Window) -> None:
        imitation = Imitation(self._config, window, self.policy, partial(self.to_device, steps_trained=0))
        self._objectives.add(IMITATION, imitation, self._config.imitation.weight)

    def imitate(self, batch: Batch, steps_trained: int, observe: bool) -> Tensor:
        """One optimiser step on recorded play alone. Returns its loss."""
        steps = self.to_device(batch, steps_trained)
        if observe:
            self.policy.observe(steps.observations)
        loss, _ = imitation_loss(self.policy, steps, self._config.rollout.temperature)
        skip = ~self._optimizer.differentiate(loss).isfinite()
        self._optimizer.step(value_at(self._config.learner.lr, steps_trained), skip)
        return loss.detach()

    def join(self, group: Group | None) -> None:
        # A user's code may leave some of its parameters out of a loss.
        some_unused = bool(self._config.net.factory or self._objectives.parameters())
        self._replica = Replica(list(self._parameters.values()), group, some_unused) if group else None

    def differentiate(self, batch: Batch, part: Part, steps_trained: int, measure: bool) -> Tensor:
        """Takes the whole batch's gradient, and returns its norm."""
        steps = self.to_device(batch, steps_trained, part)
        # A role that seldom acts may miss every batch that is measured.
        self._has_statistics = self._has_statistics or bool(self.policy.value.normalizer.count)
        if measure := measure or not self._has_statistics:
            self.policy.observe(steps.observations, part)
            self._uniform_entropy = self._floor.uniform_entropy(batch.steps, part)
        entropy_weight = self._floor.weight(steps_trained)
        weights = self._objectives.weights_at(steps_trained)
        compute = partial(
            batch_loss, self.policy, self._objectives, steps, self._config, weights, entropy_weight, measure
        )
        loss, self._figures = self._replica.loss(compute, part) if self._replica else compute()
        self._lr = value_at(self._config.learner.lr, steps_trained) * self._throttle.share
        norm = self._optimizer.differentiate(loss)
        if measure:
            self._figures |= {"grad_norm": norm.item(), "lr": self._lr, "entropy_weight": entropy_weight}
        return norm

    def step(self, version: int, skip: Tensor | None) -> dict[str, float]:
        """Returns the batch's figures, if it was measured."""
        self._optimizer.step(self._lr, skip)
        self._average.update(version)
        if figures := self._figures:
            self._throttle.adapt(figures["kl"])
            self._floor.adapt(figures["entropy"], self._uniform_entropy)
        return figures

    def arrays(self) -> dict[str, Array]:
        arrays = self._average.replace_in(self.policy.arrays())
        for part in (self._objectives, self._optimizer, self._throttle, self._floor):
            arrays |= part.arrays()
        return arrays

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        self.policy.load_arrays(arrays)  # First, since it can say what does not fit.
        arrays = self._average.take_from(arrays)
        for part in (self.policy, self._objectives, self._optimizer, self._throttle, self._floor):
            part.load_arrays(arrays)
        self._has_statistics = False

    def to_device(self, batch: Batch, steps_trained: int, part: Part = WHOLE) -> Steps:
        tensor, spec, columns = self._transfers.upload, self.policy.spec, batch.steps
        weights = np.array(self._config.reward.weights_at(spec.reward_terms, steps_trained), np.float32)
        by_head = np.einsum("bt,kt->kb", columns["reward"], self._terms_by_head * weights)
        rewards = tensor(by_head if len(by_head) == 1 else np.vstack([by_head, columns["reward"] @ weights]))
        gammas = self._gammas
        if self._endings_by_head.any():
            gammas = gammas * ~(self._endings_by_head @ (columns["reward"] != 0).T)
        steps = Steps(
            observations={leaf.name: tensor(columns[leaf.name]) for leaf in spec.observations},
            masks={leaf.name: tensor(columns[mask_column(leaf)]) for leaf in spec.actions if leaf.restricted},
            used={
                leaf.name: tensor(columns[used_column(leaf)].copy())
                for leaf in spec.actions
                if leaf.button is not None
            },
            actions={leaf.name: tensor(columns[leaf.name]) for leaf in spec.actions},
            log_probs=tensor(columns["log_prob"].T[: spec.heads]),
            advice={leaf.name: tensor(columns[advice_column(leaf)]) for leaf in self._advised},
            rewards=rewards[-1],
            rewards_by_head=rewards[: len(by_head)],
            gammas=tensor(gammas),
            ends=tensor(batch.ends),
            terminated=tensor(batch.terminated),
            following={
                leaf.name: tensor(batch.following[leaf.name])
                for leaf in spec.observations
                if len(batch.following)
            },
            timeline=Timeline.of(batch, tensor),
            part=part,
        )
        self._transfers.await_uploads()
        return steps
