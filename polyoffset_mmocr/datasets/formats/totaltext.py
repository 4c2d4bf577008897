"""Total-Text: a ``poly_gt_<image>.txt`` of printed NumPy arrays, or the same table as ``.mat``.

MMOCR's parser is not used: it passes transcriptions to ``eval`` and drops the orientation.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .files import LabelFile
from .matlab import load_variables
from .records import Format, Instance, Label, flatten, instance, marked

_START = re.compile(r'x\s*:')
_ENTRY = re.compile(
    r'x\s*:\s*\[\[([^\]]*)\]\]\s*,\s*y\s*:\s*\[\[([^\]]*)\]\]\s*,'
    r'\s*ornt\s*:\s*\[([^\]]*)\]\s*,\s*transcriptions\s*:\s*\[(.*)\]'
)
_QUOTED = re.compile(r"""u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def _word(xs: Sequence[Any], ys: Sequence[Any], tag: str, text: str) -> Instance:
    if len(xs) != len(ys):
        raise ValueError(f'{len(xs)} x coordinates but {len(ys)} y coordinates')
    text = text or '#'
    # IoU scoring goes by the transcription and DetEval by the tag; they differ on a few words.
    polygon = flatten(zip(xs, ys, strict=True))
    return instance(polygon, text, marked([text], ['#']), orientation_tag=tag)


def _unquote(field: str) -> str:
    if not (field := field.strip()):
        return ''
    if not _QUOTED.fullmatch(field):
        raise ValueError(f'expected one quoted string, found {field[:40]}')
    try:
        return ast.literal_eval(field)
    except SyntaxError as error:
        raise ValueError(f'{field[:40]} has a broken escape sequence') from error


def _read_text(file: LabelFile) -> Iterator[Label]:
    entries: list[tuple[int, list[str]]] = []
    for number, line in file.lines():
        if _START.match(line) or not entries:
            entries.append((number, []))
        entries[-1][1].append(line)  # Long entries wrap.
    instances = []
    for number, lines in entries:
        with file.reading(number):
            if not (match := _ENTRY.fullmatch(' '.join(lines))):
                raise ValueError(
                    "expected x: [[...]], y: [[...]], ornt: [u'...'], transcriptions: [u'...']"
                )
            xs, ys = (field.replace(',', ' ').split() for field in match.group(1, 2))
            instances.append(_word(xs, ys, _unquote(match[3]), _unquote(match[4])))
    yield Label(file.image_stem, instances)


def _read_mat(file: LabelFile) -> Iterator[Label]:
    # The first release of the training labels calls the table `gt`.
    tables = list(load_variables(file, ['polygt', 'gt']).values())
    if not tables:
        raise file.error('has no variable named polygt')
    instances = []
    for number, row in enumerate(tables[0], 1):
        with file.reading(f'row {number}'):
            _, xs, _, ys, text, tag = (cell.ravel().tolist() for cell in row)
            instances.append(_word(xs, ys, ''.join(tag), ''.join(text)))
    yield Label(file.image_stem, instances)


TEXT_FORMAT = Format(
    'totaltext',
    ('.txt',),
    lambda file: bool(_START.match(file.head())),
    _read_text,
    names=r'poly_gt_.*',
    file_per_image=True,
)
MAT_FORMAT = Format(
    'totaltext-mat',
    ('.mat',),
    lambda file: file.image_stem != file.path.stem,
    _read_mat,
    file_per_image=True,
    gives_way_to=('totaltext',),
)
