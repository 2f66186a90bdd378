"""A real coordinator on loopback, for members that a benchmark makes up."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sparring.runs.folder import RunFolder
from sparring.transport.credentials import Credentials

CREDENTIALS = Credentials("")
Found = TypeVar("Found")


def wait_for(condition: Callable[[], Found | None], timeout_s: float = 120) -> Found:
    give_up_at = time.monotonic() + timeout_s
    while not (found := condition()):
        if time.monotonic() > give_up_at:
            raise TimeoutError
        time.sleep(0.1)
    return found


@contextmanager
def coordinator(*arguments: str) -> Iterator[tuple[str, int]]:
    """Gives its address and process id."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        run = Path(folder, "run")
        command = ["serve", "coordinator", *arguments, f"--run-dir={run}", "--listen=127.0.0.1:0"]
        environment = {**os.environ, "SPARRING_TOKEN": "", "SPARRING_TLS": ""}
        with subprocess.Popen(
            [sys.executable, "-m", "sparring", *command], stderr=log, env=environment
        ) as process:
            try:
                yield wait_for(RunFolder(run).live_address)[0], process.pid
            finally:
                process.kill()
