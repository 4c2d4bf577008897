"""Sets shaped words along a straight line, a curve or a column."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import uharfbuzz as hb

from .fonts import UNITS
from .labels import WordLabel, outline
from .scripts import Script
from .shaping import Box, Run, enclose

# Moves (n, 2) points from a straight line, whose middle is the origin, to their place on a curve.
Bend = Callable[[np.ndarray], np.ndarray]


@dataclass
class Phrase:
    """Words in one font. ``gap`` is in ems, ``stretch`` scales widths, ``slant`` leans right."""

    script: Script
    font: hb.Font
    runs: list[Run]
    gap: float
    stretch: float = 1
    slant: float = 0

    @property
    def width(self) -> float:
        return (sum(run.advance + self.gap for run in self.runs) - self.gap) * self.stretch

    @property
    def height(self) -> float:
        _, top, _, bottom = enclose(run.ink for run in self.runs)
        return bottom - top


@dataclass
class Line:
    """Glyphs, each with its (xx, yx, xy, yy, dx, dy) to pixels, and their words' labels."""

    font: hb.Font
    glyphs: list[int]
    transforms: np.ndarray
    labels: list[WordLabel]
    em: float

    @property
    def box(self) -> Box:
        points = np.concatenate([label.polygon for label in self.labels])
        return (*points.min(0).tolist(), *points.max(0).tolist())  # type: ignore[return-value]

    def move(self, x: float, y: float) -> 'Line':
        self.transforms[:, 4:] += (x, y)
        for label in self.labels:
            label.polygon += (x, y)
        return self


def arc(radius: float) -> Bend:
    """Bend round the origin: over it for a positive radius, and under it for a negative one."""

    def bend(points: np.ndarray) -> np.ndarray:
        angle, distance = points[:, 0] / radius, radius - points[:, 1]
        return np.stack([distance * np.sin(angle), -distance * np.cos(angle)], 1)

    return bend


def wave(length: float, slope: float, phase: float, swell: float) -> Bend:
    """Lift upright letters along a sine, and grow them by up to ``swell`` with it."""

    def bend(points: np.ndarray) -> np.ndarray:
        x, y = points.T
        lift = np.cos(x * (math.tau / length) + phase)
        return np.stack([x, y * (1 + swell * lift) - lift * (slope * length / math.tau)], 1)

    return bend


def set_line(phrase: Phrase, em: float, bend: Bend | None = None) -> Line:
    """Set the words with the middle of their ink at the origin, and then bend them."""
    scale = np.array([em * phrase.stretch, em])
    _, top, _, bottom = enclose(run.ink for run in phrase.runs)
    pen, lift = -phrase.width / phrase.stretch / 2, -(top + bottom) / 2

    def place(points: np.ndarray) -> np.ndarray:
        points = points @ np.array([[1, 0], [-phrase.slant, 1]])
        return bend(points) if bend else points

    legible = em * min(1, 1.3 * phrase.stretch) / phrase.script.intricacy
    glyphs, anchors, labels = [], [], []
    for run in phrase.runs[:: -1 if phrase.script.right_to_left else 1]:
        glyphs += run.glyphs
        for (x, y), box in zip(run.origins, run.boxes, strict=True):
            anchors.append((pen + x, lift + y, pen + (box[0] + box[2]) / 2, 0))
        ink = ((np.reshape(run.ink, (2, 2)) + (pen, lift)) * scale).ravel().tolist()
        steps = min(2 + len(run.glyphs) // 2, 7) if bend else 1
        labels.append(WordLabel(place(outline(ink, em, steps)), run.text, legible))
        pen += run.advance + phrase.gap

    # Each glyph takes the bend's tangent map at its middle, so it turns and is not deformed.
    origins, middles = (np.reshape(anchors, (-1, 2, 2)) * scale).swapaxes(0, 1)
    probes = np.concatenate([middles, middles + (1, 0), middles + (0, 1)])
    at, along, down = place(probes).reshape(3, -1, 2)
    along, down, offsets = along - at, down - at, origins - middles
    shift = at + along * offsets[:, :1] + down * offsets[:, 1:]
    transforms = np.hstack([along * (scale[0] / UNITS), down * (-em / UNITS), shift])
    return Line(phrase.font, glyphs, transforms, labels, em)


def set_column(phrase: Phrase, em: float) -> Line:
    """Stack the letters of the first word upright, down from the origin."""
    run = phrase.runs[0]
    cell = max(box[3] - box[1] for box in run.boxes) + phrase.gap
    transforms, inks = [], []
    for row, ((x, y), box) in enumerate(zip(run.origins, run.boxes, strict=True)):
        dx, dy = -(box[0] + box[2]) / 2, (row + 0.5) * cell - (box[1] + box[3]) / 2
        transforms.append((1 / UNITS, 0, 0, -1 / UNITS, x + dx, y + dy))
        inks.append(
            ((box[0] + dx) * em, (box[1] + dy) * em, (box[2] + dx) * em, (box[3] + dy) * em)
        )
    label = WordLabel(outline(enclose(inks), em), run.text, em / phrase.script.intricacy)
    return Line(phrase.font, run.glyphs, np.array(transforms) * em, [label], em)
