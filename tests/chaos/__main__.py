"""`make chaos`: every kind of fault, in a random order, in a run with no spare and in one with spares."""

import argparse
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from itertools import chain, count, islice
from pathlib import Path

from tests.chaos.faults import FAULTS
from tests.chaos.harness import CHECKPOINT_S, Chaos

LAYOUTS = {"one of each": (1, 1, 1), "4 servers, 2 dispatchers, 2 learners": (4, 2, 2)}


def run(layout, options, folder):
    """Returns what broke a limit."""
    randomness, outages = random.Random(options.seed), defaultdict(list)
    with closing(Chaos(folder, random.Random(options.seed), *LAYOUTS[layout])) as chaos:
        kinds = [fault for fault in FAULTS if chaos.allows(fault) and options.only in fault.name]
        rounds = chain.from_iterable(randomness.sample(kinds, len(kinds)) for _ in count())
        for number, fault in enumerate(islice(rounds, options.faults // len(LAYOUTS) if kinds else 0), 1):
            print(f"{number:3} {fault.name}", end=": ", file=sys.stderr, flush=True)
            outages[fault].append(chaos.strike(fault))
            print(f"{outages[fault][-1]:.1f} s", file=sys.stderr)
        figures = chaos.finish()
    print(f"\n{layout}\n\n| fault | times | longest outage (s) | limit (s) |\n| --- | --- | --- | --- |")
    for fault in sorted(outages, key=FAULTS.index):
        print(f"| {fault.name} | {len(outages[fault])} | {max(outages[fault]):.1f} | {fault.limit_s:g} |")
    print("\n" + "; ".join(f"{name}: {value:,}" for name, value in figures.items()), flush=True)
    broken = [fault.name for fault, each in outages.items() if max(each) > fault.limit_s]
    return broken + ["learning lost"] * int(figures["most learning lost (s)"] > CHECKPOINT_S)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="faults whose name holds this text")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    print(f"after a failure, the runs and their logs stay in {folder}", file=sys.stderr)
    broken = [
        name for number, layout in enumerate(LAYOUTS) for name in run(layout, options, folder / str(number))
    ]
    if broken:
        sys.exit(f"over the limit: {', '.join(broken)}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
