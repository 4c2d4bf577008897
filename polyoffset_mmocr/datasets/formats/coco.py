"""COCO: one JSON file of images and annotations. Every category counts as text.

The format has no rule on EXIF orientation, and tools differ. MMOCR's parser is not used: it drops
images without text, every polygon of an annotation but the first, and the folders in image paths.
"""

import math
from collections.abc import Iterator
from typing import Any

from .files import LabelFile
from .records import (
    DONT_CARE,
    Format,
    Instance,
    Label,
    flatten,
    instance,
    number,
    rectangle,
    stated_size,
    transcription,
)


def _box(bbox: list[Any], degrees: float) -> list[float]:
    """Return the corners of (x, y, width, height), turned clockwise about its centre as in CVAT."""
    x, y, width, height = map(number, bbox)
    corners = rectangle([x, y, x + width, y + height])
    if not degrees:
        return corners
    centre = complex(x + width / 2, y + height / 2)
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    points = [(complex(*corners[i : i + 2]) - centre) * turn + centre for i in (0, 2, 4, 6)]
    return flatten((round(point.real, 2), round(point.imag, 2)) for point in points)


def _words(annotation: dict[str, Any], category: Any) -> list[Instance]:
    fields = (annotation.get('attributes') or {}) | annotation
    text = transcription(fields.get('text', fields.get('transcription')))
    ignore = bool(fields.get('iscrowd') or fields.get('ignore')) or DONT_CARE in (text, category)
    polygons = annotation.get('segmentation')
    if polygons and isinstance(polygons, dict):
        if not ignore:
            raise ValueError('the segmentation is a run-length mask; export polygons instead')
        polygons = None
    if not polygons or polygons == [[]]:
        polygons = [_box(annotation['bbox'], number(fields.get('rotation') or 0))]
    elif not isinstance(polygons[0], list):
        polygons = [polygons]
    return [instance(polygon, text, ignore) for polygon in polygons]


def _read(file: LabelFile) -> Iterator[Label]:
    labels: dict[str, Label] = {}
    with file.reading():
        content = file.json()
        categories = {entry['id']: entry.get('name') for entry in content.get('categories') or []}
        for position, image in enumerate(content['images'], 1):
            with file.reading(f'image {position}'):
                if (key := str(image['id'])) in labels:
                    raise ValueError(f'an earlier image also has the id {key}')
                size = stated_size(image.get('width'), image.get('height'))
                labels[key] = Label(str(image['file_name']), [], size)
        for position, annotation in enumerate(content['annotations'], 1):
            with file.reading(f'annotation {position}'):
                if (key := str(annotation['image_id'])) not in labels:
                    raise ValueError(f'no image has the id {key}')
                category = categories.get(annotation.get('category_id'))
                labels[key].instances += _words(annotation, category)
    yield from labels.values()


FORMAT = Format(
    'coco',
    ('.json',),
    lambda file: file.has_key('images') and file.has_key('annotations'),
    _read,
    frame=None,
)
