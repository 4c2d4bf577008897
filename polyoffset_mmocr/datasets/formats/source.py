"""Recognises a source's format and splits, and pairs its labels with their images."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...errors import InputError
from ...geometry.orientation import oriented_size
from ..images import read_header
from . import icdar2015, mlt, mmocr, totaltext
from .files import LabelFile, Source, split_of
from .pairing import ImageFinder, stem_key
from .records import Format, Label

# A file goes to the first that recognises it, so the more particular come first.
FORMATS = {
    form.name: form
    for form in [
        totaltext.TEXT_FORMAT,
        totaltext.MAT_FORMAT,
        mlt.FORMAT,
        icdar2015.FORMAT,
        mmocr.FORMAT,
    ]
}


@dataclass
class Sample:
    """A label, where it came from, and the path of its image if that exists."""

    label: Label
    file: LabelFile
    split: str
    image: str | None

    def record(self) -> dict[str, Any]:
        """Return MMOCR's entry for the image, with what is known of its size and orientation."""
        size, orientation = self.label.size, self.label.orientation
        if self.image:
            stored, exif = read_header(self.image)
            orientation = orientation or exif
            size = oriented_size(stored, orientation)
        record: dict[str, Any] = {'img_path': self.image or self.label.image}
        if size:
            record.update(height=size[1], width=size[0])
        if orientation != 1:
            record['orientation'] = orientation
        return record | {'instances': self.label.instances}


def _recognise(file: LabelFile) -> str | None:
    for form in FORMATS.values():
        if file.suffix in form.suffixes and form.recognises(file):
            return form.name
    return None


class LabelSet:
    """The labels of a folder, a zip or a file. Iterating reads them.

    Args:
        format: A key of ``FORMATS``, where it should not be recognised.
        images: The folder of the images, if they are not under the source.

    Attributes:
        unread: The files that have the format's extension but hold something else.
    """

    def __init__(
        self,
        path: str | os.PathLike,
        format: str | None = None,
        images: str | os.PathLike | None = None,
    ) -> None:
        self.source = Source(path)
        self.images = ImageFinder(Source(images).folder if images else self.source.folder)
        found = [(file, _recognise(file)) for file in self.source.files]
        self.format = self._choose(format, {name: file for file, name in found if name})
        self.files: list[LabelFile] = []
        self.unread: list[LabelFile] = []
        for file, name in found:
            if file.suffix in self.format.suffixes:
                (self.files if self._belongs(file, name) else self.unread).append(file)

    def _choose(self, name: str | None, examples: dict[str, LabelFile]) -> Format:
        if name:
            return FORMATS[name]
        if 'mlt' in examples:
            examples.pop('icdar2015', None)
        names = [
            name
            for name in examples
            if not ({'*', *examples} & set(FORMATS[name].gives_way_to) and len(examples) > 1)
        ]
        if len(names) != 1:
            raise InputError(f'{self.source.path}: found no labels in one known format.')
        return FORMATS[names[0]]

    def _belongs(self, file: LabelFile, name: str | None) -> bool:
        if name:
            return name == self.format.name or {name, self.format.name} == {'mlt', 'icdar2015'}
        return stem_key(file.image_stem) in self.images.by_stem

    def __iter__(self) -> Iterator[Sample]:
        for file in self.files:
            path = file.path.parent if self.format.file_per_image else file.path
            split = split_of(str(path)[len(str(self.source.folder)) :])
            if self.format.benchmark:
                split = split or split_of(self.source.folder.name)
            for label in self.format.read(file):
                image = self.images.find(label.image, file, split)
                yield Sample(label, file, split or 'train', image)


def read_labels(
    path: str | os.PathLike, format: str | None = None
) -> dict[str, list[dict[str, Any]]]:
    """Return each split's images in MMOCR's form, from any source that ``convert`` reads.

    Labels that name no split are under ``train``. The images need not exist. For an absent one,
    ``img_path`` is the name in the labels, perhaps with no extension; ``height`` and ``width``
    are there only if the labels state them; and ``orientation`` is None if the labels fit the
    image as a viewer shows it.
    """
    splits: dict[str, list[dict[str, Any]]] = {}
    for sample in LabelSet(path, format):
        splits.setdefault(sample.split, []).append(sample.record())
    return splits
