"""Orders from and to Kaggle's commands, such as `m u_1 n`."""

from __future__ import annotations

import re
from typing import Any, Sequence

import numpy as np

from sparring.games.lux.orders import ACTIONS, CART_LEAF, CITY_LEAF, WORKER_LEAF, action_of
from sparring.games.lux.position import (
    BUILD_CART,
    BUILD_CITY,
    BUILD_WORKER,
    CAPACITY,
    CART,
    CENTRE,
    DIRECTIONS,
    GOODS,
    MOVE,
    NOBODY,
    PILLAGE,
    RESEARCH,
    SIDE,
    TRANSFER,
    WAIT,
    Array,
    Record,
    can_build_city,
    neighbour,
)
from sparring.games.lux.updates import coordinates

_TILE_ORDERS = {"bw": BUILD_WORKER, "bc": BUILD_CART, "r": RESEARCH}
_TILE_VERBS = {order: verb for verb, order in _TILE_ORDERS.items()}


def read_commands(position: Record, team: int, commands: Sequence[str], limited: bool = True) -> None:
    """Replaces the team's orders. As in the official engine, a unit or tile obeys its first valid command.

    Args:
        limited: whether building more units than the team has tiles is invalid.
    """
    units, cells = position["units"][: position["unit_count"]], position["cells"]
    units["order"][units["team"] == team] = WAIT
    cells["order"][cells["owner"] == team] = WAIT
    own = {f"u_{units['id'][index]}": int(index) for index in np.flatnonzero(units["team"] == team)}
    room = position["team_tiles"][team] - position["team_units"][team]
    for command in commands:
        verb, *words = command.split(" ")
        if verb in _TILE_ORDERS and len(words) == 2:
            x, y = map(_leading_number, words)
            if not (0 <= x < position["width"] and 0 <= y < position["height"]):
                continue
            place, builds = cells[y * SIDE + x], verb != "r"
            is_free = place["owner"] == team and place["cooldown"] < 1 and place["order"] == WAIT
            if is_free and not (builds and limited and room <= 0):
                place["order"] = _TILE_ORDERS[verb]
                room -= builds
        elif words and words[0] in own:
            unit = units[own[words[0]]]
            if unit["cooldown"] < 1 and unit["order"] == WAIT:
                unit["order"] = _unit_order(position, unit, verb, words[1:], own)


def _unit_order(position: Record, unit: Record, verb: str, words: list[str], own: dict[str, int]) -> int:
    """WAIT if the command is invalid."""
    cell = int(unit["cell"])
    if verb == "p" and not words:
        return PILLAGE
    if verb == "bcity" and not words and can_build_city(unit, position["cells"][cell]):
        return BUILD_CITY
    if verb == "m" and len(words) == 1 and words[0] in DIRECTIONS:
        unit["direction"] = DIRECTIONS.index(words[0])
        target = neighbour(position, cell, DIRECTIONS.index(words[0]))
        if target == cell or (target != NOBODY and position["cells"][target]["owner"] != 1 - unit["team"]):
            return MOVE
    if verb == "t" and len(words) == 3 and words[0] in own and words[1] in GOODS:
        partner, amount = position["units"][own[words[0]]], _leading_number(words[2])
        reach = [neighbour(position, cell, direction) for direction in range(CENTRE + 1)]
        if partner["id"] != unit["id"] and partner["cell"] in reach and amount >= 0:
            unit["partner"], unit["good"] = own[words[0]], GOODS.index(words[1])
            unit["amount"] = min(amount, CAPACITY[CART])
            return TRANSFER
    return WAIT


def _leading_number(word: str) -> int:
    """As JavaScript's parseInt reads it, so that `20.0` is 20. Without one, -1."""
    found = re.match(r"\s*[+-]?[0-9]+", word)
    return int(found.group()) if found else -1


def write_commands(position: Record, team: int) -> list[str]:
    commands, units = [], position["units"]
    for unit in units[: position["unit_count"]]:
        if unit["team"] != team or unit["order"] == WAIT:
            continue
        if unit["order"] == MOVE:
            commands.append(f"m u_{unit['id']} {DIRECTIONS[unit['direction']]}")
        elif unit["order"] == TRANSFER:
            gift = f"{GOODS[unit['good']]} {unit['amount']}"
            commands.append(f"t u_{unit['id']} u_{units['id'][unit['partner']]} {gift}")
        else:
            commands.append(f"{'p' if unit['order'] == PILLAGE else 'bcity'} u_{unit['id']}")
    for cell in position["tiles"][: position["tile_count"]]:
        place = position["cells"][cell]
        if place["owner"] == team and place["order"] != WAIT:
            commands.append(f"{_TILE_VERBS[int(place['order'])]} {coordinates(cell)}")
    return commands


def label_orders(position: Record, team: int, side: int, masks: dict[str, Array]) -> dict[str, Any]:
    """[cells] by leaf name: the legal actions that mean the team's orders, and -1 where nothing can act.

    An order that the masks [cells, values] rule out has no effect, and so means waiting. A cell with several
    units gets the action of the first that does something.
    """
    labels = {name: np.full(side * side, -1) for name in ACTIONS}

    def note(name: str, cell: int, action: int) -> None:
        element = cell // SIDE * side + cell % SIDE
        if labels[name][element] <= WAIT and action >= 0:
            labels[name][element] = action if masks[name][element, action] else WAIT

    for unit in position["units"][: position["unit_count"]]:
        if unit["team"] == team and unit["cooldown"] < 1:
            note(CART_LEAF if unit["kind"] == CART else WORKER_LEAF, unit["cell"], action_of(position, unit))
    for cell in position["tiles"][: position["tile_count"]]:
        place = position["cells"][cell]
        if place["owner"] == team and place["cooldown"] < 1:
            note(CITY_LEAF, cell, place["order"])
    return labels
