"""Mirrored maps with clumps of resources, about as rich as the competition's."""

import random

from sparring.games.lux.cities import build_tile, spawn
from sparring.games.lux.position import (
    ACROSS,
    COAL,
    DOWN,
    SIDE,
    URANIUM,
    WOOD,
    WORKER,
    Record,
    clear_position,
)

Spot = tuple[int, int]  # Toward the mirror, and along it.
# By good: the fewest and most cells on half a map of 12×12, the largest clump, and each cell's amounts.
_DEPOSITS = {WOOD: (3, 8, 7, (300, 400)), COAL: (2, 4, 4, (350, 425)), URANIUM: (1, 3, 3, (300, 350))}
_GROWTH = 1.4  # Deposits grow with this power of the side, so large maps are sparser.
_HOME_TREES, _HOME_WOOD = 3, 800
_RING = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0))


def generate(position: Record, size: int, chance: random.Random) -> None:
    """Each team has a worker on a city tile, with a few tall trees beside it. It is not yet surveyed."""
    half = size // 2
    home = chance.randrange(1, half), chance.randrange(1, size)
    free = {(deep, along) for deep in range(half) for along in range(size)} - {home}
    turn = chance.randrange(len(_RING))
    ring = [(home[0] + deep, home[1] + along) for deep, along in _RING[turn:] + _RING[:turn]]
    deposits = dict.fromkeys([spot for spot in ring if spot in free][:_HOME_TREES], (WOOD, _HOME_WOOD))
    free -= deposits.keys()
    for good, (fewest, most, largest, amounts) in _DEPOSITS.items():
        wanted = round(chance.randint(fewest, most) * (size / 12) ** _GROWTH)
        while wanted:
            clump = _clump(free, min(wanted, chance.randint(2, largest * size // 12)), size, chance)
            deposits |= {spot: (good, chance.randrange(*amounts)) for spot in clump}
            wanted -= len(clump)

    flipped, swapped = chance.random() < 0.5, chance.random() < 0.5

    def cell_of(spot: Spot, team: int) -> int:
        deep = size - 1 - spot[0] if team != flipped else spot[0]
        return deep * SIDE + spot[1] if swapped else spot[1] * SIDE + deep

    clear_position(position, size, size)
    for team in range(2):
        places = [cell_of(spot, team) for spot in deposits]
        position["cells"]["good"][places], position["cells"]["amount"][places] = zip(
            *deposits.values(), strict=True
        )
        spawn(position, team, WORKER, cell_of(home, team))
        build_tile(position, team, cell_of(home, team))


def _clump(free: set[Spot], cells: int, size: int, chance: random.Random) -> list[Spot]:
    """Takes up to so many joined spots out of `free`. Half of all clumps start at the map's edge."""
    deep, along = chance.randrange(size // 2), chance.randrange(size)
    starts = [(0, along), (deep, chance.choice((0, size - 1))), (deep, along), (deep, along)]
    clump, frontier = list[Spot](), [chance.choice(starts)]
    while frontier and len(clump) < cells:
        if (spot := frontier.pop(chance.randrange(len(frontier)))) in free:
            free.remove(spot)
            clump.append(spot)
            frontier += [(spot[0] + ACROSS[way], spot[1] + DOWN[way]) for way in range(4)]
    return clump
