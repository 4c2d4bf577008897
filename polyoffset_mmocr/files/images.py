"""Reads image files of any common format and mode as 8-bit BGR."""

import contextlib
import io
import math
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base

from ..errors import InputError, needed
from ..geometry.orientation import orient_image, oriented_size
from .jpeg import decode_jpeg
from .pdf import PdfPage
from .pixels import as_bgr, pillow_to_bgr

MAX_PIXELS = 500_000_000
IMAGE_FORMATS = ('JPEG', 'PNG', 'WEBP', 'TIFF', 'BMP', 'GIF', 'AVIF', 'JPEG2000', 'PPM')
PLAIN_TIFFS = (0, 1), (1, 1), (2, 3), (6, 3)  # the colour space and samples of grey and colour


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
        self.format: str = self._image.format
        self.size: tuple[int, int] = self._image.size
        self.orientation = 1 if self._image.format == 'TIFF' else _orientation(self._image)

    def pages(self) -> list[int]:
        """Return the indices of the pages. Only TIFF has several; its previews are no pages."""
        if self._image.format != 'TIFF':
            return [0]
        pages, current = [0], self._image.tell()
        for index in range(1, self._image.n_frames):
            self._image.seek(index)
            if not self._image.tag_v2.get(Base.NewSubfileType, 0) & 0b101:
                pages.append(index)
        self._image.seek(current)
        return pages

    def decode(self, orientation: int | None = None) -> np.ndarray:
        """Return the pixels, turned by ``orientation`` or, by default, as a viewer shows them."""
        pixels = self._decode_directly()
        if pixels is None:
            pixels = pillow_to_bgr(self._image)
        return orient_image(pixels, orientation or self.orientation)

    def _decode_directly(self) -> np.ndarray | None:
        """Decode what Pillow would get wrong: damaged JPEGs, deep colour, and huge TIFFs."""
        image = self._image
        is_jpeg, is_tiff = image.format in ('JPEG', 'MPO'), image.format == 'TIFF'
        if is_tiff:
            bits = np.max(image.tag_v2.get(Base.BitsPerSample, 1))
        else:
            bits = 16 if image.format == 'PNG' and ';16' in image.tile[0][3] else 8
        is_deep = bits > 8 and image.mode in ('RGB', 'RGBA')
        if not (is_jpeg or is_deep or is_tiff and image.is_huge):
            return None
        self._file.seek(0)
        data = self._file.read()
        if is_jpeg:
            pixels = decode_jpeg(data)
            return None if image.mode == 'CMYK' else pixels
        pages, buffer = (image.tell(), image.tell() + 1), np.frombuffer(data, np.uint8)
        if is_tiff:
            found = cv2.imdecodemulti(buffer, cv2.IMREAD_UNCHANGED, range=pages)[1]
        else:
            found = [cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)]
        if not found or found[0] is None:
            raise ValueError('its pixels are damaged')
        return as_bgr(found[0])

    def close(self) -> None:
        """The file is the caller's to close."""


class _AnyTiff(TiffImagePlugin.TiffImageFile):
    """Also opens the header of a huge TIFF, or one in floating-point colour, for OpenCV."""

    def _setup(self) -> None:
        tags = self.tag_v2
        size = tags.get(Base.ImageWidth, 0), tags.get(Base.ImageLength, 0)
        colours = tags.get(Base.PhotometricInterpretation), tags.get(Base.SamplesPerPixel, 1)
        limit = Image.MAX_IMAGE_PIXELS or MAX_PIXELS
        self.is_huge = colours in PLAIN_TIFFS and math.prod(size) > limit
        if self.is_huge:  # Pillow would refuse it, below our own limit
            self._mode, self._size = 'RGB', oriented_size(size, _known(tags.get(Base.Orientation)))
            return
        try:
            super()._setup()
        except SyntaxError:
            if np.max(self.tag_v2.get(Base.BitsPerSample, 1)) < 32:
                raise
            self._mode = 'RGB'


@contextlib.contextmanager
def open_image(source: str | os.PathLike | bytes, page: int = 0) -> Iterator[StoredImage | PdfPage]:
    """Read the header of a file, or of its bytes. Any failure, also in decoding later, names it."""
    name = 'The bytes given' if isinstance(source, bytes) else source
    with (
        _naming_failures(name),
        io.BytesIO(source) if isinstance(source, bytes) else open(source, 'rb') as file,
    ):
        is_pdf = file.read(5) == b'%PDF-' or str(name).lower().endswith('.pdf')
        file.seek(0)
        with contextlib.closing((PdfPage if is_pdf else StoredImage)(file, page)) as image:
            width, height = image.size
            if width * height > MAX_PIXELS:
                raise ValueError(f'{width}x{height} is over the limit of {MAX_PIXELS:,} pixels')
            yield image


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
        return orient_image(pillow_to_bgr(image), orientation)


def read_header(path: str | os.PathLike) -> tuple[tuple[int, int], int]:
    """Return the stored (width, height) and the EXIF orientation, without decoding."""
    with open_image(path) as image:
        return image.size, image.orientation


def read_image(path: str | os.PathLike, orientation: int | None = None) -> np.ndarray:
    """Return 8-bit BGR pixels, turned by ``orientation`` or, by default, as a viewer shows them."""
    with open_image(path) as image:
        return image.decode(orientation)


def _identify(file: BinaryIO) -> Any:
    """Do as ``Image.open``, whose process-wide pixel limit is below a 200 MP phone photo."""
    Image.init()
    prefix = file.read(16)
    file.seek(0)
    for name in IMAGE_FORMATS:
        factory, accepts = Image.OPEN.get(name, (None, None))
        if factory and accepts and accepts(prefix) is True:
            return (_AnyTiff if name == 'TIFF' else factory)(file, '')
    if prefix[4:8] == b'ftyp':
        return needed('pi_heif').HeifImageFile(file)
    raise ValueError(
        f'its format is none of {", ".join(IMAGE_FORMATS)}, HEIC and PDF'
        if prefix
        else 'it is empty'
    )


def _orientation(image: Image.Image) -> int:
    """Read the EXIF block alone, as labelling tools do: they ignore an orientation in XMP."""
    exif = Image.Exif()
    try:
        exif.load(image.info.get('exif') or _late_exif(image))
        return _known(exif.get(Base.Orientation))
    except Exception:  # Viewers show an image whose EXIF block is damaged.
        return 1


def _known(orientation: Any) -> int:
    """Take a tag that is absent, or none of the eight orientations, for upright."""
    return int(orientation) if orientation in range(1, 9) else 1


def _late_exif(image: Any) -> bytes:
    """Return a PNG's EXIF from after its pixels, which Pillow finds only by decoding them."""
    if image.format != 'PNG' or not image.fp:
        return b''
    image.fp.seek(8)
    while len(header := image.fp.read(8)) == 8:
        length = int.from_bytes(header[:4], 'big')
        if header[4:] == b'eXIf':
            return image.fp.read(length)
        image.fp.seek(length + 4, os.SEEK_CUR)
    return b''
