"""Lux AI Season 1. The engine is imported only when a game is made, because it loads numba."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sparring import Actor, BatchEnv, Game
from sparring.games.lux.kaggle import KAGGLE
from sparring.games.lux.spec import describe

_BOTS = {"builder": True, "homebody": False}  # Whether each builds.
_PRESET = {
    "launch.servers": 1,
    "rollout.envs": 128,
    "rollout.length": 16,
    "net.board": "resnet",
    "net.board_filters": 24,
    "net.board_depth": 2,
    "net.hidden": [96],
    "net.activation": "relu",
    "net.rms_norm": True,
    "learner.optimizer": "soap",
    "learner.batch": 256,
    "learner.lr": [[5e5, 2e-3], [6e6, 4e-4]],
    "learner.gamma": 0.99,
    "learner.gae_lambda": 0.9,
    "learner.entropy": [[0, 0.01], [4e6, 0.003]],
    "learner.average": 200,
    # Shaping gets a team through its first nights. Later only the tiles keep much weight beside the result.
    "reward.weights": {
        "win": [[0, 0.3], [4e6, 1]],
        "tiles": [[4e6, 1], [2e7, 0.2]],
        "units": [[2e6, 1], [1e7, 0.1]],
        "research": [[2e6, 1], [1e7, 0.1]],
        "fuel": [[1e6, 1], [6e6, 0.1]],
    },
    "league.opponents": list(_BOTS),
    "league.anchor": "builder",
    "league.latest": 0.6,
    "league.uniform": 0.2,
    "league.prioritized": 0.2,
    # Episodes are long, and each player at a server's table costs a forward pass at every step.
    "league.size": 6,
    "league.max_wait_s": 400,
    "league.admit_score": 0.8,
    "league.pair_episodes": 12,
    "eval.against": list(_BOTS),
    "eval.every_s": 180,
    "eval.episodes": 24,
}


def _make_batch(games: int, **game_args: Any) -> BatchEnv:
    from sparring.games.lux.env import Lux

    return Lux(games, **game_args)


def _make_bot(builds: bool, env: Any, seeds: np.random.SeedSequence) -> Actor:
    from sparring.games.lux.bots import Scripted

    return Scripted(seeds, builds)


game = Game(
    make_batch=_make_batch,
    describe=describe,
    preset=_PRESET,
    bots={name: partial(_make_bot, builds) for name, builds in _BOTS.items()},
    drawing=Path(__file__).with_name("drawing.js"),
    kaggle=KAGGLE,
    resolve=lambda env, seat, log_probs: env.resolve(seat, log_probs),
)
