"""Child processes that leave nothing behind to steal time from the next run."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

REPOSITORY = Path(__file__).resolve().parent.parent
SHUTDOWN_S = 5.0
LOG_TAIL_CHARACTERS = 3000


class ChildError(Exception):
    """A child did not do its job. The message ends with its last output."""

    def __init__(self, problem: str, log: Path) -> None:
        super().__init__(f"{problem}\n{log.read_text(errors='replace')[-LOG_TAIL_CHARACTERS:]}")


@contextmanager
def running(command: Sequence[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Start a command in its own process group; on leaving, end it and all that it started."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=REPOSITORY,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        _end(process)


def run_to_end(command: Sequence[str], log: Path, timeout_s: float) -> None:
    """Run a command that must succeed within the time given."""
    with running(command, log) as process, suppress(subprocess.TimeoutExpired):
        process.wait(timeout_s)
    if process.returncode != 0:
        raise ChildError(f"`{' '.join(command)}` failed, or took over {timeout_s:.0f} s", log)


def _end(process: subprocess.Popen[bytes]) -> None:
    # Listed first, because a descendant in a group of its own cannot be found once its parent is gone.
    descendants = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
    try:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(SHUTDOWN_S)
        psutil.wait_procs(descendants, SHUTDOWN_S)  # some stay a moment longer to free shared memory
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.NoSuchProcess):
                descendant.kill()
        process.wait()
