"""Starting and ending the Python processes that Sparring runs beside itself."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

# Each process is meant for one core, and these libraries would size their pools by the whole machine.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def child_environment() -> dict[str, str]:
    """It finds every module that its parent can. Start it with `-P`, so that its folder shadows nothing."""
    return {**ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(path for path in sys.path if path)}


def kill_group(leader: subprocess.Popen[Any], after_s: float) -> None:
    """Ends a child, and whatever it started."""
    with suppress(subprocess.TimeoutExpired):
        leader.wait(after_s)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()
