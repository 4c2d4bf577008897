"""Turns a budget in minutes into a number of steps, as the run goes."""

import math
import time
from collections import deque

_RATE_SECONDS = 20


class TimeBudget:
    """Counts training time across resumes, and predicts the step at which it will run out."""

    def __init__(self, minutes: float | None, spent: float = 0) -> None:
        self.seconds = math.inf if minutes is None else 60 * minutes
        self._origin = time.monotonic() - spent
        self._marks: deque[tuple[float, int]] = deque()

    def spent(self) -> float:
        return time.monotonic() - self._origin

    def pause(self) -> None:
        """Note that something other than training, such as validation, has just taken time."""
        self._marks.clear()

    def last_step(self, step: int) -> float | None:
        """Return the predicted last step, or None until a rate is known.

        The rate is the recent one, so the first steps, which include compiling, do not count.
        """
        now = self.spent()
        if now >= self.seconds:
            return step
        self._marks.append((now, step))
        while len(self._marks) > 2 and now - self._marks[1][0] > _RATE_SECONDS:
            self._marks.popleft()
        then, earlier_step = self._marks[0]
        if earlier_step == step:
            return None
        return step + (self.seconds - now) * (step - earlier_step) / (now - then)
