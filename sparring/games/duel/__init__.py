"""A 1v1 MOBA. The engine is imported only when a game is made, because it loads numba."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sparring import Actor, BatchEnv, Game
from sparring.games.duel.presets import PAPER, TWO_CORES
from sparring.games.duel.spec import describe

_BOTS = ("easy", "normal", "hard")


def _make_batch(games: int, **game_args: Any) -> BatchEnv:
    from sparring.games.duel.env import Duel

    return Duel(games, **game_args)


def _make_bot(name: str, env: Any, seeds: np.random.SeedSequence) -> Actor:
    from sparring.games.duel.bots import make_bot

    return make_bot(name, env, seeds)


game = Game(
    make_batch=_make_batch,
    describe=describe,
    preset=TWO_CORES,
    bots={name: partial(_make_bot, name) for name in _BOTS},
    drawing=Path(__file__).with_name("drawing"),
)
paper_game = replace(game, preset=PAPER)
