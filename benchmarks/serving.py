"""A real coordinator on loopback, for members that a benchmark makes up."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.child import running
from sparring.runs.folder import RunFolder
from sparring.transport.credentials import Credentials

CREDENTIALS = Credentials("")
_NO_CREDENTIALS = ("env", "SPARRING_TOKEN=", "SPARRING_TOKEN_FILE=", "SPARRING_TLS=")


def wait_for[Found](condition: Callable[[], Found | None], timeout_s: float = 120) -> Found:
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
        with subprocess.Popen(
            [*_NO_CREDENTIALS, sys.executable, "-m", "sparring", *command], stderr=log
        ) as process:
            try:
                yield wait_for(RunFolder(run).live_address)[0], process.pid
            finally:
                process.kill()


@contextmanager
def serving(arguments: Sequence[str], workers: Sequence[Sequence[str]]) -> Iterator[str]:
    """A coordinator's address. Each worker is a module and its arguments, to which that address is added."""
    with coordinator(*arguments) as (address, _), ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "log")
        for worker in workers:
            stack.enter_context(running([*_NO_CREDENTIALS, sys.executable, "-m", *worker, address], log))
        yield address
