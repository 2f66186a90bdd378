"""How well a policy foresees recorded play."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from sparring.config.schema import Config
from sparring.data.batch import Batch
from sparring.data.layout import Array, mask_column
from sparring.episodes.library import Library, Place
from sparring.episodes.window import as_batch
from sparring.training.imitation import imitation_loss
from sparring.training.role import RoleTrainer

_MOST_STEPS = 50_000  # Of each role.


class Exam:
    """On the held-out episodes, or if there are none, on those for training."""

    def __init__(self, config: Config, library: Library) -> None:
        self._config, self._library = config, library
        self.is_held_out = any(library.held_out.values())
        self._places = library.held_out if self.is_held_out else library.training

    @torch.no_grad()
    def sit(self, trainers: Mapping[str, RoleTrainer]) -> dict[str, float | None]:
        """The loss of a step, and the share of the labels that are the policy's likeliest action."""
        sums = Counter[str]()
        loss_sum = 0.0
        for role, trainer in trainers.items():
            for batch in self._batches(role, self._places[role]):
                steps, policy = trainer.to_device(batch, 0), trainer.policy
                loss, odds = imitation_loss(policy, steps, self._config.rollout.temperature)
                loss_sum, sums["steps"] = (
                    loss_sum + loss.item() * len(batch.steps),
                    sums["steps"] + len(batch.steps),
                )
                for name in (leaf.name for leaf in policy.spec.actions if leaf.discrete):
                    guesses, _ = policy.heads.named[name].choose(odds[name], steps.masks.get(name), None)
                    _mark(sums, guesses.T.cpu().numpy(), batch.steps[name])
        return {"loss": loss_sum / sums["steps"], "accuracy": _accuracy(sums)}

    def baseline(self) -> float | None:
        """The accuracy of always taking the legal action that is the most common in training."""
        sums = Counter[str]()
        for role, spec in self._library.roles.items():
            leaves = [leaf for leaf in spec.actions if leaf.discrete]
            counts = {leaf.name: np.zeros(max(leaf.sizes)) for leaf in leaves}
            for batch in self._batches(role, self._library.training[role]):
                for name, own in counts.items():
                    own += np.bincount(batch.steps[name].ravel() + 1, minlength=len(own) + 1)[1:]
            for batch in self._batches(role, self._places[role]):
                for leaf in leaves:
                    legal = batch.steps[mask_column(leaf)] if leaf.restricted else True
                    _mark(sums, np.where(legal, counts[leaf.name], -1).argmax(-1), batch.steps[leaf.name])
        return _accuracy(sums)

    def _batches(self, role: str, places: Sequence[Place]) -> Iterator[Batch]:
        layout, steps = self._library.layouts[role], 0
        for place in places:
            if steps >= _MOST_STEPS:
                return
            steps += len(rows := self._library.rows(role, place))
            size = len(rows) if layout.state_width else self._config.imitation.batch
            for start in range(0, len(rows), size):
                yield as_batch(layout, [rows[start : start + size]])


def _mark(sums: Counter[str], guesses: Array, labels: Array) -> None:
    sums.update(right=int((guesses == labels).sum()), labels=int((labels >= 0).sum()))


def _accuracy(sums: Counter[str]) -> float | None:
    return sums["right"] / sums["labels"] if sums["labels"] else None
