"""PPOCRLabel's ``Label.txt`` and PaddleOCR's lists: an image path, a tab, and JSON on each line.

PPOCRLabel decodes with OpenCV's ``IMREAD_COLOR``, which applies the EXIF orientation.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from .files import LabelFile
from .records import DONT_CARE, Format, Instance, Label, flatten, instance, transcription

# An editor may have turned the tab into spaces.
_LIST = re.compile(r'\s\[\s*(?:\{|\]$)')


def _word(box: dict[str, Any]) -> Instance:
    text = transcription(box.get('transcription'))
    ignore = text in (DONT_CARE, '*') or bool(box.get('difficult'))
    return instance(flatten(box['points']), text, ignore)


def _label(line: str) -> Label:
    if not (match := _LIST.search(line)):
        raise ValueError('expected an image path, a tab and a JSON list of boxes')
    try:
        boxes = json.loads(line[match.start() + 1 :])
    except json.JSONDecodeError as error:
        column = match.start() + 1 + error.colno
        raise ValueError(f'not valid JSON ({error.msg}, column {column})') from error
    return Label(line[: match.start()].strip(), [_word(box) for box in boxes])


def _read(file: LabelFile) -> Iterator[Label]:
    for number, line in file.lines():
        with file.reading(number):
            label = _label(line)
        yield label


def _recognises(file: LabelFile) -> bool:
    return bool(re.search(r'\.\w+[ \t]+\[\s*(\{\s*"|\]\s*$)', file.head(), re.MULTILINE))


FORMAT = Format('ppocr', ('.txt',), _recognises, _read, names=r'label\.txt', frame='viewer')
