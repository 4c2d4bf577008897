"""The words of a training batch as one array, so that they cross to the device in one copy.

Shapes: n words, each padded to v vertices by repeating its last one. A packed row is the columns
named below, then the 2v coordinates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from .polygons import repair

IMAGE, RATIO, IGNORED, VERTICES = range(4)
WINDOW = slice(4, 8)  # x0, y0, x1, y1: the part of the image in which the word may be drawn
POINTS = slice(8, None)
MIN_VISIBLE = 0.4
_ALONG_EDGE = np.arange(8, dtype=np.float32)[:, None] / 8


class WordArrays(NamedTuple):
    points: np.ndarray  # (n, v, 2)
    vertices: np.ndarray  # (n,), before padding
    ignored: np.ndarray  # (n,)
    repaired: int = 0
    unusable: int = 0


def _pad(polygons: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    counts = np.array([len(polygon) for polygon in polygons], dtype=np.intp)
    index = np.minimum(np.arange(counts.max(initial=4)), counts[:, None] - 1)
    points = np.concatenate([np.zeros((0, 2), np.float32), *polygons])
    return points[(counts.cumsum() - counts)[:, None] + index], counts


def gather_words(polygons: Sequence, ignored: Sequence[bool] | np.ndarray) -> WordArrays:
    """Stack flat polygons. Those that cross themselves are repaired, and empty ones left out."""
    shapes = [np.asarray(polygon, np.float32).reshape(-1, 2) for polygon in polygons]
    usable = np.array([len(shape) >= 3 for shape in shapes], dtype=bool)
    index = np.flatnonzero(usable)
    points, counts = _pad([shapes[i] for i in index])
    valid = np.isfinite(points).all((1, 2))
    valid[valid] = shapely.is_valid(shapely.polygons(points[valid]))
    for i in index[~valid]:
        mended = repair(shapes[i])
        usable[i] = mended is not None
        shapes[i] = shapes[i] if mended is None else mended
    if not valid.all():
        points, counts = _pad([shapes[i] for i in np.flatnonzero(usable)])
    repaired = int(usable[index[~valid]].sum())
    return WordArrays(
        points, counts, np.asarray(ignored, bool)[usable], repaired, int((~usable).sum())
    )


def _areas(points: np.ndarray) -> np.ndarray:
    x, y = (points - points[:, :1]).transpose(2, 0, 1)
    return np.abs((x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(1)) / 2


def pack_words(words: WordArrays, window: Sequence[float]) -> np.ndarray:
    """Return a row for each word that reaches into the window.

    A word that the window cuts keeps the A/L of the whole word, and is ignored if little is left.
    """
    low, high = words.points.min(1), words.points.max(1)
    seen = ((high > window[:2]) & (low < window[2:])).all(1)
    cut = ((low < window[:2]) | (high > window[2:])).any(1)[seen]
    points, ignored = words.points[seen], words.ignored[seen]
    edges = np.concatenate([points[:, 1:], points[:, :1]], axis=1) - points
    area = _areas(points)
    # Moving the outside of an outline to the window's edge leaves the area inside. It is exact
    # only at the points moved, so each edge gets several.
    outlines = points[cut, :, None] + edges[cut, :, None] * _ALONG_EDGE
    outlines = outlines.reshape(-1, points.shape[1] * len(_ALONG_EDGE), 2)
    ignored[cut] |= _areas(outlines.clip(window[:2], window[2:])) < MIN_VISIBLE * area[cut]

    rows = np.zeros((len(points), POINTS.start + 2 * points.shape[1]), np.float32)
    rows[:, RATIO] = area / np.maximum(np.hypot(edges[..., 0], edges[..., 1]).sum(1), 1e-6)
    rows[:, IGNORED] = ignored
    rows[:, VERTICES] = words.vertices[seen]
    rows[:, WINDOW] = window
    rows[:, POINTS] = points.reshape(-1, 2 * points.shape[1])
    return rows


def join_rows(parts: Sequence[np.ndarray], number_images: bool = False) -> np.ndarray:
    """Concatenate packed rows, and on request record which part each came from."""
    joined = np.empty((sum(map(len, parts)), max(part.shape[1] for part in parts)), np.float32)
    start = 0
    for image, part in enumerate(parts):
        rows = joined[start : start + len(part)]
        rows[:, 0::2], rows[:, 1::2] = part[:, -2:-1], part[:, -1:]
        rows[:, : part.shape[1]] = part
        if number_images:
            rows[:, IMAGE] = image
        start += len(part)
    return joined
