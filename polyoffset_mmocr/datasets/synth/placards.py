"""Placards that set pictograms and codes beside words and large lone characters."""

from random import Random

from .chance import any_colour, contrasting, luma
from .fonts import FontBook
from .pictograms import pictogram
from .sheets import TextSheet, stationery
from .typeset import Typeface

_RED = (35, 30, 205)
_GATES = '0112345678911IILJ'  # with more of the thin ones, which are the hardest to tell from a bar


def make_placard(rng: Random, book: FontBook, em: float) -> TextSheet:
    """Return a row of square pictures, each ``em`` pixels a side, at times over captions."""
    paper = any_colour(rng)
    colours = stationery(rng) if rng.random() < 0.5 else (paper, contrasting(rng, paper, 100))
    side, pad, count = int(em), int(em * rng.uniform(0.08, 0.3)) + 3, rng.choice((1, 1, 1, 2, 3))
    small, lines = max(em * rng.uniform(0.13, 0.25), 11), rng.choice((0, 1, 1, 2))
    size = count * (side + pad) + pad, int(side + 2 * pad + lines * 1.4 * small)
    sheet = TextSheet(rng, size, small, colours)
    if rng.random() < 0.4:
        sheet.panel((1, 1, size[0] - 2, size[1] - 2), sheet.ink, 1 + pad // 6)
    name = 'chinese' if 'chinese' in book.faces and rng.random() < 0.35 else book.pick_script(rng)
    caption = Typeface(rng, book, name, small, 'notice')
    # Two characters side by side would make a word.
    lettered = rng.randrange(count) if caption.script.stacks and rng.random() < 0.5 else None
    for slot in range(count):
        x = pad + slot * (side + pad)
        if slot == lettered:
            face = Typeface(rng, book, name, 0.9 * em, 'notice')
            letter = face.word().strip('(')[:1].upper()
            if face.script.latin and rng.random() < 0.3:
                letter = rng.choice(_GATES)
            sheet.put(face, letter * letter.isalnum(), (x, x + side), pad + 0.8 * side, 0.5)
        elif rng.random() < 0.2:
            sheet.code(caption, (x, pad, x + side, pad + side))
        else:
            figure, frame = pictogram(rng, side, book.icons)
            sheet.mark(figure, x, pad)
            red = luma(sheet.paper) > 150 and rng.random() < 0.6
            sheet.mark(frame, x, pad, _RED if red else None)
    for line in range(lines):
        baseline = side + 1.3 * pad + (1.4 * line + 1) * small
        sheet.put(caption, caption.words(2 * count), (pad / 2, size[0] - pad / 2), baseline, 0.5)
    return sheet
