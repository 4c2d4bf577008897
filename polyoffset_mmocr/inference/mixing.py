"""Makes one answer of several looks: first of their maps, and then of their words."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ..decoding.decoder import Decoder, Words
from ..decoding.equations import sigmoid
from ..decoding.layout import STRIDE, MapLayout
from ..decoding.suppress import keep_first
from .looks import Look

EARLIER_WEIGHT = 0.45
TRUSTED_SIZES = 2.2, 3.5, 35, 70  # an earlier look counts fully between the middle two
GOOD_SIZES = 6, 24  # the A/L, in the network's pixels, within which it is to be believed
OVERLAP = 0.4  # of the smaller of two words, above which they are rivals


def _trust(look: Look, earlier: Look, layout: MapLayout) -> float:
    """Return an earlier look's weight, by how large it saw the text that this look has found."""
    text, _, offsets = layout.split(look.maps, axis=0)
    level = layout.shallowest
    found = offsets[level][text[level] > 0].astype(np.float32)
    if not len(found):
        return EARLIER_WEIGHT
    size = math.exp(np.median(layout.log_ratio(found, level)).clip(0, 6)) / look.view.scale
    return EARLIER_WEIGHT * float(np.interp(size * earlier.view.scale, TRUSTED_SIZES, (0, 1, 1, 0)))


def mix_maps(look: Look, earlier: Look, layout: MapLayout) -> None:
    """Mix an earlier look's maps into a look's. Offsets count by how sure each is of the text."""
    if not (weight := _trust(look, earlier, layout)):
        return
    zoom = np.divide(earlier.view.zoom, look.view.zoom)
    corner = np.subtract(look.view.box[:2], earlier.view.box[:2]) * earlier.view.zoom / STRIDE
    rows, columns = look.maps.shape[1:]
    left, top = start = np.floor(corner - 1).clip(0).astype(int)
    right, bottom = np.ceil(corner + zoom * (columns, rows) + 1).astype(int)
    warp = np.c_[np.diag(zoom), corner - start + zoom / 2 - 0.5]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP

    def channel(index: int) -> np.ndarray:
        part = earlier.maps[index, top:bottom, left:right].astype(np.float32)
        return cv2.warpAffine(part, warp, (columns, rows), None, flags, cv2.BORDER_REPLICATE)

    maps = look.maps
    for level in range(layout.levels):
        text, offset = channel(level), layout.channels - layout.levels + level
        own, other = (1 - weight) * sigmoid(maps[level]), weight * sigmoid(text)
        theirs = layout.enlarged(channel(offset), look.view.scale / earlier.view.scale)
        maps[offset] += other / (own + other + 1e-6) * (theirs - maps[offset])
        maps[level] += weight * (text - maps[level])
        if layout.border:
            border = layout.levels + level
            maps[border] += weight * (channel(border) - maps[border])


def words_of_looks(looks: Sequence[Look], decoder: Decoder) -> Words:
    """Decode each look. Where two of them claim one place, the surer word stays."""
    views, found = [look.view for look in looks], [look.words(decoder) for look in looks]
    words = Words(
        [polygon for each in found for polygon in each.polygons],
        np.concatenate([each.scores for each in found]),
    )
    owner = np.repeat(np.arange(len(found)), [len(each.polygons) for each in found])
    if not len(owner) or owner[0] == owner[-1]:
        return words
    counts = [len(polygon) // 2 for polygon in words.polygons]
    points = np.concatenate(words.polygons).reshape(-1, 2)
    shapes = shapely.polygons(
        shapely.linearrings(points, indices=np.repeat(range(len(owner)), counts))
    )
    areas, scales = shapely.area(shapes), np.array([view.scale for view in views])[owner]
    seen = (areas / shapely.length(shapes) * scales).clip(0.1)
    misfit = np.abs(np.log(seen / seen.clip(*GOOD_SIZES)))
    # A view's sides on the image's border cut nothing.
    limits = np.array([view.box for view in views], float)
    limits += (limits == views[0].box) * np.array([-1, -1, 1, 1]) * 1e9
    beyond = (shapely.bounds(shapes) - limits[owner]) * [-1, -1, 1, 1]
    is_cut = beyond.max(1) * scales > -2
    order = np.argsort(0.3 * misfit + 0.3 * is_cut - words.scores, kind='stable')
    shapes, owner, areas = shapes[order], owner[order], areas[order]

    better, worse = shapely.STRtree(shapes).query(shapes)
    pairs = (better < worse) & (owner[better] != owner[worse])
    better, worse = better[pairs], worse[pairs]
    common = shapely.area(
        shapely.intersection(*map(shapely.make_valid, (shapes[better], shapes[worse])))
    )
    rivals = common > OVERLAP * np.minimum(areas[better], areas[worse])
    return words.take(np.sort(order[keep_first(len(order), better[rivals], worse[rivals])]))
