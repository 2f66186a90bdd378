"""The one trainer: a batch in, a new version out."""

import math

from sparring.config.schema import Config
from sparring.data.batch import Batch
from sparring.data.layout import Array
from sparring.data.model_file import Header, ModelFile
from sparring.data.spec import GameSpec
from sparring.nets.roles import arrays_of, join_roles
from sparring.training.role import RoleTrainer

# Once they have settled, statistics and figures need not be taken from every batch.
_SETTLED_AFTER = 16
_THEN_EVERY = 8


class Trainer:
    def __init__(self, config: Config, spec: GameSpec, checkpoint: ModelFile | None = None) -> None:
        self._config, self._spec = config, spec
        self.roles = {role: RoleTrainer(config, part) for role, part in spec.by_role().items()}
        self.version = self.steps_trained = 0
        if checkpoint is None:
            for number, trainer in enumerate(self.roles.values()):
                trainer.initialize(config.seed + number)
        else:
            for role, trainer in self.roles.items():
                trainer.load_arrays(arrays_of(role, checkpoint.tensors))
            self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained

    def update(self, batch: Batch, new_steps: int) -> dict[str, float] | None:
        """Makes one optimiser step. Returns figures (often none), or None if a gradient was not finite.

        Args:
            new_steps: how many of the batch's steps are trained on for the first time.
        """
        measure = self.version < _SETTLED_AFTER or self.version % _THEN_EVERY == 0
        trainers = list(self.roles.values())
        parts = [batch] if len(trainers) == 1 else [batch.of_role(number) for number in range(len(trainers))]
        present = [(trainer, part) for trainer, part in zip(trainers, parts, strict=True) if len(part.steps)]
        each = [trainer.differentiate(part, self.steps_trained, measure) for trainer, part in present]
        if not all(math.isfinite(figures["grad_norm"]) for figures in each):
            return None
        for (trainer, part), figures in zip(present, each, strict=True):
            trainer.step(part, figures, self.version)
        self.version += 1
        self.steps_trained += new_steps
        return {name: sum(role[name] for role in each) / len(each) for name in each[0]} if measure else {}

    def weights(self) -> dict[str, Array]:
        return join_roles({role: trainer.policy.arrays() for role, trainer in self.roles.items()})

    def checkpoint(self, incarnation: int) -> ModelFile:
        header = Header(
            config=self._config,
            spec=self._spec,
            incarnation=incarnation,
            version=self.version,
            steps_trained=self.steps_trained,
        )
        return ModelFile(header, join_roles({role: trainer.arrays() for role, trainer in self.roles.items()}))
