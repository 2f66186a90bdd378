"""Distributed reinforcement learning for game agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.arena.evaluation import evaluate
    from sparring.arena.export.exporting import export
    from sparring.arena.player import load
    from sparring.arena.replay.watching import watch
    from sparring.arena.report.reporting import report
    from sparring.envs.as_pettingzoo import make
    from sparring.envs.game import Game
    from sparring.envs.structured_spaces import Label, Pointer, Units
    from sparring.errors import InputError, RunError
    from sparring.launch.pulling import pull
    from sparring.launch.status import status
    from sparring.launch.training import train

__all__ = [
    "Game",
    "InputError",
    "Label",
    "Pointer",
    "RunError",
    "Units",
    "evaluate",
    "export",
    "load",
    "make",
    "pull",
    "report",
    "status",
    "train",
    "watch",
]

# Imported on first use: most processes must start without torch.
_HOMES = {
    "Game": "envs.game",
    "InputError": "errors",
    "Label": "envs.structured_spaces",
    "Pointer": "envs.structured_spaces",
    "RunError": "errors",
    "Units": "envs.structured_spaces",
    "evaluate": "arena.evaluation",
    "export": "arena.export.exporting",
    "load": "arena.player",
    "make": "envs.as_pettingzoo",
    "pull": "launch.pulling",
    "report": "arena.report.reporting",
    "status": "launch.status",
    "train": "launch.training",
    "watch": "arena.replay.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparring' has no attribute {name!r}")
    return getattr(import_module(f"sparring.{_HOMES[name]}"), name)
