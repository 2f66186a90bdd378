"""Lux as Kaggle's agents see it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sparring import Array, Kaggle
from sparring.games.lux.commands import label_orders, read_commands
from sparring.games.lux.orders import ACTIONS
from sparring.games.lux.position import TURNS, WAIT
from sparring.games.lux.updates import write_updates

if TYPE_CHECKING:
    from sparring.games.lux.env import Lux

_CODEC_IMPORTS = ("position", "updates", "features", "orders", "commands", "resolving", "symmetry")


def _observe(env: Lux, seat: int) -> dict[str, Any]:
    game, team = divmod(seat, 2)
    position = env.positions[game]
    width, height, turn = (int(position[name]) for name in ("width", "height", "turn"))
    # Kaggle shares team 0's updates, so both teams find its number in the first line.
    opening = [] if turn else ["0", f"{width} {height}"]
    return {
        "remainingOverageTime": 60,
        "step": turn,
        "width": width,
        "height": height,
        "reward": int(10_000 * position["team_tiles"][team] + position["team_units"][team]) if turn else 0,
        "updates": opening + write_updates(position),
        "globalUnitIDCount": int(position["last_unit_id"]),
        "globalCityIDCount": int(position["last_city_id"]),
        "player": team,
    }


def _act(env: Lux, seat: int, answer: Any) -> dict[str, Array] | None:
    """The env obeys the commands themselves. The actions only show what they mean."""
    commands = [] if answer is None else answer
    if not isinstance(commands, list) or not all(isinstance(command, str) for command in commands):
        return None
    game, team = divmod(seat, 2)
    read_commands(env.positions[game], team, commands, limited=False)
    masks = {name: mask[game, team] for name, mask in env.masks.items()}
    labels = label_orders(env.positions[game], team, env.side, masks)
    env.command(seat, commands)
    return {name: np.maximum(each, WAIT) for name, each in labels.items()}


def _forfeit(env: Lux, seat: int) -> dict[str, Array]:
    env.resign(seat)
    return {name: np.full(env.side**2, WAIT) for name in ACTIONS}


KAGGLE = Kaggle(
    environment="lux_ai_2021",
    configuration={
        "episodeSteps": TURNS + 1,
        "actTimeout": 3,
        "runTimeout": 1200,
        "mapType": "random",
        "width": -1,
        "height": -1,
        "annotations": False,
        "loglevel": 0,
    },
    observe=_observe,
    act=_act,
    forfeit=_forfeit,
    codec=Path(__file__).with_name("codec.py"),
    codec_imports=tuple(Path(__file__).with_name(f"{name}.py") for name in _CODEC_IMPORTS),
    export_args={"board": None},  # The competition has maps of every size.
    episode_args={"board": 32},
    seat_field="player",
)
