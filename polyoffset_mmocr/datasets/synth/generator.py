"""Makes the labelled image that belongs to a seed and an index."""

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random

import numpy as np

from ...errors import InputError
from .backdrops import backdrop
from .camera import photograph, pick_blur
from .canvas import Canvas, translation, viewpoint
from .fonts import FontBook
from .labels import clip, too_faint
from .pages import Page
from .photos import crop, find_photos
from .scenes import add_clutter, add_real_words, add_signs, add_wires

Paths = str | os.PathLike | Sequence[str | os.PathLike] | None
KINDS = {'scene': 0.86, 'document': 0.09, 'screenshot': 0.05}
SMALLEST_SIDE, LARGEST_SIDE = 128, 4096


def _listed(value: Paths) -> list:
    return [value] if isinstance(value, str | os.PathLike) else list(value or ())


@cache
def _report_once(message: str) -> None:
    print(message, file=sys.stderr)


class TextImageGenerator:
    """Renders images of text with word polygons, each a pure function of the seed and an index.

    Args:
        size: The side of a square image, or (width, height).
        fonts: Font files or folders. By default, the machine's fonts.
        backgrounds: Folders of photos that have no text, or MMOCR label files, whose labels are
            kept. By default, backgrounds are procedural.
        scripts: Names from ``SCRIPTS``. By default, all that have a font.
        kinds: The odds of each of ``KINDS``.
        real_words: The share of scenes into which words from the labelled photos are pasted.
    """

    def __init__(
        self,
        size: int | Sequence[int] = 704,
        fonts: Paths = None,
        backgrounds: Paths = None,
        seed: int = 0,
        scripts: str | Sequence[str] | None = None,
        kinds: Mapping[str, float] | None = None,
        real_words: float = 0.25,
    ):
        sides = (size, size) if isinstance(size, int) else tuple(size)
        if len(sides) != 2 or not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in sides):
            raise InputError(
                f'The size is one or two sides from {SMALLEST_SIDE} to {LARGEST_SIDE}, not {size}.'
            )
        self.kinds = dict(KINDS if kinds is None else kinds)
        if (
            set(self.kinds) - set(KINDS)
            or not any(self.kinds.values())
            or min(self.kinds.values()) < 0
        ):
            raise InputError(f'The kinds are odds for {", ".join(KINDS)}, not {kinds}.')
        self.width, self.height = sides
        self.seed, self.real_words = seed, real_words
        self.fonts = FontBook(_listed(fonts), _listed(scripts))
        self.photos = find_photos(_listed(backgrounds))
        self._donors = [p for p in self.photos if any(not label.ignore for label in p.labels)]

    def render(self, index: int) -> tuple[np.ndarray, list[dict]]:
        """Return 8-bit BGR pixels and MMOCR's instances."""
        rng = Random(f'{self.seed}/{index}')
        kind = rng.choices(list(self.kinds), list(self.kinds.values()))[0]
        canvas = self._scene(rng) if kind == 'scene' else self._page(rng, kind == 'screenshot')
        for label in canvas.lettered:
            label.ignore = label.ignore or too_faint(label.polygon, canvas.image, canvas.ink)
        return canvas.image, [label.instance() for label in canvas.labels]

    def _scene(self, rng: Random) -> Canvas:
        canvas = None
        try:
            if self.photos and rng.random() < 0.92:
                canvas = Canvas(*crop(rng, rng.choice(self.photos), self.width, self.height))
                if self._donors and rng.random() < self.real_words:
                    add_real_words(rng, canvas, rng.choice(self._donors))
        except InputError as error:
            _report_once(f'Skipped as a background: {error}')
        canvas = canvas or Canvas(backdrop(rng, self.width, self.height), [])
        add_signs(rng, canvas, self.fonts)
        add_clutter(rng, canvas)
        add_wires(rng, canvas)
        canvas.image = photograph(rng, canvas.image)
        return canvas

    def _page(self, rng: Random, screen: bool) -> Canvas:
        size = self.width, self.height
        page = Page(rng, self.fonts, *size, screen)
        if rng.random() < (0.8 if screen else 0.35):
            canvas = Canvas(page.pixels[..., :3].copy(), [])
            canvas.labels = page.labels
        else:
            canvas = Canvas(backdrop(rng, *size), [])
            view = translation(self.width / 2, self.height / 2) @ viewpoint(rng, size, 0.3)
            canvas.paste(page.pixels, view, page.labels, blur=pick_blur(rng, page.em / 16))
            canvas.image = photograph(rng, canvas.image)
        canvas.labels = clip(canvas.labels, *size)
        return canvas
