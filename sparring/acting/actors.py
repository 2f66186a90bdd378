"""Whatever decides for a batch of seats."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.nets.policy import Policy

Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class Decision:
    actions: Arrays  # [S, elements] by leaf name, as sampled.
    log_probs: Array  # [S, H]


class Actor(Protocol):
    def decide(self, observations: Arrays, masks: Arrays) -> Decision:
        """Takes [S, ...] arrays by leaf name."""


class PolicyActor:
    def __init__(self, policy: Policy, seeds: np.random.SeedSequence, greedy: bool = False) -> None:
        self.policy = policy
        self.greedy = greedy
        self._generator = torch.Generator().manual_seed(int(seeds.generate_state(1, np.uint64)[0]))

    @torch.inference_mode()
    def decide(self, observations: Arrays, masks: Arrays) -> Decision:
        features = self.policy(as_tensors(observations))
        actions, log_probs = self.policy.choose(
            features, as_tensors(masks), None if self.greedy else self._generator
        )
        return Decision({name: chosen.numpy() for name, chosen in actions.items()}, log_probs.numpy().T)


class RandomActor:
    """Uniform over the legal values, or over -1 to 1, which spans a bounded Box."""

    def __init__(self, spec: GameSpec, seeds: np.random.SeedSequence) -> None:
        self._leaves = spec.actions
        self._random = np.random.default_rng(seeds)

    def decide(self, observations: Arrays, masks: Arrays) -> Decision:
        seats = len(next(iter(observations.values())))
        actions, log_probs = {}, []
        for leaf in self._leaves:
            if leaf.discrete:
                legal = np.arange(max(leaf.sizes)) < np.array(leaf.sizes)[:, None]
                legal = np.broadcast_to(legal & masks.get(leaf.name, True), (seats, *leaf.mask_shape))
                actions[leaf.name] = np.where(legal, self._random.random(legal.shape), -1).argmax(axis=2)
                log_probs.append(-np.log(legal.sum(axis=2)))
            else:
                actions[leaf.name] = self._random.uniform(-1, 1, (seats, leaf.elements))
                log_probs.append(np.full((seats, 1), -leaf.elements * np.log(2)))
        return Decision(actions, np.concatenate(log_probs, axis=1))


def as_tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
