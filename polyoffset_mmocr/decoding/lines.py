"""Joins words into lines. Points and directions are complex numbers, x + iy."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.centerline import to_complex, to_points, word_edges
from ..geometry.polygons import repair, signed_area
from ..geometry.word_frames import WordFrames

# Two words are neighbours in a line within these limits. Distances are in the taller one's height.
MAX_TURN, MAX_CURVED_TURN = np.radians(17), np.radians(50)
MAX_HEIGHT_RATIO = 2.0
MAX_ACROSS = 0.4
GAPS = -0.6, 0.9
STRAIGHT = 1.5  # a line whose rectangle has under this many times its area is straight

Edges = tuple[np.ndarray, np.ndarray]  # facing points on a word's top and bottom


def edges_of(polygons: Sequence[np.ndarray], frames: WordFrames) -> list[Edges]:
    """Return the edges of each (m, 2) polygon, in reading order."""
    sides = np.array([-0.5, 0.5])
    corners = frames.grid(sides, np.zeros(2), sides)
    return [
        word_edges(polygon) if len(polygon) > 4 and is_long else (top, bottom)
        for polygon, (top, bottom), is_long in zip(
            polygons, corners, frames.length > 1.5 * frames.height, strict=True
        )
    ]


def link_words(edges: Sequence[Edges]) -> list[list[int]]:
    """Return each line's words, in reading order. A word joins its best neighbour on each side."""
    top, bottom = (np.array([edge[side][[0, -1]] for edge in edges]) for side in (0, 1))
    ends, heights = (top + bottom) / 2, np.abs(bottom - top).clip(1e-3)
    directions = (bottom - top) / heights / 1j
    is_curved = np.array([len(edge[0]) > 2 for edge in edges])
    starts = shapely.STRtree(shapely.points(to_points(ends[:, 0])))
    reach = (1 + 1j) * GAPS[1] * MAX_HEIGHT_RATIO * heights[:, 1]
    low, high = ends[:, 1] - reach, ends[:, 1] + reach
    a, b = starts.query(shapely.box(low.real, low.imag, high.real, high.imag))

    taller, shorter = (f(heights[a, 1], heights[b, 0]) for f in (np.maximum, np.minimum))
    along = np.exp(1j * np.angle(directions[a, 1] + directions[b, 0]))
    step = (ends[b, 0] - ends[a, 1]) / along / taller
    turn = np.abs(np.angle(directions[b, 0] * directions[a, 1].conj()))
    fits = (a != b) & (taller < MAX_HEIGHT_RATIO * shorter) & (np.abs(step.imag) < MAX_ACROSS)
    fits &= turn < np.where(is_curved[a] | is_curved[b], MAX_CURVED_TURN, MAX_TURN)
    fits &= (GAPS[0] < step.real) & (step.real < GAPS[1])
    best = np.flatnonzero(fits)[(step.real + 2 * np.abs(step.imag))[fits].argsort(kind='stable')]

    by_first, by_last = ({word: [word] for word in range(len(edges))} for _ in range(2))
    by_last.update(by_first)
    for before, after in zip(a[best].tolist(), b[best].tolist(), strict=True):
        # A ring of words stays open.
        if before in by_last and after in by_first and by_last[before] is not by_first[after]:
            line = by_last.pop(before)
            line += by_first.pop(after)
            by_last[line[-1]] = line
    return list(by_first.values())


def line_outline(edges: Sequence[Edges], quad: bool = False) -> np.ndarray:
    """Return the (m, 2) outline of a line's words: a rectangle along it, unless it bends."""
    top, bottom = (np.concatenate(side) for side in zip(*edges, strict=True))
    band = to_points(np.concatenate([top, bottom[::-1]]))
    direction = np.exp(1j * np.angle(sum(a[-1] - a[0] + b[-1] - b[0] for a, b in edges)))
    local = to_complex(band) / direction
    xs, ys = (np.array([x.min(), x.max()]) for x in (local.real, local.imag))
    bends = np.ptp(xs) * np.ptp(ys) > STRAIGHT * abs(signed_area(band))
    if bends and not quad and (outline := repair(band)) is not None:
        return outline if signed_area(outline) > 0 else outline[::-1]
    return to_points((xs[[0, 1, 1, 0]] + 1j * ys[[0, 0, 1, 1]]) * direction)
