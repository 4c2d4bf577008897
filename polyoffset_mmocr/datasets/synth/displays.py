"""Meters, clocks and boards: LCD and LED windows of seven-segment or dot-matrix type."""

from random import Random

import cv2
import numpy as np

from .chance import Colour, any_colour, contrasting, gradient, mix
from .dots import bitmap, dotted
from .fonts import FontBook
from .labels import WordLabel, outline
from .lettering import soften
from .scripts import spell
from .segments import set_reading
from .sheets import BLACK, WHITE, TextSheet
from .typeset import Typeface
from .wording import UNITS_SHOWN, figure

_READINGS = """
    ^#.# ^##.# ^###.# #.## ^#.## ^##.## #.### 0.00 0####.# 00###.## ###### ^### ^## ^# ^# # -^.#
    -^#.# 1#:## 0#:## ^:## 1#:##:## 1^.1 ^1#.#
""".split()  # noqa: SIM905
_CRYSTALS = ((160, 182, 170), (195, 205, 198), (130, 150, 140), (240, 200, 130), (70, 170, 240))
_DIODES = ((40, 40, 255), (60, 60, 255), (70, 255, 80), (30, 180, 255), (255, 190, 90), WHITE)

_Lights = tuple[np.ndarray, np.ndarray, list[WordLabel]]  # what is lit, what could be, and labels


def _segment_lights(rng: Random, em: float) -> _Lights:
    text = ' ' * rng.choice((0, 0, 0, 1, 2)) + spell(rng, rng.choice(_READINGS))
    reading = set_reading(rng, text, 0.72 * em)
    return reading.lit, reading.ghost, [reading.label]


def _dot_lights(rng: Random, book: FontBook, em: float) -> _Lights:
    """Write a few lines in tiny type, and show each of its pixels as a dot."""
    name = book.pick_script(rng)
    cells = rng.randint(10, 14) if name == 'latin' else 17
    face = Typeface(rng, book, name, cells, rng.choice(('mono', 'notice')), tracking=0.08)
    rows, pitch = rng.randint(1, 3), max(2, round(em / cells))
    leading = 1.3 + 0.4 * face.script.joined
    grid = TextSheet(rng, (cells * 14, int(cells * (leading * rows + 0.4))), cells, (BLACK, WHITE))
    for row in range(rows):
        text = f'{face.words(2)} ' + figure(rng, 'time', 'count', 'amount') * face.script.latin
        grid.put(face, text, (3, cells * 14 - 3), cells * (leading * row + 1.1))
    lit, labels = bitmap(cv2.extractChannel(grid.pixels, 0)), []
    lit = lit[:, : sum(cv2.boundingRect(lit)[::2]) + 3]
    for label in grid.labels:
        # The margin is measured anew, since its one pixel has become a whole dot.
        left, top, right, bottom = np.add(label.instance()['bbox'], (1, 1, 0, 0)).astype(int)
        left, top = max(left, 0), max(top, 0)
        x, y, columns, lines = cv2.boundingRect(lit[top:bottom, left:right])
        ink = (np.array([x, y, x + columns, y + lines]) + (left, top) * 2) * pitch
        polygon = outline(tuple(ink), cells * pitch)
        labels.append(WordLabel(polygon, label.text, label.em * pitch, label.ignore or not lines))
    fullness = rng.uniform(0.8, 1.2)
    return dotted(lit, pitch, fullness), dotted(lit | 255, pitch, fullness), labels


def _window_colours(rng: Random) -> tuple[Colour, Colour, bool]:
    """Return the colours of the glass and of the figures, and whether the figures shine."""
    if rng.random() < 0.5:
        glass = mix(rng.choice(_CRYSTALS), any_colour(rng), rng.uniform(0, 0.15))
        return glass, mix((20, 22, 20), glass, rng.uniform(0, 0.3)), False
    diode = rng.choice(_DIODES)
    glass = mix((12, 12, 12), rng.choice((diode, (200, 60, 20))), rng.uniform(0, 0.2))
    return glass, mix(diode, WHITE, rng.uniform(0, 0.35)), True


def make_display(rng: Random, book: FontBook, em: float) -> TextSheet:
    """Return a casing round a window of one to three readings, at times with printed captions."""
    if em > 22 and rng.random() < 0.28:
        rows = [_dot_lights(rng, book, em)]
    else:
        scales = [1] + [rng.choice((1, 0.6))] * rng.choice((0, 0, 0, 1, 2))
        rows = [_segment_lights(rng, max(em * scale, 16)) for scale in scales]
    small = max(em * rng.uniform(0.15, 0.3), 11)
    captioned = 'latin' in book.faces and rng.random() < 0.6
    pad, aside = (
        int(em * rng.uniform(0.02, 0.3)),
        int(3.5 * small) * (captioned and rng.random() < 0.6),
    )
    rim = int(2.2 * small if captioned else em * rng.uniform(0, 0.3))
    width = max(lit.shape[1] for lit, _, _ in rows) + 2 * pad + aside
    height = sum(lit.shape[0] + pad for lit, _, _ in rows) + pad

    casing = any_colour(rng)
    size = width + 2 * rim, height + 2 * rim
    sheet = TextSheet(rng, size, em, (casing, contrasting(rng, casing, 100)))
    glass, figures, shining = _window_colours(rng)
    sheen = [mix(glass, rng.choice((WHITE, BLACK)), rng.uniform(0, 0.18)) for _ in range(3)]
    sheet.pixels[rim : rim + height, rim : rim + width] = gradient(rng, sheen, width, height)
    sheet.panel((rim, rim, rim + width, rim + height), mix(casing, BLACK, 0.6), 1 + pad // 4)
    face = Typeface(rng, book, 'latin', small, 'notice') if captioned else None
    ghosting, y, end = rng.choice((0, rng.uniform(0.04, 0.17))), rim + pad, rim + width - pad
    for lit, ghost, labels in rows:
        x = end - aside - lit.shape[1]
        sheet.mark(cv2.convertScaleAbs(ghost, alpha=ghosting), x, y, figures)
        if shining:
            sheet.mark(
                cv2.convertScaleAbs(soften(lit, em * rng.uniform(0, 0.08)), alpha=0.7),
                x,
                y,
                figures,
            )
        sheet.mark(lit, x, y, figures)
        for label in labels:
            label.polygon += (x, y)
        sheet.labels += labels
        y += lit.shape[0] + pad
        if face and aside:
            span = end - aside + 0.2 * small, end
            sheet.put(face, face.words(1, UNITS_SHOWN), span, y - pad - 0.1 * em - 2, 0, figures)
    if face:
        for baseline in rng.sample((1.3 * small, size[1] - 0.6 * small), rng.randint(1, 2)):
            sheet.put(face, face.words(3, UNITS_SHOWN), (rim, rim + width), baseline, rng.random())
    return sheet
