"""How much of the machine the contenders have."""

import os


def usable_cores() -> int:
    """The cores that this process may run on, so that `taskset` narrows the whole benchmark."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
