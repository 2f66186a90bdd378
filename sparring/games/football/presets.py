"""Settings for a scenario. Steps are dear, so batches are small and each step is used several times."""

from typing import Any

from sparring.games.football.rewards import CHECKPOINT, CHECKPOINTS
from sparring.games.football.scenario import choose_scenario

# The weight at which all checkpoints together are worth one goal.
_ONE_GOAL = round(1 / (CHECKPOINT * CHECKPOINTS))

_EVERY_SCENARIO: dict[str, Any] = {
    "launch.servers": 1,
    "rollout.isolation": "process",
    "rollout.envs": 8,
    "net.activation": "relu",
    "net.rms_norm": True,
    "learner.optimizer": "soap",
    "learner.average": 100,
}
_DRILL: dict[str, Any] = {
    "net.units": [32],
    "net.hidden": [128, 128],
    "precision": "fp32",
    "learner.batch": 256,
    "learner.lr": [[1e5, 3e-3], [6e5, 1e-3], [2e6, 2e-4]],
    "learner.gamma": 0.99,
    "learner.gae_lambda": 0.9,
    "learner.entropy": [[1e5, 0.02], [6e5, 0.003]],
    "pool.reuse": 4,
    "reward.weights": {"checkpoint": [[3e5, _ONE_GOAL], [1e6, 0]]},
}
_MATCH: dict[str, Any] = {
    "rollout.length": 64,
    "net.units": [48],
    "net.transformer": 1,
    "net.pairs": [16, 16],
    "net.hidden": [192, 128],
    # The main head keeps only `win`. That comes so seldom that it steers little until the others fade.
    "learner.gamma": 1.0,
    "net.value_heads": {
        "next_goal": {"terms": ["goal"], "gamma": 0.995, "ends_at": ["goal"]},
        "ground": {"terms": ["checkpoint"], "gamma": 0.99, "ends_at": ["goal"]},
    },
    "reward.weights": {"win": [[1e6, 0.2], [2e7, 1]], "checkpoint": [[2e6, _ONE_GOAL], [2e7, 0]]},
    "learner.batch": 512,
    "learner.lr": [[1e6, 2e-3], [2e7, 2e-4]],
    "learner.entropy": 0.005,
    "pool.reuse": 2,
}
_LEAGUE: dict[str, Any] = {
    "league.opponents": ["idle", "striker", "builtin"],
    "league.anchor": "builtin",
    "league.latest": 0.5,
    "league.uniform": 0.2,
    "league.prioritized": 0.3,
    # A match takes minutes while it shares the cores with seven others.
    "league.size": 6,
    "league.max_wait_s": 1200,
    "league.admit_score": 0.7,
    "league.pair_episodes": 4,
    "league.rating_share": 0.15,
    "eval.against": ["builtin"],
    "eval.every_s": 900,
    "eval.episodes": 4,
}


def preset(**game_args: Any) -> dict[str, Any]:
    scenario = choose_scenario(**game_args)
    league = _LEAGUE if scenario.seats[1] else {}
    return _EVERY_SCENARIO | (_DRILL if scenario.is_drill else _MATCH) | league
