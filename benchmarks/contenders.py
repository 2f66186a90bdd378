"""Who runs on each workload, and how one run is measured."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from benchmarks import venvs
from benchmarks.child import ChildError, run_to_end, running
from benchmarks.progress import WARM_UP_S, Measurement, read_steady_rate

START_UP_ALLOWANCE_S = 90.0
POLL_S = 0.5
# Stops glibc handing big buffers back to the kernel, which costs page faults at every batch. The peers and
# the limit get it from here; Sparring runs as a user would start it.
KEEP_FREED_MEMORY = ("env", f"MALLOC_TRIM_THRESHOLD_={2**30}", f"MALLOC_MMAP_THRESHOLD_={2**30}")


@dataclass(frozen=True)
class Contender:
    """One row of a workload's table."""

    name: str
    kind: Literal["ours", "peer", "limit"]
    default_workloads: tuple[str, ...] = ("vector", "python", "pong")
    optional_workloads: tuple[str, ...] = ()  # clearly slower here, so run only when named
    settings: tuple[str, ...] = ()


CONTENDERS = (
    Contender("sparring", "ours"),
    Contender("sparring-fp32", "ours", default_workloads=("pong",), settings=("precision=fp32",)),
    Contender("sample-factory", "peer"),
    Contender(
        "stable-baselines3", "peer", default_workloads=("vector", "pong"), optional_workloads=("python",)
    ),
    Contender("limit", "limit"),
)


def select_contenders(workload: str, only: Sequence[str] | None) -> list[Contender]:
    """The workload's default contenders, or those named that can run it."""
    if only is None:
        return [each for each in CONTENDERS if workload in each.default_workloads]
    named = [each for each in CONTENDERS if each.name in only]
    return [each for each in named if workload in each.default_workloads + each.optional_workloads]


def measure(contender: Contender, workload: str, seconds: float) -> Measurement:
    """Run the contender once, from scratch. Raises `ChildError` if it fails or stalls."""
    timeout_s = START_UP_ALLOWANCE_S + WARM_UP_S + seconds
    with TemporaryDirectory(prefix="sparring-benchmark-") as scratch:
        run_dir, log = Path(scratch, "run"), Path(scratch, "output.log")
        run_dir.mkdir()
        if contender.kind == "limit":
            result = run_dir / "limit.json"
            command = [*KEEP_FREED_MEMORY, sys.executable, "-m", "benchmarks.limit", workload, str(result)]
            run_to_end(command, log, timeout_s)
            return Measurement(json.loads(result.read_text())["steps_per_s"])

        deadline = time.monotonic() + timeout_s
        with running(_train_command(contender, workload, run_dir, timeout_s), log) as process:
            # Only a live run is read, so its shutdown never enters the rate.
            while process.poll() is None and time.monotonic() < deadline:
                if measurement := read_steady_rate(run_dir, seconds):
                    return measurement
                time.sleep(POLL_S)
            problem = "ran out of time" if process.poll() is None else f"exited with {process.returncode}"
            raise ChildError(f"{contender.name} {problem} before {seconds:g} s of steady training", log)


def _train_command(contender: Contender, workload: str, run_dir: Path, timeout_s: float) -> list[str]:
    if contender.kind == "peer":
        module = f"benchmarks.peers.train_{contender.name.replace('-', '_')}"
        python = venvs.python_of(contender.name)
        return [*KEEP_FREED_MEMORY, python, "-m", module, workload, str(run_dir), *contender.settings]
    train = [sys.executable, "-m", "sparring", "train", f"benchmarks/workloads/{workload}.yaml"]
    return [*train, *contender.settings, "--run-dir", str(run_dir), "--minutes", f"{timeout_s / 60:.2f}"]
