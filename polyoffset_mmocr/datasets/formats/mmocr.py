"""MMOCR's ``textdet_<split>.json``.

We write it with one image on each line. That is still plain JSON, and it can also be read one
image at a time, which SynthText's 800,000 need.
"""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from .files import LabelFile
from .records import Format, Label, flagged, instance, marked, rectangle, stated_size, transcription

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


def decode(line: bytes) -> dict[str, Any]:
    return json.loads(line.rstrip(b',\n'))


def write(stream: IO[bytes], lines: Iterable[bytes]) -> None:
    """Write a whole file from encoded images."""
    stream.write(FIRST_LINE)
    separator = b''
    for line in lines:
        stream.write(separator + line)
        separator = b',\n'
    stream.write(b'\n' + LAST_LINE)


def image_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield the offset and the line of each image. Raise LookupError for any other layout."""
    if stream.readline(len(FIRST_LINE)) != FIRST_LINE:
        raise LookupError
    offset = len(FIRST_LINE)
    for line in stream:
        if line == LAST_LINE:
            return
        if not (line.startswith(b'{"img_path"') and line.endswith((b'},\n', b'}\n'))):
            break
        yield offset, line
        offset += len(line)
    raise LookupError


def _label(record: dict[str, Any]) -> Label:
    instances = []
    for word in record['instances']:
        polygon = word.get('polygon') or rectangle(word['bbox'])
        extra = {key: word[key] for key in ('orientation_tag', 'script') if key in word}
        text = transcription(word.get('text'))
        flag = flagged(word, 'ignore')
        instances.append(instance(polygon, text, flag and (marked([text]) or flag), **extra))
    orientation = record.get('orientation', 1)
    if orientation not in range(1, 9):
        raise ValueError(f'the orientation must be from 1 to 8, not {orientation!r}')
    size = stated_size(record.get('width'), record.get('height'))
    return Label(str(record['img_path']), instances, size, int(orientation))


def _is_one_image_a_line(file: LabelFile) -> bool:
    with file.open() as stream:
        try:
            return all(image_lines(stream))
        except LookupError:
            return False


def _read(file: LabelFile) -> Iterator[Label]:
    by_line = _is_one_image_a_line(file)
    with file.open() as stream, file.reading():
        entries = (line for _, line in image_lines(stream)) if by_line else file.json()['data_list']
        for number, entry in enumerate(entries, 1):
            with file.reading(number + 1 if by_line else f'image {number}'):
                label = _label(decode(entry) if isinstance(entry, bytes) else entry)
            yield label


FORMAT = Format('mmocr', ('.json',), lambda file: file.has_key('data_list'), _read)
