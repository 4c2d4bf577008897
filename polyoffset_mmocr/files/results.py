"""The record in each result's JSON of what was written, so that nothing else is ever replaced."""

import json
import os
import zlib
from typing import Any

RESULT_START = b'{"source": '
PICTURE, MASK, CROPS, LABELME = '.vis.jpg', '.mask.png', '.crops', 'labelme'


def checksum(data: bytes | dict) -> int:
    return zlib.crc32(data if isinstance(data, bytes) else json.dumps(data).encode())


def signed(record: dict[str, Any]) -> dict[str, Any]:
    return {**record, 'checksum': checksum(record)}


def is_unedited(record: dict[str, Any]) -> bool:
    content = {key: value for key, value in record.items() if key != 'checksum'}
    return record.get('checksum') == checksum(content)


def read_result(path: str | os.PathLike) -> dict[str, Any] | None:
    """Return a result of ``detect`` or ``read``, or None if there is none or it is another file."""
    try:
        with open(path, 'rb') as file:
            if file.read(len(RESULT_START)) != RESULT_START:
                return None
            return json.loads(RESULT_START + file.read())
    except (OSError, ValueError):
        return None


def is_result_image(path: str) -> bool:
    """Tell whether an image was written as a result, and so is no input."""
    folder = os.path.dirname(path)
    for written, suffix in ((path, PICTURE), (path, MASK), (folder, CROPS)):
        if written.endswith(suffix):
            stem = written.removesuffix(suffix)
            if (record := read_result(stem + '.json')) is not None:
                # A result with no list is from format version 1.
                own = os.path.relpath(path, os.path.dirname(stem)).replace(os.sep, '/')
                return 'files' not in record or own in record['files']
    out, found, rest = path.rpartition(f'{os.sep}{LABELME}{os.sep}')
    return (
        bool(found)
        and read_result(os.path.join(out, os.path.splitext(rest)[0] + '.json')) is not None
    )
