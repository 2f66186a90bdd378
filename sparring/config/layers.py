"""Merges layers of settings, later over earlier, into one checked Config."""

import copy
import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sparring.config.schema import FIELDS, FIXED_KEYS, GROUPS, ISOLATED_GAMES, Config
from sparring.config.sources import to_arguments
from sparring.errors import InputError
from sparring.importing import is_same_code

# Groups whose keys the game names.
_OPEN_GROUPS = ("game_args", "reward.weights", "net.args")


class SettingError(InputError):
    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys  # Those at fault, the most exact first.


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested or dotted keys, in any mix, as dotted keys. Refuses those that the schema lacks."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if key in GROUPS or key in _OPEN_GROUPS:
            if not isinstance(value, Mapping | None):
                raise SettingError(f"{key} is a group of settings: write {key}.NAME=VALUE", key)
            flat |= flatten(value or {}, f"{key}.")
        elif key in FIELDS or key.startswith(tuple(f"{group}." for group in _OPEN_GROUPS)):
            flat[key] = value
        else:
            raise SettingError(f"unknown setting {key}; the nearest is {_nearest(key)}", key)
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
        key = ".".join(map(str, place[: 3 if ".".join(map(str, place[:2])) in _OPEN_GROUPS else 2]))
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if key in ("", *GROUPS):  # Settings that do not go together, which the reason names.
            raise SettingError(reason, *re.findall(r"\w+\.\w+", reason), key) from None
        named = ".".join(map(str, place)) if key in ("learner.objectives", "net.value_heads") else key
        raise SettingError(f"{named}={error['input']!r} is not valid: {reason}", named, key) from None


def resume(saved: Config, given: Mapping[str, Any]) -> Config:
    """The settings for going on with a run: `given` over `saved`."""
    before, asked = flatten(saved.model_dump()), flatten(given)
    if saved.init and Path(str(asked.get("init"))).name == Path(saved.init).name:
        asked["init"] = saved.init  # The run has its own copy, so the source may have moved.
    # A spent time budget would otherwise end at once a run that was just given more steps.
    new_budget = (
        {"budget.steps": None, "budget.minutes": None} if any(k.startswith("budget.") for k in asked) else {}
    )
    newly_isolated = (before["rollout.isolation"], asked.get("rollout.isolation")) == ("none", "process")
    fewer_games = {"rollout.envs": min(saved.rollout.envs, ISOLATED_GAMES)} if newly_isolated else {}
    config = merge(before, new_budget, fewer_games, asked)
    after = flatten(config.model_dump())
    for key in FIXED_KEYS:
        if before[key] != after[key] and not is_same_code(str(before[key]), str(after[key])):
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
