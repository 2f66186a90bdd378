"""Turns a GAME argument and its KEY=VALUE pairs into the settings that the user gave."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.config.layers import flatten
from sparring.config.sources import read_file

_PLAYER_KEYS = {"league.opponents", "league.anchor", "eval.against"}


def given_settings(game: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    if game.lower().endswith((".yaml", ".yml")):
        path = Path(game).expanduser()
        settings = flatten(read_file(path))
        settings["game"] = absolute_game(settings["game"], path.parent)
        for key in settings.keys() & _PLAYER_KEYS:
            settings[key] = _players_beside(settings[key], path.parent)
    else:
        settings = {"game": absolute_game(game, Path())}
    settings |= flatten(overrides)
    if settings.get("seats.teams", []) is None:  # That asks for the teams in the preset.
        del settings["seats.teams"]
    return settings


def absolute_game(game: str, folder: Path) -> str:
    """A loose file is named absolutely, so that the run opens from any working directory."""
    file, colon, factory = game.rpartition(":")
    if colon and file.endswith(".py"):
        return f"{(folder / Path(file).expanduser()).resolve()}:{factory}"
    return game


def _players_beside(players: Any, folder: Path) -> Any:
    """A path in a file is relative to that file. A bare word is left alone, as it may be a bot."""
    if isinstance(players, list):
        return [_players_beside(player, folder) for player in players]
    is_path = isinstance(players, str) and any(sign in players for sign in "/.@")
    return str((folder / Path(players).expanduser()).resolve()) if is_path else players
