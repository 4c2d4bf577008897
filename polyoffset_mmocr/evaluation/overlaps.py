"""Measures how the detections of each image overlap its true words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike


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
        flat = [np.asarray(polygon, np.float32).ravel() for polygon in polygons]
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


def _shared_by_rings(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the area shared by each pair of closed simple rings, given as (pairs, points, 2).

    A ring is the signed sum of the regions under its edges. So the shared area is the signed sum,
    over pairs of edges, of the area under both, in which only half the gap between the two edges
    does not cancel. Edges that touch or coincide need no special case.
    """
    a0, a1, b0, b1 = a[:, :-1, None], a[:, 1:, None], b[:, None, :-1], b[:, None, 1:]
    (ax0, ax1), (bx0, bx1) = (a0[..., 0], a1[..., 0]), (b0[..., 0], b1[..., 0])
    left = np.maximum(np.minimum(ax0, ax1), np.minimum(bx0, bx1))
    right = np.minimum(np.maximum(ax0, ax1), np.maximum(bx0, bx1))

    def height(start: np.ndarray, end: np.ndarray, x: np.ndarray) -> np.ndarray:
        run, rise = np.moveaxis(end - start, -1, 0)
        return start[..., 1] + (x - start[..., 0]) * (rise / np.where(run, run, 1))

    g0, g1 = (height(a0, a1, x) - height(b0, b1, x) for x in (left, right))
    # The mean size of a gap that runs straight from g0 to g1, perhaps through zero.
    gap = (g0**2 + g1**2 + 2 * (g0 * g1).clip(0)) / (2 * (abs(g0) + abs(g1))).clip(1e-30)
    signed = np.sign(ax1 - ax0) * np.sign(bx1 - bx0) * (right - left).clip(0) * gap
    # Rounded, so that an exact half or an exact zero stays one.
    return np.round(abs(signed.sum(axis=(1, 2))) / 2, 7)


def shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersect valid geometries in pairs. Quads, the usual case, skip GEOS's slow overlay."""
    quads = (shapely.get_num_coordinates(first) == 5) & (shapely.get_num_coordinates(second) == 5)
    rings = [shapely.get_coordinates(side[quads]).reshape(-1, 5, 2) for side in (first, second)]
    shared = np.empty(len(quads))
    shared[quads] = _shared_by_rings(*rings)
    shared[~quads] = shapely.area(shapely.intersection(first[~quads], second[~quads]))
    return shared


def measure(samples: Sequence[Sample], hull_of_parts: bool) -> Overlaps:
    """Intersect only the pairs whose boxes meet, so that time follows the number of words."""
    truth, found = [s.truth for s in samples], [s.polygons for s in samples]
    words = make_shapes([polygon for image in truth for polygon in image], hull_of_parts)
    detections = make_shapes([polygon for image in found for polygon in image], hull_of_parts)
    pairs = [np.zeros((2, 0), int)]
    for (w0, w1), (d0, d1) in zip(pairwise(starts(truth)), pairwise(starts(found)), strict=True):
        if w1 > w0 and d1 > d0:
            tree = shapely.STRtree(detections.geometry[d0:d1])
            pairs.append(tree.query(words.geometry[w0:w1]) + [[w0], [d0]])
    joined = np.concatenate(pairs, axis=1)
    word, detection = joined[:, np.lexsort(joined[::-1])]
    shared = shared_area(words.geometry[word], detections.geometry[detection])
    meet = shared > 0
    return Overlaps(word[meet], detection[meet], shared[meet], words, detections)


def iou(overlaps: Overlaps) -> np.ndarray:
    """Return each pair's intersection over union."""
    word, detection, shared, words, detections = overlaps
    return shared / (words.area[word] + detections.area[detection] - shared)
