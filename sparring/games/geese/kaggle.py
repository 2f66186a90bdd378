"""Hungry Geese as Kaggle's agents see it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sparring import Array, Kaggle
from sparring.games.geese import features
from sparring.games.geese.features import ACTION_LEAF, DIRECTIONS, GEESE

if TYPE_CHECKING:
    from sparring.games.geese.env import Geese


def _observe(env: Geese, seat: int) -> dict[str, Any]:
    game, goose = divmod(seat, GEESE)
    return {"remainingOverageTime": 60, "index": goose, **env.scene(game)}


def _act(env: Geese, seat: int, answer: Any) -> dict[str, Array] | None:
    if answer is None:  # Kaggle fills in its default.
        answer = "NORTH"
    if not isinstance(answer, str) or answer not in DIRECTIONS:
        return None
    return _move(env, seat, DIRECTIONS.index(answer))


def _forfeit(env: Geese, seat: int) -> dict[str, Array]:
    """A goose that turns back vanishes at once. Before its first move it needs a heading to turn from."""
    place = divmod(seat, GEESE)
    env.heading[place] = max(env.heading[place], 0)
    return _move(env, seat, env.heading[place] ^ 2)


def _move(env: Geese, seat: int, direction: int) -> dict[str, Array]:
    return {ACTION_LEAF: env.to_actions(np.array([seat]), np.array([direction]))}


KAGGLE = Kaggle(
    environment="hungry_geese",
    configuration={
        "episodeSteps": features.LAST_STEP + 1,
        "actTimeout": 1,
        "runTimeout": 1200,
        "columns": features.COLUMNS,
        "rows": features.ROWS,
        "hunger_rate": features.HUNGER_EVERY,
        "min_food": features.FOOD,
        "max_length": 99,
    },
    observe=_observe,
    act=_act,
    forfeit=_forfeit,
    codec=Path(__file__).with_name("codec.py"),
    codec_imports=tuple(
        Path(__file__).with_name(f"{name}.py") for name in ("features", "moves", "simulator", "symmetry")
    ),
)
