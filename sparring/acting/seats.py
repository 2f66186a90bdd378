"""A BatchEnv's arrays with games and seats on one axis, which is how actors and unrolls see them."""

from sparring.data.layout import Array
from sparring.envs.batch_env import BatchEnv


class Seats:
    """Views of the env's own memory, [S, ...] with S = games * seats."""

    def __init__(self, env: BatchEnv) -> None:
        def flat(array: Array) -> Array:
            return array.reshape(-1, *array.shape[2:])

        self.count = env.games * env.spec.seats
        self.observations = {name: flat(array) for name, array in env.observations.items()}
        self.final_observations = {name: flat(array) for name, array in env.final_observations.items()}
        self.masks = {name: flat(array) for name, array in env.masks.items()}
        self.acting = flat(env.acting)
        self.rewards = flat(env.rewards)
        self.terminated = flat(env.terminated)
        self.truncated = flat(env.truncated)
