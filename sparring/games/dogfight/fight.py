"""The rules of one fight."""

from collections.abc import Sequence
from math import cos, isfinite, radians, sin, tau

import numpy as np

from sparring.games.dogfight import standing
from sparring.games.dogfight.controls import order_of, steer, stick_of
from sparring.games.dogfight.jet import TICK_S, TICKS, Jet
from sparring.games.dogfight.missile import Missile
from sparring.games.dogfight.sensing import NOTHING, Sighting, sight
from sparring.games.dogfight.spec import Rules

STEP_S, MOST_STEPS = TICKS * TICK_S, 1000
FLOOR, MOST_G = 2500.0, 10.0
GUN_RANGE, GUN_CONE = 1000.0, radians(5)
_HEAD_ON = radians(60)  # No gun fires into this cone around the enemy's nose, or most merges would kill both.
MISSILES, LOCK_RANGE, LOCK_CONE = 2, 8000.0, radians(40)
_APART = {"gun": (2000, 5000), "missile": (9000, 14_000)}
_ALTITUDES, _SPEEDS = (5000, 7000), (200, 280)
SHOT, CRASHED = "shot down", "crashed"
_SEATS = (0, 1)


class Fight:
    """It ends with the first death. Lists have an entry for each seat.

    Attributes:
        fates: empty while the jet flies.
        missiles: the one that the seat has in the air.
    """

    def __init__(self, rules: Rules, random: np.random.Generator) -> None:
        self._rules, self._random = rules, random
        self.jets = [Jet(), Jet()]
        self.start()

    @property
    def over(self) -> bool:
        return any(self.fates) or self.steps >= MOST_STEPS

    def start(self) -> None:
        uniform = self._random.uniform
        reach, bearing = uniform(*_APART[self._rules.task]) / 2, uniform(0, tau)
        for jet, way in zip(self.jets, (-reach, reach), strict=True):
            north, east = way * cos(bearing), way * sin(bearing)
            jet.start(north, east, uniform(*_ALTITUDES), uniform(0, tau), uniform(*_SPEEDS))
        self.steps, self.fates = 0, ["", ""]
        self.missiles: list[Missile | None] = [None, None]
        self.missiles_left = [MISSILES * self._rules.missiles] * 2
        self._look()

    def step(self, actions: Sequence[Sequence[int]]) -> list[tuple[float, ...]]:
        """Returns each seat's reward terms."""
        places, standings = [jet.body.place for jet in self.jets], self._standings
        for seat, (jet, action) in enumerate(zip(self.jets, actions, strict=True)):
            if self.may_fire(seat) and action[-1]:
                self.missiles[seat] = Missile(jet.body)
                self.missiles_left[seat] -= 1
            jet.fly(stick_of(action) if self._rules.controls == "stick" else steer(jet.own, order_of(action)))
        self.steps += 1
        self._look()
        hits = [self._chase(seat, places[1 - seat]) or _in_gunsight(self.enemies[seat]) for seat in _SEATS]
        self.fates = [SHOT if hits[1 - seat] else CRASHED * _has_crashed(self.jets[seat]) for seat in _SEATS]
        return [
            (hit, -bool(fate), now[0] - before[0] - standing.strain(jet.load), now[1] - before[1])
            for jet, hit, fate, now, before in zip(
                self.jets, hits, self.fates, self._standings, standings, strict=True
            )
        ]

    def may_fire(self, seat: int) -> bool:
        enemy = self.enemies[seat]
        ready = self.missiles_left[seat] > 0 and not self.missiles[seat]
        return ready and enemy.range < LOCK_RANGE and enemy.off_nose < LOCK_CONE

    def observe(self) -> Sequence[tuple[float, ...]]:
        seen = [(*jet.own, *enemy) for jet, enemy in zip(self.jets, self.enemies, strict=True)]
        if not self._rules.missiles:
            return seen
        return [
            (*known, *(sight(jet.body, missile.body) if missile else NOTHING))
            for known, jet, missile in zip(seen, self.jets, reversed(self.missiles), strict=True)
        ]

    def _look(self) -> None:
        blue, red = self.jets
        self.enemies = [sight(blue.body, red.body), sight(red.body, blue.body)]
        self._standings = [
            (standing.aloft(jet.own), standing.position(enemy))
            for jet, enemy in zip(self.jets, self.enemies, strict=True)
        ]

    def _chase(self, seat: int, was_at: tuple[float, float, float]) -> bool:
        if not (missile := self.missiles[seat]):
            return False
        hit = missile.chase(was_at, self.jets[1 - seat].body.place, STEP_S)
        if missile.spent:
            self.missiles[seat] = None
        return hit


def _in_gunsight(enemy: Sighting) -> bool:
    return enemy.range < GUN_RANGE and enemy.off_nose < GUN_CONE and enemy.its_off_nose > _HEAD_ON


def _has_crashed(jet: Jet) -> bool:
    return jet.own.altitude < FLOOR or abs(jet.load) > MOST_G or not isfinite(jet.load)
