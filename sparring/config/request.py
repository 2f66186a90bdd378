"""Turns a GAME argument and its KEY=VALUE pairs into the settings that the user gave."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.config.layers import flatten
from sparring.config.sources import read_file


def given_settings(game: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    if game.lower().endswith((".yaml", ".yml")):
        path = Path(game).expanduser()
        settings = flatten(read_file(path))
        settings["game"] = absolute_game(settings["game"], path.parent)
    else:
        settings = {"game": absolute_game(game, Path())}
    return settings | flatten(overrides)


def absolute_game(game: str, folder: Path) -> str:
    """A loose file is named absolutely, so that the run opens from any working directory."""
    file, colon, factory = game.rpartition(":")
    if colon and file.endswith(".py"):
        return f"{(folder / Path(file).expanduser()).resolve()}:{factory}"
    return game
