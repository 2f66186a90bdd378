"""How well a pilot stands. The dense rewards are the changes in this, so circling earns nothing."""

from math import exp, pi

from sparring.games.dogfight.sensing import Own, Sighting

_SAFE_ALTITUDE, _DANGER_OVER = 4500.0, 2000.0
_LOOK_AHEAD_S = 8.0
_SAFE_AIRSPEED = 110.0
_BEST_RANGE = 600.0
_COST_OF_A_G = 0.01


def aloft(own: Own) -> float:
    """0 when safe, and -1 when its dive is about to take it to the floor. Flying too slowly costs too."""
    sinking = own.levelled(own.forward, own.rightward, own.downward)[2]
    low = max(0, _SAFE_ALTITUDE - own.altitude + sinking * _LOOK_AHEAD_S) / _DANGER_OVER
    return -low - max(0, 1 - own.airspeed / _SAFE_AIRSPEED)


def strain(load: float) -> float:
    """What a step at negative g costs. A policy that first learns to turn by pushing never finds that
    pulling turns twice as hard."""
    return _COST_OF_A_G * max(0, -load)


def position(enemy: Sighting) -> float:
    """About 1 with the gun on the enemy's tail, and about -1 with the enemy on ours."""
    aim = exp(-enemy.off_nose / 0.2 - enemy.range / 2500)
    angles = (0.4 * enemy.its_off_nose - enemy.off_nose) / pi
    return angles + 0.8 * aim - abs(enemy.range - _BEST_RANGE) / 4000
