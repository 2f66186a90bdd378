"""The actors that every game has: a policy, and random play."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from sparring.data.labels import draw_labels, draw_uniformly, filled_slots
from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.data.turn import Arrays, Decision, Turn
from sparring.nets.action_heads import Features
from sparring.nets.heads import CategoricalHead
from sparring.nets.policy import Policy
from sparring.nets.roles import Policies

_LEAST_LOG_PROB = -6e4


@dataclass(frozen=True)
class Explanation:
    decision: Decision
    values: Array  # [S]
    # [S, elements, values] by name of each discrete leaf, given the button drawn. Those of a label that the
    # button does not use ignore the env's mask.
    probabilities: Arrays


class PolicyActor:
    """`states` is [seats, state width], by a Turn's seat number. It grows to the highest seat met."""

    def __init__(
        self, policies: Policies, seeds: np.random.SeedSequence, greedy: bool = False, temperature: float = 1
    ) -> None:
        self.policies = policies
        self.greedy, self.temperature = greedy, temperature
        settings = next(iter(policies.values())).settings
        self.states = np.zeros((1, settings.state_width), np.float32)
        self._heeds_masks = settings.masks
        self.roles = {
            role: policy.spec if settings.masks else _independent(policy.spec)
            for role, policy in policies.items()
        }
        self._generator = torch.Generator().manual_seed(int(seeds.generate_state(1, np.uint64)[0]))

    @torch.inference_mode()
    def decide(self, turn: Turn) -> Decision:
        return self._decide(turn)[0]

    @torch.inference_mode()
    def explain(self, turn: Turn) -> Explanation:
        """Decides, and says why."""
        decision, features, odds = self._decide(turn)
        role, probabilities = self.roles[turn.role], {}
        for leaf in (leaf for leaf in role.actions if leaf.discrete):
            legal = decision.masks.get(leaf.name)
            if legal is not None and leaf.name in decision.used:
                unmasked = filled_slots(role, leaf, turn.observations) if leaf.points_at else True
                legal = np.where(decision.used[leaf.name][:, None, None], legal, unmasked)
            log_probs = CategoricalHead.log_probs(odds[leaf.name], _tensor(legal))
            probabilities[leaf.name] = log_probs.exp().permute(2, 0, 1).numpy()
        return Explanation(decision, self._values(self.policies[turn.role], features), probabilities)

    @torch.inference_mode()
    def values(self, turn: Turn) -> Array:
        """[S]. Like a decision, it moves the states on."""
        policy = self.policies[turn.role]
        return self._values(policy, self._think(policy, turn)[0])

    @torch.inference_mode()
    def advise(self, turn: Turn) -> Arrays:
        """Its odds, for `Decision.advice`. This too moves the states on."""
        policy, advice = self.policies[turn.role], {}
        odds = self._odds(policy, self._think(policy, turn)[0])
        for leaf in policy.spec.actions:
            own = odds[leaf.name]
            if leaf.discrete:  # They are stored in 16 bits, which are finest near 0.
                legal = turn.masks.get(leaf.name) if not leaf.mask_by_button else None
                own = CategoricalHead.log_probs(own, _tensor(legal)).clamp_(min=_LEAST_LOG_PROB)
            else:
                own = torch.stack([own[:, :1].expand_as(own[:, 1:]), own[:, 1:]], 1)
            advice[leaf.name] = own.permute(2, 0, 1).numpy()
        return advice

    def _decide(self, turn: Turn) -> tuple[Decision, Features, dict[str, Tensor]]:
        policy = self.policies[turn.role]
        features, states = self._think(policy, turn)
        odds, generator = self._odds(policy, features), None if self.greedy else self._generator

        def draw(leaf: Leaf, legal: Array | None) -> tuple[Array, Array]:
            chosen, log_probs = policy.heads.named[leaf.name].choose(
                odds[leaf.name], _tensor(legal), generator
            )
            return chosen.numpy().T, log_probs.numpy().T

        offered = turn.masks if self._heeds_masks else {}
        decision = draw_labels(self.roles[turn.role], turn.observations, offered, draw, self._heeds_masks)
        return decision if states is None else replace(decision, states=states), features, odds

    def _odds(self, policy: Policy, features: Features) -> dict[str, Tensor]:
        odds: dict[str, Tensor] = policy.heads(features, self.temperature)
        return odds

    def _values(self, policy: Policy, features: Features) -> Array:
        return policy.value.mean(features.shared).numpy()

    def _think(self, policy: Policy, turn: Turn) -> tuple[Features, Array | None]:
        """The features, and the states that they came from."""
        if not policy.core:
            return policy(as_tensors(turn.observations))[0], None
        if (missing := turn.seats.max() + 1 - len(self.states)) > 0:
            self.states = np.pad(self.states, ((0, missing), (0, 0)))
        states = self.states[turn.seats]
        states[turn.first] = 0
        features, following = policy(as_tensors(turn.observations), torch.from_numpy(states))
        # One NaN from the env must not spoil the rest of the episode.
        self.states[turn.seats] = following.nan_to_num_(0, 0, 0).numpy()
        return features, states


@dataclass
class Student:
    """A teacher follows its every decision, so that one with a memory remembers the whole episode."""

    actor: PolicyActor
    teacher: PolicyActor | None = None

    def decide(self, turn: Turn) -> Decision:
        decision = self.actor.decide(turn)
        return replace(decision, advice=self.teacher.advise(turn)) if self.teacher else decision


class RandomActor:
    def __init__(self, spec: GameSpec, seeds: np.random.SeedSequence) -> None:
        self._roles = spec.by_role()
        self._random = np.random.default_rng(seeds)

    def decide(self, turn: Turn) -> Decision:
        return draw_uniformly(self._roles[turn.role], turn.observations, turn.masks, self._random)


def as_tensors(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _tensor(array: Array | None) -> Tensor | None:
    return None if array is None else torch.from_numpy(array)


def _independent(role: GameSpec) -> GameSpec:
    """With no leaf a label of a button, so that all always count."""
    actions = tuple(leaf.model_copy(update={"button": None}) for leaf in role.actions)
    return role.model_copy(update={"actions": actions})
