"""Joins words into lines. Points and directions are complex numbers, x + iy."""

from collections.abc import Sequence

import numpy as np

from ..geometry.centerline import to_complex, to_points, word_edges
from ..geometry.polygons import repair, signed_area
from ..geometry.word_frames import WordFrames
from .links import Edges, find_gaps

STRAIGHT = 1.5  # a line whose rectangle has under this many times its area is straight


def edges_of(polygons: Sequence[np.ndarray], frames: WordFrames) -> list[Edges]:
    """Return the edges of each (m, 2) polygon, in reading order."""
    corners = frames.corners()
    return [
        word_edges(polygon) if len(polygon) > 4 and is_long else (top, bottom)
        for polygon, (top, bottom), is_long in zip(
            polygons, corners, frames.length > 1.5 * frames.height, strict=True
        )
    ]


def link_words(edges: Sequence[Edges]) -> list[list[int]]:
    """Return each line's words, in reading order."""
    gaps = find_gaps(edges)
    joined = gaps.are_spaces()
    return chains(len(edges), gaps.before[joined], gaps.after[joined])


def chains(count: int, befores: np.ndarray, afters: np.ndarray) -> list[list[int]]:
    """Return the words in the chains that these pairs of neighbours make."""
    by_first = {word: [word] for word in range(count)}
    by_last = dict(by_first)
    for before, after in zip(befores.tolist(), afters.tolist(), strict=True):
        # A ring of words stays open.
        if by_last[before] is not by_first[after]:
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
