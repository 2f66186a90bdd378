"""The numbers in a Python env's `info`, which become charts."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from sparring.data.layout import Array

# Those that Sparring reads for other ends, and ale-py's number of each env.
_NO_FIGURES = {"action_mask", "reward_terms", "rank", "outcome", "final_obs", "env_id"}
_MAX_DEPTH = 4


def numbers_in(info: Any) -> Iterator[tuple[str, float]]:
    """Of one env. Nested keys are joined by dots."""
    for name, value, _ in _entries(info):
        if isinstance(value, Real | np.bool_) or (_is_numeric(value) and value.size == 1):
            yield name, float(np.asarray(value).item())


def columns_in(info: Any, games: int) -> Iterator[tuple[str, Array]]:
    """Of a vector env: [games] values, NaN where a game gave none."""
    for name, values, given in _entries(info.get("final_info", info)):
        if _is_numeric(values) and values.shape == (games,):
            yield name, np.where(given, values, np.nan)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _entries(info: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any, Any]]:
    """Name, value, and what a vector env gives beside it to say which games have it."""
    if isinstance(info, Mapping) and len(path) < _MAX_DEPTH:
        for key, value in info.items():
            if isinstance(key, str) and not key.startswith("_") and key not in _NO_FIGURES:
                yield ".".join((*path, key)), value, info.get(f"_{key}", True)
                yield from _entries(value, (*path, key))
