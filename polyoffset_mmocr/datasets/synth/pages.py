"""Document pages and screenshots."""

from random import Random

from ..augment import log_uniform
from .backdrops import backdrop
from .chance import any_colour, contrasting
from .fonts import FontBook, Use
from .pictograms import emblem
from .shaping import Box
from .sheets import TextSheet, stationery
from .tables import draw_table
from .typeset import Typeface
from .wording import figure

# The odds of each part on each kind of page.
_PARTS = dict(
    document=dict(
        paragraph=10, heading=2.5, table=1.5, picture=0.7, list=0.7, numbered=1.5, contents=0.6
    ),
    screenshot=dict(paragraph=3, heading=2, table=1, picture=1, buttons=3, list=4, numbered=0.7),
    table=dict(table=10, heading=1.5, numbered=1, contents=0.5),
    cjk=dict(paragraph=4, heading=3, upright=5, table=0.7, picture=0.3),
)


class Page(TextSheet):
    """Columns of paragraphs, headings, tables and pictures, or on a screen, bars and lists too."""

    def __init__(self, rng: Random, book: FontBook, size: tuple[int, int], kind: str):
        (width, height), screen = size, kind == 'screenshot'
        name = book.pick_script(rng, latin=0.6 * (kind == 'table'))
        if kind == 'cjk':
            name = rng.choice(
                [n for n in ('chinese',) * 3 + ('japanese',) if n in book.faces] or [name]
            )
        em = log_uniform(rng, *dict(cjk=(14, 40), table=(10.5, 32)).get(kind, (10.5, 26)))
        em = min(em, min(size) / 8)
        super().__init__(rng, size, em, stationery(rng, rng.random() < (0.35 if screen else 0.04)))
        uses: list[Use] = ['body', 'mono', 'hand']
        use = rng.choices(uses, (8, 1.5, 0.5 * (em > 15 and not screen)))[0]
        self.body = Typeface(rng, book, name, em, use)
        script, spread = self.body.script, None
        if rng.random() < (0.12 if script.spaced else 0.6):
            spread = log_uniform(rng, 0.15, 0.6 if script.spaced else 2)
        self.title = Typeface(rng, book, name, em * rng.uniform(1.1, 2.2), 'notice', spread)
        self.leading = rng.uniform(1.02 if script.latin and use != 'hand' else 1.15, 1.65)
        self.icons = book.icons
        self.most_rows = 24 if kind == 'table' else 7

        odds = dict(_PARTS[kind])
        if script.spaced or not script.stacks:
            odds.pop('upright', None)
        margin = rng.uniform(0.6, 2.5) * em
        top = self._buttons((0, 0, width, height)) + em if screen else margin
        count = rng.randint(1, 1 if kind == 'table' else max(1, min(3, int(width / em / 14))))
        pitch = (width - margin) / count
        for column in range(count):
            left, y = margin + column * pitch, top
            while y < height - 3 * em:
                box = left, y, left + pitch - max(margin, 1.5 * em), height - em
                part = rng.choices(list(odds), list(odds.values()))[0]
                y = getattr(self, f'_{part}')(box) + rng.uniform(0.5, 1.3) * em

    def _lines(self, box: Box, most: int) -> list[float]:
        """Return the baselines of a few lines from the top of the box."""
        pitch = (self.leading + 0.3 * self.body.script.joined) * self.em
        count = max(1, min(self.rng.randint(3, most), int((box[3] - box[1]) / pitch)))
        return [box[1] + 0.82 * self.em + row * pitch for row in range(count)]

    def _paragraph(self, box: Box) -> float:
        bottom = min(box[3], box[1] + self.rng.randint(2, 10) * self.leading * self.em)
        self.labels += self.body.write(self.pixels, (*box[:3], bottom), self.ink, self.leading)
        return bottom

    def _heading(self, box: Box) -> float:
        rng, bottom = self.rng, box[1] + 1.1 * self.title.em + 1
        colour = rng.choice((self.ink, contrasting(rng, self.paper, 100)))
        text, baseline = self.title.words(5), box[1] + 0.82 * self.title.em
        self.put(self.title, text, (box[0], box[2]), baseline, rng.choice((0, 0.5)), colour)
        if rng.random() < 0.3:
            self.panel((box[0], bottom + 2, box[2], bottom + 2), colour)
        return bottom

    def _numbered(self, box: Box) -> float:
        """Lines after their numbers or letters, as in a listing, a contract or a quiz."""
        rng, (left, _, right, _) = self.rng, box
        first, form = rng.choice((1, 1, 1, 5, 20)), rng.choice(('{}', '{}', '{}', '{}.', '({})'))
        lettered, indent = rng.random() < 0.2, rng.uniform(3.2, 5) * self.em
        baselines = self._lines(box, 14)
        for row, y in enumerate(baselines):
            number = form.format(chr(ord('a') + row) if lettered else first + row)
            self.put(self.body, number, (left, left + 2.5 * self.em), y, 1)
            line = left + indent, y - 0.82 * self.em, right, y + 0.18 * self.em + 2
            self.labels += self.body.write(self.pixels, line, self.ink, words=rng.randint(1, 14))
        return baselines[-1] + 0.3 * self.em

    def _contents(self, box: Box) -> float:
        """Entries that dots lead to their pages or prices."""
        left, _, right, _ = box
        kind, baselines = self.rng.choice(('count', 'amount')), self._lines(box, 8)
        for y in baselines:
            start, _ = self.put(self.body, figure(self.rng, kind), (left, right), y, 1)
            _, end = self.put(self.body, self.body.words(4), (left, start - 2 * self.em), y)
            self.rule((end + 0.3 * self.em, start - 0.3 * self.em), y - 1, 0.08)
        return baselines[-1] + 0.3 * self.em

    def _upright(self, box: Box) -> float:
        """Columns of upright characters from right to left, at times after a heading."""
        rng, (left, top, x, end) = self.rng, box
        bottom, leading = min(end, top + rng.uniform(6, 28) * self.em), rng.uniform(1.3, 2.1)
        ruled, face = rng.random() < 0.25, rng.choice((self.title, self.body))
        while x - leading * face.em >= left:
            pitch, reach = leading * face.em, rng.choice((1, 1, rng.uniform(0.2, 1)))
            span = top, top + reach * (bottom - top)
            self.labels += face.column(self.pixels, x - pitch / 2, span, self.ink)
            if ruled:
                self.panel((x, top, x, bottom), self.ink)
            x, face = x - pitch, self.body
        return bottom + self.em

    def _table(self, box: Box) -> float:
        return draw_table(self, box, self.body, self.body, self.most_rows)

    def _picture(self, box: Box) -> float:
        left, top, right = map(int, box[:3])
        bottom = int(min(box[3], top + self.rng.uniform(3, 9) * self.em))
        if self.rng.random() < 0.35:
            return self.code(self.body, (left, top, right, bottom))
        self.pixels[top:bottom, left:right, :3] = backdrop(self.rng, right - left, bottom - top)
        return bottom

    def _buttons(self, box: Box) -> float:
        x, top, right, _ = box
        pad, colour = self.rng.uniform(0.4, 0.9) * self.em, any_colour(self.rng)
        bottom, ink = top + self.em + 2 * pad, contrasting(self.rng, colour, 100)
        gap = self.rng.choice((0, self.em / 2))
        while (end := x + self.rng.uniform(6, 10) * self.em) < right:
            self.panel((x, top, end, bottom), colour)
            face = x + pad, top + pad, end - pad, bottom - pad + 2
            self.labels += self.body.write(self.pixels, face, ink, words=self.rng.randint(1, 2))
            x = end + gap
        return bottom

    def _list(self, box: Box) -> float:
        left, y, right, end = box
        side, colour = int(self.em * 1.1), contrasting(self.rng, self.paper)
        ink, pitch = self.rng.choice((self.ink, colour)), self.rng.uniform(1.5, 2.3) * self.em
        for _ in range(min(self.rng.randint(2, 6), int((end - y) / pitch))):
            self.mark(emblem(self.rng, side, self.icons), left, y, colour)
            row = left + 1.7 * self.em, y, right, y + self.em + 2
            self.labels += self.body.write(self.pixels, row, ink, words=self.rng.randint(1, 6))
            y += pitch
        return y
