"""PPOCRLabel's ``Label.txt`` and PaddleOCR's lists: an image path, a tab, and JSON on each line.

PPOCRLabel decodes with OpenCV's ``IMREAD_COLOR``, which applies the EXIF orientation. Its flag
``difficult`` only withholds a crop from the recognition set: PaddleOCR's detectors train on it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from .files import LabelFile
from .records import DONT_CARE, Format, Instance, Label, flatten, instance, marked, transcription

# An editor may have turned the tab into spaces.
_LIST = re.compile(r'\s\[\s*(?:\{|\[\s*\[|\]$)')


def image_and_boxes(line: str) -> tuple[str, list[Any]]:
    """Return the two halves of a line of labels or of results."""
    if not (match := _LIST.search(line)):
        raise ValueError('expected an image path, a tab and a JSON list of boxes')
    try:
        return line[: match.start()].strip(), json.loads(line[match.start() + 1 :])
    except json.JSONDecodeError as error:
        column = match.start() + 1 + error.colno
        raise ValueError(f'not valid JSON ({error.msg}, column {column})') from error


def is_paddle_list(file: LabelFile) -> bool:
    return bool(re.search(r'\.\w+[ \t]+\[\s*(\{\s*"|\[\s*\[|\]\s*$)', file.head(), re.MULTILINE))


def is_label_txt(file: LabelFile) -> bool:
    return file.path.name.lower() == 'label.txt'


def has_name_of_results(file: LabelFile) -> bool:
    """Tell the names under which PaddleOCR's tools and configs save predictions."""
    return bool(re.match(r'(det|system|e2e)_results|predicts?(_|\.)', file.path.name.lower()))


def _word(box: dict[str, Any]) -> Instance:
    text = transcription(box.get('transcription'))
    return instance(flatten(box['points']), text, marked([text], [DONT_CARE, '*']))


def _read(file: LabelFile) -> Iterator[Label]:
    for number, line in file.lines():
        with file.reading(number):
            image, boxes = image_and_boxes(line)
            label = Label(image, [_word(box) for box in boxes])
        yield label


FORMAT = Format('ppocr', ('.txt',), is_paddle_list, _read, names=r'label\.txt', frame='viewer')
