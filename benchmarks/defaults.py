"""A bare `sparring train GAME` against hand-picked servers, games, threads and precision."""

import argparse

from benchmarks.live import started, train

_ISOLATED = "rollout.isolation=process"
# The command, the seconds to wait and to time, and the settings to try.
CASES: dict[str, tuple[str, tuple[float, float], list[str]]] = {
    "fast": (
        "CartPole-v1",
        (2, 5),
        ["rollout.envs=1024", "rollout.envs=4096", "rollout.envs=2048 learner.threads=2", "--servers=2"],
    ),
    "computing": ("benchmarks/slow_games.py:computing", (8, 15), ["--servers=3 rollout.envs=16"]),
    "sleeping": (
        "benchmarks/slow_games.py:sleeping",
        (30, 6),  # Each process takes 0.3 s of a core to start.
        [f"{_ISOLATED} rollout.envs=96", f"{_ISOLATED} --servers=1 rollout.envs=128"],
    ),
    "images": (
        "ALE/Pong-v5",
        (2, 8),
        ["rollout.envs=8", "rollout.envs=64", "--servers=1 learner.threads=2"],
    ),
    "lstm": (
        "CartPole-v1 net.core=lstm",
        (2, 5),
        ["rollout.envs=2048", "rollout.envs=2048 learner.threads=2", "precision=bf16"],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, nargs="+", default=CASES)
    for name in parser.parse_args().only:
        command, (warm_up_s, seconds), picks = CASES[name]
        rates = {}
        for pick in ["", *picks]:
            with started(train(*command.split(), *pick.split())) as run:
                rates[pick] = run.steps_per_s(seconds, warm_up_s)
            print(f"{name}, {pick or 'bare'}: {rates[pick]:,.0f} steps/s", flush=True)
        print(f"{name}: bare reaches {rates[''] / max(rates.values()):.0%} of the best", flush=True)


if __name__ == "__main__":
    main()
