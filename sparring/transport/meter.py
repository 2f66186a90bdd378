"""A process's counters. The same numbers feed the ledger, the run's metrics and Prometheus."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, get_args

DROPPED_PREFIX = "steps_dropped_"
REFUSED_PREFIX = "refused_"
SUM_SUFFIX = "_sum"
# Before a name of the user's. For an env's info, the sum of its values and their number.
INFO, INFO_COUNT = "info/", "info_count/"
DropReason = Literal[
    "stale",
    "overwritten",
    "non_finite",
    "non_finite_gradient",
    "refused",
    "game_crashed",
    "interrupted",
    "shutdown",
]
DROP_REASONS: tuple[DropReason, ...] = get_args(DropReason)


class Meter:
    def __init__(self) -> None:
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def add(self, /, **amounts: float) -> None:
        with self._lock:
            for name, amount in amounts.items():
                self._totals[name] += amount

    def drop(self, reason: DropReason, steps: int) -> None:
        if steps:
            self.add(**{DROPPED_PREFIX + reason: steps})

    def refuse(self, reason: str) -> None:
        """Counts a message."""
        self.add(**{REFUSED_PREFIX + reason: 1})

    def clear(self) -> None:
        with self._lock:
            self._totals.clear()

    def totals(self) -> dict[str, float]:
        with self._lock:
            return dict(self._totals)


def term_counters(number: int) -> tuple[str, str]:
    """Sums over episodes of a reward term's total, and of its size. The term's name is the user's text."""
    return f"reward_term_{number}_sum", f"reward_term_{number}_size_sum"


def by_reason(totals: Mapping[str, float], prefix: str) -> dict[str, int]:
    """Steps dropped, or messages refused."""
    return {name.removeprefix(prefix): int(n) for name, n in totals.items() if name.startswith(prefix)}


def steps_held(totals: Mapping[str, float]) -> int:
    """What came into a process and has not left it."""
    entered = totals.get("steps_generated", 0) + totals.get("steps_received", 0)
    left = totals.get("steps_sent", 0) + totals.get("steps_trained", 0)
    return int(entered - left - sum(by_reason(totals, DROPPED_PREFIX).values()))
