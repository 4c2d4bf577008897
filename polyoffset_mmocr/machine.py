"""What this process may use of the machine. It loads no torch."""

import os


def usable_cores() -> int:
    """Count the cores that this process may run on, which in a container are not all of them."""
    if hasattr(os, 'sched_getaffinity'):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
