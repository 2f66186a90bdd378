"""A run's `metrics.jsonl`, thinned out so that a run of any length reads as quickly."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sparring.errors import InputError
from sparring.runs.metrics_log import last_line

Line = dict[str, Any]
MAX_LINES = 5000


class Point(NamedTuple):
    steps: float
    seconds: float
    value: float


@dataclass(frozen=True)
class History:
    lines: list[Line]
    evaluations: list[Line]  # For each, the first line to have it, with the evaluated policy's steps.

    @staticmethod
    def read(path: Path) -> History:
        try:
            lines = list(_sample(path)) if path.exists() else []
            if (last := last_line(path)) and lines[-1:] != [last]:
                lines.append(last)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        evaluations: list[Line] = []
        for line in lines:
            if "eval_steps" in line and not (evaluations and _same_evaluation(line, evaluations[-1])):
                evaluations.append({**line, "steps_trained": line["eval_steps"]})
        return History(lines, evaluations)


def points(lines: Sequence[Line], *keys: str) -> list[Point]:
    """The figure under these nested keys, from each line in which it is a finite number."""
    found = ((line.get("steps_trained"), line.get("elapsed_s"), nested(line, *keys)) for line in lines)
    return [Point._make(three) for three in found if all(map(is_finite, three))]


def nested(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def names_under(lines: Sequence[Line], *keys: str) -> list[str]:
    groups = (nested(line, *keys) for line in lines)
    return list({name: None for group in groups if isinstance(group, dict) for name in group})


def is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _same_evaluation(line: Line, other: Line) -> bool:
    # As text, in which NaN equals NaN.
    return all(repr(line.get(key)) == repr(other.get(key)) for key in ("eval_steps", "eval"))


def _sample(path: Path) -> Iterator[Line]:
    """The lines that start at or after evenly spaced places: all of them, in a short file."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        for number in range(MAX_LINES):
            if (place := size * number // MAX_LINES) > file.tell():
                file.seek(place - 1)
                file.readline()
            if not (text := file.readline()).endswith(b"\n"):  # The end, or a line that is being written.
                return
            try:
                line = json.loads(text)
            except ValueError:
                continue
            if isinstance(line, dict):
                yield line
