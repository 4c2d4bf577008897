"""Runs a detector over many images, with reading and decoding overlapped with the network.

The calling thread launches the network on one image, and decodes the one before while that runs:
both are Python, and in two threads they would only hand the GIL back and forth. Readers work ahead
of it, and finishers take the results.
"""

import functools
import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..datasets.images import as_bgr, open_image
from ..errors import InputError
from ..machine import usable_cores
from .inputs import Source
from .tiles import Words, join_tiles, tile_boxes

READERS = min(max(usable_cores() // 2, 1), 8)
FINISHERS = 1
PIXELS_IN_FLIGHT = 150_000_000

T = TypeVar('T')


@dataclass
class Detection:
    """An image as a viewer shows it, the EXIF orientation that made it so, and its words."""

    image: np.ndarray
    orientation: int
    polygons: list[np.ndarray]
    scores: np.ndarray


def detect_each(
    model: Any,
    items: Sequence[Source | np.ndarray],
    finish: Callable[[int, Detection], T],
    tile: int | None = None,
    readers: int = READERS,
    finishers: int = FINISHERS,
) -> Iterator[T | InputError]:
    """Yield ``finish(index, detection)`` for each item in order, or the error that stopped it.

    ``finish`` runs in a worker thread. With ``tile``, images are cut into tiles of at most that
    side, and the model should be set to keep their size.
    """
    budget = _PixelBudget(PIXELS_IN_FLIGHT)

    def read(index: int) -> tuple[np.ndarray, int, Any]:
        item = items[index]
        if isinstance(item, np.ndarray):
            image, orientation = as_bgr(item), 1
        else:
            with open_image(item.path, item.page) as stored:
                budget.take(index, math.prod(stored.size))
                image, orientation = stored.decode(), stored.orientation
        return image, orientation, image if tile else model.data_preprocessor.stage(image)

    def launch(pixels: Callable[[], tuple]) -> Callable[[], Detection | InputError]:
        """Start the network on an item, and return the call that decodes it."""
        try:
            image, orientation, staged = pixels()
        except InputError as error:
            return functools.partial(InputError, str(error))
        collect = _launch(model, staged, tile)
        return lambda: Detection(image, orientation, *collect())

    def complete(index: int, found: Detection | InputError) -> T | InputError:
        try:
            return found if isinstance(found, InputError) else finish(index, found)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the pixels
        finally:
            budget.release(index)

    if len(items) == 1:  # nothing to overlap, and starting threads takes time
        yield complete(0, launch(lambda: read(0))())
        return
    reading, finishing = ThreadPoolExecutor(readers), ThreadPoolExecutor(finishers)
    try:
        ahead = 2 * readers
        reads = deque(reading.submit(read, index) for index in range(min(ahead, len(items))))
        results: deque[Future] = deque()
        running: deque[tuple[int, Callable]] = deque()
        for index in range(len(items)):
            running.append((index, launch(reads.popleft().result)))
            if index + ahead < len(items):
                reads.append(reading.submit(read, index + ahead))
            # If the next image is not ready, it may be waiting for this one's memory.
            while len(running) > (1 if reads and reads[0].done() else 0):
                earlier, decode = running.popleft()
                results.append(finishing.submit(complete, earlier, decode()))
            while results and (len(results) > finishers + 2 or results[0].done()):
                yield results.popleft().result()
        while results:
            yield results.popleft().result()
    finally:
        budget.close()
        reading.shutdown(cancel_futures=True)
        finishing.shutdown(cancel_futures=True)


def _launch(model: Any, image: Any, tile: int | None) -> Callable[[], Words]:
    boxes = tile_boxes(image.shape[1], image.shape[0], tile) if tile else []
    if len(boxes) < 2:
        return functools.partial(model.collect, model.launch(image))
    found: list[Words] = []
    waiting: deque[Any] = deque()
    for x0, y0, x1, y1 in boxes:
        waiting.append(model.launch(np.ascontiguousarray(image[y0:y1, x0:x1])))
        if len(waiting) > 1:
            found.append(model.collect(waiting.popleft()))
    found.append(model.collect(waiting.popleft()))
    quad = model.det_head.postprocessor.text_repr_type == 'quad'
    return functools.partial(join_tiles, boxes, found, quad)


class _PixelBudget:
    """Holds readers back while too many pixels are decoded, so that large scans go one by one."""

    def __init__(self, pixels: float) -> None:
        self._free = pixels
        self._held: dict[int, int] = {}
        self._released: set[int] = set()
        self._oldest = 0
        self._closed = False
        self._changed = threading.Condition()

    def take(self, index: int, pixels: int) -> None:
        with self._changed:
            # The oldest item never waits, since those that hold the budget may wait for it.
            self._changed.wait_for(
                lambda: pixels <= self._free or index == self._oldest or self._closed
            )
            if self._closed:
                raise InputError('the run has ended')
            self._held[index] = pixels
            self._free -= pixels

    def release(self, index: int) -> None:
        with self._changed:
            self._free += self._held.pop(index, 0)
            self._released.add(index)
            while self._oldest in self._released:
                self._released.remove(self._oldest)
                self._oldest += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
