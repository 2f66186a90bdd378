"""The workloads' games as batches of envs, stepped by the peers and by the limit alike.

Every peer gets the fastest form of each game, so the table compares trainers and not wrappers.
All have the same release of Gymnasium, since its games cost more in some releases than in others.
"""

from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleVectorEnv
from numpy.typing import NDArray

Array = NDArray[Any]
Transition = tuple[Array, Array, Array, Array]  # observations, rewards, terminated, truncated


class Envs(Protocol):
    """Envs that step together and start their next episodes by themselves."""

    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]

    def __init__(self, count: int) -> None: ...

    def reset(self) -> Array: ...

    def step(self, actions: Array) -> Transition: ...


class VectorCartPoles:
    """Gymnasium's NumPy CartPole, which steps the whole batch at once."""

    def __init__(self, count: int) -> None:
        self._envs = CartPoleVectorEnv(count)
        self.observation_space = self._envs.single_observation_space
        self.action_space = self._envs.single_action_space

    def reset(self) -> Array:
        return np.asarray(self._envs.reset()[0], np.float32)

    def step(self, actions: Array) -> Transition:
        observations, rewards, terminated, truncated, _ = self._envs.step(actions)
        return np.asarray(observations, np.float32), rewards, terminated, truncated


class PythonCartPoles:
    """Plain `gymnasium.make` objects, wrappers included, in a loop leaner than `SyncVectorEnv`."""

    def __init__(self, count: int) -> None:
        self._envs = [gymnasium.make("CartPole-v1") for _ in range(count)]
        self.observation_space = self._envs[0].observation_space
        self.action_space = self._envs[0].action_space

    def reset(self) -> Array:
        return np.array([env.reset()[0] for env in self._envs])

    def step(self, actions: Array) -> Transition:
        rows = []  # Actions stay NumPy integers, which `Discrete.contains` checks more quickly than `int`.
        for env, action in zip(self._envs, actions, strict=True):
            observation, reward, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                observation, _ = env.reset()
            rows.append((observation, reward, terminated, truncated))
        observations, rewards, terminations, truncations = map(np.array, zip(*rows, strict=True))
        return observations, rewards.astype(np.float32), terminations, truncations


class Pongs:
    """ALE/Pong-v5 with the usual preprocessing, in ale-py's C++ vector env."""

    def __init__(self, count: int, threads: int = 1) -> None:
        # `AtariVectorEnv` is a thin shell around this class.
        from ale_py import roms
        from ale_py._ale_py import ALEVectorInterface  # type: ignore[import-not-found]

        self._emulators = ALEVectorInterface(
            rom_path=roms.get_rom_path("pong"),
            num_envs=count,
            num_threads=threads,
            frame_skip=4,
            stack_num=4,
            img_height=84,
            img_width=84,
            repeat_action_probability=0.25,
            autoreset_mode="SameStep",
        )
        self._count = count
        self.observation_space: gymnasium.Space[Any] = gymnasium.spaces.Box(0, 255, (4, 84, 84), np.uint8)
        self.action_space: gymnasium.Space[Any] = gymnasium.spaces.Discrete(6)

    def reset(self) -> Array:
        random_seeds = [-1] * self._count
        return np.asarray(self._emulators.reset(list(range(self._count)), random_seeds)[0])

    def step(self, actions: Array) -> Transition:
        paddle_strengths = [1.0] * self._count
        self._emulators.send(actions.tolist(), paddle_strengths)
        observations, rewards, terminated, truncated, _ = self._emulators.recv()
        return observations, rewards.astype(np.float32), terminated, truncated
