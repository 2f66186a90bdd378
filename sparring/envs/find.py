"""Finds a game by name, and makes a BatchEnv of it."""

import difflib
import importlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from sparring.config.schema import Config
from sparring.envs.atari import is_atari, make_atari
from sparring.envs.batch_env import BatchEnv
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.envs.importing import import_file, import_module
from sparring.errors import InputError

Source = EnvSpec | Callable[..., Any]


def make_env(config: Config, games: int) -> BatchEnv:
    source = find_game(config.game)
    if isinstance(source, EnvSpec):
        return _make_registered(source, config, games)
    try:
        inspect.signature(source).bind(**config.game_args)
    except TypeError as error:
        raise InputError(f"{config.game} does not take these game_args: {error}") from None
    envs = [source(**config.game_args) for _ in range(games)]
    if not isinstance(envs[0], gymnasium.Env):
        raise InputError(f"{config.game} returned a {type(envs[0]).__name__}, not a gymnasium.Env")
    if not (hasattr(envs[0], "observation_space") and hasattr(envs[0], "action_space")):
        raise InputError(f"{config.game} must set observation_space and action_space")
    return GymnasiumList(envs)


def _make_registered(spec: EnvSpec, config: Config, games: int) -> BatchEnv:
    arguments: dict[str, Any] = config.game_args
    try:
        if is_atari(spec):
            return GymnasiumVector(make_atari(spec, games, arguments))
        if spec.vector_entry_point and config.rollout.native_vector and not spec.additional_wrappers:
            return GymnasiumVector(gymnasium.make_vec(spec, games, "vector_entry_point", **arguments))
        return GymnasiumList([gymnasium.make(spec, **arguments) for _ in range(games)])
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        raise InputError(f"{config.game} cannot run: {error}") from None
    except TypeError as error:
        if any(f"unexpected keyword argument {key!r}" in str(error) for key in arguments):
            reason = str(error).partition(" was raised from")[0]
            raise InputError(f"{config.game} does not take these game_args: {reason}") from None
        raise


def names_code(game: str) -> bool:
    """Whether the name says what to import and call, rather than being a registered id."""
    return ":" in game


def find_game(game: str) -> Source:
    if not names_code(game):
        if game.endswith(".py"):
            raise InputError(f"name the function that makes the env too, as in {game}:make")
        return _registered(game)
    place, _, name = game.rpartition(":")
    names = import_file(Path(place)) if place.endswith(".py") else import_module(place, Path.cwd())
    if callable(factory := names.get(name)):
        return factory  # type: ignore[no-any-return]
    if name in gymnasium.registry:  # Importing the module registered it.
        return gymnasium.registry[name]
    raise InputError(f"{place} has no function {name}, and registers no such Gymnasium id")


def _registered(game: str) -> EnvSpec:
    if game not in gymnasium.registry:
        with suppress(ModuleNotFoundError):
            importlib.import_module("ale_py")  # Registers the Atari ids.
    if game in gymnasium.registry:
        return gymnasium.registry[game]
    if game.startswith("ALE/") and "ale_py" not in sys.modules:
        raise InputError(f'{game} needs the atari extra: in Sparring\'s folder, run pip install ".[atari]"')
    known = {name.lower(): name for name in gymnasium.registry}
    close = [known[name] for name in difflib.get_close_matches(game.lower(), known, n=2, cutoff=0.7)]
    advice = (
        f"did you mean {' or '.join(close)}?" if close else "give a Gymnasium id, module:Id or file.py:make"
    )
    raise InputError(f"unknown game {game}; {advice}")
