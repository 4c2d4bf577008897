"""Finds each word's neighbour along its line, and judges whether the two belong together.

The gap between two cells of a table can be as narrow as a space. So a small network judges each
gap by its width and by the words around it. ``tools/fit_links.py`` fits it.

Points and directions are complex numbers, x + iy. Distances are in the taller word's height.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from safetensors.numpy import load_file

from ..geometry.centerline import to_points
from ..paths import WEIGHTS
from .perceptron import chances

LINK_WEIGHTS = WEIGHTS / 'links.safetensors'
MAX_TURN, MAX_CURVED_TURN = np.radians(17), np.radians(50)
MAX_HEIGHT_RATIO = 2.0
MAX_ACROSS = 0.4
GAPS = -0.6, 1.8
SPACE = 0.9  # the widest gap in a line, where there are too few words to judge by
LEAST_JUDGED = 12  # words
_SURROUNDINGS = 5, 2, 0.3  # the reach, the reach of the next rows, and the slack of an alignment

Edges = tuple[np.ndarray, np.ndarray]  # facing points on a word's top and bottom


class Gaps(NamedTuple):
    """An entry for each pair of neighbours. No word is twice ``before``, or twice ``after``."""

    before: np.ndarray
    after: np.ndarray
    step: np.ndarray  # from the end of one to the start of the other: along + i across
    unit: np.ndarray  # the direction, times the height
    height_ratio: np.ndarray
    ends: np.ndarray  # (words, 2): the middle of every word's start and end

    def describe(self) -> np.ndarray:
        """Return the (pairs, features) by which they are judged."""
        before, after, step, unit, height_ratio, ends = self
        gap, lengths = step.real, np.abs(ends[:, 1] - ends[:, 0])
        on_left, on_right = np.full((2, len(ends)), 2.5)
        on_left[after] = on_right[before] = gap
        usual = np.quantile(gap, 0.3)
        features = [gap, gap - usual, np.abs(step.imag), height_ratio]
        for word in (before, after):
            features += [np.log(lengths[word] / np.abs(unit) + 0.1)]
        features += [on_left[before], on_right[after], *self._alignments()]
        return np.stack(features, 1).astype(np.float32)

    def _alignments(self) -> list[np.ndarray]:
        """Count the words in other rows that cover each gap, or line up with its two words."""
        reach, next_rows, slack = _SURROUNDINGS
        own = np.hstack([self.ends[self.before], self.ends[self.after]])
        middle = own[:, 1:3].mean(1)
        corners = middle[:, None] + self.unit[:, None] * np.array([-2, 2, -2, 2])
        corners += self.unit[:, None] * reach * np.array([-1j, -1j, 1j, 1j])
        words = shapely.STRtree(shapely.linestrings(to_points(self.ends)))
        pair, word = words.query(shapely.multipoints(to_points(corners)))
        start, end = ((self.ends[word] - middle[pair, None]) / self.unit[pair, None]).T
        marks = ((own - middle[:, None]) / self.unit[:, None]).real[pair].T
        across = np.abs(start.imag + end.imag) / 2
        covers = (start.real < 0) & (end.real > 0)
        kinds = [covers, covers & (across < next_rows), across < next_rows]
        kinds += [
            np.abs(x.real - at) < slack for x, at in zip([start, end] * 2, marks, strict=True)
        ]
        return [np.log1p(np.bincount(pair, x & (across > 0.6), len(own))) for x in kinds]

    def are_spaces(self) -> np.ndarray:
        """Tell which gaps lie within a line."""
        if len(self.ends) < LEAST_JUDGED or not len(self.step):
            return self.step.real < SPACE
        return chances(_link_weights(), self.describe()) > 0.5


@functools.cache
def _link_weights() -> dict[str, np.ndarray]:
    return load_file(LINK_WEIGHTS)


def find_gaps(edges: Sequence[Edges]) -> Gaps:
    """Pair each word with its best neighbour of like direction and height, on either side."""
    top, bottom = (np.array([edge[side][[0, -1]] for edge in edges]) for side in (0, 1))
    ends, heights = (top + bottom) / 2, np.abs(bottom - top).clip(1e-3)
    directions = (bottom - top) / heights / 1j
    is_curved = np.array([len(edge[0]) > 2 for edge in edges])
    starts = shapely.STRtree(shapely.points(to_points(ends[:, 0])))
    reach = (1 + 1j) * GAPS[1] * MAX_HEIGHT_RATIO * heights[:, 1]
    low, high = ends[:, 1] - reach, ends[:, 1] + reach
    a, b = starts.query(shapely.box(low.real, low.imag, high.real, high.imag))

    taller, shorter = (f(heights[a, 1], heights[b, 0]) for f in (np.maximum, np.minimum))
    unit = np.exp(1j * np.angle(directions[a, 1] + directions[b, 0])) * taller
    step, ratio = (ends[b, 0] - ends[a, 1]) / unit, taller / shorter
    turn = np.abs(np.angle(directions[b, 0] * directions[a, 1].conj()))
    fits = (a != b) & (ratio < MAX_HEIGHT_RATIO) & (np.abs(step.imag) < MAX_ACROSS)
    fits &= turn < np.where(is_curved[a] | is_curved[b], MAX_CURVED_TURN, MAX_TURN)
    fits &= (GAPS[0] < step.real) & (step.real < GAPS[1])
    best = np.flatnonzero(fits)[(step.real + 2 * np.abs(step.imag))[fits].argsort(kind='stable')]
    for words in (a, b):
        best = best[np.sort(np.unique(words[best], return_index=True)[1])]
    return Gaps(a[best], b[best], step[best], unit[best], ratio[best], ends)
