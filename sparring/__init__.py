"""Distributed reinforcement learning for game agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.acting.search.settings import Search as Search
    from sparring.arena.check.checking import check as check
    from sparring.arena.evaluation import evaluate as evaluate
    from sparring.arena.export.exporting import export as export
    from sparring.arena.player import load as load
    from sparring.arena.recording import record as record
    from sparring.arena.replay.watching import watch as watch
    from sparring.arena.report.reporting import report as report
    from sparring.data.layout import Array as Array
    from sparring.data.spaces import describe as describe
    from sparring.data.spec import GameSpec as GameSpec
    from sparring.data.spec import Leaf as Leaf
    from sparring.data.structured_spaces import Board as Board
    from sparring.data.structured_spaces import Label as Label
    from sparring.data.structured_spaces import PerCell as PerCell
    from sparring.data.structured_spaces import Pointer as Pointer
    from sparring.data.structured_spaces import Units as Units
    from sparring.data.turn import Actor as Actor
    from sparring.data.turn import Decision as Decision
    from sparring.data.turn import Turn as Turn
    from sparring.envs.as_pettingzoo import make as make
    from sparring.envs.batch_env import BatchEnv as BatchEnv
    from sparring.envs.foresight import Simulator as Simulator
    from sparring.envs.game import Game as Game
    from sparring.envs.kaggle import Kaggle as Kaggle
    from sparring.envs.kaggle_games import kaggle_game as kaggle_game
    from sparring.errors import InputError as InputError
    from sparring.errors import RunError as RunError
    from sparring.launch.imitating import imitate as imitate
    from sparring.launch.project import new as new
    from sparring.launch.pulling import pull as pull
    from sparring.launch.setting import set_settings as set_settings
    from sparring.launch.status import status as status
    from sparring.launch.training import train as train
    from sparring.training.objective import Objective as Objective
    from sparring.training.objective import Outputs as Outputs
    from sparring.training.objective import Steps as Steps

# Imported on first use: most processes must start without torch.
_HOMES = {
    "Actor": "data.turn",
    "Array": "data.layout",
    "BatchEnv": "envs.batch_env",
    "Board": "data.structured_spaces",
    "Decision": "data.turn",
    "Game": "envs.game",
    "GameSpec": "data.spec",
    "InputError": "errors",
    "Kaggle": "envs.kaggle",
    "Label": "data.structured_spaces",
    "Leaf": "data.spec",
    "Objective": "training.objective",
    "Outputs": "training.objective",
    "PerCell": "data.structured_spaces",
    "Pointer": "data.structured_spaces",
    "RunError": "errors",
    "Search": "acting.search.settings",
    "Simulator": "envs.foresight",
    "Steps": "training.objective",
    "Turn": "data.turn",
    "Units": "data.structured_spaces",
    "check": "arena.check.checking",
    "describe": "data.spaces",
    "evaluate": "arena.evaluation",
    "export": "arena.export.exporting",
    "imitate": "launch.imitating",
    "kaggle_game": "envs.kaggle_games",
    "load": "arena.player",
    "make": "envs.as_pettingzoo",
    "new": "launch.project",
    "pull": "launch.pulling",
    "record": "arena.recording",
    "report": "arena.report.reporting",
    "set_settings": "launch.setting",
    "status": "launch.status",
    "train": "launch.training",
    "watch": "arena.replay.watching",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sparring' has no attribute {name!r}")
    return getattr(import_module(f"sparring.{_HOMES[name]}"), name)
