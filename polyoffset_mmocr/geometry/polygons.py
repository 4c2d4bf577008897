"""Measures and repair of one polygon, an (n, 2) array of x and y."""

import numpy as np
import shapely


def signed_area(points: np.ndarray) -> float:
    """Return the area, positive where the points run clockwise on the screen (y down)."""
    x, y = (points - points[:1]).astype(np.float64).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def is_simple(points: np.ndarray) -> bool:
    """Tell whether the polygon has an area and does not cross itself."""
    return len(points) >= 3 and bool(np.isfinite(points).all()) and shapely.Polygon(points).is_valid


def repair(points: np.ndarray) -> np.ndarray | None:
    """Return a simple polygon for this one, or None where it encloses nothing.

    A polygon that crosses itself in a small loop loses the loop. A bow-tie is corners listed in
    the wrong order, so it becomes its convex hull: keeping one lobe would halve the word.
    """
    if is_simple(points):
        return points
    if len(points) < 3 or not np.isfinite(points).all():
        return None
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.Polygon(points))))
    areas = shapely.area(parts)
    if areas.sum() <= 0:
        return None
    whole = areas.max() >= 0.9 * areas.sum()
    shape = parts[areas.argmax()] if whole else shapely.MultiPoint(points).convex_hull
    return np.asarray(shape.exterior.coords[:-1], dtype=np.float32)
