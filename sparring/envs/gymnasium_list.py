"""Plain Gymnasium envs as a BatchEnv."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from sparring.data.layout import Array
from sparring.data.spaces import describe
from sparring.envs.env_list import EnvList
from sparring.envs.masks import MASK, can_be_masked, with_masks
from sparring.errors import InputError


class GymnasiumList(EnvList):
    def __init__(self, envs: Sequence[gymnasium.Env[Any, Any]]) -> None:
        spec = describe(envs[0].observation_space, envs[0].action_space)
        super().__init__(
            with_masks(spec, in_info=can_be_masked(spec) and MASK in _reset(envs[0], 0)[1]), envs
        )

    def step(self, actions: Mapping[str, Array]) -> None:
        writer, each_action, masked = self._writers[0], self._actions_of(0, actions), bool(self.masks)
        write, split_reward = writer.write, self._split_reward
        rewards: list[Any] = [0.0] * self.games
        info = None
        self._clear_endings()
        if split_reward:
            self.rewards.fill(0)
        for game, env in self._playing:
            result = env.step(each_action[game])
            try:
                observation, rewards[game], terminated, truncated, info = result
            except TypeError, ValueError:
                raise InputError(
                    "the game's step must return (observation, reward, terminated, truncated, info)"
                ) from None
            if split_reward:
                self.rewards[game, 0] = split_reward(rewards[game], info)
            if terminated or truncated:
                self.terminated[game], self.truncated[game], self.over[game] = terminated, truncated, True
                if info:
                    self._note(game, 0, info)
                if observation is not None:
                    writer.write_final(game, observation)  # Before the reset, which may reuse the array.
                if not self.restarts:
                    self._leave(game)
                    for name, array in self.observations.items():
                        array[game] = self.final_observations[name][game]
                    continue
                observation, info = env.reset()
            if masked:
                writer.show(game, observation, info)
            else:
                write(game, observation)
        writer.refuse_mask(info)
        if split_reward:
            return
        try:
            self.rewards[:, 0, 0] = rewards
        except ValueError:  # Some are arrays of one element, as a continuous action's cost often is.
            self.rewards[:, 0, 0] = np.hstack(rewards)

    def _space_of(self, seat: int) -> Any:
        return self._envs[0].observation_space

    def _start(self, game: int, seed: int | None) -> None:
        self._writers[0].show(game, *_reset(self._envs[game], seed))
        self.acting[game] = True


def _reset(env: gymnasium.Env[Any, Any], seed: int | None) -> tuple[Any, dict[str, Any]]:
    result = env.reset(seed=seed)
    if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
        raise InputError("the game's reset must return (observation, info)")
    return result
