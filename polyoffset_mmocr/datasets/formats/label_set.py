"""Reads a source's labels, each with its split and its image."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files.images import read_header
from ...geometry.orientation import oriented_size
from .files import LabelFile, LabelSource, split_of
from .label_frame import label_orientation
from .pairing import ImageFinder
from .recognise import recognise
from .records import Label

# The source's own name is a split only where a benchmark gave it: a user's "test_photos" is none.
_PUBLISHED_FOLDER = re.compile(r'Train|Test|(ch\d|Challenge\d|ctw1500)_.*')


@dataclass
class LabelledImage:
    """A label, the file it came from, and the images that match its name best: ideally one."""

    label: Label
    file: LabelFile
    split: str
    images: list[str]


class UnusableImage(InputError):
    """A label's image is missing or unreadable, or is not the one that was labelled."""


class LabelSet:
    """The labels of a folder, a zip or a file. Iterating reads them.

    Args:
        format: A key of ``FORMATS``, where it should not be recognised.
        images: The folder of the images, if they are not with the labels.
        frame: ``stored`` or ``viewer``, in place of the format's rule on EXIF orientation.

    Attributes:
        unread: The files that have the format's extension but hold something else.
    """

    def __init__(
        self,
        path: str | os.PathLike,
        format: str | None = None,
        images: str | os.PathLike | None = None,
        frame: str | None = None,
    ) -> None:
        self.source = LabelSource(path)
        self.images = ImageFinder(LabelSource(images).folder if images else self._image_folder())
        self.format, self.files, self.unread = recognise(self.source, self.images, format)
        self.frame = frame

    def _image_folder(self) -> Path | None:
        if self.source.is_zip:
            return None  # Whatever lies beside a download is not its images.
        folder = self.source.folder
        return folder.parent if folder.name.lower() in ('annotations', 'labels') else folder

    def __iter__(self) -> Iterator[LabelledImage]:
        name = self.source.folder.name
        published = self.format.frame == 'stored' and _PUBLISHED_FOLDER.fullmatch(name)
        outer = split_of(name) if published else None
        for file in self.files:
            path = file.path.parent if self.format.file_per_image else file.path
            split = split_of(str(path)[len(str(self.source.folder)) :]) or outer
            for label in self.format.read(file):
                images = self.images.find(label.image, file, split)
                by_image = self.images.split(images[0]) if images and not split else None
                yield LabelledImage(label, file, split or by_image or 'train', images)

    def record(self, sample: LabelledImage) -> dict[str, Any]:
        """Return MMOCR's entry for a sample, with the size and orientation from its image."""
        label, where = sample.label, f'{sample.label.image} in {sample.file.path}'
        if len(sample.images) != 1:
            cause = f'could be {" or ".join(sample.images)}' if sample.images else 'is missing'
            raise UnusableImage(f'{where} {cause}')
        path = sample.images[0]
        try:
            stored, exif = read_header(path)
        except InputError as error:
            raise UnusableImage(error) from error
        if label.size not in (None, stored, oriented_size(stored, exif)):
            sizes = ['x'.join(map(str, size or ())) for size in (label.size, stored)]
            raise UnusableImage(f'{where} was labelled at {sizes[0]}, but {path} is {sizes[1]}')
        orientation: int | None = exif if self.frame == 'viewer' else 1
        if not self.frame:
            orientation = label_orientation(label, stored, exif, self.format.frame)
        if not orientation:
            raise sample.file.error(
                f'{path} has EXIF orientation {exif}, and nothing tells whether it was labelled '
                'as stored or as a viewer turns it. Convert with --frame stored or --frame viewer.'
            )
        return _record(path, label, oriented_size(stored, orientation), orientation)


def _record(
    path: str, label: Label, size: tuple[int, int] | None, orientation: int | None
) -> dict[str, Any]:
    record: dict[str, Any] = {'img_path': path}
    if size:
        record.update(height=size[1], width=size[0])
    if orientation != 1:
        record['orientation'] = orientation
    return record | {'instances': label.instances}


def read_labels(
    path: str | os.PathLike, format: str | None = None
) -> dict[str, list[dict[str, Any]]]:
    """Return each split's images in MMOCR's form, from any source that ``convert`` reads.

    Labels that name no split are under ``train``. The images need not exist. For an absent one,
    ``img_path`` is the name in the labels, perhaps with no extension; ``height`` and ``width``
    are there only if the labels state them; and ``orientation`` is None if the labels fit the
    image as a viewer shows it.
    """
    labels = LabelSet(path, format)
    if labels.format.name == 'mmocr':
        labels.images = ImageFinder(None)  # Its paths are exact, so there is nothing to search for.
    default = 1 if labels.format.frame == 'stored' else None
    splits: dict[str, list[dict[str, Any]]] = {}
    for sample in labels:
        label = sample.label
        name = sample.images[0] if len(sample.images) == 1 else label.image.replace('\\', '/')
        record = _record(name, label, label.size, label.orientation or default)
        with contextlib.suppress(UnusableImage):
            record = labels.record(sample)
        splits.setdefault(sample.split, []).append(record)
    return splits
