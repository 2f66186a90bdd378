"""Stable-Baselines3's PPO on a workload. Arguments: WORKLOAD RUN_DIR [LAYOUT_KEY=NUMBER ...]."""

import sys
from collections import deque
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from benchmarks.machine import usable_cores
from benchmarks.progress import append_progress
from benchmarks.workload import WORKLOADS

# The fastest of the layouts tried on two cores.
LAYOUTS = {
    "vector": {"envs": 2048, "unroll": 32, "threads": usable_cores()},
    "python": {"envs": 512, "unroll": 32, "threads": 1},
    "pong": {"envs": 32, "unroll": 16, "threads": usable_cores()},
}


class SharedTrunk(BaseFeaturesExtractor):
    """The 64x64 tanh trunk. `net_arch` would build one for each head, which is twice the work."""

    def __init__(self, observation_space):
        super().__init__(observation_space, features_dim=64)
        inputs = observation_space.shape[0]
        self.layers = nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh())

    def forward(self, observations):
        return self.layers(observations)


class EnvsAsVecEnv(VecEnv):
    """Shows a batch of envs as a `VecEnv`, without the per-env copies of `DummyVecEnv` and `Monitor`."""

    def __init__(self, envs, count):
        super().__init__(count, envs.observation_space, envs.action_space)
        self.envs = envs
        self.empty_infos = [{} for _ in range(count)]
        self.running_returns = np.zeros(count)
        self.latest_returns = deque(maxlen=100)

    def reset(self):
        return self.envs.reset()

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated = self.envs.step(self.actions)
        ended = terminated | truncated
        self.running_returns += rewards
        self.latest_returns.extend(self.running_returns[ended])
        self.running_returns[ended] = 0
        return observations, rewards, ended, self.empty_infos

    def get_attr(self, attr_name, indices=None):
        return [None] * self.num_envs  # only `render_mode` is ever asked for

    def unsupported(self, *args, **kwargs):
        raise NotImplementedError

    set_attr = env_method = env_is_wrapped = close = unsupported


class RecordUpdates(BaseCallback):
    """Records progress as each rollout starts, when every step so far has been trained on."""

    def __init__(self, run_dir):
        super().__init__()
        self.run_dir = run_dir

    def _on_rollout_start(self):
        returns = self.training_env.latest_returns
        append_progress(self.run_dir, self.model.num_timesteps, float(np.mean(returns)) if returns else None)

    def _on_step(self):
        return True


def main():
    workload, run_dir = WORKLOADS[sys.argv[1]], Path(sys.argv[2])
    overrides = (argument.split("=") for argument in sys.argv[3:])
    layout = LAYOUTS[workload.name] | {key: int(value) for key, value in overrides}
    torch.set_num_threads(layout["threads"])
    torch.distributions.Distribution.set_default_validate_args(False)

    policy_options = {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}
    if workload.network == "mlp":
        policy, learning_rate = "MlpPolicy", 1e-3
        policy_options |= {"features_extractor_class": SharedTrunk, "net_arch": []}
    else:
        policy, learning_rate = "CnnPolicy", 2.5e-4
    # Acting and training take turns, so the emulators can have every thread too.
    envs = workload.make_envs(layout["envs"], threads=layout["threads"])
    model = PPO(
        policy,
        EnvsAsVecEnv(envs, layout["envs"]),
        learning_rate=learning_rate,
        n_steps=layout["unroll"],
        batch_size=workload.batch,
        n_epochs=1,
        policy_kwargs=policy_options,
        device="cpu",
    )
    model.learn(sys.maxsize, callback=RecordUpdates(run_dir), log_interval=None)


if __name__ == "__main__":
    main()
