"""The one trainer: a batch in, a new version out."""

import torch
from torch import Tensor

from sparring.config.schema import Config
from sparring.data.batch import Batch
from sparring.data.layout import Array, mask_column
from sparring.data.model_file import Header, ModelFile
from sparring.data.spec import GameSpec
from sparring.nets.hardware import choose_device, choose_dtype
from sparring.nets.policy import Policy
from sparring.training.adam import Adam
from sparring.training.objective import Steps, ppo_loss
from sparring.training.throttle import Throttle

# Once they have settled, statistics and figures need not be taken from every batch.
_SETTLED_AFTER = 16
_THEN_EVERY = 8


class Trainer:
    def __init__(self, config: Config, spec: GameSpec, checkpoint: ModelFile | None = None) -> None:
        self._config = config
        self._device = choose_device(config.learner.device)
        self.policy = Policy(spec, config.net).to(self._device)
        self.policy.dtype = choose_dtype(config.precision, self.policy, self._device)
        self._optimizer = Adam(self.policy, config.learner.max_grad_norm)
        self._throttle = Throttle(config.learner.target_kl)
        self.version = self.steps_trained = 0
        if checkpoint is None:
            self.policy.initialize(config.seed)
        else:
            self.policy.load_arrays(checkpoint.tensors)
            self._optimizer.load_arrays(checkpoint.tensors)
            self._throttle.load_arrays(checkpoint.tensors)
            self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained

    def update(self, batch: Batch, new_steps: int) -> dict[str, float] | None:
        """Makes one optimiser step. Returns figures (often none), or None if the gradient was not finite.

        Args:
            new_steps: how many of the batch's steps are trained on for the first time.
        """
        steps = self.to_device(batch)
        if measure := self.version < _SETTLED_AFTER or self.version % _THEN_EVERY == 0:
            self.policy.observe(steps.observations)
        loss, figures = ppo_loss(self.policy, steps, self._config, measure)
        lr = self._config.learner.lr * self._throttle.share
        if (norm := self._optimizer.step(loss, lr)) is None:
            return None
        self.version += 1
        self.steps_trained += new_steps
        if not measure:
            return {}
        self._throttle.adapt(figures["kl"])
        return figures | {"grad_norm": norm, "lr": lr}

    def checkpoint(self, incarnation: int) -> ModelFile:
        header = Header(
            config=self._config,
            spec=self.policy.spec,
            incarnation=incarnation,
            version=self.version,
            steps_trained=self.steps_trained,
        )
        return ModelFile(header, self.policy.arrays() | self._optimizer.arrays() | self._throttle.arrays())

    def to_device(self, batch: Batch) -> Steps:
        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(self._device, non_blocking=True)

        spec, columns = self.policy.spec, batch.steps
        return Steps(
            observations={leaf.name: tensor(columns[leaf.name]) for leaf in spec.observations},
            masks={leaf.name: tensor(columns[mask_column(leaf)]) for leaf in spec.actions if leaf.masked},
            actions={leaf.name: tensor(columns[leaf.name]) for leaf in spec.actions},
            log_probs=tensor(columns["log_prob"].T),
            rewards=tensor(columns["reward"]),
            ends=tensor(batch.ends),
            terminated=tensor(batch.terminated),
            following={
                leaf.name: tensor(batch.following[leaf.name])
                for leaf in spec.observations
                if len(batch.following)
            },
        )
