"""Settings for `duel` and `duel-paper`. Neither trains against a bot: those only measure it."""

from typing import Any

_BOTH = {
    "rollout.length": 16,
    "net.activation": "relu",
    "net.rms_norm": True,
    "net.core": "lstm",
    "learner.entropy": [[1e7, 0.005], [7e7, 0.001]],
    "learner.average": 1500,
    "reward.weights": {
        # More of it drowns the other terms in the noise of who won. Less of it leaves many draws.
        "win": 3,
        "hp": 2,
        "tower": 5,
        "gold": 0.4,
        "experience": 0.4,
        "mana": 0.2,
        "death": 1,
        "kill": 0,
        "last_hit": 0.25,
    },
    # A dead hero's unroll stays open until it respawns. Dropping that as stale would hide what a death costs.
    "pool.max_lag": 4096,
    "league.opponents": [],
    "league.latest": 0.8,
    "league.uniform": 0.05,
    "league.prioritized": 0.15,
    "league.anchor": "normal",
    "eval.against": ["normal", "hard"],
    # Episodes are long, and each player at a server's table costs a forward pass at every step.
    "league.max_wait_s": 360,
    "league.admit_score": 0.8,
    "league.pair_episodes": 16,
    "league.rating_share": 0.06,
    "league.size": 12,
    "eval.every_s": 300,
    "eval.episodes": 24,
}
TWO_CORES: dict[str, Any] = _BOTH | {
    "launch.servers": 1,
    "rollout.envs": 1024,
    "net.conv": [[8, 4, 4]],
    "net.units": [32],
    "net.hidden": [128, 128],
    "net.core_size": 64,
    "learner.optimizer": "soap",
    "learner.batch": 2048,
    "learner.lr": [[3e6, 3e-3], [1.5e7, 2.4e-3], [6e7, 1.4e-3], [1.2e8, 4e-4]],
    "learner.gamma": 0.995,
    "learner.gae_lambda": 0.85,
}
# The core, the batch, the optimiser's settings and the discounts are those of Ye et al. 2020.
PAPER: dict[str, Any] = _BOTH | {
    "rollout.envs": 128,
    "net.conv": [[32, 4, 2], [64, 3, 1]],
    "net.units": [128, 64],
    "net.hidden": [1024, 512],
    "net.core_size": 1024,
    "learner.batch": 4096,
    "learner.lr": 1e-4,
    "learner.target_kl": None,
    "learner.gamma": 0.997,
    "learner.gae_lambda": 0.95,
}
