"""Small games of several seats that show one fault each. Services reach them as tests/seat_games.py:Name."""

from typing import ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.classic.tictactoe import tictactoe
from pettingzoo.utils import BaseWrapper, parallel_to_aec

from sparring.envs.game import Game

ANY = spaces.Box(-np.inf, np.inf, (1,), np.float32)


def named(name):
    return f"{__file__}:{name}"


class Together(ParallelEnv):
    """Counts its steps in one array that it reuses. Subclasses say who is paid what, and who ends."""

    metadata: ClassVar = {"render_modes": ["ansi"], "render_fps": 3}
    possible_agents = ("a_0", "a_1")

    def __init__(self, render_mode=None):
        self.render_mode = render_mode
        self.count = np.zeros(1, np.float32)
        self.moves = spaces.Discrete(3)

    def observation_space(self, agent):
        return ANY

    def action_space(self, agent):
        return self.moves

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.random = np.random.default_rng(seed)
        self.count[:] = 0
        self.agents = self.joining()
        return self.each(self.count), {agent: self.info(agent) for agent in self.agents}

    def step(self, actions):
        assert set(actions) == set(self.agents)
        self.count += 1
        self.agents = self.agents + self.joining()
        rewards, terminations, truncations = self.outcome(actions)
        observations, infos = self.each(self.count), {agent: self.info(agent) for agent in self.agents}
        self.agents = [agent for agent in self.agents if not (terminations[agent] or truncations[agent])]
        return observations, rewards, terminations, truncations, infos

    def joining(self):
        return [] if self.count else list(self.possible_agents)

    def outcome(self, actions):
        return self.each(0), self.each(self.count[0] == 2), self.each(False)

    def info(self, agent):
        return {}

    def each(self, value):
        return dict.fromkeys(self.agents, value)

    def render(self):
        return f"step {self.count[0]:.0f}"


class Staggered(Together):
    """The first seat dies at 2 and the second is truncated at 5. Each step pays 1."""

    def __init__(self, key="rank", results=(2, 1), render_mode=None):
        super().__init__(render_mode)
        self.results = {
            agent: {key: result} for agent, result in zip(self.possible_agents, results, strict=True)
        }

    def outcome(self, actions):
        dead = {agent: (agent, self.count[0]) == ("a_0", 2) for agent in self.agents}
        return self.each(1), dead, self.each(self.count[0] == 5)

    def info(self, agent):
        return self.results[agent] if (agent, self.count[0]) in (("a_0", 2), ("a_1", 5)) else {}


class Crowd(Together):
    """Agents join late or never, die at random, and have masks in their infos from the first step on."""

    possible_agents = (0, 1, 2, 3)

    def joining(self):
        return {0: [0, 1], 2: [2]}.get(int(self.count[0]), [])

    def outcome(self, actions):
        rewards = {agent: float(actions.get(agent, 0) + self.random.integers(9)) for agent in self.agents}
        dead = {agent: agent in actions and self.random.random() < 0.2 for agent in self.agents}
        return rewards, dead, self.each(self.count[0] == 5)

    def info(self, agent):
        return {"action_mask": np.int8(np.arange(3) != (agent + self.count[0]) % 3)} if self.count else {}


def crowd_in_turns():
    return parallel_to_aec(Crowd())


class Race(Together):
    """A long wait at a cost that all share, and then a small prize, which one team takes from the other."""

    def __init__(self, sides=(1, -1), noise=0.0, ranked=False, prize=1.0):
        super().__init__()
        self.possible_agents = [f"runner_{seat}" for seat in range(len(sides))]
        self.sides = dict(zip(self.possible_agents, sides, strict=True))
        self.noise, self.ranked, self.prize, self.winner = noise, ranked, prize, 0

    def outcome(self, actions):
        self.winner = self.random.choice([-1, 0, 1], p=[0.05, 0.9, 0.05])
        cost = 1 + self.noise * self.random.normal()
        rewards = {agent: side * self.winner * self.prize - cost for agent, side in self.sides.items()}
        return rewards, self.each(self.winner != 0), self.each(False)

    def info(self, agent):
        return {"outcome": self.sides[agent] * self.winner} if self.ranked and self.winner else {}


def race_in_turns():
    return parallel_to_aec(Race())


class Spare(Together):
    """Two agents share their luck, and the third never appears."""

    possible_agents = ("a_0", "a_1", "a_2")

    def joining(self):
        return super().joining()[:2]

    def outcome(self, actions):
        return self.each(self.random.random()), self.each(self.count[0] == 2), self.each(False)


class Cast(Together):
    """Any names, with any numbers of actions. Pays nothing."""

    def __init__(self, sizes):
        super().__init__()
        self.possible_agents = list(sizes)
        self.spaces = {agent: spaces.Discrete(size) for agent, size in sizes.items()}

    def action_space(self, agent):
        return self.spaces[agent]


class Units(Together):
    """Several choices at once, with a mask that is one array for each, or all end to end."""

    def __init__(self, mask):
        super().__init__()
        self.moves = spaces.MultiDiscrete([2, 3])
        self.mask = tuple(map(np.int8, mask)) if isinstance(mask[0], list) else np.int8(mask)

    def info(self, agent):
        return {"action_mask": self.mask}


class Brawl(AECEnv):
    """Turns in random order, also twice in a row. Any move may pay or kill anyone, and all pay to enter.

    With `abrupt`, it drops all agents at the time limit without their last turns.
    """

    metadata: ClassVar = {}
    possible_agents = ("p_0", "p_1", "p_2")

    def __init__(self, abrupt=False):
        self.abrupt, self.count, self.moves = abrupt, np.zeros(1, np.float32), spaces.Discrete(3)

    def observation_space(self, agent):
        return ANY

    def action_space(self, agent):
        return self.moves

    def observe(self, agent):
        return self.count

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.random = np.random.default_rng(seed)
        self.count[:] = 0
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (
            dict.fromkeys(self.agents, 0),
            dict.fromkeys(self.agents, -100),
        )
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.next_turn()

    def step(self, action):
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            return self._was_dead_step(action)
        self.count += 1
        self._cumulative_rewards[mover] = 0
        self.rewards = {agent: int(action + self.random.integers(9)) for agent in self.agents}
        self._accumulate_rewards()
        self.terminations = {agent: self.random.random() < 0.1 for agent in self.agents}
        self.truncations = dict.fromkeys(self.agents, self.count[0] == 8)
        self.next_turn()
        self._deads_step_first()
        if self.abrupt and self.count[0] == 8:
            self.agents = []

    def next_turn(self):
        live = [agent for agent in self.agents if not self.terminations[agent]] or self.agents
        self.agent_selection = live[self.random.integers(len(live))]
        self.infos[self.agent_selection] = {"action_mask": np.int8(np.arange(3) != self.count[0] % 3)}


class Stuck(Brawl):
    def _was_dead_step(self, action):
        pass


class Mirrored(BaseWrapper):
    """A user's wrapper around PettingZoo's own, which changes both observations and rewards."""

    def __init__(self):
        super().__init__(tictactoe.env())

    def observe(self, agent):
        seen = super().observe(agent)
        return seen | {"observation": seen["observation"][..., ::-1]}

    def last(self, observe=True):
        observation, reward, *rest = super().last(observe)
        return observation, 10 * reward, *rest


game = Game(make=Race, preset={"learner.lr": 0.125, "game_args.sides": [1, 1, 1], "seats.teams": [0, 1, 1]})


def game_with(seats):
    return Game(make=lambda: Race([1] * seats))
