"""Finds the glyphs of an icon font that show things, and look like no text."""

import re

import uharfbuzz as hb

ICON_FAMILIES = re.compile(r'icon|awesome|phosphor|symbola', re.I)
_PICTOGRAPHS = (0x2600, 0x2746), (0x1F300, 0x1F6C5)
_PRIVATE_USE = (0xE000, 0xF8FF), (0xF0000, 0xFFFFD)
_LETTERED = re.compile(
    'alpha|numeric|number|letter|format|font|bold|italic|text|currency|language|looks|filter'
    '|exposure|head(er|ing)|parking|usd|dollar|eur|gbp|yen|cny|title|file|logo|brand|keyboard'
    '|zero|one|two|three|four|five|six|seven|eight|nine|[0-9]$'
)
_UNNAMED = re.compile(r'(uni|u|gid)[0-9A-F]+')


def _shows_a_thing(point: int, name: str) -> bool:
    if any(first <= point <= last for first, last in _PRIVATE_USE):
        return not (_UNNAMED.fullmatch(name) or _LETTERED.search(name))
    return any(first <= point <= last for first, last in _PICTOGRAPHS)


def icon_characters(face: hb.Face) -> str:
    """Return the face's icons. Of its own ones, only the names can tell which show letters."""
    font = hb.Font(face)
    names = {x: font.glyph_to_string(font.get_nominal_glyph(x) or 0) for x in face.unicodes}
    return ''.join(chr(point) for point, name in names.items() if _shows_a_thing(point, name))
