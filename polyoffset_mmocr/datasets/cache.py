"""Decoded images that all of a loader's workers share."""

import ctypes
from multiprocessing.sharedctypes import RawArray

import numpy as np


class ImageCache:
    """A slot for each image, filled by the first worker that needs it, under fork or spawn.

    The memory has no name, so it is freed however the processes end. Two workers may fill one
    slot at once: they write the same bytes, and each marks it ready only when it is whole.

    Args:
        shapes: (n, 2) height and width of each slot.
    """

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes = shapes
        self._ends = np.cumsum(shapes.prod(1, np.int64) * 3)
        self._pixels = RawArray(ctypes.c_uint8, int(self._ends[-1]))
        self._sizes = RawArray(ctypes.c_int32, 2 * len(shapes))

    def _slot(self, index: int) -> np.ndarray:
        start = self._ends[index - 1] if index else 0
        pixels = np.frombuffer(memoryview(self._pixels), np.uint8)[start : self._ends[index]]
        return pixels.reshape(*self.shapes[index], 3)

    def get(self, index: int) -> tuple[np.ndarray, tuple[int, int]] | None:
        """Return the pixels and the file's own (width, height), if they have been put."""
        width, height = self._sizes[2 * index : 2 * index + 2]
        return (self._slot(index), (width, height)) if width and height else None

    def put(self, index: int, image: np.ndarray, size: tuple[int, int]) -> None:
        self._slot(index)[:] = image
        self._sizes[2 * index : 2 * index + 2] = list(size)
