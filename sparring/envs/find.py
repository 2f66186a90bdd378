"""Finds a game by name, and makes a BatchEnv of it."""

import json
from functools import partial
from typing import Any

import gymnasium

from sparring.config.schema import Config
from sparring.envs.adapt import adapt, refuse_seat_settings
from sparring.envs.atari import is_atari, make_atari
from sparring.envs.batch_env import BatchEnv
from sparring.envs.factories import call, game_of, make_to_watch
from sparring.envs.game import Game
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.envs.isolation.env import IsolatedEnv
from sparring.envs.registries import GymnasiumId, look_up, registered
from sparring.envs.reward_terms import listed_terms
from sparring.errors import InputError
from sparring.importing import names_code, names_in

_games_of_factories: dict[tuple[Any, str], Game] = {}


def find_game(config: Config) -> Game:
    found = _import(config.game) if names_code(config.game) else _look_up(config.game)
    if isinstance(found, Game):
        return found
    key = (found, json.dumps(config.game_args, sort_keys=True))
    if key not in _games_of_factories:
        _games_of_factories[key] = game_of(found, config)
    return _games_of_factories[key]


def _look_up(game: str) -> Any:
    if game.endswith(".py"):
        raise InputError(f"name the function that makes the env too, as in {game}:make")
    return look_up(game)


def _import(game: str) -> Any:
    place, _, name = game.rpartition(":")
    if isinstance(found := names_in(place).get(name), Game) or callable(found):
        return found
    if found := registered(name):  # Importing the module registered it.
        return found
    raise InputError(f"{place} has no function or Game {name}, and registers no such id")


def without_isolation(config: Config) -> Config:
    """For making one game as its process would."""
    if config.rollout.isolation == "none":
        return config
    rollout = config.rollout.model_copy(update={"isolation": "none", "native_vector": False})
    return config.model_copy(update={"rollout": rollout})


def make_env(config: Config, games: int, watching: bool = False) -> BatchEnv:
    """With `watching`, `scene` shows the games as well as the env can, and they stay as they ended."""
    if config.rollout.isolation == "process" and not watching:
        return IsolatedEnv(without_isolation(config), games)
    game = find_game(config)
    env = _make_natively(game, config, games, watching)
    if env is not None:
        refuse_seat_settings(config)
    else:
        assert game.make
        make = partial(call, config.game, game.make, arguments=config.game_args)
        make_one = make_to_watch(game.make, config) if watching else make
        env = adapt([make_one() for _ in range(games)], config)
    env.restarts = not watching
    return env


def _make_natively(game: Game, config: Config, games: int, watching: bool) -> BatchEnv | None:
    """The games as one env, if they come that way."""
    make = partial(call, config.game, arguments=config.game_args)
    if game.make_batch:
        if not isinstance(env := make(game.make_batch, games), BatchEnv):
            raise InputError(f"{config.game}'s make_batch returned a {type(env).__name__}, not a BatchEnv")
        return env
    if not isinstance(game.make, GymnasiumId):
        return None
    if is_atari(spec := game.make.spec):
        return make(make_atari, spec, games, watching)
    if watching or not (spec.vector_entry_point and config.rollout.native_vector) or spec.additional_wrappers:
        return None
    vector = GymnasiumVector(native := make(gymnasium.make_vec, spec, games, "vector_entry_point"))
    # Only plain envs' masks and reward terms are read: vector envs batch them in no one way.
    if listed_terms(native) or vector.gives_masks():
        vector.close()
        return None
    return vector
