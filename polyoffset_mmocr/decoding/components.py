"""Connected components of every level's mask at once, with their statistics and outlines.

Shapes: masks are (levels, height, width), with p pixels set, in n components.
"""

import cv2
import numpy as np


class Components:
    """Labels a stack of masks in one pass. All later work is in proportion to the pixels set."""

    def __init__(self, masks: np.ndarray) -> None:
        levels, height, width = masks.shape
        # Most rows of a photo hold no text. One blank row is enough to keep the others apart.
        used = np.zeros((levels, height + 1), bool)
        used[:, :-1] = masks.any(2)
        kept = used | np.roll(used, 1, axis=1)
        kept[0, 0] = True
        stack = np.zeros((kept.sum(), width), bool)
        stack[used[kept]] = masks[used[:, :-1]]
        count, self._labels = cv2.connectedComponents(stack.view(np.uint8), connectivity=8)
        self._row = np.where(used, kept.cumsum().reshape(kept.shape) - 1, -1)

        flat = np.flatnonzero(stack)
        label = self._labels.ravel()[flat] - 1
        order = np.argsort(label.astype(np.min_scalar_type(count)), kind='stable')
        row, self.x = np.divmod(flat[order], width)
        level_of_row, y_of_row = np.nonzero(kept)
        self.label, self.y, self.pixel_level = label[order], y_of_row[row], level_of_row[row]
        self.area = np.bincount(label, minlength=count - 1)
        self._start = self.area.cumsum() - self.area
        self.level = self.pixel_level[self._start]

    def __len__(self) -> int:
        return len(self.area)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Average p values over each component."""
        return np.bincount(self.label, values, len(self)) / self.area

    def median(self, values: np.ndarray, index: int) -> float:
        """Take the median of p values over one component."""
        start, area = self._start[index], self.area[index]
        return float(np.partition(values[start : start + area], area // 2)[area // 2])

    def beneath(self, level: int) -> np.ndarray:
        """Return, for each component, one of ``level`` that it overlaps, or -1."""
        row = self._row[level, self.y]
        labels = np.where(row < 0, 0, self._labels[row, self.x])
        return np.maximum.reduceat(labels, self._start) - 1

    def boxes(self) -> np.ndarray:
        """Return (n, 4) left, top, right and bottom, the last two exclusive."""
        left, right = (op.reduceat(self.x, self._start) for op in (np.minimum, np.maximum))
        top, bottom = self.y[self._start], self.y[self._start + self.area - 1]
        return np.stack([left, top, right + 1, bottom + 1], axis=1)

    def others(self, index: int, box: list[int]) -> np.ndarray:
        """Mark the pixels of the box that belong to other components of the same level."""
        left, top, right, bottom = box
        row = self._row[self.level[index], top:bottom]
        labels = self._labels[row, left:right]
        return (labels != index + 1) & (labels != 0) & (row >= 0)[:, None]


def trace_outline(margin: np.ndarray, zoom: int, origin: tuple[int, int]) -> np.ndarray | None:
    """Trace the largest region above zero of a map enlarged bilinearly, as (m, 2) pixels."""
    inside = cv2.resize(margin, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR) > 0
    contours, _ = cv2.findContours(
        inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=origin
    )
    if not contours:
        return None
    return (contours[0] if len(contours) == 1 else max(contours, key=cv2.contourArea))[:, 0]
