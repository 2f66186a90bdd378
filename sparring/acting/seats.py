"""A BatchEnv's arrays with games and seats on one axis, which is how actors and unrolls see them."""

import numpy as np

from sparring.data.layout import Array
from sparring.data.turn import Arrays, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.masks import check_masks


class Seats:
    """Views of the env's own memory, [S, ...] with S = games * seats."""

    def __init__(self, env: BatchEnv) -> None:
        def flat(array: Array) -> Array:
            return array.reshape(-1, *array.shape[2:])

        def by_role(arrays: Arrays) -> dict[str, dict[str, Array]]:
            return {
                role: {
                    leaf.name: flat(arrays[leaf.name])
                    for leaf in part.observations + part.actions
                    if leaf.name in arrays
                }
                for role, part in self._specs.items()
            }

        self.count = env.games * env.spec.seats
        self._specs = env.spec.by_role()
        self.roles = list(self._specs)
        self.role_numbers = np.tile([self.roles.index(role) for role in env.spec.seat_roles], env.games)
        self._observations, self._masks = by_role(env.observations), by_role(env.masks)
        self.final_observations = by_role(env.final_observations)
        self.acting = flat(env.acting)
        self.rewards = flat(env.rewards)
        self.terminated = flat(env.terminated)
        self.truncated = flat(env.truncated)

    def turn(self, role: str, seats: Array, first: Array) -> Turn:
        """For `seats` in rising order."""

        def pick(arrays: Arrays) -> Arrays:
            if len(seats) == self.count:
                return arrays
            return {name: array.take(seats, axis=0) for name, array in arrays.items()}

        check_masks(self._specs[role], masks := pick(self._masks[role]))
        return Turn(role, seats, first, pick(self._observations[role]), masks)
