"""The one trainer: a batch in, a new version out."""

import logging
import math
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from sparring.config.schema import Config
from sparring.data.batch import Batch, blank_batch
from sparring.data.layout import Array, Layout
from sparring.data.model_file import Header, ModelFile
from sparring.data.spec import GameSpec
from sparring.episodes.library import Library
from sparring.episodes.window import Window
from sparring.nets import devices
from sparring.nets.hardware import choose_device
from sparring.nets.roles import arrays_of, join_roles
from sparring.rl.part import WHOLE, Part
from sparring.training.group import Group
from sparring.training.head_start import start_from
from sparring.training.role import RoleTrainer
from sparring.training.transfers import Download, transfers_for

log = logging.getLogger(__name__)
# Parsing a file takes far longer than training on it once.
_REUSE_OF_EPISODES = 16
# Once they have settled, statistics and figures need not be taken from every batch.
_SETTLED_AFTER = 16
_THEN_EVERY = 8


class Trainer:
    def __init__(
        self, config: Config, spec: GameSpec, checkpoint: ModelFile | None = None, local_rank: int = 0
    ) -> None:
        """Given a mere policy as its `checkpoint`, it starts a new run from the tensors that fit."""
        self._config, self._spec = config, spec
        self._layout = Layout.of(config, spec)
        self.device = choose_device(config.learner.device, local_rank)
        self._transfers = transfers_for(self.device)
        self.roles = {
            role: RoleTrainer(config, part, self.device, self._transfers)
            for role, part in spec.by_role().items()
        }
        self._verdict: Download | None = None
        self.version = self.steps_trained = 0
        self._group: Group | None = None
        self.remark = ""  # For the user.
        if checkpoint and checkpoint.is_checkpoint():
            self.load(checkpoint)
        else:
            self._start(checkpoint)

    def imitate_beside_play(self, seeds: Sequence[int]) -> None:
        """Adds the loss on `imitation.episodes`. Each learner needs seeds of its own."""
        # All read the files in one order, so that none waits for another's parsing.
        library = Library(self._config, self._spec, log.warning, version=self.version)
        random = np.random.default_rng(seeds)
        for role, trainer in self.roles.items():
            trainer.imitate_beside_play(Window(library, role, random, _REUSE_OF_EPISODES))

    def join(self, group: Group | None) -> None:
        """From now on each batch is this learner's part of one, and all in the group update together."""
        self._group = group
        for trainer in self.roles.values():
            trainer.join(group)

    def update(self, batch: Batch, new_steps: int) -> dict[str, float] | None:
        """Makes one optimiser step. Returns figures (often none), or None if a gradient was not finite.

        A GPU is waited for only when a batch is measured. Otherwise it skips such a gradient by itself, and
        the None comes one call late.

        Args:
            new_steps: how many of the batch's steps are trained on for the first time.
        """
        measure = self.version < _SETTLED_AFTER or self.version % _THEN_EVERY == 0
        work, new_steps = self._divide(batch, new_steps)
        norms = [trainer.differentiate(own, part, self.steps_trained, measure) for trainer, own, part in work]
        # In a group all have the same gradient, so all skip it or none does.
        norm = sum(norms[1:], norms[0])
        skip = ~norm.isfinite() if devices.is_queued(norm) and not measure else None
        if skip is None and not math.isfinite(norm):
            return None
        each = [trainer.step(self.version, skip) for trainer, _, _ in work]
        if skip is not None and self._skipped_before(skip):
            return None
        self.version += 1
        self.steps_trained += new_steps
        return {name: sum(role[name] for role in each) / len(each) for name in each[0]} if measure else {}

    def load(self, checkpoint: ModelFile) -> None:
        for role, trainer in self.roles.items():
            trainer.load_arrays(arrays_of(role, checkpoint.tensors))
        self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained

    def weights(self) -> dict[str, Array]:
        return self.download_weights()()

    def download_weights(self) -> Download:
        by_role = {role: trainer.policy.state_dict() for role, trainer in self.roles.items()}
        return self._transfers.download(join_roles(by_role))

    def checkpoint(self, incarnation: int) -> ModelFile:
        header = Header(
            config=self._config,
            spec=self._spec,
            incarnation=incarnation,
            version=self.version,
            steps_trained=self.steps_trained,
        )
        return ModelFile(header, join_roles({role: trainer.arrays() for role, trainer in self.roles.items()}))

    def _start(self, init: ModelFile | None) -> None:
        for number, trainer in enumerate(self.roles.values()):
            trainer.policy.initialize(self._config.seed + number)
        if init:
            self.remark = start_from(init, {role: trainer.policy for role, trainer in self.roles.items()})
        for trainer in self.roles.values():
            trainer.restart_average()

    def _skipped_before(self, skip: Tensor) -> bool:
        """Waiting for the version before also keeps the host from running further ahead than one."""
        before, self._verdict = self._verdict, self._transfers.download({"skip": skip})
        return before is not None and bool(before()["skip"])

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
