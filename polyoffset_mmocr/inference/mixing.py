"""Makes one answer of several looks: first of their maps, and then of their words."""

import copy
import math
from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ..decoding.decoder import Decoder, Words
from ..decoding.equations import sigmoid
from ..decoding.layout import STRIDE, MapLayout
from ..decoding.proofreader import proofread
from ..decoding.suppress import keep_first
from ..decoding.text import Text, arrange
from .looks import Look, View

BLUR_SIZES = 1.7, 3.0  # between these seen sizes, an earlier look's weight rises from nothing
TOO_LARGE = 36
GOOD_SIZES = 6, 24  # the A/L, in the network's pixels, within which it is to be believed
SURE, PAGE_COUNTS = 0.85, (20, 45)  # between these counts of sure words, an image becomes a page
OVERLAP = 0.4  # of the smaller of two words, above which they are rivals


def mix_maps(look: Look, earlier: Sequence[Look], weight: float, layout: MapLayout) -> None:
    """Mix into a look the maps of the first earlier one for which its text is not too large."""
    text, _, offsets = layout.split(look.maps, axis=0)
    found = offsets[layout.shallowest][text[layout.shallowest] > 0].astype(np.float32)
    if not len(found):
        found = offsets[layout.shallowest].flat[[text[layout.shallowest].argmax()]]
    log_size = np.median(layout.log_ratio(found, layout.shallowest))
    size = math.exp(min(log_size, 6)) / look.view.scale
    other = next((x for x in earlier if size * x.view.scale < TOO_LARGE), earlier[-1])
    if weight := weight * float(np.interp(size * other.view.scale, BLUR_SIZES, (0, 1))):
        _mix_in(look, other, weight, layout)


def _mix_in(look: Look, earlier: Look, weight: float, layout: MapLayout) -> None:
    """Move a look's maps towards another's. Offsets count by how sure each is of the text."""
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


def text_of_looks(looks: Sequence[Look], decoder: Decoder, image: np.ndarray) -> Text:
    """Return the words of these looks at an image, in lines and in reading order."""
    return arrange(words_of_looks(looks, decoder, image), decoder.follow_lines, image)


def words_of_looks(looks: Sequence[Look], decoder: Decoder, image: np.ndarray) -> Words:
    """Decode each look at an image, and return the words of the whole."""
    return scored_words(looks, decoder, image).at_least(decoder.score_thr)


def scored_words(
    looks: Sequence[Look], decoder: Decoder, image: np.ndarray, least: float = 1
) -> Words:
    """Return the marks that may reach the threshold, or start at ``least``, with final scores."""
    lenient = copy.copy(decoder)
    lenient.score_thr = min(
        (decoder.score_thr - decoder.page_bonus) / (1 - decoder.page_bonus), least
    )
    words = _settle_rivals([x.view for x in looks], [x.words(lenient) for x in looks])
    bonus = np.interp((words.scores > SURE).sum(), PAGE_COUNTS, (0, decoder.page_bonus))
    if decoder.proofreader:
        words = proofread(words, image, decoder)
    return words._replace(scores=words.scores + np.float32(bonus) * (1 - words.scores))


def _settle_rivals(views: Sequence[View], found: Sequence[Words]) -> Words:
    """Join the words of several views. Where two claim one place, the surer word stays."""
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
    boxes = np.split(shapely.bounds(shapes), np.cumsum([len(x.polygons) for x in found])[:-1])
    is_cut = np.concatenate([x.cuts(own, views[0]) for x, own in zip(views, boxes, strict=True)])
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
