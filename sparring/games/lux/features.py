"""What a team sees: bytes for every cell, and facts about the whole game.

Nothing here depends on which team it is, on the map's size, or on which way up the map lies.
"""

import numpy as np

from sparring.games.lux.position import (
    CART,
    CENTRE,
    CITY_COST,
    COAL,
    CYCLE,
    DAY,
    FUEL,
    MINING_RATE,
    NOBODY,
    RESEARCH_NEEDED,
    SIDE,
    TURNS,
    UNIT_UPKEEP,
    URANIUM,
    WORKER,
    Array,
    Record,
    can_mine,
    fuel_of,
    load_of,
    neighbour,
)

BOARD_LEAF, FACTS_LEAF = "observation['board']", "observation['facts']"
CHANNELS, FACTS = 24, 19
# fmt: off
(
    REAL, WOOD_LEFT, COAL_LEFT, URANIUM_LEFT, ROAD, HARVEST,
    WORKERS, CARTS, COOLDOWN, LOAD, FULL, ENDURANCE, RIVALS, RIVAL_LOAD,
    TILE, TILE_READY, TILE_NIGHTS, TILE_NEED, RIVAL_TILE, RIVAL_TILE_NIGHTS,
    NEAR_HARVEST, NEAR_SITE, NEAR_NEED, NEAR_TILE,
) = range(CHANNELS)
# fmt: on
REACH = 10  # A NEAR channel is this at what it looks for, and 1 less for each move away.
UNTIL_NIGHT = 2  # The fact that counts the turns of daylight left.
NIGHT = CYCLE - DAY
_ONES, _TOPS = 0x01010101, 0x80808080


def observe(position: Record, team: int, board: Array, facts: Array) -> None:
    """Into zeros: [rows, columns, CHANNELS] and [FACTS]."""
    _see_ground(position, team, board)
    _see_units(position, team, board)
    needy = _see_tiles(position, team, board)
    _spread_nearness(position, board.view(np.int32)[:, :, NEAR_HARVEST // 4])
    turn = int(position["turn"])
    facts[0], facts[1] = turn // CYCLE, min(TURNS - turn, 2 * CYCLE)
    facts[UNTIL_NIGHT], facts[3] = max(DAY - turn % CYCLE, 0), max(turn % CYCLE - DAY + 1, 0)
    facts[4], facts[5] = turn % CYCLE >= DAY, max(NIGHT - abs(DAY - turn % CYCLE), 0)
    facts[6] = 100 * needy // max(position["team_tiles"][team], 1)
    for side in range(2):
        who, first = team ^ side, 7 + 6 * side
        tiles, units = int(position["team_tiles"][who]), int(position["team_units"][who])
        research = int(position["research"][who])
        facts[first], facts[first + 1] = _squashed(tiles, 8), _squashed(units, 8)
        facts[first + 2] = min(max(tiles - units + 3, 0), 6)
        facts[first + 3] = min(research, RESEARCH_NEEDED[URANIUM])
        facts[first + 4] = research >= RESEARCH_NEEDED[COAL]
        facts[first + 5] = research >= RESEARCH_NEEDED[URANIUM]


def _squashed(count: int, half: int) -> int:
    """From 0 toward 250, so that the large counts of a large map are not far from those of a small one."""
    return 250 * count // (count + half)


def _see_ground(position: Record, team: int, board: Array) -> None:
    cells = position["cells"]
    for y in range(position["height"]):
        for x in range(position["width"]):
            place = cells[y * SIDE + x]
            board[y, x, REAL] = 1
            board[y, x, ROAD] = int(4 * place["road"]) if place["owner"] == NOBODY else 0
            if place["amount"]:
                board[y, x, WOOD_LEFT + place["good"]] = 50 + min(place["amount"] // 4, 200)
            if not can_mine(position, team, place):
                continue
            worth = FUEL[place["good"]] * MINING_RATE[place["good"]] // 10
            for direction in range(CENTRE + 1):
                cell = neighbour(position, y * SIDE + x, direction)
                if cell == NOBODY or cells[cell]["owner"] == 1 - team:
                    continue
                seen = board[cell // SIDE, cell % SIDE]
                seen[HARVEST] += worth
                if cells[cell]["owner"] == NOBODY:
                    seen[NEAR_HARVEST] = REACH
                    seen[NEAR_SITE] = 0 if cells[cell]["amount"] else REACH


def _see_units(position: Record, team: int, board: Array) -> None:
    for index in range(position["unit_count"]):
        unit = position["units"][index]
        place, seen = position["cells"][unit["cell"]], board[unit["cell"] // SIDE, unit["cell"] % SIDE]
        load = min(load_of(unit), CITY_COST + load_of(unit) // 20)
        if unit["team"] != team:
            seen[RIVALS], seen[RIVAL_LOAD] = 1 if unit["cooldown"] >= 1 else 2, load
            continue
        count = WORKERS if unit["kind"] == WORKER else CARTS
        seen[count] = min(max(seen[count] + 1, 3), 6)
        if index == place["lead"][CART if place["lead"][WORKER] == NOBODY else WORKER]:
            seen[COOLDOWN], seen[LOAD], seen[FULL] = int(unit["cooldown"]), load, load >= CITY_COST
            seen[ENDURANCE] = _squashed(fuel_of(unit) // UNIT_UPKEEP[unit["kind"]], 2 * NIGHT)


def _see_tiles(position: Record, team: int, board: Array) -> int:
    """Returns how many of the team's tiles lack the fuel for the coming night."""
    needy, dark = 0, min(CYCLE - position["turn"] % CYCLE, NIGHT)
    for index in range(position["tile_count"]):
        cell = position["tiles"][index]
        place, seen = position["cells"][cell], board[cell // SIDE, cell % SIDE]
        city = position["cities"][place["city"]]
        nights = int(city["fuel"] // city["upkeep"])
        if place["owner"] != team:
            seen[RIVAL_TILE], seen[RIVAL_TILE_NIGHTS] = 1, _squashed(nights, 2 * NIGHT)
            continue
        seen[TILE], seen[TILE_READY], seen[NEAR_TILE] = 1, place["cooldown"] < 1, REACH
        seen[TILE_NIGHTS] = _squashed(nights, 2 * NIGHT)
        if nights < dark:
            seen[TILE_NEED] = 50 + _squashed(int(dark * city["upkeep"] - city["fuel"]), 300) // 2
            seen[NEAR_NEED] = REACH
            needy += 1
    return needy


def _spread_nearness(position: Record, near: Array) -> None:
    """Manhattan distances take two sweeps, in opposite directions. A word holds a cell's four NEAR bytes."""
    height, width = position["height"], position["width"]
    _sweep(near[:height, :width])
    _sweep(near[:height, :width][::-1, ::-1])


def _sweep(near: Array) -> None:
    for y in range(near.shape[0]):
        word = 0
        for x in range(near.shape[1]):
            own = _larger_bytes(int(near[y, x]) + _ONES, int(near[y - 1, x]) if y else 0)
            near[y, x] = word = _larger_bytes(own, word) - _ONES


def _larger_bytes(first: int, second: int) -> int:
    """Of four bytes below 128 each. A top bit that is lent survives just where the first is no smaller."""
    wins = (((first | _TOPS) - second) & _TOPS) >> 7
    return second ^ ((first ^ second) & (wins * 127))
