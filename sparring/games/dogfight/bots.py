"""Three pilots, who give the autopilot orders. They see only observations, so they work under isolation."""

from collections.abc import Callable
from math import atan2, copysign, hypot, pi, remainder, tau

import numpy as np

from sparring import BatchEnv, Decision, Turn
from sparring.games.dogfight.controls import (
    CLIMB_OVER,
    STICK_SIZES,
    Order,
    nearest_order,
    nearest_stick,
    steer,
)
from sparring.games.dogfight.sensing import NOTHING, Own, Sighting
from sparring.games.dogfight.spec import ACTION, OBSERVATION

_CRUISE_ALTITUDE, _CRUISE_SPEED, _FULL_SPEED = 6000.0, 240.0, 450.0
_THREATENED_WITHIN = 2000.0
_OWN, _SIGHTING = len(Own._fields), len(Sighting._fields)

type Tactic = Callable[[Own, Sighting, Sighting], Order]  # The last is the missile.


def straight(own: Own, enemy: Sighting, missile: Sighting) -> Order:
    return Order(0, (_CRUISE_ALTITUDE - own.altitude) / 10, _CRUISE_SPEED)


def pursue(own: Own, enemy: Sighting, missile: Sighting) -> Order:
    """Points at the enemy, and slows to its speed when close behind."""
    ahead, right, down = own.levelled(*enemy.direction())
    climb = CLIMB_OVER * -down / max(hypot(ahead, right), 0.7)
    speed = own.speed + enemy.faster + (enemy.range - 500) / 8 if enemy.off_nose < 0.5 else _FULL_SPEED
    return Order(atan2(right, ahead), climb, speed)


def evade(own: Own, enemy: Sighting, missile: Sighting) -> Order:
    """Runs from a missile, or else the enemy. It breaks toward an enemy who is close and aiming."""
    ahead, right, _ = own.levelled(*(missile if missile.range else enemy).direction())
    aimed_at = not missile.range and enemy.range < _THREATENED_WITHIN and enemy.its_off_nose < 0.5
    turn = copysign(pi / 2, right) if aimed_at else remainder(atan2(right, ahead) + pi, tau)
    return Order(turn, (_CRUISE_ALTITUDE - own.altitude) / 4, _FULL_SPEED)


class Pilot:
    """With `fires`, it launches whenever it may."""

    def __init__(self, tactic: Tactic, fires: bool, env: BatchEnv, seeds: np.random.SeedSequence) -> None:
        self._tactic, self._fires = tactic, fires
        self._has_stick = env.spec.actions[0].sizes[: len(STICK_SIZES)] == STICK_SIZES

    def decide(self, turn: Turn) -> Decision:
        actions = np.array([self._fly(seen) for seen in turn.observations[OBSERVATION].tolist()])
        if ACTION in turn.masks:
            actions = np.column_stack([actions, turn.masks[ACTION][:, -1, 1] & self._fires])
        return Decision({ACTION: actions})

    def _fly(self, seen: list[float]) -> list[int]:
        own, enemy = Own(*seen[:_OWN]), Sighting(*seen[_OWN : _OWN + _SIGHTING])
        order = self._tactic(own, enemy, Sighting(*(seen[_OWN + _SIGHTING :] or NOTHING)))
        return nearest_stick(steer(own, order)) if self._has_stick else nearest_order(order)
