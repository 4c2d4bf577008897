"""Cuts a large image into overlapping tiles, and joins their words again."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.restore import restore_quad

OVERLAP = 256
# A word this close to a tile's edge may go on beyond it.
EDGE = 8

Box = tuple[int, int, int, int]
Words = tuple[list[np.ndarray], np.ndarray]


def tile_boxes(width: int, height: int, side: int) -> list[Box]:
    """Return (left, top, right, bottom) of equal tiles, which share one CUDA graph."""
    overlap = min(OVERLAP, side // 3)

    def spans(length: int) -> list[tuple[int, int]]:
        count = max(math.ceil((length - overlap) / (side - overlap)), 1)
        size = min(32 * math.ceil((length + (count - 1) * overlap) / count / 32), side, length)
        starts = np.linspace(0, length - size, count).round().astype(int).tolist()
        return [(start, start + size) for start in starts]

    return [(x0, y0, x1, y1) for y0, y1 in spans(height) for x0, x1 in spans(width)]


def join_tiles(boxes: Sequence[Box], found: Sequence[Words], quad: bool = False) -> Words:
    """Turn each tile's words into the image's, with a word on a seam once and whole.

    Sightings of one word in several tiles form a group. The tile that holds the group farthest
    from its seams speaks for it. Where none holds it, the pieces are united.
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    tile_of = np.repeat(np.arange(len(boxes)), [len(polygons) for polygons, _ in found])
    scores = np.concatenate([np.asarray(scores, np.float32) for _, scores in found])
    outlines = [
        polygon.reshape(-1, 2) + np.array(box[:2], np.float32)
        for box, (polygons, _) in zip(boxes, found, strict=True)
        for polygon in polygons
    ]
    if not outlines:
        return [], scores
    shapes = shapely.make_valid([shapely.Polygon(outline) for outline in outlines])
    # A tile's sides on the image's border are no seams.
    limits = np.array(boxes, float)
    is_border = limits == [0, 0, *limits[:, 2:].max(0)]
    limits += is_border * np.array([-1, -1, 1, 1]) * 1e6

    a, b = _same_word(shapes, tile_of, limits)
    links = coo_matrix((np.ones(len(a)), (a, b)), shape=(len(shapes),) * 2)
    group_of = connected_components(links, directed=False)[1]
    bounds, areas = shapely.bounds(shapes), shapely.area(shapes)
    groups = np.split(group_of.argsort(kind='stable'), np.bincount(group_of).cumsum()[:-1])
    words = []
    for group in groups:
        low, high = bounds[group, :2].min(0), bounds[group, 2:].max(0)
        margins = _margins(limits[tile_of[group]], low, high)
        tiles = tile_of[group]
        found_area = (tiles[:, None] == tiles) @ areas[group]
        margins[found_area < 0.8 * found_area.max()] = 0  # that tile missed a part of the word
        if margins.max() > EDGE:
            chosen = group[tiles == tiles[margins.argmax()]]
            words += [(outlines[index], scores[index]) for index in chosen]
        elif len(group) > 1:
            score = np.average(scores[group], weights=areas[group])
            words.append((_unite(shapes[group], quad), score))
        elif _margins(limits, low, high).max() < 4 * EDGE:
            # Otherwise it is a scrap, where a tile that saw the place whole found no word.
            words.append((outlines[group[0]], scores[group[0]]))
    kept_scores = np.array([score for _, score in words], np.float32)
    return [outline.ravel() for outline, _ in words], kept_scores


def _margins(limits: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return how far inside each tile a box lies."""
    return np.minimum(low - limits[:, :2], limits[:, 2:] - high).min(1)


def _same_word(
    shapes: np.ndarray, tile_of: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs that agree in the area that both their tiles saw."""
    a, b = shapely.STRtree(shapes).query(shapes, 'intersects')
    across = tile_of[a] < tile_of[b]
    a, b = a[across], b[across]
    seen = [
        shapely.area(shapely.intersection(shapes[one], shapely.box(*limits[tile_of[other]].T)))
        for one, other in ((a, b), (b, a))
    ]
    agree = shapely.area(shapely.intersection(shapes[a], shapes[b])) > 0.5 * np.minimum(*seen)
    return a[agree], b[agree]


def _unite(pieces: np.ndarray, quad: bool) -> np.ndarray:
    whole = max(shapely.get_parts(shapely.union_all(pieces)), key=shapely.area).simplify(1.0)
    points = np.array(whole.exterior.coords[:-1], np.float32)
    if quad:
        return restore_quad(points, 0)
    return points if whole.exterior.is_ccw else points[::-1]
