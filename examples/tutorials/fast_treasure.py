"""The game of treasure.py as a BatchEnv: one compiled call steps every game."""

import numpy as np
from gymnasium import spaces
from numba import njit

import sparring

MOVES = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])


def describe(size=4):
    return sparring.describe(spaces.Box(0, 1, (size, size, 2), np.uint8), spaces.Discrete(len(MOVES)))


@njit
def start(board, walker, random):
    size = len(board)
    first = random.integers(0, size**2)
    second = (first + random.integers(1, size**2)) % size**2
    walker[0], walker[1], walker[2] = first // size, first % size, 0
    board[:] = 0
    board[walker[0], walker[1], 0] = board[second // size, second % size, 1] = 1


@njit
def advance(boards, last_boards, walkers, actions, found, late, restarts, random):
    size = boards.shape[1]
    for game in range(len(boards)):
        board, walker = boards[game], walkers[game]
        board[walker[0], walker[1], 0] = 0
        for axis in range(2):
            walker[axis] = min(max(walker[axis] + MOVES[actions[game], axis], 0), size - 1)
        board[walker[0], walker[1], 0] = 1
        walker[2] += 1
        found[game], late[game] = board[walker[0], walker[1], 1], walker[2] == 2 * size
        if found[game] or late[game]:
            for cell in np.ndindex(board.shape):  # The value of a time limit is read from this.
                last_boards[game][cell] = board[cell]
            if restarts:
                start(board, walker, random)


class FastTreasure(sparring.BatchEnv):
    """Its arrays are [games, seats, ...], and are filled in place. This game has one seat."""

    def __init__(self, games, size=4):
        super().__init__(describe(size), games)
        self.boards = self.observations["observation"][:, 0]
        self.walkers = np.zeros((games, 3), np.int64)  # Row, column and steps taken.

    def reset(self, seeds):
        self.random = np.random.default_rng(seeds)
        for board, walker in zip(self.boards, self.walkers, strict=True):
            start(board, walker, self.random)

    def step(self, actions):
        last_boards = self.final_observations["observation"][:, 0]
        found, late, moves = self.terminated[:, 0], self.truncated[:, 0], actions["action"][:, 0]
        advance(self.boards, last_boards, self.walkers, moves, found, late, self.restarts, self.random)
        self.over[:] = found | late
        self.rewards[:, 0, 0] = self.info("found")[:, 0] = found

    def scene(self, game):
        return "\n".join(" ".join(".@$*"[a + 2 * b] for a, b in row) for row in self.boards[game])


game = sparring.Game(
    make_batch=FastTreasure,
    describe=describe,
    preset={"rollout.envs": 512, "net.hidden": [64, 64], "learner.lr": 2e-3, "launch.servers": 1},
)
