"""The limit: cores / (env + inference + training time per step), each timed alone on one thread.

It is the rate of a trainer in eager PyTorch that spends nothing on moving data, on returns or on a real
loss, and keeps every core busy. `python -m benchmarks.limit WORKLOAD FILE` writes it to the file.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from gymnasium.spaces import flatdim
from torch import Tensor, nn

from benchmarks.machine import usable_cores
from benchmarks.workload import WORKLOADS, Workload

# Enough envs to spread the cost of a call, and few enough to stay in the cache.
ENV_COUNTS = {"vector": 2048, "python": 256, "pong": 32}
WARM_UP_CALLS = 3
TIMING_S = 1.0


def build_network(workload: Workload, observation_size: int, outputs: int) -> nn.Module:
    """The workload's trunk, with the policy and value heads as one layer."""
    if workload.network == "mlp":
        return nn.Sequential(
            nn.Linear(observation_size, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
        )
    network = nn.Sequential(
        *(nn.Conv2d(4, 32, 8, stride=4), nn.ReLU()),
        *(nn.Conv2d(32, 64, 4, stride=2), nn.ReLU()),
        *(nn.Conv2d(64, 64, 3), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(64 * 7 * 7, 512), nn.ReLU()),
        nn.Linear(512, outputs),
    )
    return network.to(memory_format=torch.channels_last)


def seconds_per_call(work: Callable[[], object]) -> float:
    """The mean time of a call, once warm."""
    for _ in range(WARM_UP_CALLS):
        work()
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < TIMING_S:
        work()
        calls += 1
    return elapsed / calls


def time_parts(workload: Workload) -> dict[str, float]:
    """Seconds per step for the env, for inference and for training."""
    count = ENV_COUNTS[workload.name]
    envs = workload.make_envs(count)
    action_count = flatdim(envs.action_space)
    random_actions = cycle(np.random.default_rng(0).integers(action_count, size=(256, count)))
    network = build_network(workload, flatdim(envs.observation_space), outputs=action_count + 1)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-4, fused=True)

    observations = torch.from_numpy(envs.reset().copy())
    batch = observations[torch.arange(workload.batch) % count]
    pixels = workload.network == "nature_cnn"
    bf16 = pixels and torch.cpu._is_avx512_bf16_supported()

    def forward(inputs: Tensor) -> Tensor:
        if pixels:
            inputs = inputs.to(torch.bfloat16 if bf16 else torch.float32, memory_format=torch.channels_last)
            inputs /= 255
        with torch.autocast("cpu", enabled=bf16):
            outputs: Tensor = network(inputs)
        return outputs

    def infer() -> None:
        with torch.inference_mode():
            forward(observations)

    def train() -> None:
        optimizer.zero_grad()
        torch.autograd.backward(forward(batch).float().square().mean())
        optimizer.step()

    return {
        "env": seconds_per_call(lambda: envs.step(next(random_actions))) / count,
        "inference": seconds_per_call(infer) / count,
        "training": seconds_per_call(train) / workload.batch,
    }


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = time_parts(WORKLOADS[sys.argv[1]])
    limit = {"steps_per_s": usable_cores() / sum(parts.values()), "seconds_per_step": parts}
    Path(sys.argv[2]).write_text(json.dumps(limit))
