"""Plain Gymnasium envs as a BatchEnv."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from sparring.data.layout import Array
from sparring.envs.batch_env import BatchEnv
from sparring.envs.spaces import describe, one_by_one, pick, pick_checked
from sparring.errors import InputError


class GymnasiumList(BatchEnv):
    def __init__(self, envs: Sequence[gymnasium.Env[Any, Any]]) -> None:
        super().__init__(describe(envs[0].observation_space, envs[0].action_space), len(envs))
        self._envs = envs
        self._write = self._writer(self.observations)
        self._write_final = self._writer(self.final_observations)

    def reset(self, seeds: np.random.SeedSequence) -> None:
        # 32 bits, since many envs hand the seed on to libraries that take no more.
        for game, seed in enumerate(seeds.generate_state(self.games).tolist()):
            result = self._envs[game].reset(seed=seed)
            if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
                raise InputError("the game's reset must return (observation, info)")
            for leaf in self.spec.observations:
                self.observations[leaf.name][game, 0] = pick_checked(result[0], leaf)

    def step(self, actions: Mapping[str, Array]) -> None:
        leaves, write = self.spec.actions, self._write
        rewards: list[Any] = []
        self.terminated.fill(False)
        self.truncated.fill(False)
        each_action = one_by_one(leaves, [actions[leaf.name][:, 0] for leaf in leaves])
        for game, (env, action) in enumerate(zip(self._envs, each_action, strict=True)):
            result = env.step(action)
            try:
                observation, reward, terminated, truncated, _ = result
            except (TypeError, ValueError):
                raise InputError(
                    "the game's step must return (observation, reward, terminated, truncated, info)"
                ) from None
            rewards.append(reward)
            if terminated or truncated:
                self.terminated[game], self.truncated[game] = terminated, truncated
                if observation is not None:
                    self._write_final(game, observation)  # Before the reset, which may reuse the array.
                if not self.restarts:
                    continue
                observation, _ = env.reset()
            write(game, observation)
        self.over[:] = self.terminated[:, 0] | self.truncated[:, 0]
        try:
            self.rewards[:, 0, 0] = rewards
        except ValueError:  # Some are arrays of one element, as a continuous action's cost often is.
            self.rewards[:, 0, 0] = np.hstack(rewards)

    def scene(self, game: int) -> Any:
        return self._envs[game].render() if self._envs[game].render_mode else None

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _writer(self, arrays: Mapping[str, Array]) -> Callable[[int, Any], None]:
        targets = [(leaf, arrays[leaf.name][:, 0]) for leaf in self.spec.observations]

        def write_nested(game: int, observation: Any) -> None:
            for leaf, array in targets:
                array[game] = pick(observation, leaf)

        first_leaf, first_array = targets[0]
        return write_nested if first_leaf.path else first_array.__setitem__
