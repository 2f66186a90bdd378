"""Hungry Geese for search. A state is a POSITION, which holds only what every player can see."""

from typing import Any

import numpy as np

from sparring.games.geese.features import (
    ACTION_LEAF,
    ACTIONS,
    CELLS,
    CHANNELS,
    FACTS,
    FACTS_LEAF,
    FOOD,
    GEESE,
    SURVEY,
    WINDOW_LEAF,
    Array,
    observe,
    window_cells,
    window_shape,
)
from sparring.games.geese.moves import LEDGER, has_ended, look_ahead


class GeeseSimulator:
    def __init__(self, view: str, observe: Any = observe, look_ahead: Any = look_ahead) -> None:
        """An export runs those two functions as plain Python. Sparring passes them compiled."""
        self._observe, self._look_ahead = observe, look_ahead
        self._shape, self._cells = window_shape(view), window_cells(view)
        self._surveys = np.zeros(1, SURVEY)

    def states(self, env: Any, games: Array) -> Array:
        return env.positions[games]

    def observe(self, states: Array) -> tuple[Array, dict[str, Array], dict[str, Array]]:
        alive = states["lengths"] > 0
        acting = alive & ~has_ended(alive.sum(1), states["step"])[:, None]
        return (acting, *self.look(states)[:2])

    def look(self, states: Array) -> tuple[dict[str, Array], dict[str, Array], Array]:
        """Observations, masks, and [B, geese, actions] the direction that each action stands for."""
        seats = (len(states), GEESE)
        windows, facts = (
            np.zeros((*seats, self._cells.shape[-1] * CHANNELS), np.uint8),
            np.zeros(seats, FACTS),
        )
        masks, directions = np.ones((*seats, len(ACTIONS)), bool), np.zeros((*seats, len(ACTIONS)), np.int64)
        self._observe(states, self._surveys, self._cells, windows, facts, masks, directions)
        observations = {
            FACTS_LEAF: facts.view(np.uint8).reshape(*seats, -1),
            WINDOW_LEAF: windows.reshape(*seats, *self._shape),
        }
        return observations, {ACTION_LEAF: masks[:, :, None]}, directions

    def step(self, states: Array, actions: Array, random: np.random.Generator) -> tuple[Array, ...]:
        states, ledgers = states.copy(), np.zeros(len(states), LEDGER)
        rewards, ended = np.zeros((*actions.shape, 1)), np.zeros(actions.shape, bool)
        self._look_ahead(states, ledgers, self._surveys, actions.astype(np.int64, order="C"), rewards, ended)
        food = states["food"]
        by_chance = (food < 0).any(1)
        for item in range(FOOD):
            games = np.flatnonzero(food[:, item] < 0)
            empty = (ledgers["crowd"][games] == 0) & (food[games, :, None] != np.arange(CELLS)).all(1)
            food[games, item] = np.where(empty.any(1), (random.random(empty.shape) + empty).argmax(1), -1)
        return states, rewards, ended | (states["lengths"] == 0), by_chance
