"""Finds a game by name, and makes a BatchEnv of it."""

import difflib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from sparring.config.schema import Config
from sparring.envs.atari import is_atari, make_atari
from sparring.envs.batch_env import BatchEnv
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.errors import InputError

Source = EnvSpec | Callable[..., Any]


def make_env(config: Config, games: int) -> BatchEnv:
    source = find_game(config.game)
    arguments: dict[str, Any] = config.game_args
    try:
        if isinstance(source, EnvSpec):
            if is_atari(source):
                return GymnasiumVector(make_atari(source, games, arguments))
            if source.vector_entry_point and config.rollout.native_vector and not source.additional_wrappers:
                return GymnasiumVector(gymnasium.make_vec(source, games, "vector_entry_point", **arguments))
            source = partial(gymnasium.make, source)
        envs = [source(**arguments) for _ in range(games)]
    except gymnasium.error.DependencyNotInstalled as error:
        raise InputError(f"{config.game} cannot run: {error}") from None
    except TypeError as error:
        if any(f"unexpected keyword argument {key!r}" in str(error) for key in arguments):
            reason = str(error).partition(" was raised from")[0]
            raise InputError(f"{config.game} does not take these game_args: {reason}") from None
        raise
    if not isinstance(envs[0], gymnasium.Env):
        raise InputError(f"{config.game} returned a {type(envs[0]).__name__}, not a gymnasium.Env")
    return GymnasiumList(envs)


def names_code(game: str) -> bool:
    """Whether the name says what to import and call, rather than being a registered id."""
    return ":" in game


def find_game(game: str) -> Source:
    if not names_code(game):
        if game.endswith(".py"):
            raise InputError(f"name the function that makes the env too, as in {game}:make")
        return _registered(game)
    place, _, name = game.rpartition(":")
    module = _import_file(Path(place)) if place.endswith(".py") else _import_module(place)
    if callable(factory := getattr(module, name, None)):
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


def _import_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is neither a module's name nor a .py file")
    _add_to_path(Path.cwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The game's own import failed, and its traceback says where.
        raise InputError(f"unknown game: there is no module {name}") from None


@cache
def _import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_sparring_game_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"unknown game: there is no file {path}")
    _add_to_path(path.parent)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _add_to_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
