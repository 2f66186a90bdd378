"""A moment of play. A point is x + yi in metres from the centre spot, and the left side attacks toward +x."""

from enum import IntEnum
from typing import NamedTuple

# The engine reports in units that are not square.
METRES_X, METRES_Y = 54.4, 83.6
GOAL = 55.0  # The middle of the goal that the left side attacks.
STEPS_PER_S = 10
NOBODY = -1


class Mode(IntEnum):
    NORMAL = 0
    KICK_OFF = 1
    GOAL_KICK = 2
    FREE_KICK = 3
    CORNER = 4
    THROW_IN = 5
    PENALTY = 6


class Control(NamedTuple):
    """What one seat has in hand."""

    side: int
    player: int  # NOBODY if red cards have left it none.
    direction: int  # The Action that is held, on the pitch; or IDLE.
    sprinting: bool
    dribbling: bool
    kick: int  # The latest kick that was asked for, if it may still be under way; or IDLE.
    kick_age: int  # In steps.


class Player(NamedTuple):
    side: int  # 0 for the left, 1 for the right.
    keeper: bool
    place: complex
    velocity: complex  # In metres a second.
    playing: bool  # False once sent off.
    booked: bool
    tiredness: float  # From 0 to 1.


class Position(NamedTuple):
    players: list[Player]  # The left side's first.
    ball: complex
    ball_velocity: complex
    ball_height: float
    ball_climb: float
    owner: int  # The player on the ball, or NOBODY.
    mode: int
    score: tuple[int, int]
    steps_left: int
    controls: list[Control]  # One for each seat.
