"""Decodes JPEGs, and tells damage from the harmless oddities that cameras write."""

import re

import numpy as np
import simplejpeg

_ZEROED = re.compile(rb'\0{64}([^\0\xff]|\xff\0)')  # zeros before a marker are only padding
_START_OF_SCAN = 0xDA


def decode_jpeg(data: bytes) -> np.ndarray | None:
    """Return BGR pixels, or None for an odd but whole file, which a lenient decoder should take.

    Other decoders paint over a damaged part, and the words there would be missed in silence.
    """
    try:
        return simplejpeg.decode_jpeg(data, 'BGR', strict=True)
    except ValueError as error:
        message = str(error)
    if 'extraneous bytes' in message:
        # Data that ends early may have been misread, but some scanners just write too much.
        is_damaged = bool(_ZEROED.search(data, _first_scan(data), data.rfind(b'\xff\xd9')))
    else:
        is_damaged = message.startswith(('Corrupt JPEG', 'Inconsistent progression'))
    if is_damaged:
        raise ValueError(f'the JPEG is damaged or truncated: {message}')
    return None


def _first_scan(data: bytes) -> int:
    """Return where the pixels start, after the segments that may hold zeros and a thumbnail."""
    at = 2
    while 0 <= (at := data.find(b'\xff', at)) < len(data) - 1 and data[at + 1] != _START_OF_SCAN:
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4], 'big')
    return at
