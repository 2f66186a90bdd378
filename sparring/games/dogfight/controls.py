"""What actions mean: positions of the stick, or orders to an autopilot that moves it."""

from collections.abc import Sequence
from math import atan, atan2, cos, hypot, pi, radians, remainder, tau
from typing import NamedTuple

from sparring.games.dogfight.sensing import GRAVITY, Own

STICK_SIZES = (41, 41, 41, 30)
TURNS = tuple(map(radians, (-170, -90, -45, -20, -10, -5, -2, 0, 2, 5, 10, 20, 45, 90, 170)))
CLIMBS = (-1500, -600, -250, -100, -30, 0, 30, 100, 250, 600, 1500)
SPEEDS = (150, 200, 240, 280, 340, 450)
AUTOPILOT_SIZES = (len(TURNS), len(CLIMBS), len(SPEEDS))

CLIMB_OVER = 1000.0  # The autopilot points at the ordered altitude, this far ahead.
_LOWEST, _HIGHEST = 3300.0, 11_000.0
_LOOK_AHEAD_S = 6.0  # About what a pull-out from a dive takes.
_CORRECTION = 0.7  # Of the flight path's error, each second.
_MOST_G = 8.0
# The F-16's own flight computer holds about these with the stick centred, and fully back.
_CENTRED_G, _FULL_G = 0.5, 5.5
_EASE_OFF_ABOVE = 300.0  # At far more speed than this, a full pull would pass 10 g.


class Stick(NamedTuple):
    aileron: float  # From -1 to 1, like the next two. Positive rolls right.
    elevator: float  # Positive pushes the nose down.
    rudder: float
    throttle: float  # From 0 to 1. Above a half, the afterburner is lit.


class Order(NamedTuple):
    turn: float  # From the present heading. Positive is right.
    climb: float  # From the present altitude.
    speed: float


def stick_of(action: Sequence[int]) -> Stick:
    return Stick(action[0] / 20 - 1, action[1] / 20 - 1, action[2] / 20 - 1, action[3] / 29)


def nearest_stick(stick: Stick) -> list[int]:
    return [*(round((value + 1) * 20) for value in stick[:3]), round(stick.throttle * 29)]


def order_of(action: Sequence[int]) -> Order:
    return Order(TURNS[action[0]], CLIMBS[action[1]], SPEEDS[action[2]])


def nearest_order(order: Order) -> list[int]:
    return [
        min(range(len(offered)), key=lambda index: abs(offered[index] - wanted))
        for wanted, offered in zip(order, (TURNS, CLIMBS, SPEEDS), strict=True)
    ]


def steer(own: Own, order: Order) -> Stick:
    """Rolls the lift toward the acceleration that the order needs, and pulls as much as points that way."""
    ahead, right, down = own.levelled(own.forward, own.rightward, own.downward)
    speed, path = own.speed, atan2(-down, hypot(ahead, right))
    room = own.altitude - max(down, 0) * _LOOK_AHEAD_S - _LOWEST
    climb = _between(-room, order.climb, _HIGHEST - own.altitude)
    gain = _CORRECTION * speed / GRAVITY
    up = _between(-_MOST_G, gain * (atan(climb / CLIMB_OVER) - path) + cos(path), _MOST_G)
    aside = _between(-_MOST_G, gain * order.turn, _MOST_G)
    # For a little less lift it pushes, rather than roll on its back.
    bank = atan2(aside, abs(up) if up > -1 else up)
    error = remainder(bank - atan2(own.sin_roll, own.cos_roll), tau)
    load = (aside * own.sin_roll + up * own.cos_roll) * (abs(error) < pi / 2)
    return Stick(
        _between(-1, 0.5 * error, 1),
        _between(-1, (_CENTRED_G - load) / (_FULL_G - _CENTRED_G), 1) * min(1, _EASE_OFF_ABOVE / speed),
        0,
        _between(0, 0.3 + 0.03 * (order.speed - speed), 1),
    )


def _between(low: float, value: float, high: float) -> float:
    return max(low, min(value, high))
