"""FUNSD: a JSON file for each form, whose fields list their words."""

from collections.abc import Iterator

from .files import LabelFile
from .records import Format, Label, instance, rectangle, transcription


def _read(file: LabelFile) -> Iterator[Label]:
    instances = []
    with file.reading():
        for position, field in enumerate(file.json()['form'], 1):
            with file.reading(f'field {position}'):
                for word in field['words']:
                    text = transcription(word['text'])
                    reason = '' if text else 'without text'
                    instances.append(instance(rectangle(word['box']), text, reason))
    yield Label(file.image_stem, instances)


def _recognises(file: LabelFile) -> bool:
    return file.has_key('form') and (file.has_key('words') or '[]' in file.head()[:20])


FORMAT = Format('funsd', ('.json',), _recognises, _read, file_per_image=True)
