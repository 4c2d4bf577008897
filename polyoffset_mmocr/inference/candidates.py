"""The places where there may be text, each with the size of that text.

Sizes are A/L, a word's area over its perimeter, which is about a third of its height.
"""

from typing import NamedTuple

import numpy as np

from ..decoding.components import Components
from ..decoding.equations import sigmoid
from ..decoding.layout import STRIDE, MapLayout
from .looks import Look, View

LEAST_LOGIT = -2
LEAST_PIXELS = 3
NO_TEXT = -10  # a logit


class Candidates(NamedTuple):
    """One entry for each, in the image's pixels."""

    boxes: np.ndarray  # (n, 4) left, top, right and bottom
    sizes: np.ndarray
    areas: np.ndarray
    scores: np.ndarray  # the mean text probability
    scales: np.ndarray  # of the look that found it
    are_cut: np.ndarray  # by a side of that look

    @classmethod
    def join(cls, parts: list['Candidates']) -> 'Candidates':
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray) -> 'Candidates':
        return Candidates(*(column[which] for column in self))

    @property
    def seen_sizes(self) -> np.ndarray:
        """Their sizes in the pixels that the network saw."""
        return self.sizes * self.scales


class Sighting:
    """A look and its candidates: the blobs of its text map, down to those that it only suspects."""

    def __init__(self, look: Look, layout: MapLayout, whole: View) -> None:
        self.look, view, level = look, look.view, layout.shallowest
        self._text, _, offsets = layout.split(look.maps, axis=0)
        self._blobs = blobs = Components(self._text[level][None] > LEAST_LOGIT)
        chances = sigmoid(self._text[level][blobs.y, blobs.x].astype(np.float32))
        log_sizes = layout.log_ratio(offsets[level][blobs.y, blobs.x].astype(np.float32), level)
        scores = blobs.mean(chances)
        sizes = np.exp(blobs.mean(chances * log_sizes.clip(0, 6)) / scores) / view.scale
        boxes = blobs.boxes() * STRIDE / np.tile(view.zoom, 2) + np.tile(view.box[:2], 2)
        areas, scales = blobs.area * (STRIDE / view.scale) ** 2, np.full(len(blobs), view.scale)
        are_cut = view.cuts(boxes + sizes[:, None] * [-1, -1, 1, 1], whole)
        self.candidates = Candidates(boxes, sizes, areas, scores, scales, are_cut)
        self._kept = np.arange(len(blobs))
        self.forget(blobs.area < LEAST_PIXELS)

    def forget(self, which: np.ndarray) -> None:
        self.candidates, self._kept = self.candidates.take(~which), self._kept[~which]

    def erase_forgotten(self) -> None:
        """Take them out of the look's maps, so that they are not decoded."""
        gone = np.ones(len(self._blobs), bool)
        gone[self._kept] = False
        gone = gone[self._blobs.label]
        self._text[:, self._blobs.y[gone], self._blobs.x[gone]] = NO_TEXT
