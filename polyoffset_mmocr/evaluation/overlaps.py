"""Measures how the detections of each image overlap its true words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

# Below this IoU, a word and a detection are neighbours rather than a poor fit.
LOOSE_IOU = 0.1


class Sample(NamedTuple):
    """One image's labels and detections. A polygon is flat or (n, 2), with x before y."""

    truth: Sequence[Any]
    ignored: ArrayLike
    polygons: Sequence[Any]
    scores: ArrayLike


class Shapes(NamedTuple):
    """Valid geometries, their areas, and the areas that they had before they were made valid."""

    geometry: np.ndarray
    area: np.ndarray
    raw_area: np.ndarray


class Overlaps(NamedTuple):
    """Pairs of a true word and a detection that share area, ordered by word and then detection.

    Words and detections are numbered through the whole set.
    """

    word: np.ndarray
    detection: np.ndarray
    shared: np.ndarray
    words: Shapes
    detections: Shapes


def make_shapes(polygons: Sequence[Any], hull_of_parts: bool) -> Shapes:
    """Build the geometries at once. One with under three points, or a NaN, is empty.

    Scores compare only if a crossed polygon is repaired as the benchmark does it, which is by
    ``buffer(0)``. MMOCR then takes the convex hull of one that fell into parts.
    """
    geometry = np.full(len(polygons), shapely.Polygon())
    if len(polygons):
        flat = [np.asarray(polygon, np.float32).reshape(-1) for polygon in polygons]
        counts = np.array([len(values) // 2 for values in flat])
        points = np.concatenate(flat).reshape(-1, 2)
        owner = np.repeat(np.arange(len(flat)), counts)
        usable = counts >= 3
        usable[owner[~np.isfinite(points).all(axis=1)]] = False
        if usable.any():
            ring = np.repeat(np.arange(usable.sum()), counts[usable])
            rings = shapely.linearrings(points[usable[owner]], indices=ring)
            geometry[usable] = shapely.polygons(rings)
    raw_area = shapely.area(geometry)
    invalid = ~shapely.is_valid(geometry)
    repaired = shapely.buffer(geometry[invalid], 0)
    if hull_of_parts:
        in_parts = shapely.get_num_geometries(repaired) > 1
        repaired[in_parts] = shapely.convex_hull(repaired[in_parts])
    geometry[invalid] = repaired
    return Shapes(geometry, shapely.area(geometry), raw_area)


def starts(groups: Sequence[Sequence[Any]]) -> list[int]:
    """Return where each group begins once they are joined, and then the total."""
    return np.cumsum([0, *map(len, groups)]).tolist()


def _most_shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Bound the area that two geometries share by the area that their boxes share."""
    a, b = shapely.bounds(first), shapely.bounds(second)
    return (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(axis=1)


def measure(samples: Sequence[Sample], by_iou: bool) -> Overlaps:
    """Intersect only the pairs whose boxes meet, so that time follows the number of words.

    Where matching is ``by_iou``, pairs too slight to change any outcome are left out as well.
    """
    truth, found = [s.truth for s in samples], [s.polygons for s in samples]
    words = make_shapes([polygon for image in truth for polygon in image], by_iou)
    detections = make_shapes([polygon for image in found for polygon in image], by_iou)
    pairs = [np.zeros((2, 0), int)]
    for (w0, w1), (d0, d1) in zip(pairwise(starts(truth)), pairwise(starts(found)), strict=True):
        if w1 > w0 and d1 > d0:
            tree = shapely.STRtree(detections.geometry[d0:d1])
            pairs.append(tree.query(words.geometry[w0:w1]) + [[w0], [d0]])
    joined = np.concatenate(pairs, axis=1)
    word, detection = joined[:, np.lexsort(joined[::-1])]
    if by_iou:
        area, word_area = detections.area[detection], words.area[word]
        most = _most_shared(words.geometry[word], detections.geometry[detection])
        half = 0.5 * np.minimum(area, np.minimum(word_area, detections.raw_area[detection]))
        matters = most >= np.minimum(half, LOOSE_IOU * np.maximum(area, word_area))
        word, detection = word[matters], detection[matters]
    shared = shapely.area(
        shapely.intersection(words.geometry[word], detections.geometry[detection])
    )
    meet = shared > 0
    return Overlaps(word[meet], detection[meet], shared[meet], words, detections)


def iou(overlaps: Overlaps) -> np.ndarray:
    """Return each pair's intersection over union."""
    word, detection, shared, words, detections = overlaps
    return shared / (words.area[word] + detections.area[detection] - shared)
