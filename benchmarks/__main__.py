"""Measure steps trained per second for Sparring, its peers and this machine's limit."""

import argparse
import json
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console

from benchmarks import venvs
from benchmarks.child import ChildError
from benchmarks.contenders import CONTENDERS, Contender, measure, select_contenders
from benchmarks.machine import usable_cores
from benchmarks.progress import Measurement
from benchmarks.report import Row, summarize, tabulate
from benchmarks.workload import WORKLOADS

TABLE_WIDTH = 130  # rich would cut figures short to fit the 80 columns it assumes of a pipe


def parse_options() -> argparse.Namespace:
    """Read the command line, and refuse what would measure nothing."""
    names = [contender.name for contender in CONTENDERS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--workloads", nargs="+", choices=WORKLOADS, default=[*WORKLOADS], help="default: all"
    )
    parser.add_argument("--only", nargs="+", choices=names, help="default: all but the clearly slower peers")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each contender (default: 3)")
    parser.add_argument("--seconds", type=float, default=12, help="timed part of each run (default: 12)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure to this file")
    options = parser.parse_args()
    if options.rounds < 1 or not options.seconds > 0:
        parser.error("--rounds and --seconds must be positive")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    if not any(select_contenders(workload, options.only) for workload in options.workloads):
        parser.error("none of these contenders runs any of these workloads")
    return options


def race(workload: str, contenders: Sequence[Contender], rounds: int, seconds: float) -> list[Row]:
    """Take turns, round by round, so that a slow spell of the machine falls on all contenders alike."""
    runs: dict[Contender, list[Measurement]] = {contender: [] for contender in contenders}
    for round_number in range(1, rounds + 1):
        for contender in contenders:
            try:
                runs[contender].append(measure(contender, workload, seconds))
                outcome = f"{runs[contender][-1].steps_per_s:,.0f} steps/s"
            except ChildError as error:
                outcome = f"FAILED: {error}"
            print(f"{workload} {round_number}/{rounds} {contender.name}: {outcome}", file=sys.stderr)
    return summarize(workload, runs)


def main() -> None:
    """Install, race and report. Exits with 1 if any run failed, after showing the rest."""
    options = parse_options()
    lineups = {workload: select_contenders(workload, options.only) for workload in options.workloads}
    entries = [contender for lineup in lineups.values() for contender in lineup]
    for peer in sorted({contender.name for contender in entries if contender.kind == "peer"}):
        venvs.install(peer)

    rows = []
    for workload, lineup in lineups.items():
        rows += race(workload, lineup, options.rounds, options.seconds)

    print(f"Steps trained per second on {usable_cores()} cores; medians over {options.rounds} round(s).")
    Console(width=TABLE_WIDTH).print(tabulate(rows))
    if options.json:
        report = {"cores": usable_cores(), "seconds": options.seconds, "rows": [asdict(row) for row in rows]}
        options.json.write_text(json.dumps(report, indent=2) + "\n")
    if failures := len(entries) * options.rounds - sum(len(row.rounds) for row in rows):
        sys.exit(f"{failures} run(s) failed and are missing from the table.")


if __name__ == "__main__":
    # Children are out of reach of the terminal's signals, so every way of stopping must unwind and end them.
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    try:
        main()
    except ChildError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped.")
