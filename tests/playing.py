"""Plays games through the real loop and recorder, for tests that look at unrolls and batches."""

import numpy as np
import torch

from sparring.acting.actors import RandomActor
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.config.layers import merge
from sparring.data.batch import gather
from sparring.data.layout import STEP, Layout
from sparring.transport.wire.coordinator_pb2 import Job


def config_of(game="CartPole-v1", **settings):
    return merge(
        {"game": game, "learner.device": "cpu"}, {k.replace("__", "."): v for k, v in settings.items()}
    )


def job_of(config, spec, serial=1, envs=1):
    return Job(
        run_id="run",
        serial=serial,
        config_json=config.model_dump_json(),
        spec_json=spec.model_dump_json(),
        envs=envs,
    )


def record(env, ticks, length=8, actor=None, seed=0):
    """The complete unrolls' rows, and the recorder."""
    seeds = np.random.SeedSequence(seed)
    env.reset(seeds)
    recorder = Recorder(env.spec, env.games * env.spec.seats, length)
    play = Play(env, {HOME: actor or RandomActor(env.spec, seeds)}, recorder)
    for _ in range(ticks):
        play.step()
    return np.concatenate(recorder.take_complete()), recorder


def unrolls(spec, rows):
    columns = Layout(spec).columns(rows)
    return np.split(columns, np.flatnonzero(columns["kind"] != STEP)[:-1] + 1)


def batch_of(spec, rows, steps=None):
    layout = Layout(spec)
    return gather(layout, [(rows, np.flatnonzero(layout.columns(rows)["kind"] == STEP)[:steps])])


def scramble(module, seed=0, size=0.3):
    """New heads are all zeros, which would hide most faults."""
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.copy_(size * torch.randn(parameter.shape, generator=generator))
    return module
