"""Calls a game's factories, and tells wrong game_args from faults in the game's own code."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import gymnasium

from sparring.config.schema import Config
from sparring.envs.env_list import RENDER_MODES
from sparring.envs.game import Game
from sparring.errors import InputError
from sparring.importing import signature_of


class RefusedArguments(InputError):
    pass


def call[Made](game: str, factory: Callable[..., Made], *first: Any, arguments: Mapping[str, Any]) -> Made:
    try:
        return factory(*first, **arguments)
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        if ":" in game and isinstance(error, ImportError):
            raise  # The user's own import failed, and its traceback says where.
        raise InputError(f"{game} cannot run: {error}") from None
    except TypeError as error:
        # Factories often hand their keywords on, so a signature alone does not tell what they take.
        unknown = any(f"unexpected keyword argument {key!r}" in str(error) for key in arguments)
        if unknown or not _takes(factory, *first, **arguments):
            reason = str(error).partition(" was raised from")[0]
            raise RefusedArguments(f"{game} does not take these game_args: {reason}") from None
        raise


def preset_of(game: Game, config: Config) -> Mapping[str, Any]:
    """The Game's own, for the `game_args` that were given."""
    return (
        call(config.game, game.preset, arguments=config.game_args) if callable(game.preset) else game.preset
    )


def game_of(factory: Callable[..., Any], config: Config) -> Game:
    """Calls a function once, since only its result tells whether it makes envs or a Game."""
    if isinstance(factory, type):
        return Game(make=factory)
    # One without parameters leaves the game_args to the `make` of the Game that it returns.
    taken = config.game_args if signature_of(factory).parameters else {}
    made = call(config.game, factory, arguments=taken)
    if not isinstance(made, Game):
        if hasattr(made, "close"):
            made.close()
        return Game(make=factory)

    def without_taken[Made](function: Callable[..., Made] | None) -> Callable[..., Made] | None:
        if function is None or not taken:
            return function
        return lambda *first, **given: function(*first, **{k: v for k, v in given.items() if k not in taken})

    return replace(
        made,
        make=without_taken(made.make),
        make_batch=without_taken(made.make_batch),
        describe=without_taken(made.describe),
        preset=(callable(made.preset) and without_taken(made.preset)) or made.preset,
    )


def make_to_watch(make: Callable[..., Any], config: Config) -> Callable[[], Any]:
    """A factory of envs in the best render mode that they offer and that `make` accepts."""
    plain = call(config.game, make, arguments=config.game_args)
    metadata = getattr(plain, "metadata", {})
    offered = [mode for mode in RENDER_MODES if mode in metadata.get("render_modes", ())]
    if hasattr(plain, "close"):
        plain.close()
    rendering = {"render_mode": offered[0]} if offered else {}

    def make_one() -> Any:
        try:
            return call(config.game, make, arguments=config.game_args | rendering)
        except RefusedArguments:
            return call(config.game, make, arguments=config.game_args)

    return make_one


def _takes(factory: Callable[..., Any], /, *first: Any, **arguments: Any) -> bool:
    try:
        signature_of(factory).bind(*first, **arguments)
    except TypeError:
        return False
    return True
