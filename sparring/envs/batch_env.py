"""The one interface through which Sparring plays any game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.data.structure import check_structure

MAX_INFOS, _MAX_INFO_NAME = 64, 100


class BatchEnv(ABC):
    """N games of P seats. `reset` and `step` fill these arrays in place; they start with [N, P] or [N].

    A game that is over starts again by itself, in the same step or in a later one. A leaf of one role means
    nothing at the seats of another.

    Attributes:
        observations: by leaf name, what each acting seat sees now.
        masks: by name of each masked action leaf, [N, P, elements, values] true where legal. With
            `mask_by_button` it is [N, P, buttons, elements, values], and may be empty for a button that is
            illegal or does not use the leaf.
        acting: whether the seat decides now. The actions of other seats are ignored.
        rewards: [N, P, reward terms] earned in the last step, also by seats that did not act in it.
        terminated, truncated: whether the seat's part ended in the last step.
        final_observations: what a truncated seat saw last. Meaningless for the other seats.
        over: [N] whether the game's episode ended in the last step. All its seats have ended by then.
        crashed: [N] of a game that is over: it broke off, with no ending for any seat and no result.
        ranks: of a game that is over: lower is better, and equal is a draw. NaN lets the returns decide.
        restarts: set to False, it leaves a game as it ended, so that a replay can show that.
        stagger_phases: [N] each game's place among those of its AI server, rising from 0 to below 1.
    """

    def __init__(self, spec: GameSpec, games: int) -> None:
        check_structure(spec)
        seats = (games, spec.seats)
        self.spec = spec
        self.games = games
        self.observations = {
            leaf.name: np.zeros(seats + leaf.shape, leaf.dtype) for leaf in spec.observations
        }
        self.final_observations = {name: np.zeros_like(array) for name, array in self.observations.items()}
        self.masks = {
            leaf.name: np.ones(seats + leaf.offered_mask_shape, bool) for leaf in spec.actions if leaf.masked
        }
        self.acting = np.ones(seats, bool)
        self.rewards = np.zeros((*seats, len(spec.reward_terms)))
        self.terminated = np.zeros(seats, bool)
        self.truncated = np.zeros(seats, bool)
        self.over = np.zeros(games, bool)
        self.crashed = np.zeros(games, bool)
        self.ranks = np.full(seats, np.nan)
        self.restarts = True
        self.stagger_phases = np.arange(games) / games
        self._infos: dict[str, Array] = {}

    @abstractmethod
    def reset(self, seeds: np.random.SeedSequence) -> None:
        """Starts every game, each on a random stream of its own."""

    @abstractmethod
    def step(self, actions: Mapping[str, Array]) -> None:
        """Takes [N, P, *shape] actions by leaf name, in the game's own values and types."""

    def info(self, name: str) -> Array:
        """[N, P] for a figure of each episode, which gets a chart. Fill a game's row by the time it is over.

        NaN is no value. The first 64 names of up to 100 characters are kept.
        """
        if (array := self._infos.get(name)) is None:
            array = np.full(self.ranks.shape, np.nan)
            if len(self._infos) < MAX_INFOS and len(name) <= _MAX_INFO_NAME and name.isprintable():
                self._infos[name] = array
        return array

    def take_infos(self, games: Array) -> dict[str, Array]:
        """[G, P] of games that are over, whose rows are then empty again."""
        taken = {name: array[games] for name, array in self._infos.items()}
        for array in self._infos.values():
            array[games] = np.nan
        return taken

    def stagger(self) -> None:
        """Called after `reset` when training. Long episodes of like length should start at different times.

        Otherwise every batch comes from one phase of the game, and the policy forgets the others in turn.
        """
        return

    def retire(self, games: Array) -> None:
        """Called between steps on games that are no longer needed. A slow env stops them until `reset`."""
        return

    def scene(self, game: int) -> Any:
        """For replays: an RGB array, text, JSON values for the Game's `drawing`, or None."""
        return None

    def action_names(self, leaf: str, seat: int) -> Mapping[int, str]:
        """For replays: what each index of a discrete action now means at a Turn's seat, in order."""
        return {}

    def close(self) -> None:
        return

    def _clear_endings(self) -> None:
        self.terminated.fill(False)
        self.truncated.fill(False)
        self.over.fill(False)
