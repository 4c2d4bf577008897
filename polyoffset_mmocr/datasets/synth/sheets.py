"""A flat surface to print on, which keeps the labels of what it carries."""

from random import Random

import cv2
import numpy as np

from .chance import Colour, any_colour, gradient, mix
from .codes import bar_code, matrix_code
from .labels import WordLabel
from .lettering import fill
from .scripts import spell
from .shaping import Box
from .typeset import Typeface

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def stationery(rng: Random, dark: bool = False) -> tuple[Colour, Colour]:
    """Return the colours of paper and of ink."""
    paper = mix((25, 25, 25) if dark else WHITE, any_colour(rng), rng.uniform(0, 0.15))
    return paper, mix(WHITE if dark else BLACK, any_colour(rng), rng.uniform(0, 0.35))


class TextSheet:
    """Opaque BGRA pixels and their labels. ``em`` is the size of the usual type, in pixels."""

    def __init__(
        self, rng: Random, size: tuple[int, int], em: float, colours: tuple[Colour, Colour]
    ):
        self.rng, self.size, self.em = rng, size, em
        self.paper, self.ink = colours
        self.pixels = gradient(rng, [self.paper], *size)
        self.labels: list[WordLabel] = []

    def put(
        self,
        face: Typeface,
        text: str,
        span: tuple[float, float],
        baseline: float,
        align: float = 0,
        colour: Colour | None = None,
    ) -> tuple[float, float]:
        """Write the words that fit between two x's, and return the x's that they reach."""
        labels = face.put(self.pixels, text, span, baseline, colour or self.ink, align)
        self.labels += labels
        return (labels[0].polygon[0, 0], labels[-1].polygon[1, 0]) if labels else (span[0],) * 2

    def panel(self, box: Box, colour: Colour, stroke: int = -1) -> None:
        """Fill a box, or with a stroke, outline it."""
        left, top, right, bottom = map(int, box)
        cv2.rectangle(self.pixels, (left, top), (right, bottom), (*colour, 255), stroke)

    def rule(self, span: tuple[float, float], y: float, dash: float = 0) -> None:
        """Draw a level line: whole, or in dashes of this many ems."""
        left, right, thick = int(span[0]), int(span[1]), max(1, round(self.em / 14))
        mask = np.full((thick, max(right - left, 0)), 255, np.uint8)
        if dash:
            length = max(thick, round(dash * self.em))
            mask[:, np.arange(mask.shape[1]) % (length + 2 * thick + 1) >= length] = 0
        self.mark(mask, left, y)

    def mark(self, mask: np.ndarray, x: float, y: float, colour: Colour | None = None) -> None:
        """Paint as much of an unlabelled mask as lies on the sheet."""
        left, top = max(int(x), 0), max(int(y), 0)
        window = self.pixels[top : top + mask.shape[0], left : left + mask.shape[1]]
        if window.size:
            fill(window, mask[: window.shape[0], : window.shape[1]], colour or self.ink)

    def code(self, face: Typeface, box: Box) -> float:
        """Print a QR code, or a bar code over its digits, in a box. Return where it ends."""
        rng, (left, top, right, bottom) = self.rng, box
        side = int(min(right - left, bottom - top))
        if side < 24:
            return top
        if rng.random() < 0.5 or side < 3 * face.em:
            self.mark(matrix_code(rng, side), (left + right - side) / 2, top)
            return top + side
        width = int(min(right - left, side * rng.uniform(2, 4)))
        height = int((side - 1.4 * face.em) * rng.uniform(0.5, 1))
        self.mark(bar_code(rng, width, height), (left + right - width) / 2, top)
        digits = spell(rng, rng.choice(('^ ###### ######', '############', '??########', '')))
        self.put(face, digits, (left, right), top + height + face.em, 0.5)
        return top + height + 1.4 * face.em
