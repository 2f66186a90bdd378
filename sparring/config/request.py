"""Turns a GAME argument and its KEY=VALUE pairs into the settings that the user gave."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.config.fields import as_list
from sparring.config.file import read_file
from sparring.config.layers import flatten

_PLAYER_KEYS = {"league.opponents", "league.anchor", "eval.against"}


def given_settings(game: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    overrides = flatten(overrides)
    if game.lower().endswith((".yaml", ".yml")):
        path = Path(game).expanduser()
        settings = with_players_beside(
            with_absolute_paths(read_file(path, overrides), path.parent), path.parent
        )
    else:
        settings = with_absolute_paths({"game": game})
    settings |= with_absolute_paths(overrides)
    if settings.get("seats.teams", []) is None:  # That asks for the teams in the preset.
        del settings["seats.teams"]
    return settings


def with_absolute_paths(settings: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Of dotted keys. Loose files are named absolutely, so that the run opens from any working directory."""
    found = dict(settings)
    for key in found.keys() & {"game", "net.factory", "learner.objectives"}:
        found[key] = _code_beside(found[key], folder)
    for key in ("init", "learner.teacher"):
        if isinstance(found.get(key), str):
            found[key] = _beside(found[key], folder)
    if isinstance(paths := as_list(found.get("imitation.episodes")), list):
        found["imitation.episodes"] = [_beside(str(path), folder) for path in paths]
    return found


def with_players_beside(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    return {
        key: _players_beside(value, folder) if key in _PLAYER_KEYS else value
        for key, value in settings.items()
    }


def _code_beside(names: Any, folder: Path) -> Any:
    if isinstance(names, list):
        return [_code_beside(name, folder) for name in names]
    if isinstance(names, dict):
        return {_code_beside(name, folder): value for name, value in names.items()}
    file, _, name = str(names).rpartition(":")
    return f"{_beside(file, folder)}:{name}" if file.endswith(".py") else names


def _players_beside(players: Any, folder: Path) -> Any:
    """A bare word is left alone, as it may be a bot."""
    if isinstance(players, list):
        return [_players_beside(player, folder) for player in players]
    is_path = isinstance(players, str) and any(sign in players for sign in "/.@")
    return _beside(players, folder) if is_path else players


def _beside(path: str, folder: Path) -> str:
    return str((folder / os.path.expanduser(path)).resolve())  # noqa: PTH111 (Path raises for an unknown user.)
