"""The reward terms. Each is zero-sum, and is given here for the left side."""

import math

from sparring.games.football.position import GOAL, METRES_X, METRES_Y, NOBODY, Position

TERMS = ("goal", "win", "checkpoint")
# So small that an episode's return still reads as its goals. The presets weigh it up.
CHECKPOINT = 0.0001
CHECKPOINTS = 10
# Distances from the goal, in half lengths of the pitch as the engine measures it.
_OUTERMOST, _INNERMOST = 0.99, 0.19


class Rewards:
    """One episode's.

    Checkpoints follow Kurach et al. 2020: a side earns each of ten rings around the goal when it first has
    the ball within it, and those that remain when it scores. They start again at every goal.
    """

    def __init__(self) -> None:
        self._score, self._rings = (0, 0), [0, 0]

    def earned(self, position: Position, full_time: bool) -> tuple[float, float, float]:
        before, (left, right) = self._rings[0] - self._rings[1], position.score
        goal = left - right - (self._score[0] - self._score[1])
        if goal:
            self._rings[goal < 0] = CHECKPOINTS
        elif position.owner != NOBODY:
            side = position.players[position.owner].side
            self._rings[side] = max(
                self._rings[side], _rings_reached(-position.ball if side else position.ball)
            )
        rings = self._rings[0] - self._rings[1] - before
        if goal:
            self._score, self._rings = position.score, [0, 0]
        return goal, full_time * ((left > right) - (left < right)), CHECKPOINT * rings


def _rings_reached(ball: complex) -> int:
    distance = math.hypot((GOAL - ball.real) / METRES_X, ball.imag / METRES_Y)
    inward = (_OUTERMOST - distance) / (_OUTERMOST - _INNERMOST) * (CHECKPOINTS - 1)
    return min(max(math.floor(inward) + 1, 0), CHECKPOINTS)
