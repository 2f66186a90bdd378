"""Distributed reinforcement learning for game agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.arena.evaluation import evaluate
    from sparring.arena.player import load
    from sparring.errors import InputError, RunError
    from sparring.launch.status import status
    from sparring.launch.training import train

__all__ = ["InputError", "RunError", "evaluate", "load", "status", "train"]

# Imported on first use: most processes must start without torch.
_HOMES = {
    "InputError": "errors",
    "RunError": "errors",
    "evaluate": "arena.evaluation",
    "load": "arena.player",
    "status": "launch.status",
    "train": "launch.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparring' has no attribute {name!r}")
    return getattr(import_module(f"sparring.{_HOMES[name]}"), name)
