"""The one trainer: a batch in, a new version out."""

import math

from sparring.config.schema import Config
from sparring.data.batch import Batch, blank_batch
from sparring.data.layout import Array, Layout
from sparring.data.model_file import Header, ModelFile
from sparring.data.spec import GameSpec
from sparring.nets.hardware import choose_device
from sparring.nets.roles import arrays_of, join_roles
from sparring.rl.part import WHOLE, Part
from sparring.training.group import Group, Replica
from sparring.training.role import RoleTrainer

# Once they have settled, statistics and figures need not be taken from every batch.
_SETTLED_AFTER = 16
_THEN_EVERY = 8


class Trainer:
    def __init__(
        self, config: Config, spec: GameSpec, checkpoint: ModelFile | None = None, local_rank: int = 0
    ) -> None:
        self._config, self._spec = config, spec
        self._layout = Layout(spec, config.net.state_width)
        self.device = choose_device(config.learner.device, local_rank)
        self.roles = {role: RoleTrainer(config, part, self.device) for role, part in spec.by_role().items()}
        self.version = self.steps_trained = 0
        self._group: Group | None = None
        if checkpoint is None:
            for number, trainer in enumerate(self.roles.values()):
                trainer.initialize(config.seed + number)
        else:
            self.load(checkpoint)

    def join(self, group: Group | None) -> None:
        """From now on each batch is this learner's part of one, and all in the group update together."""
        self._group = group
        for trainer in self.roles.values():
            trainer.replica = Replica(trainer.policy, group) if group else None

    def update(self, batch: Batch, new_steps: int) -> dict[str, float] | None:
        """Makes one optimiser step. Returns figures (often none), or None if a gradient was not finite.

        Args:
            new_steps: how many of the batch's steps are trained on for the first time.
        """
        measure = self.version < _SETTLED_AFTER or self.version % _THEN_EVERY == 0
        work, new_steps = self._divide(batch, new_steps)
        each = [trainer.differentiate(own, part, self.steps_trained, measure) for trainer, own, part in work]
        # In a group all have the same gradient, so all skip it or none does.
        if not all(math.isfinite(figures["grad_norm"]) for figures in each):
            return None
        for (trainer, _, _), figures in zip(work, each, strict=True):
            trainer.step(figures, self.version)
        self.version += 1
        self.steps_trained += new_steps
        return {name: sum(role[name] for role in each) / len(each) for name in each[0]} if measure else {}

    def load(self, checkpoint: ModelFile) -> None:
        for role, trainer in self.roles.items():
            trainer.load_arrays(arrays_of(role, checkpoint.tensors))
        self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained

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

    def _divide(self, batch: Batch, new_steps: int) -> tuple[list[tuple[RoleTrainer, Batch, Part]], int]:
        """The work for each role that the whole batch has, and the whole batch's new steps."""
        trainers = list(self.roles.values())
        batches = (
            [batch] if len(trainers) == 1 else [batch.of_role(number) for number in range(len(trainers))]
        )
        if not (group := self._group):
            pairs = zip(trainers, batches, strict=True)
            return [(trainer, own, WHOLE) for trainer, own in pairs if len(own.steps)], new_steps
        counts = group.gather_numbers([*(len(own.steps) for own in batches), new_steps])
        work = [
            (trainer, own if len(own.steps) else self._blank(trainer), group.part(of_role))
            for trainer, own, of_role in zip(trainers, batches, counts.T, strict=False)
            if of_role.any()
        ]
        return work, int(counts[:, -1].sum())

    def _blank(self, trainer: RoleTrainer) -> Batch:
        return blank_batch(self._layout, trainer.policy.spec)
