"""Workers draw on their own cell and the four beside it."""

import numpy as np

from sparring.games.compiling import part
from sparring.games.lux.position import (
    CELLS,
    CENTRE,
    FUEL,
    MINING_RATE,
    NOBODY,
    RESEARCH_NEEDED,
    SIDE,
    WORKER,
    Record,
    neighbour,
    room_of,
)

# Scratch space. The miners on one cell form a list, from `first` through `next`. Between uses all are empty.
REQUESTS = np.dtype(
    [("first", "i4", CELLS), *((name, "i4", 2 * CELLS) for name in ("next", "wish", "asking"))]
)


@part
def mine(position: Record, good: int, requests: Record) -> None:
    if max(position["research"][0], position["research"][1]) < RESEARCH_NEEDED[good]:
        return
    wanted = False
    for index in range(position["unit_count"]):
        unit = position["units"][index]
        if unit["kind"] == WORKER and position["research"][unit["team"]] >= RESEARCH_NEEDED[good]:
            _request(position, index, good, requests)
            wanted |= requests["first"][unit["cell"]] != NOBODY
    if not wanted:
        return
    for y in range(position["height"]):
        for cell in range(y * SIDE, y * SIDE + position["width"]):
            if _holds(position, cell, good):
                _share_out(position, cell, requests)
    for index in range(position["unit_count"]):
        requests["first"][position["units"][index]["cell"]] = NOBODY


@part
def _holds(position: Record, cell: int, good: int) -> bool:
    return bool(position["cells"][cell]["amount"] > 0 and position["cells"][cell]["good"] == good)


@part
def _request(position: Record, index: int, good: int, requests: Record) -> None:
    """It asks each source for an equal part of its room. Equal requests from one city tile count once."""
    unit, sources = position["units"][index], 0
    cell = unit["cell"]
    for direction in range(CENTRE + 1):
        source = neighbour(position, cell, direction)
        sources += source != NOBODY and _holds(position, source, good)
    if not sources:
        return
    wish, other = min((room_of(unit) + sources - 1) // sources, MINING_RATE[good]), requests["first"][cell]
    while other != NOBODY and position["cells"][cell]["owner"] != NOBODY:
        if requests["wish"][other] == wish:
            return
        other = requests["next"][other]
    requests["wish"][index], requests["next"][index] = wish, requests["first"][cell]
    requests["first"][cell] = index


@part
def _share_out(position: Record, source: int, requests: Record) -> None:
    """All get the same, round by round, until the most modest is content and drops out."""
    place, asking, wishes = position["cells"][source], requests["asking"], requests["wish"]
    count = most = given = 0
    for direction in range(CENTRE + 1):
        cell = neighbour(position, source, direction)
        miner = NOBODY if cell == NOBODY else requests["first"][cell]
        while miner != NOBODY:
            asking[count], most = miner, max(most, wishes[miner])
            count, miner = count + 1, requests["next"][miner]
    while given < most and place["amount"] > 0:
        share = place["amount"] // count
        for number in range(count):
            share = min(share, wishes[asking[number]] - given)
        given += share
        left = place["amount"] - share * count
        place["amount"] = left if left >= count else 0  # What cannot go round is lost.
        unsated = 0
        for number in range(count):
            _receive(position, position["units"][asking[number]], place["good"], share)
            if wishes[asking[number]] > given:
                asking[unsated] = asking[number]
                unsated += 1
        count = unsated


@part
def _receive(position: Record, unit: Record, good: int, amount: int) -> None:
    place = position["cells"][unit["cell"]]
    if place["owner"] == NOBODY:
        amount = min(amount, room_of(unit))
        unit["cargo"][good] += amount
    else:
        position["cities"][place["city"]]["fuel"] += amount * FUEL[good]
    position["gathered"][unit["team"]] += amount * FUEL[good]
