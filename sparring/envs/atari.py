"""Atari games with the standard preprocessing, which ale-py's vector env does natively."""

from collections.abc import Mapping
from typing import Any

from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

_TAKEN_FROM_ID = ("game", "repeat_action_probability", "full_action_space", "max_num_frames_per_episode")


def is_atari(spec: EnvSpec) -> bool:
    return spec.entry_point == "ale_py.env:AtariEnv"


def make_atari(spec: EnvSpec, games: int, arguments: Mapping[str, Any]) -> VectorEnv[Any, Any, Any]:
    """84x84 grey frames, skip 4 with max-pooling, 4 stacked, up to 30 no-ops, whole games as episodes."""
    from ale_py.vector_env import AtariVectorEnv

    options = {key: spec.kwargs[key] for key in _TAKEN_FROM_ID if key in spec.kwargs}
    # Returns are reported as the game's score; `reward.clip` clips for training alone.
    options |= {"num_threads": 1, "reward_clipping": False, **arguments}
    return AtariVectorEnv(num_envs=games, **options)
