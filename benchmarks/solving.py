"""Seconds from the start of the process until CartPole-v1's latest 100 episodes have a mean return of 475."""

import argparse
from pathlib import Path
from statistics import median

from benchmarks import venvs
from benchmarks.contenders import KEEP_FREED_MEMORY
from benchmarks.live import started, train

PEER = "stable-baselines3"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = parser.parse_args().seeds
    venvs.install(PEER)
    seconds: dict[str, list[float]] = {"sparring": [], PEER: []}
    for seed in range(1, seeds + 1):

        def peer(folder: Path, seed: int = seed) -> list[str]:
            script = ["-m", "benchmarks.peers.solve_stable_baselines3", str(folder), str(seed)]
            return [*KEEP_FREED_MEMORY, venvs.python_of(PEER), *script]

        for name, command in (("sparring", train("CartPole-v1", f"--seed={seed}")), (PEER, peer)):
            with started(command) as run:
                seconds[name].append(run.seconds_until(lambda line: (line["return_mean"] or 0) >= 475))
    for name, each in seconds.items():
        print(f"{name}: median {median(each):.1f} s, of {', '.join(f'{one:.1f}' for one in each)}")
    print(f"Sparring takes {median(seconds['sparring']) / median(seconds[PEER]):.0%} of the time")


if __name__ == "__main__":
    main()
