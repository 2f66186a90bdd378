"""The time of one version for one learner, and for two that share its batch, with nothing else running."""

import argparse
import multiprocessing
import time
from multiprocessing.connection import Connection
from statistics import median

import numpy as np
import torch

from sparring.acting.actors import PolicyActor
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.config.layers import merge
from sparring.data.batch import gather
from sparring.data.layout import STEP, Layout
from sparring.envs.find import make_env
from sparring.envs.presets import probe
from sparring.training.group import Group, open_store, visit_store
from sparring.training.trainer import Trainer

_HOST, _TIMEOUT_S = "127.0.0.1", 120


def version_s(game: str, versions: int, rank: int, learners: int, peer: Connection | None) -> float:
    torch.set_num_threads(1)
    config = merge(probe(merge({"game": game}))[1], {"game": game})
    env, seeds = make_env(config, 64), np.random.SeedSequence(rank)
    env.reset(seeds)
    trainer, layout = Trainer(config, env.spec, local_rank=rank), Layout(env.spec, config.net.state_width)
    player = Trainer(merge(config.model_dump(), {"learner.device": "cpu"}), env.spec)
    recorder = Recorder(env.spec, env.games * env.spec.seats, config.rollout.length, config.net.state_width)
    play = Play(env, {HOME: PolicyActor({"": player.roles[""].policy}, seeds)}, recorder)
    for _ in range(config.learner.batch // env.games + 2 * config.rollout.length):
        play.step()
    rows = np.concatenate(recorder.take_complete())
    steps = np.flatnonzero(layout.columns(rows)["kind"] == STEP)[: config.learner.batch // learners]
    batch = gather(layout, [(rows, steps)])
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
