"""What a run costs beside playing and training: starting, memory, and the three services in between."""

import subprocess
import sys
import time
from statistics import median

import psutil

from benchmarks.live import cores_used, started, train
from benchmarks.serving import serving
from sparring.launch.status import status

BETWEEN = ("dispatcher", "memory-pool", "coordinator")
SECONDS = 10


def help_s() -> float:
    began = time.monotonic()
    subprocess.run([sys.executable, "-m", "sparring", "--help"], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def busy(game: str) -> str:
    with started(train(game)) as run:
        first_s = run.seconds_until(lambda line: line["steps_trained"])
        time.sleep(3)
        used = cores_used(processes := run.processes(), SECONDS)
        megabytes = sum(process.memory_full_info().pss for _, process in processes) / 1e6
    share = sum(used[role] for role in BETWEEN) / used.total()
    return f"first step shown at {first_s:.1f} s, {megabytes:,.0f} MB (PSS), {share:.1%} of CPU in between"


def idle() -> str:
    """They have their jobs, but no AI server and no learner."""
    with serving(
        ["geese"], [("sparring", "serve", role, "--coordinator") for role in BETWEEN[:2]]
    ) as address:
        time.sleep(16)  # Heartbeats are quicker while a run is starting.
        used = cores_used(
            [(each["role"], psutil.Process(each["pid"])) for each in status(address)["members"]], SECONDS
        )
    return f"{used.total():.1%} of a core: " + ", ".join(f"{role} {used[role]:.1%}" for role in BETWEEN)


def main() -> None:
    print(f"--help: {median(help_s() for _ in range(5)):.2f} s")
    for game in ("benchmarks/workloads/vector.yaml", "geese", "duel", "benchmarks/workloads/pong.yaml"):
        print(f"{game}: {busy(game)}", flush=True)
    print(f"idle: {idle()}")


if __name__ == "__main__":
    main()
