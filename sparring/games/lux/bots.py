"""Scripted teams. They read the observation, and climb its nearness channels."""

import numpy as np

from sparring import Array, Decision, Turn
from sparring.games.compiling import draw, kernel, part
from sparring.games.lux.features import (
    BOARD_LEAF,
    FACTS_LEAF,
    FULL,
    HARVEST,
    LOAD,
    NEAR_HARVEST,
    NEAR_NEED,
    NEAR_SITE,
    NEAR_TILE,
    REACH,
    RIVALS,
    TILE,
    TILE_NEED,
    UNTIL_NIGHT,
    WORKERS,
)
from sparring.games.lux.orders import (
    BUILD_ACTION,
    CART_LEAF,
    CITY_LEAF,
    FIRST_MOVE,
    WORKER_LEAF,
)
from sparring.games.lux.position import ACROSS, BUILD_WORKER, CENTRE, DOWN, RESEARCH, WAIT

_DUSK = 8  # Turns before night from which cities come before building.
_ERRAND = 4  # Most moves that a worker then goes to feed one.


class Scripted:
    """With `builds` it spreads along the resources. Without, its one worker only feeds its one tile."""

    def __init__(self, seeds: np.random.SeedSequence, builds: bool) -> None:
        self._stream, self._builds = seeds.generate_state(1, np.uint64), builds

    def decide(self, turn: Turn) -> Decision:
        boards = np.ascontiguousarray(turn.observations[BOARD_LEAF])
        grids = boards.shape[:3]
        legal = np.ascontiguousarray(turn.masks[WORKER_LEAF]).reshape(*grids, -1)
        workers, claimed = np.zeros(grids, np.int64), boards[..., WORKERS] > 0
        daylight = turn.observations[FACTS_LEAF][:, UNTIL_NIGHT].astype(np.int64)
        _lead_workers(boards, daylight, legal, self._builds, self._stream, claimed, workers)
        offered = turn.masks[CITY_LEAF]
        cities = np.where(offered[..., BUILD_WORKER], BUILD_WORKER, offered[..., RESEARCH] * RESEARCH)
        workers = workers.reshape(cities.shape)
        return Decision({WORKER_LEAF: workers, CART_LEAF: np.zeros_like(workers), CITY_LEAF: cities})


@part
def _goal(here: Array, daylight: int, builds: bool) -> int:
    """The channel to climb."""
    if not builds:
        return NEAR_TILE if here[FULL] else NEAR_HARVEST
    if daylight <= _DUSK and here[NEAR_NEED] >= REACH - _ERRAND and here[LOAD] >= 60:
        return NEAR_NEED
    if not daylight and here[TILE] and (not here[TILE_NEED] or here[HARVEST] >= 4):
        return NEAR_TILE
    return NEAR_SITE if here[FULL] else NEAR_HARVEST


@part
def _appeal(there: Array, goal: int, daylight: int) -> int:
    appeal = 100 * there[goal] + 3 * min(there[HARVEST], 8) - 60 * there[RIVALS]
    if goal == NEAR_SITE:  # A tile would take the cargo, and one beside it is cheaper to light.
        appeal += 30 * (there[NEAR_TILE] == REACH - 1) - 400 * there[TILE]
    if not daylight and not there[HARVEST] and not there[TILE]:
        appeal -= 150
    return int(appeal)


@kernel
def _lead_workers(
    boards: Array, daylight: Array, legal: Array, builds: bool, stream: Array, claimed: Array, actions: Array
) -> None:
    for seat in range(len(boards)):
        for y in range(boards.shape[1]):
            for x in range(boards.shape[2]):
                here = boards[seat, y, x]
                if not here[WORKERS]:
                    continue
                goal = _goal(here, daylight[seat], builds)
                lasts = daylight[seat] > 3 or here[HARVEST] >= 4
                if goal == NEAR_SITE and legal[seat, y, x, BUILD_ACTION] and here[HARVEST] and lasts:
                    actions[seat, y, x] = BUILD_ACTION
                    continue
                way, best = CENTRE, _appeal(here, goal, daylight[seat]) + 5
                for direction in range(4):
                    if legal[seat, y, x, FIRST_MOVE + direction]:
                        to_y, to_x = y + DOWN[direction], x + ACROSS[direction]
                        there = boards[seat, to_y, to_x]
                        appeal = _appeal(there, goal, daylight[seat]) + draw(stream, 5)
                        if appeal > best and (there[TILE] or not claimed[seat, to_y, to_x]):
                            way, best = direction, appeal
                claimed[seat, y, x] = False
                claimed[seat, y + DOWN[way], x + ACROSS[way]] = True
                actions[seat, y, x] = WAIT if way == CENTRE else FIRST_MOVE + way
