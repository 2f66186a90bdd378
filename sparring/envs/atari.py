"""Atari games with the standard preprocessing, which ale-py's vector env does natively."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from sparring.data.layout import Array
from sparring.envs.batch_env import BatchEnv
from sparring.envs.gymnasium_vector import GymnasiumVector

_TAKEN_FROM_ID = ("game", "repeat_action_probability", "full_action_space", "max_num_frames_per_episode")
_SCREEN: dict[str, Any] = {"img_height": 210, "img_width": 160, "grayscale": False, "stack_num": 1}
_CONSOLE_FRAMES_PER_S = 60


def is_atari(spec: EnvSpec) -> bool:
    return spec.entry_point == "ale_py.env:AtariEnv"


def make_atari(spec: EnvSpec, games: int, watching: bool, /, **arguments: Any) -> BatchEnv:
    """84x84 grey frames, skip 4 with max-pooling, 4 stacked, up to 30 no-ops, whole games as episodes."""
    from ale_py.vector_env import AtariVectorEnv

    options: dict[str, Any] = {key: spec.kwargs[key] for key in _TAKEN_FROM_ID if key in spec.kwargs}
    # Returns are reported as the game's score; `reward.clip` clips for training alone.
    options.update({"num_envs": games, "num_threads": 1, "reward_clipping": False, **arguments})
    if not watching:
        return GymnasiumVector(AtariVectorEnv(**options))
    env = _Watched(AtariVectorEnv(**options), AtariVectorEnv(**{**options, **_SCREEN}))
    env.frames_per_s = _CONSOLE_FRAMES_PER_S / options.get("frameskip", 4)
    return env


class _Watched(GymnasiumVector):
    """The vector env cannot render, so a twin with the same seeds and actions observes the whole screen."""

    frames_per_s: float

    def __init__(self, env: Any, twin: Any) -> None:
        super().__init__(env)
        self._twin = GymnasiumVector(twin)
        self._newest = self._twin.observations["observation"][:, 0, -1]
        self._screens = self._newest.copy()

    def reset(self, seeds: np.random.SeedSequence) -> None:
        super().reset(seeds)
        self._twin.reset(seeds)
        self._screens[:] = self._newest

    def step(self, actions: Mapping[str, Array]) -> None:
        self._twin.step(actions)
        self._screens[~self._left] = self._newest[~self._left]
        super().step(actions)

    def scene(self, game: int) -> Any:
        return self._screens[game].copy()

    def close(self) -> None:
        super().close()
        self._twin.close()
