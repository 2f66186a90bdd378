"""The reward terms. Each is zero-sum, and is given here for the left side."""

from sparring.games.football.position import GOAL, NOBODY, Position

TERMS = ("goal", "win", "checkpoint")
_RINGS = 16
_CLOSE = 6.0  # Metres from the middle of the goal.
CHECKPOINTS = 2 * _RINGS
# So small that an episode's return still reads as its goals. The presets weigh it up.
CHECKPOINT = 2**-15  # A power of two, so that the two sides' cancel exactly.


class Rewards:
    """One episode's.

    Rings around each goal are evenly spaced out to where the ball started. Each holds two checkpoints. One is
    for carrying the ball into it, like those of Kurach et al. 2020. The other is for then sending the ball
    close to the goal, so a shot pays the more the nearer it is taken. If it paid from anywhere, a policy
    would settle on shooting at once. A goal earns all that remain, and renews them.
    """

    def __init__(self, first: Position) -> None:
        self._renew(first)

    def earned(self, position: Position, full_time: bool) -> tuple[float, float, float]:
        before, (left, right) = self._lead(), position.score
        goal = left - right - (self._score[0] - self._score[1])
        if position.owner != NOBODY:
            self._side = position.players[position.owner].side
        if goal:
            self._carried[goal < 0] = self._sent[goal < 0] = _RINGS
        elif (side := self._side) != NOBODY:
            target = -GOAL if side else GOAL
            rings = int(_RINGS * (1 - abs(target - position.ball) / abs(target - self._start)))
            if position.owner != NOBODY:
                self._carried[side] = max(self._carried[side], rings)
            elif abs(target - position.ball) < _CLOSE:
                self._sent[side] = self._carried[side]
        checkpoints = self._lead() - before
        if goal:
            self._renew(position)
        return goal, full_time * ((left > right) - (left < right)), CHECKPOINT * checkpoints

    def _lead(self) -> int:
        return self._carried[0] + self._sent[0] - self._carried[1] - self._sent[1]

    def _renew(self, position: Position) -> None:
        self._score, self._start = position.score, position.ball
        self._carried, self._sent = [0, 0], [0, 0]
        self._side = NOBODY  # That had the ball last.
