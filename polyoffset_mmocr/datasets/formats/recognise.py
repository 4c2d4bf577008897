"""Tells which format a source is in, and which of its files hold the labels."""

import re

from ...errors import InputError
from . import (
    coco,
    ctw1500,
    cvat,
    funsd,
    icdar2015,
    label_studio,
    labelme,
    mlt,
    mmocr,
    ppocr,
    synthtext,
    totaltext,
    yolo,
)
from .files import LabelFile, LabelSource
from .paddle_project import label_lists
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
        cvat.FORMAT,
        mlt.FORMAT,
        yolo.FORMAT,
        icdar2015.FORMAT,
        icdar2015.QUADS,
        icdar2015.POLYGONS,
        ppocr.FORMAT,
        mmocr.FORMAT,
        labelme.FORMAT,
        funsd.FORMAT,
        label_studio.FORMAT,
        coco.FORMAT,
    ]
}
# The same lines may be read as any of these.
_LOOKALIKES = {'icdar2015', 'mlt', 'icdar-quads', 'icdar-polygons'}


def _has_image(file: LabelFile, images: ImageFinder) -> bool:
    return stem_key(file.image_stem) in images.by_stem


def _is_result(file: LabelFile, images: ImageFinder) -> bool:
    """Tell a detector's results, which have the layout of labels, by their name."""
    is_named = file.path.name.startswith('res_') or ppocr.has_name_of_results(file)
    return file.suffix == '.txt' and is_named and not _has_image(file, images)


def _by_content(file: LabelFile) -> str | None:
    forms = (form for form in FORMATS.values() if file.suffix in form.suffixes)
    return next((form.name for form in forms if form.recognises(file)), None)


def _has_name(file: LabelFile, form: Format) -> bool:
    return file.suffix in form.suffixes and bool(re.fullmatch(form.names, file.path.name.lower()))


def _choose(
    source: LabelSource, files: list[LabelFile], contents: list[str | None], images: ImageFinder
) -> Format:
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
    if any(f.suffix in icdar2015.FORMAT.suffixes and _has_image(f, images) for f in files):
        return icdar2015.FORMAT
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
    is_one_file = [file.path for file in files] == [source.path]
    if format and is_one_file:
        return FORMATS[format], files, []
    results = [] if is_one_file else [file for file in files if _is_result(file, images)]
    if results and len(results) == len(files):
        raise InputError(f"{source.path} has no labels: {results[0].path} is a detector's result.")
    skipped = {file.path for file in results}
    files = [file for file in files if file.path not in skipped]
    contents = [_by_content(file) for file in files]
    form = FORMATS[format] if format else _choose(source, files, contents, images)
    seen = {file.suffix for file, content in zip(files, contents, strict=True) if content}

    def belongs(file: LabelFile, content: str | None) -> bool:
        if _has_name(file, form) and not (format and content):
            return True
        if content:
            return content == form.name or {content, form.name} <= _LOOKALIKES
        if file.suffix == '.json':
            file.json()  # A label file that was cut short is an error.
        elif file.head().startswith('{'):
            return False  # SROIE has the fields of each receipt as JSON, in a .txt of its name.
        # Beside labels in .txt, a .csv of an image's name is some other table.
        is_likely = file.suffix != '.csv' or '.txt' not in seen
        return form.file_per_image and is_likely and _has_image(file, images)

    chosen: list[LabelFile] = []
    others: list[LabelFile] = []
    for file, content in zip(files, contents, strict=True):
        if file.suffix in form.suffixes and (content != 'mmocr' or form is mmocr.FORMAT):
            (chosen if belongs(file, content) else others).append(file)
    if not chosen:
        raise InputError(f'{source.path} has no labels in the {form.name} format.')
    if form is ppocr.FORMAT:
        lists = label_lists(chosen, source.folder)
        chosen, others = lists, others + [file for file in chosen if file not in lists]
    return form, chosen, others + [file for file in results if file.suffix in form.suffixes]
