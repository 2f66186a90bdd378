"""Between Kaggle and a policy. An export has this source, after that of the modules which it imports."""

from typing import Any

import numpy as np

from sparring.games.geese.features import ACTION_LEAF, DIRECTIONS, FOOD, NEIGHBOURS, POSITION, Array
from sparring.games.geese.simulator import GeeseSimulator
from sparring.games.geese.symmetry import mirrored_views


class Codec:
    """For one seat of one episode."""

    symmetries = staticmethod(mirrored_views)

    def __init__(self, view: str = "diamond") -> None:
        self._simulator = GeeseSimulator(view)
        self._positions = np.zeros(1, POSITION)
        self._positions["heading"] = -1
        self._directions = np.arange(4)

    def encode(self, observation: dict[str, Any]) -> tuple[dict[str, Array], dict[str, Array]]:
        """Observations and masks by leaf name, as a batch of one."""
        self._follow(observation)
        observations, masks, directions = self._simulator.look(self._positions)
        seat = observation["index"]
        self._directions = directions[0, seat]
        own = {name: seen[:, seat] for name, seen in observations.items()}
        return own, {ACTION_LEAF: masks[ACTION_LEAF][:, seat]}

    def decode(self, actions: dict[str, Array]) -> str:
        return DIRECTIONS[int(self._directions[actions[ACTION_LEAF][0, 0]])]

    def simulator(self) -> GeeseSimulator:
        return self._simulator

    def state(self) -> Array:
        """The simulator's [1] state for the observation that was encoded last."""
        return self._positions.copy()

    def _follow(self, observation: dict[str, Any]) -> None:
        position = self._positions[0]
        for goose, cells in enumerate(observation["geese"]):
            if observation["step"] == 0:
                position["heading"][goose] = -1
            elif cells:
                # A goose of one cell has no neck to tell where it came from.
                before = cells[1] if len(cells) > 1 else position["geese"][goose, 0]
                for direction in np.flatnonzero(NEIGHBOURS[before] == cells[0]):
                    position["heading"][goose] = direction
            position["lengths"][goose] = len(cells)
            position["geese"][goose, : len(cells)] = cells
        position["food"] = [*observation["food"], -1, -1][:FOOD]
        position["step"] = observation["step"]
