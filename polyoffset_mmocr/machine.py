"""What this process may use of the machine. It loads no torch."""

import contextlib
import ctypes
import math
import os
from pathlib import Path

CGROUP = Path('/sys/fs/cgroup')
# The files that hold a container's quota and its period, in each version of cgroups.
_QUOTA_FILES = (['cpu.max'], ['cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'])
MAX_THREADS = 16  # one image's layers keep no more than this busy


def usable_cores() -> int:
    """Count the cores that this process may run on, which in a container are not all of them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, 'sched_getaffinity') else os.cpu_count()
    for names in _QUOTA_FILES:
        with contextlib.suppress(OSError, ValueError):  # there is no such file, or it reads "max"
            quota, period = (int(x) for name in names for x in (CGROUP / name).read_text().split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def usable_threads() -> int:
    """Count the threads for a network on the CPU. Like torch, it obeys OMP_NUM_THREADS."""
    asked = os.environ.get('OMP_NUM_THREADS', '')
    return int(asked) if asked.isdecimal() and int(asked) else min(usable_cores(), MAX_THREADS)


def has_gpu_driver() -> bool:
    with contextlib.suppress(OSError):
        return bool(ctypes.CDLL('nvcuda.dll' if os.name == 'nt' else 'libcuda.so.1'))
    return os.path.exists('/dev/kfd')  # AMD's
