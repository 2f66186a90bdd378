"""Stable-Baselines3's PPO on CartPole-v1 with the settings of RL Baselines3 Zoo. Arguments: RUN_DIR SEED."""

import sys
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from benchmarks.progress import append_progress

SCHEDULE_STEPS = 100_000


class RecordReturns(BaseCallback):
    def _on_rollout_end(self):
        returns = [episode["r"] for episode in self.model.ep_info_buffer]
        append_progress(Path(sys.argv[1]), self.model.num_timesteps, np.mean(returns) if returns else None)

    def _on_step(self):
        return True


def main():
    torch.set_num_threads(1)  # Quicker than two, at this size.
    torch.distributions.Distribution.set_default_validate_args(False)
    seed = int(sys.argv[2])

    def falling(first):
        # It plays on beyond the schedule, in case the mean has yet to catch up with the policy.
        return lambda _: first * max(1 - model.num_timesteps / SCHEDULE_STEPS, 1e-6)

    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", n_envs=8, seed=seed),
        n_steps=32,
        batch_size=256,
        n_epochs=20,
        gamma=0.98,
        gae_lambda=0.8,
        learning_rate=1e-3,
        seed=seed,
        device="cpu",
    )
    model.lr_schedule, model.clip_range = falling(1e-3), falling(0.2)
    model.learn(sys.maxsize, callback=RecordReturns(), log_interval=None)


if __name__ == "__main__":
    main()
