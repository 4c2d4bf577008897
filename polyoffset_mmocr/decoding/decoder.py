"""Text instance inference, section 3.4.

Shapes: one image's maps are (channels, height, width) at stride 2, and its masks are
(levels, height, width). Components are found on those. Only the ones that are kept are enlarged
to the input's resolution and traced.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..paths import BUNDLED
from . import equations
from .components import Components, trace_outline
from .layout import ALPHAS, LAYOUT_SETTINGS, STRIDE, MapLayout, offset_distance
from .levels import merge_levels
from .rescorer import Rescorer
from .restore import restore_polygon, restore_quad
from .suppress import suppress_by_score


class Words(NamedTuple):
    """The words of one image."""

    polygons: list[np.ndarray]  # each float32 x1, y1, x2, y2, …, clockwise
    scores: np.ndarray  # from 0 to 1

    @classmethod
    def none(cls) -> 'Words':
        return cls([], np.zeros(0, np.float32))

    def take(self, indices: Sequence[int] | np.ndarray) -> 'Words':
        return Words([self.polygons[index] for index in indices], self.scores[indices])

    def at_least(self, score: float) -> 'Words':
        return self.take(np.flatnonzero(self.scores >= np.float32(score)))

    def moved(self, scale: Sequence[float], origin: Sequence[float] = (0, 0)) -> 'Words':
        """Return them in an image whose part from ``origin`` was enlarged by ``scale``."""
        zoom, shift = np.array([scale, origin], np.float32)
        polygons = [(polygon.reshape(-1, 2) / zoom + shift).ravel() for polygon in self.polygons]
        return Words(polygons, self.scores)


class Decoder:
    """Turns maps into scored polygons. Threads may share one.

    Args:
        text_repr_type: ``'poly'`` or ``'quad'``.
        score_thr: The lowest score kept.
        border_augmentation: Whether border pixels are taken out of the text masks.
        suppression: ``'level'`` takes words from the shallowest level, and lets the deepest split
            them. ``'score'`` is the paper's polygon non-maximum suppression.
        split_thr: The lowest score of the deep pieces into which ``'level'`` splits a word.
        nms_iou: The overlap above which ``'score'`` drops the worse of two polygons.
        use_alphas: Decode only these levels.
        corners: Whether polygons get square ends, which a thin kernel loses.
        follow_lines: Whether a short word's box is turned to the direction of its line.
        page_bonus: On a page full of sure words, each score moves this share of the way to 1,
            since a doubtful mark there is more likely a word than one in a photo is.
        min_area: The smallest kernel kept, in input pixels.
        alphas, border, log_offset, outward: See ``MapLayout``. The head sets them.
        rescorer: What ``Rescorer`` takes. It changes the scores, and so the best ``score_thr``.
        proofreader: The bundled model whose proofreader checks the words, where the image is at
            hand. It parts text at spaces, so it does not suit a model that finds lines.
    """

    def __init__(
        self,
        text_repr_type: str = 'poly',
        score_thr: float = 0.7,
        border_augmentation: bool = True,
        suppression: str = 'level',
        nms_iou: float = 0.3,
        use_alphas: Sequence[float] | None = None,
        corners: bool = True,
        min_area: float = 8,
        alphas: Sequence[float] = ALPHAS,
        border: bool = True,
        log_offset: bool = True,
        rescorer: str | dict | None = None,
        follow_lines: bool = True,
        page_bonus: float = 0,
        outward: bool = True,
        split_thr: float = 0.65,
        proofreader: str | None = None,
    ) -> None:
        if text_repr_type not in ('poly', 'quad'):
            raise ValueError(f"text_repr_type must be 'poly' or 'quad', got {text_repr_type!r}")
        if suppression not in ('level', 'score'):
            raise ValueError(f"suppression must be 'level' or 'score', got {suppression!r}")
        if not set(use_alphas or ()) <= set(alphas):
            raise ValueError(f'use_alphas must be among {alphas}, got {use_alphas}')
        if rescorer is not None and (tuple(alphas), border, log_offset) != (ALPHAS, True, True):
            raise ValueError('A rescorer needs the default alphas, border and log_offset')
        if not 0 <= page_bonus < 1:
            raise ValueError(f'page_bonus must be at least 0 and below 1, got {page_bonus}')
        if proofreader not in (None, *BUNDLED):
            raise ValueError(f'proofreader must be one of {list(BUNDLED)}, got {proofreader!r}')
        self.page_bonus, self.split_thr, self.proofreader = page_bonus, split_thr, proofreader
        self.rescorer = None if rescorer is None else Rescorer(rescorer)
        self.layout = MapLayout(alphas, border, log_offset, outward)
        self.text_repr_type, self.score_thr = text_repr_type, score_thr
        self.border_augmentation, self.suppression = border_augmentation, suppression
        self.use_alphas, self.nms_iou = use_alphas or alphas, nms_iou
        self.corners, self.follow_lines, self.min_area = corners, follow_lines, min_area

    def settings(self) -> dict[str, Any]:
        """Return the arguments that build an equal decoder, as plain data."""
        own = 'text_repr_type score_thr border_augmentation suppression nms_iou use_alphas corners'
        own += ' follow_lines page_bonus min_area split_thr proofreader'
        settings = {name: getattr(self, name) for name in own.split()}
        if self.rescorer:
            settings['rescorer'] = {name: x.tolist() for name, x in self.rescorer.arrays.items()}
        layout = {name: getattr(self.layout, name) for name in LAYOUT_SETTINGS}
        return settings | layout

    def decode(self, maps: np.ndarray) -> Words:
        """Return the words in the pixels of the network's input."""
        levels = np.array(self._levels())
        components = Components(np.stack([self._margin(maps, level) > 0 for level in levels]))
        if not len(components):
            return Words.none()
        text, _, offset = self.layout.split(maps, axis=0)
        pixels = levels[components.pixel_level], components.y, components.x
        scores = equations.polygon_scores(components, text[pixels])
        usable = components.area * STRIDE**2 >= self.min_area
        if self.suppression == 'level' and len(levels) > 1:
            usable &= merge_levels(components, scores >= self.split_thr, shallow=0, deep=1)
            # Deeper maps are less sure everywhere, so one map scores all the words.
            scores = equations.polygon_scores(components, text[levels[0]][pixels[1:]])
        least = self.rescorer.least_score(self.score_thr) if self.rescorer else self.score_thr
        chosen = np.flatnonzero(usable & (scores >= least))

        offsets = offset[pixels].astype(np.float32)
        polygons, kept = [], []
        for index, box in zip(chosen.tolist(), components.boxes()[chosen].tolist(), strict=True):
            level = int(levels[components.level[index]])
            polygon = self._restore(maps, components, index, level, box, offsets)
            if polygon is not None:
                # A contour runs through pixel centres, which are at whole numbers plus a half.
                polygons.append(polygon + 0.5)
                kept.append(index)
        scores = scores[kept].astype(np.float32)
        if self.rescorer and polygons:
            scores = self.rescorer(maps, polygons, scores)
        words = Words(polygons, scores).at_least(self.score_thr)
        if self.suppression == 'score':
            words = words.take(suppress_by_score(*words, self.nms_iou))
        return Words([polygon.ravel() for polygon in words.polygons], words.scores)

    def _levels(self) -> list[int]:
        """Return the levels that are decoded: for the merge, the shallowest and the deepest."""
        alphas = list(self.use_alphas)
        inward = sorted(alpha for alpha in alphas if alpha < 1)
        if self.suppression == 'level':
            alphas = sorted({inward[0], inward[-1]}) if inward else alphas[:1]
        return [self.layout.alphas.index(alpha) for alpha in alphas]

    def _margin(self, maps: np.ndarray, level: int) -> np.ndarray:
        uses_border = self.layout.border and self.border_augmentation
        border = maps[self.layout.levels + level] if uses_border else None
        return equations.border_augmentation(maps[level], border)

    def _restore(
        self,
        maps: np.ndarray,
        components: Components,
        index: int,
        level: int,
        box: list[int],
        offsets: np.ndarray,
    ) -> np.ndarray | None:
        left, top = max(box[0] - 1, 0), max(box[1] - 1, 0)
        right, bottom = min(box[2] + 1, maps.shape[2]), min(box[3] + 1, maps.shape[1])
        margin = self._margin(maps[:, top:bottom, left:right], level).astype(np.float32)
        if np.count_nonzero(margin > 0) > components.area[index]:
            margin[components.others(index, [left, top, right, bottom])] = -1
        contour = trace_outline(margin, STRIDE, (left * STRIDE, top * STRIDE))
        if contour is None:
            return None

        distance = equations.component_offset(components, offsets, index)
        if self.layout.log_offset:
            distance = offset_distance(self.layout.alphas[level], math.exp(min(distance, 20)))
        if not math.isfinite(distance):
            return None
        distance = min(max(distance, 0), STRIDE * max(maps.shape[1:]))
        # The kernel's edge is half a pixel outside its contour.
        distance = 0.5 - self.layout.directions[level] * distance
        if self.text_repr_type == 'quad':
            return restore_quad(contour, distance)
        return restore_polygon(contour, distance, corners=self.corners)
