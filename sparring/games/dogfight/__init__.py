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
# Kills are too rare to steer by until well after the first hour of two cores.
_FADING = [[2e7, 1], [1e8, 0]]
_PRESET = {
    "rollout.envs": 64,
    "rollout.length": 16,
    "net.hidden": [128, 128],
    "net.activation": "relu",
    "net.rms_norm": True,
    "net.core": "gru",
    "net.core_size": 64,
    # A move of the stick shows in the dense terms within seconds, and a longer horizon only adds noise.
    "net.value_heads": {"dense": {"terms": ["aloft", "position"], "gamma": 0.98}},
    "learner.optimizer": "soap",
    "learner.batch": 1024,
    "learner.lr": [[2e6, 3e-3], [7e6, 1e-3], [1.6e7, 4e-4]],
    "learner.gamma": 0.995,
    "learner.gae_lambda": 0.85,
    "learner.value_weight": 0.3,
    "learner.entropy": [[3e6, 0.003], [7e6, 0.001]],
    "learner.average": 200,
    "pool.reuse": 2,
    "reward.weights": {"aloft": _FADING, "position": _FADING},
    "league.opponents": ["straight", "pursue"],
    "league.anchor": "straight",
    "league.draw_margin": 0.5,
    "league.latest": 0.5,
    "league.uniform": 0.15,
    "league.prioritized": 0.35,
    "league.size": 8,
    "league.max_wait_s": 300,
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
