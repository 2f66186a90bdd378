"""A run's `metrics.jsonl`, which the peers write as Sparring does, and the rate it shows."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

FILE_NAME = "metrics.jsonl"
WARM_UP_S = 4.0  # after the first trained step: caches warm and queues reach their steady depth


@dataclass(frozen=True)
class Measurement:
    """What one run of one contender achieved."""

    steps_per_s: float
    return_mean: float | None = None


def append_progress(run_dir: Path, steps_trained: int, return_mean: float | None) -> None:
    """Record a peer's count. Call it as an update ends, so that a coarse count is exact in time."""
    line = {"elapsed_s": time.monotonic(), "steps_trained": steps_trained, "return_mean": return_mean}
    with (run_dir / FILE_NAME).open("a") as file:
        file.write(json.dumps(line) + "\n")


def read_steady_rate(run_dir: Path, seconds: float) -> Measurement | None:
    """The rate over the first `seconds` or more after the warm-up; None until the run has got that far."""
    path = run_dir / FILE_NAME
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    points = [point for point in map(json.loads, whole_lines) if point["steps_trained"] > 0]
    steady = [point for point in points if point["elapsed_s"] >= points[0]["elapsed_s"] + WARM_UP_S]
    for point in steady:
        if (span_s := point["elapsed_s"] - steady[0]["elapsed_s"]) >= seconds:
            steps = point["steps_trained"] - steady[0]["steps_trained"]
            return Measurement(steps / span_s, point["return_mean"])
    return None
