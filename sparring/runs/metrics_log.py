"""`metrics.jsonl`, and the same numbers for TensorBoard."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sparring.runs.folder import RunFolder

_TAIL_BYTES = 1 << 16


def last_line(path: Path) -> dict[str, Any]:
    """The newest whole line, or nothing."""
    for line in reversed(_tail(path).split(b"\n")[:-1]):
        try:
            return dict(json.loads(line))
        except ValueError, TypeError:
            continue
    return {}


def _tail(path: Path) -> bytes:
    if not path.exists():
        return b""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read()


def numbers(line: Mapping[str, Any]) -> dict[str, float]:
    return {name: value for name, value in line.items() if isinstance(value, int | float)}


def _nested_numbers(line: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in line.items():
        if isinstance(value, Mapping):
            yield from _nested_numbers(value, f"{prefix}{name}/")
        elif isinstance(value, int | float):
            yield prefix + name, value


class MetricsLog:
    def __init__(self, folder: RunFolder) -> None:
        # Imported here, since `status` reads this log too and should start quickly.
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        torn = len(_tail(folder.metrics_file).rpartition(b"\n")[2])  # A crash may have left half a line.
        self._lines = folder.metrics_file.open("ab", buffering=0)
        self._lines.truncate(folder.metrics_file.stat().st_size - torn)
        self._event = Event
        events = folder.tensorboard / f"events.out.tfevents.{time.time():.6f}.sparring"
        self._events = RecordWriter(events.open("wb", buffering=0))
        self._events.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())

    def write(self, line: Mapping[str, Any]) -> None:
        self._lines.write(json.dumps(line).encode() + b"\n")
        event = self._event(wall_time=time.time(), step=line["steps_trained"])
        for name, value in _nested_numbers(line):
            event.summary.value.add(tag=name, simple_value=value)
        self._events.write(event.SerializeToString())

    def close(self) -> None:
        self._lines.close()
        self._events.close()
