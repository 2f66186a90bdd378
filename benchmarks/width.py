"""Everything else that a user waits for, at the usual size and at ten times that."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from sparring.services.learner.checkpoints import Checkpoints

import sparring
from benchmarks.live import started, train
from sparring.runs.folder import RunFolder
from sparring.runs.players import read_policy
from sparring.training.trainer import Trainer
from sparring.transport.blobs import BlobStore

Row = tuple[str, str]
# Geese's own network, and one with ten times its weights.
HIDDEN = {1: [256] * 3, 10: [1000] * 3}
# Each with its usual games on a server.
TRAINED = {
    "PettingZoo": (["classic/connect_four-v3"], 256),
    "Dict": (["examples/skirmish.py:Skirmish"], 64),
    "continuous": (["Pendulum-v1"], 64),
    "recurrent": (["CartPole-v1", "net.core=lstm"], 512),
}


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    ends = [time.perf_counter()]
    for _ in range(repeats):
        work()
        ends.append(time.perf_counter())
    return median(later - earlier for earlier, later in pairwise(ends))


def command(*arguments: object) -> str:
    line = [sys.executable, "-m", "sparring", *map(str, arguments)]
    return f"{seconds_of(lambda: subprocess.run(line, check=True, capture_output=True)):.1f} s"


def checkpoint_pause_s(trainer: Trainer) -> float:
    """The time that the training thread loses: for the copy, and while the encoding thread holds the GIL."""
    checkpoints, moments = Checkpoints(BlobStore()), [time.perf_counter()]
    checkpoints.offer(trainer.checkpoint(1), at_once=False)
    while len(moments) == 1 or not checkpoints.offered.checkpoint:
        time.sleep(0)  # As torch's kernels do, it lets other threads run.
        moments.append(time.perf_counter())
    return sum(later - earlier for earlier, later in pairwise(moments) if later - earlier > 1e-3)


def using(scale: int, scratch: Path) -> Iterator[Row]:
    settings: dict[str, Any] = {"net.hidden": HIDDEN[scale]}
    run = sparring.train(
        "geese", run_dir=scratch / "run", steps=8192, settings=settings, serial=True, quiet=True
    )
    yield "`eval`, 1,000 episodes, by model", command("eval", run.dir, "--against=greedy", "--episodes=1000")
    yield (
        "`eval` of bots, by episodes",
        command("eval", "careful", "--game=geese", "--against=greedy", f"--episodes={scale}000"),
    )
    yield (
        "`watch`, by model",
        command("watch", run.dir, "--against=greedy", f"--out={scratch / 'replay.html'}"),
    )
    yield "`export`, by model", command("export", run.dir, "--format=kaggle", f"--out={scratch / 'main.py'}")
    yield "`load`, once imported, by model", f"{seconds_of(lambda: sparring.load(run), 5) * 1e3:.0f} ms"
    policy, seen = sparring.load(run), next(iter(sparring.make("geese").reset(seed=0)[0].values()))
    yield "`policy.act`, by model", f"{seconds_of(lambda: policy.act(seen), 1000) * 1e6:.0f} µs"

    trainer = Trainer((header := read_policy(run).header).config, header.spec)
    yield (
        "a checkpoint's pause, by model",
        f"{median(checkpoint_pause_s(trainer) for _ in range(5)) * 1e3:.0f} ms",
    )
    with started(train("geese", "--steps=1e9"), run.dir) as live:
        resumed_s = live.seconds_until(lambda line: line["steps_trained"] > run.steps_trained)
    yield "resuming, until a step shows, by model", f"{resumed_s:.1f} s"

    line = live.line()
    hours = (line | {"elapsed_s": second, "steps_trained": 1000 * second} for second in range(3600 * scale))
    RunFolder(run.dir).metrics_file.write_text("".join(json.dumps(each) + "\n" for each in hours))
    yield "`report`, by hours of metrics", command("report", run.dir)
    yield "`status`, by hours of metrics", command("status", run.dir)


def training(scale: int, _: Path) -> Iterator[Row]:
    for name, (arguments, envs) in TRAINED.items():
        # With as much more lag allowed, or the games beyond the usual would not play.
        with started(train(*arguments, f"rollout.envs={envs * scale}", f"pool.max_lag={256 * scale}")) as run:
            yield f"training, {name}, by games", f"{run.steps_per_s(5, warm_up_s=2):,.0f} steps/s"


def league(scale: int, scratch: Path) -> Iterator[Row]:
    size, folder = 16 * scale, RunFolder(scratch / "run")
    with started(train("geese", f"league.size={size}", "league.max_wait_s=0.01"), folder.path) as live:
        live.seconds_until(lambda _: len(list(folder.snapshots.iterdir())) >= size)
    with started(train("geese", "league.max_wait_s=60"), folder.path) as live:
        before = live.line()["steps_trained"]
        resumed_s = live.seconds_until(lambda line: line["steps_trained"] > before)
        rate = live.steps_per_s(8)
    yield "resuming, by snapshots", f"{resumed_s:.1f} s"
    yield "training, by snapshots", f"{rate:,.0f} steps/s"
    yield "`report`, by snapshots", command("report", folder.path)


def main() -> None:
    parts = {"using": using, "training": training, "league": league}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    torch.set_num_threads(1)
    print("| what | usual | ten times |\n| --- | --- | --- |")
    for part in [parts[only]] if only else parts.values():
        with TemporaryDirectory() as usual, TemporaryDirectory() as larger:
            for (name, small), (_, large) in zip(part(1, Path(usual)), part(10, Path(larger)), strict=True):
                print(f"| {name} | {small} | {large} |", flush=True)


if __name__ == "__main__":
    main()
