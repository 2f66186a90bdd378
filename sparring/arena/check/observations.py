"""Compares what a Python env shows with its spaces, before an adapter casts it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from sparring.arena.check.findings import Findings, Unplayable
from sparring.data.layout import Array
from sparring.data.spaces import pick
from sparring.data.spec import GameSpec, Leaf


def inspect_observation(
    findings: Findings, role: GameSpec, space: spaces.Space[Any], observation: Any
) -> None:
    for leaf in role.observations:
        value, own = _array(findings, leaf, observation), pick(space, leaf)
        if not _has_type(pick(observation, leaf), value, leaf):
            findings.add(
                "dtype",
                leaf.name,
                f"{leaf.name} is {value.dtype}, but its space is {leaf.dtype}",
                f"return it with .astype(np.{leaf.dtype}), or give the space dtype=np.{value.dtype}",
            )
        if isinstance(own, spaces.Box | spaces.MultiBinary):
            low, high = (own.low, own.high) if isinstance(own, spaces.Box) else (0, 1)
            rounded = value.astype(leaf.dtype) if np.dtype(leaf.dtype).kind == "f" else value
            inspect_bounds(findings, leaf, rounded, low, high)


def inspect_bounds(findings: Findings, leaf: Leaf, values: Array, low: Any, high: Any) -> None:
    values, low, high = np.broadcast_arrays(values, low, high)
    if (outside := (values < low) | (values > high)).any():
        value, low, high = (each[outside][0].item() for each in (values, low, high))
        findings.add(
            "outside_space",
            leaf.name,
            f"{leaf.name} holds {value:g} where its space goes from {low:g} to {high:g}",
            "widen the space, or clip the value",
        )


def _array(findings: Findings, leaf: Leaf, observation: Any) -> Array:
    try:
        value = np.asarray(pick(observation, leaf))
    except LookupError, TypeError, ValueError:
        value = np.array(None)
    if value.dtype.kind not in "biuf":
        problem = f"{leaf.name} is missing, or is not an array of numbers"
    elif value.shape != leaf.shape:
        problem = f"{leaf.name} has shape {value.shape}, but its space has {leaf.shape}"
    else:
        return value
    mend = f"give an array of shape {leaf.shape} at the reset and at every step, or change the space"
    findings.add("shape", leaf.name, problem, mend)
    raise Unplayable


def _has_type(given: Any, value: Array, leaf: Leaf) -> bool:
    """Discrete values may be any integers, and Python's own numbers have no width."""
    if isinstance(given, np.ndarray) and not leaf.discrete and leaf.dtype != "int8":
        return bool(np.can_cast(value.dtype, leaf.dtype))
    return value.dtype.kind != "f" or np.dtype(leaf.dtype).kind == "f"
