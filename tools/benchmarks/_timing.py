"""Times calls fairly on a machine whose speed drifts. It loads no torch."""

import functools
import statistics
import time
from collections.abc import Callable, Sequence

from polyoffset_mmocr.machine import usable_threads

ROUND = 5  # inputs that one call takes before the next has its turn


def in_turns(calls: dict[str, Callable], inputs: Sequence, warm_up: int = 1) -> dict[str, float]:
    """Return each call's mean milliseconds over the inputs."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for call in calls.values():
        for _ in range(warm_up):
            call(inputs[0])
    for first in range(0, len(inputs), ROUND):
        for name, call in calls.items():
            for item in inputs[first : first + ROUND]:
                start = time.perf_counter()
                call(item)
                times[name].append(time.perf_counter() - start)
    return {name: 1000 * statistics.fmean(seconds) for name, seconds in times.items()}


def rapid_ocr(tuned: bool = False) -> Callable:
    """Return RapidOCR with its default models: as shipped, or with its fastest settings."""
    from rapidocr import RapidOCR

    engine = 'EngineConfig.onnxruntime.'
    best = {
        f'{engine}intra_op_num_threads': usable_threads(),
        f'{engine}enable_cpu_mem_arena': True,
    }
    return RapidOCR(params={'Global.log_level': 'error', **(best if tuned else {})})


def rapid_detectors() -> dict[str, Callable]:
    return {
        f'RapidOCR {name}': functools.partial(rapid_ocr(tuned), use_cls=False, use_rec=False)
        for name, tuned in (('as shipped', False), ('at its best', True))
    }
