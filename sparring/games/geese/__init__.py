"""Kaggle's Hungry Geese. The engine is imported only when a game is made, because it loads numba."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sparring import Actor, BatchEnv, Game, Simulator
from sparring.games.geese.kaggle import KAGGLE
from sparring.games.geese.spec import describe
from sparring.games.geese.symmetry import mirrored_views

_BOTS = ("greedy", "careful", "rammer")
_PRESET = {
    "launch.servers": 1,
    "rollout.envs": 512,
    "net.hidden": [256, 256, 256],
    "net.activation": "relu",
    "net.value": "hl_gauss",
    "learner.batch": 4096,
    "learner.lr": 4e-4,
    "learner.gamma": 0.997,
    "learner.gae_lambda": 0.7,
    "learner.value_weight": 2.0,
    "learner.average": 1000,
    "league.rating_share": 0.15,
    "league.pair_episodes": 32,
    "league.opponents": list(_BOTS),
    "league.anchor": "greedy",
    "eval.against": list(_BOTS),
}


def _make_batch(games: int, **game_args: Any) -> BatchEnv:
    from sparring.games.geese.env import Geese

    return Geese(games, **game_args)


def _make_simulator(view: str = "diamond") -> Simulator:
    from sparring.games.geese import compiled
    from sparring.games.geese.simulator import GeeseSimulator

    return GeeseSimulator(view, compiled.observe, compiled.look_ahead)


def _make_bot(name: str, env: Any, seeds: np.random.SeedSequence) -> Actor:
    from sparring.games.geese import bots

    if name == "greedy":
        return bots.Greedy(env, seeds)
    return bots.Weigher(env, seeds, bots.CAREFUL if name == "careful" else bots.RAMMER)


game = Game(
    make_batch=_make_batch,
    describe=describe,
    preset=_PRESET,
    bots={name: partial(_make_bot, name) for name in _BOTS},
    drawing=Path(__file__).with_name("drawing.js"),
    kaggle=KAGGLE,
    symmetries=mirrored_views,
    simulator=_make_simulator,
)
