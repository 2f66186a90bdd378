"""How many cores this process can really use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

# A container sees its own control group here. Each layout gives a quota and then its period.
_GROUP = Path("/sys/fs/cgroup")
_LAYOUTS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in _LAYOUTS:
        with suppress(OSError):
            quota, period = " ".join((_GROUP / name).read_text() for name in files).split()
            if quota.isdecimal():  # No limit is `max` or -1.
                return min(cores, math.ceil(int(quota) / int(period)))
    return cores
