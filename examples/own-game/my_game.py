"""Catch a falling ball. Try it here first: sparring train run.yaml"""

import time

import gymnasium
import numpy as np
from gymnasium import spaces

WIDTH, HEIGHT = 7, 8


class Catch(gymnasium.Env):
    def __init__(self, step_s=0.0):
        """`step_s` stands in for a slow simulator."""
        self.step_s = step_s
        self.observation_space = spaces.Box(0, max(WIDTH, HEIGHT), (3,), np.float32)
        self.action_space = spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.paddle, self.ball, self.height = WIDTH // 2, int(self.np_random.integers(WIDTH)), HEIGHT
        return self.observe(), {}

    def step(self, action):
        if self.step_s:
            time.sleep(self.step_s)
        self.paddle = min(max(self.paddle + int(action), 0), WIDTH - 1)
        self.height -= 1
        landed = self.height == 0
        return self.observe(), float(landed and self.paddle == self.ball), landed, False, {}

    def observe(self):
        return np.array([self.paddle, self.ball, self.height], np.float32)
