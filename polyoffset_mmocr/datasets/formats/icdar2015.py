"""ICDAR2015 and its relatives: a text file for each image, of lines of coordinates and then text.

ICDAR2015 and SROIE have four points and bare text, which may itself start with numbers and commas.
CVAT writes any number of points, or a box's two corners between spaces, and quotes the text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .files import LabelFile
from .records import Format, Instance, Label, instance, rectangle
from .text_lines import TextLine, dont_care, filled_lines

_QUOTED = re.compile(r'"(.*)"[,;\s]*')
_THOUSANDS = re.compile(r'\d{1,3}(, ?\d{3})+')
_SCORE = re.compile(r'\s*0\.\d+\s*')
_COLUMN = (
    'either a column such as a score, which you must remove, or the start of the text: then pass '
    '--format icdar-quads'
)
_CHOICE = 'Put the text in double quotes, or pass --format icdar-quads or --format icdar-polygons'


def _is_quoted(line: TextLine) -> bool:
    return bool(_QUOTED.fullmatch(line.text(line.count)))


def _is_as_cvat_writes(line: TextLine) -> bool:
    """Tell a line whose numbers are all coordinates: CVAT gives each a decimal point."""
    if line.text(line.count):
        return _is_quoted(line)
    return all('.' in field for field in line.fields[: line.count])


def _continues(values: list[float]) -> bool:
    """Tell whether each point after the fourth lies near those before it."""
    for end in range(8, len(values) - 1, 2):
        axes = values[:end:2], values[1:end:2]
        reach = max(max(axis) - min(axis) for axis in axes)
        for axis, value in zip(axes, values[end : end + 2], strict=True):
            if not min(axis) - reach <= value <= max(axis) + reach:
                return False
    return True


def _every_pair(line: TextLine) -> int:
    return max(line.count // 2 * 2, 6)


def _coordinate_count(line: TextLine) -> int:
    """Return how many of a line's numbers are coordinates, where only one answer is likely."""
    if (count := line.count) == 8:
        return 8
    pairs = _every_pair(line)
    if count == pairs and (_is_as_cvat_writes(line) or (count > 8 and dont_care(line.text(count)))):
        return count
    if count == 4 and (_is_quoted(line) or (line.separator == ' ' and not line.text(4))):
        return 4
    if count > 8 and count % 2 and (_is_quoted(line) or dont_care(line.text(count))):
        raise ValueError(f'{count} numbers come before the text, but a point needs two')
    if count > 8 and line.text(9) and _SCORE.fullmatch(line.fields[8]):
        raise ValueError(f'{line.fields[8].strip()} is {_COLUMN}')
    if count < 10 or any(re.match(r'\s*0\d', field) for field in line.fields[8:10]):
        return 8
    if _continues(line.numbers(pairs)):
        if pairs > 10 and count == pairs:
            return pairs
    elif pairs == 10 or _THOUSANDS.fullmatch(line.text(8)):
        return 8
    raise ValueError(
        f'this is either four points and the text {line.text(8)[:40]!r}, or {pairs // 2} points '
        f'and the text {line.text(pairs)[:40]!r}. {_CHOICE}'
    )


def _word(line: TextLine, count: int, all_quoted: bool) -> Instance:
    if line.count < count:
        found = f'then {line.fields[line.count][:40]!r}' if line.text(line.count) else 'no more'
        raise ValueError(f'expected {count} coordinates, but found {line.count} and {found}')
    text = line.text(count)
    if count == 4:
        left, top, right, bottom = line.numbers(4)
        if right < left or bottom < top:
            raise ValueError('expected left, top, right, bottom; is this x, y, width, height?')
    # Among bare texts, quotes are part of the word, unless a spreadsheet needed them.
    if quoted := _QUOTED.fullmatch(text):
        inner = quoted[1]
        if all_quoted or count != 8 or line.separator in inner or '""' in inner:
            text = inner if '"' in inner.replace('""', '') else inner.replace('""', '"')
    coordinates = line.fields[:count]
    return instance(rectangle(coordinates) if count == 4 else coordinates, text, dont_care(text))


def _has_column(line: TextLine) -> bool:
    return line.count == 9 and bool(line.text(9) or _SCORE.fullmatch(line.fields[8]))


def _read(file: LabelFile, count_of: Callable[[TextLine], int]) -> Iterator[Label]:
    numbered = {number: TextLine.of(line) for number, line in filled_lines(file)}
    lines = numbered.values()
    if count_of is _coordinate_count and len(lines) > 2 and all(map(_has_column, lines)):
        raise file.error(f'the ninth number of every line is {_COLUMN}')
    all_quoted = all(_is_quoted(line) or not line.text(min(line.count, 8)) for line in lines)
    # CVAT shows a photo turned, and the benchmarks do not.
    frame = 'either' if all(map(_is_as_cvat_writes, lines)) else None
    label = Label(file.image_stem, [], frame=frame)
    for number, line in numbered.items():
        with file.reading(number):
            label.instances.append(_word(line, count_of(line), all_quoted))
    yield label


def _recognises(file: LabelFile) -> bool:
    line = TextLine.of(file.first_line())
    is_box = line.count == 4 and line.separator == ' ' and not line.text(4)
    return line.count >= 8 or is_box or (line.count in (4, 6) and _is_as_cvat_writes(line))


FORMAT = Format(
    'icdar2015',
    ('.txt', '.csv'),
    _recognises,
    partial(_read, count_of=_coordinate_count),
    names=r'gt_.*\.txt',
    file_per_image=True,
)
# The two readings of a doubtful line, which only --format chooses.
QUADS = replace(FORMAT, name='icdar-quads', read=partial(_read, count_of=lambda line: 8))
POLYGONS = replace(FORMAT, name='icdar-polygons', read=partial(_read, count_of=_every_pair))
