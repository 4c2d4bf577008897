"""Makes a small icon font."""

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

# A thing, a lettered icon, one with no name, and a standard symbol with no name.
NAMES = {0xE001: 'sailing-boat', 0xE002: 'letter-a', 0xE003: 'uniE003', 0x2600: 'uni2600'}


def write_icon_font(path):
    """Each of its glyphs is a square."""
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    for point in ((100, 800), (900, 800), (900, 0)):
        pen.lineTo(point)
    pen.closePath()
    names, builder = ['.notdef', *NAMES.values()], FontBuilder(1000)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(NAMES)
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable(dict(familyName='Harbour Icons', styleName='Regular'))
    builder.setupPost()
    builder.save(path)
    return path
