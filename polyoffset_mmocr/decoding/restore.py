"""Grows a word's kernel back into its outline.

A ``contour`` is OpenCV's outer contour of the kernel: (n, 2) int32 indices of pixels. A
``distance`` is measured from those pixels' centres, and shrinks where it is negative. Results are
(n, 2) float32, clockwise on the screen, in the contour's coordinates: whole numbers are centres.
"""

import math

import cv2
import numpy as np
import pyclipper

from ..geometry.centerline import Ring, to_points
from ..geometry.polygons import repair, signed_area

SUBPIXELS = 16  # pyclipper works in integers
MITRE_LIMIT = 1.5
# A kernel is straight if, on average, it leaves no more than this of its rectangle's height empty.
STRAIGHT_PIXELS = 1.5
STRAIGHT_SHARE_OF_DISTANCE = 0.4
# The kernel of one character is a blob, which fills little of its rectangle but is not bent.
BLOB_ASPECT, BLOB_SOLIDITY = 1.7, 0.85  # of the grown rectangle, and as a share of the convex hull
SIMPLIFY_PIXELS = 1.5
MARGIN_PIXELS, MARGIN_SHARE = 1.0, 0.035  # the share is of a word's height

Rectangle = tuple[tuple[float, float], tuple[float, float], float]


def restore_quad(contour: np.ndarray, distance: float) -> np.ndarray:
    """Return the kernel's minimum-area rectangle, grown on each side, from its top left corner."""
    return _grow_rectangle(cv2.minAreaRect(contour), distance)


def restore_polygon(
    contour: np.ndarray, distance: float, corners: bool = True
) -> np.ndarray | None:
    """Return the offset kernel as one simple polygon, or None where shrinking leaves nothing.

    A network draws kernels with round ends, and offsetting those clips the first and last letters.
    With ``corners``, the ends are made square first.
    """
    paths = []
    if corners and distance > 0:
        rectangle = cv2.minAreaRect(contour)
        if _is_straight(contour, rectangle, distance):
            return _grow_rectangle(rectangle, distance)
        paths = _square_ends(contour, distance)
    outline = cv2.approxPolyDP(contour, SIMPLIFY_PIXELS, True)[:, 0]
    return _offset([outline, *paths], distance)


def _is_straight(contour: np.ndarray, rectangle: Rectangle, distance: float) -> bool:
    (short, long), area = sorted(rectangle[1]), cv2.contourArea(contour)
    if short * long - area <= long * (STRAIGHT_PIXELS + STRAIGHT_SHARE_OF_DISTANCE * distance):
        return True
    is_squat = long + 2 * distance < BLOB_ASPECT * (short + 2 * distance)
    return is_squat and area > BLOB_SOLIDITY * cv2.contourArea(cv2.convexHull(contour))


def even_margin(outline: np.ndarray) -> np.ndarray:
    """Grow a small word's (m, 2) outline a little, and shrink a large one's.

    Part of the margin that people leave round a word is a fixed number of the image's pixels. The
    network cannot know that part, since it sees every word at about one size.
    """
    if len(outline) == 4:
        rectangle = cv2.minAreaRect(outline)
        return _grow_rectangle(rectangle, MARGIN_PIXELS - MARGIN_SHARE * min(rectangle[1]))
    height = 2.4 * cv2.contourArea(outline) / cv2.arcLength(outline, True)
    grown = _offset([outline], MARGIN_PIXELS - MARGIN_SHARE * height)
    return outline if grown is None else grown


def _grow_rectangle(rectangle: Rectangle, distance: float) -> np.ndarray:
    # Plain floats: on four points NumPy's overhead is ten times the arithmetic.
    (x, y), (width, height), degrees = rectangle
    quarter_turns = round(degrees / 90)
    if quarter_turns % 2:
        width, height = height, width
    angle = math.radians(degrees - 90 * quarter_turns)
    cos, sin = math.cos(angle), math.sin(angle)
    u, v = max(width / 2 + distance, 0.5), max(height / 2 + distance, 0.5)
    return np.array(
        [
            (x + a * cos - b * sin, y + a * sin + b * cos)
            for a, b in ((-u, -v), (u, -v), (u, v), (-u, v))
        ],
        np.float32,
    )


def _square_ends(contour: np.ndarray, distance: float) -> list[np.ndarray]:
    """Return a rectangle around each end of an elongated kernel, along that end's direction."""
    ring = Ring(contour)
    reach = min(1.25 * ring.thickness + 0.75 * distance, ring.length / 6)
    points = ring.at(np.array(ring.ends(reach))[:, None] + reach * np.linspace(-1.5, 1.5, 25))
    ends, behind = points[:, 4:-4], np.c_[points[:, :4], points[:, -4:]]
    outwards = np.exp(1j * np.angle(ends.mean(1) - behind.mean(1)))[:, None]
    local = ends / outwards
    along, across = np.sort(local.real)[:, [0, -1, -1, 0]], np.sort(local.imag)[:, [0, 0, -1, -1]]
    return list(to_points((along + 1j * across) * outwards))


def _offset(paths: list[np.ndarray], distance: float) -> np.ndarray | None:
    """Offset the union of the paths, and return its largest part without holes."""
    offsetter = pyclipper.PyclipperOffset(MITRE_LIMIT)
    for points in paths:
        path = np.rint(points * SUBPIXELS).astype(np.int64).tolist()
        if len(path) < 3:  # a dot or a line has no inside, so it is stroked
            offsetter.AddPath(path, pyclipper.JT_MITER, pyclipper.ET_OPENSQUARE)
        else:
            path = path if pyclipper.Orientation(path) else path[::-1]
            offsetter.AddPath(path, pyclipper.JT_MITER, pyclipper.ET_CLOSEDPOLYGON)
    parts = offsetter.Execute(distance * SUBPIXELS)
    if not parts:
        return None
    # pyclipper lets an outline touch itself, which Shapely calls invalid.
    outline = repair(np.array(max(parts, key=pyclipper.Area), np.float32) / SUBPIXELS)
    return outline if outline is None or signed_area(outline) > 0 else outline[::-1].copy()
