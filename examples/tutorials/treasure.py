"""A Gymnasium env: walk to the treasure."""

import gymnasium
import numpy as np
from gymnasium import spaces

MOVES = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])


class Treasure(gymnasium.Env):
    def __init__(self, size=4, render_mode=None):
        """Keywords come from `game_args`."""
        self.size, self.render_mode = size, render_mode
        self.metadata = {"render_modes": ["ansi"], "render_fps": 3}
        self.observation_space = spaces.Box(0, 1, (size, size, 2), np.uint8)
        self.action_space = spaces.Discrete(len(MOVES))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)  # Seeds self.np_random, from which all chance must come.
        cells = self.np_random.choice(self.size**2, 2, replace=False)
        self.walker, self.treasure = np.stack(np.divmod(cells, self.size), axis=1)
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.walker = np.minimum(np.maximum(self.walker + MOVES[action], 0), self.size - 1)
        self.steps += 1
        found = bool((self.walker == self.treasure).all())
        out_of_time = self.steps == 2 * self.size  # A time limit is `truncated`, never `terminated`.
        return self.observe(), float(found), found, out_of_time, {"found": found}

    def observe(self):
        board = np.zeros((self.size, self.size, 2), np.uint8)
        board[(*self.walker, 0)] = board[(*self.treasure, 1)] = 1
        return board

    def render(self):
        return "\n".join(" ".join(".@$*"[a + 2 * b] for a, b in row) for row in self.observe())
