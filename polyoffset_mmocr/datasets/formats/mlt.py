"""MLT 2017 and 2019: ICDAR2015's lines, with the script before the transcription."""

import re

from .files import LabelFile
from .records import Format, Instance, instance
from .text_lines import NUMBER, dont_care, read_lines

_SCRIPTS = 'Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols'
_LINE = re.compile(rf'(?:{NUMBER},){{8}}\s*(?i:{_SCRIPTS})\s*,\s*\S')


def _parse(line: str) -> Instance:
    fields = [field.strip() for field in line.split(',', 9)]
    if len(fields) < 10 or re.fullmatch(NUMBER, fields[8]):
        raise ValueError(f'expected x1,y1,x2,y2,x3,y3,x4,y4,script,text but found {line[:80]!r}')
    return instance(fields[:8], fields[9], dont_care(fields[9]), script=fields[8])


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
