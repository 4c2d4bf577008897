"""Decodes JPEGs, and tells damage from the harmless oddities that cameras write."""

import re

import numpy as np
import simplejpeg

_LEFT_OVER = re.compile(r'(\d+) extraneous bytes before marker 0x(\w\w)')
_HARMLESS_BYTES = 16


def decode_jpeg(data: bytes) -> np.ndarray | None:
    """Return BGR pixels, or None for an odd but whole file, which a lenient decoder should take.

    Other decoders paint over a damaged part, and the words there would be missed in silence.
    """
    try:
        return simplejpeg.decode_jpeg(data, 'BGR', strict=True)
    except ValueError as error:
        message = str(error)
    if left_over := _LEFT_OVER.search(message):
        # Data that ends early was misread, unless all that follows it is padding.
        count, marker = int(left_over[1]), bytes([0xFF, int(left_over[2], 16)])
        is_damaged = count > _HARMLESS_BYTES and bytes(count - 8) + marker not in data
    else:
        is_damaged = message.startswith(('Corrupt JPEG', 'Inconsistent progression'))
    if is_damaged:
        raise ValueError(f'the JPEG is damaged or truncated: {message}')
    return None
