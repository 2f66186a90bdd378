"""Games with known strengths and cycles, for the league's tests."""

from functools import partial

import numpy as np
from gymnasium import spaces

from sparring.data.spaces import describe
from sparring.data.turn import Decision
from sparring.envs.batch_env import BatchEnv
from sparring.envs.game import Game

HANDS = ("rock", "paper", "scissors")


class Hands(BatchEnv):
    """Rock, paper, scissors, best of `rounds`. A seat sees its own number and the round.

    With `bribe`, the loser is paid that much more than the winner, and only the ranks tell who won.
    """

    def __init__(self, games, rounds=1, bribe=0):
        spec = describe(spaces.Box(0, 99, (2,)), spaces.Discrete(3))
        super().__init__(spec.model_copy(update={"seats": 2}), games)
        self._rounds, self._bribe = rounds, bribe
        self._round, self._lead = np.zeros((2, games))
        self.observations["observation"][:, 1, 0] = 1

    def reset(self, seeds):
        self._round[:] = self.observations["observation"][..., 1].T[:] = np.arange(self.games) % self._rounds

    def step(self, actions):
        first, second = actions["action"].T
        won = (first - second + 1) % 3 - 1
        self._round += 1
        self._lead += won
        self.over[:] = self.terminated.T[:] = self._round == self._rounds
        self.rewards[..., 0] = np.stack([won, -won], axis=1) * (-self._bribe or 1)
        if self._bribe:
            self.ranks[:] = np.stack([-self._lead, self._lead], axis=1)
        self._round[self.over] = self._lead[self.over] = 0
        self.observations["observation"][..., 1] = self._round[:, None]


class Always:
    def __init__(self, hand, env, seeds):
        self._hand = hand

    def decide(self, turn):
        return Decision({"action": np.full((len(turn.seats), 1), self._hand)})


hands = Game(
    make_batch=Hands,
    bots={name: partial(Always, hand) for hand, name in enumerate(HANDS)},
    preset={"net.hidden": [16], "learner.batch": 256, "launch.servers": 1},
)
HANDS_GAME = f"{__file__}:hands"
