"""Real photographs, as backgrounds and as a source of labelled words."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
import shapely

from ...errors import InputError
from ...files.folders import walk
from ...files.images import read_image
from ...files.suffixes import is_image
from ...geometry.polygons import repair
from ..augment import log_uniform
from ..formats import mmocr
from ..formats.files import LabelFile
from .labels import WordLabel, clip, rings

CACHED_PHOTOS = 16
_SMALLEST_WORD = 9  # pixels high, with its margin


@dataclass
class Photo:
    """``orientation`` is None for a photo with no labels, which is used as a viewer shows it."""

    path: str
    orientation: int | None = None
    labels: list[WordLabel] = field(default_factory=list)


def _labelled(path: Path) -> list[Photo]:
    file = LabelFile(path)
    if not mmocr.FORMAT.recognises(file):
        raise InputError(f"{path}: not MMOCR's labels, which `polyoffset convert` writes")
    photos = []
    for entry in mmocr.FORMAT.read(file):
        labels = [
            WordLabel(np.reshape(word['polygon'], (-1, 2)), word['text'], ignore=word['ignore'])
            for word in entry.instances
            if len(word['polygon']) >= 6
        ]
        photos.append(Photo(str(path.parent / entry.image), entry.orientation, labels))
    return photos


def find_photos(sources: Sequence[str | os.PathLike]) -> list[Photo]:
    """Return the photos of folders, image files and MMOCR label files."""
    photos = []
    for source in sources:
        place = Path(source).expanduser().absolute()
        if not place.exists():
            raise InputError(f'{source}: no such file or folder')
        if place.suffix.lower() == '.json':
            found = _labelled(place)
        else:
            paths = sorted(walk(str(place))) if place.is_dir() else [str(place)]
            if labels := [path for path in paths if Path(path).match('textdet_*.json')]:
                # As bare photos, their words would be taught as background.
                raise InputError(f'{source} is a labelled set: name a label file, as {labels[-1]}')
            found = [Photo(path) for path in paths if is_image(path)]
        if not found:
            raise InputError(f'{source}: no photos are there')
        if absent := [photo.path for photo in found if not os.path.isfile(photo.path)]:
            raise InputError(f'{source}: {len(absent)} photos are missing, such as {absent[0]}')
        photos += found
    return photos


@lru_cache(maxsize=CACHED_PHOTOS)
def _decode(path: str, orientation: int | None, side: int) -> tuple[np.ndarray, float]:
    """Return the pixels, halved while they are many times what a crop needs, and the scale."""
    image, scale = read_image(path, orientation), 1.0
    while image.shape[0] * image.shape[1] > 8 * side**2 and min(image.shape[:2]) > 1:
        image, scale = cv2.resize(image, None, fx=0.5, fy=0.5), scale / 2
    return image, scale


def _thickness(polygon: np.ndarray) -> float:
    """Return about the height of a word, however it turns or curves."""
    points = polygon.astype(np.float32)
    return 2.6 * cv2.contourArea(points) / max(cv2.arcLength(points, True), 1)


def crop(rng: Random, photo: Photo, width: int, height: int) -> tuple[np.ndarray, list[WordLabel]]:
    """Return a random part of the photo at this size, with the labels that fall in it."""
    image, stored = _decode(photo.path, photo.orientation, max(width, height))
    rows, columns = image.shape[:2]
    zoom = max(width / columns, height / rows) * log_uniform(rng, 1, 1.6)
    span = max(1, int(width / zoom)), max(1, int(height / zoom))
    x, y = rng.randint(0, columns - span[0]), rng.randint(0, rows - span[1])
    pixels = cv2.resize(image[y : y + span[1], x : x + span[0]], (width, height))
    scale, labels = np.divide((width, height), span), []
    for label in photo.labels:
        polygon = (label.polygon * stored - (x, y)) * scale
        shrunk = zoom * stored < 0.9 and _thickness(polygon) < _SMALLEST_WORD
        labels.append(replace(label, polygon=polygon, ignore=label.ignore or shrunk))
    return pixels, clip(labels, width, height)


def cut_words(rng: Random, photo: Photo, side: int) -> list[tuple[np.ndarray, list[WordLabel]]]:
    """Return some of the photo's words, resized, as BGRA pictures with soft edges, and labels.

    Neighbours that show in a picture's margin come along as ignored labels.
    """
    words = [label for label in photo.labels if not label.ignore and _thickness(label.polygon) > 4]
    pictures = []
    for word in rng.sample(words, min(len(words), 6)):
        image, stored = _decode(photo.path, photo.orientation, side)
        thickness = _thickness(word.polygon) * stored
        target = min(max(thickness * log_uniform(rng, 0.7, 1.8), 14), side / 8)
        zoom = max(target / thickness, 0.4)
        margin = 2 * math.ceil(0.2 * thickness * zoom) + 1
        low = word.polygon.min(0) * stored * zoom - margin
        width, height = (
            np.ceil(np.ptp(word.polygon, axis=0) * stored * zoom + 2 * margin).astype(int).tolist()
        )
        if max(width, height) > side:
            continue
        shift = (zoom - 1) / 2 - low
        matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]])
        pixels = cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        points = [(word.polygon * stored * zoom - low).astype(np.int32)]
        alpha = cv2.fillPoly(np.zeros((height, width), np.uint8), points, 255)
        alpha = cv2.blur(cv2.polylines(alpha, points, True, 255, margin), (margin, margin))
        pixels = cv2.multiply(
            cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA), cv2.merge([alpha] * 4), scale=1 / 255
        )
        shown = shapely.Polygon(points[0]).buffer(0.7 * margin)
        labels = [WordLabel(word.polygon * stored * zoom - low, word.text)]
        for other in photo.labels:
            if other is not word and (region := repair(other.polygon)) is not None:
                moved = shapely.Polygon(region * stored * zoom - low).buffer(0)
                parts = rings(moved & shown, margin**2)
                labels += [WordLabel(part, '', ignore=True) for part in parts]
        pictures.append((pixels, labels))
    return pictures
