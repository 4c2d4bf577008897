"""ICDAR2015: a ``gt_<image>.txt`` of lines ``x1,y1,...,x4,y4,transcription``."""

import re
from collections.abc import Callable, Iterator

from .files import LabelFile
from .records import DONT_CARE, Format, Instance, Label, instance

NUMBER = r'[ \t]*[-+]?[\d.]+(?:[eE][-+]?\d+)?[ \t]*'
QUAD = rf'{NUMBER}(?:,{NUMBER}){{7}}'
_MORE_POINTS = re.compile(rf'(?:{NUMBER},){{4}}')
_THOUSANDS = re.compile(r'\d{1,3}(, ?\d{3})+')


def split_line(line: str, fields: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return eight coordinates and the named fields after them. The last may hold commas."""
    parts = line.split(',', 7 + len(fields))
    if len(parts) < 8 + len(fields):
        raise ValueError(
            f'expected x1,y1,x2,y2,x3,y3,x4,y4,{",".join(fields)} '
            f'but found {len(parts)} comma-separated fields in {line[:80]!r}'
        )
    return parts[:8], [part.strip() for part in parts[8:]]


def is_dont_care(text: str) -> bool:
    """Tell ``###``, also with the quotes and empty columns that a spreadsheet adds."""
    return text.strip('", ') == DONT_CARE


def read_lines(file: LabelFile, parse: Callable[[str], Instance]) -> Iterator[Label]:
    """Read a file that is named after its image and has one word on each line."""
    instances = []
    for number, line in file.lines():
        with file.reading(number):
            instances.append(parse(line))
    yield Label(file.image_stem, instances)


def _parse(line: str) -> Instance:
    coordinates, (text,) = split_line(line, ('transcription',))
    if _MORE_POINTS.match(text) and not _THOUSANDS.fullmatch(text):
        raise ValueError(f'this format has four points, but more numbers follow: {text[:40]!r}')
    return instance(coordinates, text, is_dont_care(text))


FORMAT = Format(
    'icdar2015',
    ('.txt',),
    lambda file: bool(re.match(QUAD, file.head())),
    lambda file: read_lines(file, _parse),
    names=r'gt_.*',
    file_per_image=True,
)
