"""Whether a policy is getting stronger. A rule of thumb for a glance; `eval` gives intervals."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from sparring.arena.report.history import History, Line, is_finite, names_under, nested, points
from sparring.data.layout import Array
from sparring.league.table import Table

# A change is clear if it is this many standard errors.
_ERRORS = 2.0
# Neighbouring points share episodes, so however many are averaged, they count as no more than this.
_MOST_INDEPENDENT = 3
_FEWEST_FOR_SCATTER = 5
# A snapshot's rating counts once it rests on this many episodes.
_RATED_EPISODES = 50
# The largest standard error of one episode's score, and what that comes to in Elo between equals.
_SCORE_ERROR, _ELO_ERROR = 0.5, 800 / math.log(10)
_HEADLINES = {
    (1, 1): "Getting stronger",
    (1, 0): "Stronger than at the start",
    (1, -1): "Stronger than at the start, but weaker lately",
    (0, 1): "Getting stronger lately",
    (0, 0): "No clear change",
    (0, -1): "Getting weaker lately",
    (-1, 1): "Weaker than at the start, but recovering",
    (-1, 0): "Weaker than at the start",
    (-1, -1): "Getting weaker",
}


@dataclass(frozen=True)
class Trend:
    measure: str
    first: float
    last: float
    overall: int  # 1 for a clear rise, -1 for a clear fall, or 0.
    lately: int  # The same over the last third.


def judge(history: History, table: Table, has_rivals: bool) -> dict[str, Any]:
    """The headline follows the first measure that shows a clear change."""
    if has_rivals:  # Then a return says as much about the opponents, who get stronger too.
        found = [_score_trend(history.evaluations), _elo_trend(table)]
    else:
        found = [_trend("The return", [point.value for point in points(history.lines, "return_mean")])]
    trends = [trend for trend in found if trend]
    overall, lately = next(((t.overall, t.lately) for t in trends if t.overall or t.lately), (0, 0))
    return {
        "headline": _HEADLINES[overall, lately] if trends else "Too early to tell",
        "direction": lately or overall,
        "trends": [asdict(trend) for trend in trends],
    }


def _score_trend(evaluations: list[Line]) -> Trend | None:
    """Since `eval.against` last changed."""
    opponents = set(names_under(evaluations[-1:], "eval"))
    alike = [*takewhile(lambda line: set(names_under([line], "eval")) == opponents, reversed(evaluations))]
    episodes = sum(filter(is_finite, (nested(alike[0], "eval", name, "episodes") for name in opponents)))
    scores = [point.value for point in points(alike[::-1], "eval_score")]
    return _trend("The evaluation score", scores, _SCORE_ERROR / math.sqrt(max(1, episodes)))


def _elo_trend(table: Table) -> Trend | None:
    """From the snapshots, since the latest policy's own curve starts from a mere guess of 0."""
    rated = [
        (player.elo, episodes)
        for player, episodes in zip(table.rated(), table.matrix()[1].sum(axis=1), strict=True)
        if player.kind == "snapshot" and episodes >= _RATED_EPISODES and player is not table.newcomer()
    ]
    fewest = min((episodes for _, episodes in rated), default=1)
    return _trend("The snapshots' Elo", [elo for elo, _ in rated], _ELO_ERROR / math.sqrt(fewest))


def _trend(measure: str, every: Sequence[float], least_noise: float = 0.0) -> Trend | None:
    """Without `least_noise`, it takes enough values to tell the noise from them."""
    if len(values := np.array(every, float)) < (2 if least_noise else _FEWEST_FOR_SCATTER):
        return None
    window, third = max(1, len(values) // 20), max(2, len(values) // 3)
    noise = max(least_noise, _scatter(values[-max(third, _FEWEST_FOR_SCATTER) :]))
    noise += 1e-9 * np.abs(values).max()  # Rounding alone is no change.

    def change(before: Array, after: Array) -> int:
        error = noise * math.sqrt(sum(1 / min(len(part), _MOST_INDEPENDENT) for part in (before, after)))
        rise = after.mean() - before.mean()
        return int(np.sign(rise)) if abs(rise) > _ERRORS * error else 0

    # The start is one point alone, since much is learned in the first moments.
    start, earlier, now = values[:1], values[-third:][:window], values[-window:]
    return Trend(measure, values[0], values[-1], change(start, now), change(earlier, now))


def _scatter(values: Array) -> float:
    """The standard deviation about the best straight line."""
    if len(values) < _FEWEST_FOR_SCATTER:
        return 0.0
    places = np.arange(len(values))
    return float((values - np.polyval(np.polyfit(places, values, 1), places)).std(ddof=2))
