"""The direction in which each word reads. Points and directions are complex numbers, x + iy.

A short word's own shape says little: its smallest rectangle may stand on a corner, and a lone "1"
looks like a vertical word. So it takes the direction of the nearest long word.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.centerline import to_points
from ..geometry.word_frames import WordFrames

# The aspects from which a word shows its own direction: along most of the text, and across it.
LONG, LONG_AND_ACROSS = 2, 3.2
ROUND = 1.45  # the aspect under which a word's tilt may be chance
# A narrow mark that is this much taller than the line beside it is a word on its side.
NARROW, TALLER = 1.75, 1.4
SLIGHT_TILT = np.radians(12)
REACH = 12  # in heights
PAGE_WORDS = 8  # this many long words give a direction to a short one at any distance


def follow_long_words(
    polygons: Sequence[np.ndarray], upright: np.ndarray | bool = False
) -> tuple[WordFrames, np.ndarray]:
    """Return the frames of (m, 2) polygons, with short words turned to follow, and which were.

    A tall polygon that is known to be ``upright`` counts as a short word.
    """
    centre, direction, length, height = WordFrames.around(polygons)
    direction[direction.real < -0.2 * direction.imag] *= -1  # steep text still reads to the right
    aspect = np.maximum(length, height) / np.minimum(length, height)
    is_steep = np.abs(direction.imag) > direction.real
    stands = is_steep & upright
    page_is_steep = length[is_steep & ~stands].sum() > 2 * length[~is_steep].sum()
    is_long = ~stands & (aspect >= np.where(is_steep == page_is_steep, LONG, LONG_AND_ACROSS))
    short, long = np.flatnonzero(~is_long), np.flatnonzero(is_long)
    # With no word to follow, it reads along its most level side, or is level if it is round.
    wanted = np.where(is_steep, direction / 1j * np.sign(direction.imag), direction)
    wanted[(aspect < ROUND) & (np.abs(np.angle(wanted)) > SLIGHT_TILT)] = 1
    if len(short) and len(long):
        ends = centre[long, None] + (direction * length / 2)[long, None] * [-1, 1]
        axes = shapely.STRtree(shapely.linestrings(to_points(ends)))
        (own, nearest), distances = axes.query_nearest(
            shapely.points(to_points(centre[short])), return_distance=True, all_matches=False
        )
        own, nearest = short[own], long[nearest]
        size = np.maximum(length, height)[own] / height[nearest]
        is_near = (distances < REACH * height[nearest]) | (len(long) >= PAGE_WORDS)
        tilt = np.abs(np.angle((direction[own] / direction[nearest]) ** 4)) / 4
        follows = is_near & (size < 3.5) & ((aspect[own] < ROUND) | (tilt < 2 * SLIGHT_TILT))
        wanted[own[follows]] = direction[nearest[follows]]
        is_across = np.abs((wanted[own] / direction[own]).real) < np.sqrt(0.5)
        long = np.r_[long, own[is_across & ~stands[own] & (aspect[own] > NARROW) & (size > TALLER)]]
    wanted[long] = direction[long]
    # A kernel is rounded, so its sides along the new axes are those of the ellipse in its box.
    turn = wanted / direction
    sides = (
        np.hypot(a * turn.real, b * turn.imag) for a, b in ((length, height), (height, length))
    )
    return WordFrames(centre, wanted, *sides), np.abs(np.angle(turn**4)) > 1e-6
