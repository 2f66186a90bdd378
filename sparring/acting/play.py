"""The one play loop, for training, evaluation and replays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparring.acting.recorder import Recorder
from sparring.acting.seats import Seats
from sparring.data.layout import Array
from sparring.data.turn import Actor, Turn
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv

# The player whose steps are recorded, and who has every seat until others are given some.
HOME = 0


@dataclass(frozen=True)
class Endings:
    """The G games whose episodes ended in one step."""

    games: Array  # [G]
    players: Array  # [G, P]
    terms: Array  # [G, P, reward terms] summed over the episode.
    ranks: Array  # [G, P] as the env gave them.
    lengths: Array  # [G, P] decisions.
    crashed: Array  # [G] bool. The terms of such an episode are NaN.

    @cached_property
    def returns(self) -> Array:
        """[G, P], whatever `reward.weights` says."""
        return np.asarray(self.terms.sum(axis=2))


class Play:
    """Each step asks every player once for each role, whatever the number of games.

    Attributes:
        players: [N, P] each seat's key in `actors`. Change a game's row only when it has just ended.
        lengths: [N, P] decisions in the episodes under way.
    """

    def __init__(self, env: BatchEnv, actors: Mapping[int, Actor], recorder: Recorder | None = None) -> None:
        self._env, self._actors, self._recorder = env, actors, recorder
        self._seats = Seats(env)
        shape = (env.games, env.spec.seats)
        self.players = np.full(shape, HOME, np.int64)
        self.lengths = np.zeros(shape, np.int64)
        self._returns = np.zeros_like(env.rewards)  # [N, P, reward terms]
        self._decoders = {leaf.name: ActionDecoder(leaf) for leaf in env.spec.actions}
        # The actions of idle seats are ignored, but a vector env still checks them against its space.
        self._sampled = {
            leaf.name: np.zeros((self._seats.count, leaf.elements), np.int64 if leaf.discrete else np.float32)
            for leaf in env.spec.actions
        }

    def step(self) -> Endings | None:
        env = self._env
        for player, turn in self._turns():
            decision = self._actors[player].decide(turn)
            for name, actions in decision.actions.items():
                self._sampled[name][turn.seats] = actions
            if self._recorder and player == HOME:
                self._recorder.record_decision(turn, decision)
        self.lengths += env.acting

        env.step(
            {name: self._by_game(decode(self._sampled[name])) for name, decode in self._decoders.items()}
        )

        self._returns += env.rewards
        if self._recorder:
            self._recorder.record_outcome(self._seats)
        if not len(over := env.over.nonzero()[0]):
            return None
        if (crashed := env.crashed[over]).any():
            self._returns[over[crashed]] = np.nan
            if self._recorder:
                self._recorder.abandon(env.crashed.repeat(env.spec.seats).nonzero()[0])
        endings = Endings(
            over, self.players[over], self._returns[over], env.ranks[over], self.lengths[over], crashed
        )
        self._returns[over], self.lengths[over] = 0, 0
        return endings

    def _turns(self) -> Iterator[tuple[int, Turn]]:
        seats, roles = self._seats, self._seats.roles
        acting = seats.acting.nonzero()[0]
        if len(self._actors) == len(roles) == 1:
            groups = {next(iter(self._actors)): acting} if len(acting) else {}
        else:
            keys = self.players.ravel()[acting] * len(roles) + seats.role_numbers[acting]
            groups = {key: acting[keys == key] for key in np.bincount(keys).nonzero()[0].tolist()}
        for key, group in groups.items():
            player, role = divmod(key, len(roles))
            yield player, seats.turn(roles[role], group, self.lengths.ravel()[group] == 0)

    def _by_game(self, array: Array) -> Array:
        return array.reshape(self._env.games, -1, *array.shape[1:])
