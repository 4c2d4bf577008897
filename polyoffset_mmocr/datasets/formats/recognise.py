"""Tells which format a source is in, and which of its files hold the labels."""

import re

from ...errors import InputError
from . import coco, ctw1500, icdar2015, labelme, mlt, mmocr, ppocr, synthtext, totaltext
from .files import LabelFile, LabelSource
from .pairing import ImageFinder, stem_key
from .records import Format

# A file goes to the first format that recognises it, so the more particular come first.
FORMATS = {
    form.name: form
    for form in [
        totaltext.TEXT_FORMAT,
        totaltext.MAT_FORMAT,
        synthtext.FORMAT,
        ctw1500.FORMAT,
        mlt.FORMAT,
        icdar2015.FORMAT,
        ppocr.FORMAT,
        mmocr.FORMAT,
        labelme.FORMAT,
        coco.FORMAT,
    ]
}
# An ICDAR2015 line whose transcription has a comma may be read as either.
_LOOKALIKES = {'icdar2015', 'mlt'}


def _by_content(file: LabelFile) -> str | None:
    forms = (form for form in FORMATS.values() if file.suffix in form.suffixes)
    return next((form.name for form in forms if form.recognises(file)), None)


def _has_name(file: LabelFile, form: Format) -> bool:
    return file.suffix in form.suffixes and bool(re.fullmatch(form.names, file.path.name.lower()))


def _choose(source: LabelSource, files: list[LabelFile], contents: list[str | None]) -> Format:
    examples = {name: file for file, name in zip(files, contents, strict=True) if name}
    if len(examples) > 1:
        examples.pop('mmocr', None)  # It is an earlier conversion of the labels beside it.
    names = [name for name in examples if not set(FORMATS[name].gives_way_to) & set(examples)]
    if len(names) > 1:
        found = ''.join(f'\n  {name}, such as {examples[name].path}' for name in names)
        raise InputError(f'There are labels in several formats. Choose one with --format:{found}')
    if names:
        return FORMATS[names[0]]
    # The files are empty or damaged, and reading them as their names suggest will say how.
    for form in (icdar2015.FORMAT, totaltext.TEXT_FORMAT, ppocr.FORMAT):
        if any(_has_name(file, form) for file in files):
            return form
    for file in files:
        if file.suffix in ('.txt', '.json'):
            file.json() if file.suffix == '.json' else file.text()
    hint = ' Unpack its zip files first.' if any(source.path.glob('*.zip')) else ''
    raise InputError(
        f'{source.path} has no labels in a known format ({", ".join(sorted(FORMATS))}).{hint}'
    )


def recognise(
    source: LabelSource, images: ImageFinder, format: str | None = None
) -> tuple[Format, list[LabelFile], list[LabelFile]]:
    """Return the format, its files, and those with its extension that hold something else."""
    if format and format not in FORMATS:
        raise InputError(
            f'No format is named {format!r}. Choose from: {", ".join(sorted(FORMATS))}.'
        )
    files = source.files()
    if format and [file.path for file in files] == [source.path]:
        return FORMATS[format], files, []
    contents = [_by_content(file) for file in files]
    form = FORMATS[format] if format else _choose(source, files, contents)

    def belongs(file: LabelFile, content: str | None) -> bool:
        if _has_name(file, form) and not (format and content):
            return True
        if content:
            return content == form.name or {content, form.name} == _LOOKALIKES
        if file.suffix == '.json':
            file.json()  # A label file that was cut short is an error.
        return form.file_per_image and stem_key(file.image_stem) in images.by_stem

    chosen: list[LabelFile] = []
    others: list[LabelFile] = []
    for file, content in zip(files, contents, strict=True):
        if file.suffix in form.suffixes and (content != 'mmocr' or form is mmocr.FORMAT):
            (chosen if belongs(file, content) else others).append(file)
    if not chosen:
        raise InputError(f'{source.path} has no labels in the {form.name} format.')
    return form, chosen, others
