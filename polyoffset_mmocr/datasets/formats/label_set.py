"""Reads a source's labels, each with its split and its image."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files.images import open_image
from ...geometry.orientation import oriented_size
from .files import LabelFile, LabelSource, split_of
from .label_frame import label_orientation
from .paddle_project import without_copies
from .pairing import ImageFinder, LabelledImage
from .recognise import recognise
from .records import Label, finished

# The source's own name is a split only where a benchmark gave it: a user's "test_photos" is none.
_PUBLISHED_FOLDER = re.compile(r'Train|Test|(ch\d|Challenge\d|ctw1500)_.*|(training|testing)_data')
_BESIDE_THE_IMAGES = ('annotations', 'labels', 'box')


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
        copies: The images that iterating found to be copies, labelled a second time.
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
        self.copies: set[str] = set()

    def _image_folder(self) -> Path | None:
        if self.source.is_zip:
            return None  # Whatever lies beside a download is not its images.
        folder = self.source.folder
        return folder.parent if folder.name.lower() in _BESIDE_THE_IMAGES else folder

    def __iter__(self) -> Iterator[LabelledImage]:
        if self.format.name != 'ppocr':
            return self._samples()
        samples, self.copies = without_copies(self._samples())
        return iter(samples)

    def _samples(self) -> Iterator[LabelledImage]:
        name = (self._image_folder() or self.source.folder).name
        published = self.format.frame == 'stored' and _PUBLISHED_FOLDER.fullmatch(name)
        outer = split_of(name) if published else None
        for file in self.files:
            path = file.path.parent if self.format.file_per_image else file.path
            by_path = split_of(str(path)[len(str(self.source.folder)) :]) or outer
            for label in self.format.read(file):
                split = label.split or by_path
                images = self._find(label, file, split)
                by_image = self.images.split(images[0]) if images and not split else None
                yield LabelledImage(label, file, split or by_image or 'train', images)

    def _find(self, label: Label, file: LabelFile, split: str | None) -> list[str]:
        images = self.images.find(label.image, file, split)
        if not images and label.alias:
            images = self.images.find(label.alias, file, split)
        if label.embedded and not self.images.as_stated(label.image, file):
            # A namesake may be another photo, and the label's own copy cannot be.
            return [path for path in images if Path(path).read_bytes() == label.embedded][:1]
        return images

    def record(self, sample: LabelledImage) -> dict[str, Any]:
        """Return MMOCR's entry for a sample, with the size and orientation from its image.

        Where the only copy of the image is in the label, ``img_path`` is its name there.
        """
        label, where = sample.label, f'{sample.label.image} in {sample.file.path}'
        if len(sample.images) > 1:
            raise UnusableImage(f'{where} could be {" or ".join(sample.images)}')
        if not (source := sample.images[0] if sample.images else label.embedded):
            raise UnusableImage(f'{where} is missing')
        path = _name(sample)
        try:
            with open_image(source) as image:
                stored, exif, kind = image.size, image.orientation, image.format
        except InputError as error:
            raise UnusableImage(error if sample.images else f'{where}: {error}') from error
        if label.size not in (None, stored, oriented_size(stored, exif)):
            sizes = ['x'.join(map(str, size or ())) for size in (label.size, stored)]
            raise UnusableImage(f'{where} was labelled at {sizes[0]}, but {path} is {sizes[1]}')
        orientation: int | None = exif if self.frame == 'viewer' else 1
        if not self.frame:
            frame = label.frame or self.format.frame
            if frame == 'viewer' and kind == 'AVIF':  # browsers turn it, but desktop tools do not
                frame = 'stored'
            orientation = label_orientation(label, stored, exif, frame)
        if not orientation:
            raise sample.file.error(
                f'{path} has EXIF orientation {exif}, and nothing tells whether it was labelled '
                'as stored or as a viewer turns it. Pass --frame stored or --frame viewer.'
            )
        return _record(sample, oriented_size(stored, orientation), orientation)

    def record_without_image(self, sample: LabelledImage) -> dict[str, Any]:
        """Return as much of MMOCR's entry as the label itself gives."""
        label = sample.label
        is_stored = (self.frame or label.frame or self.format.frame) == 'stored'
        return _record(sample, label.size, label.orientation or (1 if is_stored else None))


def _name(sample: LabelledImage) -> str:
    if len(sample.images) == 1:
        return sample.images[0]
    return (sample.label.alias or sample.label.image).replace('\\', '/')


def _record(
    sample: LabelledImage, size: tuple[int, int] | None, orientation: int | None
) -> dict[str, Any]:
    record: dict[str, Any] = {'img_path': _name(sample)}
    if size:
        record.update(height=size[1], width=size[0])
    if orientation != 1:
        record['orientation'] = orientation
    with sample.file.reading():
        return record | {'instances': [finished(word, size) for word in sample.label.instances]}


def read_labels(
    path: str | os.PathLike,
    format: str | None = None,
    images: str | os.PathLike | None = None,
    frame: str | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """Return each split's images in MMOCR's form, from any source that ``convert`` reads.

    Labels that name no split are under ``train``. The images need not exist, except for YOLO's.
    For an absent one, ``img_path`` is the name in the labels, perhaps with no extension; ``height``
    and ``width`` are there only if the labels state them; and ``orientation`` is None if the labels
    fit the image as a viewer shows it.
    """
    labels = LabelSet(path, format, images, frame)
    if labels.format.name == 'mmocr' and not images:
        labels.images = ImageFinder(None)  # Its paths are exact, so there is nothing to search for.
    splits: dict[str, list[dict[str, Any]]] = {}
    for sample in labels:
        try:
            record = labels.record(sample)
        except UnusableImage:
            record = labels.record_without_image(sample)
        splits.setdefault(sample.split, []).append(record)
    return splits
