"""ICDAR2015: a ``gt_<image>.txt`` of lines ``x1,y1,...,x4,y4,transcription``."""

import re
from collections.abc import Callable, Iterator

from .files import LabelFile
from .records import DONT_CARE, Format, Instance, Label, instance

NUMBER = r'\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*'
QUAD = rf'{NUMBER}(?:,{NUMBER}){{7}}'


def split_line(line: str, fields: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return eight coordinates and the named fields after them. The last may hold commas."""
    parts = line.split(',', 7 + len(fields))
    if len(parts) < 8 + len(fields):
        raise ValueError(
            f'expected x1,y1,x2,y2,x3,y3,x4,y4,{",".join(fields)} '
            f'but found {len(parts)} comma-separated fields in {line[:80]!r}'
        )
    return parts[:8], [part.strip() for part in parts[8:]]


def read_lines(file: LabelFile, parse: Callable[[str], Instance]) -> Iterator[Label]:
    """Read a file that is named after its image and has one word on each line."""
    instances = []
    for number, line in file.lines():
        with file.reading(number):
            instances.append(parse(line))
    yield Label(file.image_stem, instances)


def _parse(line: str) -> Instance:
    coordinates, (text,) = split_line(line, ('transcription',))
    return instance(coordinates, text, text == DONT_CARE)


def _recognises(file: LabelFile) -> bool:
    return file.path.name.lower().startswith('gt_') or bool(re.match(QUAD + ',', file.head()))


FORMAT = Format(
    'icdar2015',
    ('.txt',),
    _recognises,
    lambda file: read_lines(file, _parse),
    file_per_image=True,
    benchmark=True,
)
