"""Makes the actor for a player."""

from pathlib import Path

import numpy as np

from sparring.acting.actors import PolicyActor, RandomActor
from sparring.acting.kaggle_agent import KaggleAgent
from sparring.config.schema import MAX_TEMPERATURE, MIN_TEMPERATURE, Config
from sparring.data.model_file import ModelFile
from sparring.data.turn import Actor
from sparring.envs.batch_env import BatchEnv
from sparring.envs.game import Game
from sparring.errors import InputError
from sparring.nets.roles import load_policies, make_policies


def bot_actor(bot: str, game: Game, env: BatchEnv, seeds: np.random.SeedSequence) -> Actor:
    """For a name that `find_bot` gave."""
    if bot in game.bots:
        return game.bots[bot](env, seeds)
    if game.kaggle and bot.endswith(".py"):
        return KaggleAgent(Path(bot), game.kaggle, env)
    return RandomActor(env.spec, seeds)


def policy_actor(
    file: ModelFile,
    seeds: np.random.SeedSequence,
    precision: str = "fp32",
    greedy: bool = False,
    temperature: float | None = None,
) -> PolicyActor:
    """At the temperature that it was trained at, unless one is given."""
    policies = make_policies(file.header.spec, file.header.config, precision)
    load_policies(policies, file.tensors)
    return PolicyActor(policies, seeds, greedy, checked_temperature(temperature, file.header.config))


def checked_temperature(given: float | None, trained: Config) -> float:
    if given is not None and not MIN_TEMPERATURE <= given <= MAX_TEMPERATURE:
        raise InputError(
            f"the temperature must be from {MIN_TEMPERATURE} to {MAX_TEMPERATURE}, but is {given}"
        )
    return given or trained.rollout.temperature
