"""COCO: one JSON file of images and annotations. Every category counts as text.

The format has no rule on EXIF orientation, and tools differ. MMOCR's parser is not used: it drops
images without text, every polygon of an annotation but the first, and the folders in image paths.
"""

from collections.abc import Iterator
from typing import Any

from .files import LabelFile
from .label_studio import uploaded_name
from .masks import from_runs, mask_outline, unpack_runs
from .records import (
    Format,
    Instance,
    Label,
    described,
    flagged,
    instance,
    number,
    rectangle,
    rotated,
    stated_size,
)


def _box(bbox: list[Any], degrees: Any) -> list[float]:
    x, y, width, height = map(number, bbox)
    return rotated(rectangle([x, y, x + width, y + height]), number(degrees or 0))


def _mask(segmentation: dict[str, Any]) -> list[float]:
    counts, (height, width) = segmentation['counts'], segmentation['size']
    runs = unpack_runs(counts) if isinstance(counts, str) else counts
    return mask_outline(from_runs(runs, width, height).T)


def _words(annotation: dict[str, Any], category: Any, **of_polygons: Any) -> list[Instance]:
    attributes = annotation.get('attributes') or {}
    fields = attributes | annotation
    text, ignored_for = described(fields, category)
    polygons = annotation.get('segmentation')
    is_mask = bool(polygons) and isinstance(polygons, dict)
    # CVAT, which gives every shape the attribute `occluded`, calls every mask a crowd.
    if not (is_mask and 'occluded' in attributes):
        ignored_for = ignored_for or flagged(fields, 'iscrowd')
    if not polygons or polygons == [[]] or (is_mask and ignored_for):
        return [instance(_box(annotation['bbox'], fields.get('rotation')), text, ignored_for)]
    if is_mask:
        return [instance(_mask(polygons), text, ignored_for)]
    polygons = polygons if isinstance(polygons[0], list) else [polygons]
    return [instance(polygon, text, ignored_for, **of_polygons) for polygon in polygons]


def _read(file: LabelFile) -> Iterator[Label]:
    labels: dict[str, Label] = {}
    with file.reading():
        content = file.json()
        info = content.get('info')
        by_label_studio = isinstance(info, dict) and info.get('contributor') == 'Label Studio'
        categories = {str(c['id']): c.get('name') for c in content.get('categories') or []}
        for position, image in enumerate(content['images'], 1):
            with file.reading(f'image {position}'):
                if (key := str(image['id'])) in labels:
                    raise ValueError(f'an earlier image also has the id {key}')
                size = stated_size(image.get('width'), image.get('height'))
                label = labels[key] = Label(str(image['file_name']), [], size)
                if by_label_studio:
                    label.frame, label.alias = 'browser', uploaded_name(label.image)
        for position, annotation in enumerate(content['annotations'], 1):
            with file.reading(f'annotation {position}'):
                if (key := str(annotation['image_id'])) not in labels:
                    raise ValueError(f'no image has the id {key}')
                category = categories.get(str(annotation.get('category_id')))
                # Label Studio stretches polygons, but not boxes, to the size before any turn.
                extra = {'units': labels[key].size} if by_label_studio else {}
                labels[key].instances += _words(annotation, category, **extra)
    yield from labels.values()


FORMAT = Format(
    'coco',
    ('.json',),
    lambda file: file.has_key('images') and file.has_key('annotations'),
    _read,
    frame='either',
)
