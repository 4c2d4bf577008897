"""Finds text of any size. A small first look says where it is and how large, and a second look
sees each region at the scale that suits its text.

Sizes are A/L, a word's area over its perimeter, which the offset map predicts. A size is "seen"
when it is in the network's pixels, and not the image's.
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from ..decoding.layout import MapLayout
from .candidates import Candidates, Sighting
from .fine_print import CELL, find_fine_print
from .looks import Look, View
from .mixing import mix_maps
from .regions import (
    BEST_SIZE,
    PAGE_WORDS,
    PRINT_SIZE,
    READS_FINE_PRINT,
    Region,
    choose_scales,
    find_regions,
    view_around,
)

FIRST_PIXELS = 1080 * 607
FIRST_SHORT_SIDE = 504  # a long page is reduced no further than this
FIRST_SCALES = 1 / 8, 2
OVERVIEW_STEP = 4
OVERVIEW_SIDE = 170  # a look with a shorter side holds no letter that is too large
# An overview is for large, clear words. The look before it has a better view of all others.
OVERVIEW_SIZE, OVERVIEW_SCORE = 6, 0.5
# The first look's share of the mixed maps. Two views of a photo correct each other, but a page's
# small print is only clearer in the second.
PHOTO_WEIGHT, PAGE_WEIGHT = 0.45, 0.2

See = Callable[[Sequence[View]], list[Look]]


def first_views(height: int, width: int) -> list[View]:
    """Return the first look, and overviews for letters that are too large for it."""
    short = min(height, width)
    scale = max(math.sqrt(FIRST_PIXELS / height / width), min(FIRST_SHORT_SIDE / short, 1))
    scales = [float(np.clip(scale, *FIRST_SCALES))]
    while scales[-1] * short > OVERVIEW_SIDE:
        scales.append(scales[-1] / OVERVIEW_STEP)
    return [View.at_scale((0, 0, width, height), scale) for scale in scales]


def with_second_look(
    see: See, first: list[Look], layout: MapLayout, image: np.ndarray
) -> list[Look]:
    """Return the first looks and the further ones. Each word is left in the look that is best."""
    whole = first[0].view
    sightings = [Sighting(look, layout, whole) for look in first]
    for overview in sightings[1:]:
        found = overview.candidates
        overview.forget((found.seen_sizes < OVERVIEW_SIZE) | (found.scores < OVERVIEW_SCORE))
    is_page = (sightings[0].candidates.scores > 0.5).sum() >= PAGE_WORDS
    second = see(_hand_over(sightings, image.shape, BEST_SIZE, _is_worth_a_look))
    for look in second:
        mix_maps(look, first, PAGE_WEIGHT if is_page else PHOTO_WEIGHT, layout)
    for sighting in sightings:
        sighting.erase_forgotten()

    closer = [Sighting(look, layout, whole) for look in second]
    if whole.scale < READS_FINE_PRINT:
        views = _fine_print_views(image, sightings + closer)
        closer += [Sighting(look, layout, whole) for look in see(views)]
    # Print that was a blur has had its size or its extent misjudged, and may need one more look.
    misjudged = functools.partial(Region.was_misjudged, first_scale=whole.scale)
    third = see(_hand_over(closer, image.shape, PRINT_SIZE, misjudged))
    for sighting in closer:
        sighting.erase_forgotten()
    return [*first, *(sighting.look for sighting in closer), *third]


def _is_worth_a_look(region: Region, _: float) -> bool:
    return not (region.is_clear_print or region.is_hopeless)


def _hand_over(
    sightings: list[Sighting],
    shape: tuple[int, ...],
    size: float,
    wants: Callable[[Region, float], bool],
) -> list[View]:
    """Return a view of each region that wants its scale. The sightings forget what is in those."""
    if not sightings:
        return []
    candidates = Candidates.join([sighting.candidates for sighting in sightings])
    regions, views = find_regions(candidates, shape), []
    taken = np.zeros(len(candidates.sizes), bool)
    for region, scale in zip(regions, choose_scales(regions, size), strict=True):
        if wants(region, scale):
            views.append(view_around(region.box, scale, shape))
            taken[region.members] = True
    ends = np.cumsum([len(sighting.candidates.sizes) for sighting in sightings])
    for sighting, own in zip(sightings, np.split(taken, ends[:-1]), strict=True):
        sighting.forget(own)
    return views


def _fine_print_views(image: np.ndarray, sightings: list[Sighting]) -> list[View]:
    """Return full-size views of the sharp strokes that no look has explained."""
    known = Candidates.join([sighting.candidates for sighting in sightings])
    known = known.take((known.scores > 0.6) & (known.seen_sizes < 30))
    views = (sighting.look.view for sighting in sightings)
    inner = np.array([1, 1, -1, -1]) * CELL  # print may go on from the cells at a view's sides
    well_seen = [view.box + inner for view in views if view.scale >= READS_FINE_PRINT]
    words = known.boxes + known.sizes[:, None] * [-1, -1, 1, 1]
    cells = find_fine_print(image, np.vstack([words, *well_seen]))
    regions = find_regions(cells, image.shape)
    return [view_around(x.box, 1, image.shape) for x in regions if len(x.members) > 1]
