"""Tables of words, figures and lone characters: ruled, striped or plain."""

from .chance import any_colour, mix
from .shaping import Box
from .sheets import TextSheet
from .typeset import Typeface
from .wording import HEADS, figure

# What a column holds: its odds, and its least width in ems.
_COLUMNS = dict(
    lone=(5, 1.7),
    count=(2, 2.8),
    amount=(4, 5.5),
    money=(1, 6.5),
    measure=(2, 4.5),
    date=(0.7, 7.5),
    time=(0.4, 5.8),
    code=(0.6, 8),
    words=(1.5, 7.5),
)


def _plan_columns(sheet: TextSheet, width: float, em: float) -> list[tuple[str, float]]:
    """Return what each column holds, and widths that add up to the table's."""
    rng, odds = sheet.rng, [chance for chance, _ in _COLUMNS.values()]
    kinds = rng.choices(list(_COLUMNS), odds, k=rng.randint(3, 14))
    if rng.random() < 0.35:
        kinds = kinds[:1] * len(kinds)
    kinds = rng.choice((['words'], ['words'], ['number', 'words'], [])) + kinds
    air, columns = rng.uniform(0, 3), []
    for kind in kinds:
        columns.append((kind, (_COLUMNS.get(kind, _COLUMNS['count'])[1] + air) * em))
    while len(columns) > 1 and sum(least for _, least in columns) > width:
        columns.pop()
    scale = width / sum(least for _, least in columns)
    return [(kind, least * scale) for kind, least in columns]


def draw_table(sheet: TextSheet, box: Box, head: Typeface, body: Typeface, most_rows: int) -> float:
    """Draw a table from the top of the box, and return where it ends."""
    rng, em, (left, top, right, end) = sheet.rng, max(head.em, body.em), box
    pitch = (rng.uniform(1.2, 2.4) + 0.4 * body.script.joined) * em
    rows = min(rng.randint(3, most_rows), int((end - top) / pitch))
    if rows < 1:
        return top
    bottom, style = top + rows * pitch, rng.choice(('grid', 'grid', 'rows', 'stripes', '', ''))
    rule, stroke = mix(sheet.ink, sheet.paper, rng.uniform(0, 0.75)), rng.choice((1, 1, 1, 2))
    shade, heading = mix(sheet.paper, any_colour(rng), rng.uniform(0.08, 0.25)), sheet.ink
    for row in range(rows + 1):
        y = top + row * pitch
        if style == 'stripes' and row % 2 == 0 and row < rows:
            sheet.panel((left, y, right, y + pitch), shade)
        elif style in ('grid', 'rows') or (row == 1 and rng.random() < 0.5):
            sheet.panel((left, y, right, y), rule, stroke)
    if style and rng.random() < 0.25:
        sheet.panel((left, top, right, top + pitch), sheet.ink)
        heading = sheet.paper

    blank, pad = rng.choice((0, 0, 0.15, 0.5)), rng.uniform(0.3, 0.6) * em
    for kind, width in _plan_columns(sheet, right - left, em):
        if style == 'grid':
            sheet.panel((left, top, left + width, bottom), rule, stroke)
        span, baseline = (left + pad, left + width - pad), top + pitch / 2 + 0.35 * em
        align = rng.choice((0, 0, 0, 0.5) if kind == 'words' else (0, 0.5, 0.5, 1, 1))
        sheet.put(head, head.words(2, HEADS), span, baseline, align, heading)
        for row in range(1, rows):
            if kind == 'number':
                text = str(row)
            elif kind == 'words':
                text = body.words(3)
            else:
                text = figure(rng, kind) if rng.random() >= blank else ''
            sheet.put(body, text, span, baseline + row * pitch, align)
        left += width
    return bottom
