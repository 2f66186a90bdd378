"""The per-cell actions: which are legal, and the orders that they stand for.

Masks are [rows, columns, values], and actions [rows, columns]. Of several workers on one city tile, only one
gets the cell's action. The others may leave in the turns after, since a city has no cooldown.
"""

from __future__ import annotations

import numpy as np

from sparring.games.lux.position import (
    BUILD_CART,
    BUILD_CITY,
    BUILD_WORKER,
    CART,
    GOODS,
    MOVE,
    NOBODY,
    PILLAGE,
    RESEARCH,
    RESEARCH_NEEDED,
    SIDE,
    TRANSFER,
    URANIUM,
    WAIT,
    WORKER,
    Array,
    Record,
    can_build_city,
    neighbour,
    room_of,
)

_COMPASS = ("north", "east", "south", "west")
CART_ACTIONS = ("wait", *_COMPASS, *(f"give {good} {way}" for good in GOODS for way in _COMPASS))
WORKER_ACTIONS = (*CART_ACTIONS, "pillage", "build city")
CITY_ACTIONS = ("wait", "build worker", "build cart", "research")
FIRST_MOVE, FIRST_TRANSFER, PILLAGE_ACTION, BUILD_ACTION = 1, 5, 17, 18
WORKER_LEAF, CART_LEAF, CITY_LEAF = "action['worker']", "action['cart']", "action['city']"
ACTIONS = {WORKER_LEAF: WORKER_ACTIONS, CART_LEAF: CART_ACTIONS, CITY_LEAF: CITY_ACTIONS}


def idle_masks(side: int) -> dict[str, Array]:
    """By leaf name, masks that allow only waiting."""
    return {name: np.tile(np.arange(len(names)) == WAIT, (side, side, 1)) for name, names in ACTIONS.items()}


def leads(position: Record, team: int, index: int) -> bool:
    """Whether this unit is the team's, is ready, and gets its cell's action."""
    unit = position["units"][index]
    lead = position["cells"][unit["cell"]]["lead"][unit["kind"]]
    return bool(unit["team"] == team and unit["cooldown"] < 1 and lead == index)


def mark_legal(position: Record, team: int, workers: Array, carts: Array, cities: Array) -> None:
    """Into `idle_masks`. What is sure to have no effect stays illegal."""
    for index in range(position["unit_count"]):
        if leads(position, team, index):
            unit = position["units"][index]
            _mark_unit(position, unit, workers if unit["kind"] == WORKER else carts)
    may_build = position["team_units"][team] < position["team_tiles"][team]
    for index in range(position["tile_count"]):
        cell = position["tiles"][index]
        place, y, x = position["cells"][cell], cell // SIDE, cell % SIDE
        if place["owner"] == team and place["cooldown"] < 1:
            cities[y, x, BUILD_WORKER] = cities[y, x, BUILD_CART] = may_build
            cities[y, x, RESEARCH] = position["research"][team] < RESEARCH_NEEDED[URANIUM]


def _mark_unit(position: Record, unit: Record, mask: Array) -> None:
    cells, units = position["cells"], position["units"]
    y, x = unit["cell"] // SIDE, unit["cell"] % SIDE
    for direction in range(4):
        cell = neighbour(position, unit["cell"], direction)
        if cell == NOBODY:
            continue
        there = cells[cell]
        stuck = there["crowd"] == 1 and units[there["roomiest"]]["cooldown"] >= 1
        is_open = there["owner"] == unit["team"] or (there["owner"] == NOBODY and not stuck)
        mask[y, x, FIRST_MOVE + direction] = is_open
        if there["crowd"]:
            partner = units[there["roomiest"]]
            if partner["team"] == unit["team"] and room_of(partner) > 0:
                for good in range(3):
                    mask[y, x, FIRST_TRANSFER + 4 * good + direction] = unit["cargo"][good] > 0
    if unit["kind"] == WORKER:
        here = cells[unit["cell"]]
        mask[y, x, PILLAGE_ACTION] = here["owner"] == NOBODY and here["road"] > 0
        mask[y, x, BUILD_ACTION] = can_build_city(unit, here)


def give_orders(position: Record, team: int, actions: tuple[Array, ...], masks: tuple[Array, ...]) -> None:
    """From those of workers, carts and cities. An illegal action means waiting."""
    for kind in range(WORKER, CART + 1):
        _order_units(position, team, kind, actions[kind], masks[kind])
    _order_tiles(position, team, actions[2], masks[2])


def _order_units(position: Record, team: int, kind: int, actions: Array, mask: Array) -> None:
    """A transfer gives all that fits."""
    for index in range(position["unit_count"]):
        unit = position["units"][index]
        if unit["kind"] != kind or not leads(position, team, index):
            continue
        action = _checked(actions, mask, unit["cell"])
        if action >= PILLAGE_ACTION:
            unit["order"] = PILLAGE if action == PILLAGE_ACTION else BUILD_CITY
        elif action >= FIRST_TRANSFER:
            good, direction = divmod(action - FIRST_TRANSFER, 4)
            unit["order"], unit["good"], unit["amount"] = TRANSFER, good, unit["cargo"][good]
            unit["partner"] = position["cells"][neighbour(position, unit["cell"], direction)]["roomiest"]
        elif action >= FIRST_MOVE:
            unit["order"], unit["direction"] = MOVE, action - FIRST_MOVE
        else:
            unit["order"] = WAIT


def _order_tiles(position: Record, team: int, actions: Array, mask: Array) -> None:
    for index in range(position["tile_count"]):
        cell = position["tiles"][index]
        place = position["cells"][cell]
        if place["owner"] == team and place["cooldown"] < 1:
            place["order"] = _checked(actions, mask, cell)


def _checked(actions: Array, mask: Array, cell: int) -> int:
    y, x = cell // SIDE, cell % SIDE
    action = int(actions[y, x])
    return action if WAIT < action < mask.shape[2] and mask[y, x, action] else WAIT


def action_of(position: Record, unit: Record) -> int:
    """The action that comes closest to its order, or -1 for a transfer within a cell."""
    if unit["order"] == MOVE and unit["direction"] < 4:
        return FIRST_MOVE + int(unit["direction"])
    if unit["order"] == TRANSFER:
        around = [neighbour(position, int(unit["cell"]), direction) for direction in range(4)]
        cell = position["units"][unit["partner"]]["cell"]
        return FIRST_TRANSFER + 4 * int(unit["good"]) + around.index(cell) if cell in around else -1
    if unit["kind"] == CART:
        return WAIT
    return {PILLAGE: PILLAGE_ACTION, BUILD_CITY: BUILD_ACTION}.get(int(unit["order"]), WAIT)
