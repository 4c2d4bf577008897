"""Reads image files."""

import os

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..geometry.orientation import orient_image

EXIF_ORIENTATION = 0x0112


def read_header(path: str | os.PathLike) -> tuple[tuple[int, int], int]:
    """Return the stored (width, height) and the EXIF orientation, without decoding."""
    try:
        with Image.open(path) as image:
            orientation = image.getexif().get(EXIF_ORIENTATION, 1)
            return image.size, orientation if orientation in range(1, 9) else 1
    except OSError as error:
        raise InputError(f'{path}: not a readable image ({error})') from error


def read_image(path: str | os.PathLike, orientation: int | None = None) -> np.ndarray:
    """Return 8-bit BGR pixels, turned by ``orientation`` or, by default, as a viewer shows them."""
    exif_orientation = read_header(path)[1]
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    image = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if image is None:
        raise InputError(f'{path}: not a readable image')
    return orient_image(image, orientation or exif_orientation)
