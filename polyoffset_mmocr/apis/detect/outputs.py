"""The files that ``polyoffset detect`` writes for each image."""

import json
import os
import re
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

import cv2
import numpy as np

from ...errors import InputError
from ...evaluation.submission import clockwise_quad
from ...files.atomic import write_whole
from ...files.inputs import CROPS, MASK, PICTURE, ImageFile
from ...geometry.centerline import straighten
from ...inference.stream import Detection

OUTPUT_KINDS = ('pictures', 'icdar', 'labelme', 'masks', 'crops')
MAX_PICTURE_SIDE = 16384
OUTLINE_BGR = (0, 230, 0)
RESULT_START = b'{"source": '
_SHIFT = 4  # bits of a coordinate that OpenCV's drawing takes as a fraction


class Writer:
    """Writes an image's JSON and the chosen ``OUTPUT_KINDS`` under one folder, from any thread."""

    def __init__(self, out: str | os.PathLike, kinds: Collection[str]) -> None:
        if unknown := set(kinds) - set(OUTPUT_KINDS):
            raise InputError(
                f'Unknown outputs {sorted(unknown)}. Choose from: {", ".join(OUTPUT_KINDS)}.'
            )
        self.out = os.path.abspath(os.path.expanduser(out))
        self.kinds = kinds

    def prepare(self, sources: Sequence[ImageFile]) -> None:
        """Make the folders, after checking that no output would take the place of an input."""
        if os.path.isdir(self.out):
            self._refuse_to_replace(sources)
        for folder in {os.path.dirname(source.name) for source in sources}:
            os.makedirs(os.path.join(self.out, folder), exist_ok=True)

    def write(self, source: ImageFile, found: Detection) -> None:
        stem = os.path.join(self.out, source.name)
        _check_is_ours(stem + '.json')
        outlines = [polygon.reshape(-1, 2) for polygon in found.words.polygons]
        if 'pictures' in self.kinds:
            _write_image(stem + PICTURE, draw_outlines(found.image, outlines))
        if 'masks' in self.kinds:
            _write_image(stem + MASK, _mask(found.image.shape[:2], outlines))
        if 'crops' in self.kinds:
            _write_crops(Path(stem + CROPS), found)
        if 'icdar' in self.kinds:
            lines = [','.join(map(str, clockwise_quad(points).flat)) for points in outlines]
            folder, name = os.path.split(stem)
            text = ''.join(f'{line}\r\n' for line in lines)
            write_whole(os.path.join(folder, f'res_{name}.txt'), text.encode())
        write_whole(stem + '.json', json.dumps(_record(source, found)).encode())
        if 'labelme' in self.kinds and not source.page:  # labelme shows only a first page
            _write_labelme(Path(self.out, 'labelme', source.name + '.json'), source, found)

    def _refuse_to_replace(self, sources: Sequence[ImageFile]) -> None:
        suffixes = {'pictures': PICTURE, 'masks': MASK, 'crops': CROPS}
        written = ['.json', *(suffix for kind, suffix in suffixes.items() if kind in self.kinds)]
        targets = (os.path.join(self.out, s.name + suffix) for s in sources for suffix in written)
        existing = set(map(_identity, targets)) - {None}
        for source in sources if existing else ():
            if existing & {_identity(source.path), _identity(os.path.dirname(source.path))}:
                raise InputError(
                    f'{source.path} is an input, and a result would overwrite it. '
                    'Choose another folder for the results.'
                )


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


def _record(source: ImageFile, found: Detection) -> dict:
    height, width = found.image.shape[:2]
    return {
        'source': source.path,
        **({'frame': source.page} if source.page else {}),
        'orientation': found.orientation,
        'width': width,
        'height': height,
        'polygons': [_rounded(polygon, 2) for polygon in found.words.polygons],
        'scores': _rounded(found.words.scores, 6),
    }


def _write_crops(folder: Path, found: Detection) -> None:
    folder.mkdir(exist_ok=True)
    for earlier in folder.iterdir():
        if re.fullmatch(r'\d{4,}\.png', earlier.name):
            earlier.unlink()
    for index, polygon in enumerate(found.words.polygons):
        _write_image(f'{folder}/{index:04d}.png', straighten(found.image, polygon))


def _write_labelme(path: Path, source: ImageFile, found: Detection) -> None:
    if path.exists() and _was_edited(path):
        raise InputError(f'{path} has been edited, so it was kept. Delete it to get a new one.')
    path.parent.mkdir(parents=True, exist_ok=True)
    shapes: list[dict] = [
        {
            'label': 'text',
            'points': _rounded(polygon.reshape(-1, 2), 2),
            'group_id': None,
            'shape_type': 'polygon',
            'flags': {},
        }
        for polygon in found.words.polygons
    ]
    record = {
        'version': '5.0.1',
        'flags': {},
        'shapes': shapes,
        'imagePath': os.path.relpath(os.path.realpath(source.path), path.parent.resolve()),
        'imageData': None,
        'imageHeight': found.image.shape[0],
        'imageWidth': found.image.shape[1],
    }
    write_whole(path, json.dumps({**record, 'checksum': _checksum(record)}, indent=2).encode())


def _checksum(record: dict) -> int:
    return zlib.crc32(json.dumps(record).encode())


def _was_edited(labelme_file: Path) -> bool:
    try:
        record = json.loads(labelme_file.read_bytes())
        return record.pop('checksum') != _checksum(record)
    except (ValueError, KeyError, TypeError, AttributeError):
        return True


def _check_is_ours(path: str) -> None:
    """Keep a JSON file of another kind: labelme gives its labels the very same name."""
    try:
        with open(path, 'rb', buffering=0) as file:
            start = file.read(len(RESULT_START))
    except FileNotFoundError:
        return
    if start != RESULT_START:
        raise InputError(
            f'{path} is no result of this command, so it was kept. '
            'Choose another folder for the results.'
        )


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _write_image(path: str, pixels: np.ndarray) -> None:
    write_whole(path, cv2.imencode(os.path.splitext(path)[1], pixels)[1].tobytes())
