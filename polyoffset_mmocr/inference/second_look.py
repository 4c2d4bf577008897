"""Finds text of any size: a small first look says where it is and how large, and a second look
sees each region at the scale that suits its text.

Sizes are A/L, a word's area over its perimeter, which the offset map predicts.
"""

import math

import numpy as np

from ..decoding.decoder import Decoder, Words
from ..decoding.layout import MapLayout
from .candidates import LEAST_PIXELS, Candidates, find_candidates, find_fine_print
from .looks import Look, View, look_at
from .mixing import mix_maps
from .network import Network
from .regions import Region, choose_scales, find_regions, view_around

FIRST_PIXELS = 896 * 504
FIRST_SHORT_SIDE = 504  # a long page is reduced no further than this
FIRST_SCALES = 1 / 8, 2
OVERVIEW_STEP, OVERVIEW_SIDE = 4, 170
BUDGET = 1.5
EARLIER_WEIGHT = 0.4
MIX_SIZES = 0, 0.1, 100, 200
SAME_SCALE = 1
APART = 1
ALL = False
SURE, SURE_SIZES = 2, (7, 25)
LEAST_PEAK = 0
OVERVIEW_LEAST = 5
TOO_SMALL = 4
PROBE_BELOW = 0.6


def first_views(shape: tuple[int, ...]) -> list[View]:
    """Return the first look, and overviews for letters that are too large for it."""
    height, width = shape[:2]
    scale = max(math.sqrt(FIRST_PIXELS / height / width), min(FIRST_SHORT_SIDE / min(shape), 1))
    scales = [float(np.clip(scale, *FIRST_SCALES))]
    while scales[-1] * min(shape) > OVERVIEW_SIDE / (3 if len(scales) == 1 else 1):
        scales.append(scales[-1] / OVERVIEW_STEP)
    return [View.at_scale((0, 0, width, height), scale) for scale in scales]


def with_second_look(see, looks, layout, image):
    shape, first = image.shape[:2], looks[0].view
    pixels = BUDGET * max(math.prod(first.shape), FIRST_PIXELS)

    def look_again(fresh: list[Look], again: bool) -> list[Look]:
        found = [find_candidates(look, layout) for look in fresh]
        everything = Candidates.join([candidates for candidates, _ in found])
        usable = np.concatenate([blobs.area for _, blobs in found]) >= LEAST_PIXELS
        usable &= everything.scores >= LEAST_PEAK
        if again:
            usable &= (everything.seen_sizes < TOO_SMALL) & (everything.scores > 0.5)
        else:
            usable &= (everything.scales == first.scale) | (everything.seen_sizes > OVERVIEW_LEAST)
        index = np.flatnonzero(usable)
        candidates = everything.take(index)
        regions = find_regions(candidates, shape)
        views, chosen, replaced = [], [], ~usable & (not again) & (everything.scales != first.scale)
        for region, scale in zip(regions, choose_scales(regions, pixels), strict=True):
            own = candidates.take(region.members)
            if np.abs(np.log(own.scales / scale)).min() < math.log(SAME_SCALE):
                continue
            near = own.scales[np.abs(np.log(own.scales / scale)).argmin()]
            if not again and 1 / APART < scale / near < APART:
                scale = near * (APART if scale > near / 1.1 else 1 / APART)
            if again and scale < own.scales.max():
                continue
            if (
                own.scores.min() > SURE
                and SURE_SIZES[0] < own.seen_sizes.min()
                and own.seen_sizes.max() < SURE_SIZES[1]
            ):
                continue
            views.append(view_around(region.box, scale, shape))
            chosen.append(region)
            replaced[index[region.members]] = True
        closer = see(views)
        for look, region in zip(closer, chosen, strict=True):
            if not again:
                _mix(look, region, fresh, layout)
        start = 0
        for look, (_, blobs) in zip(fresh, found, strict=True):
            gone = replaced[start : start + len(blobs)][blobs.label]
            look.maps[: layout.levels, blobs.y[gone], blobs.x[gone]] = -10
            start += len(blobs)
        return closer

    closer = look_again(looks, False)
    if first.scale < PROBE_BELOW:
        parts = [find_candidates(look, layout)[0] for look in looks + closer]
        known = Candidates.join(parts)
        known = known.take((known.scores > 0.6) & (known.seen_sizes > 3) & (known.seen_sizes < 30))
        near = [look.view.box for look in closer if look.view.scale >= PROBE_BELOW]
        boxes = known.boxes + known.sizes[:, None] * [-1, -1, 1, 1]
        fine = find_fine_print(image, np.concatenate([boxes, np.reshape(near, (-1, 4))]))
        regions = [x for x in find_regions(fine, shape) if len(x.members) > 1]
        closer += see([view_around(x.box, 1, shape) for x in regions])
    if closer:
        closer += look_again(closer, True)
    return looks + closer


def _mix(look: Look, region: Region, earlier: list[Look], layout: MapLayout) -> None:
    nearest = min(earlier, key=lambda x: abs(math.log(x.view.scale / look.view.scale)))
    weight = EARLIER_WEIGHT * np.interp(region.size * nearest.view.scale, MIX_SIZES, (0, 1, 1, 0))
    if weight:
        mix_maps(look, nearest, float(weight), layout)
