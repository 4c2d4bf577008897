"""Fills a background with signs, panels, real words and clutter."""

from collections.abc import Callable, Sequence
from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .boards import Board
from .camera import pick_blur
from .canvas import Canvas, viewpoint
from .chance import any_colour
from .clutter import pattern
from .fonts import FontBook, IconFont
from .lettering import REACH, Lettering
from .photos import Photo, cut_words
from .pictograms import emblem
from .sheets import TextSheet
from .signs import make_sign

_USUAL_AREA = 704**2


def add_signs(rng: Random, canvas: Canvas, book: FontBook, density: float = 1) -> None:
    """Add signs, the largest first, while there is room for them."""
    side = min(canvas.width, canvas.height)
    count = max(3, round(density * rng.randint(9, 16) * canvas.width * canvas.height / _USUAL_AREA))
    # Close-ups have a few large, sharp signs, and passing shots many small, soft ones.
    close = rng.random() < 0.5
    if close:
        ems = [log_uniform(rng, 0.08, 0.3) * side] + [
            log_uniform(rng, 16, 90) for _ in range(count - 3)
        ]
    else:
        ems = [log_uniform(rng, 13, 56) for _ in range(count)]
    blur = pick_blur(rng, 1 if close else 1.5)
    for em in sorted(ems, reverse=True):
        sign = make_sign(rng, book, min(em, side / 3), side * rng.uniform(0.5, 0.8))
        if not sign.lines:
            continue
        board = Board(rng, sign, bare=rng.random() < 0.5)
        view = viewpoint(rng, board.size)
        for shrink in (1, 0.8, 0.62):
            scaled = np.diag([shrink, shrink, 1]) @ view
            if spot := canvas.find(rng, board.size, scaled, 12 if board.bare else 1):
                pixels, ink = board.paint(spot.ground, spot.busy, book.icons)
                focus = rng.uniform(0.8, 1.2) * (1.8 if em > 40 and rng.random() < 0.15 else 1)
                canvas.paste(
                    pixels, spot.matrix, board.labels, ink, (blur[0] * focus, blur[1] * focus)
                )
                break


def add_panels(
    rng: Random,
    canvas: Canvas,
    book: FontBook,
    make: Callable[[Random, FontBook, float], TextSheet],
) -> None:
    """Add displays or placards, the largest first. In a close-up, one nearly fills the image."""
    side = min(canvas.width, canvas.height)
    count = max(2, round(rng.randint(4, 8) * canvas.width * canvas.height / _USUAL_AREA))
    ems = [min(log_uniform(rng, 20, 110), side / 3) for _ in range(count)]
    if rng.random() < 0.5:
        ems[0] = log_uniform(rng, 0.15, 0.45) * side
    for em in sorted(ems, reverse=True):
        sheet = make(rng, book, em)
        view = viewpoint(rng, sheet.size, 0.6)
        fit = min(1, 0.9 * canvas.width / sheet.size[0], 0.9 * canvas.height / sheet.size[1])
        # Shrinking further would drop the pixels of thin strokes.
        for shrink in (scale for scale in (fit, 0.8 * fit) if scale > 0.5):
            if spot := canvas.find(rng, sheet.size, np.diag([shrink, shrink, 1]) @ view):
                blur = pick_blur(rng, min(0.6 + em / 60, 2))
                canvas.paste(sheet.pixels, spot.matrix, sheet.labels, blur=blur)
                break


def add_real_words(rng: Random, canvas: Canvas, photo: Photo) -> None:
    """Paste labelled words that are cut from a photo."""
    for pixels, labels in cut_words(rng, photo, max(canvas.width, canvas.height)):
        size = pixels.shape[1], pixels.shape[0]
        if spot := canvas.find(rng, size, viewpoint(rng, size, 0.5), 4):
            canvas.paste(pixels, spot.matrix, labels)


def add_clutter(rng: Random, canvas: Canvas, icons: Sequence[IconFont] = ()) -> None:
    """Add patterns that are painted just as letters are, so that paint alone does not mean text."""
    for _ in range(rng.randint(0, 4)):
        height = int(log_uniform(rng, 10, 56))
        if rng.random() < 0.4:
            mask = emblem(rng, 2 * height, icons)
        else:
            mask = pattern(rng, height, canvas.width // 2)
        mask = np.pad(mask, int(REACH * height) + 2)
        size = mask.shape[1], mask.shape[0]
        if spot := canvas.find(rng, size, viewpoint(rng, size), 3):
            pixels = np.zeros((*mask.shape, 4), np.uint8)
            Lettering(rng, spot.ground).paint(pixels, mask, height)
            canvas.paste(pixels, spot.matrix, [], blur=pick_blur(rng, 1.5))


def add_wires(rng: Random, canvas: Canvas) -> None:
    """Draw cables and twigs in front of the scene, too thin to hide a letter."""
    for _ in range(rng.choice((0, 0, 0, 0, 1, 3))):
        ends = [(rng.randrange(canvas.width), rng.randrange(canvas.height)) for _ in range(2)]
        cv2.line(canvas.image, *ends, any_colour(rng), rng.randint(1, 2), cv2.LINE_AA)
