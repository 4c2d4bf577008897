"""Reads image files of any common format and mode as 8-bit BGR."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..geometry.orientation import orient_image

MAX_PIXELS = 500_000_000
IMAGE_FORMATS = ('JPEG', 'PNG', 'WEBP', 'TIFF', 'BMP', 'GIF', 'AVIF', 'JPEG2000', 'PPM')
EXIF_ORIENTATION = 0x0112
TIFF_SUBFILE_TYPE = 254
END_OF_JPEG = b'\xff\xd9'


class StoredImage:
    """An open image file whose pixels are not decoded yet. See ``open_image``.

    Attributes:
        size: The (width, height) of the pixels as stored.
        orientation: The EXIF orientation, 1 to 8. Every TIFF decoder turns the pixels itself, so
            a TIFF counts as stored upright.
    """

    def __init__(self, file: BinaryIO, page: int) -> None:
        self._file = file
        self._image = _identify(file)
        if page:
            self._image.seek(page)
        self.size: tuple[int, int] = self._image.size
        width, height = self.size
        if width * height > MAX_PIXELS:
            raise ValueError(f'{width}x{height} is over the limit of {MAX_PIXELS:,} pixels')
        self.orientation = 1 if self._image.format == 'TIFF' else _orientation(self._image)

    def pages(self) -> list[int]:
        """Return the indices of the pages. Only TIFF has several; its previews are no pages."""
        if self._image.format != 'TIFF':
            return [0]
        pages, current = [0], self._image.tell()
        for index in range(1, self._image.n_frames):
            self._image.seek(index)
            if not self._image.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & 0b101:
                pages.append(index)
        self._image.seek(current)
        return pages

    def decode(self, orientation: int | None = None) -> np.ndarray:
        """Return the pixels, turned by ``orientation`` or, by default, as a viewer shows them."""
        pixels = self._decode_with_opencv()
        if pixels is None:
            pixels = _to_bgr(self._image)
        return orient_image(pixels, orientation or self.orientation)

    def _decode_with_opencv(self) -> np.ndarray | None:
        """Decode plain JPEGs, which it does without the GIL, and TIFFs too large for Pillow."""
        image = self._image
        is_jpeg = image.format in ('JPEG', 'MPO')
        is_large = image.width * image.height > (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)
        is_large_tiff = image.format == 'TIFF' and is_large and image.tell() == 0
        if image.mode not in ('RGB', 'L', '1') or not (is_jpeg or is_large_tiff):
            return None
        self._file.seek(0)
        data = self._file.read()
        if is_jpeg and not data.endswith(END_OF_JPEG):
            return None  # OpenCV 4 fills a truncated file with grey, where Pillow reports it.
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
        return cv2.imdecode(np.frombuffer(data, np.uint8), flags)


@contextlib.contextmanager
def open_image(source: str | os.PathLike | bytes, page: int = 0) -> Iterator[StoredImage]:
    """Read the header of a file, or of its bytes. Any failure, also in decoding later, names it."""
    name = 'The bytes given' if isinstance(source, bytes) else source
    with (
        _naming_failures(name),
        io.BytesIO(source) if isinstance(source, bytes) else open(source, 'rb') as file,
    ):
        yield StoredImage(file, page)


@contextlib.contextmanager
def _naming_failures(name: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Pillow's parsers raise nearly every type on damaged files.
        cause = getattr(error, 'strerror', None) or str(error) or type(error).__name__
        raise InputError(f'{name}: not a readable image ({cause})') from error


def from_pillow(image: Image.Image) -> np.ndarray:
    """Return the 8-bit BGR pixels of a PIL image, as a viewer shows them."""
    with _naming_failures(getattr(image, 'filename', '') or 'The PIL image given'):
        orientation = 1 if image.format == 'TIFF' else _orientation(image)
        return orient_image(_to_bgr(image), orientation)


def read_header(path: str | os.PathLike) -> tuple[tuple[int, int], int]:
    """Return the stored (width, height) and the EXIF orientation, without decoding."""
    with open_image(path) as image:
        return image.size, image.orientation


def read_image(path: str | os.PathLike, orientation: int | None = None) -> np.ndarray:
    """Return 8-bit BGR pixels, turned by ``orientation`` or, by default, as a viewer shows them."""
    with open_image(path) as image:
        return image.decode(orientation)


def as_bgr(pixels: np.ndarray) -> np.ndarray:
    """Turn a grey, BGR or BGRA array of any depth into 8-bit BGR."""
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels not in (1, 3, 4) or not pixels.size:
        raise InputError(
            f'An image must be (height, width) with 1, 3 or 4 channels last, not {pixels.shape}.'
        )
    if pixels.dtype.kind not in 'buif':
        raise InputError(f'An image must hold numbers, not {pixels.dtype}.')
    pixels = np.ascontiguousarray(pixels if pixels.dtype == np.uint8 else _to_8_bits(pixels))
    if channels == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    return _flatten_alpha(pixels) if channels == 4 else pixels


def _identify(file: BinaryIO) -> Any:
    """Do as ``Image.open``, whose process-wide pixel limit is below a 200 MP phone photo."""
    Image.init()
    prefix = file.read(16)
    file.seek(0)
    for name in IMAGE_FORMATS:
        factory, accepts = Image.OPEN.get(name, (None, None))
        if factory and accepts and accepts(prefix) is True:
            return factory(file, '')
    raise ValueError(
        f'its format is none of {", ".join(IMAGE_FORMATS)}' if prefix else 'it is empty'
    )


def _orientation(image: Image.Image) -> int:
    try:
        # PNG's own getexif decodes the whole image, to look for a chunk that viewers ignore.
        orientation = Image.Image.getexif(image).get(EXIF_ORIENTATION)
    except Exception:  # Viewers show an image whose EXIF block is damaged.
        return 1
    return int(orientation) if orientation in range(1, 9) else 1  # type: ignore[arg-type]


def _to_bgr(image: Image.Image) -> np.ndarray:
    if image.mode[0] in 'IF':  # Pillow's conversion clips deep pixels instead of scaling them.
        values = np.asarray(image)
        pixels = as_bgr(values)
        if 'transparency' in image.info:
            alpha = np.uint8(255) * (values != image.info['transparency'])
            return _flatten_alpha(np.dstack([pixels, alpha]))
        return pixels
    if 'A' in image.getbands() and image.mode != 'LAB' or 'transparency' in image.info:
        mode, to_opencv = 'RGBA', cv2.COLOR_RGBA2BGRA
    elif image.mode in ('1', 'L'):
        mode, to_opencv = 'L', cv2.COLOR_GRAY2BGR
    else:
        mode, to_opencv = 'RGB', cv2.COLOR_RGB2BGR
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return as_bgr(cv2.cvtColor(pixels, to_opencv))


def _to_8_bits(values: np.ndarray) -> np.ndarray:
    """Scale by the range in use: 10 and 12-bit cameras write 16-bit files, and floats end at 1."""
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0)
    peak = float(values.max())
    values *= 255 / next((top for top in (1, 255, 1023, 4095, 65535) if peak <= top), peak)
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)


def _flatten_alpha(pixels: np.ndarray) -> np.ndarray:
    """Put BGRA pixels on white or, where that would hide their outlines, on black or grey."""
    colour, alpha = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), cv2.extractChannel(pixels, 3)
    if alpha.min() == 255:
        return colour
    outline = alpha - cv2.erode(alpha, np.ones((3, 3), np.uint8))
    on_outline = outline > 0
    greys = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)[on_outline]
    weights = np.bincount(greys, outline[on_outline], 256)
    hidden = {level: weights[max(level - 64, 0) : level + 64].sum() for level in (255, 0, 128)}
    tolerated = min(hidden.values()) + 0.05 * weights.sum()
    background = next(level for level, weight in hidden.items() if weight <= tolerated)
    alpha = cv2.cvtColor(alpha, cv2.COLOR_GRAY2BGR)
    behind = cv2.convertScaleAbs(255 - alpha, alpha=background / 255)
    return cv2.add(cv2.multiply(colour, alpha, scale=1 / 255), behind)
