"""Detects in many images at once, in a few threads, and yields the results in order.

Reading, resizing and the network all release the GIL, so one image's Python runs beside another's
network.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..decoding.text import Text
from ..errors import InputError
from ..files.images import from_pillow, open_image
from ..files.inputs import AnyImage, ImageFile
from ..files.pixels import as_bgr
from ..machine import usable_cores

WORKERS = min(max(usable_cores() // 2, 2), 8)
PIXELS_IN_FLIGHT = 150_000_000

_PILLOW = threading.Lock()


class Detection(NamedTuple):
    """An image as a viewer shows it, the EXIF orientation that made it so, and its words."""

    image: np.ndarray
    orientation: int
    text: Text


def detect_each[T](
    find_text: Callable[[np.ndarray], Text],
    images: Iterable[AnyImage],
    finish: Callable[[int, Detection], T],
    workers: int = WORKERS,
) -> Iterator[T | InputError]:
    """Yield ``finish(index, detection)`` for each image in order, or the error that stopped it.

    ``finish`` runs in a worker thread.
    """
    budget = _PixelBudget(PIXELS_IN_FLIGHT)

    def work(index: int, given: AnyImage) -> T | InputError:
        try:
            image, orientation = _read(given, lambda pixels: budget.take(index, pixels))
            try:
                text = find_text(image)
            except InputError as error:
                name = given.path if isinstance(given, ImageFile) else given
                if isinstance(name, str | os.PathLike):
                    raise InputError(f'{name}: {error}') from error
                raise
            return finish(index, Detection(image, orientation, text))
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the pixels
        finally:
            budget.release(index)

    is_list = isinstance(images, list | tuple)
    if isinstance(images, list | tuple) and len(images) == 1:  # starting threads takes time
        yield work(0, images[0])
        return
    pool = ThreadPoolExecutor(workers)
    try:
        running: deque[Future] = deque()
        for index, given in enumerate(images):
            running.append(pool.submit(work, index, given if is_list else _snapshot(given)))
            while running and (len(running) > 2 * workers or running[0].done()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        budget.close()
        pool.shutdown(cancel_futures=True)


def _snapshot(given: AnyImage) -> AnyImage:
    """Copy what an iterator may overwrite with its next item, as cameras and PIL's frames do."""
    if isinstance(given, Image.Image):
        return from_pillow(given)
    if isinstance(given, bytearray | memoryview):
        return bytes(given)
    return given.copy() if isinstance(given, np.ndarray) else given


def _read(given: AnyImage, reserve: Callable[[int], None]) -> tuple[np.ndarray, int]:
    """Return the pixels and the orientation. A file is decoded once ``reserve`` has returned."""
    if isinstance(given, np.ndarray):
        return as_bgr(given), 1
    if isinstance(given, Image.Image):
        with _PILLOW:  # two threads must not load one image's pixels at once
            return from_pillow(given), 1
    source: str | bytes
    if isinstance(given, ImageFile):
        source = given.path
    elif isinstance(given, str | os.PathLike):
        source = os.path.expanduser(given)
    elif isinstance(given, bytes | bytearray | memoryview):
        source = bytes(given)
    else:
        raise InputError(
            f'An image is a path, bytes, a PIL image or a BGR array, not a {type(given).__name__}.'
        )
    with open_image(source, given.page if isinstance(given, ImageFile) else 0) as stored:
        # Counting the pages also finds a file that has lost its last ones.
        pages = 1 if isinstance(given, ImageFile) and given.page else len(stored.pages())
        if pages > 1 and not isinstance(given, ImageFile):
            raise InputError(
                f'{source if isinstance(source, str) else "The file given"} has {pages} pages. To '
                'get the words of each, pass polyoffset_mmocr.find_images(path).'
            )
        reserve(math.prod(stored.size))
        return stored.decode(), stored.orientation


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
