"""The kernels that step and observe N games. They compile the export's files, which may not import numba."""

import numpy as np

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.lux import features, orders
from sparring.games.lux import position as positions_module
from sparring.games.lux.features import observe
from sparring.games.lux.mining import REQUESTS
from sparring.games.lux.orders import give_orders, mark_legal
from sparring.games.lux.position import NOBODY, survey
from sparring.games.lux.rules import TRAFFIC, play_turn

for _module in (positions_module, features, orders):
    for _function in vars(_module).values():
        if callable(_function) and _function.__module__ == _module.__name__:
            part(_function)


def make_scratch() -> tuple[Array, Array]:
    requests = np.zeros(1, REQUESTS)
    requests["first"] = NOBODY
    return np.zeros(1, TRAFFIC), requests


@part
def _of_seat(grids: tuple[Array, ...], game: int, team: int) -> tuple[Array, ...]:
    return grids[0][game, team], grids[1][game, team], grids[2][game, team]


@kernel
def play_turns(
    positions: Array,
    playing: Array,
    commanded: Array,
    actions: tuple[Array, ...],
    masks: tuple[Array, ...],
    scratch: tuple[Array, Array],
) -> None:
    """`playing` is [N]. The seats [N, 2] that are `commanded` have their orders already."""
    for game in range(len(positions)):
        if playing[game]:
            for team in range(2):
                if not commanded[game, team]:
                    give_orders(
                        positions[game], team, _of_seat(actions, game, team), _of_seat(masks, game, team)
                    )
            play_turn(positions[game], scratch[0][0], scratch[1][0])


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
