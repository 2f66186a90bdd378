"""Hungry Geese as a BatchEnv."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring import Array, BatchEnv
from sparring.games.geese import features
from sparring.games.geese.compiled import observe
from sparring.games.geese.features import ACTION_LEAF, FACTS_LEAF, GEESE, WINDOW_LEAF
from sparring.games.geese.moves import LEDGER
from sparring.games.geese.rules import advance
from sparring.games.geese.spec import describe


class Geese(BatchEnv):
    """Actions are relative to each goose's own frame; directions are 0 to 3 for north, east, south and west.

    Attributes:
        positions: [N] POSITION.
        heading: [N, geese] the direction of the last move, or -1 before the first.
        directions: [N, geese, actions] the direction that each action now stands for.
        facts: [N, geese] FACTS: that observation, with its parts named.
    """

    def __init__(self, games: int, view: str = "diamond", **unknown: Any) -> None:
        super().__init__(describe(view, **unknown), games)
        self.positions = np.zeros(games, features.POSITION)
        self.heading = self.positions["heading"]
        self.directions = np.zeros((games, GEESE, len(features.ACTIONS)), np.int64)
        self.facts = self.observations[FACTS_LEAF].view(features.FACTS)[..., 0]
        self._ledgers = np.zeros(games, LEDGER)
        self._surveys = np.zeros(1, features.SURVEY)
        self._cells = features.window_cells(view)
        self._seats = np.arange(games * GEESE).reshape(games, GEESE)

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self._ledgers["stream"][:, 0] = seeds.generate_state(self.games, np.uint64)
        self._ledgers["ended"] = True
        self._advance(np.zeros_like(self._seats), restarts=True)

    def step(self, actions: Mapping[str, Array]) -> None:
        # Seats that do not act may hold anything.
        self._advance(self.to_directions(self._seats, actions[ACTION_LEAF] & 3), self.restarts)

    def to_directions(self, seats: Array, actions: Array) -> Array:
        """Where each action would take its seat, which is numbered as in a Turn."""
        return np.asarray(self.directions.take(seats * len(features.ACTIONS) + actions))

    def to_actions(self, seats: Array, directions: Array) -> Array:
        """The action that takes each seat in its direction."""
        offered = self.directions.reshape(-1, len(features.ACTIONS))[seats]
        return np.asarray((offered == np.asarray(directions)[..., None]).argmax(-1))

    def action_names(self, leaf: str, seat: int) -> dict[int, str]:
        actions = self.directions[divmod(seat, GEESE)].argsort().tolist()
        return dict(zip(actions, map(str.lower, features.DIRECTIONS), strict=True))

    def scene(self, game: int) -> dict[str, Any]:
        position = self.positions[game]
        bodies = zip(position["geese"], position["lengths"], strict=True)
        return {
            "step": int(position["step"]),
            "geese": [cells[:length].tolist() for cells, length in bodies],
            "food": [cell for cell in position["food"].tolist() if cell >= 0],
        }

    def _advance(self, moves: Array, restarts: bool) -> None:
        for array in (self.rewards, self.terminated, self.over, self.observations[FACTS_LEAF]):
            array.fill(0)
        advance(
            self.positions,
            self._ledgers,
            moves,
            restarts,
            self.rewards,
            self.terminated,
            self.over,
            self.ranks,
        )
        self.acting[:] = self._ledgers["playing"]
        windows = self.observations[WINDOW_LEAF].reshape(self.games, GEESE, -1)
        masks = self.masks[ACTION_LEAF].reshape(self.games, GEESE, -1)
        observe(self.positions, self._surveys, self._cells, windows, self.facts, masks, self.directions)
