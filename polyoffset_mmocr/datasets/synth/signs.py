"""Lays out the lines of one sign: a stack, a paragraph, curves, columns or a lone letter."""

import math
from dataclasses import dataclass
from random import Random

from ..augment import log_uniform
from .fonts import FontBook
from .lines import Line, Phrase, arc, set_column, set_line, wave
from .scripts import SCRIPTS
from .shaping import make_up, shape, space_width
from .wording import figure

_CASES = (str.upper,) * 6 + (str.capitalize,) * 3 + (str,)


@dataclass
class Sign:
    """Lines in one plane. ``round`` tells that they circle the origin."""

    lines: list[Line]
    round: bool = False


class _Writer:
    """Makes up phrases in one font, case and spacing."""

    def __init__(self, rng: Random, book: FontBook, name: str, em: float, body: bool = False):
        self.rng = rng
        plain = body or rng.random() < (0.7 if em < 36 else 0.3)
        self.script, self.font = book.pick(rng, name, 'notice' if plain else 'display')
        self.case = rng.choice(_CASES[5:] + (str,) * 3 if body else _CASES)
        self.tracking = 0.0
        if not (self.script.joined or body):
            spread = 0.22 if self.case is str.upper or not self.script.spaced else 0.06
            if rng.random() < spread:
                self.tracking = log_uniform(rng, 0.06, 0.7 if self.script.spaced else 1.5)
            elif rng.random() < 0.2:
                self.tracking = rng.uniform(-0.04, 0.04)
        self.stretch = log_uniform(rng, 0.7, 1.3) if rng.random() < 0.4 else 1
        self.slant = rng.uniform(0.1, 0.3) if rng.random() < 0.05 else 0
        # A gap between words must stay wider than those between letters.
        self.gap = space_width(self.font) * rng.uniform(0.8, 1.4) + max(self.tracking, 0) * 1.2
        if not self.script.spaced:
            self.gap += 0.7 + max(self.tracking, 0)

    def phrase(self, words: int, widest: float, vertical: bool = False) -> Phrase | None:
        """Return up to this many words, stopping at a width in ems unless there is only one."""
        phrase = Phrase(self.script, self.font, [], self.gap, self.stretch, self.slant)
        case = str.upper if vertical else self.case
        for _ in range(words if self.script.spaced else (words + 2) // 3):
            if run := make_up(self.rng, self.script, self.font, case, self.tracking, vertical):
                phrase.runs.append(run)
                if phrase.width > widest:
                    phrase.runs = phrase.runs[:-1] or phrase.runs
                    break
        return phrase if phrase.runs else None


def _phrases(
    rng: Random, book: FontBook, name: str, em: float, count: int, widest: float
) -> list[Phrase]:
    writer, phrases = _Writer(rng, book, name, em), []
    for _ in range(count):
        phrases.append(writer.phrase(rng.choice((1, 1, 1, 2, 2, 2, 3, 4)), widest))
        if rng.random() < 0.45:
            # Signs in another script often repeat themselves in Latin.
            bilingual = 'latin' in book.faces and rng.random() < 0.4
            writer = _Writer(rng, book, 'latin' if bilingual else name, em)
    return [phrase for phrase in phrases if phrase]


def _pile(rng: Random, lines: list[Line], leading: float) -> Sign:
    """Put lines under one another, ``leading`` ems apart, on the left, the middle or the right."""
    y, side = 0.0, rng.choice((0, 0, 0.5, 0.5, 0.5, 0.5, 1))
    for line, following in zip(lines, lines[1:] + lines[-1:], strict=True):
        left, top, right, bottom = line.box
        line.move(-left - side * (right - left), y - top)
        y += bottom - top + leading * min(line.em, following.em) - 1
    return Sign(lines)


def _stack(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    phrases = _phrases(rng, book, name, em, rng.choice((1, 1, 1, 2, 2, 2, 3, 3, 4)), room / em)
    justified = rng.random() < 0.2
    lines: list[Line] = []
    for phrase in phrases:
        size = em * (log_uniform(rng, 0.4, 1.1) if lines and rng.random() < 0.55 else 1)
        if justified:
            size = em * min(max(phrases[0].width / phrase.width, 0.35), 1.8)
        lines.append(set_line(phrase, min(size, room / phrase.width)))
    return _pile(rng, lines, rng.choice((-0.08, 0, 0.1, 0.25, 0.5)) + rng.uniform(0, 0.08))


def _paragraph(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    em = min(em, rng.uniform(12, 34))
    writer, widest = _Writer(rng, book, name, em, body=True), min(room / em, rng.uniform(7, 18))
    phrases = [writer.phrase(6, widest) for _ in range(rng.randint(2, 5))]
    lines = [set_line(phrase, em) for phrase in phrases if phrase]
    return _pile(rng, lines, rng.uniform(-0.05, 0.4))


def _arcs(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    phrases = _phrases(rng, book, name, em, rng.choice((1, 1, 1, 2)), 1.2 * room / em)
    if not phrases:
        return Sign([])
    widest = max(phrase.width for phrase in phrases)
    em = min(em, room / widest)
    turn = log_uniform(rng, 0.5, 1.2 if any(p.script.joined for p in phrases) else 3)
    radius, side, lines = max(widest / turn, 2) * em, rng.choice((1, 1, -1)), []
    for phrase in phrases:
        radius += phrase.height * em / 2
        lines.append(set_line(phrase, em, arc(side * radius)))
        radius += (phrase.height / 2 + rng.uniform(0.15, 0.4)) * em
    if rng.random() < 0.5:
        # A straight line beyond the ends of the arc, as under an arched shop name.
        reach = max(line.box[3] for line in lines) if side > 0 else min(x.box[1] for x in lines)
        for phrase in _phrases(rng, book, name, em, 1, widest):
            size = em * min(rng.uniform(0.5, 1.3), widest / phrase.width)
            lines.append(
                set_line(phrase, size).move(0, reach + side * size * (phrase.height / 2 + 0.1))
            )
    return Sign(lines)


def _badge(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    writer = _Writer(rng, book, name, em)
    rim = [phrase for _ in 'ab' if (phrase := writer.phrase(rng.randint(1, 3), 12))]
    if not rim:
        return Sign([])
    radius = max(max(phrase.width for phrase in rim) / rng.uniform(1.8, 2.7), 2.2)
    em = min(em, 0.35 * room / radius)
    lines = [
        set_line(p, em, arc(side * radius * em)) for p, side in zip(rim, (1, -1), strict=False)
    ]
    hollow = max(radius - max(phrase.height for phrase in rim) / 2 - 0.4, 0.5) * em
    for phrase in _phrases(rng, book, name, em, rng.randint(0, 1), 5):
        lines.append(set_line(phrase, 1.8 * hollow / math.hypot(phrase.width, phrase.height)))
    return Sign(lines, round=True)


def _wave(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    phrases = _phrases(rng, book, name, em, rng.choice((1, 1, 2)), room / em)
    if not phrases:
        return Sign([])
    widest = max(phrase.width for phrase in phrases)
    em = min(em, room / widest)
    swell = rng.uniform(-0.15, 0.3) if len(phrases) == 1 else 0
    phase = rng.choice((0, 0, math.pi, rng.uniform(0, math.tau)))
    bend = wave(max(widest, 4) * em * rng.uniform(1.1, 2.4), rng.uniform(0.2, 0.6), phase, swell)
    y, lines = 0.0, []
    for phrase in phrases:
        lines.append(set_line(phrase, em, bend).move(0, y + phrase.height * em / 2))
        y += (phrase.height + rng.uniform(0.18, 0.4)) * em
    return Sign(lines)


def _columns(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    writer = _Writer(rng, book, name, em)
    if not writer.script.stacks:
        return _stack(rng, book, name, em, room)
    writer.gap = rng.uniform(0.05, 0.25)
    x, lines = 0.0, []
    for _ in range(rng.choice((1, 1, 2) if writer.script.spaced else (1, 1, 2, 3))):
        if phrase := writer.phrase(1, math.inf, vertical=True):
            line = set_column(phrase, min(em, 0.8 * room / len(phrase.runs[0].glyphs)))
            lines.append(line.move(x - line.box[2], 0))
            x = line.box[0] - rng.uniform(0.3, 0.7) * line.em
    return Sign(lines)


def _lone(rng: Random, book: FontBook, name: str, em: float, room: float) -> Sign:
    """One large character, as on a gate, a platform or a shop."""
    script, font = book.pick(rng, name, 'notice')
    letter = figure(rng, 'lone') if script.latin else script.word(rng)[0].upper()
    if not (run := shape(font, letter)):
        return Sign([])
    return Sign([set_line(Phrase(script, font, [run], 0), min(1.5 * em, room / 2))])


def make_sign(rng: Random, book: FontBook, em: float, room: float) -> Sign:
    """Lay out a sign in type of about ``em`` pixels, about ``room`` pixels across at most."""
    name = book.pick_script(rng)
    curved = 1 if em > 24 else 0.25
    odds = {
        _stack: 58,
        _paragraph: 9 if em < 40 else 0,
        _arcs: 22 * curved,
        _badge: 7 * curved,
        _wave: 7 * curved,
        _columns: 18 if name in ('chinese', 'japanese') else 2.5,
        _lone: 0 if SCRIPTS[name].joined else 8 if name == 'chinese' else 2.5,
    }
    return rng.choices(list(odds), list(odds.values()))[0](rng, book, name, em, room)
