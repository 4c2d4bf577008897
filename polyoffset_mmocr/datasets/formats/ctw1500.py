"""CTW1500: XML for training, and text files of ``x1,y1,...,x14,y14,####text`` for testing.

Its first release has no text: a line is a box's two corners, then 14 offsets from the first.

The result equals that of MMOCR's parser on clean files. That parser is not called, because it cuts
a transcription at its first comma, trains on ``###`` in the XML, and fails on a byte-order mark.
"""

import re
from collections.abc import Iterator

from .files import LabelFile
from .records import Format, Instance, Label, instance, marked
from .text_lines import NUMBER, TextLine, read_lines

_MARK = '####'


def _word(coordinates: str, text: str) -> Instance:
    values = coordinates.strip().removesuffix(',').split(',')
    if len(values) != 28:
        raise ValueError(f'expected the 28 coordinates of 14 points, found {len(values)}')
    return instance(values, text.strip(), marked([text.strip()]))


def _box_and_offsets(text: str) -> list[float]:
    line = TextLine.of(text)
    return line.numbers(32) if line.count == 32 and not line.text(32).strip(',') else []


def _parse(line: str) -> Instance:
    if values := _box_and_offsets(line):
        return instance([values[i % 2] + value for i, value in enumerate(values[4:])], '', '')
    coordinates, mark, text = line.partition(_MARK)
    if not mark:
        raise ValueError(f'expected 32 numbers, or {_MARK} between 28 and the transcription')
    return _word(coordinates, text)


def _has_offsets(line: str) -> bool:
    """Tell a box with offsets, which stay near it, from a polygon of 16 points."""
    try:
        values = _box_and_offsets(line)
    except ValueError:  # Reading the file will name the number that is too large.
        return False
    if not values:
        return False
    left, top, right, bottom, *offsets = values
    return max(offsets[::2]) <= 2 * (right - left) and max(offsets[1::2]) <= 2 * (bottom - top)


def _read_xml(file: LabelFile) -> Iterator[Label]:
    root = file.xml()
    if root.find('image') is None:
        raise file.error('has no <image> element')
    instances = []
    for position, box in enumerate(root.iter('box'), 1):
        with file.reading(f'box {position}'):
            instances.append(_word(box.findtext('segs', ''), box.findtext('label', '')))
    yield Label(file.image_stem, instances)


def _read(file: LabelFile) -> Iterator[Label]:
    for label in _read_xml(file) if file.suffix == '.xml' else read_lines(file, _parse):
        # The labels of 1001.jpg are in 0001001.txt.
        label.image = re.sub(r'^000(?=\d{4}$)', '', label.image)
        yield label


def _recognises(file: LabelFile) -> bool:
    if file.suffix == '.xml':
        return '<segs>' in file.head()
    line = file.first_line()
    return bool(re.match(rf'(?:{NUMBER},){{28}}\s*{_MARK}', line)) or _has_offsets(line)


FORMAT = Format(
    'ctw1500', ('.txt', '.xml'), _recognises, _read, names=r'\d+\.\w+', file_per_image=True
)
