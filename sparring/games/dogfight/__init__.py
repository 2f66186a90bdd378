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
_FADING = [[5e6, 1], [8.5e6, 0]]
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
    # A batch has only a kill or two. As the dense terms fade, larger steps would mostly follow noise.
    "learner.lr": [[2e6, 3e-3], [5e6, 1e-3], [7e6, 3e-4], [8.5e6, 1e-4]],
    "learner.gamma": 0.995,
    "learner.gae_lambda": 0.85,
    "learner.value_weight": 0.3,
    "learner.entropy": [[3e6, 0.003], [5e6, 0.0015], [8.5e6, 0.0002]],
    "learner.average": 200,
    "pool.reuse": 2,
    "reward.weights": {"aloft": _FADING, "position": _FADING},
    "league.opponents": ["straight", "pursue"],
    "league.anchor": "straight",
    "league.draw_margin": 0.5,
    "league.latest": 0.5,
    "league.uniform": 0.15,
    "league.prioritized": 0.35,
    # Two cores play about two fights a second, and rating must keep up with the snapshots.
    "league.rating_share": 0.15,
    "league.size": 6,
    "league.max_wait_s": 480,
    "league.admit_score": 0.8,
    "league.pair_episodes": 12,
    "eval.against": ["straight", "pursue"],
    "eval.every_s": 600,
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
