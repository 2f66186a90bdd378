"""A game: its env, and what else it brings along."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sparring.data.spec import GameSpec
from sparring.data.turn import Actor
from sparring.envs.batch_env import BatchEnv
from sparring.envs.foresight import Resolve, Simulator, Symmetries
from sparring.envs.kaggle import Kaggle

Bot = Callable[[Any, np.random.SeedSequence], Actor]


@dataclass(frozen=True, kw_only=True)
class Game:
    """Give `make` or `make_batch`. Both, and `describe`, take the `game_args` as keywords.

    Attributes:
        make: returns one Gymnasium or PettingZoo env.
        make_batch: takes a number of games, and returns a BatchEnv.
        describe: returns the BatchEnv's spec, which spares the coordinator loading its engine.
        preset: settings that replace the defaults, or a function that takes the `game_args` and returns them.
        bots: by name, functions from the BatchEnv and seeds to an Actor.
        drawing: a script, or a folder of scripts, that draws what `BatchEnv.scene` gives, for replays.
        recordings: other formats of replay, by suffix: functions from all scenes and each seat's player to
            the file's bytes.
        slow: its steps cost far more than a network's, so `eval` shares the episodes among the cores.
        kaggle: how the game looks on Kaggle.
        symmetries: from a batch of observations and masks to its other views, for averaging at play time.
        simulator: takes the `game_args` too, and returns a Simulator, for search.
        resolve: fits the choices of a greedy policy together, where they can get in each other's way.
    """

    make: Callable[..., Any] | None = None
    make_batch: Callable[..., BatchEnv] | None = None
    describe: Callable[..., GameSpec] | None = None
    preset: Mapping[str, Any] | Callable[..., Mapping[str, Any]] = field(default_factory=dict)
    bots: Mapping[str, Bot] = field(default_factory=dict)
    drawing: Path | None = None
    recordings: Mapping[str, Callable[[Sequence[Any], Sequence[str]], bytes]] = field(default_factory=dict)
    slow: bool = False
    kaggle: Kaggle | None = None
    symmetries: Symmetries | None = None
    simulator: Callable[..., Simulator] | None = None
    resolve: Resolve | None = None

    def __post_init__(self) -> None:
        if (self.make is None) == (self.make_batch is None):
            raise TypeError("a Game needs either make or make_batch")
