"""A policy that searches."""

import time

import numpy as np
import torch

from sparring.acting.actors import Explanation, PolicyActor, as_tensors
from sparring.acting.search.judge import Judge
from sparring.acting.search.planner import Planner
from sparring.acting.search.settings import Search, SearchRules
from sparring.data.layout import Array
from sparring.data.turn import Arrays, Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.foresight import Simulator, Symmetries
from sparring.errors import InputError


class SearchActor(PolicyActor):
    """Takes the action that its search has tried most. The policy stands in for every seat in the search."""

    def __init__(
        self,
        plain: PolicyActor,
        env: BatchEnv,
        simulator: Simulator,
        symmetries: Symmetries | None,
        search: Search,
        rules: SearchRules,
        seeds: np.random.SeedSequence,
    ) -> None:
        super().__init__(plain.policies, seeds, True, plain.temperature)
        (self._policy,) = plain.policies.values()
        self._env, self._simulator, self._leaf = env, simulator, rules.leaf
        judge = Judge(simulator, self._network, symmetries, rules)
        self.planner = Planner(judge, search, np.random.default_rng(seeds))

    def decide(self, turn: Turn) -> Decision:
        return self.explain(turn).decision

    def explain(self, turn: Turn) -> Explanation:
        """The probabilities are shares of the simulations."""
        games, seats = np.divmod(turn.seats, self._env.spec.seats)
        states = self._simulator.states(self._env, games)
        if turn.first.any():
            self._check_simulator(states, seats, turn)
        shares, values = self.planner.plan(states, seats, time.perf_counter())
        decision = Decision({self._leaf: shares.argmax(1)[:, None]}, masks=turn.masks)
        return Explanation(decision, values, {self._leaf: shares[:, None]})

    def _check_simulator(self, states: Array, seats: Array, turn: Turn) -> None:
        acting, observations, masks = self._simulator.observe(states)
        shown = {"acting": acting, **observations, **masks}
        for name, real in {"acting": np.ones(len(seats), bool), **turn.observations, **turn.masks}.items():
            own = shown[name][np.arange(len(seats)), seats] if name in shown else np.empty(0)
            if (own.shape, own.dtype) != (real.shape, real.dtype) or not np.allclose(own, real):
                raise InputError(f"the simulator's {name} differs from the env's in shape, type or values")

    @torch.inference_mode()
    def _network(self, observations: Arrays) -> tuple[Arrays, Array]:
        features, _ = self._policy(as_tensors(observations))
        logits = self._policy.heads(features, 1)[self._leaf].permute(2, 0, 1).numpy()
        value = self._policy.value
        return {self._leaf: logits}, value.in_reward_units(value(features.shared)).T.numpy()
