"""Kaggle's observations and commands, to and from a policy's arrays."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from sparring.games.lux.commands import label_orders, read_commands, write_commands
from sparring.games.lux.features import BOARD_LEAF, CHANNELS, FACTS, FACTS_LEAF, REAL, observe
from sparring.games.lux.orders import ACTIONS, CITY_LEAF, give_orders, idle_masks, mark_legal
from sparring.games.lux.position import POSITION, SIZES, WAIT, Array
from sparring.games.lux.resolving import resolve_team
from sparring.games.lux.symmetry import Symmetry, other_symmetries
from sparring.games.lux.updates import read_observation


class Codec:
    """Serves one seat. `decode`, `resolve` and `label` are about the observation that was encoded last."""

    def __init__(self, board: int | None = SIZES[0], sizes: Any = None) -> None:
        """Takes the `game_args`. With a `board` of None, each map gets one that just fits."""
        self._board = board
        self._position = np.zeros(1, POSITION)[0]
        self._team = self._side = 0
        self._masks: dict[str, Array] = {}  # [side, side, values]

    def encode(self, observation: Any) -> tuple[dict[str, Array], dict[str, Array]]:
        width, height = observation["width"], observation["height"]
        side = self._board or max(width, height)
        if max(width, height) > side:
            raise ValueError(f"a map of {width}×{height} does not fit game_args.board={side}")
        self._team, self._side = observation["player"], side
        read_observation(self._position, observation)
        board, facts = np.zeros((side, side, CHANNELS), np.uint8), np.zeros(FACTS, np.uint8)
        observe(self._position, self._team, board, facts)
        self._masks = idle_masks(side)
        mark_legal(self._position, self._team, *self._masks.values())
        masks = {name: mask.reshape(1, side * side, -1) for name, mask in self._masks.items()}
        return {BOARD_LEAF: board[None], FACTS_LEAF: facts[None]}, masks

    def decode(self, actions: dict[str, Array]) -> list[str]:
        grids = tuple(np.reshape(actions[name], (self._side, self._side)) for name in ACTIONS)
        self._position["units"]["order"][:] = WAIT
        give_orders(self._position, self._team, grids, tuple(self._masks.values()))
        return write_commands(self._position, self._team)

    def resolve(self, log_probs: dict[str, Array]) -> list[str]:
        """The likeliest commands that do not get in each other's way, from [cells, values] by leaf name."""
        grids = {name: np.reshape(log_probs[name], mask.shape) for name, mask in self._masks.items()}
        return self.decode(resolve_team(self._position, self._team, grids))

    def label(self, answer: list[str] | None) -> dict[str, Array]:
        """[1, cells] by leaf name: the legal actions that mean these commands, and -1 where there is none."""
        read_commands(self._position, self._team, answer or [], limited=False)
        masks = {name: mask.reshape(-1, mask.shape[2]) for name, mask in self._masks.items()}
        labels = label_orders(self._position, self._team, self._side, masks)
        return {name: each[None] for name, each in labels.items()}

    def symmetries(self, observations: dict[str, Array], masks: dict[str, Array]) -> list[tuple[Any, Any]]:
        """Other views of the position, each with the function that takes its logits back to this one."""
        board = observations[BOARD_LEAF]
        width, height = int(board[0, 0, :, REAL].sum()), int(board[0, :, 0, REAL].sum())
        return [
            ({**observations, BOARD_LEAF: each.view(board)}, partial(self._restore, each))
            for each in other_symmetries(board.shape[1], width, height)
        ]

    def _restore(self, symmetry: Symmetry, logits: dict[str, Array]) -> dict[str, Array]:
        return {name: symmetry.restore(logits[name], name != CITY_LEAF) for name in ACTIONS}
