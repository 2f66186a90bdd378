"""Air combat between two of JSBSim's F-16s. JSBSim is imported only when a game is made."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparring import BatchEnv, Game, GameSpec, InputError
from sparring.games.dogfight import bots, spec
from sparring.games.dogfight.acmi import write_acmi

_BOTS = {
    "straight": partial(bots.Pilot, bots.straight, False),
    "pursue": partial(bots.Pilot, bots.pursue, True),
    "evade": partial(bots.Pilot, bots.evade, False),
}
_FADING = [[4e6, 1], [1.2e7, 0]]
_PRESET = {
    "rollout.envs": 32,
    "rollout.length": 16,
    "net.hidden": [128, 128],
    "net.activation": "relu",
    "net.rms_norm": True,
    "net.core": "gru",
    "net.core_size": 128,
    "learner.optimizer": "soap",
    "learner.batch": 1024,
    "learner.lr": 1.5e-3,
    "learner.gamma": 0.99,
    "learner.gae_lambda": 0.9,
    "learner.entropy": 0.003,
    "learner.average": 200,
    "reward.weights": {"aloft": _FADING, "position": _FADING},
    "league.opponents": list(_BOTS),
    "league.anchor": "straight",
    "league.draw_margin": 0.5,
    "league.latest": 0.5,
    "league.uniform": 0.2,
    "league.prioritized": 0.3,
    "league.size": 8,
    "league.max_wait_s": 400,
    "league.admit_score": 0.8,
    "league.pair_episodes": 16,
    "eval.against": ["straight", "pursue"],
    "eval.every_s": 300,
    "eval.episodes": 24,
}


def _describe(**game_args: Any) -> GameSpec:
    if not find_spec("jsbsim"):
        raise InputError('dogfight needs JSBSim: run pip install ".[dogfight]" in Sparring\'s folder')
    return spec.describe(**game_args)


def _make_batch(games: int, **game_args: Any) -> BatchEnv:
    _describe(**game_args)
    from sparring.games.dogfight.env import Dogfight

    return Dogfight(games, **game_args)


game = Game(
    make_batch=_make_batch,
    describe=_describe,
    preset=_PRESET,
    bots=_BOTS,
    drawing=Path(__file__).with_name("drawing.js"),
    slow=True,
    recordings={".acmi": write_acmi},
)
