"""MMOCR's ``textdet_<split>.json``.

We write it with one image on each line. That is still plain JSON, and it can also be read one
image at a time, which SynthText's 800,000 need.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from .files import LabelFile
from .records import Format, Label, instance, rectangle

METAINFO = {
    'dataset_type': 'TextDetDataset',
    'task_name': 'textdet',
    'category': [{'id': 0, 'name': 'text'}],
}
FIRST_LINE = f'{{"metainfo": {json.dumps(METAINFO)}, "data_list": [\n'.encode()
LAST_LINE = b']}\n'


def encode(record: dict[str, Any]) -> bytes:
    """Return an image's line. It is ASCII, since MMEngine reads in the locale's encoding."""
    return json.dumps(record, separators=(',', ':')).encode()


def write(stream: IO[bytes], lines: Iterable[bytes]) -> None:
    """Write a whole file from encoded images."""
    stream.write(FIRST_LINE)
    separator = b''
    for line in lines:
        stream.write(separator + line)
        separator = b',\n'
    stream.write(b'\n' + LAST_LINE)


def _label(record: dict[str, Any]) -> Label:
    instances = []
    for word in record['instances']:
        polygon = word.get('polygon') or rectangle(*word['bbox'])
        extra = {key: word[key] for key in ('orientation_tag', 'script') if key in word}
        instances.append(instance(polygon, word.get('text') or '', word.get('ignore'), **extra))
    orientation = record.get('orientation', 1)
    if orientation not in range(1, 9):
        raise ValueError(f'the orientation must be from 1 to 8, not {orientation!r}')
    size = (int(record['width']), int(record['height'])) if 'width' in record else None
    return Label(str(record['img_path']), instances, size, int(orientation))


def _read(file: LabelFile) -> Iterator[Label]:
    with file.reading():
        records = list(file.json()['data_list'])
    for number, record in enumerate(records, 1):
        with file.reading(f'image {number}'):
            label = _label(record)
        yield label


FORMAT = Format(
    'mmocr',
    ('.json',),
    lambda file: bool(re.search(r'"(metainfo|data_list)"\s*:', file.head())),
    _read,
    # It may be an earlier conversion of the labels beside it.
    gives_way_to=('*',),
)
