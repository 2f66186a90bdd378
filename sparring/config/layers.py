"""Merges layers of settings, later over earlier, into one checked Config."""

import copy
import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sparring.config.schema import FIELDS, FIXED_KEYS, GROUPS, ISOLATED_GAMES, Config
from sparring.config.sources import to_arguments
from sparring.errors import InputError

# Groups whose keys the game names.
_OPEN_GROUPS = ("game_args", "reward.weights")


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested or dotted keys, in any mix, as dotted keys. Refuses those that the schema lacks."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if key in GROUPS or key in _OPEN_GROUPS:
            if not isinstance(value, Mapping | None):
                raise InputError(f"{key} is a group of settings: write {key}.NAME=VALUE")
            flat |= flatten(value or {}, f"{key}.")
        elif key in FIELDS or key.startswith(tuple(f"{group}." for group in _OPEN_GROUPS)):
            flat[key] = value
        else:
            raise InputError(f"unknown setting {key}; the nearest is {_nearest(key)}")
    return flat


def _nearest(key: str) -> str:
    same_name = [known for known in FIELDS if known.rpartition(".")[2] == key.rpartition(".")[2]]
    return difflib.get_close_matches(key, same_name or FIELDS, n=1, cutoff=0)[0]


def merge(*layers: Mapping[str, Any]) -> Config:
    nested: dict[str, Any] = {}
    for layer in layers:
        for key, value in flatten(layer).items():
            *parents, name = key.split(".")
            group = nested
            for parent in parents:
                if not isinstance(group.get(parent), dict):
                    group[parent] = {}
                group = group[parent]
            group[name] = copy.deepcopy(value)
    try:
        return Config.model_validate(nested)
    except ValidationError as errors:
        error = errors.errors()[0]
        place = error["loc"]
        key = ".".join(map(str, place[: 3 if place[:2] == ("reward", "weights") else 2]))
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        message = reason if key in ("", *GROUPS) else f"{key}={error['input']!r} is not valid: {reason}"
        raise InputError(message) from None


def resume(saved: Config, given: Mapping[str, Any]) -> Config:
    """The settings for going on with a run: `given` over `saved`."""
    before, asked = flatten(saved.model_dump()), flatten(given)
    # A spent time budget would otherwise end at once a run that was just given more steps.
    new_budget = (
        {"budget.steps": None, "budget.minutes": None} if any(k.startswith("budget.") for k in asked) else {}
    )
    newly_isolated = (before["rollout.isolation"], asked.get("rollout.isolation")) == ("none", "process")
    fewer_games = {"rollout.envs": min(saved.rollout.envs, ISOLATED_GAMES)} if newly_isolated else {}
    config = merge(before, new_budget, fewer_games, asked)
    after = flatten(config.model_dump())
    for key in FIXED_KEYS:
        if before[key] != after[key] and not (key == "game" and _has_moved(before[key], after[key])):
            raise InputError(
                f"{key} is {before[key]} in this run and cannot change to {after[key]}; "
                "give another --run-dir to start a new run"
            )
    return config


def changes(before: Config, after: Config) -> list[str]:
    old = flatten(before.model_dump())
    return to_arguments(
        {key: value for key, value in flatten(after.model_dump()).items() if old.get(key) != value}
    )


def _has_moved(old_game: str, new_game: str) -> bool:
    """A game in a loose file is the same game after its folder is moved or copied."""
    if ".py:" not in old_game or Path(old_game).name != Path(new_game).name:
        return False
    old, new = (Path(game.rpartition(":")[0]) for game in (old_game, new_game))
    return not (old.is_file() and new.is_file()) or old.read_bytes() == new.read_bytes()
