"""What a pilot knows, in metres, seconds and radians. The world's axes are north, east and down.

These are plain floats: for one fight, NumPy's cost per call would be more than the arithmetic.
"""

from math import atan2, cos, hypot, sin
from typing import NamedTuple

type Vector = tuple[float, float, float]
type Axes = tuple[Vector, Vector, Vector]  # The nose, the right wing and the belly.

GRAVITY = 9.80665
METRES_NORTH, METRES_EAST = 6_335_439.0, 6_378_137.0  # In a radian, at the equator of WGS 84.


class Body(NamedTuple):
    """A jet or a missile."""

    place: Vector
    velocity: Vector
    axes: Axes


class Own(NamedTuple):
    altitude: float
    sin_roll: float
    cos_roll: float
    sin_pitch: float
    cos_pitch: float
    forward: float  # This and the next two are the velocity along the jet's axes.
    rightward: float
    downward: float
    airspeed: float  # Calibrated.

    @property
    def speed(self) -> float:
        return hypot(self.forward, self.rightward, self.downward)

    def levelled(self, x: float, y: float, z: float) -> Vector:
        """From the jet's axes to ahead, right and down, the first two being level."""
        right, below = self.cos_roll * y - self.sin_roll * z, self.sin_roll * y + self.cos_roll * z
        return self.cos_pitch * x + self.sin_pitch * below, right, self.cos_pitch * below - self.sin_pitch * x


class Sighting(NamedTuple):
    """Of the enemy, or of its missile."""

    faster: float
    higher: float
    off_nose: float  # The angle from our nose to it: 0 when we point at it.
    its_off_nose: float  # And from its nose to us.
    range: float
    side: float  # The roll that would put it above the canopy: positive to the right.

    def direction(self) -> Vector:
        """To it, along the jet's axes."""
        aside = sin(self.off_nose)
        return cos(self.off_nose), aside * sin(self.side), -aside * cos(self.side)


NOTHING = Sighting(0, 0, 0, 0, 0, 0)


def axes_of(roll: float, pitch: float, heading: float) -> Axes:
    sr, cr, sp, cp, sh, ch = sin(roll), cos(roll), sin(pitch), cos(pitch), sin(heading), cos(heading)
    return (
        (cp * ch, cp * sh, -sp),
        (sr * sp * ch - cr * sh, sr * sp * sh + cr * ch, sr * cp),
        (cr * sp * ch + sr * sh, cr * sp * sh - sr * ch, cr * cp),
    )


def along(axes: Axes, x: float, y: float, z: float) -> Vector:
    (a, b, c), (d, e, f), (g, h, i) = axes
    return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z


def sight(own: Body, other: Body) -> Sighting:
    (x, y, z), (other_x, other_y, other_z) = own.place, other.place
    north, east, down = other_x - x, other_y - y, other_z - z
    ahead, right, below = along(own.axes, north, east, down)
    its_ahead, its_right, its_below = along(other.axes, -north, -east, -down)
    return Sighting(
        hypot(*other.velocity) - hypot(*own.velocity),
        -down,
        atan2(hypot(right, below), ahead),
        atan2(hypot(its_right, its_below), its_ahead),
        hypot(north, east, down),
        atan2(right, -below),
    )
