"""The time of one version for one learner, and for two that share its batch, with nothing else running."""

import argparse
import multiprocessing
import time
from multiprocessing.connection import Connection
from statistics import median

import numpy as np
import torch

from benchmarks.batches import recorded
from sparring.training.group import Group, open_store, visit_store
from sparring.training.trainer import Trainer

_HOST, _TIMEOUT_S = "127.0.0.1", 120


def version_s(game: str, versions: int, rank: int, learners: int, peer: Connection | None) -> float:
    torch.set_num_threads(1)
    config, spec, (batch,) = recorded(game, 1, seed=rank, learners=learners)
    trainer = Trainer(config, spec, local_rank=rank)
    group = None
    if peer:
        if rank == 0:
            store, port = open_store(_HOST, _TIMEOUT_S)
            peer.send(port)
        else:
            store = visit_store(_HOST, peer.recv(), _TIMEOUT_S)
        trainer.join(group := Group(store, rank, learners, _HOST, trainer.device, _TIMEOUT_S))
    ends = []
    for _ in range(versions):
        if group:
            group.gather_numbers([0, 0, 0])  # As they agree to step.
        trainer.update(batch, 0)
        ends.append(time.perf_counter())
    return float(median(np.diff(ends)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["CartPole-v1", "geese", "duel"])
    parser.add_argument("--versions", type=int, default=100)
    options, spawning = parser.parse_args(), multiprocessing.get_context("spawn")
    print("| preset | one learner (ms) | two (ms) |\n| --- | --- | --- |")
    for game in options.games:
        alone = version_s(game, options.versions, 0, 1, None)
        ours, theirs = spawning.Pipe()
        (other := spawning.Process(target=version_s, args=(game, options.versions, 1, 2, theirs))).start()
        together = version_s(game, options.versions, 0, 2, ours)
        other.join()
        print(f"| {game} | {1e3 * alone:.1f} | {1e3 * together:.1f} |", flush=True)


if __name__ == "__main__":
    main()
