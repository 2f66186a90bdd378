"""The kernels that step and observe N games. They compile the export's files, which may not import numba."""

import numpy as np

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.lux import features, orders
from sparring.games.lux import position as positions_module
from sparring.games.lux.features import observe
from sparring.games.lux.mining import REQUESTS
from sparring.games.lux.orders import mark_legal, order_tiles, order_units
from sparring.games.lux.position import CART, WORKER, survey
from sparring.games.lux.rules import TRAFFIC, play_turn

for _module in (positions_module, features, orders):
    for _function in vars(_module).values():
        if callable(_function) and _function.__module__ == _module.__name__:
            part(_function)


def make_scratch() -> tuple[Array, Array]:
    return np.zeros(1, TRAFFIC), np.zeros(1, REQUESTS)


@kernel
def give_orders(positions: Array, seats: Array, actions: tuple[Array, ...], masks: tuple[Array, ...]) -> None:
    """For the `seats` [N, 2] that are true. Actions and masks are those of workers, carts and cities."""
    for game in range(len(positions)):
        for team in range(2):
            if seats[game, team]:
                for kind in range(WORKER, CART + 1):
                    order_units(
                        positions[game], team, kind, actions[kind][game, team], masks[kind][game, team]
                    )
                order_tiles(positions[game], team, actions[2][game, team], masks[2][game, team])


@kernel
def play_turns(positions: Array, playing: Array, traffic: Array, requests: Array) -> None:
    for game in range(len(positions)):
        if playing[game]:
            play_turn(positions[game], traffic[0], requests[0])


@kernel
def observe_all(positions: Array, boards: Array, facts: Array, masks: tuple[Array, ...]) -> None:
    """Into zeros, and masks that allow only waiting."""
    workers, carts, cities = masks
    for game in range(len(positions)):
        for team in range(2):
            observe(positions[game], team, boards[game, team], facts[game, team])
            mark_legal(positions[game], team, workers[game, team], carts[game, team], cities[game, team])


@kernel
def survey_some(positions: Array, games: Array) -> None:
    for game in games:
        survey(positions[game])
