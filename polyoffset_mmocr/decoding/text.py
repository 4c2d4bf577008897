"""An image's words as a reader takes them: in lines, and in order."""

from dataclasses import dataclass

import numpy as np

from ..geometry.centerline import straighten, to_points
from .decoder import Words
from .directions import follow_long_words
from .lines import edges_of, line_outline, link_words
from .order import reading_order
from .strokes import STEEP, stand_upright

PAGE = 40  # words


@dataclass
class Text:
    """The words of one image, in reading order. Each attribute has an entry for each word.

    Attributes:
        polygons: float32 arrays of x1, y1, x2, y2, …, clockwise.
        scores: From 0 to 1.
        lines: The number of the word's line, from 0.
        angles: The direction in which it reads, in degrees clockwise from "to the right".
        texts: What it says, if it has been read.
    """

    polygons: list[np.ndarray]
    scores: np.ndarray
    lines: np.ndarray
    angles: np.ndarray
    texts: list[str] | None = None

    def __str__(self) -> str:
        """Return what has been read, with a line of text for each line."""
        if self.texts is None:
            return repr(self)
        return ''.join(f'{line}\n' for line in self._line_texts() if line)

    def _line_texts(self) -> list[str]:
        texts = self.texts or []
        return [' '.join(filter(None, (texts[x] for x in own))) for own in self.words_of_lines()]

    def words_of_lines(self) -> list[np.ndarray]:
        """Return the indices of each line's words."""
        breaks = np.flatnonzero(np.diff(self.lines)) + 1
        return np.split(np.arange(len(self.lines)), breaks) if self.polygons else []

    def as_lines(self, quad: bool = False) -> 'Text':
        """Return one polygon for each line, with the mean score of its words."""
        if not self.polygons:
            return self
        outlines = [polygon.reshape(-1, 2) for polygon in self.polygons]
        is_level = np.abs(np.cos(np.radians(self.angles))) > STEEP
        edges, polygons = edges_of(outlines, follow_long_words(outlines, is_level)[0]), []
        for words in self.words_of_lines():
            is_alone = len(words) == 1
            outline = (
                outlines[words[0]] if is_alone else line_outline([edges[x] for x in words], quad)
            )
            polygons.append(outline.ravel())
        scores = np.bincount(self.lines, self.scores) / np.bincount(self.lines)
        headings = np.zeros(len(polygons), complex)
        np.add.at(headings, self.lines, np.exp(1j * np.radians(self.angles)))
        numbers = np.arange(len(polygons))
        texts = None if self.texts is None else self._line_texts()
        return Text(
            polygons, scores.astype(np.float32), numbers, np.angle(headings, deg=True), texts
        )

    def crops(self, image: np.ndarray, height: int | None = None) -> list[np.ndarray]:
        """Cut each polygon out of the image, straightened so that it reads from left to right."""
        pairs = zip(self.polygons, self.angles, strict=True)
        return [straighten(image, polygon, height, angle=angle) for polygon, angle in pairs]


def arrange(words: Words, follow_lines: bool = True, image: np.ndarray | None = None) -> Text:
    """Find the lines and their order. With ``follow_lines``, short words' boxes turn to fit.

    Without the image, a large "1" is taken for a word on its side.
    """
    if not words.polygons:
        return Text([], words.scores, np.zeros(0, int), np.zeros(0))
    outlines = [polygon.reshape(-1, 2) for polygon in words.polygons]
    upright = False if image is None else stand_upright(outlines, image)
    frames, is_turned = follow_long_words(outlines, upright)
    edges, polygons = edges_of(outlines, frames), list(words.polygons)
    corners = frames.corners()
    for index in np.flatnonzero(is_turned & follow_lines):
        # Among many words, a short one is print, and a bent outline is a mistake.
        if len(polygons[index]) == 8 or len(polygons) >= PAGE:
            polygons[index] = to_points(corners[index, [0, 0, 1, 1], [0, 1, 1, 0]]).ravel()

    lines = link_words(edges)
    order, counts = np.concatenate(lines), np.array([len(line) for line in lines])
    # The page's direction is that of the word in the middle, by length, of all their angles.
    angles = np.angle(frames.direction)
    by_angle = angles.argsort()
    lengths = frames.length[by_angle].cumsum()
    page = frames.direction[by_angle[np.searchsorted(lengths, lengths[-1] / 2)]]
    # The middle of each word's height, since the boxes of close lines overlap.
    cores = frames.grid(np.array([-0.5, 0.5]), np.zeros(2), np.array([-0.35, 0.35]))[order] / page
    points = to_points(cores.reshape(-1, 4))
    starts = counts.cumsum() - counts
    low, high = (
        np.minimum.reduceat(points.min(1), starts),
        np.maximum.reduceat(points.max(1), starts),
    )
    ranks = reading_order(np.hstack([low, high]))
    order = np.concatenate([lines[rank] for rank in ranks])
    numbers = np.repeat(np.arange(len(lines)), counts[ranks])
    return Text(
        [polygons[x] for x in order], words.scores[order], numbers, np.degrees(angles[order])
    )
