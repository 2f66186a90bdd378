"""CartPole whose rewards carry heavy-tailed noise of mean 0."""

from typing import Any

import gymnasium


def make(noise: float = 3.0) -> gymnasium.Env[Any, Any]:
    env = gymnasium.make("CartPole-v1")
    return gymnasium.wrappers.TransformReward(
        env, lambda reward: float(reward) + noise * env.np_random.standard_t(2.5)
    )
