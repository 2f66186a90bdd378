"""How many cores, and how much memory, this process can really use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

# A container sees its own control group here. Each layout gives a quota and then its period.
_GROUP = Path("/sys/fs/cgroup")
_LAYOUTS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
_MEMORY_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in _LAYOUTS:
        with suppress(OSError):
            quota, period = " ".join((_GROUP / name).read_text() for name in files).split()
            if quota.isdecimal():  # No limit is `max` or -1.
                return min(cores, math.ceil(int(quota) / int(period)))
    return cores


def usable_bytes() -> int:
    free = psutil.virtual_memory().available
    for name in _MEMORY_LIMITS:
        with suppress(OSError):
            if (limit := (_GROUP / name).read_text().strip()).isdecimal():
                return min(free, int(limit))
    return free
