"""A `sparring train` command under observation, timed from the start of its process."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.child import ChildError, running
from benchmarks.progress import FILE_NAME
from sparring.launch.status import status
from sparring.runs.metrics_log import last_line

Line = dict[str, Any]
PATIENCE_S = 300


class LiveRun:
    def __init__(self, process: Popen[bytes], folder: Path, log: Path) -> None:
        self.folder, self._process, self._log, self._began_at = folder, process, log, time.monotonic()

    def line(self) -> Line:
        return last_line(self.folder / FILE_NAME)

    def seconds_until(self, condition: Callable[[Line], object]) -> float:
        """Until a line of metrics meets it. Sparring writes one a second."""
        while not ((line := self.line()) and condition(line)):
            if self._process.poll() is not None or time.monotonic() - self._began_at > PATIENCE_S:
                raise ChildError("the run did not get that far", self._log)
            time.sleep(0.05)
        return time.monotonic() - self._began_at

    def steps_per_s(self, seconds: float, warm_up_s: float = 3) -> float:
        """Between two lines that each follow a version closely, so that a slow game's batches count whole."""
        first = self._line_after(self._line_after({"elapsed_s": 0}, 0), warm_up_s)
        last = self._line_after(first, seconds)
        return float(
            (last["steps_trained"] - first["steps_trained"]) / (last["elapsed_s"] - first["elapsed_s"])
        )

    def processes(self) -> list[tuple[str, psutil.Process]]:
        members = [(each["role"], psutil.Process(each["pid"])) for each in status(self.folder)["members"]]
        launcher = psutil.Process(self._process.pid)
        others = {launcher, *launcher.children(recursive=True)} - {process for _, process in members}
        return [*(("launcher", process) for process in others), *members]

    def _line_after(self, line: Line, seconds: float) -> Line:
        self.seconds_until(lambda now: now["elapsed_s"] >= line["elapsed_s"] + seconds)
        steps = self.line()["steps_trained"]
        self.seconds_until(lambda now: now["steps_trained"] > steps)
        return self.line()


@contextmanager
def started(command: Callable[[Path], list[str]], folder: Path | None = None) -> Iterator[LiveRun]:
    """Runs any command that writes `metrics.jsonl` in the folder that it is given."""
    with TemporaryDirectory(prefix="sparring-benchmark-") as scratch:
        folder, log = folder or Path(scratch), Path(scratch, "output.log")
        with running(command(folder), log) as process:
            yield LiveRun(process, folder, log)


def train(*arguments: str) -> Callable[[Path], list[str]]:
    return lambda folder: [sys.executable, "-m", "sparring", "train", *arguments, f"--run-dir={folder}"]


def cores_used(processes: list[tuple[str, psutil.Process]], seconds: float) -> Counter[str]:
    """By role."""
    before, used = [sum(process.cpu_times()[:2]) for _, process in processes], Counter[str]()
    time.sleep(seconds)
    for (role, process), earlier in zip(processes, before, strict=True):
        used[role] += (sum(process.cpu_times()[:2]) - earlier) / seconds  # type: ignore[assignment]
    return used
