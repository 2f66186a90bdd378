"""Times an exported agent in one episode of Kaggle's own engine: `python -m benchmarks.geese_export FILE`."""

import sys
from statistics import median

import kaggle_environments  # type: ignore[import-untyped]


def main(agent: str, rival: str = "greedy") -> None:
    engine = kaggle_environments.make("hungry_geese")
    engine.run([agent, rival, rival, rival])
    seconds = [logs[0]["duration"] for logs in engine.logs if logs and "duration" in logs[0]]
    own = engine.state[0]
    print(f"{own.status} after {len(seconds)} moves; rewards {[seat.reward for seat in engine.state]}")
    print(f"a move took {median(seconds):.3f} s at the median, and {max(seconds):.3f} s at most")
    print(f"{own.observation.remainingOverageTime:.2f} s of overage time are left")


if __name__ == "__main__":
    main(*sys.argv[1:])
