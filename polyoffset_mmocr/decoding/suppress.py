"""The paper's polygon non-maximum suppression."""

from collections.abc import Sequence

import numpy as np
import shapely


def suppress_by_score(polygons: Sequence[np.ndarray], scores: np.ndarray, iou: float) -> np.ndarray:
    """Return the indices of the (m, 2) polygons that overlap no better one kept by over ``iou``."""
    order = np.argsort(-scores, kind='stable')
    shapes = shapely.make_valid(np.array([shapely.Polygon(polygons[i]) for i in order], object))
    better, worse = shapely.STRtree(shapes).query(shapes)
    better, worse = better[better < worse], worse[better < worse]
    common = shapely.area(shapely.intersection(shapes[better], shapes[worse]))
    area = shapely.area(shapes)
    clash = common > iou * (area[better] + area[worse] - common)
    return order[keep_first(len(order), better[clash], worse[clash])]


def keep_first(count: int, better: np.ndarray, worse: np.ndarray) -> np.ndarray:
    """Go through ranks 0 to ``count``, and keep each that clashes with no better one kept."""
    keep = [True] * count
    for first, second in sorted(zip(better.tolist(), worse.tolist(), strict=True)):
        if keep[first]:
            keep[second] = False
    return np.flatnonzero(keep)
