"""The actors that every game has: a policy, and random play."""

import numpy as np
import torch

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.data.turn import Arrays, Decision, Turn
from sparring.nets.roles import Policies


class PolicyActor:
    def __init__(self, policies: Policies, seeds: np.random.SeedSequence, greedy: bool = False) -> None:
        self.policies = policies
        self.greedy = greedy
        self._generator = torch.Generator().manual_seed(int(seeds.generate_state(1, np.uint64)[0]))

    @torch.inference_mode()
    def decide(self, turn: Turn) -> Decision:
        policy = self.policies[turn.role]
        actions, log_probs = policy.choose(
            policy(as_tensors(turn.observations)),
            as_tensors(turn.masks),
            None if self.greedy else self._generator,
        )
        return Decision({name: chosen.numpy() for name, chosen in actions.items()}, log_probs.numpy().T)

    @torch.inference_mode()
    def explain(self, turn: Turn) -> tuple[Array, dict[str, Array]]:
        """Values [S], and by name of each discrete action leaf its probabilities [S, elements, values]."""
        policy = self.policies[turn.role]
        features = policy(as_tensors(turn.observations))
        probabilities = policy.probabilities(features, as_tensors(turn.masks))
        return policy.value.mean(features).numpy(), {name: p.numpy() for name, p in probabilities.items()}


class RandomActor:
    """Uniform over the legal values, or over -1 to 1, which spans a bounded Box."""

    def __init__(self, spec: GameSpec, seeds: np.random.SeedSequence) -> None:
        self._roles = spec.by_role()
        self._random = np.random.default_rng(seeds)

    def decide(self, turn: Turn) -> Decision:
        seats = len(turn.seats)
        actions, log_probs = {}, []
        for leaf in self._roles[turn.role].actions:
            if leaf.discrete:
                legal = np.arange(max(leaf.sizes)) < np.array(leaf.sizes)[:, None]
                legal = np.broadcast_to(legal & turn.masks.get(leaf.name, True), (seats, *leaf.mask_shape))
                actions[leaf.name] = np.where(legal, self._random.random(legal.shape), -1).argmax(axis=2)
                log_probs.append(-np.log(legal.sum(axis=2)))
            else:
                actions[leaf.name] = self._random.uniform(-1, 1, (seats, leaf.elements))
                log_probs.append(np.full((seats, 1), -leaf.elements * np.log(2)))
        return Decision(actions, np.concatenate(log_probs, axis=1))


def as_tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
