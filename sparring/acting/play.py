"""The one play loop, for training and evaluation."""

from dataclasses import dataclass

import numpy as np

from sparring.acting.actors import Actor, Arrays
from sparring.acting.recorder import Recorder
from sparring.acting.seats import Seats
from sparring.data.layout import Array
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv
from sparring.errors import InputError


@dataclass(frozen=True)
class Endings:
    """The seats whose episodes ended in one step."""

    seats: Array
    returns: Array
    lengths: Array


class Play:
    def __init__(self, env: BatchEnv, actor: Actor, recorder: Recorder | None = None) -> None:
        self._env = env
        self._actor = actor
        self._recorder = recorder
        self._seats = Seats(env)
        self._decoders = {leaf.name: ActionDecoder(leaf) for leaf in env.spec.actions}
        self._returns = np.zeros_like(self._seats.rewards)  # [S, reward terms] of the episodes under way.
        self.lengths = np.zeros(self._seats.count, np.int64)

    def step(self) -> Endings | None:
        seats = self._seats
        check_masks(seats.masks, seats.acting)
        decision = self._actor.decide(seats.observations, seats.masks)
        self.lengths += seats.acting
        if self._recorder:
            self._recorder.record_decision(seats, decision)

        self._env.step(
            {name: self._by_game(decode(decision.actions[name])) for name, decode in self._decoders.items()}
        )

        self._returns += seats.rewards
        ended = (seats.terminated | seats.truncated).nonzero()[0]
        if self._recorder:
            self._recorder.record_outcome(seats, ended)
        if not len(ended):
            return None
        endings = Endings(ended, self._returns[ended].sum(axis=1), self.lengths[ended])
        self._returns[ended], self.lengths[ended] = 0, 0
        return endings

    def _by_game(self, array: Array) -> Array:
        return array.reshape(self._env.games, -1, *array.shape[1:])


def check_masks(masks: Arrays, acting: Array) -> None:
    for name, mask in masks.items():
        if not mask[acting].any(axis=2).all():
            raise InputError(f"the mask of {name} leaves an acting seat no legal action")
