"""Label Studio's JSON export: a list of tasks, with coordinates in percent of the image.

A region's outline, class and text are separate results that share an id. A task's predictions and
drafts are never read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from ...files.suffixes import is_image
from .files import LabelFile
from .records import (
    Format,
    Instance,
    Label,
    flatten,
    instance,
    marked,
    no_outline,
    number,
    rectangle,
    rotated,
    scaled,
    stated_size,
    transcription,
)


def uploaded_name(path: str) -> str:
    """Return an image's name without the random prefix that an upload gives it."""
    return re.sub(r'^[0-9a-f]{8}(-|__)', '', re.split(r'[/\\]', path)[-1])


def _image(task: dict[str, Any]) -> str:
    for value in task['data'].values():
        url = urlsplit(str(value))
        # Local storage is served as /data/local-files/?d=<path>.
        if is_image(path := parse_qs(url.query).get('d', [unquote(url.path)])[0]):
            return path
    if len(task['data']) == 1:
        return path
    raise ValueError('its "data" names no image file')


def _outline(value: dict[str, Any], size: tuple[int, int]) -> list[float]:
    across, down = (side / 100 for side in size)
    if 'points' in value:
        return scaled(flatten(value['points']), across, down)
    x, y, width, height = (number(value[key]) for key in ('x', 'y', 'width', 'height'))
    corners = scaled(rectangle([x, y, x + width, y + height]), across, down)
    return rotated(corners, number(value.get('rotation') or 0), (x * across, y * down))


def _word(results: list[dict[str, Any]], size: tuple[int, int]) -> Instance:
    value = {key: item for result in results for key, item in result['value'].items()}
    if 'points' not in value and 'height' not in value:
        raise no_outline(results[0]['type'].removesuffix('labels'))
    text = value.get('text') or []
    text = transcription(' '.join(map(str, text)) if isinstance(text, list) else text)
    classes = [name for key in value if key.endswith(('labels', 'choices')) for name in value[key]]
    return instance(_outline(value, size), text, marked([text, *classes]))


def _label(task: dict[str, Any]) -> Label | None:
    """Return a task's newest annotation, or None where it was skipped or is not done yet."""
    annotations = task['completions' if 'completions' in task else 'annotations']
    done = [each for each in annotations if not (each.get('was_cancelled') or each.get('skipped'))]
    if not done:
        return None
    newest = max(done, key=lambda a: (bool(a.get('ground_truth')), str(a.get('updated_at') or '')))
    regions = defaultdict(list)
    for position, result in enumerate(newest['result']):
        regions[result.get('id', position)].append(result)
    label = Label(image := _image(task), [], alias=uploaded_name(image))
    for results in regions.values():
        if any(result.get('item_index') for result in results):
            raise ValueError('it has several images; import one image for each task')
        # Relations, and choices about the whole image, have no place.
        if any({'x', 'points', 'rle'} & set(result.get('value', ())) for result in results):
            sized = next((result for result in results if 'original_width' in result), results[0])
            label.size = stated_size(sized['original_width'], sized['original_height'])
            if not label.size:
                raise ValueError('a region does not state the size of its image')
            label.instances.append(_word(results, label.size))
    return label


def _read(file: LabelFile) -> Iterator[Label]:
    content = file.json()
    for position, task in enumerate(content if isinstance(content, list) else [content], 1):
        with file.reading(f'task {position}'):
            if 'annotation_id' in task:
                raise ValueError('this is JSON-MIN, which parts texts from regions; export as JSON')
            label = _label(task)
        if label:
            yield label


def _recognises(file: LabelFile) -> bool:
    if file.has_key('annotation_id'):
        return file.has_key('original_width')
    is_task = file.has_key('data') and (file.has_key('annotations') or file.has_key('completions'))
    return is_task and file.has_key('result')


FORMAT = Format('label-studio', ('.json',), _recognises, _read, frame='viewer')
