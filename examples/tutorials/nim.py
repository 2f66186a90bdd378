"""A PettingZoo game for two, with masks: take one to three stones, and whoever takes the last wins."""

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

import sparring

MOST_STONES, TAKES = 15, np.array([1, 2, 3])


class Nim(AECEnv):
    def __init__(self):
        self.metadata = {}
        self.possible_agents = ["player_0", "player_1"]  # Alike but for the number, so they share a network.
        self.seen = spaces.Dict(stones=spaces.Discrete(MOST_STONES + 1), action_mask=spaces.MultiBinary(3))
        self.takes = spaces.Discrete(3, start=1)

    def observation_space(self, agent):
        return self.seen

    def action_space(self, agent):
        return self.takes

    def reset(self, seed=None, options=None):
        if seed is not None or not hasattr(self, "random"):  # Only the first reset gets a seed.
            self.random = np.random.default_rng(seed)
        self.stones = int(self.random.integers(5, MOST_STONES + 1))
        self.agents, self.agent_selection = list(self.possible_agents), "player_0"
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent):
        return {"stones": self.stones, "action_mask": (self.stones >= TAKES).astype(np.int8)}

    def step(self, action):
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        self.stones -= int(action)
        if not self.stones:
            self.rewards = {agent: 1 if agent == mover else -1 for agent in self.agents}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self.agent_selection = "player_1" if mover == "player_0" else "player_0"


class Perfect:
    """A bot. It leaves a multiple of four, and if it cannot, takes one stone."""

    def __init__(self, env, seeds):
        pass

    def decide(self, turn):
        takes = np.maximum(turn.observations["observation['stones']"] % 4, 1)  # [seats]
        return sparring.Decision({"action": takes[:, None] - 1})  # [seats, 1], counted from 0.


game = sparring.Game(
    make=Nim,
    bots={"perfect": Perfect},
    preset={"net.hidden": [64], "learner.batch": 256, "learner.lr": 3e-3, "eval.against": ["perfect"]},
)
