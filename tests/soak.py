"""`make soak`: a long run with a busy league, whose memory, descriptors, threads and disk must stay flat."""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import sparring
from tests.running import Launcher, assert_balanced, metrics, wait_for_steps

# Snapshots, evaluations and checkpoints come far more often than by default.
SETTINGS = ("league.max_wait_s=10", "league.size=8", "eval.every_s=5", "checkpoint.every_s=4")
LOGS = ("metrics.jsonl", "tensorboard", "logs")  # These grow with time, by design.
# How far a figure may rise from the run's second third to its last.
ALLOWANCE = {"memory (MB)": 16, "descriptors": 4, "threads": 4, "disk (MB)": 1}


def measure(run):
    figures = defaultdict(float)
    for member in sparring.status(run)["members"]:
        process, role = psutil.Process(member["pid"]), member["role"]
        # Less the libraries' pages, which the kernel may drop at any time, and so hide a leak.
        figures[role, "memory (MB)"] += ((memory := process.memory_info()).rss - memory.shared) / 1e6
        figures[role, "descriptors"] += process.num_fds()
        figures[role, "threads"] += process.num_threads()
    for path in run.rglob("*"):
        with suppress(FileNotFoundError):
            kind = "logs" if path.relative_to(run).parts[0] in LOGS else "run folder less logs"
            figures[kind, "disk (MB)"] += path.stat().st_size / 1e6
    return figures


def soak(folder, minutes):
    launcher, run, samples = Launcher(folder), folder / "run", []
    try:
        command = launcher.start(
            "train", "geese", *SETTINGS, "--servers", 2, "--learners", 2, "--run-dir", run
        )
        wait_for_steps(run)
        ends_at = time.monotonic() + 60 * minutes
        while time.monotonic() < ends_at:
            time.sleep(5)
            samples.append(now := measure(run))
            memory = (f"{role} {size:.0f}" for (role, figure), size in now.items() if figure == "memory (MB)")
            print(time.strftime("%X"), "MB:", ", ".join(sorted(memory)), file=sys.stderr)
        command.process.terminate()
        command.wait()
    finally:
        launcher.kill_all()
    return samples, metrics(run)[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    with tempfile.TemporaryDirectory() as folder:
        samples, last = soak(Path(folder), parser.parse_args().minutes)
    print("| of | figure | first third | second | last |\n| --- | --- | --- | --- | --- |")
    grown = []
    for owner, figure in sorted(samples[-1]):
        thirds = [np.median(part) for part in np.array_split([each[owner, figure] for each in samples], 3)]
        print(f"| {owner} | {figure} | " + " | ".join(f"{third:.1f}" for third in thirds) + " |")
        if owner != "logs" and thirds[2] - thirds[1] > ALLOWANCE[figure]:
            grown.append(f"{figure} of {owner}")
    print(f"\n{last['steps_trained']:,} steps in {last['version']:,} versions")
    assert_balanced(last)
    if grown:
        sys.exit(f"not flat: {', '.join(grown)}")


if __name__ == "__main__":
    main()
