"""The record in each result's JSON of what was written, so that nothing else is ever replaced."""

import functools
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


@functools.lru_cache(maxsize=16)
def _cached_result(path: str, stamp: tuple[int, int]) -> dict[str, Any] | None:
    return read_result(path)


def _result_of(stem: str) -> dict[str, Any] | None:
    """Read it once for all of its crops, which may be thousands."""
    try:
        status = os.stat(f'{stem}.json')
    except OSError:
        return None
    return _cached_result(f'{stem}.json', (status.st_mtime_ns, status.st_ino))


def is_result_image(path: str) -> bool:
    """Tell whether an image was written as a result, and so is no input."""
    for written, suffix in ((path, PICTURE), (path, MASK), (os.path.dirname(path), CROPS)):
        stem = written.removesuffix(suffix)
        if written != stem and (record := _result_of(stem)):
            own = os.path.relpath(path, os.path.dirname(stem)).replace(os.sep, '/')
            return own in record.get('files', [own])  # format version 1 has no list
    out, found, rest = path.rpartition(f'{os.sep}{LABELME}{os.sep}')
    return bool(found and _result_of(os.path.join(out, os.path.splitext(rest)[0])))
