"""One turn, from valid orders."""

import math

import numpy as np

from sparring.games.compiling import part
from sparring.games.lux.cities import build_tile, light_cities, run_tiles
from sparring.games.lux.mining import mine
from sparring.games.lux.position import (
    BUILD_CITY,
    CART,
    CELLS,
    CENTRE,
    CYCLE,
    DAY,
    FUEL,
    MAX_ROAD,
    MAX_WOOD,
    MOVE,
    NOBODY,
    PILLAGE,
    ROAD_BUILT,
    ROAD_PILLAGED,
    SIDE,
    TRANSFER,
    UNIT_COOLDOWN,
    UNIT_UPKEEP,
    URANIUM,
    WAIT,
    WOOD,
    WOOD_GROWTH,
    WORKER,
    Record,
    fuel_of,
    neighbour,
    room_of,
    survey,
)

# Scratch space: how many claim each cell.
TRAFFIC = np.dtype([("claims", "i4", CELLS)])


@part
def play_turn(position: Record, traffic: Record, requests: Record) -> None:
    night = position["turn"] % CYCLE >= DAY
    _cancel_collisions(position, traffic)
    run_tiles(position)
    for team in range(2):
        for index in range(position["unit_count"]):
            if position["units"][index]["team"] == team:
                _obey(position, position["units"][index], night)
    for good in range(URANIUM, WOOD - 1, -1):
        mine(position, good, requests)
    _deposit(position)
    if night:
        light_cities(position)
    _rest_units(position, night)
    _regrow(position)
    position["turn"] += 1
    survey(position)


@part
def _cancel_collisions(position: Record, traffic: Record) -> None:
    """Outside cities, no move into a cell with two claims happens. Whoever is stopped claims its own cell."""
    cells, units, claims = position["cells"], position["units"], traffic["claims"]
    for cell in range(position["height"] * SIDE):
        claims[cell] = 0
    for index in range(position["unit_count"]):
        unit = units[index]
        if unit["order"] == MOVE:
            claims[neighbour(position, unit["cell"], unit["direction"])] += 1
        elif cells[unit["cell"]]["crowd"] == 1:  # Units that stand together block nobody.
            claims[unit["cell"]] += 1
    stopped = True
    while stopped:
        stopped = False
        for index in range(position["unit_count"]):
            unit = units[index]
            if unit["order"] == MOVE:
                target = neighbour(position, unit["cell"], unit["direction"])
                if claims[target] > 1 and cells[target]["owner"] == NOBODY:
                    unit["order"], stopped = WAIT, True
                    claims[unit["cell"]] += 1


@part
def _obey(position: Record, unit: Record, night: bool) -> None:
    order, place, acted = unit["order"], position["cells"][unit["cell"]], True
    if order == MOVE and unit["direction"] != CENTRE:
        unit["cell"] = neighbour(position, unit["cell"], unit["direction"])
    elif order == TRANSFER:
        partner, good = position["units"][unit["partner"]], unit["good"]
        amount = min(unit["amount"], unit["cargo"][good], room_of(partner))
        unit["cargo"][good] -= amount
        partner["cargo"][good] += amount
    elif order == BUILD_CITY and unit["kind"] == WORKER and place["owner"] == NOBODY:
        build_tile(position, unit["team"], unit["cell"])
        _empty(unit)  # A worker holds just what a tile costs.
    elif order == PILLAGE and unit["kind"] == WORKER:
        if place["owner"] == NOBODY:
            place["road"] = max(place["road"] - ROAD_PILLAGED, 0)
    else:
        acted = False
    unit["order"] = WAIT
    if acted:
        unit["cooldown"] += UNIT_COOLDOWN[unit["kind"]] * (2 if night else 1)
    if unit["kind"] == CART:
        reached = position["cells"][unit["cell"]]
        reached["road"] = min(reached["road"] + ROAD_BUILT, MAX_ROAD)


@part
def _empty(unit: Record) -> None:
    for good in range(3):
        unit["cargo"][good] = 0


@part
def _deposit(position: Record) -> None:
    for index in range(position["unit_count"]):
        unit = position["units"][index]
        place = position["cells"][unit["cell"]]
        if place["owner"] == unit["team"]:
            position["cities"][place["city"]]["fuel"] += fuel_of(unit)
            _empty(unit)


@part
def _rest_units(position: Record, night: bool) -> None:
    """At night those in the open burn cargo, the cheapest first, or die. Cooldowns run faster on roads."""
    units, kept = position["units"], 0
    for index in range(position["unit_count"]):
        unit = units[index]
        place = position["cells"][unit["cell"]]
        need = UNIT_UPKEEP[unit["kind"]] if night and place["owner"] == NOBODY else 0
        for good in range(3):
            if need > 0:
                burnt = min(unit["cargo"][good], (need + FUEL[good] - 1) // FUEL[good])
                unit["cargo"][good] -= burnt
                need -= burnt * FUEL[good]
        if need <= 0:
            unit["cooldown"] = max(unit["cooldown"] - place["road"] - 1, 0)
            if kept != index:
                units[kept] = unit
            kept += 1
    position["unit_count"] = kept


@part
def _regrow(position: Record) -> None:
    for y in range(position["height"]):
        for x in range(position["width"]):
            place = position["cells"][y * SIDE + x]
            if place["good"] == WOOD and 0 < place["amount"] < MAX_WOOD:
                place["amount"] = math.ceil(min(place["amount"] * WOOD_GROWTH, MAX_WOOD))
