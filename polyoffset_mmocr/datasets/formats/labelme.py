"""labelme: a JSON file for each image. It shows an image turned by its EXIF orientation."""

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
    rectangle,
    stated_size,
    transcription,
)

# `rotation` and `quadrilateral` are X-AnyLabeling's, which writes labelme's format.
_OUTLINES = ('polygon', 'rectangle', 'oriented_rectangle', 'rotation', 'quadrilateral')


def _word(shape: dict[str, Any]) -> Instance:
    kind = shape.get('shape_type') or 'polygon'
    if kind not in _OUTLINES:
        raise ValueError(f'a {kind} does not outline a word; redraw it as a polygon or delete it')
    coordinates = flatten(shape['points'])
    if kind == 'rectangle' and len(coordinates) == 4:
        coordinates = rectangle(coordinates)
    text = transcription(shape.get('label'))
    flags = shape.get('flags') or {}
    flagged = flags.get('ignore') or flags.get('difficult') or shape.get('difficult')
    return instance(coordinates, text, text in (DONT_CARE, '__ignore__') or bool(flagged))


def _read(file: LabelFile) -> Iterator[Label]:
    with file.reading():
        content = file.json()
        instances = []
        for number, shape in enumerate(content['shapes'], 1):
            with file.reading(f'shape {number}'):
                instances.append(_word(shape))
        size = stated_size(content.get('imageWidth'), content.get('imageHeight'))
        image = str(content.get('imagePath') or file.path.stem)
    yield Label(image, instances, size)


FORMAT = Format(
    'labelme',
    ('.json',),
    lambda file: file.has_key('shapes'),
    _read,
    frame='viewer',
    file_per_image=True,
)
