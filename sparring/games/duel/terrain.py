"""Distances between the two frames, and the ground. The map is the same in both."""

import math

from sparring.games.compiling import part
from sparring.games.duel.constants import (
    BODY,
    BUSHES,
    FOUNTAIN_RADIUS,
    FOUNTAIN_X,
    HALF_LENGTH,
    HALF_WIDTH,
    ROCKS,
)
from sparring.games.duel.state import Record


@part
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@part
def squared_gap(own: Record, enemy: Record) -> float:
    """Between two things of opposite sides, each placed in its own frame."""
    x: float = own.x + enemy.x
    y: float = own.y - enemy.y
    return x * x + y * y


@part
def within(own: Record, enemy: Record, reach: float) -> bool:
    return squared_gap(own, enemy) <= reach * reach


@part
def rock_at(x: float, y: float, margin: float) -> int:
    """The rock whose edge is nearer than `margin`, or -1."""
    found = -1
    for rock in range(len(ROCKS)):
        if (x - ROCKS[rock, 0]) ** 2 + (y - ROCKS[rock, 1]) ** 2 < (ROCKS[rock, 2] + margin) ** 2:
            found = rock
    return found


@part
def bush_at(x: float, y: float) -> int:
    for bush in range(len(BUSHES)):
        if (x - BUSHES[bush, 0]) ** 2 + (y - BUSHES[bush, 1]) ** 2 <= BUSHES[bush, 2] ** 2:
            return bush
    return -1


@part
def forbidden(x: float, y: float) -> bool:
    return abs(x) > HALF_LENGTH - BODY or abs(y) > HALF_WIDTH - BODY or rock_at(x, y, BODY) >= 0


@part
def in_fountain(unit: Record) -> bool:
    return bool((unit.x - FOUNTAIN_X) ** 2 + unit.y**2 <= FOUNTAIN_RADIUS**2)


@part
def walk(unit: Record) -> None:
    """Moves a unit by its velocity, sliding along walls and rocks, and keeps how far it really got."""
    x = min(max(unit.x + unit.vx, BODY - HALF_LENGTH), HALF_LENGTH - BODY)
    y = min(max(unit.y + unit.vy, BODY - HALF_WIDTH), HALF_WIDTH - BODY)
    rock = rock_at(x, y, BODY)
    if rock >= 0:
        # The nudge gives even the rock's very centre a way out.
        out_x, out_y = x - ROCKS[rock, 0], y - ROCKS[rock, 1] + 1e-9
        scale = (ROCKS[rock, 2] + BODY + 1e-6) / length(out_x, out_y)
        x, y = ROCKS[rock, 0] + out_x * scale, ROCKS[rock, 1] + out_y * scale
    unit.vx, unit.vy = x - unit.x, y - unit.y
    unit.x, unit.y = x, y
    unit.bush = bush_at(x, y)
