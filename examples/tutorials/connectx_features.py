"""Kaggle's ConnectX as a network sees it. The export carries this file, so it imports only NumPy."""

import numpy as np


def encode(observation, configuration):
    """An array, or a dict of arrays. Their shapes never change."""
    board = np.reshape(observation.board, (configuration.rows, configuration.columns))
    return np.stack([board == observation.mark, board == 3 - observation.mark], axis=-1)


def mask(observation, configuration):
    """True for each legal value of the action."""
    return np.array(observation.board[: configuration.columns]) == 0


def decode(action, observation, configuration):
    """What Kaggle takes as the agent's answer."""
    return action
