"""labelme and X-AnyLabeling: a JSON file for each image.

labelme shows an image turned by its EXIF orientation, and X-AnyLabeling shows the stored pixels.
"""

import base64
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ...files.images import open_image
from .files import LabelFile
from .masks import mask_outline
from .records import (
    DONT_CARE,
    Format,
    Instance,
    Label,
    flagged,
    flatten,
    instance,
    marked,
    no_outline,
    rectangle,
    stated_size,
    transcription,
)

_OUTLINES = ('polygon', 'rectangle', 'oriented_rectangle', 'rotation', 'quadrilateral', 'mask')


def _is_x_anylabeling(shape: dict[str, Any]) -> bool:
    return 'difficult' in shape or 'kie_linking' in shape


def _outline(shape: dict[str, Any]) -> list[Any]:
    kind = shape.get('shape_type') or 'polygon'
    if kind not in _OUTLINES:
        raise no_outline(kind)
    coordinates = flatten(shape['points'])
    if kind == 'mask':
        try:
            with open_image(base64.b64decode(shape['mask'])) as image:
                return mask_outline(image.decode(1)[..., 0], *rectangle(coordinates)[:2])
        except InputError as error:
            raise ValueError('its mask is not a readable image') from error
    return rectangle(coordinates) if kind == 'rectangle' and len(coordinates) == 4 else coordinates


def _word(shape: dict[str, Any]) -> Instance:
    name, note = transcription(shape.get('label')), transcription(shape.get('description'))
    # In labelme a description is a remark, unless the label is only a class.
    is_class = _is_x_anylabeling(shape) or name.lower() in ('text', 'word')
    reason = marked([name, note], [DONT_CARE, '__ignore__']) or flagged(shape, 'difficult')
    reason = reason or flagged(shape.get('flags') or {}, 'ignore', 'difficult')
    return instance(_outline(shape), note if note and is_class else name, reason)


def _read(file: LabelFile) -> Iterator[Label]:
    with file.reading():
        content = file.json()
        size = stated_size(content.get('imageWidth'), content.get('imageHeight'))
        label = Label(str(content.get('imagePath') or file.path.stem), [], size)
        for number, shape in enumerate(content['shapes'], 1):
            with file.reading(f'shape {number}'):
                label.instances.append(_word(shape))
        if any(map(_is_x_anylabeling, content['shapes'])):
            label.frame = 'stored'
    with file.reading('imageData'):
        label.embedded = base64.b64decode(content.get('imageData') or '') or None
    yield label


FORMAT = Format(
    'labelme',
    ('.json',),
    lambda file: file.has_key('shapes'),
    _read,
    frame='viewer',
    file_per_image=True,
)
