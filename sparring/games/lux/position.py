"""A position of Lux AI Season 1, and the game's constants.

This file, and the others that `codec` imports, are pasted into Kaggle submissions. They keep to NumPy and
Python 3.7. For training, numba compiles the very same functions.
"""

from typing import Any

import numpy as np

Array = Any  # Older NumPy cannot subscript ndarray.
Record = Any  # One element of a structured array.

SIZES = (12, 16, 24, 32)
SIDE = 32  # A cell is y * SIDE + x, on a map of any size.
CELLS = SIDE * SIDE
NOBODY = -1
TURNS, DAY, CYCLE = 360, 30, 40

WOOD, COAL, URANIUM = range(3)
GOODS = ("wood", "coal", "uranium")
FUEL, MINING_RATE, RESEARCH_NEEDED = (1, 10, 40), (20, 5, 2), (0, 50, 200)
WORKER, CART = range(2)
CAPACITY, UNIT_UPKEEP, UNIT_COOLDOWN = (100, 2000), (4, 10), (2, 3)
CITY_COST, TILE_UPKEEP, ADJACENCY_BONUS, TILE_COOLDOWN = 100, 23, 5, 10
MAX_ROAD, ROAD_BUILT, ROAD_PILLAGED = 6.0, 0.75, 0.5
MAX_WOOD, WOOD_GROWTH = 500, 1.025

DIRECTIONS, CENTRE = ("n", "e", "s", "w", "c"), 4
ACROSS, DOWN = (0, 1, 0, -1, 0), (-1, 0, 1, 0, 0)
# Orders for the coming turn. A city tile's are its actions.
WAIT, MOVE, TRANSFER, PILLAGE, BUILD_CITY = range(5)
BUILD_WORKER, BUILD_CART, RESEARCH = range(1, 4)

UNIT = np.dtype(
    [
        *((name, "i4") for name in ("id", "team", "kind", "cell")),
        ("cargo", "i4", 3),
        ("cooldown", "f4"),  # Like roads, in exact quarters.
        *((name, "i4") for name in ("order", "direction", "partner", "good", "amount")),
    ]
)
CELL = np.dtype(
    [
        ("road", "f4"),
        ("joined", "i4"),  # Orders the tiles of one city.
        ("city", "i2"),  # The cell under which `cities` keeps the tile's city.
        ("owner", "i1"),  # Of its city tile, or NOBODY.
        *((name, "i1") for name in ("cooldown", "order", "good")),
        ("amount", "i2"),
        # These follow from `units`, by `survey`.
        ("crowd", "i2"),
        ("lead", "i2", 2),  # The worker and the cart that get the cell's actions.
        ("roomiest", "i2"),  # The unit that gets what is transferred here.
    ]
)
CITY = np.dtype([(name, "i4") for name in ("id", "fuel", "upkeep")])
POSITION = np.dtype(
    [
        *((name, "i4") for name in ("turn", "width", "height", "unit_count", "tile_count")),
        *((name, "i4") for name in ("last_unit_id", "last_city_id", "joinings")),
        ("research", "i4", 2),
        ("gathered", "i4", 2),  # The fuel value of all that a team has mined.
        ("team_units", "i4", 2),  # By `survey`.
        ("team_tiles", "i4", 2),  # By `survey`.
        ("cells", CELL, CELLS),
        ("cities", CITY, CELLS),
        ("tiles", "i4", CELLS),  # In the order in which they act: by city, then by `joined`.
        ("units", UNIT, 2 * CELLS),  # Oldest first.
    ]
)


def neighbour(position: Record, cell: int, direction: int) -> int:
    """NOBODY beyond the edge."""
    # ACROSS and DOWN by arithmetic: compiled, a look-up in a tuple is a branch that is often mispredicted.
    x = cell % SIDE + int(direction == 1) - int(direction == 3)
    y = cell // SIDE + int(direction == 2) - int(direction == 0)
    return y * SIDE + x if 0 <= x < position["width"] and 0 <= y < position["height"] else NOBODY


def load_of(unit: Record) -> int:
    return int(unit["cargo"][WOOD] + unit["cargo"][COAL] + unit["cargo"][URANIUM])


def room_of(unit: Record) -> int:
    return int(CAPACITY[unit["kind"]] - load_of(unit))


def fuel_of(unit: Record) -> int:
    cargo = unit["cargo"]
    return int(cargo[WOOD] * FUEL[WOOD] + cargo[COAL] * FUEL[COAL] + cargo[URANIUM] * FUEL[URANIUM])


def can_mine(position: Record, team: int, place: Record) -> bool:
    return bool(place["amount"] > 0 and position["research"][team] >= RESEARCH_NEEDED[place["good"]])


def can_build_city(unit: Record, place: Record) -> bool:
    return bool(place["owner"] == NOBODY and place["amount"] == 0 and load_of(unit) >= CITY_COST)


def survey(position: Record) -> None:
    """Counts units and tiles, and finds who speaks for each cell: the unit that is ready soonest."""
    cells, units = position["cells"], position["units"]
    for y in range(position["height"]):
        for x in range(position["width"]):
            place = cells[y * SIDE + x]
            place["crowd"] = 0
            place["lead"][WORKER] = place["lead"][CART] = place["roomiest"] = NOBODY
    for team in range(2):
        position["team_units"][team] = position["team_tiles"][team] = 0
    for index in range(position["tile_count"]):
        position["team_tiles"][cells[position["tiles"][index]]["owner"]] += 1
    for index in range(position["unit_count"]):
        unit = units[index]
        place = cells[unit["cell"]]
        position["team_units"][unit["team"]] += 1
        place["crowd"] += 1
        lead = place["lead"][unit["kind"]]
        if lead == NOBODY or unit["cooldown"] < units[lead]["cooldown"]:
            place["lead"][unit["kind"]] = index
        if place["roomiest"] == NOBODY or room_of(unit) > room_of(units[place["roomiest"]]):
            place["roomiest"] = index


def clear_position(position: Record, width: int, height: int) -> None:
    """An empty map at turn 0."""
    if not (0 < width <= SIDE and 0 < height <= SIDE):
        raise ValueError(f"a map is at most {SIDE}×{SIDE}, and this one is {width}×{height}")
    for name in ("turn", "unit_count", "tile_count", "last_unit_id", "last_city_id", "joinings"):
        position[name] = 0
    position["width"], position["height"] = width, height
    position["research"][:] = position["gathered"][:] = 0
    position["cells"].view(np.uint8)[:] = 0
    position["cells"]["owner"][:] = NOBODY
