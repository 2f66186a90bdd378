"""A Gymnasium vector env, in any of its autoreset modes, as a BatchEnv."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from sparring.data.layout import Array
from sparring.data.spaces import describe, nest, pick
from sparring.envs.batch_env import BatchEnv
from sparring.envs.infos import columns_in
from sparring.envs.masks import MASK, can_be_masked, observes_mask


class GymnasiumVector(BatchEnv):
    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(describe(env.single_observation_space, env.single_action_space), env.num_envs)
        self._env = env
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._left = np.zeros(self.games, bool)  # Games that ended while `restarts` was off.
        if self._mode is AutoresetMode.NEXT_STEP:
            self.final_observations = self.observations

    def reset(self, seeds: np.random.SeedSequence) -> None:
        # Env i gets seed + i, which must fit a signed 32-bit integer.
        observations, _ = self._env.reset(seed=int(seeds.generate_state(1)[0]) % (2**31 - self.games))
        self._write(self.observations, observations)
        self.acting.fill(True)
        self._left.fill(False)

    def step(self, actions: Mapping[str, Array]) -> None:
        batched = nest(self.spec.actions, [actions[leaf.name][:, 0] for leaf in self.spec.actions])
        observations, rewards, terminated, truncated, info = self._env.step(batched)
        self._write(self.observations, observations)
        self.rewards[:, 0, 0], self.terminated[:, 0], self.truncated[:, 0] = rewards, terminated, truncated
        ended = np.logical_or(self.terminated[:, 0], self.truncated[:, 0], out=self.over)
        if info and ended.any():
            for name, values in columns_in(info, self.games):
                self.info(name)[ended, 0] = values[ended]
        if self._mode is AutoresetMode.NEXT_STEP:
            # The next step only resets these games: nobody decides in it, so it is no transition.
            self.acting[:, 0] = ~ended
        elif self._mode is AutoresetMode.SAME_STEP:
            for game in np.flatnonzero(ended):
                for leaf in self.spec.observations:
                    self.final_observations[leaf.name][game, 0] = pick(info["final_obs"][game], leaf)
        elif ended.any():
            self._write(self.final_observations, observations)
            self._write(self.observations, self._env.reset(options={"reset_mask": ended})[0])
        if not self.restarts:  # The env restarts them all the same, so that is hidden.
            for array in (self.rewards, self.terminated, self.truncated, self.over):
                array[self._left] = 0
            self._left |= self.over
            self.acting[self._left] = False

    def gives_masks(self) -> bool:
        if self.masks:
            return True
        return can_be_masked(self.spec) and (observes_mask(self.spec) or MASK in self._env.reset(seed=0)[1])

    def close(self) -> None:
        self._env.close()

    def _write(self, arrays: Mapping[str, Array], observations: Any) -> None:
        for leaf in self.spec.observations:
            arrays[leaf.name][:, 0] = pick(observations, leaf)
