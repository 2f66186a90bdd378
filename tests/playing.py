"""Plays games through the real loop and recorder, for tests that look at unrolls and batches."""

import numpy as np
import torch

from sparring.acting.actors import PolicyActor, RandomActor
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
        learners=1,
    )


def record(env, ticks, length=8, actor=None, seed=0):
    """The complete unrolls' rows, and the recorder."""
    seeds = np.random.SeedSequence(seed)
    env.reset(seeds)
    state_width = actor.states.shape[1] if isinstance(actor, PolicyActor) else 0
    recorder = Recorder(env.spec, env.games * env.spec.seats, length, state_width)
    play = Play(env, {HOME: actor or RandomActor(env.spec, seeds)}, recorder)
    for _ in range(ticks):
        play.step()
    return np.concatenate(recorder.take_complete()), recorder


def unrolls(spec, rows):
    columns = Layout(spec).columns(rows)
    return np.split(columns, np.flatnonzero(columns["kind"] != STEP)[:-1] + 1)


def batch_of(spec, rows, steps=None, state_width=0):
    layout = Layout(spec, state_width)
    return gather(layout, [(rows, np.flatnonzero(layout.columns(rows)["kind"] == STEP)[:steps])])


def shared(policy, observations):
    """The features of a policy with no core."""
    return policy(observations)[0].shared


def ratios(trainer, batch, temperature=1):
    """Of a RoleTrainer's weights over those that played, wherever a head had a choice."""
    policy, steps = trainer.policy, trainer.to_device(batch, 0)
    features, _ = policy.unroll(steps.observations, steps.following, steps.timeline)
    odds = policy.heads(features, temperature)
    log_probs, _ = policy.heads.judge(odds, steps.masks, steps.actions, steps.used)
    assert steps.log_probs.std() > 1e-4
    return (log_probs - steps.log_probs).exp()[steps.log_probs != 0]


def scramble(module, seed=0, size=0.3):
    """New heads are all zeros, which would hide most faults."""
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.copy_(size * torch.randn(parameter.shape, generator=generator))
    return module
