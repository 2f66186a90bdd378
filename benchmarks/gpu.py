"""A learner alone on a GPU, and whole runs with more and more AI servers."""

import argparse
import time
from itertools import cycle, islice

import torch

from benchmarks.batches import recorded
from benchmarks.live import cores_used, started, train
from sparring.data.batch import Batch
from sparring.launch.status import status
from sparring.training.trainer import Trainer

_WARM_UP, _TIMED = 48, 160


def version_s(trainer: Trainer, batches: list[Batch]) -> float:
    """From batches in the host's memory, so with their upload."""
    for count in (_WARM_UP, _TIMED):
        began = time.perf_counter()
        for batch in islice(cycle(batches), count):
            trainer.update(batch, len(batch.steps))
        trainer.weights()  # Waits for the GPU.
    return (time.perf_counter() - began) / _TIMED


def time_learner(game: str) -> None:
    config, spec, batches = recorded(game, 3)
    rate = config.learner.batch / version_s(Trainer(config, spec), batches)
    print(f"{game}, the learner alone: {rate:,.0f} steps/s", flush=True)


def time_run(game: str, servers: str) -> None:
    with started(train(*game.split(), *[f"--servers={servers}"] * (servers != "bare"))) as run:
        rate, cores = run.steps_per_s(5, warm_up_s=5), cores_used(run.processes(), 1)
        used = ", ".join(f"{role} {share:.1f}" for role, share in cores.items() if share >= 0.05)
        limit = status(run.folder)["bottleneck"]
    print(f"{game}, {servers} servers: {rate:,.0f} steps/s; bottleneck {limit}; cores: {used}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alone", nargs="*", default=["duel-paper", "duel", "geese", "ALE/Pong-v5"])
    parser.add_argument("--runs", nargs="*", default=["duel-paper", "duel", "geese"])
    parser.add_argument("--servers", nargs="*", default=["1", "4", "bare"])
    options = parser.parse_args()
    torch.set_num_threads(1)
    for game in options.alone:
        time_learner(game)
    for game in options.runs:
        for servers in options.servers:
            time_run(game, servers)


if __name__ == "__main__":
    main()
