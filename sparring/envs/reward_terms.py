"""Named reward terms of Python envs: listed in the metadata, and given in each step's info."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.data.spec import GameSpec
from sparring.errors import InputError

TERMS = "reward_terms"
UNNAMED: tuple[str, ...] = GameSpec.model_fields["reward_terms"].default
# Relative to the terms' sizes: enough for an env that adds them up in fp32.
_ROUNDING = 1e-4


def listed_terms(env: Any) -> tuple[str, ...]:
    """Empty for an env that only has its scalar reward."""
    names = getattr(env, "metadata", {}).get(TERMS, ())
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)):
        raise InputError(f"the game's metadata[{TERMS!r}] must be a list of names, not {names!r}")
    return tuple(names)


class RewardSplitter:
    """The terms must add up to the reward, which catches one that is forgotten, stale or scaled."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._columns = {name: column for column, name in enumerate(names)}

    def __call__(self, reward: Any, info: Any) -> list[float]:
        """One amount for each term."""
        given = info.get(TERMS, {}) if info else {}
        amounts = [0.0] * len(self._columns)
        try:
            for name, amount in given.items():
                amounts[self._columns[name]] = _number(amount)
        except KeyError:
            raise InputError(
                f"info[{TERMS!r}] has {name!r}, but metadata[{TERMS!r}] lists only {', '.join(self._columns)}"
            ) from None
        except AttributeError, TypeError, ValueError:
            raise InputError(f"info[{TERMS!r}] must be a dict of numbers, not {given!r}") from None
        total = _number(reward)
        if not math.isfinite(total):
            amounts[0] = total  # So that its unroll is dropped and counted, as without terms.
        elif abs(total - sum(amounts)) > _ROUNDING * sum(map(abs, amounts)):
            raise InputError(_mismatch(total, given))
        return amounts


def _number(value: Any) -> float:
    # A continuous action's cost is often an array of one element.
    return float(value.item() if isinstance(value, np.ndarray) else value)


def _mismatch(reward: float, given: Mapping[str, Any]) -> str:
    return (
        f"the game's reward is {reward:g}, but the info[{TERMS!r}] beside it is {dict(given)}: the terms "
        "must add up to the reward. To scale or drop a term, set reward.weights.NAME"
    )
