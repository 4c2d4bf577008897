"""Makes the labelled image that belongs to a seed and an index."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from random import Random

import cv2
import numpy as np

from ...errors import InputError
from .backdrops import backdrop
from .camera import photograph, pick_blur
from .canvas import Canvas, translation, viewpoint
from .displays import make_display
from .fonts import FontBook
from .forms import Form
from .kinds import KINDS
from .labels import clip, too_faint, too_small
from .pages import Page
from .photos import crop, find_photos
from .placards import make_placard
from .receipts import lay_receipts
from .scanner import scan
from .scenes import add_clutter, add_panels, add_real_words, add_signs, add_wires
from .sheets import TextSheet
from .tiles import lay_tiles

Paths = str | os.PathLike | Sequence[str | os.PathLike] | None
_PANELS = dict(display=make_display, placard=make_placard)
# The odds that a page is shown flat, scanned and photographed.
_CAPTURES = dict(
    document=(3, 3, 4),
    screenshot=(8, 0, 2),
    table=(4, 3, 3),
    form=(1, 7, 2),
    receipt=(2, 4, 4),
    cjk=(3.5, 3, 3.5),
    tiles=(5, 0, 5),
)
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
        canvas = self._page(rng, kind) if kind in _CAPTURES else self._scene(rng, kind)
        for label in canvas.lettered:
            label.ignore = label.ignore or too_faint(label.polygon, canvas.image, canvas.ink)
        return canvas.image, [label.instance() for label in canvas.labels]

    def _scene(self, rng: Random, kind: str) -> Canvas:
        canvas = None
        try:
            if self.photos and rng.random() < 0.92:
                canvas = Canvas(*crop(rng, rng.choice(self.photos), self.width, self.height))
                if self._donors and rng.random() < self.real_words:
                    add_real_words(rng, canvas, rng.choice(self._donors))
        except InputError as error:
            _report_once(f'Skipped as a background: {error}')
        canvas = canvas or Canvas(backdrop(rng, self.width, self.height), [])
        if kind in _PANELS:
            add_panels(rng, canvas, self.fonts, _PANELS[kind])
        add_signs(rng, canvas, self.fonts, 0.2 if kind in _PANELS else 1)
        add_clutter(rng, canvas, self.fonts.icons)
        add_wires(rng, canvas)
        canvas.image = photograph(rng, canvas.image)
        return canvas

    def _sheet(self, rng: Random, kind: str) -> TextSheet:
        size = self.width, self.height
        if kind == 'form':
            return Form(rng, self.fonts, size)
        if kind == 'receipt':
            return lay_receipts(rng, self.fonts, size)
        if kind == 'tiles':
            return lay_tiles(rng, self.fonts, size)
        return Page(rng, self.fonts, size, kind)

    def _page(self, rng: Random, kind: str) -> Canvas:
        sheet = self._sheet(rng, kind)
        capture = rng.choices(('flat', 'scan', 'photo'), _CAPTURES[kind])[0]
        if capture == 'photo':
            canvas = Canvas(backdrop(rng, *sheet.size), [])
            view = translation(self.width / 2, self.height / 2) @ viewpoint(rng, sheet.size, 0.3)
            canvas.paste(sheet.pixels, view, sheet.labels, blur=pick_blur(rng, sheet.em / 16))
            canvas.image = photograph(rng, canvas.image)
        else:
            if capture == 'scan':
                image, labels = scan(rng, sheet)
            else:
                image, labels = cv2.cvtColor(sheet.pixels, cv2.COLOR_BGRA2BGR), sheet.labels
            canvas = Canvas(image, [])
            canvas.labels = [replace(x, ignore=x.ignore or too_small(x.em, 0)) for x in labels]
        canvas.labels = clip(canvas.labels, *sheet.size)
        return canvas
