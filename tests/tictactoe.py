"""An exact judge of tic-tac-toe policies. A board is nine marks: 1 the mover's, -1 the other's, 0 free."""

from functools import cache

import numpy as np

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def after(board, cell):
    return tuple(-1 if place == cell else -mark for place, mark in enumerate(board))


def moves(board):
    return [cell for cell in range(9) if not board[cell]]


def is_lost(board):
    return any(board[a] == board[b] == board[c] == -1 for a, b, c in LINES)


@cache
def worth(board):
    return -1 if is_lost(board) else max((-worth(after(board, cell)) for cell in moves(board)), default=0)


def chance_of_losing(policy):
    """With its likeliest moves, on either side, to a perfect player who draws among the best moves."""

    @cache
    def losing(board, ours):
        if is_lost(board) or not moves(board):
            return float(ours and is_lost(board))
        if not ours:
            best = [cell for cell in moves(board) if -worth(after(board, cell)) == worth(board)]
            return np.mean([losing(after(board, cell), True) for cell in best])
        marks = np.reshape(board, (3, 3))
        observation = {
            "observation": np.stack([marks == 1, marks == -1], axis=-1).astype(np.int8),
            "action_mask": (marks == 0).ravel().astype(np.int8),
        }
        return losing(after(board, policy.act(observation)[0]), False)

    return (losing((0,) * 9, True) + losing((0,) * 9, False)) / 2
