"""The settings that have an option or a keyword argument of their own."""

from collections.abc import Mapping
from typing import Any

_KEYS = {
    "steps": "budget.steps",
    "minutes": "budget.minutes",
    "seed": "seed",
    "init": "init",
    "servers": "launch.servers",
    "dispatchers": "launch.dispatchers",
    "learners": "launch.learners",
}


def with_shorthands(settings: Mapping[str, Any], **shorthands: float | str | None) -> dict[str, Any]:
    return {**settings, **{_KEYS[name]: value for name, value in shorthands.items() if value is not None}}
