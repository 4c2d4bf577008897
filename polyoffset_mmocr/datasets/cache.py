"""Images that all of a loader's workers share."""

import ctypes
import pickle
import zlib
from multiprocessing.sharedctypes import RawArray
from typing import Any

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


class RecentValues:
    """The latest of a numbered series of values, in a ring of slots that workers share.

    No worker waits for another. A checksum tells a whole value from one that is being replaced.

    Args:
        room: The bytes of a slot. A value that needs more is not kept.
    """

    def __init__(self, slots: int, room: int) -> None:
        self._slots, self._room = slots, room
        self._bytes = RawArray(ctypes.c_uint8, slots * room)
        self._heads = RawArray(ctypes.c_int64, 3 * slots)  # a number, a length and a checksum

    def _slot(self, number: int) -> tuple[slice, memoryview]:
        slot = number % self._slots
        start = slot * self._room
        memory = memoryview(self._bytes).cast('B')
        return slice(3 * slot, 3 * slot + 3), memory[start : start + self._room]

    def get(self, number: int) -> Any:
        """Return the value, or None if it is not there."""
        head, memory = self._slot(number)
        stored, length, checksum = self._heads[head]
        content = bytes(memory[:length]) if stored == number else b''
        is_whole = content and zlib.crc32(content, number & 0xFFFFFFFF) == checksum
        return pickle.loads(content) if is_whole else None

    def put(self, number: int, value: Any) -> None:
        (head, memory), content = self._slot(number), pickle.dumps(value, protocol=5)
        if len(content) <= self._room:
            memory[: len(content)] = content
            self._heads[head] = [number, len(content), zlib.crc32(content, number & 0xFFFFFFFF)]
