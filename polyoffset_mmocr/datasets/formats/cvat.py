"""CVAT's own export, "CVAT for images 1.1": one ``annotations.xml``. It shows photos turned."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .files import LabelFile, split_of
from .masks import from_runs, mask_outline
from .records import (
    Format,
    Instance,
    Label,
    described,
    flatten,
    instance,
    no_outline,
    number,
    rectangle,
    rotated,
    stated_size,
)


def _outline(shape: Element) -> list[float]:
    values = shape.attrib
    if shape.tag == 'polygon':
        return flatten(point.split(',') for point in values['points'].split(';'))
    if shape.tag == 'box':
        corners = rectangle(values[key] for key in ('xtl', 'ytl', 'xbr', 'ybr'))
        return rotated(corners, number(values.get('rotation', 0)))
    if shape.tag == 'mask':
        left, top, width, height = (
            int(number(values[key])) for key in ('left', 'top', 'width', 'height')
        )
        runs = [int(number(run)) for run in values['rle'].split(',')]
        return mask_outline(from_runs(runs, height, width), left, top)
    raise no_outline(shape.tag)


def _word(shape: Element) -> Instance:
    attributes = {a.get('name', ''): (a.text or '').strip() for a in shape.findall('attribute')}
    return instance(_outline(shape), *described(attributes, shape.get('label')))


def _read(file: LabelFile) -> Iterator[Label]:
    root = file.xml()
    if root.find('track') is not None:
        raise file.error('this is "CVAT for video"; export the task as "CVAT for images"')
    for position, image in enumerate(root.findall('image'), 1):
        with file.reading(f'image {position}'):
            size = stated_size(image.get('width'), image.get('height'))
            label = Label(image.attrib['name'], [], size, split=split_of(image.get('subset', '')))
        for index, shape in enumerate(image, 1):
            if shape.tag != 'tag':  # A tag describes the whole image.
                with file.reading(f'{label.image}, shape {index}'):
                    label.instances.append(_word(shape))
        yield label


FORMAT = Format(
    'cvat', ('.xml',), lambda file: '<annotations>' in file.head(), _read, frame='viewer'
)
