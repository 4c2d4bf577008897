"""MLT 2017 and 2019: ICDAR2015's lines, with the script before the transcription."""

import re

from .files import LabelFile
from .icdar2015 import QUAD, is_dont_care, read_lines, split_line
from .records import Format, Instance, instance

_SCRIPTS = 'Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols'
_LINE = re.compile(rf'{QUAD},\s*(?i:{_SCRIPTS})\s*,\s*\S')


def _parse(line: str) -> Instance:
    coordinates, (script, text) = split_line(line, ('script', 'transcription'))
    return instance(coordinates, text, is_dont_care(text), script=script)


def _recognises(file: LabelFile) -> bool:
    # One line is no proof: an ICDAR2015 transcription may be "Korean,Thai".
    lines = [line for line in file.head().splitlines() if line.strip()]
    return 2 * sum(bool(_LINE.match(line)) for line in lines) >= len(lines) > 0


FORMAT = Format(
    'mlt',
    ('.txt',),
    _recognises,
    lambda file: read_lines(file, _parse),
    names=r'(gt|tr_img)_.*',
    file_per_image=True,
)
