"""Starting and ending the Python processes that Sparring runs beside itself."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Protocol

# Each process is meant for one core, and these libraries would size their pools by the whole machine.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A game may fork, but its children never use gRPC, whose handlers would stall the fork.
SERVICE_DEFAULTS = ONE_THREAD | {"GRPC_ENABLE_FORK_SUPPORT": "0"}


def child_environment() -> dict[str, str]:
    """It finds every module that its parent can. Start it with `-P`, so that its folder shadows nothing."""
    return {**ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(path for path in sys.path if path)}


class Leader(Protocol):
    pid: int  # 0 if it never started.

    def wait(self, timeout: float | None = None) -> int | None: ...


def kill_group(leader: Leader, after_s: float) -> None:
    """Ends a child, and whatever it started."""
    with suppress(subprocess.TimeoutExpired):
        leader.wait(after_s)
    if leader.pid:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)
        leader.wait()
