"""A point mass with a short burn, which homes by proportional navigation."""

from math import atan2, exp, hypot, radians, sqrt

from sparring.games.dogfight.sensing import GRAVITY, Body, Vector, axes_of

FUSE = 30.0
_NAVIGATION = 3.0  # It turns this many times as fast as the line of sight.
_BURN_S, _THRUST = 3.0, 170.0
_LIFE_S, _SLOWEST = 30.0, 200.0
_SEEKER = radians(70)
_MOST_G, _AT_SPEED = 30.0, 700.0  # At 6,000 m. It turns less in thinner air, and when slower.
_DRAG, _DRAG_OF_TURNING = 6e-5, 0.25
_AIR_THINS_OVER = 9000.0
_TICKS = 4


class Missile:
    def __init__(self, shooter: Body) -> None:
        self.place, self.velocity = shooter.place, shooter.velocity
        self.age_s = 0.0
        self.spent = False

    @property
    def attitude(self) -> Vector:
        north, east, down = self.velocity
        return 0, atan2(-down, hypot(north, east)), atan2(east, north)

    @property
    def body(self) -> Body:
        return Body(self.place, self.velocity, axes_of(*self.attitude))

    def chase(self, before: Vector, after: Vector, seconds: float) -> bool:
        """Flies while its target moves between two places, and says whether it hit."""
        drift, tick_s = _times(_minus(after, before), 1 / seconds), seconds / _TICKS
        for tick in range(_TICKS):
            gap = _minus(_plus(before, drift, tick * tick_s), self.place)
            opening = _minus(drift, self.velocity)
            # It may pass the target well within one tick.
            nearest_s = min(max(-_dot(gap, opening) / _dot(opening, opening), 0), tick_s)
            if hypot(*_plus(gap, opening, nearest_s)) < FUSE:
                return True
            self.place = _plus(self.place, self.velocity, tick_s)
            self.velocity = _plus(self.velocity, self._acceleration(gap, opening), tick_s)
            self.age_s += tick_s
        lost = atan2(hypot(*_cross(self.velocity, gap)), _dot(self.velocity, gap)) > _SEEKER
        slow = self.age_s > _BURN_S and hypot(*self.velocity) < _SLOWEST
        self.spent = lost or slow or self.age_s >= _LIFE_S
        return False

    def _acceleration(self, gap: Vector, opening: Vector) -> Vector:
        squared = _dot(self.velocity, self.velocity)
        pressure = squared * exp((6000 + self.place[2]) / _AIR_THINS_OVER)
        sight_rate = _times(_cross(gap, opening), 1 / _dot(gap, gap))
        turn = _times(_cross(sight_rate, self.velocity), _NAVIGATION)
        wanted, most = hypot(*turn), _MOST_G * GRAVITY * min(1, pressure / _AT_SPEED**2)
        if wanted > most:
            turn = _times(turn, most / wanted)
        push = _THRUST * (self.age_s < _BURN_S) - _DRAG * pressure - _DRAG_OF_TURNING * min(wanted, most)
        return _plus(_plus(turn, (0, 0, GRAVITY), 1), self.velocity, push / sqrt(squared))


def _plus(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def _minus(a: Vector, b: Vector) -> Vector:
    return _plus(a, b, -1)


def _times(a: Vector, factor: float) -> Vector:
    return _plus((0, 0, 0), a, factor)


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
