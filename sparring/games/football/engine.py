"""Loads gfootball's native engine, lends out its instances, and takes them past what needs no decision."""

from functools import cache
from importlib import import_module
from typing import Any

from sparring import InputError

# The engine never frees an instance, and takes half a second to start one.
_spare_engines: list[Any] = []


@cache
def library() -> Any:
    try:
        return import_module("gfootball_engine")
    except ImportError as error:
        raise InputError(
            f"football needs gfootball's engine ({error}). Run `make football` in Sparring's repository to "
            "build and install it; docs/football.md lists what that needs"
        ) from None


def borrow_engine() -> Any:
    if _spare_engines:
        return _spare_engines.pop()
    engine = library().GameEnv()
    engine.game_config.render = False
    engine.start_game()
    return engine


def return_engine(engine: Any) -> None:
    _spare_engines.append(engine)


def kick_off(engine: Any, config: Any) -> Any:
    """Starts an episode, and returns the engine's report of its first position."""
    engine.reset(config, False)
    for on_left, seats in ((True, config.left_agents), (False, config.right_agents)):
        for number in range(seats):  # Until its first order, a seat's player belongs to the built-in AI.
            engine.perform_action(library().e_BackendAction.idle, on_left, number)
    # It says once that play is on before it is, when the seats do not have their players yet.
    while (info := engine.get_info()).step < 0:
        engine.step()
    return info


def resume(engine: Any, info: Any) -> Any:
    """Skips the stoppage that this report may tell of, and returns the report after it."""
    while not info.is_in_play:
        engine.step()
        info = engine.get_info()
    return info
