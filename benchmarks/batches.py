"""Batches of an untrained policy's play, for timing a learner alone."""

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.config.layers import merge
from sparring.config.schema import Config
from sparring.data.batch import Batch, gather
from sparring.data.layout import STEP, Layout
from sparring.data.spec import GameSpec
from sparring.envs.find import make_env
from sparring.envs.presets import probe
from sparring.nets.roles import make_policies


def recorded(game: str, count: int, seed: int = 0, learners: int = 1) -> tuple[Config, GameSpec, list[Batch]]:
    """The game's preset and spec, and one learner's part of that many batches."""
    config = merge(probe(merge({"game": game}))[1], {"game": game})
    env, seeds = make_env(config, 64), np.random.SeedSequence(seed)
    env.reset(seeds)
    layout, batches = Layout.of(config, env.spec), list[Batch]()
    recorder = Recorder(env.spec, env.games * env.spec.seats, config.rollout.length, config.net.state_width)
    play = Play(env, {HOME: PolicyActor(make_policies(env.spec, config, "auto"), seeds)}, recorder)
    rows, size = layout.allocate(0), config.learner.batch // learners
    while len(batches) < count:
        play.step()
        rows = np.concatenate([rows, *recorder.take_complete()])
        if len(steps := np.flatnonzero(layout.columns(rows)["kind"] == STEP)) >= size:
            batches.append(gather(layout, [(rows, steps[:size])]))
            rows = rows[:0]
    return config, env.spec, batches
