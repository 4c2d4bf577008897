"""The contents of the files that are written for each image."""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...evaluation.submission import clockwise_quad
from ...files.inputs import ImageFile
from ...files.pdf import DPI
from ...files.results import CROPS, MASK, PICTURE, checksum, signed
from ...files.suffixes import is_pdf
from ...inference.stream import Detection

# The name of each kind's file or folder, from the result's own.
NAMES = {
    'pictures': '{}' + PICTURE,
    'masks': '{}' + MASK,
    'crops': '{}' + CROPS,
    'icdar': 'res_{}.txt',
    'text': '{}.txt',
}
MAX_PICTURE_SIDE = 16384
OUTLINE_BGR = (0, 230, 0)
_SHIFT = 4  # bits of a coordinate that OpenCV's drawing takes as a fraction
_LABELME_SHOWS = ('.jpg', '.jpeg', '.png')


def result_record(source: ImageFile, found: Detection) -> dict[str, Any]:
    (height, width), text = found.image.shape[:2], found.text
    return {
        'source': source.path,
        **({'frame': source.page} if source.page else {}),
        **({'dpi': DPI} if is_pdf(source.path) else {}),
        'orientation': found.orientation,
        'width': width,
        'height': height,
        'polygons': [_rounded(polygon, 2) for polygon in text.polygons],
        'scores': _rounded(text.scores, 6),
        'lines': text.lines.tolist(),
        'angles': _rounded(text.angles, 1),
        **({} if text.texts is None else {'texts': text.texts}),
    }


def side_files(name: str, found: Detection, kinds: Collection[str]) -> dict[str, bytes]:
    """Return the contents of the files beside the result ``name``, by their relative paths."""
    outlines = [polygon.reshape(-1, 2) for polygon in found.text.polygons]
    path, files = {kind: pattern.format(name) for kind, pattern in NAMES.items()}, {}
    if 'pictures' in kinds:
        files[path['pictures']] = _encoded('.jpg', draw_outlines(found.image, outlines))
    if 'masks' in kinds:
        files[path['masks']] = _encoded('.png', _mask(found.image.shape[:2], outlines))
    if 'crops' in kinds:
        for index, crop in enumerate(found.text.crops(found.image)):
            files[f'{path["crops"]}/{index:04d}.png'] = _encoded('.png', crop)
    if 'icdar' in kinds:
        lines = (
            ','.join(map(str, clockwise_quad(points, found.image.shape[1::-1]).flat))
            for points in outlines
        )
        files[path['icdar']] = ''.join(f'{line}\r\n' for line in lines).encode()
    if 'text' in kinds:
        files[path['text']] = str(found.text).encode()
    return files


def labelme_files(name: str, source: ImageFile, found: Detection) -> dict[str, bytes]:
    """Return labelme's JSON and the image, which labelme lists only if it is in the same folder."""
    suffix = os.path.splitext(source.path)[1].lower()
    if suffix in _LABELME_SHOWS and not source.page:
        image = Path(source.path).read_bytes()
    else:
        suffix, image = '.png', _encoded('.png', found.image)
    labels = found.text.texts or ['text'] * len(found.text.polygons)
    shapes: list[dict] = [
        {
            'label': label or 'text',
            'points': _rounded(polygon.reshape(-1, 2), 2),
            'group_id': None,
            'shape_type': 'polygon',
            'flags': {},
        }
        for label, polygon in zip(labels, found.text.polygons, strict=True)
    ]
    record = {
        'version': '5.0.1',
        'flags': {},
        'shapes': shapes,
        'imagePath': name + suffix,
        'imageData': None,
        'imageHeight': found.image.shape[0],
        'imageWidth': found.image.shape[1],
        'imageChecksum': checksum(image),
    }
    return {name + suffix: image, f'{name}.json': json.dumps(signed(record), indent=2).encode()}


def draw_outlines(image: np.ndarray, outlines: Sequence[np.ndarray]) -> np.ndarray:
    """Return a copy of a BGR image with (n, 2) outlines drawn on it."""
    scale = min(MAX_PICTURE_SIDE / max(image.shape[:2]), 1)
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    picture = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    for points in outlines:
        # A line in proportion to the picture would bury the small print of a scan.
        word_height = min(cv2.minAreaRect(points)[1]) * scale
        width = max(round(min(max(size) / 640, word_height / 16)), 1)
        path = [_fixed_point(points * scale)]
        cv2.polylines(picture, path, True, OUTLINE_BGR, width, cv2.LINE_AA, _SHIFT)
    return picture


def _fixed_point(points: np.ndarray) -> np.ndarray:
    return np.rint((points - 0.5) * 2**_SHIFT).astype(np.int32)


def _mask(shape: tuple[int, ...], outlines: Sequence[np.ndarray]) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for points in outlines:  # one call for all would leave holes where two overlap
        cv2.fillPoly(mask, [_fixed_point(points)], 255, shift=_SHIFT)
    return mask


def _rounded(values: np.ndarray, decimals: int) -> list:
    return np.asarray(values, np.float64).round(decimals).tolist()


def _encoded(suffix: str, pixels: np.ndarray) -> bytes:
    return cv2.imencode(suffix, pixels)[1].tobytes()
