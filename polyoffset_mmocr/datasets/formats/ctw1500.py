"""CTW1500: XML for training, and text files of ``x1,y1,...,x14,y14,####text`` for testing.

The result equals that of MMOCR's parser on clean files. That parser is not called, because it cuts
a transcription at its first comma, trains on ``###`` in the XML, and fails on a byte-order mark.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from .files import LabelFile
from .icdar2015 import NUMBER, read_lines
from .records import DONT_CARE, Format, Instance, Label, instance

_MARK = '####'


def _word(coordinates: str, text: str) -> Instance:
    values = coordinates.strip().removesuffix(',').split(',')
    if len(values) != 28:
        raise ValueError(f'expected the 28 coordinates of 14 points, found {len(values)}')
    return instance(values, text.strip(), text.strip() == DONT_CARE)


def _parse(line: str) -> Instance:
    coordinates, mark, text = line.partition(_MARK)
    if not mark:
        raise ValueError(f'expected {_MARK} between the coordinates and the transcription')
    return _word(coordinates, text)


def _read_xml(file: LabelFile) -> Iterator[Label]:
    try:
        root = ElementTree.fromstring(file.text().lstrip())
    except ElementTree.ParseError as error:
        raise file.error(f'not valid XML ({error})') from error
    if root.find('image') is None:
        raise file.error('has no <image> element')
    instances = []
    for number, box in enumerate(root.iter('box'), 1):
        with file.reading(f'box {number}'):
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
    return bool(re.match(rf'(?:{NUMBER},){{28}}\s*{_MARK}', file.head()))


FORMAT = Format(
    'ctw1500', ('.txt', '.xml'), _recognises, _read, names=r'\d+\.\w+', file_per_image=True
)
