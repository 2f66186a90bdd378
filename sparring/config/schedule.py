"""A number that may change over a run: points of (steps trained, value), joined by straight lines."""

import math
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

MAX_POINTS = 1000


def _check(given: Any, parse: ValidatorFunctionWrapHandler) -> Any:
    try:
        schedule = parse(given)
    except ValidationError:
        schedule = []
    if isinstance(given, bool) or (isinstance(schedule, list) and not 0 < len(schedule) <= MAX_POINTS):
        raise ValueError(
            f"give a finite number, or up to {MAX_POINTS:,} [steps, value] pairs like [[0,1],[5e7,0]]"
        )
    if isinstance(schedule, list):
        if any(len(point) != 2 for point in schedule):
            raise ValueError("each point of a schedule is a pair [steps, value]")
        if schedule[0][0] < 0 or any(first[0] >= second[0] for first, second in pairwise(schedule)):
            raise ValueError("the steps of a schedule must rise, from 0 or more")
    return schedule


Schedule = Annotated[float | list[list[float]], WrapValidator(_check)]


def _within(highest: float, wording: str) -> AfterValidator:
    def check(schedule: Schedule) -> Schedule:
        values = [value for _, value in schedule] if isinstance(schedule, list) else [schedule]
        if not 0 <= min(values) <= max(values) <= highest:
            raise ValueError(f"it should be {wording}")
        return schedule

    return AfterValidator(check)


RateSchedule = Annotated[Schedule, _within(1, "from 0 to 1")]
BonusSchedule = Annotated[Schedule, _within(math.inf, "0 or more")]


def value_at(schedule: Schedule, steps: int) -> float:
    """Before the first point and after the last, their values hold."""
    if not isinstance(schedule, list):
        return schedule
    for (start, first), (end, last) in pairwise(schedule):
        if steps < end:
            return first + (last - first) * max(0, steps - start) / (end - start)
    return schedule[-1][1]
