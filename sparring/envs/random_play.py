"""A short, seeded sample of how a game pays its seats when all play at random."""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from sparring.data.labels import draw_uniformly
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv
from sparring.envs.masks import check_masks

# Bounded in decisions rather than in time, so that every machine sees the same, unless the game is very slow.
DECISIONS, MAX_SECONDS = 8000, 30.0
# Episodes are cut into stretches of at most this many decisions of a seat, so long ones give samples too.
STRETCH = 32


@dataclass(frozen=True)
class Stretches:
    """The arrays are [stretches, seats]."""

    returns: Array
    last_rewards: Array  # Of the seats whose part ended in the stretch, else 0.
    decisions: Array
    ranks: Array  # NaN unless the stretch ended an episode that has ranks.
    episode_length: float  # In decisions of the busiest seat. Infinite if no episode ended.
    time_limited: bool  # Whether no seat's part ended in any other way.


def random_steps(env: BatchEnv) -> Iterator[Array]:
    """Resets an env of one game, and then steps it without end. Each time it gives who has just acted."""
    generator, roles = np.random.default_rng(0), env.spec.by_role()
    decoders = {leaf.name: ActionDecoder(leaf) for leaf in env.spec.actions}
    env.reset(np.random.SeedSequence(0))
    acted = np.zeros(env.spec.seats, bool)
    while True:
        yield acted
        acted, draws = env.acting[0].copy(), _draws(env, roles, generator)
        env.step({name: decoders[name](draw)[None] for name, draw in draws.items()})


def play_randomly(env: BatchEnv) -> Stretches:
    stretches, budget = [], DECISIONS
    give_up_at = time.monotonic() + MAX_SECONDS
    total, lengths, time_limited = np.zeros(env.spec.seats), [], True
    returns, last_rewards, decisions, ranks = stretch = np.zeros((4, env.spec.seats))
    with _seeded_global_generators():
        next(steps := random_steps(env))
        while budget > 0 and time.monotonic() < give_up_at:
            decisions += (acted := next(steps))
            total += acted
            budget -= max(acted.sum(), 1)
            returns += (rewards := env.rewards[0].sum(axis=1))
            np.copyto(last_rewards, rewards, where=env.terminated[0] | env.truncated[0])
            time_limited &= not env.terminated.any()
            if env.crashed[0]:
                returns.fill(np.nan)
            elif env.over[0]:
                lengths.append(total.max())
            total *= not env.over[0]
            if env.over[0] or decisions.max() >= STRETCH:
                ranks[:] = env.ranks[0] if env.over[0] else np.nan
                if np.isfinite(returns).all():
                    stretches.append(stretch.copy())
                stretch.fill(0)
    returns, last_rewards, decisions, ranks = np.reshape(stretches, (-1, *stretch.shape)).swapaxes(0, 1)
    return Stretches(returns, last_rewards, decisions, ranks, float(np.mean(lengths or np.inf)), time_limited)


def _draws(env: BatchEnv, roles: Mapping[str, GameSpec], generator: np.random.Generator) -> dict[str, Array]:
    """[seats, elements] by leaf name."""
    draws = {leaf.name: np.zeros((env.spec.seats, leaf.elements)) for leaf in env.spec.actions}
    for name, role in roles.items():
        if not (acting := env.acting[0] & [own == name for own in env.spec.seat_roles]).any():
            continue
        observations = {leaf.name: env.observations[leaf.name][0, acting] for leaf in role.observations}
        masks = {leaf.name: env.masks[leaf.name][0, acting] for leaf in role.actions if leaf.masked}
        check_masks(role, masks)
        for leaf_name, drawn in draw_uniformly(role, observations, masks, generator).actions.items():
            draws[leaf_name][acting] = drawn
    return draws


@contextmanager
def _seeded_global_generators() -> Iterator[None]:
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(0)
    random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
