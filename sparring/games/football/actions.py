"""The actions: gfootball's usual nineteen in its order, and one that hands a player to the built-in AI."""

import cmath
from enum import IntEnum


class Action(IntEnum):
    """Each has the engine's name in lower case. A direction, a sprint and a dribble last until released."""

    IDLE = 0
    LEFT = 1
    TOP_LEFT = 2
    TOP = 3
    TOP_RIGHT = 4
    RIGHT = 5
    BOTTOM_RIGHT = 6
    BOTTOM = 7
    BOTTOM_LEFT = 8
    LONG_PASS = 9
    HIGH_PASS = 10
    SHORT_PASS = 11
    SHOT = 12
    SPRINT = 13
    RELEASE_DIRECTION = 14
    RELEASE_SPRINT = 15
    SLIDING = 16
    DRIBBLE = 17
    RELEASE_DRIBBLE = 18
    BUILTIN_AI = 19


DIRECTIONS = range(Action.LEFT, Action.BOTTOM_LEFT + 1)
KICKS = range(Action.LONG_PASS, Action.SHOT + 1)


def on_side(side: int, action: int) -> int:
    """Between a seat's view and the pitch, either way. The right side sees the pitch turned by half."""
    return DIRECTIONS[(action - DIRECTIONS[0] + 4) % 8] if side and action in DIRECTIONS else action


def toward(offset: complex) -> int:
    """The direction nearest to x + yi, where x grows to the right and y to the bottom."""
    return DIRECTIONS[round(cmath.phase(offset) / (cmath.pi / 4) + 4) % 8]
