"""YOLO, as Roboflow and others export it: a class, then a centre and a size or else points.

Coordinates are shares of the image. Its trainers decode with OpenCV, which turns a photo.
"""

import re

from .files import LabelFile
from .records import Format, Instance, instance, number, rectangle
from .text_lines import read_lines

_REACH = 1.5  # The corner of a tilted box may lie outside the image.


def _parse(line: str) -> Instance:
    values = [number(value) for value in line.split()[1:]]
    if len(values) % 2:
        raise ValueError("a number is left over; a score means that these are a model's results")
    if len(values) < 4 or max(values) > _REACH:
        raise ValueError('expected a class, and then four or more shares of the image from 0 to 1')
    if len(values) == 4:
        x, y, width, height = values
        values = rectangle([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
    return instance(values, '', '', units=(1, 1))


def _recognises(file: LabelFile) -> bool:
    share = r'[ \t]+-?([01](\.\d*)?|\d(\.\d+)?e-\d+)(?=\s|$)'
    line = file.first_line()
    return '.' in line and bool(re.match(rf'\d+({share}){{4}}', line))


FORMAT = Format(
    'yolo',
    ('.txt',),
    _recognises,
    lambda file: read_lines(file, _parse),
    frame='viewer',
    file_per_image=True,
    # It has no text, so beside these it is a poorer copy of them.
    gives_way_to=('labelme', 'coco', 'cvat', 'label-studio', 'ppocr'),
)
