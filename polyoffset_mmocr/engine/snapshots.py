"""Records a run as it goes, so that it can be scored afterwards at no cost to its budget."""

import sys
import time
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from torch import Tensor

from .ema import averaged_models
from .fitted_schedule import budget_spent


def peak_gib() -> float:
    """Return the most that tensors held on the GPU, or that this process held on a CPU."""
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated() / 2**30
    if sys.platform == 'win32':
        import psutil

        return psutil.Process().memory_info().peak_wset / 2**30
    import resource

    unit = 1 if sys.platform == 'darwin' else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


class SnapshotHook(Hook):
    """Copies the weights at even shares of the budget, and measures the training rate.

    Attributes:
        snapshots: The minutes trained and the weights then, averaged if the run keeps an average.
    """

    # After the average has moved, and before the logger resets the GPU's record of its peak.
    priority = 55

    def __init__(self, count: int) -> None:
        self.count = count
        self.snapshots: list[tuple[float, dict[str, Tensor]]] = []
        self._peak_gib = 0.0
        self._marks: list[tuple[float, int, int]] = []  # time, images and pixels so far

    def before_train(self, runner: Runner) -> None:
        self._marks.append((time.monotonic(), 0, 0))

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        inputs, (_, images, pixels) = data_batch['inputs'], self._marks[-1]
        pixels += sum(image.numel() for image in inputs) // 3
        self._marks.append((time.monotonic(), images + len(inputs), pixels))
        due = (len(self.snapshots) + 1) / self.count
        last = runner.iter + 1 >= runner.max_iters
        if runner.iter or last:
            self._peak_gib = max(self._peak_gib, peak_gib())
        elif torch.cuda.is_available():
            torch.cuda.reset_peak_memory_stats()  # cuDNN's tuning takes whatever memory is free
        if last or (due < 1 and budget_spent(runner, runner.iter + 1) >= due):
            self._copy(runner)

    def _copy(self, runner: Runner) -> None:
        state = [*averaged_models(runner), runner.model][0].state_dict()
        weights = {key: value.to('cpu', copy=True).contiguous() for key, value in state.items()}
        self.snapshots.append(((self._marks[-1][0] - self._marks[0][0]) / 60, weights))

    def figures(self) -> dict[str, float]:
        """Return the run's length and peak memory, and the rate of its later half."""
        steps = len(self._marks) - 1
        middle, end = self._marks[steps // 2], self._marks[-1]
        return {
            'steps': steps,
            'peak_gib': self._peak_gib,
            'minutes': self.snapshots[-1][0],
            'images_per_second': (end[1] - middle[1]) / (end[0] - middle[0]),
            'megapixels_per_second': (end[2] - middle[2]) / (end[0] - middle[0]) / 1e6,
        }
