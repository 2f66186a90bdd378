"""Whether a policy is getting stronger. A rule of thumb for a glance; `eval` gives intervals."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from sparring.arena.report.history import History, Line, is_finite, names_under, nested, points
from sparring.data.layout import Array
from sparring.league.ratings import K

# A change is clear if it is this many standard errors.
_ERRORS = 2.0
# Neighbouring points share episodes, so however many are averaged, they count as no more than this.
_MOST_INDEPENDENT = 3
# A curve is not judged by fewer points than this, unless its noise is known beforehand.
_FEWEST_POINTS = 6
_FEWEST_FOR_SCATTER = 4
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


def judge(history: History, has_rivals: bool) -> dict[str, Any]:
    """The headline follows the first measure that shows a clear change."""
    if has_rivals:  # Then a return says as much about the opponents, who get stronger too.
        evaluations = _comparable(history.evaluations)
        found = [
            _trend("Evaluation score", evaluations, "eval_score", _score_error(evaluations)),
            _trend("Elo", history.lines, "elo", K),
        ]
    else:
        found = [_trend("Return", history.lines, "return_mean")]
    trends = [trend for trend in found if trend]
    overall, lately = next(((t.overall, t.lately) for t in trends if t.overall or t.lately), (0, 0))
    return {
        "headline": _HEADLINES[overall, lately] if trends else "Too early to tell",
        "direction": lately or overall,
        "trends": [asdict(trend) for trend in trends],
    }


def _trend(measure: str, lines: Sequence[Line], key: str, least_noise: float = 0.0) -> Trend | None:
    values = np.array([point.value for point in points(lines, key)], float)
    if len(values) < (2 if least_noise else _FEWEST_POINTS):
        return None
    window = max(1, len(values) // 20)
    recent = values[-max(2, len(values) // 3) :]
    noise = max(least_noise, _scatter(values[-max(len(recent), _FEWEST_FOR_SCATTER) :]))
    noise += 1e-9 * np.abs(values).max()  # Rounding alone is no change.

    def change(before: Array, after: Array) -> int:
        error = noise * math.sqrt(sum(1 / min(len(part), _MOST_INDEPENDENT) for part in (before, after)))
        rise = after.mean() - before.mean()
        return int(np.sign(rise)) if abs(rise) > _ERRORS * error else 0

    # The start is one point alone, since much is learned in the first moments.
    now = values[-window:]
    return Trend(measure, values[0], values[-1], change(values[:1], now), change(recent[:window], now))


def _scatter(values: Array) -> float:
    """The standard deviation about the best straight line."""
    if len(values) < _FEWEST_FOR_SCATTER:
        return 0.0
    places = np.arange(len(values))
    return float((values - np.polyval(np.polyfit(places, values, 1), places)).std(ddof=2))


def _comparable(evaluations: list[Line]) -> list[Line]:
    """Those since `eval.against` last changed."""
    opponents = set(names_under(evaluations[-1:], "eval"))
    return list(takewhile(lambda line: set(names_under([line], "eval")) == opponents, evaluations[::-1]))[
        ::-1
    ]


def _score_error(evaluations: list[Line]) -> float:
    """The largest standard error that a score from so many episodes can have."""
    counts = [
        nested(line, "eval", name, "episodes")
        for line in evaluations[-1:]
        for name in names_under([line], "eval")
    ]
    return 0.5 / math.sqrt(max(1, sum(filter(is_finite, counts))))
