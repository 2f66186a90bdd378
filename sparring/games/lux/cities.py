"""City tiles: what they do, and how they are built, joined and lost."""

from sparring.games.compiling import part
from sparring.games.lux.position import (
    ADJACENCY_BONUS,
    BUILD_WORKER,
    CART,
    MAX_ROAD,
    NOBODY,
    RESEARCH,
    TILE_COOLDOWN,
    TILE_UPKEEP,
    WAIT,
    WORKER,
    Record,
    neighbour,
)


@part
def spawn(position: Record, team: int, kind: int, cell: int) -> None:
    unit = position["units"][position["unit_count"]]
    position["unit_count"] += 1
    position["team_units"][team] += 1
    position["last_unit_id"] += 1
    unit["id"], unit["team"], unit["kind"], unit["cell"] = position["last_unit_id"], team, kind, cell
    unit["cooldown"], unit["order"] = 0, WAIT
    for good in range(3):
        unit["cargo"][good] = 0


@part
def run_tiles(position: Record) -> None:
    for index in range(position["tile_count"]):
        cell = position["tiles"][index]
        place = position["cells"][cell]
        team = place["owner"]
        if place["order"] == RESEARCH:
            position["research"][team] += 1
            place["cooldown"] = TILE_COOLDOWN
        elif place["order"] != WAIT and position["team_units"][team] < position["team_tiles"][team]:
            spawn(position, team, WORKER if place["order"] == BUILD_WORKER else CART, cell)
            place["cooldown"] = TILE_COOLDOWN
        place["order"], place["cooldown"] = WAIT, max(place["cooldown"] - 1, 0)


@part
def build_tile(position: Record, team: int, cell: int) -> None:
    """It joins its first neighbour's city, clockwise from north, which then absorbs those of the others."""
    cells, cities = position["cells"], position["cities"]
    place = cells[cell]
    position["joinings"] += 1
    place["joined"], home, upkeep = position["joinings"], NOBODY, TILE_UPKEEP
    for direction in range(4):
        beside = neighbour(position, cell, direction)
        if beside != NOBODY and cells[beside]["owner"] == team:
            upkeep -= 2 * ADJACENCY_BONUS  # Both tiles get it.
            if home == NOBODY:
                home = cells[beside]["city"]
            elif cells[beside]["city"] != home:
                _absorb(position, home, cells[beside]["city"])
    if home == NOBODY:
        home = cell
        position["last_city_id"] += 1
        cities[home]["id"], cities[home]["fuel"], cities[home]["upkeep"] = position["last_city_id"], 0, 0
    cities[home]["upkeep"] += upkeep
    place["owner"], place["city"], place["road"] = team, home, MAX_ROAD
    place["cooldown"], place["order"] = 0, WAIT
    position["tiles"][position["tile_count"]] = cell
    position["tile_count"] += 1
    _sort_tiles(position)


@part
def _absorb(position: Record, home: int, other: int) -> None:
    cities = position["cities"]
    cities[home]["fuel"] += cities[other]["fuel"]
    cities[home]["upkeep"] += cities[other]["upkeep"]
    for index in range(position["tile_count"]):
        place = position["cells"][position["tiles"][index]]
        if place["city"] == other:
            position["joinings"] += 1
            place["city"], place["joined"] = home, position["joinings"]


@part
def _seniority(position: Record, cell: int) -> int:
    place = position["cells"][cell]
    return int(position["cities"][place["city"]]["id"]) * 2**32 + int(place["joined"])


@part
def _sort_tiles(position: Record) -> None:
    """By insertion, since few are out of place. The order decides the ages of the units that they build."""
    tiles = position["tiles"]
    for index in range(1, position["tile_count"]):
        cell, slot = tiles[index], index
        while slot and _seniority(position, tiles[slot - 1]) > _seniority(position, cell):
            tiles[slot] = tiles[slot - 1]
            slot -= 1
        tiles[slot] = cell


@part
def light_cities(position: Record) -> None:
    """At night a city that cannot pay its upkeep is lost whole, with its roads."""
    cells, cities, tiles = position["cells"], position["cities"], position["tiles"]
    for index in range(position["tile_count"]):
        if cells[tiles[index]]["city"] == tiles[index]:
            cities[tiles[index]]["fuel"] -= cities[tiles[index]]["upkeep"]
    kept = 0
    for index in range(position["tile_count"]):
        place = cells[tiles[index]]
        if cities[place["city"]]["fuel"] < 0:
            place["owner"], place["road"] = NOBODY, 0
        else:
            tiles[kept] = tiles[index]
            kept += 1
    position["tile_count"] = kept
